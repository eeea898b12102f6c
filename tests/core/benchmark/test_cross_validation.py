import itertools
from dataclasses import replace

import numpy as np
import pytest

from core.benchmark.cross_validation import cross_validate
from core.benchmark.final import finalise
from core.benchmark.learning import learning_curve
from core.benchmark.plan import Plan, estimate_seconds
from core.benchmark.residuals import out_of_fold_residuals
from core.benchmark.settings import BenchmarkSettings
from core.errors import Cancelled
from core.models.catalogue import CATALOGUE
from core.workers.tasks import Runner
from tests.support import make_dataset, quick_final, quick_surrogate


def smooth(x):
    return np.sin(3 * x[:, 0]) + x[:, 1] * x[:, 2]


def sample(rows, seed=0, noise=0.05):
    random = np.random.default_rng(seed)
    x = random.random((rows, 3))
    return make_dataset(x, smooth(x) + random.normal(0, noise, rows))


def test_processes_give_the_numbers_of_an_inline_run(pool):
    dataset, settings = sample(40), BenchmarkSettings(repeats=2, folds=3)
    inline, pooled = (cross_validate(dataset, settings, runner) for runner in (Runner(), pool.runner()))
    assert len(inline.entries) == 21 and inline.complete and not inline.absent
    assert [(e.model, e.score, e.tied) for e in pooled.entries] == [(e.model, e.score, e.tied) for e in inline.entries]
    assert inline.entries[0].tied and not inline.entry("Decision tree").tied
    assert inline.entry("Decision tree").lightly_tuned and len(inline.entry("Blend").predicted) == 2


def test_a_failing_model_is_listed_while_the_rest_go_on(monkeypatch):
    monkeypatch.setitem(CATALOGUE, "MLP", replace(CATALOGUE["MLP"], attempt=lambda *_: 1 / 0))
    benchmark = cross_validate(sample(30), BenchmarkSettings(("Ridge", "MLP", "Blend"), effort="quick"), Runner())
    assert benchmark.recommended == "Ridge"
    assert [(each.model, each.reason) for each in benchmark.absent] == [
        ("MLP", "ZeroDivisionError: division by zero"),
        ("Blend", "Its member MLP failed. ZeroDivisionError: division by zero"),
    ]


def test_a_cancelled_run_has_reported_what_finished():
    reports = []

    def cancel_after_two_models(progress):
        reports.append(progress)
        if len(progress.partial.entries) == 2:
            runner.cancel()

    runner = Runner(cancel_after_two_models)
    with pytest.raises(Cancelled):
        cross_validate(sample(30), BenchmarkSettings(), runner)
    assert reports[-1].partial.recommended and not reports[-1].partial.complete
    assert [each.fraction for each in reports] == sorted(each.fraction for each in reports)


def test_a_model_that_only_remembers_the_grid_is_not_recommended():
    levels = np.array([0, 0.25, 0.5, 0.75, 1])
    x = np.array(list(itertools.product(levels, levels, levels)))
    # The ripple is fixed for each level, so trees learn it exactly where a polynomial cannot.
    y = 4 * x[:, 0] + 0.1 * np.cos(4 * np.pi * x[:, 0])
    settings = BenchmarkSettings(("Linear regression", "Gradient boosting"), repeats=1, effort="quick")
    noisy = make_dataset(x, y + np.random.default_rng(0).normal(0, 0.05, len(y)))
    benchmark = cross_validate(noisy, settings, Runner())
    assert benchmark.entries[0].model == "Gradient boosting"
    assert benchmark.recommended == "Linear regression" and "better between them" in benchmark.reason

    trees = finalise(noisy, settings, benchmark, "Gradient boosting", Runner()).surrogate
    _, low, high = trees.interval(np.array([[0.5, 0.5, 0.5], [0.37, 0.5, 0.5]]))
    assert high[0] - low[0] < 0.4 and low[1] < 4 * 0.37 < high[1]


