"""A quick look for rows that no model would expect."""

import numpy as np

from core.arrays import Floats
from core.benchmark.cross_validation import cross_validate
from core.benchmark.settings import BenchmarkSettings
from core.errors import InputError
from core.tables.dataset import Dataset
from core.workers.tasks import Runner

_SETTINGS = BenchmarkSettings(("Polynomial", "Gaussian process", "LightGBM"), repeats=1, test_share=0, effort="quick")


def out_of_fold_residuals(dataset: Dataset, runner: Runner) -> Floats:
    """Each row's value less its prediction from other rows. NaN for excluded rows."""
    benchmark = cross_validate(dataset, _SETTINGS, runner)
    if not benchmark.entries:
        raise InputError(f"No model could be fitted. {benchmark.absent[0].reason}")
    residuals = np.full(len(dataset.y), np.nan)
    best = min(benchmark.entries, key=lambda entry: entry.score.mae)
    residuals[benchmark.train] = dataset.y[benchmark.train] - best.predicted[0]
    return residuals
