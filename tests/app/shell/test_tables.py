"""A study with several tables, and the ways from one workspace to another."""

import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog

from app.screening.workspace import OPTIMISE
from app.shell.jobs import Job
from app.surrogate.workspace import LOAD, USE
from core.study.study import Study
from tests.app.screening.trials import EFFICIENCY, SETTINGS, fitted, write_trials


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return write_trials(tmp_path_factory.mktemp("trials") / "trials.csv")


@pytest.fixture
def workspace(window, qtbot, settle):
    def in_view():
        qtbot.waitUntil(lambda: window.places.workspace is not None and window.places.workspace.isVisible())
        settle()
        return window.places.workspace

    return in_view


@pytest.mark.parametrize("name", ["surrogate", "plan", "calibration", "force-chains"])
def test_a_goal_leads_to_its_workspace(window, click, name):
    tile = window.start_page.goals[name]
    click(tile)
    assert window.place == name and window.places.workspace.current_page.headline.text()


def test_a_table_is_loaded_and_fitted_once_wherever_the_user_starts(window, session, source, click, workspace):
    session.store_modelling(settings=SETTINGS)
    click(window.side_bar.buttons["screening"])
    assert "no runs yet" in workspace().current_page.headline.text()
    window.open_paths([source])
    assert workspace().current_page.effects and window.place == "screening"
    click(workspace().next_button)
    assert workspace().index == OPTIMISE and session.optimising.optimum
    models = session.modelling.surrogates
    click(window.side_bar.buttons["surrogate"])
    click(workspace().step_buttons[USE])
    assert workspace().current_page.export_button.isVisible() and session.modelling.surrogates == models


def test_use_fits_the_models_if_there_are_none(window, session, source, click, workspace):
    session.store_modelling(settings=SETTINGS)
    window.open_paths([source])
    click(workspace().step_buttons[USE])
    assert "Fitting the models" in window.places.workspace.current_page.headline.text()
    assert workspace().current_page.tabs.isVisible() and session.modelling.evaluation(EFFICIENCY)


def test_a_file_that_needs_reading_options_goes_to_the_load_step(window, workspace, tmp_path):
    (tmp_path / "odd.csv").write_text("a;b\n1,234;2,345\n3,456;4,567\n".replace(";", "\t"))
    window.show_workspace("calibration")
    window.open_paths([tmp_path / "odd.csv"])
    workspace()
    assert window.place == "surrogate" and workspace().index == LOAD and workspace().current_page.options.isVisible()


def test_tables_are_added_switched_renamed_and_removed_with_undo(
    window, session, source, faults, answers, workspace, qtbot, monkeypatch
):
    session.load(Study.of(modelling=fitted(source)))
    workspace()
    assert not window.tables.isVisible()
    answers.buttons.append("Add it")
    window.open_paths([faults / "clean40.csv"])
    workspace()
    assert list(session.study.experiments) == ["surrogate", "clean40"] and session.modelling.table.row_count == 40
    picker = window.tables.choice
    assert picker.isVisible() and window.rect().contains(picker.mapTo(window, picker.rect().bottomRight()))
    qtbot.keyClick(picker, Qt.Key.Key_Up)
    assert workspace().is_done(4) and session.modelling.table.row_count == 50

    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("screen", True))
    window.tables.rename_table()
    window.tables.remove_table()
    assert list(session.study.experiments) == ["clean40"]
    session.history.undo()
    assert session.study.in_view == "screen" and session.modelling.surrogates
    session.history.undo()
    session.history.undo()
    assert session.study.in_view == "clean40" and session.modelling.table is None
    session.history.undo()
    assert list(session.study.experiments) == ["surrogate"] and workspace() and session.modelling.surrogates


def test_switching_tables_asks_before_it_stops_long_work(window, session, qtbot, answers):
    window.tables.add_table()
    over, job, name = threading.Event(), Job(bool, bool), session.study.in_view
    session.jobs.start("long", lambda _: over.wait(60), job)
    job.started -= 60
    answers.buttons += ["Let it finish", "Stop it"]
    qtbot.keyClick(window.tables.choice, Qt.Key.Key_Up)
    stayed = session.jobs.busy and window.tables.choice.value() == session.study.in_view == name
    qtbot.keyClick(window.tables.choice, Qt.Key.Key_Up)
    over.set()
    assert stayed and session.study.in_view != name and not session.jobs.busy
