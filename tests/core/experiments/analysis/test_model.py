"""The one model: against statsmodels, published analyses and invented truths."""

import itertools
import re

import numpy as np
import pytest
from scipy.stats import ttest_ind

from core.experiments.analysis.effects import analyse_effects, interaction
from core.experiments.analysis.settings import EffectsSettings
from core.tables.reading.files import read_table
from core.tables.roles.guessing import guess_choices, with_role
from tests.benchmarks.trials.selection import cube, effects_of, planned, rates
from tests.core.experiments.analysis.test_effects import GRID, additive, by_name


def from_file(path, target=None, blocks=()):
    table = read_table(path)
    choices = with_role(table, guess_choices(table, targets=[target] if target else ()), blocks, "block")
    return analyse_effects(table, choices, choices.targets[0], EffectsSettings())


def terms_of(effects):
    return {term.name: term for term in effects.model.table()}


def noise(runs, size=1.0, seed=0):
    return np.random.default_rng(seed).normal(0, size, runs)


def column_named(name, effects):
    """A term's column, from its name alone."""
    factors = {factor.name: factor for factor in effects.runs.layout.factors}

    def coded(factor):
        values = factor.values
        return values if factor.mixture else 2 * (values - values.min()) / np.ptp(values) - 1

    if name in ("Constant", "Curvature"):
        return np.ones(len(effects.y)) if name == "Constant" else np.all([coded(f) == 0 for f in factors.values()], 0)
    column = 1.0
    for part in name.split(" × "):
        base, power, level = re.fullmatch(r"(.+?)([²³]?)(?: = (.+))?", part).groups()
        factor = factors[base]
        if level:
            here = factor.values == factor.variable.categories.index(level)
            column = column * (1.0 * here - (factor.values == factor.values.max()))
        else:
            column = column * coded(factor) ** {"": 1, "²": 2, "³": 3}[power]
    return column


@pytest.mark.parametrize(
    ("name", "target", "blocks"),
    [
        ("centre_points", None, ()),
        ("interaction_in_error", None, ()),
        ("blocks", None, ["Block"]),
        ("heap30", None, ()),
        ("screen22", "throughput [t/h]", ["Day"]),
        ("mixture", None, ()),
        ("blend", "hardness [N]", ()),
    ],
)
def test_coefficients_errors_and_p_match_statsmodels(faults, name, target, blocks):
    linear_model = pytest.importorskip("statsmodels.regression.linear_model")
    effects = from_file(faults / f"{name}.csv", target, blocks)
    terms = effects.model.table()
    peer = linear_model.OLS(effects.y, np.column_stack([column_named(t.name, effects) for t in terms])).fit()
    np.testing.assert_allclose([term.coefficient for term in terms], peer.params, rtol=1e-8)
    np.testing.assert_allclose([term.standard_error for term in terms], peer.bse, rtol=1e-8)
    p = np.array([term.p for term in terms])
    np.testing.assert_allclose(p[~np.isnan(p)], peer.pvalues[~np.isnan(p)], rtol=1e-8)
    if effects.anova.lack_of_fit:
        settings = np.column_stack([factor.values for factor in effects.runs.layout.factors])
        cell = np.unique(settings, axis=0, return_inverse=True)[1]
        means = linear_model.OLS(effects.y, np.eye(cell.max() + 1)[cell]).fit()
        assert effects.anova.lack_of_fit_p == pytest.approx(means.compare_f_test(peer)[1], rel=1e-8)


def test_an_unbalanced_table_gets_type_three_tests():
    formulae, anova = (pytest.importorskip(f"statsmodels.{name}") for name in ("formula.api", "stats.anova"))
    frame = pytest.importorskip("pandas").DataFrame
    random = np.random.default_rng(0)
    a, b = random.integers(3, size=(2, 50))
    y = a + 2 * (a == 1) * b + random.normal(size=50)
    effects = effects_of(np.array([np.array(list("pqr"))[a], np.array(list("uvw"))[b]]).T, y)
    peer = anova.anova_lm(formulae.ols("y ~ C(a, Sum) * C(b, Sum)", frame({"a": a, "b": b, "y": y})).fit(), typ=3)
    ours = [by_name(effects)["A"].test, by_name(effects)["B"].test, *effects.anova.interactions]
    np.testing.assert_allclose([(s.sum_of_squares, s.freedom, s.f, s.p) for s in ours], peer.values[1:4], rtol=1e-8)


def test_centre_runs_show_curvature_and_leave_the_factors_clear(faults):
    effects = from_file(faults / "centre_points.csv")
    assert "Every factor has a clear effect" in effects.summary and "80.0 % at the centre" in effects.summary
    assert effects.anova.curvature_p < 1e-6 and terms_of(effects)["Curvature"].coefficient == pytest.approx(
        20, abs=0.01
    )
    speed = effects.factors[0]
    assert speed.level_means == pytest.approx([57.0125, 80, 63]) and speed.range == pytest.approx(5.9875)
    small = terms_of(from_file(faults / "centre_small.csv"))
    assert all(small[name].p < 1e-4 for name in ("speed", "water", "speed × water", "Curvature"))


