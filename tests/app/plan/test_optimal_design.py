import csv
import json
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt

from app.cli.dispatch import dispatch
from app.plan.design_page import DesignPage
from app.plan.factors_page import FactorsPage
from app.plan.runs_page import RunsPage
from app.report.blocks import Bullets
from app.report.trials import chapter, design_section, run_sheet_section
from core.experiments.described import with_planned_limits
from core.experiments.plan import DesignSettings
from core.optimisation.request import Request
from core.study.experiment import Planning
from core.study.modelling import Modelling
from core.tables.reading.files import file_sources
from core.tables.table import ReadOptions
from core.tables.updating import load
from tests.app.cell_typing import click_cell, type_keys
from tests.screenshots.trials import TRIAL


def opened(*paths):
    return load(file_sources(paths), ReadOptions())


def enter(qtbot, field, text):
    field.selectAll()
    qtbot.keyClicks(field, text)
    qtbot.keyClick(field, Qt.Key.Key_Return)


def test_what_is_being_typed_outlasts_the_search_for_the_last_design(show, qtbot, session, settle):
    session.store(planning=Planning(replace(TRIAL, factors=TRIAL.factors[:2], runs=8, blocks=1)))
    page = show(DesignPage(session))
    page.blocks.selectAll()
    qtbot.keyClicks(page.blocks, "2")
    settle()
    qtbot.keyClick(page.blocks, Qt.Key.Key_Return)
    settle()
    assert session.planning.design.blocks == 2
    grid = show(RunsPage(session)).grid
    assert [each.header for at, each in enumerate(grid.source.columns) if grid.isColumnHidden(at)] == ["Constraints"]


def test_a_result_is_named_without_first_deleting_a_name(show, qtbot, session):
    page = show(FactorsPage(session))
    qtbot.keyClicks(page.responses, "yield")
    qtbot.keyClick(page.responses, Qt.Key.Key_Return)
    assert session.planning.design.responses == ("yield",)


def test_a_trial_is_stated_assessed_and_reported(show, qtbot, session, settle, click):
    easy = tuple(replace(row, hard=False, step="") for row in TRIAL.factors)
    session.store(planning=Planning(replace(TRIAL, factors=easy, runs=None, blocks=1)))
    factors = show(FactorsPage(session))
    click_cell(qtbot, factors.factors, 3, 6)
    qtbot.keyClick(factors.factors, Qt.Key.Key_Space)
    click_cell(qtbot, factors.factors, 0, 8)
    type_keys(qtbot, "2\n")
    page = show(DesignPage(session))
    settle()
    enter(qtbot, page.runs, "5")
    settle()
    assert "at least 6 runs" in page.problems.text("sheet") and page.runs.isVisible()
    enter(qtbot, page.runs, "22")
    enter(qtbot, page.blocks, "3")
    settle()
    assert "22 runs in 3 blocks and 9 whole plots" in page.headline.text() and page.tabs.count() == 3
    assert set(session.planning.sheet.x[:, 0]) == {2, 4, 6} and "4 more runs" in page.findings.text()
    assert "can detect" in chapter(session.study).findings[0].chart().caption
    assert page.problems.text("budget") in chapter(session.study).findings[0].trust
    assert not any(isinstance(block, Bullets) for block in design_section(session.study))
    assert len(run_sheet_section(session.study)[0].blocks[0].rows) == 22
    click(page.problems.shown["budget"].buttons[0])
    settle()
    assert not page.problems.shown and "and the interactions" in page.findings.text()


def test_runs_are_added_to_a_table_on_a_new_day(show, qtbot, session, settle, click, faults):
    table, choices = opened(faults / "screen22.csv")
    session.store(modelling=Modelling(table, choices), planning=Planning(DesignSettings(kind="optimal")))
    click(show(FactorsPage(session)).table_button)
    settle()
    page = show(DesignPage(session))
    click(page.adding)
    settle()
    enter(qtbot, page.runs, "6")
    settle()
    assert "6 more runs" in page.headline.text()
    runs = show(RunsPage(session))
    click(runs.messages.shown["design"].buttons[0])
    longer = session.modelling.table
    assert longer.headers == table.headers and longer.column("Day").numbers[22:].tolist() == [4] * 6
    assert "design" not in runs.messages.shown


@pytest.mark.parametrize("delimiter", ",;")
def test_the_command_writes_a_sheet_that_comes_back_whole_and_can_be_added_to(delimiter, tmp_path, capsys):
    def design(out, *words, status=0):
        assert dispatch(["design", str(listed), *map(str, words), "--out", str(out), "--json"]) == status
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out)

    listed, first, second = (tmp_path / name for name in ("factors.csv", "first.csv", "second.csv"))
    listed.write_text(
        "name,low,high\nsand,0,100\nfly ash,0,100\nlime,0,40\nheat [°C],20,80\n".replace(",", delimiter), "utf-8"
    )
    problem = "--mixture", "sand", "fly ash", "lime", "--hard-to-change", "heat", "--constraint", "lime <= sand"
    made = design(first, *problem, "--runs", 24, "--blocks", 2)
    assert (made["kind"], made["runs"], made["blocks"], made["whole_plots"]) == ("optimal", 24, 2, 6)
    header, *rows = csv.reader(first.read_text("utf-8-sig").splitlines(), delimiter=delimiter)
    with first.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter).writerows(
            [header, *([*row[:-1], 7 * n % 23] for n, row in enumerate(rows))]
        )
    assert "may have results" in design(first, *problem, status=2)
    design(second, *problem, "--augment", first, "--runs", 6)

    table, choices = opened(first, second)
    assert choices.inputs == ("sand", "fly ash", "lime", "heat [°C]") and choices.targets == ("result",)
    assert choices.having("block") == ("Block", "Whole plot") and not choices.doubts
    assert table.column("Run").numbers.tolist() == [*range(1, 31)] and set(table.column("Block").numbers[24:]) == {3}
    assert (np.diff(table.column("Whole plot").numbers) >= 0).all()
    kept = with_planned_limits(Request(), DesignSettings(), choices, table).planned_constraints
    assert kept == ("lime <= sand", "sand + fly ash + lime = 100")
    assert "Only an optimal design" in design(second, "--kind", "L9", "--blocks", 2, status=2)
    assert "must name one" in design(second, "--hard-to-change", "cold", status=2)
