"""Logarithms of a normal distribution's tails. They keep a slope where the values themselves round to 0."""

import math

import numpy as np

from core.arrays import Floats

FAR = 1e3
"""Standard deviations, beyond which the expected excess is the first term of its series."""


def log_excess(mean: Floats, deviation: Floats, level: Floats) -> Floats:
    """Of the expected excess over `level` (Ament and others, 2023). The arguments broadcast."""
    from scipy.special import erfcx, ndtr

    z = (mean - level) / deviation
    above, below = np.maximum(z, -1), np.clip(-z, 1, FAR)
    near = np.log(np.exp(-(above**2) / 2) / math.sqrt(2 * math.pi) + above * ndtr(above))
    tail = np.log1p(-below * math.sqrt(math.pi / 2) * erfcx(below / math.sqrt(2))) - (z**2 + math.log(2 * math.pi)) / 2
    return np.log(deviation) + np.where(z > -1, near, tail)


def log_within(mean: Floats, deviation: Floats, low: float, high: float) -> Floats:
    """Of the chance of lying between `low` and `high`, either of which may be infinite."""
    from scipy.special import log_ndtr

    start, end = (low - mean) / deviation, (high - mean) / deviation
    # The lower tail is the accurate one.
    mirrored = start > -end
    return log_difference(log_ndtr(np.where(mirrored, -start, end)), log_ndtr(np.where(mirrored, -end, start)))


def log_difference(larger: Floats, smaller: Floats) -> Floats:
    return larger + np.log(-np.expm1(np.minimum(smaller - larger, -1e-12)))
