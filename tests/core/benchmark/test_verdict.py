from dataclasses import replace

import numpy as np
import pytest

from core.benchmark.results import Benchmark, Entry, FinalModel, LearningCurve, Part, Score
from core.benchmark.scores import score as score_of
from core.benchmark.shapley import shapley_values
from core.benchmark.verdict import STOPPED_EARLY, error_bound, judge, recommendation
from core.models.intervals import Intervals
from tests.core.benchmark.known_model import known_model

X = np.random.default_rng(0).uniform(size=(100, 2))
MODEL = known_model("x0 - 3 * x1", X, "mm")
ACTUALS = np.zeros(100), np.zeros(100)
ERRORS = np.arange(1, 101) / 100
RMSE = float(np.sqrt(np.mean(ERRORS**2)))


def scored(r2=0.97):
    score = Score(r2, 0.5, RMSE)
    entry = Entry("Known", score, score, 0, 0, ERRORS[None], np.ones(5), 1.0)
    benchmark = Benchmark(np.arange(400), np.arange(100), 5, 1, (entry,), recommended="Known", complete=True)
    return benchmark, FinalModel(MODEL, score, score, np.arange(100), ERRORS)


def curve(gain, points=3, rows=1000):
    return LearningCurve(np.linspace(10, rows, points), np.ones(points), np.ones(points), gain)


def test_a_good_model_is_described_by_its_error_and_its_main_input():
    verdict = judge(*scored(), *ACTUALS, shapley=shapley_values(MODEL, X, np.arange(100), 0))
    assert verdict.headline == (
        "Known predicts y to within 0.91 mm in 9 of 10 runs it has not seen. What matters most is x1, which lowers it."
    )
    assert (verdict.grade, verdict.cautions) == ("good", ())
    assert "100 test runs" in verdict.evidence


@pytest.mark.parametrize(
    ("r2", "grade", "words"),
    [(0.75, "fair", "rough"), (0.4, "poor", "explains only 40%"), (-0.2, "poor", "Do not use")],
)
def test_a_weak_model_is_called_so_with_what_would_help(r2, grade, words):
    verdict = judge(*scored(r2), *ACTUALS, learning=curve(0.3))
    assert verdict.grade == grade and words in verdict.headline
    assert "about 30%" in verdict.advice[0] and "missing from the inputs" in verdict.advice[1]


def test_a_poor_model_names_no_cause():
    assert not judge(*scored(0.2), *ACTUALS, shapley=shapley_values(MODEL, X, np.arange(100), 0)).drivers


def test_an_input_that_follows_from_others_is_not_named_as_a_lever():
    x = np.column_stack([X, X[:, 1] + 0.01 * X[::-1, 0]])
    model = known_model("x0 - 3 * x1", x)
    benchmark, final = scored()
    verdict = judge(
        benchmark, replace(final, surrogate=model), *ACTUALS, shapley=shapley_values(model, x, np.arange(100), 0)
    )
    assert verdict.drivers == "It leans most on x1, which this table cannot separate from other inputs."


def test_a_lucky_test_set_does_not_raise_the_grade():
    benchmark, final = scored(0.3)
    lucky = Score(0.99, 0.1, 0.1)
    verdict = judge(benchmark, replace(final, expected=lucky, test=lucky), *ACTUALS)
    assert verdict.grade == "poor" and "Plan with the larger" in verdict.cautions[0]
    assert verdict.r2 == 0.3 and verdict.evidence.endswith("cross-validation, which gave a lower R² of 0.300.")
    assert error_bound(benchmark, replace(final, predicted=ERRORS / 5, expected=lucky), *ACTUALS) == pytest.approx(0.91)


def test_excluding_hard_rows_does_not_raise_the_grade():
    benchmark, final = scored()
    verdict = judge(benchmark, replace(final, restored=Score(0.7, 1, 2.5)), *ACTUALS)
    assert verdict.grade == "fair" and "restored, the RMSE is 2.50 mm" in verdict.cautions[0]


def test_without_a_test_set_the_bound_carries_the_correction():
    benchmark, final = scored()
    corrected = replace(final, test=None, expected=Score(0.95, 1, 2 * RMSE))
    assert error_bound(benchmark, corrected, *ACTUALS) == pytest.approx(2 * 0.91)
    assert "cross-validation" in judge(benchmark, corrected, *ACTUALS).evidence


def test_a_flat_curve_advises_against_more_runs_only_if_it_has_enough_points():
    assert "help little" in judge(*scored(), *ACTUALS, learning=curve(0.02)).advice[0]
    assert "too few runs to tell" in judge(*scored(), *ACTUALS, learning=curve(0.02, points=2)).advice[0]


