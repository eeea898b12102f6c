import itertools

import numpy as np
import pytest
from sklearn.svm import SVR

from core.models.catalogue import CATALOGUE, default_models
from core.models.catalogue.swarm_svr import SPANS, model_name, parameters_at
from core.models.model import Sample


@pytest.fixture(scope="module")
def sample():
    random = np.random.default_rng(1)
    x = random.random((60, 3))
    y = np.sin(4 * x[:, 0]) + x[:, 1] ** 2 + random.normal(0, 0.1, 60)
    return Sample(x, (y - y.mean()) / y.std(), np.arange(60))


def reference(kernel, parameters, x):
    variance = x.var(axis=0).sum()
    options = {"kernel": "poly", "degree": 1, "gamma": 1 / variance}
    if kernel == "gaussian":
        options = {"kernel": "rbf", "gamma": 1 / (2 * parameters["width"] ** 2 * variance)}
    elif kernel == "polynomial":
        options |= {"degree": parameters["degree"], "gamma": 1 / (x**2).sum(axis=1).mean(), "coef0": 1}
    elif kernel == "sigmoid":
        options = {"kernel": "sigmoid", "gamma": parameters["slope"] / variance, "coef0": -parameters["shift"]}
    return SVR(C=parameters["C"], epsilon=parameters["epsilon"], **options)


def cross_validated(sample, svr):
    predicted = np.empty(len(sample.y))
    for train, held in sample.folds(5):
        predicted[held] = svr.fit(sample.x[train], sample.y[train]).predict(sample.x[held])
    return sample.error(predicted)


@pytest.mark.parametrize("kernel", SPANS)
def test_each_kernel_predicts_as_scikit_learns_and_its_curve_ends_at_its_error(sample, kernel):
    trial = CATALOGUE[model_name("grey wolf", kernel)].attempt(sample, {})
    svr, curve = reference(kernel, trial.parameters, sample.x), trial.details["convergence"]
    assert trial.finish()(sample.x) == pytest.approx(svr.fit(sample.x, sample.y).predict(sample.x), abs=0.06)
    assert curve[-1] == pytest.approx(sample.error(trial.held_out)) and (np.diff(curve) <= 0).all()
    assert curve[-1] == pytest.approx(cross_validated(sample, svr), rel=0.06)


def test_both_swarms_tune_as_well_as_a_grid_search(sample):
    grid = (parameters_at(np.array(place), "gaussian") for place in itertools.product([0.3, 0.6, 0.9], repeat=3))
    best = min(cross_validated(sample, reference("gaussian", parameters, sample.x)) for parameters in grid)
    for name in ("GWO-SVR", "PSO-SVR"):
        assert sample.error(CATALOGUE[name].attempt(sample, {}).held_out) <= 1.01 * best


def test_they_are_compared_only_if_ticked():
    assert {"GWO-SVR", "PSO-SVR"} <= set(CATALOGUE) - set(default_models("thorough"))
