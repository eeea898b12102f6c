import json

import numpy as np
import pytest
from PySide6.QtCore import Qt

from app.cli.dispatch import dispatch
from app.report import screening as report
from app.report.blocks import Paragraph
from app.screening.confirm.page import NEXT_RUNS
from app.screening.workspace import CONFIRM
from core.experiments.next_runs.history import history_of
from core.study.file import save_study
from core.study.study import Study
from tests.app.report.chapters import printed
from tests.app.screening.test_workspace import enter, open_tab  # noqa: F401
from tests.app.screening.trials import EFFICIENCY, fitted, write_trials


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    return fitted(write_trials(tmp_path_factory.mktemp("trials") / "trials.csv"))


def test_the_tab_looks_ahead_and_its_runs_go_on_the_run_sheet(window, session, trials, qtbot, click, settle):
    session.load(Study.of(modelling=trials))
    session.edit_screening("Goal", request=session.optimising.request.with_goal(trials.targets[1], aim="watch"))
    workspace = window.show_workspace("screening")
    workspace.go_to(CONFIRM)
    settle()
    page, best = workspace.current_page, trials.table.column(EFFICIENCY).numbers.max()
    bar = page.tabs.tabBar()
    qtbot.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(NEXT_RUNS).center())
    settle()
    assert f"{best:.2f} %" in page.outlook.text() and page.best_so_far.isVisible()
    assert Paragraph(page.outlook.text(), "lead") in printed(report.chapter(session.study))
    suggested = session.optimising.next_runs.x
    click(page.plan)
    history = history_of(session.modelling.table, session.modelling.choices)
    assert history.x[history.going] == pytest.approx(suggested) and not page.isVisible() and not session.jobs.busy
    session.history.undo()
    assert session.optimising.next_runs.x is suggested


@pytest.fixture
def ahead(window, session, trials, qtbot, settle):
    session.load(Study.of(modelling=trials))
    session.edit_screening("Goal", request=session.optimising.request.with_goal(trials.targets[1], aim="watch"))
    workspace = window.show_workspace("screening")
    workspace.go_to(CONFIRM)
    settle()
    open_tab(qtbot, workspace.current_page.tabs, NEXT_RUNS)
    settle()
    return workspace.current_page


def test_the_outlook_says_that_it_lacks_a_run_that_was_only_checked(ahead, session, qtbot, enter, settle):  # noqa: F811
    assert "leaves out" not in ahead.outlook.text()
    for field, value in zip(ahead.form.measured.values(), ("92", "7"), strict=True):
        enter(field, value)
    open_tab(qtbot, ahead.tabs, NEXT_RUNS)
    settle()
    assert "leaves out 1 confirmation run" in ahead.outlook.text()
    assert Paragraph(ahead.outlook.text(), "lead") in printed(report.chapter(session.study))


def test_a_small_window_shows_all_the_next_runs_in_place_of_the_chart(ahead, window, qtbot):
    window.resize(911, 480)
    qtbot.waitUntil(lambda: ahead.best_so_far.isHidden() and not ahead.next_runs.table.verticalScrollBar().maximum())
    assert ahead.form.width() >= 300
    window.resize(1366, 700)
    qtbot.waitUntil(ahead.best_so_far.isVisible)
    qtbot.waitUntil(lambda: ahead.tabs.width() > 830)


def test_suggest_tells_the_best_so_far_and_what_is_left_to_gain(trials, tmp_path, capsys):
    save_study(Study.of(modelling=trials), study := tmp_path / "fit.grainfit")
    words = ["suggest", str(study), "--out", str(tmp_path / "next.csv"), "--runs", "2"]
    assert dispatch([*words, "--maximise", "efficiency", "--json"]) == 0
    outlook, measured = json.loads(capsys.readouterr().out)["outlook"], trials.table.column(EFFICIENCY).numbers
    assert outlook["best_so_far"] == pytest.approx(np.maximum.accumulate(measured))
    assert outlook["gain"]["low"] <= 92 - measured.max() + 0.05 and outlook["gain"]["high"] < 3
    assert dispatch([*words, "--maximise", "efficiency", "--minimise", "time"]) == 0
    assert "Another 10 runs should widen the trade-off" in capsys.readouterr().out
    assert dispatch([*words, "--json"]) == 0 and json.loads(capsys.readouterr().out)["outlook"] is None