def test_a_flat_curve_of_few_runs_rules_out_no_gain():
    advice = judge(*scored(), *ACTUALS, learning=curve(0.05, rows=25)).advice[0]
    assert "may help a little" in advice and "between 0% and 18%" in advice


def test_at_the_noise_floor_more_runs_are_not_advised():
    benchmark, final = scored()
    (advice,) = judge(replace(benchmark, noise_floor=0.55), final, *ACTUALS, learning=curve(0.3)).advice
    assert "scatter by 0.550 mm" in advice


def test_repeats_that_scatter_more_than_the_model_errs_are_no_floor():
    benchmark, final = scored()
    runs, repeats = judge(replace(benchmark, noise_floor=2.0), final, *ACTUALS, learning=curve(0.3)).advice
    assert "More runs would help" in runs and "scatter by 2.00 mm, which is more" in repeats


def test_a_blend_is_called_one_only_if_it_mixes_models():
    benchmark, final = scored()
    for weight, name in ((0.0, "Ridge"), (0.4, "A blend of models")):
        parts = (Part("MLP", weight, {}), Part("Ridge", 1 - weight, {}))
        assert judge(benchmark, replace(final, parts=parts), *ACTUALS).accuracy.startswith(f"{name} predicts")


def test_cautions():
    benchmark, final = scored()
    two_levels = known_model("x0 - 3 * x1", np.column_stack([X[:, 0], X[:, 1].round() + 1]), "mm")
    # The half-width 3 * 4t(1 - t) has a mean of 2 across the gap.
    intervals = Intervals(0.01, 0.01, gap_widths=(np.empty(0), np.array([3.0])))
    final = replace(final, surrogate=replace(two_levels, intervals=intervals))
    several, between, stopped = judge(replace(benchmark, complete=False), final, *ACTUALS, tests_taken=3).cautions
    assert "3 models" in several and "flatters" in several
    assert float(between.split("about ")[1].split(" mm")[0]) == pytest.approx(2, abs=0.3)
    assert stopped == STOPPED_EARLY
    assert judge(benchmark, final, *ACTUALS).accuracy.endswith("at the levels that were tried.")


def skewed(sign=1, scatter=0.05):
    """180 runs spread evenly over 4 to 5, and 20 beyond, of which one is missed by 20."""
    predicted = sign * np.concatenate([np.linspace(4, 5, 180), np.linspace(6, 8, 20)])
    actual = predicted + scatter * (-1) ** np.arange(200)
    actual[-1] = predicted[-1] + sign * 20
    benchmark, final = scored()
    entry = replace(benchmark.entries[0], score=score_of(actual, predicted), predicted=predicted[None])
    test = score_of(actual[::5], predicted[::5])
    final = replace(final, expected=test, test=test, predicted=predicted[::5])
    return replace(benchmark, entries=(entry,)), final, actual, actual[::5]


@pytest.mark.parametrize(("sign", "beyond"), [(1, "above 5.10 mm"), (-1, "below -5.10 mm")])
def test_a_model_that_fails_only_at_its_extremes_is_fair_with_its_limit(sign, beyond):
    benchmark, final, train, test = skewed(sign)
    verdict = judge(benchmark, final, train, test)
    assert (verdict.grade, verdict.doubtful) == ("fair", True)
    assert verdict.accuracy.replace("−", "-") == (
        "Known predicts y to within 0.050 mm in 9 of 10 runs it has not seen. "
        f"But do not rely on a prediction {beyond}. Counting the extreme runs, it missed by up to 20 mm "
        f"and explains only {benchmark.entries[0].score.r2:.0%} of the variation."
    )
    assert "but 97% without the one run in ten" in recommendation(benchmark, "Known", MODEL.target, train)


def test_extreme_runs_do_not_excuse_a_model_that_is_poor_on_the_rest_or_untested():
    benchmark, final, train, test = skewed()
    assert judge(*skewed(scatter=0.4)).grade == "poor"
    assert judge(benchmark, final, train, test[::-1]).grade == "poor"
    assert judge(benchmark, replace(final, test=None), train, test).grade == "poor"
    assert judge(benchmark, replace(final, restored=Score(0.1, 1, 2)), train, test).grade == "poor"


def test_one_huge_miss_does_not_inflate_the_error_of_nine_runs_in_ten():
    assert error_bound(*skewed()) == pytest.approx(0.05)


def test_a_blend_matters_as_a_whole_and_is_no_fault_of_the_table():
    x = np.column_stack([X / 2, 1 - X.sum(axis=1) / 2])
    model, (benchmark, final) = known_model("x0 - 3 * x1", x), scored()
    shapley = shapley_values(model, x, np.arange(100), 0)
    verdict = judge(benchmark, replace(final, surrogate=model), *ACTUALS, shapley=shapley)
    assert verdict.drivers == "What matters most is the blend of x0, x1 and x2."
