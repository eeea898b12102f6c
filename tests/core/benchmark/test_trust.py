"""Scores, verdicts and intervals on tables that invite a wrong one."""

from dataclasses import replace

import numpy as np
import pytest

from core.benchmark.cross_validation import cross_validate
from core.benchmark.drift import drifts
from core.benchmark.final import finalise
from core.benchmark.learning import learning_curve
from core.benchmark.ranking import recommend
from core.benchmark.settings import BenchmarkSettings
from core.benchmark.splits import split_rows
from core.benchmark.verdict import judge
from core.models.factorial import fit_factorial
from core.models.scatter_fitting import fit_scatter
from core.tables.reading.files import read_table
from core.workers.tasks import Runner
from tests.core.tables.support import dataset_of
from tests.support import full_factorial, make_dataset, quick_surrogate


def fitted(dataset, *models):
    settings = BenchmarkSettings(models, effort="quick")
    benchmark = cross_validate(dataset, settings, Runner())
    final = finalise(dataset, settings, benchmark, benchmark.recommended, Runner())
    return benchmark, final, judge(benchmark, final, dataset.y[benchmark.train], dataset.y[final.checked])


@pytest.fixture
def table(faults):
    return lambda name, target=None: dataset_of(read_table(faults / f"{name}.csv"), target)


@pytest.mark.parametrize("name", ["near_replicates", "two_lines", "run_order"])
def test_what_cannot_predict_new_runs_is_poor(table, name):
    *_, verdict = fitted(table(name), "Polynomial", "K-nearest neighbours")
    assert verdict.grade == "poor"


def test_a_drift_is_scored_on_the_latest_runs_and_widens_the_intervals():
    random = np.random.default_rng(0)
    x = random.random((60, 2))
    steady = 3 * x[:, 0] + random.normal(0, 0.1, 60)
    (_, plain, _), (_, final, verdict) = (
        fitted(make_dataset(x[:48], y[:48]), "Linear regression") for y in (steady, steady + np.arange(60) / 30)
    )
    assert plain.latest is None
    # The middle of the last quarter is 24 runs after that of the first three.
    assert final.latest.shift == pytest.approx(24 / 30, abs=0.1) and final.expected == final.latest.score
    assert "above their predictions" in verdict.cautions[0] and verdict.bound > 0.8
    assert np.ptp(final.surrogate.interval(x[48:]), axis=0).min() > 1.6


def test_a_drift_follows_the_times_and_not_the_rows():
    random = np.random.default_rng(0)
    x, times = random.random((40, 2)), random.permutation(40).astype(float)
    dataset = make_dataset(x, 3 * x[:, 0] + times / 30 + random.normal(0, 0.1, 40))
    found = [bool(fitted(replace(dataset, times=each), "Ridge")[1].latest) for each in (times, None, times * np.nan)]
    assert found == [True, False, False]


def test_drift_is_seldom_found_in_noise():
    random = np.random.default_rng(0)
    assert sum(drifts(random.standard_t(3, random.integers(12, 100))) for _ in range(1000)) <= 15
    assert drifts(np.sin(np.arange(80) / 5) + random.normal(0, 0.5, 80))


@pytest.mark.parametrize("seed", range(8))
def test_the_test_share_counts_rows(table, seed):
    assert 57 <= len(split_rows(table("big_group"), BenchmarkSettings(seed=seed)).test) <= 63


