from dataclasses import replace

import numpy as np
import pytest
from pypdf import PdfReader
from PySide6.QtCore import Qt

from app.report import screening as report
from app.report.document import write_report
from app.screening.confirm.page import NEXT_RUNS
from app.screening.optimise.page import LIMITS, PROFILER, SEARCH
from app.screening.workspace import CONFIRM, EFFECTS, OPTIMISE
from app.surrogate.workspace import CROSS_VALIDATE, EVALUATE
from core.study.file import open_study, save_study
from core.study.optimising import Optimising
from core.study.study import Study
from core.tables.reading.files import read_table
from core.tables.writing import write_table
from tests.app.cell_typing import click_cell, type_keys
from tests.app.plots.mouse import pixel_of
from tests.app.report.chapters import offered
from tests.app.screening.trials import EFFICIENCY, SETTINGS, SPEED, TILT, fitted, responses, write_trials


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return write_trials(tmp_path_factory.mktemp("trials") / "trials.csv")


@pytest.fixture(scope="module")
def trials(source):
    return fitted(source)


@pytest.fixture
def step(window, session, trials, settle):
    session.load(Study.of(modelling=trials))
    workspace = window.show_workspace("screening")

    def step(index):
        workspace.go_to(index)
        settle()
        return workspace.current_page

    return step


@pytest.fixture
def enter(qtbot, click, settle):
    def enter(field, text):
        click(field)
        field.setFocus()
        field.selectAll()
        qtbot.keyClick(field, Qt.Key.Key_Delete)
        qtbot.keyClicks(field, text)
        qtbot.keyClick(field, Qt.Key.Key_Return)
        settle()

    return enter


def open_tab(qtbot, tabs, index):
    qtbot.mouseClick(tabs.tabBar(), Qt.MouseButton.LeftButton, pos=tabs.tabBar().tabRect(index).center())


def current(session):
    return Optimising(session.study.experiment)


def test_next_alone_leads_from_a_file_to_a_compromise_and_a_run_is_taken_back_in(
    window, session, source, click, settle, enter, tmp_path
):
    workspace = window.show_workspace("screening")
    session.store_modelling(settings=SETTINGS)
    assert not workspace.step_buttons[OPTIMISE].isEnabled()
    workspace.open_paths([source])
    settle()
    for _ in range(EFFECTS, CONFIRM):
        click(workspace.next_button)
        settle()
    proposals, page = current(session).optimum.proposals, workspace.current_page
    speed, tilt, deck = (values[0] for values in proposals.settings().values())
    efficiency, time = responses(speed, tilt, deck)
    assert (
        deck == "steel" and 400 < speed < 600 and proposals.predicted[0] == pytest.approx([efficiency, time], abs=0.15)
    )

    for field, value in zip(page.form.measured.values(), (efficiency, time + 1), strict=True):
        enter(field, f"{value:.3f}"[:4].replace(".", ","))
    assert page.headline.text().startswith("The run is outside the interval for time.")
    click(page.add)
    settle()
    table = session.study.modelling.table
    assert (
        table.row_count == 51 and table.column(SPEED).numbers[-1] == speed and table.column("deck").text(50) == "steel"
    )
    assert len(current(session).optimum.runs.rows) == 51 and not page.add.isEnabled()
    assert current(session).confirmations[0].expected.predicted[0].tolist() == proposals.predicted[0].tolist()

    save_study(session.study, tmp_path / "trial.grainfit")
    assert Optimising(open_study(tmp_path / "trial.grainfit").experiment).optimum is not None
    session.history.undo()
    assert session.study.modelling.table.row_count == 50 and current(session).added == [False]


