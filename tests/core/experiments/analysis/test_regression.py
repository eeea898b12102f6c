"""The regression, its checks and split plots: against statsmodels, a published analysis and invented truths."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.outliers_influence import variance_inflation_factor

from core.errors import InputError
from core.experiments.analysis import review
from core.experiments.analysis.by_hand import named_terms, offers
from core.experiments.analysis.effects import analyse_effects
from core.experiments.analysis.regression import regress
from core.experiments.analysis.settings import EffectsSettings
from core.models.regression.choice import RegressionChoice
from core.models.regression.equation import equation_terms
from core.models.regression.products import parents, products_of
from core.models.regression.reduction import chosen_model
from core.tables.making import make_table
from core.tables.roles.guessing import guess_choices
from tests.benchmarks.trials.selection import cube, effects_of, planned
from tests.benchmarks.trials.split_plots import split_plot
from tests.core.experiments.analysis.test_model import column_named, from_file, noise


def regression_of(effects, *terms, log=False):
    return regress(effects, RegressionChoice(named_terms(effects.runs.layout, terms) if terms else None, log))


def labels(regression):
    return [term.label for term in regression.terms]


def matrix_of(regression):
    return np.column_stack([column_named(line.name, regression.effects) for line in regression.model.table()])


def worked_out(equation, columns):
    """As a reader would, from the text alone."""
    total = 0
    for sign, number, product in re.findall(r"(−)? ?(\d[\d.e+-]*) ?([^+−]*)", equation.partition(" = ")[2]):
        value = float(number) * (-1 if sign else 1)
        for part in filter(None, product.strip().split(" × ")):
            name, level, mark = re.fullmatch(r"\[?(.+?)(?: = (.+)\])?([²³]?)", part).groups()
            own = columns[name] == level if level else np.log(columns[name[3:-1]]) if "ln(" in name else columns[name]
            value = value * own ** {"": 1, "²": 2, "³": 3}[mark]
        total = total + value
    return total


@pytest.fixture(scope="module")
def records():
    """Undesigned, with inputs that go together and lie far from 0."""
    random = np.random.default_rng(0)
    x = random.normal(size=(90, 5)) + random.normal(size=(90, 1))
    y = 50 + 2 * x[:, 0] + x[:, 1] * x[:, 2] - 0.5 * x[:, 0] ** 2 + noise(90, 0.5, 1)
    return regression_of(effects_of(x * [1, 20, 0.01, 1, 1] + [900, 3000, 0.5, 0, 0], y))


def test_plant_records_get_their_true_terms_and_the_parents_of_those(records):
    assert set(labels(records)) - {"D", "E"} == {"A", "B", "C", "A²", "B × C"} and not review.cautions(records)


def test_every_figure_matches_statsmodels(records):
    x, lines = matrix_of(records), records.model.table()
    peer = sm.OLS(records.model.y, x).fit()
    sway, ours = peer.get_influence(), records.residuals
    for own, theirs in [
        ([(t.coefficient, t.standard_error, t.p) for t in lines], np.transpose([peer.params, peer.bse, peer.pvalues])),
        ([line.vif for line in lines[1:]], [variance_inflation_factor(x, n) for n in range(1, len(lines))]),
        ([records.r2, records.adjusted_r2], [peer.rsquared, peer.rsquared_adj]),
        (records.predicted_r2, 1 - sway.ess_press / peer.centered_tss),
        (ours.studentised, sway.resid_studentized_external),
        (ours.cook, sway.cooks_distance[0]),
        (ours.leverage, sway.hat_matrix_diag),
        (ours.durbin_watson, sm.stats.durbin_watson(peer.resid)),
    ]:
        np.testing.assert_allclose(own, theirs, rtol=1e-8)


def test_the_equation_as_printed_gives_the_fit(records, faults):
    blend = regression_of(from_file(faults / "blend.csv", "hardness [N]"), "quadratic")
    screen = regression_of(from_file(faults / "screen22.csv", "efficiency [%]"), "linear", "mesh*amplitude^2")
    logged = np.column_stack([np.repeat([1, 10, 100, 1000.0], 3), np.tile([1, 2, 3], 4)])
    scaled = regression_of(effects_of(logged, np.log(logged[:, 0]) * logged[:, 1] + noise(12, 0.1)), "interactions")
    assert "ln(A) × B" in scaled.equation(coded=False)
    for regression in (records, blend, screen, scaled):
        model, factors = regression.model, regression.model.layout.settings
        real = {f.name: np.array(f.variable.cells(f.in_units(f.values))) for f in factors}
        coded = {f.name: real[f.name] if f.is_category else column_named(f.name, regression.effects) for f in factors}
        fitted = model.rows({f.position: f.values for f in factors}) @ model.coefficients
        for is_coded, columns in enumerate([real, coded]):
            printed = worked_out(regression.equation(is_coded), columns)
            assert printed == pytest.approx(fitted, abs=0.01 * regression.scatter)


def test_nists_stepwise_model_to_its_printed_digits(shared):
    regression = regression_of(from_file(shared / "public/doe/nist_ceramic_2x5.dat", "Y"))
    published = {"X1": 3.9942, "X2": 15.6191, "X3": 56.5595, "X4": 1407.4390, "X5": 150.3044, "X1 × X2": 21.7618}
    published |= {"X1 × X3": 8.2122, "X1 × X4": 7.3121, "X2 × X4": 8.8105, "X3 × X4": 14.1057, "X4 × X5": 5.9348}
    published["X1 × X2 × X4"] = 26.3309
    found = {source.name: source.f for source in regression.sources.values()}
    assert found == pytest.approx(published, abs=5e-5, rel=3e-7)
    figures = round(regression.r2, 6), round(regression.adjusted_r2, 6), round(regression.scatter, 5)
    assert figures == (0.989114, 0.982239, 14.96346) and regression.box_cox.power == pytest.approx(0.2, abs=0.1)


def test_terms_that_noise_brought_in_earn_nothing_on_unseen_runs():
    random = np.random.default_rng(3)
    regression = regression_of(effects_of(random.normal(size=(36, 20)), random.normal(size=36)))
    assert regression.predicted_r2 > 0.1 and regression.unseen.r2 < 0
    assert "no better than its mean" in review.finding(regression)


def test_heredity_holds_in_any_table():
    for seed in range(12):
        random = np.random.default_rng(seed)
        x = random.choice([-1.0, 0, 1], (random.integers(12, 40), 4))
        effects = effects_of(x, 5 * x[:, 0] * x[:, 1] + 4 * x[:, 2] ** 2 + random.normal(size=len(x)))
        held = set(products_of(chosen_model(effects.runs.layout, effects.y)))
        assert all(parents(product) <= held for product in held)


def test_a_saturated_design_is_judged_by_lenths_margin():
    x = planned("orthogonal", 11, 12, "2")
    y = 3 * x[:, 2] - 2 * x[:, 7] + noise(12, 0.4)
    regression, sizes = regression_of(effects_of(x, y)), np.abs(x.T @ y / 6)
    scatter = 1.5 * np.median(sizes[sizes < 3.75 * np.median(sizes)])
    assert regression.half_normal.margin == pytest.approx(scatter * stats.t.ppf(0.975, 11 / 3))
    assert regression.half_normal.names[-2:] == ("H", "C") and labels(regression) == ["C", "H"]


def test_box_cox_finds_the_logarithm_and_is_then_content():
    x = planned("latin-hypercube", 2, 40)
    effects = effects_of(x, np.exp(x @ [1, 0.7] + noise(40, 0.1)))
    plain, logged = regression_of(effects, "linear"), regression_of(effects, "linear", log=True)
    assert "as its logarithm" in review.scale_hint(plain) and not review.scale_hint(logged)
    assert logged.equation(coded=False).startswith("ln(y) = ") and logged.unseen.r2 > plain.unseen.r2


def test_a_stray_run_a_drift_and_a_missing_bend_are_said():
    x = np.random.default_rng(0).uniform(-1, 1, (40, 2))
    faults = {"Check row 8:": 2.0 * (np.arange(40) == 7), "drift": np.arange(40) / 20, "curvature": x[:, 0] ** 2}
    for words, fault in faults.items():
        regression = regression_of(effects_of(x, x @ [3, 2] + fault + noise(40, 0.2)), "linear")
        assert [words in text for text in review.cautions(regression)] == [True]


def test_terms_by_hand_are_read_in_any_spelling_and_lost_ones_are_named():
    x = planned("fractional", 4, 8)
    effects = effects_of(x, x @ [1, 2, 3, 4] + noise(8, 0.1))
    layout = effects.runs.layout
    assert {named_terms(layout, [text]) for text in ("A*B", "b × a", "A:B")} == {(("A", "B"),)}
    assert {named_terms(layout, [text]) for text in ("A^2", "A²", "A**2", "A*A")} == {(("A", "A"),)}
    with pytest.raises(InputError, match="no term 'A\\*Z'"):
        named_terms(layout, ["A*Z"])
    regression = regression_of(effects, "linear", "A*B", "C*D")
    assert labels(regression) == ["A", "B", "C", "D", "A × B"] and "'C × D'" in review.cautions(regression)[0]
    added = {offer.name: offer.p for offer in offers(regression) if not offer.is_in}["A × C"]
    richer = regression_of(effects, "linear", "A*B", "A*C").model.table()
    assert added == pytest.approx(next(line.p for line in richer if line.name == "A × C"))


def test_a_blend_crossed_with_a_setting_gets_scheffes_terms():
    lattice = np.array([(a, b, 3 - a - b) for a in range(4) for b in range(4 - a)]) / 3
    shares, force = np.tile(lattice, (2, 1)), np.repeat([-1.0, 1], 10)
    y = shares @ [10, 20, 40] + 30 * shares[:, 0] * shares[:, 1] + force * (shares @ [1, 5, 2]) + noise(20, 0.1)
    regression = regression_of(effects_of(np.column_stack([100 * shares, 14 + 6 * force]), y))
    found = {line.name: line.coefficient for line in regression.model.table()}
    truth = {"A": 10, "B": 20, "C": 40, "A × B": 30, "A × D": 1, "B × D": 5, "C × D": 2}
    assert found == pytest.approx(truth, abs=0.4)
    assert [name for name, _ in equation_terms(regression.model, coded=False)] == list(truth)


@pytest.mark.filterwarnings("ignore::statsmodels.tools.sm_exceptions.ConvergenceWarning")
@pytest.mark.parametrize("days", [1, 3])
def test_an_unbalanced_split_plot_matches_its_mixed_model(days):
    table, choices = split_plot(np.random.default_rng(days), days=days)
    regression = regression_of(analyse_effects(table, choices, "yield", EffectsSettings()), "quadratic")
    x, y, lines = matrix_of(regression), regression.model.y, regression.model.table()
    plots = table.column("Whole plot").numbers
    peer = sm.MixedLM(y, x, plots).fit(method="bfgs", gtol=1e-9)
    assert [line.coefficient for line in lines] == pytest.approx(peer.fe_params, rel=1e-5)
    variances = regression.plot_scatter**2, regression.scatter**2
    assert variances == pytest.approx((peer.cov_re[0, 0], peer.scale), rel=1e-5)
    covariance = variances[0] * (plots == plots[:, None]) + variances[1] * np.eye(len(y))
    assert [line.standard_error for line in lines] == pytest.approx(sm.GLS(y, x, covariance).fit().bse, rel=1e-8)
    alone = sm.GLS(y, np.column_stack([x, np.arange(len(y)) == 5]), covariance).fit()
    assert regression.residuals.studentised[5] == pytest.approx(alone.tvalues[-1], rel=1e-8)


@pytest.mark.parametrize(
    ("header", "restart"), [("Whole plot", False), ("Whole Plots", True), ("Main plot", True), ("Day", False)]
)
def test_a_balanced_split_plot_gets_the_classical_tests(header, restart):
    rep, hard, easy = np.indices((4, 3, 2)).reshape(3, -1)
    y = hard + 0.5 * easy + 2 * noise(12, seed=2)[3 * rep + hard] + rep + noise(24, 0.5)
    plot = (hard + rep) % 3 + (0 if restart else 3 * rep) + 1.0
    columns = {"Block": rep + 1.0, header: plot, "deck": np.array(list("pqr"))[hard].tolist(), "speed": 100.0 + easy}
    table = make_table("trial", columns | {"yield": y})
    choices = guess_choices(table, targets=["yield"])
    assert choices.inputs == ("deck", "speed")
    effects = analyse_effects(table, choices, "yield", EffectsSettings())
    frame = pd.DataFrame({"r": rep, "h": hard, "e": easy, "y": y})
    peer = sm.stats.anova_lm(sm.formula.ols("y ~ C(r) * C(h) + C(h) * C(e)", frame).fit())
    between, tests = peer.loc["C(r):C(h)"], {factor.name: source for factor, source in effects.anova.factors.items()}
    assert (effects.anova.plots.freedom, effects.anova.plots.sum_of_squares) == pytest.approx((6, between.sum_sq))
    assert tests["deck"].p == pytest.approx(stats.f.sf(peer.mean_sq["C(h)"] / between.mean_sq, 2, 6), rel=1e-8)
    assert tests["speed"].p == pytest.approx(peer["PR(>F)"]["C(e)"], rel=1e-8)
    assert sum(line.contribution for line in effects.anova.lines[:-1]) == pytest.approx(100)


def test_centre_runs_keep_their_curvature_in_the_equation():
    x = cube(3, 3)
    regression = regression_of(effects_of(x, x @ [3, 2, 0] + 6 * (x[:, 0] == 0) + noise(11, 0.1)))
    columns = dict(zip("ABC", x.T, strict=True))
    assert "Curvature" in labels(regression) and "share the curvature" in " ".join(review.cautions(regression))
    assert worked_out(regression.equation(False), columns) == pytest.approx(regression.residuals.fitted, abs=0.01)


def test_the_corners_alone_are_a_blend():
    effects = effects_of(np.tile(100 * np.eye(3), (2, 1)), [10, 20, 40, 11, 21, 41])
    assert [line.coefficient for line in effects.model.table()] == pytest.approx([10.5, 20.5, 40.5])


def test_uneven_levels_of_an_optimal_design_do_not_use_up_the_error():
    random = np.random.default_rng(0)
    x = np.column_stack([random.permutation(np.resize([0, 1, 1.5, 4, 7, 10], 20)) for _ in range(3)])
    assert effects_of(x, x @ [1, 2, 3] + noise(20)).anova.error.freedom >= 10
