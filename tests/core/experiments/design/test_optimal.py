from dataclasses import replace
from itertools import combinations_with_replacement, product

import numpy as np
import pytest
from scipy import stats

from core.errors import InputError
from core.experiments.described import with_planned_limits
from core.experiments.design.earlier import earlier_runs, factors_of
from core.experiments.design.optimal.wording import findings
from core.experiments.design.run_sheet import make_run_sheet, runs_made, sheet_cells
from core.experiments.plan import DesignSettings, FactorRow
from core.experiments.sheet_table import runs_lacking, sheet_table, with_lacking_runs
from core.optimisation.request import Request
from core.study.campaign_plan import planned_sheet
from core.study.codec import decode, encode
from core.study.experiment import Planning
from core.tables.making import make_table
from core.tables.roles.guessing import guess_choices
from tests.benchmarks.designs.judge import mean_variance

SCREEN = (
    FactorRow("amplitude", "mm", "2", "6", step="0.5"),
    FactorRow("frequency", "Hz", "12", "20"),
    FactorRow("feed", "t/h", levels="40; 60; 120"),
    FactorRow("angle", "deg", "10", "25", hard=True, step="1"),
    FactorRow("mesh", levels="harp; PU; woven"),
)
BLEND = tuple(FactorRow(name, "%", low, high, part=True) for name, low, high in [("a", "20", "70"), ("b", "20", "60")])
BLEND += (FactorRow("c", "%", "0.5", "33.3", part=True),)


def cube(count, hard=0):
    return tuple(FactorRow("abcdefghijkl"[place], "", "-1", "1", hard=place < hard) for place in range(count))


def optimal(factors, runs=None, **options):
    return make_run_sheet(DesignSettings(factors, kind="optimal", runs=runs, **options))


def test_a_small_design_is_the_best_of_all():
    grid = list(product([-1, 0, 1], repeat=2))
    designs = np.array(list(combinations_with_replacement(grid, 7)))
    a, b = designs.transpose(2, 0, 1)
    fitting = designs[np.linalg.matrix_rank(np.stack([a**0, a, b, a * b, a**2, b**2], axis=2)) == 6]
    assert mean_variance(optimal(cube(2), 7, model="quadratic").x) == pytest.approx(min(map(mean_variance, fitting)))


@pytest.mark.parametrize(("count", "runs", "hard", "plots", "peer"), [(5, 26, 0, None, 0.427), (4, 24, 1, 6, 0.736)])
def test_it_predicts_as_well_as_pyoptex_and_says_how_well(count, runs, hard, plots, peer):
    sheet = optimal(cube(count, hard), runs, model="quadratic", whole_plots=plots)
    variance, budgets = mean_variance(sheet.x, sheet.whole_plots), sheet.assessment.budgets
    assert variance < peer and budgets[0].variance == pytest.approx(variance, rel=1e-3)
    assert (np.diff([budget.variance for budget in budgets]) < 0).all()


def test_screening_finds_the_orthogonal_design_with_its_power_and_its_aliases():
    sheet = optimal(cube(7), 12, model="linear")
    assert sheet.title == "D-optimal design" and (sheet.x.T @ sheet.x == 12 * np.eye(7)).all()
    limit, error = stats.t.ppf(0.975, 4), 2 / np.sqrt(12)
    for term in sheet.assessment.terms:
        assert stats.nct.sf(limit, 4, term.detectable / error) == pytest.approx(0.8, abs=1e-3)
        assert stats.nct.sf(limit, 4, 2 / error) == pytest.approx(term.power, abs=1e-3)
        assert term.correlation == 0.33 and "×" in term.partner
    saturated = " ".join(findings(optimal(cube(3), 4, model="linear").assessment))
    assert "'a' cannot be told from 'b × c'" in saturated and "no effect can be tested" in saturated


def test_a_budget_that_an_orthogonal_array_fits_gets_one_across_its_blocks():
    sheet = optimal(cube(10), 12, model="linear", blocks=2)
    columns = np.column_stack([np.ones(12), sheet.x, 2 * sheet.blocks - 3])
    assert (columns.T @ columns == 12 * np.eye(12)).all()


def test_a_hard_factor_is_judged_by_its_whole_plots():
    sheet = optimal(cube(3, hard=1), 24, model="linear", whole_plots=6)
    hard, easy, _ = sheet.assessment.terms
    for term, error, freedom in (hard, 2 * np.sqrt((1 + 1 / 4) / 6), 4), (easy, 2 / np.sqrt(24), 16):
        assert stats.nct.sf(stats.t.ppf(0.975, freedom), freedom, 2 / error) == pytest.approx(term.power, abs=1e-3)


