import itertools

import numpy as np
import pytest
from scipy import stats

from core.errors import InputError
from core.experiments.analysis.effects import analyse_effects, interaction
from core.experiments.analysis.settings import EffectsSettings
from core.experiments.design.run_sheet import make_run_sheet
from core.experiments.plan import DesignSettings, FactorRow
from core.tables.making import make_table
from core.tables.reading.files import read_table
from core.tables.roles.guessing import guess_choices

L9 = np.array([[int(level) for level in column] for column in ("111222333", "123123123", "123231312", "123312231")]).T
L9_RESULTS = np.array([6.25, 4.97, 4.54, 7.53, 5.54, 5.5, 11.4, 10.9, 8.95])
GRID = np.array(list(itertools.product([1, 2, 4], [0, 1], [10, 20, 30, 40])), dtype=float)


def effects_of(x, y, pooled=()):
    names = list("ABCDEFG")[: np.shape(x)[1]]
    table = make_table("trials", {**dict(zip(names, np.transpose(x).tolist(), strict=True)), "y": list(y)})
    return analyse_effects(table, guess_choices(table, targets=["y"], inputs=names), "y", EffectsSettings(pooled))


def by_name(effects):
    return {factor.variable.name: factor for factor in effects.factors}


def test_the_l9_worked_example():
    effects = effects_of(L9[:, :3], L9_RESULTS, pooled=("C",))
    a, b, c = effects.factors
    assert effects.balanced and list(by_name(effects)) == ["A", "B", "C"]
    sums = [[15.76, 18.57, 31.25], [25.18, 21.41, 18.99], [22.65, 21.45, 21.48]]
    np.testing.assert_allclose([factor.level_sums for factor in effects.factors], sums)
    np.testing.assert_allclose([3 * factor.range for factor in effects.factors], [15.49, 6.19, 1.20])
    np.testing.assert_allclose([factor.sum_of_squares for factor in effects.factors], [45.40, 6.49, 0.31], atol=0.005)
    assert (effects.anova.error.freedom, round(effects.anova.error.sum_of_squares, 2)) == (4, 1.14)
    assert (round(a.test.f, 1), round(b.test.f, 1), c.test) == (79.6, 11.4, None)
    assert a.test.p == pytest.approx(stats.f.sf(a.test.f, 2, 4))
    assert (a.highest_at, b.highest_at, b.lowest_at) == ("3", "1", "3")
    assert sum(line.contribution for line in (*effects.anova.explained, effects.anova.error)) == pytest.approx(100)


def test_a_saturated_array_gives_no_tests():
    effects = effects_of(L9, L9_RESULTS)
    assert by_name(effects)["D"].sum_of_squares == pytest.approx(0.83, abs=0.005)
    assert all(np.isnan(factor.test.p) for factor in effects.factors) and "No run is left" in effects.summary
    assert interaction(effects, 0, 1).means is None


def test_the_nist_ceramic_answers(shared):
    table = read_table(shared / "public/doe/nist_ceramic_2x5.dat")
    effects = analyse_effects(table, guess_choices(table, targets=["Y"]), "Y", EffectsSettings())
    assert list(by_name(effects)) == ["X4", "X5", "X3", "X2", "X1"]
    assert effects.y.mean() == pytest.approx(546.8959, abs=5e-5)
    squares = [315132.65, 33653.91, 12663.96, 3497.20, 894.33]
    np.testing.assert_allclose([factor.sum_of_squares for factor in effects.factors], squares, atol=0.005)
    np.testing.assert_allclose([f.range for f in effects.factors], [198.473, 64.859, 39.787, 20.908, 10.573], atol=5e-4)


def additive(x):
    return np.log(x[:, 0]) + 5 * x[:, 1] + (x[:, 2] / 10 - 2) ** 2


def test_missing_runs_do_not_move_the_level_means():
    y = additive(GRID)
    whole = effects_of(GRID, y)
    y[[0, 1, 2, 9, 23]] = np.nan
    part = effects_of(GRID, y)
    assert not part.balanced and "5 runs without a result" in part.notes[0] and "adjusted" in part.notes[1]
    for complete, adjusted in zip(whole.factors, part.factors, strict=True):
        np.testing.assert_allclose(adjusted.level_means, complete.level_means)
        assert adjusted.level_sums is None


