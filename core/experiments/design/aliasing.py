"""Choosing the columns of a balanced array that mix factors up with interactions least.

Arrays are (runs, columns) of level numbers from 0.
"""

from collections.abc import Sequence

import numpy as np

from core.arrays import Bools, Floats, Ints

# Aliasing among t columns shows in the t-th power of the places in which two runs agree (moment aberration).
POWERS = np.array([3, 4, 5])[:, None]


def balanced_against(column: Ints, others: Ints) -> Bools:
    """For each of `others`, whether every pairing of its levels with the column's occurs equally often."""
    width = others.max(axis=0) + 1
    cells = (column.max() + 1) * width
    stride = cells.max()
    pairings = column[:, None] * width + others + stride * np.arange(others.shape[1])
    counts = np.bincount(pairings.ravel(), minlength=stride * others.shape[1]).reshape(-1, stride)
    return counts.max(axis=1) * cells == len(column)


def choose_columns(pool: Ints, level_counts: Sequence[int]) -> Ints | None:
    """A column of `pool` for each factor, balanced in pairs, or None if the pool cannot hold them."""
    first, second = np.triu_indices(len(pool), 1)
    agreements = (pool[first] == pool[second]).T.astype(float)
    # Avoiding the higher orders early can use up the columns that avoid the lower ones later, so try each depth.
    attempts = [_choose_greedily(pool, agreements, level_counts, depth) for depth in range(len(POWERS) + 1)]
    complete = [chosen for chosen in attempts if chosen is not None]
    if not complete:
        return None
    return pool[:, min(complete, key=lambda chosen: tuple((agreements[chosen].sum(axis=0) ** POWERS).sum(axis=1)))]


def _choose_greedily(pool: Ints, agreements: Floats, level_counts: Sequence[int], depth: int) -> list[int] | None:
    pool_levels = pool.max(axis=0) + 1
    free = np.ones(pool.shape[1], dtype=bool)
    agreed = np.zeros(agreements.shape[1])
    chosen = [0] * len(level_counts)
    for factor in sorted(range(len(level_counts)), key=lambda factor: -level_counts[factor]):
        candidates = np.flatnonzero(free & (pool_levels == level_counts[factor]))
        if not len(candidates):
            return None
        growth = ((agreed + 1) ** POWERS[:depth] - agreed ** POWERS[:depth]) @ agreements[candidates].T
        chosen[factor] = best = candidates[np.lexsort([candidates, *growth[::-1]])[0]]
        agreed += agreements[best]
        free &= balanced_against(pool[:, best], pool)
    return chosen


def resolution(signs: Ints) -> int:
    """Of a regular two-level design coded -1 and 1: 3, 4, or 5 for five and higher."""
    first, second = np.triu_indices(signs.shape[1], 1)
    products = (signs[:, first] * signs[:, second]).astype(float)
    if (signs.T @ products).any():
        return 3
    return 4 if np.triu(products.T @ products, 1).any() else 5
