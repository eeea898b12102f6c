"""Logarithmic scales: moving onto and off them, rounding on them, and telling one from a column's values."""

import numpy as np
from numpy.typing import ArrayLike

from core.arrays import Floats
from core.tables.patterns import sample_rows

LEAST_RATIO = 8
"""Of the highest value to the lowest. Over less, the two scales hardly differ. A decade's Latin hypercube has more."""
WIDE_RATIO = 100
"""Over two decades, two levels are logarithmic, and so is any spread that is far more even in the logarithm."""
SERIES, CLEARLY = 0.11, 2
"""A series such as 1, 5, 10, 50 strays this share of its range from even ratios, and clearly more from even steps."""
ODDS = 1000
"""For log-uniform against uniform, so that at most one uniform column in so many passes."""
KOLMOGOROV = 1.63
"""The 1% point of Kolmogorov's distribution."""
FEWEST_FIRST_RUNS, MOST_OF_THE_RANGE = 8, 0.75


def on_scale(x: ArrayLike, log: ArrayLike) -> Floats:
    """Natural logarithms where `log`, which broadcasts against `x`. Zero and less lie far below every other value."""
    return np.where(log, np.log(np.maximum(x, np.finfo(float).tiny)), x)


def off_scale(places: ArrayLike, log: ArrayLike) -> Floats:
    """The inverse of `on_scale`: values in the user's unit."""
    return np.where(log, np.exp(np.minimum(places, 700)), places)


def digits_for(low: ArrayLike, high: ArrayLike, steps: float) -> Floats:
    """The fewest significant digits that divide a logarithmic range into so many steps."""
    return np.maximum(np.ceil(np.log10(steps / np.log(np.divide(high, low)))), 0) + 1


def to_digits(x: Floats, digits: ArrayLike, rounding: np.ufunc = np.rint) -> Floats:
    """Values above 0, rounded to so many significant digits."""
    decimals = np.subtract(digits, 1) - np.floor(np.log10(x))
    # Only whole powers of ten are exact, so 123 / 0.001 is not 123000.
    up, down = 10.0 ** np.maximum(decimals, 0), 10.0 ** np.maximum(-decimals, 0)
    return rounding(x * up / down) * down / up


def spread(low: float, high: float, count: int, log: bool) -> Floats:
    """So many values from `low` to `high`, evenly on their scale."""
    return np.geomspace(low, high, count) if log and low > 0 else np.linspace(low, high, count)


def looks_logarithmic(values: Floats) -> bool:
    """Whether a column (rows,), with NaN for missing, is plainly spread on a logarithmic scale.

    Later runs gather at an optimum and lie between a design's levels, so the first runs and the levels count alone too.
    """
    values = values[sample_rows(len(values))]
    values = values[~np.isnan(values)]
    if not len(values) or values.min() <= 0 or values.max() < LEAST_RATIO * values.min():
        return False
    distinct, counts = np.unique(values, return_counts=True)
    levels = distinct[(counts > 1) & (2 * counts[counts > 1].sum() > len(values))]
    parts = [distinct, levels, *(np.unique(values[: len(values) // n]) for n in (2, 4))]
    whole = np.ptp(np.log(values))
    return any(
        len(part) >= least and np.ptp(np.log(part)) >= MOST_OF_THE_RANGE * whole and _is_even_in_logarithm(part)
        for part, least in zip(parts, (2, 3, FEWEST_FIRST_RUNS, FEWEST_FIRST_RUNS), strict=True)
    )


def _is_even_in_logarithm(values: Floats) -> bool:
    """For distinct values in rising order."""
    low, high, count = values[0], values[-1], len(values)
    if count == 2:
        return bool(high >= WIDE_RATIO * low)
    shares, even = np.log(values / low) / np.log(high / low), np.linspace(0, 1, count)
    # A rotatable composite design's five levels are not even, but they mirror each other.
    planned = (shares + 1 - shares[::-1]) / 2 if count == 5 and np.abs(shares - even).max() < 2 * SERIES else even
    misfit, linear_misfit = np.abs(shares - planned).max(), np.abs((values - low) / (high - low) - planned).max()
    if misfit <= SERIES and linear_misfit >= CLEARLY * misfit + SERIES:
        return True
    log_odds = np.log((high - low) / np.log(high / low) / values[1:-1]).sum()
    allowed = linear_misfit / 2 if high >= WIDE_RATIO * low else min(linear_misfit / 2, KOLMOGOROV / np.sqrt(count))
    return bool(log_odds > np.log(ODDS) and misfit <= allowed)
