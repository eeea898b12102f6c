"""Scores, and the statistics that keep them honest."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.benchmark.results import Score
from core.models.block_shifts import block_shifts
from core.tables.cleaning.repeats import find_repeats
from core.tables.dataset import Dataset

COVERAGE = 0.9
SIGNIFICANCE = 0.05
BOOTSTRAPS = 500
# Past this, groups are resampled in bundles, which bounds the memory.
MOST_RESAMPLED_GROUPS = 500


def score(y: Floats, predicted: Floats, variance: float | None = None) -> Score:
    """`predicted` may have a row for each repeat; the errors are pooled. R² is against `variance`, or that of `y`."""
    variance = variance or (float(y.var()) if np.ptp(y) else math.nan)
    errors = np.atleast_2d(predicted) - y
    squared, absolute = (float(part.mean(axis=0).mean()) for part in (errors**2, abs(errors)))
    return Score(1 - squared / variance, absolute, math.sqrt(squared))


def spread(scores: Sequence[Score]) -> Score:
    columns = np.array([(each.r2, each.mae, each.rmse) for each in scores]).T
    known = [column[np.isfinite(column)] for column in columns]
    return Score(*(float(column.std(ddof=1)) if len(column) > 1 else math.nan for column in known))


def conformal_margin(surprises: Floats, independent: int) -> float:
    """The margin that a new run stays within nine times in ten, given this many independent runs."""
    level = COVERAGE * (independent + 1) / independent
    return float(np.quantile(surprises, min(level, 1))) * max(level, 1)


def corrected_p_value(differences: Floats, folds: int) -> float:
    """Two-sided paired t-test with Nadeau and Bengio's correction for folds that share training rows."""
    from scipy.special import stdtr

    variance = differences.var(ddof=1) * (1 / len(differences) + 1 / (folds - 1))
    if variance == 0:
        return float(differences.mean() == 0)
    return float(2 * stdtr(len(differences) - 1, -abs(differences.mean()) / math.sqrt(variance)))


def holm_rejects(p_values: Floats) -> Bools:
    order = np.argsort(p_values)
    rejected = np.zeros(len(order), bool)
    rejected[order] = np.logical_and.accumulate(p_values[order] * np.arange(len(order), 0, -1) <= SIGNIFICANCE)
    return rejected


def selection_corrected(
    y: Floats, predictions: Sequence[Floats], groups: Ints, seed: int, variance: float | None = None
) -> Score:
    """Bootstrap bias correction: pick the winner on resampled groups, and score it on the groups left over."""
    numbers = np.unique(groups, return_inverse=True)[1] % MOST_RESAMPLED_GROUPS
    count = int(numbers.max()) + 1
    sizes = np.bincount(numbers)
    squared = np.array([np.bincount(numbers, ((each - y) ** 2).mean(axis=0)) for each in predictions])
    absolute = np.array([np.bincount(numbers, abs(each - y).mean(axis=0)) for each in predictions])
    drawn = np.random.default_rng(seed).multinomial(count, np.full(count, 1 / count), BOOTSTRAPS)
    winners, left_over = (drawn @ squared.T).argmin(axis=1), drawn == 0
    mse, mae = ((errors[winners] * left_over).sum() / (sizes * left_over).sum() for errors in (squared, absolute))
    return Score(float(1 - mse / (variance or y.var())), float(mae), math.sqrt(mse))


def noise_floor(dataset: Dataset) -> float | None:
    """The pooled standard deviation of runs with the same inputs, less their blocks' shifts. Copies do not count."""
    shifts = block_shifts(dataset, np.flatnonzero(~dataset.excluded), logged=False).by_row
    return find_repeats(replace(dataset, y=dataset.y - shifts)).floor
