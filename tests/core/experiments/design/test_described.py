import numpy as np
import pytest

from core.errors import InputError
from core.experiments.analysis.effects import analyse_effects
from core.experiments.analysis.settings import EffectsSettings
from core.experiments.described import with_changed_scales, with_planned_limits, with_planned_scales
from core.experiments.design.factor_list import listed_factors
from core.experiments.design.run_sheet import KINDS, make_run_sheet
from core.experiments.plan import DesignSettings, FactorRow
from core.optimisation.problem.space import Space
from core.optimisation.request import Request
from core.tables.building import build_dataset
from core.tables.making import make_table
from core.tables.roles.guessing import guess_choices
from tests.core.optimisation.exact import surrogate

FACTORS = (FactorRow("k", "", "300", "300000", log=True), FactorRow("a", "", "2", "6"), FactorRow("f", "", "12", "24"))
THROW = "a * f^2 <= 1700"


def filled(sheet, y):
    table = make_table("runs", {**dict(zip("kaf", sheet.x.T, strict=True)), "y": y})
    return table, guess_choices(table, ["y"], list("kaf"))


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "optimal"])
def test_every_classical_design_is_even_in_the_logarithm_and_is_recognised_when_it_comes_back(kind):
    sheet = make_run_sheet(DesignSettings(FACTORS, kind=kind))
    assert np.log(sheet.x[:, 0]).mean() == pytest.approx(np.log(300 * 300_000) / 2, abs=0.03)
    assert sheet.x[:, 0].min() >= 300 and sheet.x[:, 0].max() <= 300_000
    assert build_dataset(*filled(sheet, sheet.x.sum(axis=1)), "y").logged == (0,)


@pytest.mark.parametrize("kind", ["latin-hypercube", "sobol"])
def test_space_filling_designs_fill_what_is_allowed(kind):
    x = make_run_sheet(DesignSettings(FACTORS, kind=kind, runs=40, constraints=(THROW,))).x
    assert len(np.unique(x, axis=0)) == 40 and (x[:, 1] * x[:, 2] ** 2 <= 1700).all()
    box = np.random.default_rng(0).uniform([2, 12], [6, 24], (20_000, 2))
    assert x[:, 1:].mean(axis=0) == pytest.approx(box[box[:, 0] * box[:, 1] ** 2 <= 1700].mean(axis=0), rel=0.03)


def test_a_longer_constrained_sequence_keeps_the_earlier_runs_and_an_equality():
    short, long = (
        make_run_sheet(DesignSettings(FACTORS, kind="sobol", runs=runs, constraints=("a * f = 70",))).x
        for runs in (8, 20)
    )
    assert {*map(tuple, short)} < {*map(tuple, long)} and long[:, 1] * long[:, 2] == pytest.approx(70, rel=1e-8)


def test_runs_on_an_equality_do_not_heap_up_at_its_ends():
    x = make_run_sheet(DesignSettings(FACTORS, kind="latin-hypercube", runs=20, constraints=("a + f = 20",))).x
    assert x[:, 1:].sum(axis=1) == pytest.approx(20) and len(set(x[:, 1])) == 20


def test_a_classical_design_names_the_runs_that_break_a_constraint():
    sheet = make_run_sheet(DesignSettings(FACTORS, constraints=(THROW,)))
    assert list(sheet.breaking) == np.flatnonzero(sheet.x[:, 1] * sheet.x[:, 2] ** 2 > 1700).tolist() != []
    assert sheet.notes[0].startswith(f"Runs {sheet.breaking[0] + 1}") and THROW in sheet.notes[0]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (DesignSettings(FACTORS, kind="sobol", constraints=("a * f >= 500",)), "No setting within"),
        (DesignSettings(FACTORS, constraints=("speed <= 3",)), "'speed'"),
        (DesignSettings((FactorRow("k", "", "0", "10", log=True),)), "above 0"),
        (DesignSettings((FactorRow("k", levels="steel; rubber", log=True),)), "are names"),
    ],
)
def test_an_impossible_description_is_explained(settings, cause):
    with pytest.raises(InputError, match=cause):
        make_run_sheet(settings)


def test_the_log_column_is_read_as_people_fill_it():
    lines = [["name", "low", "high", "Log"], *(["k", "1", "9", word] for word in ("TRUE", "yes", "1", "", "no", "0"))]
    assert [row.log for row in listed_factors(lines)] == [True] * 3 + [False] * 3
    with pytest.raises(InputError, match="yes or no"):
        listed_factors([*lines, ["k", "1", "9", "perhaps"]])


@pytest.mark.parametrize("kind", ["full", "latin-hypercube"])
def test_an_effect_that_is_straight_in_the_logarithm_is_reported_in_the_users_unit(kind):
    sheet = make_run_sheet(DesignSettings(FACTORS, kind=kind))
    y = 2 * np.log10(sheet.x[:, 0]) + 0.1 * sheet.x[:, 1] + np.random.default_rng(0).normal(0, 0.01, len(sheet.x))
    effect = analyse_effects(*filled(sheet, y), "y", EffectsSettings()).factors[0]
    low, high = sheet.x[:, 0].min(), sheet.x[:, 0].max()
    assert effect.range == pytest.approx(2 * np.log10(high / low), abs=0.03)
    assert (float(effect.lowest_at), float(effect.highest_at)) == (low, high)
    assert effect.levels[len(effect.levels) // 2] == pytest.approx(9487, rel=0.01)


def test_a_plan_carries_over_what_the_values_cannot_tell():
    rows = (FactorRow("k", "", "1", "3", log=True), FactorRow("a", levels="2; 3; 7"), FACTORS[2])
    design = DesignSettings(rows, kind="latin-hypercube", constraints=(THROW,))
    sheet = make_run_sheet(design)
    table, guessed = filled(sheet, sheet.x.sum(axis=1))
    assert build_dataset(table, guessed, "y").logged == ()
    choices = with_planned_scales(guessed, design)
    inputs = build_dataset(table, choices, "y").inputs
    space = Space([surrogate("y", "x0", sheet.x, inputs)], with_planned_limits(Request(), design, choices), 300)
    x = space.settings(np.random.default_rng(0).random((200, 3)))
    x = x[~space.breaches(x).any(axis=1)]
    assert space.log.tolist() == [True, False, False] and (space.low[0], space.high[0]) == (1, 3)
    assert set(x[:, 1]) == {2, 3, 7} and (x[:, 1] * x[:, 2] ** 2 <= 1700).all()
    unticked = DesignSettings((FactorRow("k", "", "1", "3"), *rows[1:]))
    assert not with_changed_scales(choices, design, unticked).logs["k"]
    assert with_changed_scales(guessed, design, design) == guessed
