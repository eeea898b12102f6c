import itertools

import numpy as np
import pytest

from core.benchmark.cross_validation import cross_validate
from core.benchmark.final import finalise
from core.benchmark.settings import BenchmarkSettings
from core.optimisation.evidence import Evidence, Referee, Searched
from core.optimisation.optimum import find_optimum
from core.optimisation.request import Goal, Request
from core.optimisation.runs import measured_runs
from core.workers.tasks import Runner
from tests.core.optimisation.exact import models, surrogate
from tests.core.optimisation.invented import invent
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


def evidence_on(model, dataset, benchmark, sign=1, settings=SETTINGS):
    final = finalise(dataset, settings, benchmark, model, Runner())
    return Evidence(benchmark, dataset.y[benchmark.train], final.surrogate, sign)


def test_a_model_that_is_wrong_among_the_best_runs_is_followed_only_where_a_better_one_agrees(compared):
    dataset, benchmark = compared
    evidence = evidence_on("Linear regression", dataset, benchmark)
    line, referee = evidence.surrogate, evidence.referee(dataset, SETTINGS, Runner())
    problem = [line], measured_runs([dataset]), Request((Goal("y", "minimise"),))
    alone, checked = find_optimum(*problem).proposals, find_optimum(*problem, [referee])
    assert slow_to_clear(alone.x)[0] - alone.predicted[0, 0] > 0.8
    assert checked.proposals.predicted[0, 0] == pytest.approx(slow_to_clear(checked.proposals.x)[0], abs=0.05)
    assert checked.proposals.predicted[0, 0] < 4.2 and "where the two agree" in checked.notes[0]


def test_a_factor_that_a_weaker_referee_overlooks_is_set_as_the_model_advises():
    model, runs = models(y="50 - (x0 - 3)**2 - 0.1 * (x1 - 6)**2")
    referee = Referee(surrogate("y", "48 - (x0 - 3)**2"), "", is_weaker=True)
    found = find_optimum(model, runs, Request((Goal("y", "maximise"),)), [referee])
    assert found.proposals.x[0, :2] == pytest.approx([3, 6], abs=0.1)


def test_a_model_that_knows_the_best_runs_needs_no_referee(compared):
    evidence = evidence_on("Gaussian process", *compared)
    assert evidence.referee(compared[0], SETTINGS, Runner()) is None
    assert "rates lowest by only about 0.01" in evidence.reassurance()
    assert not evidence_on("Linear regression", *compared).reassurance()


@pytest.mark.parametrize("sign", [1, -1])
def test_a_promise_beyond_the_best_run_widens_the_interval_on_its_poor_side_only(sign):
    model = surrogate("y", f"{-sign} * x0", margin=0.1)
    searched = Searched(**vars(model), sign=sign, least_margin=1, best_run=-sign * 5)
    _, *ends = searched.interval(np.array([[4, 0, 0], [5.5, 0, 0], [9, 0, 0]]))
    poor, good = -sign * np.array(ends[::-sign])
    assert poor == pytest.approx([2.7, 3.95, 7.2]) and good == pytest.approx([5, 6.5, 10])


def test_nine_runs_in_ten_at_a_proposed_optimum_fall_in_its_interval():
    """On the design and the responses where the models' own intervals do worst."""
    settings, held = BenchmarkSettings(models=("Gaussian process",), repeats=1, effort="quick"), []
    for seed in range(30):
        trial = invent("L50", ("saturating", "floor")[seed % 2], seed)
        benchmark = cross_validate(trial.dataset, settings, Runner())
        model = evidence_on("Gaussian process", trial.dataset, benchmark, trial.goal.sign, settings).searched()
        proposals = find_optimum([model], measured_runs([trial.dataset]), Request((trial.goal,))).proposals
        held.append(trial.share_within(proposals.x[0], proposals.low[0, 0], proposals.high[0, 0]))
    assert np.mean(held) > 0.85


def test_on_a_three_level_design_the_peak_is_proposed_and_not_the_nearest_level():
    x = np.array(list(itertools.product([0, 0.5, 1], repeat=3)))
    y = -((x - [0.3, 0.7, 0.25]) ** 2).sum(axis=1) + np.random.default_rng(0).normal(0, 0.005, len(x))
    dataset = make_dataset(x, y)
    model = evidence_on("Gaussian process", dataset, cross_validate(dataset, SETTINGS, Runner()), -1).searched()
    found = find_optimum([model], measured_runs([dataset]), Request((Goal("y", "maximise"),)))
    assert found.proposals.x[0] == pytest.approx([0.3, 0.7, 0.25], abs=0.1)
