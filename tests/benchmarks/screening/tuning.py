"""GWO-SVR against mealpy's GWO around scikit-learn's SVR. Target: 5x faster, cross-validated RMSE within 1%."""

import numpy as np
from mealpy import GWO, FloatVar
from sklearn.svm import SVR

from core.models.catalogue import CATALOGUE
from core.models.catalogue.swarm_svr import FOLDS, parameters_at
from core.models.model import Sample
from tests.benchmarks.screening.example import GOALS, timed, verdict


def error(sample, parameters):
    """scikit-learn's own SVR scores both sides, on the same folds."""
    gamma = 1 / (2 * parameters["width"] ** 2 * sample.x.var(axis=0).sum())
    predicted = np.empty(len(sample.y))
    for train, held in sample.folds(FOLDS[sample.effort]):
        svr = SVR(C=parameters["C"], epsilon=parameters["epsilon"], gamma=gamma)
        predicted[held] = svr.fit(sample.x[train], sample.y[train]).predict(sample.x[held])
    return sample.error(predicted)


def peer(sample):
    """It searches the same three parameters, over the same spans."""
    problem = {
        "bounds": FloatVar(lb=[0] * 3, ub=[1] * 3),
        "obj_func": lambda position: error(sample, parameters_at(position, "gaussian")),
        "minmax": "min",
        "log_to": None,
    }
    return GWO.OriginalGWO(epoch=50, pop_size=20).solve(problem, seed=0).target.fitness


def measure(example):
    for goal in GOALS:
        data = example.trials.dataset(goal.response)
        x = (data.x - data.x.min(axis=0)) / np.ptp(data.x, axis=0)
        sample = Sample(x, (data.y - data.y.mean()) / data.y.std(), np.unique(data.groups, return_inverse=True)[1])
        trial, seconds = timed(CATALOGUE["GWO-SVR"].attempt, sample, {})
        their_error, their_seconds = timed(peer, sample)
        ours, theirs = error(sample, trial.parameters) * data.y.std(), their_error * data.y.std()
        print(
            f"  {goal.response}: {seconds:.2f} s against {their_seconds:.0f} s ({their_seconds / seconds:.0f}x), "
            f"RMSE {ours:.4f} against {theirs:.4f} ({ours / theirs - 1:+.2%}): "
            f"{verdict(their_seconds >= 5 * seconds and ours <= 1.01 * theirs)}",
            flush=True,
        )
