"""Orthogonal arrays from L4 to L125: every pairing of two factors' levels occurs equally often."""

import itertools
import math
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from core.arrays import Ints
from core.experiments.design.aliasing import choose_columns

MOST_RUNS = 125
THREE_BY_TWOS = "00000 00011 01101 01110 10100 10111 11000 11011 20101 20010 21001 21110"


def full_factorial(level_counts: Sequence[int]) -> Ints:
    """The first factor changes slowest."""
    return np.indices(level_counts).reshape(len(level_counts), -1).T


def orthogonal_array(level_counts: Sequence[int], runs: int) -> Ints | None:
    """An array of exactly this many runs, with a column for each factor and no run twice, if there is one."""
    if runs == math.prod(level_counts):
        return full_factorial(level_counts)
    holds_every_pair = all(runs % (a * b) == 0 for a, b in itertools.combinations(level_counts, 2))
    if not holds_every_pair or not sum(level_counts) - len(level_counts) < runs < math.prod(level_counts):
        return None
    for parent in _parents_of_size(runs, set(level_counts)):
        array = choose_columns(_pool(parent, set(level_counts)), level_counts)
        if array is not None and len(np.unique(array, axis=0)) == runs:
            return array
    return None


def arrays_that_fit(level_counts: Sequence[int]) -> Iterator[Ints]:
    """Smallest first."""
    arrays = (orthogonal_array(level_counts, runs) for runs in range(2, MOST_RUNS + 1))
    return (array for array in arrays if array is not None)


def arrays_with_repeated_levels(level_counts: Sequence[int]) -> Iterator[Ints]:
    """For mixtures that no balanced array holds: a factor with too few levels for its column uses some twice.

    Pairings then occur in proportion, which still keeps the factors' effects apart.
    """
    for width in range(max(level_counts), math.isqrt(MOST_RUNS) + 1):
        arrays = [array % level_counts for array in arrays_that_fit([width] * len(level_counts))]
        if arrays:
            yield from arrays
            return


@cache
def _parents() -> tuple[Ints, ...]:
    import pydoe

    listed = [np.asarray(pydoe.get_orthogonal_array(name)) for name in pydoe.list_orthogonal_arrays()]
    plackett_burman = [pydoe.pbdesign(runs - 1) > 0 for runs in (20, 24, 40, 48)]
    geometries = [_projective(prime, dimensions) for prime, dimensions in ((7, 2), (11, 2), (5, 3))]
    latin_squares = [_projective(side, 2)[:, :3] for side in (6, 8, 10)]
    mixed = np.array([list(run) for run in THREE_BY_TWOS.split()])
    return tuple(array.astype(int) for array in (*listed, *plackett_burman, *geometries, *latin_squares, mixed))


def _projective(prime: int, dimensions: int) -> Ints:
    """The Rao-Hamming array: a column for each linear combination of a full factorial's, up to a multiple."""
    points = full_factorial([prime] * dimensions)
    directions = [point[::-1] for point in points[1:] if point[np.flatnonzero(point)[0]] == 1]
    return points @ np.transpose(directions) % prime


def _parents_of_size(runs: int, wanted: set[int]) -> Iterator[Ints]:
    """Those listed, and then smaller ones repeated at each level of one more column."""
    yield from (parent for parent in _parents() if len(parent) == runs)
    for parent in _parents():
        copies, remainder = divmod(runs, len(parent))
        if not remainder and any(copies % count == 0 for count in wanted):
            yield np.column_stack([np.repeat(np.arange(copies), len(parent)), np.tile(parent, (copies, 1))])


def _pool(parent: Ints, wanted: set[int]) -> Ints:
    """The parent's columns, and those with a wanted number of levels that come of splitting one or merging two."""
    columns = [(column, int(column.max()) + 1) for column in parent.T]
    pool = list(parent.T)
    for count in sorted(wanted):
        for column, levels in columns:
            if levels > count and levels % count == 0:
                coarse, fine = column // (levels // count), column % count
                pool += [coarse, fine, (coarse + fine) % count] if levels == count**2 else [coarse, fine]
        pool += [a * n + b for (a, m), (b, n) in itertools.combinations(columns, 2) if m * n == count]
    return np.column_stack(pool)
