"""python -m tests.benchmarks.curves [developed | unseen | shear]

`error` is the RMSE on new runs over the plain method's, `held` the share of their points inside the 90% band, and
`score` the cross-validated RMSE over the true one.
"""

import sys
import time
import warnings

import numpy as np
from scipy.stats import qmc
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

from core.curves.basis import filled
from core.curves.curve import Curve
from core.curves.model import values_at
from core.curves.runs import CurveRuns
from core.curves.scoring import fit_curves
from core.tables.dataset import Variable
from core.workers.tasks import Runner
from tests.benchmarks.calibration import shear
from tests.benchmarks.curves import families

NEW_RUNS = 60
SIZES = (20, 0.005), (50, 0.02)
"""Runs, and the noise as a share of a curve's height."""


def invented(family, runs, noise):
    random = np.random.default_rng(runs)
    x = np.vstack([qmc.LatinHypercube(4, seed=runs).random(runs), random.random((NEW_RUNS, 4))])
    clean = [family(unit, random) for unit in x]
    height = np.median([np.ptp(y) for _, y in clean])
    return x, [Curve(along, y + noise * height * random.standard_normal(len(y))) for along, y in clean]


def plain_components(x, values, new):
    """Six components, and scikit-learn's process for each. It is given Grainfit's grid, with the gaps filled."""
    mean = values.mean(axis=0)
    basis = np.linalg.svd(values - mean, full_matrices=False)[2][:6]
    kernel = kernels.ConstantKernel() * kernels.Matern([1.5] * 4, (0.3, 30), nu=2.5)
    kernel += kernels.WhiteKernel(0.02, (1e-4, 2))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        models = [GaussianProcessRegressor(kernel, normalize_y=True).fit(x, s) for s in basis @ (values - mean).T]
    return mean + np.array([model.predict(new) for model in models]).T @ basis


def compare(name, x, curves, count):
    rows, inputs = np.arange(count), tuple(Variable(each, each) for each in "abcd")
    y = Variable("y", "y")
    runs = CurveRuns(inputs=inputs, target=y, along=y, x=x[:count], rows=rows, curves=curves[:count], groups=rows)
    started = time.process_time()
    result = fit_curves(runs, Runner())
    seconds, grid = time.process_time() - started, result.grid
    values = filled(np.array([grid.resample(curve) for curve in runs.curves]))
    both = np.array([*result.model.band(x[count:]), plain_components(x[:count], values, x[count:])])
    parts = []
    for row, curve in enumerate(curves[count:]):
        on = ~np.isnan(index := grid.place(curve))
        parts.append(values_at(both, np.full(on.sum(), row), index[on]) - curve.y[on])
    ours, low, high, plain = np.hstack(parts)
    rmse = np.sqrt(np.mean(ours**2))
    figures = rmse / np.sqrt(np.mean(plain**2)), np.mean((low <= 0) & (high >= 0)), result.score.rmse / rmse
    print(f"{name:16}{count:5}{figures[0]:8.2f}{figures[1]:8.0%}{figures[2]:8.2f}{seconds:8.1f}", flush=True)
    return figures


def cases(which):
    if which == "shear":
        x = qmc.Sobol(4, seed=5).random(128)
        runs = [shear.simulate([float(f"{value:.4g}") for value in shear.values_at(unit)]) for unit in x]
        for place, name in enumerate(("deviator", "volume change"), 1):
            for count in (16, 32, 64):
                yield name, x, [Curve(run[0], run[place]) for run in runs], count
        return
    for family in families.UNSEEN if which == "unseen" else families.DEVELOPED_ON:
        for count, noise in SIZES:
            yield family.__name__, *invented(family, count, noise), count


if __name__ == "__main__":
    print("                 runs   error    held   score seconds")
    ratios, held, scores = np.array([compare(*case) for case in cases(sys.argv[1])]).T
    print(f"{'mean':21}{np.exp(np.log(ratios).mean()):8.2f}{held.mean():8.0%}{np.exp(np.log(scores).mean()):8.2f}")
