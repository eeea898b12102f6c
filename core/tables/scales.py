"""Logarithmic scales: moving onto and off them, rounding on them, and telling one from a column's values."""

import numpy as np
from numpy.typing import ArrayLike

from core.arrays import Floats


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
