"""Asking a model for very many predictions, in bounded time."""

import math
from collections.abc import Callable

import numpy as np

from core.arrays import Bools, Floats
from core.models.surrogate import Surrogate

LOOKUP_NANOSECONDS = 40
ROWS_FOR_CORRELATION = 1000
LEAST_UNEXPLAINED = 0.3


def probe(surrogate: Surrogate, x: Floats, seconds: float) -> tuple[Callable[[Floats], Floats], int]:
    """A way to predict rows mixed from the cells of `x`, and how many of them fit in about `seconds`.

    The count comes from the model's size and not from a clock, so that every machine gives the same numbers.
    """
    width = x.shape[1]
    affordable = int(seconds * 1e9 / (surrogate.predictor.form.nanoseconds + LOOKUP_NANOSECONDS * width))
    levels = [np.unique(column) for column in x.T]
    shape = [len(values) for values in levels]
    if math.prod(shape) > min(affordable / 2, 1e6) or width > 30:
        return surrogate.predict, affordable

    # On a factorial design there are few possible mixtures, and each is predicted once.
    grid = surrogate.predict(np.stack(np.meshgrid(*levels, indexing="ij"), axis=-1).reshape(-1, width)).reshape(shape)

    def look_up(rows: Floats) -> Floats:
        return grid[tuple(np.searchsorted(values, column) for values, column in zip(levels, rows.T, strict=True))]

    return look_up, int(seconds * 1e9 / (2 * LOOKUP_NANOSECONDS * width))


def entangled(surrogate: Surrogate) -> Bools:
    """The inputs that largely follow from the others, so that varying one alone leads away from the data."""
    x = surrogate.domain.x[:: math.ceil(len(surrogate.domain.x) / ROWS_FOR_CORRELATION)]
    numeric = np.array([not variable.categories for variable in surrogate.inputs]) & (np.ptp(x, axis=0) > 0)
    rows, width = x[:, numeric].shape
    found = numeric & (width > 1)
    if 1 < width < rows:
        unexplained = 1 / np.diag(np.linalg.inv(np.corrcoef(x[:, numeric].T) + 1e-9 * np.eye(width)))
        found[numeric] = unexplained * (rows - 1) / (rows - width) < LEAST_UNEXPLAINED
    return found
