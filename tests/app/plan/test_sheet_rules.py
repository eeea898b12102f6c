"""What a run sheet carries to the runs that follow it, with no study to hold the plan."""

import csv

import numpy as np
import pytest

from app.cli.dispatch import dispatch
from app.plan.design_page import DesignPage
from app.plan.factors_page import FactorsPage
from core.experiments.described import with_planned_limits
from core.experiments.next_runs.advice import advise
from core.experiments.plan import DesignSettings
from core.optimisation.request import Goal, Request
from core.study.experiment import Planning
from core.study.modelling import Modelling
from core.tables.building import build_dataset
from core.tables.making import make_table
from core.tables.roles.guessing import guess_choices
from core.tables.runs import with_runs_to_make
from tests.app.plan.test_optimal_design import opened

FACTORS = "name,unit,low,high,levels,step\nstroke,mm,4,10,,0.5\nspeed,rpm,700,1000,,25\nslope,deg,,,10; 12.5; 20,\n"
CORNER = "stroke * speed^2 <= 7500000"


def rows_in(path):
    return list(csv.reader(path.read_text("utf-8-sig").splitlines()))


def write(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


@pytest.fixture(scope="module")
def design(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trial")
    (folder / "factors.csv").write_text(FACTORS)

    def design(name, *words):
        words = folder / "factors.csv", "--hard-to-change", "slope", *words, "--out", folder / name
        assert dispatch(["design", *map(str, words)]) == 0
        return folder / name

    return design


@pytest.fixture(scope="module")
def filled(design):
    path = design("first.csv", "--runs", 18, "--blocks", 2, "--constraint", CORNER)
    header, *rows = rows_in(path)
    results = (float(row[3]) + float(row[4]) / 50 - abs(float(row[5]) - 14) + n % 3 / 9 for n, row in enumerate(rows))
    return write(path, [header, *([*row[:-1], result] for row, result in zip(rows, results, strict=True))])


def is_settable(stroke, speed, slope):
    return stroke % 0.5 == 0 and speed % 25 == 0 and slope in (10, 12.5, 20) and stroke * speed**2 <= 7.5e6


def test_added_runs_keep_out_of_the_sheets_forbidden_corner(design, filled):
    _, *rows = rows_in(design("more.csv", "--augment", filled, "--runs", 8))
    assert all(is_settable(*map(float, row[3:6])) and CORNER in row[7] for row in rows)


def test_next_runs_keep_the_sheets_steps_and_levels_and_make_a_new_block(filled):
    table, choices = opened(filled)
    request = with_planned_limits(Request((Goal("result", "maximise"),)), DesignSettings(), choices, table)
    assert [bound.even_step for bound in request.planned_bounds] == [0.5, 25, None]
    advice = advise(table, choices, request, 4)
    assert choices.inputs == tuple(advice.runs[0]) and all(is_settable(*run) for run in advice.x)
    longer = with_runs_to_make(table, dict(zip(choices.inputs, advice.x.T.tolist(), strict=True)))
    assert longer.column("Block").numbers[18:].tolist() == [3] * 4
    plots, slopes = longer.column("Whole plot").numbers[17:], advice.x[:, 2]
    assert np.diff(plots).tolist() == [1, *(np.diff(slopes) != 0)] and len(set(slopes)) <= 2


def test_the_window_takes_the_whole_problem_from_a_sheet(show, session, settle, click, filled):
    session.store(modelling=Modelling(*opened(filled)), planning=Planning(DesignSettings(kind="optimal")))
    click(show(FactorsPage(session)).table_button)
    settle()
    click(show(DesignPage(session)).adding)
    settle()
    assert [row.hard for row in session.planning.design.factors] == [False, False, True]
    assert session.planning.design.constraints == (CORNER,)
    assert all(is_settable(*run) for run in session.planning.sheet.x)


@pytest.mark.parametrize("pasted", [False, True])
def test_runs_that_bring_blocks_and_whole_plots_join_a_table_that_has_none(design, filled, tmp_path, pasted, capsys):
    earlier = [[*row[3:6], row[-1]] for row in rows_in(filled)]
    plain = write(tmp_path / "plain.csv", earlier)
    more = design(f"{pasted}.csv", "--augment", plain, "--runs", 8, "--blocks", 2, "--whole-plots", 4)
    assert "the curves and the interactions. A factor's effect should show" in " ".join(capsys.readouterr().out.split())
    header, *rows = rows_in(more)
    rows = [[*row[:3], 20 + n * 7 % 5, *row[4:]] for n, row in enumerate(rows)]
    files = [plain, write(more, [header, *rows])]
    if pasted:
        files = [write(plain, [header, *([*row, *[""] * (len(header) - 4)] for row in earlier[1:]), *rows])]
    table, choices = opened(*files)
    assert (len(choices.inputs), choices.targets) == (3, ("result",))
    blocking = build_dataset(table, choices, "result").blocking
    assert [block.count for block in blocking.blocks] == [3] and blocking.plots.count == 18 + 4


def test_a_good_day_does_not_draw_the_next_runs_to_its_settings():
    random = np.random.default_rng(0)
    day = np.arange(24) % 3
    x = np.column_stack([np.where(day == 2, random.uniform(0, 5, 24), random.uniform(0, 10, 24)), random.random(24)])
    y = 50 - 0.1 * (x[:, 0] - 8) ** 2 + x[:, 1] + 12 * (day == 2) + random.normal(0, 0.1, 24)
    table = make_table("trial", {"Block": day + 1.0, "a": x[:, 0], "b": x[:, 1], "y": y})
    choices = guess_choices(table, ["y"], ["a", "b"])
    assert choices.having("block") == ("Block",)
    assert advise(table, choices, Request((Goal("y", "maximise"),)), 1).x[0, 0] == pytest.approx(8, abs=1)


def test_remarks_under_constraints_in_plant_records_bind_nothing():
    table = make_table("records", {"a": [1, 2], "Constraints": ["none", "belt speed < usual"], "y": [3, 5]})
    choices = guess_choices(table, ["y"], ["a"])
    assert with_planned_limits(Request(), DesignSettings(), choices, table) == Request()
