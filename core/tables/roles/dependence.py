"""Whether one column follows others."""

from collections.abc import Sequence

import numpy as np

from core.arrays import Floats
from core.tables.patterns import persistence
from core.tables.roles.marks import MOST_COMPARED, Sample

MOST_ROWS, MOST_INTERACTING = 500, 8
CLOSER, CLOSELY = 0.7, 0.75
"""An explanation is clearly better if it leaves only CLOSER of the rest. One that explains CLOSELY is nearly all."""
FEWEST_ROWS, LEAST_CHANCE = 6, 0.15
"""Chance is taken to explain so many rows' worth of a column, and at least this share."""
DRIFTING_REST, SHORT_LOG = 0.4, 30
"""Residuals drift above this serial correlation, less SHORT_LOG over the rows: a fit to few rows absorbs more."""
RIDGE = 0.05
"""It keeps a fit possible where columns repeat each other."""
FEWEST_EQUAL, FEWEST_IN_ORDER, FEWEST_VARYING, VALUES_A_CLASS = 5, 12, 3, 3
"""A function takes so many distinct values that are equal, or else in order, and so many rows off its commonest value.
Sorted into classes, it takes so many values to a class. Less could be chance."""


def chance(column: Sample) -> float:
    """What other columns may seem to explain of it."""
    return max(LEAST_CHANCE, FEWEST_ROWS / max(FEWEST_ROWS + 1, column.count))


def acts_on(result: Sample, column: Sample, inputs: Sequence[Sample]) -> bool:
    return 1 - explained(result, [*inputs, column]) < CLOSER * (1 - explained(result, inputs))


def explained(column: Sample, by: Sequence[Sample]) -> float:
    """The share of the variance of its ranks that a quadratic in other columns predicts, leaving one row out."""
    known = np.flatnonzero(~np.isnan(column.values))[:: 1 + column.count // MOST_ROWS]
    by = [other for other in by if other is not column][-MOST_COMPARED:]
    if not by or column.count < FEWEST_ROWS:
        return 0.0
    y, x = column.ranks[known], np.column_stack([other.ranks[known] for other in by])
    bases = [x, np.hstack([x, x**2])]
    if 1 < len(by) <= MOST_INTERACTING:
        first, second = np.triu_indices(len(by))
        bases.append(np.hstack([x, x[:, first] * x[:, second]]))
    fits = [_fit(y, basis) for basis in bases]
    # The columns of a log seem to follow each other just because they drift. Then what is left over drifts too.
    drifting = column.drifts and any(other.drifts for other in by)
    if drifting and persistence(fits[1][1]) > DRIFTING_REST - SHORT_LOG / len(y):
        fits = [_fit(np.diff(y), np.diff(basis, axis=0)) for basis in bases]
    return max(0.0, *(share for share, _ in fits))


def _fit(y: Floats, basis: Floats) -> tuple[float, Floats]:
    centred = basis - basis.mean(axis=0)
    solved = centred @ np.linalg.inv(centred.T @ centred + RIDGE * np.eye(basis.shape[1]))
    leverage = np.einsum("ij,ij->i", solved, centred) + 1 / len(y)
    residuals = (y - solved @ (centred.T @ y)) / np.maximum(1 - leverage, 1e-6)
    return 1 - float(residuals @ residuals) / max(float(y @ y), 1e-12), residuals


def is_function(column: Sample, of: Sample) -> bool:
    """The other on another scale, or sorted into classes. No measurement keeps many rows in such perfect order."""
    values, y = column.values[both := ~np.isnan(column.values + of.values)], of.values[both]
    counts = np.unique(values, return_counts=True)[1]
    fewest = FEWEST_EQUAL if np.array_equal(values, y) else FEWEST_IN_ORDER
    if len(y) - counts.max(initial=0) < FEWEST_VARYING or len(np.unique(y)) < fewest:
        return False
    classes = column.stepped and VALUES_A_CLASS * len(counts) <= len(np.unique(y))
    steps = [np.diff(signed[np.lexsort((signed, y))]) for signed in (values, -values)]
    return any(np.count_nonzero(s) == len(counts) - 1 if classes else (s >= 0).all() for s in steps)
