"""The structure of a table of runs: its centre runs, and the balanced design in it, if there is one."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats
from core.levels import few_levels
from core.tables.patterns import row_labels

MOST_REPEATS = 5
"""A value that more runs have is a level."""
LEAST_ON_LEVELS = 2 / 3
"""Confirmation runs and added designs may lie off the levels, but most runs of a designed table do not."""


@dataclass(frozen=True, eq=False)
class Centre:
    """Runs in the middle of factors that otherwise have two levels. They show curvature, but not whose it is."""

    runs: Bools
    columns: tuple[int, ...]


def is_set_at_levels(values: Floats) -> bool:
    return bool(np.isin(values, few_levels(values)).all())


def shared_values(values: Floats, settings: Floats) -> Floats:
    """The values that occur in more than one setting, if most runs have them. `settings` has each setting's value."""
    shared = _repeated(settings)
    return shared if np.isin(values, shared).mean() >= LEAST_ON_LEVELS else shared[:0]


def distinct_settings(x: Floats) -> Floats:
    return x[np.unique(row_labels(x), return_index=True)[1]]


def find_centre(x: Floats, numeric: Sequence[int]) -> Centre | None:
    """`x` is (runs, factors), and `numeric` the columns that have a middle."""
    graded = [column for column in numeric if len(np.unique(x[:, column])) > 2]
    values = x[:, graded]
    middle = (values.max(axis=0) + values.min(axis=0)) / 2
    runs = (np.abs(values - middle) < np.ptp(values, axis=0) / 4).all(axis=1)
    if len(graded) < 2 or not runs.any():
        return None
    others, settings = x[~runs], distinct_settings(x[~runs])
    centred = []
    for column in graded:
        ends = shared_values(others[:, column], settings[:, column])
        if len(ends) == 2 and ends[0] < x[runs, column].min() and x[runs, column].max() < ends[1]:
            centred.append(column)
    return Centre(runs, tuple(centred)) if len(centred) > 1 else None


def balanced_runs(x: Floats, numeric: Sequence[int], centre: Centre | None) -> Bools | None:
    """The runs whose plain means can be compared: all, or all but a few that lie off the levels. None if none can.

    `x` is (runs, factors and blocks).
    """
    if centre is None:
        return _orthogonal_runs(x, numeric)
    if (corners := _orthogonal_runs(x[~centre.runs], numeric)) is None:
        return None
    runs = centre.runs.copy()
    runs[~centre.runs] = corners
    rest = np.column_stack([np.delete(x, centre.columns, axis=1), centre.runs])[runs]
    return runs if is_orthogonal(rest, ()) else None


def _orthogonal_runs(x: Floats, numeric: Sequence[int]) -> Bools | None:
    if not np.ptp(x, axis=0).all():
        return None
    if is_orthogonal(x, numeric):
        return np.ones(len(x), bool)
    if x.shape[1] == 1:
        return None
    settings = distinct_settings(x)
    rare, odd = np.zeros((2, *x.shape), bool)
    for column in numeric:
        values = x[:, column]
        _, level, runs = np.unique(values, return_inverse=True, return_counts=True)
        lone = ~np.isin(values, _repeated(settings[:, column]))
        between = is_set_at_levels(values) & _breaks_the_spacing(values)
        rare[:, column] = ((2 * runs[level] <= runs.max()) | (lone & between)) & (runs[level] <= MOST_REPEATS)
        odd[:, column] = lone | between
    # Several runs that share an end value, and stray in nothing else, are a level that is not finished yet.
    unfinished = rare.sum(axis=1).max() == 1 and not (rare & odd).any()
    common = ~rare.any(axis=1)
    if unfinished or common.mean() < LEAST_ON_LEVELS or not np.ptp(x[common], axis=0).all():
        return None
    return common if is_orthogonal(x[common], numeric) else None


def _repeated(values: Floats) -> Floats:
    found, counts = np.unique(values, return_counts=True)
    return found[counts > 1]


def is_orthogonal(x: Floats, numeric: Sequence[int]) -> bool:
    """Whether each level of a column meets every other column's levels in the same proportions."""
    if not all(is_set_at_levels(x[:, column]) for column in numeric):
        return False
    codes = [np.unique(column, return_inverse=True)[1] for column in x.T]
    for first, second in itertools.combinations(codes, 2):
        expected = np.outer(np.bincount(first), np.bincount(second))
        met = np.bincount(first * expected.shape[1] + second, minlength=expected.size)
        if not np.array_equal(met * len(x), expected.ravel()):
            return False
    return True


def is_evenly_spaced(levels: Floats) -> bool:
    gaps = np.diff(levels)
    return np.allclose(gaps, gaps[0], rtol=0.02, atol=0)


def _breaks_the_spacing(values: Floats) -> Bools:
    """Whether each value lies inside the range, where the values are not evenly spaced."""
    return (values > values.min()) & (values < values.max()) & (not is_evenly_spaced(np.unique(values)))