@pytest.mark.parametrize("extra", [[(0, 0, 0)], [(0.2, 0, -0.1)] * 3, [(0, 0, 0)] * 3 + [(0.7, 1, -1)]])
def test_any_centre_run_counts(extra):
    x = np.vstack([cube(3), extra])
    effects = effects_of(x, x @ [3, 2, 1] - 10 * np.mean(x**2, axis=1) + noise(len(x), 0.05))
    assert terms_of(effects)["Curvature"].coefficient == pytest.approx(10, abs=0.2) and len(effects.y) == len(x)
    assert [factor.range for factor in effects.factors] == pytest.approx([6, 4, 2], abs=0.2)


def test_centre_runs_at_each_level_of_a_category():
    x = np.tile(cube(2, 2), (2, 1))
    y = x[:, 0] + 5 * (x[:, 0] == 0) + np.repeat([0, 3], 6) + noise(12, 0.05)
    effects = effects_of(np.column_stack([x.astype(object), np.repeat(["steel", "rubber"], 6)]), y)
    assert effects.balanced and terms_of(effects)["Curvature"].coefficient == pytest.approx(5, abs=0.1)


def test_a_large_interaction_leaves_the_error(faults):
    effects = from_file(faults / "interaction_in_error.csv")
    assert list(by_name(effects)) == ["feed", "time", "temp"] and "feed depends on time" in effects.summary
    assert all(terms_of(effects)[name].p < 1e-7 for name in by_name(effects))


def test_interactions_that_hide_each_other_are_found_together():
    x = planned("fractional", 5, 16)
    y = x[:, 4] + 3 * (x[:, 0] * x[:, 1] + x[:, 1] * x[:, 2] + x[:, 2] * x[:, 3]) + noise(16, 0.3)
    effects = effects_of(x, y)
    assert {name for name in terms_of(effects) if "×" in name} == {"A × B", "B × C", "C × D"}
    assert by_name(effects)["E"].test.p < 1e-4


def test_a_pair_is_named_by_its_strongest_factors_and_its_twin_is_said():
    x = planned("fractional", 4, 8)
    effects = effects_of(x, 3 * x[:, 2] + 2 * x[:, 3] + 4 * x[:, 2] * x[:, 3] + noise(8, 0.1))
    assert "These runs cannot tell C × D from A × B." in effects.notes


def test_categories_interact_though_a_combination_is_missing():
    cells = list(itertools.product("pqr", "uvw"))[:-1] * 3
    effects = effects_of(np.array(cells), [9.0 * (cell == ("p", "u")) for cell in cells] + noise(24, 0.1))
    assert effects.anova.error.mean_square < 0.03


def test_whole_numbers_that_fit_by_luck_do_not_make_everything_clear():
    x = cube(3)
    effects = effects_of(x, 10 + (x[:, 0] + x[:, 0] * x[:, 1]) / 2)
    assert effects.anova.error.freedom == 4 and "No factor" in effects.summary


def test_blocks_leave_the_error(faults):
    effects = from_file(faults / "blocks.csv", blocks=["Block"])
    assert round(effects.factors[0].test.f, 2) == 64.99 and effects.anova.blocks[0].freedom == 3
    assert np.ptp(effects.factors[0].adjusted_runs) < 8


def test_uneven_blocks_do_not_pose_as_effects():
    day = (GRID[:, 0] + (np.arange(24) % 5 == 0) > 2).astype(float)
    effects = effects_of(GRID, additive(GRID) + 30 * day, day)
    assert not effects.balanced and by_name(effects)["A"].range == pytest.approx(np.log(4))


def test_a_factor_that_changes_only_between_blocks_is_tested_between_them():
    x, day = np.tile(cube(2), (4, 1)), np.repeat(np.arange(4), 4)
    y = x[:, 0] + np.array([0, 5, 1, 9])[day] + noise(16, 0.1)
    factors = by_name(effects_of(np.column_stack([x, day % 2]), y, day))
    means = y.reshape(4, 4).mean(axis=1)
    assert factors["C"].test.p == pytest.approx(ttest_ind(means[::2], means[1::2]).pvalue, rel=1e-8)
    assert np.isnan(by_name(effects_of(np.column_stack([x, day % 2]), y, day % 2))["C"].test.p)
    assert factors["A"].test.p < 1e-6


def test_a_flat_stretch_is_not_drawn_as_a_dip(faults):
    effects = from_file(faults / "heap30.csv")
    cohesion = by_name(effects)["lgced"]
    means = cohesion.curve.means
    assert np.max(np.maximum.accumulate(means.values) - means.values) < 3
    assert len(cohesion.adjusted_runs) == 30 and (means.high - means.low).min() > 3
    assert "lowest between 2.55 and 4" in effects.summary