@pytest.mark.parametrize("model", ["Linear regression", "Gaussian process", "Blend"])
def test_intervals_cover_nine_new_runs_in_ten(model):
    fresh = sample(2000, seed=99)
    intervals = [quick_surrogate(sample(150, seed), model).interval(fresh.x) for seed in range(4)]
    assert 0.86 < np.mean([(low <= fresh.y) & (fresh.y <= high) for _, low, high in intervals]) < 0.96


def test_predictions_and_intervals_respect_physical_limits():
    dataset = sample(40)
    surrogate = quick_surrogate(replace(dataset, y=np.clip(100 * dataset.y, 0, 100), limits=(0, 100)), "Polynomial")
    values = np.array(surrogate.interval(np.random.default_rng(1).uniform(-2, 3, (200, 3))))
    assert (values.min(), values.max()) == (0, 100)


def test_the_final_model_is_tuned_with_optuna():
    final = quick_final(sample(80), "SVR", effort="standard")
    assert final.tuning_trials >= 20 and final.parameters["C"] != CATALOGUE["SVR"].space["C"].default
    assert final.test.rmse < 0.08


@pytest.mark.parametrize(
    ("noise", "model", "low", "high"), [(0, "Gaussian process", 0.3, 0.51), (0.5, "Ridge", 0, 0.1)]
)
def test_the_learning_curve_tells_whether_more_runs_help(noise, model, low, high):
    dataset, settings = sample(150, noise=noise), BenchmarkSettings((model,), repeats=1)
    benchmark = cross_validate(dataset, settings, Runner())
    curve = learning_curve(
        dataset, settings, benchmark, finalise(dataset, settings, benchmark, model, Runner()), Runner()
    )
    assert list(curve.rows) == [14, 29, 53, 96]
    assert low <= curve.gain_from_doubling <= high


def test_a_mistyped_value_has_the_largest_residual():
    dataset = sample(50)
    dataset.y[17] += 1
    assert np.argmax(abs(out_of_fold_residuals(dataset, Runner()))) == 17


def test_costly_models_are_sampled_on_a_large_table_only():
    dataset, settings = sample(100), BenchmarkSettings()
    small, large = (Plan(dataset, settings, rows) for rows in (500, 100_000))
    assert all(small.light(name).most_rows is None for name in small.fitted)
    assert large.light("SVR").most_rows < 20_000 and large.light("Ridge").most_rows is None
    assert estimate_seconds(dataset, replace(settings, effort="thorough"), 2) > estimate_seconds(dataset, settings, 2)


def test_trees_are_not_recommended_on_three_levels_for_being_right_at_them():
    x = np.array(list(itertools.product([0, 0.5, 1], repeat=4)))
    y = np.sin(3 * x[:, 0]) + np.sin(3 * x[:, 1]) * np.sin(3 * x[:, 2]) + np.random.default_rng(0).normal(0, 0.01, 81)
    settings = BenchmarkSettings(("Polynomial", "Gradient boosting"), repeats=1, effort="quick")
    benchmark = cross_validate(make_dataset(x, y), settings, Runner())
    assert (benchmark.entries[0].model, benchmark.recommended) == ("Gradient boosting", "Polynomial")
    assert "predicts in steps" in benchmark.reason


def test_a_slow_model_behind_a_quick_one_of_its_family_is_spared_the_full_search(monkeypatch):
    slow = replace(CATALOGUE["Elastic net"], cost=lambda rows, features: rows / 128)
    monkeypatch.setitem(CATALOGUE, "Elastic net", slow)
    x = np.random.default_rng(0).random((600, 12))
    dataset = make_dataset(x, x.sum(axis=1) + np.random.default_rng(1).normal(0, 0.3, 600))
    pair, alone = (
        cross_validate(dataset, BenchmarkSettings(models), Runner()).entry("Elastic net")
        for models in (("Ridge", "Elastic net"), ("Decision tree", "Elastic net"))
    )
    assert pair.lightly_tuned and not alone.lightly_tuned and pair.score.rmse < 1.1 * alone.score.rmse
