import numpy as np
import pytest

from core.benchmark.cross_validation import cross_validate
from core.benchmark.final import finalise
from core.benchmark.settings import BenchmarkSettings
from core.optimisation.optimum import find_optimum
from core.optimisation.problem.caution import find_referee, reassurance
from core.optimisation.request import Goal, Request
from core.optimisation.runs import measured_runs
from core.workers.tasks import Runner
from tests.support import make_dataset

SETTINGS = BenchmarkSettings(models=("Linear regression", "Gaussian process"), repeats=1, effort="quick")


def slow_to_clear(x):
    """A floor of 4, and a long tail."""
    return 4 + np.exp(2 - 4 * x[:, 0] - 2 * x[:, 1])


@pytest.fixture(scope="module")
def compared():
    random = np.random.default_rng(0)
    x = random.random((120, 2))
    dataset = make_dataset(x, slow_to_clear(x) + random.normal(0, 0.02, 120))
    return dataset, cross_validate(dataset, SETTINGS, Runner())


def test_a_model_that_is_wrong_among_the_best_runs_is_followed_only_where_a_better_one_agrees(compared):
    dataset, benchmark = compared
    line = finalise(dataset, SETTINGS, benchmark, "Linear regression", Runner()).surrogate
    referee = find_referee(dataset, benchmark, line.model, 1, SETTINGS, Runner())
    problem = [line], measured_runs([dataset]), Request((Goal("y", "minimise"),))
    alone, checked = find_optimum(*problem).proposals, find_optimum(*problem, [referee])
    assert slow_to_clear(alone.x)[0] - alone.predicted[0, 0] > 0.8
    assert checked.proposals.predicted[0, 0] == pytest.approx(slow_to_clear(checked.proposals.x)[0], abs=0.05)
    assert checked.proposals.predicted[0, 0] < 4.2 and "where the two agree" in checked.notes[0]


def test_a_model_that_knows_the_best_runs_needs_no_referee(compared):
    assert find_referee(*compared, "Gaussian process", 1, SETTINGS, Runner()) is None
    assert "rates lowest by only about 0.01" in reassurance(*compared, "Gaussian process", 1)
    assert not reassurance(*compared, "Linear regression", 1)