def test_a_bystander_gets_no_credit_for_the_factor_that_it_follows():
    x = np.array([[0, 0]] * 8 + [[1, 1]] * 8 + [[0, 1], [1, 0]], dtype=float)
    factors = by_name(effects_of(x, 10 * x[:, 0]))
    assert (factors["A"].range, factors["B"].range) == pytest.approx((10, 0), abs=1e-9)


def test_an_interaction_is_found_tested_and_plotted_at_its_cell_means():
    x = np.tile(GRID, (2, 1))
    y = additive(x) + 2 * x[:, 0] * x[:, 1] + np.random.default_rng(1).normal(0, 0.1, len(x))
    effects = effects_of(x, y)
    first, second = effects.leading_pair
    assert [effects.factors[index].variable.name for index in (first, second)] == ["B", "A"]
    cells = np.array([[y[(x[:, 1] == b) & (x[:, 0] == a)].mean() for a in (1, 2, 4)] for b in (0, 1)])
    np.testing.assert_allclose(interaction(effects, first, second).means.values, cells)
    departures = cells - cells.mean(axis=0) - cells.mean(axis=1)[:, None] + cells.mean()
    assert next(iter(effects.anova.pairs.values())).sum_of_squares == pytest.approx(8 * np.sum(departures**2))
    assert effects.anova.error.freedom == 48 - 1 - 6 - 11
    assert sum(line.contribution for line in (*effects.anova.explained, effects.anova.error)) == pytest.approx(100)


def test_a_third_factor_does_not_pose_as_an_interaction():
    effects = effects_of(L9[:, :3], L9[:, :3] ** 2 @ [3, 2, 1.0])
    means = interaction(effects, 0, 1).means.values
    np.testing.assert_allclose(np.diff(np.diff(means), axis=0), 0, atol=1e-9)


@pytest.mark.parametrize("run", [(2.7, 1, 1.5), (2.7, 1, 1), (3.5, 1, 1)])
def test_a_confirmation_run_off_the_levels_leaves_the_array_balanced(run):
    effects = effects_of(np.vstack([L9[:, :3], run]), [*L9_RESULTS, 12])
    assert effects.balanced and effects.factors[0].level_sums[0] == pytest.approx(15.76)
    assert effects.notes[0] == "The range analysis is of the 9 runs that are balanced. The tests use all 10."
    assert effects.anova.total.freedom == 9


@pytest.mark.parametrize(
    "runs",
    [
        [*L9[:, :3], (2.7, 1, 1), (2.7, 1, 1)],
        [*L9[:, :3], *L9[:, :3], (2.5, 1, 1), (2.5, 3, 1)],
        [*L9[:, :3], (3, 1, 1), (2.7, 1, 1)],
        [*L9[1:, :3], (2.7, 1, 1)],
    ],
    ids=["repeated", "twice on a step", "after one on the levels", "with a run missing"],
)
def test_a_confirmation_run_never_makes_a_level_of_its_own(runs):
    x = np.array(runs)
    factor = by_name(effects_of(x, x**2 @ [3, 2, 1.0]))["A"]
    assert factor.level_names == ("1", "2", "3") and np.diff(factor.level_means) == pytest.approx([9, 15])


def test_a_level_that_has_one_result_so_far_stays_in():
    x = GRID[(GRID[:, 2] != 20) | (np.arange(len(GRID)) == 1)][1:]
    assert by_name(effects_of(x, additive(x)))["C"].level_names == ("10", "20", "30", "40")


def test_an_unfinished_level_and_a_large_designs_star_stay_in():
    x = GRID[:18]
    assert by_name(effects_of(x, additive(x)))["A"].range == pytest.approx(np.log(4))
    x = make_run_sheet(
        DesignSettings(tuple(FactorRow(n, "", "-1", "1") for n in "ABCDEFG"), kind="central-composite")
    ).x
    assert by_name(effects_of(x, x[:, 0] ** 2 + x[:, 1] / 10))["A"].range == pytest.approx(1)


