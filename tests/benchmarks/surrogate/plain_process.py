"""Grainfit at its defaults beside a plain scikit-learn Gaussian process, on small tables."""

import json
import time
import warnings
from statistics import geometric_mean

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

from core.benchmark.cross_validation import cross_validate
from core.benchmark.final import finalise
from core.benchmark.settings import BenchmarkSettings
from core.workers.tasks import Runner
from tests.benchmarks.surrogate import small_tables
from tests.benchmarks.surrogate.tables import CACHE


def peer(dataset, asked):
    """Matern 5/2 with a length scale an input and fitted noise, on standardised inputs and a mark a category."""
    columns = zip(np.vstack([dataset.x, asked]).T, dataset.inputs, strict=True)
    x = np.column_stack([np.eye(len(v.categories))[c.astype(int)] if v.categories else c for c, v in columns])
    rows = len(dataset.y)
    x = (x - x[:rows].mean(axis=0)) / np.where(np.ptp(x[:rows], axis=0) > 0, x[:rows].std(axis=0), 1)
    kernel = ConstantKernel() * Matern(np.full(x.shape[1], np.sqrt(x.shape[1])), nu=2.5) + WhiteKernel(0.1)
    with warnings.catch_warnings(action="ignore"):
        return GaussianProcessRegressor(kernel, normalize_y=True).fit(x[:rows], dataset.y).predict(x[rows:])


def peer_rmse(name, splits):
    path = CACHE / f"plain process, {name}.json"
    if not path.exists():
        errors = np.concatenate([peer(dataset, x) - y for dataset, x, y in splits])
        path.write_text(json.dumps(np.sqrt(np.mean(errors**2))))
    return json.loads(path.read_text())


def _compare(title, cases):
    print(f"| {title} | RMSE over the peer's | Coverage | Processor seconds a fit |")
    ratios, settings = [], BenchmarkSettings()
    for name, splits in cases:
        start, results = time.process_time(), []
        for dataset, x, y in splits:
            benchmark = cross_validate(dataset, settings, Runner())
            final = finalise(dataset, settings, benchmark, benchmark.recommended, Runner())
            results.append([y, *final.surrogate.interval(x)])
        seconds, (y, predicted, low, high) = (time.process_time() - start) / len(splits), np.hstack(results)
        ratios.append(np.sqrt(np.mean((predicted - y) ** 2)) / peer_rmse(name, splits))
        print(f"| {name} | {ratios[-1]:.2f} | {np.mean((low <= y) & (y <= high)):.0%} | {seconds:.1f} |", flush=True)
    print(f"Geometric mean {geometric_mean(ratios):.2f}, worst {max(ratios):.2f}")


def seen(_):
    _compare("Real table", small_tables.real(small_tables.FOR_CHOOSING))
    _compare("Invented table", small_tables.random_responses())


def unseen(_):
    _compare("Real table", small_tables.real(small_tables.FOR_CHECKING))
    _compare("Textbook formula", small_tables.textbook_responses())
