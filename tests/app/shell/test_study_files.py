import multiprocessing
import os

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from app.shell.preferences import recent_studies
from app.shell.recovery import RecoveryCopy, abandoned_copies
from app.shell.session import Origin
from core.study.file import open_study, save_study
from core.study.study import ReportOptions, Study

CONTROL = Qt.KeyboardModifier.ControlModifier


def titled(title):
    return Study(report=ReportOptions(title))


def type_title(window, title):
    window.session.edit("Title", report=ReportOptions(title))


@pytest.fixture
def file(tmp_path):
    save_study(titled("Saved"), tmp_path / "trial 1.2.grainfit")
    return tmp_path / "trial 1.2.grainfit"


def test_save_asks_for_a_name_once_and_new_and_open_follow(window, qtbot, answers, tmp_path):
    type_title(window, "First")
    assert window.isWindowModified()
    answers.files.append(tmp_path / "trial 1.2")
    qtbot.keyClick(window, Qt.Key.Key_S, CONTROL)
    type_title(window, "Second")
    qtbot.keyClick(window, Qt.Key.Key_S, CONTROL)
    path = tmp_path / "trial 1.2.grainfit"
    assert (window.isWindowModified(), recent_studies()) == (False, [path])
    qtbot.keyClick(window, Qt.Key.Key_N, CONTROL)
    assert (window.session.study.report.title, window.session.history.canUndo()) == ("", False)
    answers.files.append(path)
    qtbot.keyClick(window, Qt.Key.Key_O, CONTROL)
    assert window.session.study.report.title == "Second"
    assert window.windowTitle().startswith("trial 1.2")


@pytest.mark.parametrize(
    ("answer", "closed", "title"),
    [("Save", True, "Changed"), ("Don't save", True, "Saved"), ("Cancel", False, "Saved")],
)
def test_closing_asks_about_unsaved_work(window, answers, file, answer, closed, title):
    window.open_paths([file])
    type_title(window, "Changed")
    window.files.autosave()
    answers.buttons.append(answer)
    assert window.close() == closed
    assert open_study(file).report.title == title
    assert not abandoned_copies()


def test_a_failed_save_keeps_the_window_open_and_offers_another_place(window, answers, tmp_path):
    type_title(window, "Precious")
    answers.buttons.extend(["Save", "Save as…"])
    answers.files.extend([tmp_path / "gone" / "a.grainfit", None])
    assert not window.close()
    assert "a.grainfit was not saved" in answers.asked[1]
    assert window.session.modified


def test_a_damaged_file_leaves_the_open_study_alone(window, answers, file):
    window.open_paths([file])
    file.with_name("cut.grainfit").write_bytes(file.read_bytes()[:-30])
    window.open_paths([file.with_name("cut.grainfit")])
    assert "cut.grainfit is damaged" in answers.asked[0]
    assert window.session.origin.path == file


def test_what_another_window_saved_is_not_replaced_unasked(window, answers, file):
    window.open_paths([file])
    save_study(titled("Theirs"), file)
    os.utime(file, (1, 1))
    answers.buttons.append("Cancel")
    assert not window.files.save()
    assert open_study(file).report.title == "Theirs"


def test_unsaved_work_is_copied_by_itself_and_the_copy_goes_with_a_save(window, qtbot, file, data_folder):
    window.open_paths([file])
    type_title(window, "Changed")
    qtbot.waitUntil(lambda: any(data_folder.glob("recovery/*.grainfit")), timeout=60_000)
    assert open_study(next(data_folder.glob("recovery/*.grainfit"))).report.title == "Changed"
    assert not abandoned_copies()
    window.files.save()
    qtbot.waitUntil(lambda: not any(data_folder.glob("recovery/*")))


def test_a_failed_autosave_is_shown(window, qtbot, data_folder):
    (data_folder / "recovery").write_text("in the way")
    type_title(window, "Changed")
    window.files.autosave()
    qtbot.waitUntil(lambda: "Autosave failed" in window.banner.text("autosave"))


def work_until_killed(file, connection):
    copy = RecoveryCopy()
    copy.write(titled("Unsaved"), Origin.of(file))
    connection.send("written")
    connection.recv()


def test_another_copy_s_work_is_offered_only_once_it_has_crashed(window, click, file):
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    other = context.Process(target=work_until_killed, args=(file, theirs))
    other.start()
    theirs.close()
    ours.recv()
    window.files.offer_recovery()
    offered_too_early = window.banner.isVisible()
    other.kill()
    other.join()
    assert not offered_too_early

    window.files.offer_recovery()
    assert file.name in window.banner.text("recovery")
    click(window.banner.shown["recovery"].buttons[0])
    assert (window.session.study.report.title, window.session.modified) == ("Unsaved", True)
    assert not window.banner.isVisible()
    assert window.files.save()
    assert open_study(file).report.title == "Unsaved"


def test_an_abandoned_copy_outlasts_a_window_that_ignores_it_but_not_discard(window, answers, click):
    copy = RecoveryCopy()
    copy.write(titled("Unsaved"), None)
    copy.release()
    window.files.offer_recovery()
    window.files.new()
    assert copy.file.exists()
    answers.buttons.append("Discard")
    click(window.banner.shown["recovery"].buttons[1])
    assert not any(copy.file.parent.iterdir())


def test_a_value_that_is_still_being_typed_is_saved(window, qtbot, file):
    window.open_paths([file])
    field = QLineEdit(window)
    field.editingFinished.connect(lambda: type_title(window, field.text()))
    field.show()
    field.setFocus()
    qtbot.keyClicks(field, "Typed")
    qtbot.keyClick(field, Qt.Key.Key_S, CONTROL)
    assert open_study(file).report.title == "Typed"