def test_a_score_on_sweeps_says_what_it_is_for():
    x = full_factorial(range(10), range(12))
    by_rows, by_sweeps = (
        " ".join(split_rows(make_dataset(x, x.sum(axis=1), groups=groups), BenchmarkSettings()).notes)
        for groups in (np.arange(120), np.arange(120) // 12)
    )
    assert "sweeps of 'x1'" in by_rows and "sweeps" not in by_sweeps


def test_a_guessed_limit_leaves_a_true_prediction_alone(table):
    swelling = quick_surrogate(table("swelling"), "Linear regression")
    predicted, low, high = swelling.interval(np.array([[1182, 5.6, 28]]))
    assert predicted == pytest.approx(104.2, abs=1.5) and low < predicted < high
    wear = quick_surrogate(table("positive_target"), "Polynomial")
    assert np.min(wear.interval(np.random.default_rng(0).random((200, 2)))) == 0


def test_a_factorial_with_centre_runs_gets_its_clear_effects(table):
    benchmark, final, verdict = fitted(table("centre_small"), "Polynomial", "Linear regression", "Gaussian process")
    assert (benchmark.recommended, verdict.grade, benchmark.folds) == ("Polynomial", "good", 12)
    assert all(entry.spread.r2 < 5 for entry in benchmark.entries)
    predicted, low, high = final.surrogate.interval(np.array([[300, 20, 10], [400, 25, 5], [300, 25, 15]]))
    assert predicted[:2] == pytest.approx([80.05, 79.15], abs=0.3) and (high - low)[:2].max() < 5
    # At 300 rpm and the most water, the plane gives 74.4, and all of the curvature of 8 may be the speed's, or none.
    assert low[2] < 74.4 and high[2] > 82.4


def test_the_terms_of_a_factorial_are_those_of_least_squares():
    random = np.random.default_rng(0)
    x = np.vstack([full_factorial(*[[-1, 1]] * 4), np.zeros((4, 4))])
    terms = np.column_stack([np.ones(20), x[:, 0], x[:, 2], x[:, 0] * x[:, 2], x[:, 0] ** 2])
    y = terms @ [5, 2, -1, 1.5, 3] + random.normal(0, 0.05, 20)
    assert fit_factorial(x, y, np.arange(4))(x) == pytest.approx(terms @ np.linalg.lstsq(terms, y)[0], abs=0.06)


def test_the_blend_is_not_preferred_to_a_clearly_better_model(table):
    settings = BenchmarkSettings(("Blend", "Ridge"), effort="quick")
    dataset = table("heap_cohesion", "rho [kg/m3]")
    benchmark = cross_validate(dataset, settings, Runner())
    ridge, blend = benchmark.entry("Ridge"), benchmark.entry("Blend")
    chosen = [
        recommend(
            [ridge, replace(blend, score=replace(blend.score, rmse=behind * ridge.score.rmse), tied=True)],
            dataset,
            split_rows(dataset, settings),
        )[0]
        for behind in (1.02, 1.3)
    ]
    assert chosen == ["Blend", "Ridge"]


@pytest.mark.parametrize("model", ["Polynomial", "Gaussian process"])
def test_intervals_cover_each_fifth_where_the_noise_varies(model):
    random, covered = np.random.default_rng(0), []
    for _ in range(6):
        x = random.random((2150, 3))
        y = 20 * x[:, 1] + 10 * x[:, 0] * x[:, 2] + (0.3 + 5 * x[:, 0] ** 2) * random.normal(size=2150)
        surrogate = quick_surrogate(make_dataset(x[:150], y[:150]), model, folds=5)
        _, low, high = surrogate.interval(x[150:])
        inside = (low <= y[150:]) & (y[150:] <= high)
        covered.append(inside[np.argsort(x[150:, 0])].reshape(5, -1).mean(axis=1))
    assert np.mean(covered, axis=0) == pytest.approx(0.92, abs=0.05)
    plain = replace(surrogate, intervals=replace(surrogate.intervals, scatter=None))
    far = np.array([[-1, 0.5, 0.5]])
    assert np.ptp(surrogate.interval(far)) == pytest.approx(np.ptp(plain.interval(far)))


def test_scatter_follows_a_category_but_neither_a_typo_nor_chance():
    random = np.random.default_rng(0)
    columns = np.column_stack([random.integers(3, size=600), random.random((600, 2))])
    columns[::50, 1] = np.nan
    sizes = abs(random.normal(size=600))
    sizes[7] = 1000
    assert fit_scatter(columns, [3, 0], sizes, np.arange(600))[0] is None
    scatter, _ = fit_scatter(columns, [3, 0], sizes * np.where(columns[:, 0] == 1, 4, 1), np.arange(600))
    factors = scatter(np.array([[0, 0.5], [1, 0.5], [2, np.nan]]), np.full(3, 0.5))
    assert factors / factors[0] == pytest.approx([1, 4, 1], rel=0.25)


def test_the_range_for_twice_the_runs_holds_what_they_gained(table):
    # Doubling the runs of this simulation lowered the error by 29%.
    dataset, settings = table("heap_cohesion", "rho [kg/m3]"), BenchmarkSettings(("Gaussian process",), repeats=1)
    benchmark = cross_validate(dataset, settings, Runner())
    final = finalise(dataset, settings, benchmark, benchmark.recommended, Runner())
    low, high = learning_curve(dataset, settings, benchmark, final, Runner()).gain_range
    assert low < 0.29 < high < 0.65


def test_intervals_hold_with_few_runs_and_many_idle_inputs(table):
    _, final, _ = fitted(table("irrelevant30", "y"), "Gaussian process")
    random = np.random.default_rng(0)
    x = random.random((4000, 25))
    y = 3 * x[:, 0] + 2 * x[:, 1] ** 2 + random.normal(0, 0.4, len(x))
    _, low, high = final.surrogate.interval(x)
    assert 0.87 <= np.mean((low <= y) & (y <= high)) <= 0.95