def test_a_part_moves_along_coxs_direction():
    shares = np.random.default_rng(1).dirichlet([2, 2, 2], 30)

    def truth(x):
        return x @ [10, 20, 40] + 30 * x[..., 0] * x[..., 1]

    effects = effects_of(100 * shares, truth(shares))
    terms = terms_of(effects)
    assert [terms[name].coefficient for name in ("A", "B", "C", "A × B")] == pytest.approx([10, 20, 40, 30])
    assert "Constant" not in terms and interaction(effects, 0, 1).means is None
    part, middle = by_name(effects)["C"], shares.mean(axis=0)
    blends = [[*((1 - c) * middle[:2] / middle[:2].sum()), c] for c in part.levels / 100]
    assert part.level_means == pytest.approx(truth(np.array(blends)))
    assert (blends >= shares.min(axis=0) - 1e-9).all() and (blends <= shares.max(axis=0) + 1e-9).all()


def test_a_setting_that_acts_alike_on_every_blend_has_no_interaction():
    random = np.random.default_rng(2)
    shares, force = random.dirichlet([2, 2, 2], 40), random.choice([8.0, 20], 40)
    effects = effects_of(np.column_stack([shares, force]), shares @ [1, 2, 4] + force + noise(40, 0.1))
    assert by_name(effects)["D"].range == pytest.approx(12, abs=0.1) and not effects.anova.clear_pairs
    assert terms_of(effects)["A × D"].coefficient == pytest.approx(6, abs=0.3)


def test_failed_runs_are_left_out_and_counted(faults):
    assert from_file(faults / "failed_corner.csv").notes[0] == "Left out: 7 runs that failed."


def test_a_mistyped_setting_is_named_and_stretches_no_curve(faults):
    effects = from_file(faults / "typo_input.csv")
    assert "'amplitude' is 433" in effects.notes[0] and "1 run with a setting that looks mistyped" in effects.notes[1]
    assert by_name(effects)["amplitude"].levels[-1] <= 6
    effects = from_file(faults / "typo_target.csv")
    assert effects.summary.startswith(f"Check row {effects.y.argmax() + 1} ") and "Left out" not in " ".join(
        effects.notes
    )


def test_a_plain_mean_that_holds_an_interaction_is_said_to():
    x = planned("orthogonal", 5, 12, "2")
    effects = effects_of(x, 3 * x[:, 0] + 3 * x[:, 1] + 3 * x[:, 0] * x[:, 1] + noise(12, 0.1))
    idle = by_name(effects)["C"]
    assert idle.range == pytest.approx(2, abs=0.2) and idle.test.p > 0.05
    assert (idle.means.low < 0).all() and (idle.means.high > 0).all() and "part of an interaction" in effects.notes[0]


def test_limits_hold_the_true_mean_nineteen_times_in_twenty():
    x, held = planned("latin-hypercube", 2, 16), []
    for seed in range(60):
        a = by_name(effects_of(x, 3 * x[:, 0] + noise(16, seed=seed)))["A"]
        held.append((a.means.low < 3 * a.levels) & (3 * a.levels < a.means.high))
    assert 0.9 < np.mean(held) < 0.99


def test_choosing_terms_raises_few_false_alarms():
    on_noise, pairs, idle, found, pair_found = rates(planned("fractional", 5, 16), trials=50)
    assert max(on_noise, pairs, idle) < 0.11 and min(found, pair_found) > 0.9


def test_all_runs_of_an_irregular_plan_count(shared):
    effects = from_file(shared / "public/tables/twin_screw_granulation.xlsx", "Mean Residence Time (s)")
    assert len(effects.y) == 24 and by_name(effects)["Screw Configuration"].lowest_at == "0kz"


def test_nists_published_interactions(shared):
    effects = from_file(shared / "public/doe/nist_ceramic_2x5.dat", "Y")
    published = {"X1 × X2": 4872.57, "X1 × X3": 1838.76, "X3 × X4": 3158.34, "X1 × X2 × X4": 5895.62}
    squares = {source.name: source.sum_of_squares for source in effects.anova.interactions}
    assert {name: round(squares[name], 2) for name in published} == published


@pytest.mark.parametrize(("sheet", "factors"), [("Khajeh2", 4), ("Vicentini", 2)])
def test_published_response_surfaces_get_the_full_quadratic(shared, sheet, factors):
    import openpyxl

    book = openpyxl.load_workbook(shared / "public/doe/published_designs_l27_bbd_ccd.xlsx", data_only=True)
    data = np.array(list(book[sheet].values)[1:], float)
    x, y = data[:, :factors], data[:, factors]
    pairs = itertools.combinations_with_replacement(x.T, 2)
    error = np.linalg.lstsq(np.column_stack([np.ones(len(y)), x, *(a * b for a, b in pairs)]), y)[1]
    anova = effects_of(x, y).anova
    assert anova.error.sum_of_squares == pytest.approx(error[0], rel=1e-8) and anova.pure_error.freedom == 2