def test_a_click_on_the_front_shows_its_settings_in_the_profiler_and_on_the_sheet(step, session, qtbot, tmp_path):
    page = step(OPTIMISE)
    optimum = current(session).optimum
    efficiency, time = optimum.proposals.predicted[optimum.others[len(optimum.others) * 3 // 4]]
    qtbot.mouseClick(
        page.chart.viewport(), Qt.MouseButton.LeftButton, pos=pixel_of(page.chart, time, efficiency).toPoint()
    )
    chosen = session.study.screening.chosen
    assert (
        optimum.proposals.predicted[chosen] == pytest.approx([efficiency, time], rel=0.01) and chosen in optimum.others
    )
    open_tab(qtbot, page.tabs, PROFILER)
    qtbot.waitUntil(lambda: page.profiler.width() > 0.9 * page.width())
    assert page.profiler.point == optimum.proposals.point(chosen)

    write_report(session.study, tmp_path / "report.pdf")
    pages = [" ".join(page.extract_text().split()) for page in PdfReader(tmp_path / "report.pdf").pages]
    (sheet,) = [text for text in pages if "1. Set" in text]
    assert all(words in sheet for words in (f"{optimum.proposals.x[chosen, 0]:g} rpm", TILT, "Operator", "No run has"))
    assert f"{optimum.name(chosen)} should give" in pages[0]


def test_typed_limits_are_kept_and_bad_ones_explained(step, session, qtbot, settle, enter):
    page = step(OPTIMISE)
    open_tab(qtbot, page.tabs, LIMITS)
    for row, column, text in ((0, 3, "25"), (2, 4, "Rubber")):
        click_cell(qtbot, page.bounds.table, row, column)
        type_keys(qtbot, text + "\n")
    enter(page.bounds.constraints, "speed + 10 * <b>tilt <= 600")
    settings = current(session).optimum.proposals.settings()
    assert not (np.array(settings[SPEED]) % 25).any() and set(settings["deck"]) == {"rubber"}
    assert (np.array(settings[SPEED]) + 10 * np.array(settings[TILT])).max() <= 600 + 1e-9

    limit = page.goals.lines[0].fields["low"]
    enter(limit, "high")
    assert "'high' is not a number" in page.messages.text("typed")
    enter(limit, "95")
    assert "No setting gives 'efficiency' at least 95" in page.messages.text("screening.optimum")
    assert current(session).optimum is None and not page.settings.isVisible()
    assert "settings-sheet" not in offered(report.chapter(session.study))
    session.history.undo()
    settle()
    assert current(session).optimum and not page.messages.shown and limit.text() == ""


def test_the_next_runs_are_saved_filled_in_and_loaded(step, session, click, settle, answers, qtbot, tmp_path):
    page = step(CONFIRM)
    open_tab(qtbot, page.tabs, NEXT_RUNS)
    settle()
    answers.files.extend([tmp_path / "next.xlsx", tmp_path / "done.csv"])
    click(page.save)
    settle()
    sheet = read_table(tmp_path / "next.xlsx")
    assert sheet.row_count == 5 and not sheet.column(EFFICIENCY).filled
    rows = [row[:3] for row in zip(*(column.cells() for column in sheet.columns), strict=True)]
    write_table(tmp_path / "done.csv", sheet.headers, [(*row, *responses(*row)) for row in rows[:4]])
    click(page.form.load)
    settle()
    click(page.remove)
    runs = current(session).confirmations
    assert [run.expected.x[0].tolist() for run in runs] == current(session).next_runs.x[:3].tolist()


def test_the_race_can_be_cancelled_and_goes_out_of_date_with_the_goals(step, session, qtbot, click, settle):
    page = step(OPTIMISE)
    page.goals.lines[1].aim.setCurrentText("No goal")
    settle()
    open_tab(qtbot, page.tabs, SEARCH)
    session.jobs.cancel("screening.contests")
    assert not session.jobs.busy and not current(session).contests
    click(page.messages.shown["screening.contests"].buttons[0])
    settle()
    assert "they are level" in page.contest_finding.text()
    assert current(session).contests[0].searches[0].curves[:, -1] == pytest.approx(92, abs=0.1)
    session.history.undo()
    assert not current(session).contests and not page.contest_finding.text()


def test_a_link_to_the_optimiser_does_not_put_unseen_effects_into_the_report(window, session, trials, click, settle):
    session.load(Study.of(modelling=trials))
    wizard = window.show_workspace("surrogate")
    wizard.go_to(EVALUATE)
    settle()
    click(wizard.current_page.optimise_button)
    settle()
    assert window.place == "screening" and window.places.workspace.index == OPTIMISE
    assert not session.screening.effects_seen


def test_kernels_are_compared_and_another_model_can_be_used(step, window, session, qtbot, click, settle):
    wizard = window.show_workspace("surrogate")
    wizard.go_to(CROSS_VALIDATE)
    page = wizard.current_page
    open_tab(qtbot, page.tabs, 1)
    click(page.kernels.compare)
    settle()
    results = {(each.swarm, each.kernel): each for each in session.study.screening.kernels[EFFICIENCY].results}
    assert len(results) == 8 and page.kernels.kernels.table.source.rowCount() == 8
    assert results["grey wolf", "gaussian"].score.r2 > 0.9 > results["grey wolf", "linear"].score.r2
    assert "kernels" in offered(report.chapter(session.study))

    page.pickers.models.setCurrentText("Ridge")
    wizard.go_to(EVALUATE)
    settle()
    click(wizard.current_page.optimise_button)
    settle()
    assert current(session).surrogates[0].model == "Ridge" and current(session).optimum
    window.places.show_start_page()
    session.store_modelling(settings=replace(SETTINGS, seed=1))
    assert "kernels" not in offered(report.chapter(session.study)) and current(session).optimum is None
