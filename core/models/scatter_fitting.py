"""How the size of a model's errors varies over the inputs, learnt from errors on runs that it had not seen."""

from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints
from core.models.intervals import Scatter

KNOTS = 9
# The prior of a curve in the logarithm of the errors' size: standard deviations of its slope over half the range and of
# its bends, and the bends' length as a share of the range.
SLOPE, BEND, BEND_LENGTH = 1.0, 0.6, 0.25
DISPERSION = np.pi / 2 - 1
"""The variance of the size of a normal error, over its squared mean."""
LARGEST_SURPRISE = 4.0
"""In mean sizes. A larger error counts as this, so that one typo bends no curve."""
MOST_CURVES = 3
LEAST_CHANCE = 0.1
"""A set of curves is left out of the average if it is less likely than this, beside the likeliest."""
STEPS = 8


class _Curve(NamedTuple):
    column: int
    knots: Floats
    shapes: Floats
    """(knots, terms): terms whose weights have a standard normal prior."""
    basis: Floats
    """(rows, terms)"""


class _Fit(NamedTuple):
    evidence: float
    logs: dict[int, Floats]
    """By column, the curve at its knots."""
    held_out: Floats
    """Each row's log factor, as the other rows predict it."""


def fit_scatter(columns: Floats, categories: list[int], sizes: Floats, groups: Ints) -> tuple[Scatter | None, Floats]:
    """The scatter, if it varies, and the factor that it would give each row without having seen that row.

    `columns` (rows, inputs + 1) are the inputs and then the prediction, `categories` the inputs' numbers of categories,
    and `sizes` (rows) the sizes of the errors.
    """
    if not np.median(sizes) > 0:
        return None, np.ones(len(sizes))
    sizes = sizes / np.mean(np.minimum(sizes, LARGEST_SURPRISE * np.quantile(sizes, 0.9)))
    # The rows of a group share much of their error, and together count for one.
    shares = 1 / np.bincount(groups)[groups]
    curves = [
        curve
        for column, (values, count) in enumerate(zip(columns.T, [*categories, 0], strict=True))
        if (curve := _curve(column, values, count))
    ]
    fits = _likely_fits(curves, len(categories), sizes, shares)
    chances = np.exp(np.array([fit.evidence for fit in fits]) - max(fit.evidence for fit in fits))
    chances[chances < LEAST_CHANCE] = 0
    chances /= chances.sum()
    if chances[0] > 0.5:
        return None, np.ones(len(sizes))
    logs: dict[int, Floats] = {}
    for fit, chance in zip(fits, chances, strict=True):
        for column, at_knots in fit.logs.items() if chance else ():
            logs[column] = logs.get(column, 0) + chance * at_knots
    knots = {curve.column: curve.knots for curve in curves}
    scatter = Scatter(tuple(logs), tuple(knots[column] for column in logs), tuple(logs.values()))
    return scatter, np.exp(chances @ np.array([fit.held_out for fit in fits]))


def _likely_fits(curves: list[_Curve], inputs: int, sizes: Floats, shares: Floats) -> list[_Fit]:
    """No curve, each one alone, each other beside the best, and so on. Their evidence includes their prior odds."""
    fits, chosen = [best := _fit([], sizes, shares, 0)], list[_Curve]()
    while curves and len(chosen) < MOST_CURVES:
        trials = []
        for curve in curves:
            # Beforehand, the prediction is as likely to matter as all the inputs together.
            odds = -np.log(inputs) * sum(each.column < inputs for each in (*chosen, curve))
            trials.append(_fit([*chosen, curve], sizes, shares, odds))
        fits += trials
        place = int(np.argmax([trial.evidence for trial in trials]))
        if trials[place].evidence <= best.evidence:
            break
        best, chosen, curves = trials[place], [*chosen, curves[place]], curves[:place] + curves[place + 1 :]
    return fits


def _curve(column: int, values: Floats, categories: int) -> _Curve | None:
    known = values[~np.isnan(values)]
    if not len(known) or not np.ptp(known):
        return None
    if categories:
        knots = np.unique(known)
        shapes = SLOPE * np.eye(len(knots))
    else:
        knots = np.unique(np.quantile(known, np.linspace(0, 1, KNOTS), method="nearest"))
        places = np.linspace(0, 1, len(knots))
        variances, bends = np.linalg.eigh(np.exp(-0.5 * ((places[:, None] - places) / BEND_LENGTH) ** 2))
        shapes = np.column_stack([SLOPE * (2 * places - 1), BEND * (bends * np.sqrt(variances.clip(0)))[:, -5:]])
    basis = np.column_stack([np.interp(values, knots, shape) for shape in shapes.T])
    middle = np.nanmean(basis, axis=0)
    return _Curve(column, knots, shapes - middle, np.nan_to_num(basis - middle))


def _fit(curves: list[_Curve], sizes: Floats, shares: Floats, log_odds: float) -> _Fit:
    """Gamma regression with a log link, by Fisher scoring, and Laplace's approximation to its evidence."""
    basis = np.column_stack([np.ones(len(sizes)), *(curve.basis for curve in curves)])
    prior = np.append(0, np.ones(basis.shape[1] - 1))
    weighted = basis.T * shares / DISPERSION
    covariance = np.linalg.inv(weighted @ basis + np.diag(prior))
    weights = np.zeros(basis.shape[1])
    for _ in range(STEPS):
        misses = np.minimum(sizes * np.exp(-basis @ weights), LARGEST_SURPRISE) - 1
        weights += covariance @ (weighted @ misses - prior * weights)
    logs = basis @ weights
    ratios = sizes * np.exp(-logs)
    capped = np.minimum(ratios, LARGEST_SURPRISE)
    losses = logs + capped + LARGEST_SURPRISE * np.log(np.maximum(ratios / LARGEST_SURPRISE, 1))
    evidence = -shares @ losses / DISPERSION - prior @ weights**2 / 2 + np.linalg.slogdet(covariance)[1] / 2
    leverages = ((basis @ covariance) * basis).sum(axis=1) / DISPERSION
    held_out = logs - weights[0] - leverages / (1 - leverages).clip(0.5) * (capped - 1)
    parts = np.split(weights, np.cumsum([1, *(curve.basis.shape[1] for curve in curves)]))[1:-1]
    at_knots = {curve.column: curve.shapes @ part for curve, part in zip(curves, parts, strict=True)}
    return _Fit(float(evidence + log_odds), at_knots, held_out)
