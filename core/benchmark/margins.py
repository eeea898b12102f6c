"""How wide the intervals must be, from the errors in cross-validation."""

from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.benchmark.results import Benchmark, Entry
from core.benchmark.scores import conformal_margin
from core.models.domain import Domain
from core.models.fitting import FittedModel
from core.models.intervals import Z_90, Intervals
from core.models.posterior import SEARCH_ROWS, fit_posterior
from core.models.scatter_fitting import fit_scatter
from core.models.sparse_quadratic import EVEN_ROWS_A_FEATURE
from core.tables.dataset import Dataset
from core.tables.patterns import renumbered, sample_rows

MOST_ROWS = 5000
"""Enough to set a coverage to within half a per cent."""
MOST_OVERCONFIDENCE = 1.5
LEAST_EASE = 0.8


def calibrate(dataset: Dataset, benchmark: Benchmark, entry: Entry, fitted: FittedModel) -> Intervals:
    """The margins and the scatter. The fitted model adds its own uncertainty, and the widths of its gaps."""
    # Leaving a level out doubles its gap, which makes an interpolation's error four times as large, or far more.
    excess = (entry.between_margin or 0) - entry.margin
    margins = Intervals(entry.margin, entry.margin + float(np.clip(excess / 4, 0, entry.margin)))
    if entry.surprises is not None and entry.margin:
        some = sample_rows(len(benchmark.train), MOST_ROWS)
        rows, surprises = benchmark.train[some], entry.surprises[:, some]
        columns = np.column_stack([dataset.x[rows], entry.predicted[:, some].mean(axis=0)])
        categories, groups = [len(variable.categories) for variable in dataset.inputs], renumbered(dataset.groups[rows])
        scatter, factors = fit_scatter(columns, categories, surprises.mean(axis=0), groups)
        if scatter:
            ratio = conformal_margin((surprises / factors).ravel(), int(groups.max()) + 1) / entry.margin
            margins = Intervals(ratio * margins.margin, ratio * margins.between_margin, scatter=scatter)
    # These errors helped to pick the model.
    picked = benchmark.corrected and entry.score.rmse and benchmark.corrected.rmse / entry.score.rmse
    margins = widened(margins, max(picked or 1, _overconfidence(dataset, benchmark, entry, fitted)))
    ease = _ease_of_all_rows(dataset, benchmark) if fitted.uncertainty else 1
    return replace(margins, margin=ease * margins.margin, between_margin=ease * margins.between_margin)


def _ease_of_all_rows(dataset: Dataset, benchmark: Benchmark) -> float:
    """With hardly more runs than inputs, the few that a fold lacks cost a process more than its uncertainty shows."""
    crowding = EVEN_ROWS_A_FEATURE * len(dataset.inputs) / len(benchmark.train)
    return float(max(1 - 1 / benchmark.folds, LEAST_EASE) ** np.clip(crowding - 1, 0, 1))


def _overconfidence(dataset: Dataset, benchmark: Benchmark, entry: Entry, fitted: FittedModel) -> float:
    """How much surer of itself a process is than it was in the folds, where its margin was found.

    A few more runs can tip it into taking noise for signal, and then its uncertainty shrinks while its errors do not.
    """
    if not fitted.uncertainty or entry.surprises is None or not entry.surprises.any():
        return 1
    left_out, decoder = fitted.uncertainty.left_out(), fitted.predictor.decoder
    # Leaving out one run is no match for the folds if they left out whole groups of them.
    if len(left_out) > len(np.unique(dataset.groups[~dataset.excluded])):
        return 1
    actual, missed = decoder.inverse(dataset.y[benchmark.train]), entry.surprises > 0
    in_folds = np.median(abs(decoder.inverse(entry.predicted) - actual)[missed] / entry.surprises[missed])
    own = np.median(fitted.uncertainty.unbent(np.median(left_out, keepdims=True), actual))
    return float(np.clip(np.nan_to_num(in_folds / own), 1, MOST_OVERCONFIDENCE))


def noise_share(x: Floats, values: Floats, domain: Domain, margin: float) -> float:
    """How much of the variance within `margin` a Gaussian process through the same rows takes for noise."""
    if not margin:
        return 0.0
    rows = sample_rows(len(x), SEARCH_ROWS)
    x = domain.unit(np.where(np.isnan(x[rows]), domain.typical, x[rows]))
    noise = fit_posterior(x, values[rows]).noise
    # Even a model of the right shape is unsure of a level, and of a slope in each input.
    return min(noise / (margin / Z_90) ** 2, len(rows) / (len(rows) + x.shape[1] + 1))


def of_regression(intervals: Intervals, fitted: FittedModel) -> Intervals:
    """Never narrower than the textbook's. What cross-validation adds to that is the equation's error, and no noise."""
    least = fitted.least_margin
    margin = max(intervals.margin, least)
    intervals = replace(intervals, margin=margin, between_margin=max(intervals.between_margin, margin))
    share = min(least / intervals.margin, 1) ** 2 if least else intervals.noise_share
    return replace(intervals, coefficients=fitted.coefficients, noise_share=share)


def widened(margins: Intervals, factor: float) -> Intervals:
    """Never narrower."""
    factor = max(factor, 1)
    return replace(margins, margin=factor * margins.margin, between_margin=factor * margins.between_margin)
