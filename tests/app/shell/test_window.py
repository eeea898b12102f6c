import sys
import threading

import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QApplication, QPlainTextEdit

from app.shell.appearance import choose_appearance, wants_dark
from app.shell.faults import FaultHandler, log_file, start_log
from app.shell.preferences import recent_studies, set_recent
from app.shell.routing import workspace_for
from app.widgets.theme import THEME
from core.study.file import open_study
from core.study.study import ReportOptions
from resources import RESOURCES
from tests.core.study.saved import STUDY

CONTROL = Qt.KeyboardModifier.ControlModifier
TABLE = "speed,load,wear\n" + "".join(f"{n % 5 + n / 100},{n * 7 % 11},{n * n % 17}\n" for n in range(20))
RUN = RESOURCES / "examples" / "biaxial" / "run1"


@pytest.fixture
def table(tmp_path):
    (tmp_path / "runs.csv").write_text(TABLE)
    return tmp_path / "runs.csv"


def drop(window, path):
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(path)])
    details = (Qt.DropAction.CopyAction, content, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    QApplication.sendEvent(window, QDragEnterEvent(QPoint(400, 300), *details))
    QApplication.sendEvent(window, QDropEvent(QPointF(400, 300), *details))


def test_files_find_their_workspace(table):
    assert workspace_for([table], "start") == "surrogate"
    assert workspace_for([table], "screening") == "screening"
    assert workspace_for([RUN], "surrogate") == workspace_for([RUN / "contacts.dump.gz"], "start") == "force-chains"


def test_a_dropped_table_opens_and_can_be_undone(window, table, settle, qtbot):
    drop(window, table)
    settle()
    assert (window.place, window.session.study.modelling.table.row_count) == ("surrogate", 20)
    assert window.windowTitle().startswith("runs")
    qtbot.keyClick(window, Qt.Key.Key_Z, CONTROL)
    assert window.session.study.modelling.table is None


def test_cells_from_excel_can_be_pasted_on_the_start_page(window, settle, qtbot):
    QGuiApplication.clipboard().setText(TABLE.replace(",", "\t"))
    qtbot.keyClick(window.start_page, Qt.Key.Key_V, CONTROL)
    settle()
    assert list(window.session.study.modelling.table.headers) == ["speed", "load", "wear"]


def test_a_second_table_does_not_slip_into_a_saved_study(window, table, settle, answers, tmp_path):
    window.open_paths([table])
    settle()
    answers.files.append(tmp_path / "first.grainfit")
    window.files.save()
    answers.buttons.append("New study")
    window.open_paths([table.rename(tmp_path / "other.csv")])
    settle()
    assert (window.session.origin, window.session.name) == (None, "other")


def test_an_example_opens_from_the_keyboard(window, qtbot, settle):
    qtbot.keyClick(window.start_page.examples["screening"], Qt.Key.Key_Space)
    settle()
    assert (window.place, window.session.study.modelling.table.name) == ("screening", "screening.csv")


def test_a_recent_study_that_has_gone_is_named_and_dropped_from_the_list(window, answers, tmp_path):
    set_recent(tmp_path / "gone.grainfit")
    window.start_page.study_chosen.emit(tmp_path / "gone.grainfit")
    assert "gone.grainfit was not found" in answers.asked[0]
    assert recent_studies() == []


def test_the_chosen_theme_is_applied_and_remembered(qapp, session):
    choose_appearance("dark")
    assert (THEME.dark, wants_dark(), qapp.palette().base().color().lightness() < 64) == (True, True, True)


def test_an_unexpected_error_is_logged_shown_once_and_the_work_is_kept(
    window, answers, qtbot, data_folder, monkeypatch
):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)
    monkeypatch.setattr("logging.root.handlers", [])
    start_log()
    FaultHandler(window, window.files.autosave).install()
    window.session.edit("Title", report=ReportOptions("Precious"))
    window.session.notified.connect(lambda _: 1 / 0)
    answers.buttons.append("Show log")
    for _ in range(3):
        window.session.notified.emit("")
    qtbot.waitUntil(lambda: any(data_folder.glob("recovery/*.grainfit")) and bool(answers.asked))
    assert len(answers.asked) == 1
    assert "Traceback" not in answers.asked[0]
    assert "ZeroDivisionError" in window.findChild(QPlainTextEdit).toPlainText()
    assert log_file().parent == data_folder
    assert open_study(next(data_folder.glob("recovery/*.grainfit"))).report.title == "Precious"


def test_an_opened_study_shows_its_page_and_drops_the_old_workspaces(window, session, qtbot):
    old = window.show_workspace("force-chains")
    with qtbot.waitSignal(old.destroyed):
        session.load(open_study(STUDY).viewing("screening"))
    qtbot.waitUntil(lambda: window.places.workspace is not None and window.places.workspace.isVisible())
    assert window.place == "screening" and window.places.workspace.current_page.isVisible()
