"""Scores must not flatter."""

import re
from dataclasses import replace

import numpy as np
import pytest

from core.benchmark.cross_validation import cross_validate
from core.benchmark.scores import score
from core.benchmark.settings import BenchmarkSettings
from core.models.preprocessing import Preprocessing
from core.workers.tasks import Runner
from tests.support import make_dataset, quick_final

RANDOM = np.random.default_rng(0)
X = RANDOM.uniform(1, 2, (90, 3))
Y = X[:, 0] ** 2 + np.sin(3 * X[:, 1]) + 2 + RANDOM.normal(0, 0.1, 90)
FLEXIBLE = ("Ridge", "Polynomial", "K-nearest neighbours", "Gaussian process", "MLP", "LightGBM", "Blend")


def compared(dataset, models=FLEXIBLE, **choices):
    settings = BenchmarkSettings(**({"models": models, "repeats": 1, "effort": "quick"} | choices))
    return cross_validate(dataset, settings, Runner())


@pytest.mark.parametrize("scaling", ["min-max", "none"])
def test_least_squares_reproduces_nist_longley(shared, scaling):
    path = shared / "public/engineering/nist_longley.dat"
    table = np.loadtxt(path, skiprows=60)
    certified = [float(value) for value in re.findall(r"^\s+B\d\s+(\S+)", path.read_text(), re.MULTILINE)]
    x, y = table[:, 1:], table[:, 0]
    model = quick_final(make_dataset(x, y), "Linear regression", preprocessing=Preprocessing(scaling)).surrogate
    fitted, intercept = score(y, model.predict(x)), model.predict(np.zeros((1, 6)))[0]
    assert fitted.r2 == pytest.approx(0.995479004577296, abs=1e-12)
    assert fitted.rmse * np.sqrt(16 / 9) == pytest.approx(304.854073561965, rel=1e-10)
    assert [intercept, *(model.predict(1e4 * np.eye(6)) - intercept) / 1e4] == pytest.approx(certified, rel=1e-8)


def test_least_squares_solves_nearly_collinear_inputs():
    x = np.column_stack([1950 + X[:, 0], 1950 + X[:, 0] + 1e-5 * X[:, 1]])
    model = quick_final(make_dataset(x, 7 + 3 * x[:, 0] - 2 * x[:, 1]), "Linear regression").surrogate
    assert model.predict(np.array([[1950.0, 1951]])) == pytest.approx(1955, abs=1e-4)


@pytest.mark.parametrize(
    "preprocessing",
    [
        Preprocessing(),
        Preprocessing("standard", "mean", pca_variance=0.8),
        Preprocessing("robust", log_target=True),
        Preprocessing("none"),
        Preprocessing(keep_features=2),
    ],
)
def test_a_shuffled_target_cannot_be_predicted(preprocessing):
    random = np.random.default_rng(5)
    x = np.column_stack([X, random.random((90, 30 if preprocessing.keep_features else 2))])
    x[random.random(x.shape) < 0.03] = np.nan
    benchmark = compared(make_dataset(x, random.permutation(Y)), preprocessing=preprocessing, test_share=0)
    assert len(benchmark.entries) == len(FLEXIBLE)
    assert benchmark.entries[0].score.r2 < 0.1
    assert benchmark.corrected.r2 < 0.05


def test_duplicating_every_row_changes_no_score():
    once, twice = (compared(make_dataset(np.tile(X, (copies, 1)), np.tile(Y, copies))) for copies in (1, 2))
    assert {e.model: e.score.rmse for e in twice.entries} == pytest.approx(
        {e.model: e.score.rmse for e in once.entries}
    )
    assert twice.noise_floor is None


def test_a_rows_own_value_plays_no_part_in_its_prediction():
    before = compared(make_dataset(X, Y))
    changed = Y.copy()
    changed[before.train[0]] += 0.3
    after = compared(make_dataset(X, changed))
    for model in FLEXIBLE:
        assert after.entry(model).predicted[0, 0] == before.entry(model).predicted[0, 0]
        assert not np.array_equal(after.entry(model).predicted, before.entry(model).predicted) or "neigh" in model


def test_the_test_rows_play_no_part_until_they_are_scored():
    before = quick_final(make_dataset(X, Y), "Blend")
    changed = Y.copy()
    changed[before.checked] += 5
    after = quick_final(make_dataset(X, changed), "Blend")
    assert np.array_equal(after.predicted, before.predicted)
    assert before.test.rmse < 0.2 and after.test.rmse == pytest.approx(5, abs=0.2)
    assert after.surrogate.predict(X).mean() > before.surrogate.predict(X).mean() + 0.5


def test_rows_excluded_for_being_hard_are_scored_too():
    hard = np.arange(90) < 3
    dataset = make_dataset(X, Y + 6 * hard)
    final = quick_final(replace(dataset, excluded=hard, hard=hard), "Gaussian process")
    assert final.test.rmse < 0.2
    assert final.restored.r2 < final.test.r2
    assert final.restored.rmse == pytest.approx(np.sqrt(36 * 3 / 90), rel=0.08)