@pytest.mark.parametrize("kind", ["latin-hypercube", "rotatable-composite", "box-behnken"])
def test_other_designs_recover_the_true_curves(kind):
    rows = tuple(FactorRow(name, "", "-1", "1") for name in "ABC")
    x = make_run_sheet(DesignSettings(rows, kind=kind)).x
    effects = effects_of(x, 3 * x[:, 0] + x[:, 1] ** 2)
    a, b, c = effects.factors
    assert len(effects.y) == len(x)
    assert a.range == pytest.approx(3 * np.ptp(x[:, 0])) and c.range == pytest.approx(0, abs=1e-9)
    np.testing.assert_allclose(np.diff(b.level_means), np.diff(b.levels**2), atol=1e-9)


def test_a_peak_is_seen_in_a_small_space_filling_design():
    x = make_run_sheet(DesignSettings(tuple(FactorRow(n, "", "-1", "1") for n in "ABCDE"), kind="sobol", runs=20)).x
    effects = effects_of(x, 0.2 * x[:, 0] - x[:, 1] ** 2)
    assert effects.factors[0].variable.name == "B" and abs(float(effects.factors[0].highest_at)) < 0.1
    assert "fitted as a straight line" in effects_of(x[:12], x[:12, 0]).notes[-1]


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("settings", [[2, 3.5, 4, 6] * 4, np.linspace(2, 6, 16)], ids=["levels", "spread"])
def test_a_curve_is_highest_or_lowest_where_it_turns(settings, sign):
    random = np.random.default_rng(0)
    x = np.column_stack([settings, random.random((16, 5))])
    effects = effects_of(x, x[:, 1] - sign * (x[:, 0] - 4.5) ** 2 + random.normal(0, 0.01, 16))
    first = effects.factors[0]
    assert (first.highest_at, first.lowest_at)[::sign] == ("4.5", "2") and "at 4.5" in effects.summary
    assert first.range == pytest.approx(2.5**2, abs=0.05)


def test_factors_that_nearly_follow_each_other_are_named():
    random = np.random.default_rng(3)
    x = random.random((40, 3))
    x[:, 1] = x[:, 0] + random.normal(0, 0.02, 40)
    effects = effects_of(x, x[:, 2] + random.normal(0, 0.01, 40))
    assert effects.factors[0].variable.name == "C" and "in step with" in effects.notes[0]
    assert "'A'" in effects.notes[0] and "'B'" in effects.notes[0]


def test_categories_keep_their_names():
    effects = effects_of(
        np.array([["steel", "rubber", "steel", "rubber"], [1, 1, 2, 2]], dtype=object).T, [9, 1, 10, 3]
    )
    assert (effects.factors[0].highest_at, effects.factors[0].range) == ("steel", 7.5)


def test_pure_noise_passes_one_test_in_twenty():
    random = np.random.default_rng(2)
    x = GRID[2:]
    p = [factor.test.p for _ in range(60) for factor in effects_of(x, random.normal(size=len(x))).factors]
    assert stats.kstest(p, "uniform").pvalue > 0.01


@pytest.mark.parametrize(
    ("x", "y", "cause"),
    [
        (np.column_stack([GRID, 2 * GRID[:, 0]]), additive(GRID), "'A' and 'D' change together"),
        (L9, [1, np.nan, np.nan, np.nan, 2, np.nan, np.nan, np.nan, 4], "results for 3 runs"),
        (L9, [1.0] * 9, "'y'"),
    ],
)
def test_runs_that_cannot_tell_get_the_cause(x, y, cause):
    with pytest.raises(InputError, match=cause):
        effects_of(x, y)


@pytest.mark.parametrize("factors", [1, 2])
def test_only_with_several_factors_are_means_said_to_be_adjusted(factors):
    x = np.random.default_rng(0).uniform(size=(20, 3))
    notes = effects_of(x[:, :factors], x.sum(axis=1)).notes
    assert any("not balanced" in note for note in notes) == (factors > 1)