@pytest.mark.parametrize("constraint", ["2*amplitude + frequency <= 28", "amplitude * angle^2 <= 1500"])
def test_the_screen_trial_keeps_its_budget_days_plots_steps_and_corner(constraint):
    sheet = optimal(SCREEN, 22, blocks=3, constraints=(constraint,), model="quadratic")
    amplitude, frequency, feed, angle, _ = sheet.x.T
    assert eval(constraint.replace("^", "**"), {"amplitude": amplitude, "frequency": frequency, "angle": angle}).all()
    assert not (amplitude % 0.5).any() and not (angle % 1).any() and set(feed) == {40, 60, 120}
    assert np.bincount(sheet.blocks)[1:].tolist() == [8, 7, 7] and set(np.diff(sheet.whole_plots)) == {0, 1}
    assert len({*zip(sheet.whole_plots, sheet.blocks, angle, strict=True)}) == sheet.whole_plots.max()
    assert "too small for the interactions" in sheet.assessment.shortfall
    assert all(term.detectable for term in sheet.assessment.terms)
    planning = Planning(sheet.made_from, sheet)
    assert decode(*encode(planning), Planning).sheet.assessment == sheet.assessment

    table, choices = sheet_table(sheet)
    assert choices.having("block") == ("Block", "Whole plot") and len(choices.inputs) == 5
    assert with_planned_limits(Request(), DesignSettings(), choices, table).planned_constraints == (constraint,)


def test_the_runs_that_are_said_to_hold_the_model_do():
    few = optimal(cube(4, hard=1), 14, blocks=2)
    assert (
        few.assessment.shortfall and not optimal(cube(4, 1), few.assessment.runs_for_all, blocks=2).assessment.shortfall
    )


def test_a_bounded_mixture_beside_a_log_factor_adds_up_and_fits_scheffes_model():
    sheet = optimal((*BLEND, FactorRow("time", "s", "1", "100", log=True)), 16)
    a, b, c, time = sheet.x.T
    assert np.abs(a + b + c - 100).max() < 1e-12 and (sheet.x.round(1) == sheet.x).all() and set(time) == {1, 10, 100}
    assert (sheet.x[:, :3] >= [20, 20, 0.5]).all() and (sheet.x[:, :3] <= [70, 60, 33.3]).all()
    z = np.log(time)
    assert np.linalg.matrix_rank(np.column_stack([a, b, c, a * b, a * c, b * c, a * z, b * z, c * z, z * z])) == 10


def test_a_plain_mixture_gets_the_simplex_lattice_and_a_typed_total_holds():
    parts = tuple(FactorRow(name, "", "0", "1", part=True) for name in "abc")
    x = optimal(parts, 6, model="interactions").x
    assert {*map(tuple, x)} == {blend for blend in product([0, 0.5, 1], repeat=3) if sum(blend) == 1}
    stepped = optimal(tuple(replace(part, step="0.1") for part in parts), 9, constraints=("a + b + c = 0.9",)).x
    assert stepped.sum(axis=1) == pytest.approx(0.9) and (stepped == stepped.round(1)).all()


def test_added_runs_complete_a_factorial_and_join_its_table():
    corners = np.array([*product([-1.0, 1.0], repeat=3), (0, 0, 0)])
    table = make_table("first", {**dict(zip("abc", corners.T, strict=True)), "y": corners @ [1, 2, 3.5]})
    choices = guess_choices(table, ["y"], list("abc"))
    sheet = optimal(factors_of(table, choices), 6, earlier=earlier_runs(table, choices), model="quadratic")
    star = np.vstack([np.eye(3), -np.eye(3)])
    assert mean_variance(np.vstack([corners, sheet.x])) <= mean_variance(np.vstack([corners, star])) + 1e-9
    assert sheet_cells(sheet)[0] == list(table.headers)

    sheet = make_run_sheet(replace(sheet.made_from, blocks=2, runs=8))
    longer, choices = with_lacking_runs(table, choices, sheet)
    assert longer.column("Block").numbers.tolist() == [1] * 9 + [2] * 4 + [3] * 4 and choices.roles["Block"] == "block"
    assert runs_made(sheet, longer) == 8 and not runs_lacking(sheet, longer)["a"]


def test_a_solver_takes_an_optimal_design_only_if_one_was_asked_for():
    unasked, asked = optimal(cube(2)), optimal(cube(2), 9)
    assert planned_sheet(Planning(unasked.made_from, unasked)) is None
    assert planned_sheet(Planning(asked.made_from, asked)) is asked


@pytest.mark.parametrize(
    ("factors", "options", "cause"),
    [
        (SCREEN, {"runs": 6}, "at least 7 runs"),
        (SCREEN, {"runs": 22, "blocks": 12}, "1 to 11 blocks"),
        (SCREEN, {"runs": 22, "whole_plots": 1}, "at least 2 whole plots"),
        (SCREEN, {"runs": 501}, "at most 500"),
        (SCREEN, {"constraints": ("amplitude > frequency",)}, "No setting"),
        (BLEND[:1], {}, "two parts"),
        (BLEND[1:], {}, "between 20.5 and 93.3"),
        (tuple(replace(part, step="7") for part in BLEND), {}, "never add up"),
        ((FactorRow("a", "", "0", "1", step="2"),), {}, "The step of 'a'"),
    ],
)
def test_a_problem_without_a_design_says_why(factors, options, cause):
    with pytest.raises(InputError, match=cause):
        optimal(factors, **options)
