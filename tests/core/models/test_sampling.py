import numpy as np
import pytest

from core.benchmark.cross_validation import cross_validate
from core.benchmark.final import finalise
from core.benchmark.settings import BenchmarkSettings
from core.workers.tasks import Runner
from tests.support import make_dataset

NOISE = 0.2
RANDOM = np.random.default_rng(0)
X = RANDOM.random((55, 2))
Y = np.sin(4 * X[:, 0]) + X[:, 1] + RANDOM.normal(0, NOISE, len(X))
ASKED = np.array([[0.3, 0.3], [0.3, 0.3], [0.31, 0.3], [0.9, 0.8], [1.5, 0.5], [np.nan, 0.5]])


@pytest.fixture(scope="module", params=["Gaussian process", "Polynomial", "Decision tree"])
def surrogate(request):
    dataset, settings = make_dataset(X, Y), BenchmarkSettings((request.param,), effort="quick")
    benchmark = cross_validate(dataset, settings, Runner())
    return finalise(dataset, settings, benchmark, benchmark.recommended, Runner()).surrogate


def test_new_runs_fill_the_interval(surrogate):
    _, low, high = surrogate.interval(ASKED)
    draws = surrogate.samples(ASKED, 20000, np.random.default_rng(1), noisy=True)
    assert np.array([(draws < low).mean(axis=0), (draws > high).mean(axis=0)]) == pytest.approx(0.05, abs=0.008)


def test_the_true_response_is_alike_nearby_and_not_far_away(surrogate):
    correlations = np.corrcoef(surrogate.samples(ASKED, 4000, np.random.default_rng(1)).T)[0]
    assert correlations[1] == pytest.approx(1)
    assert correlations[2] > 0.95
    assert abs(correlations[3]) < 0.5


def test_two_runs_of_one_setting_differ_by_the_noise(surrogate):
    draws = surrogate.samples(ASKED[:2], 4000, np.random.default_rng(1), noisy=True)
    assert np.std(draws[:, 0] - draws[:, 1]) / np.sqrt(2) == pytest.approx(NOISE, rel=0.3)


def test_forms_declare_what_they_support(surrogate):
    form, stepped = surrogate.predictor.form, surrogate.model == "Decision tree"
    assert (form.smooth, bool(form.why_no_formulae), form.ramped(X) is not None) == (not stepped, stepped, stepped)
    assert form.nanoseconds > 0
