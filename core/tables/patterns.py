"""Small questions about a column's values and a table's rows. NaN stands for a missing value throughout."""

import numpy as np

from core.arrays import Floats, Ints

ROWS_TO_JUDGE_BY = 2000


def present(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def sample_rows(count: int, at_most: int = ROWS_TO_JUDGE_BY) -> Ints:
    """At random, since every nth row of a sorted design can miss whole levels."""
    return np.arange(count) if count <= at_most else np.sort(np.random.default_rng(0).choice(count, at_most, False))


def row_labels(x: Floats) -> Ints:
    """The same number for identical rows of `x` (rows, columns), counting from 0 in order of first appearance."""
    keys = np.zeros(len(x), np.uint64)
    for values in x.T:
        bits = np.where(np.isnan(values), np.nan, values + 0.0).view(np.uint64)
        bits = (bits + np.uint64(1 << 15)) >> np.uint64(16)  # 0.1 + 0.2 is 0.3
        keys = (keys ^ bits) * np.uint64(0x9E3779B97F4A7C15)
        keys ^= keys >> np.uint64(29)
    return renumbered(keys)


def renumbered(keys: np.ndarray) -> Ints:
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]


def first_rows(labels: Ints) -> Ints:
    """For each label in rising order, the first row that has it."""
    return np.unique(labels, return_index=True)[1]


def ranks(values: Floats) -> Floats:
    """From -1 to 1, with ties averaged and 0 for a missing value."""
    known, order = ~np.isnan(values), np.zeros(len(values))
    _, level, counts = np.unique(values[known], return_inverse=True, return_counts=True)
    order[known] = ((2 * counts.cumsum() - counts) / max(1, len(level)) - 1)[level]
    return order


def persistence(values: Floats) -> float:
    """The correlation of each value's rank with the next row's."""
    order = ranks(present(values))
    return float(order[1:] @ order[:-1] / max(float(order @ order), 1e-12))


def is_sorted(values: Floats) -> bool:
    steps = np.diff(present(values))
    return bool((steps >= 0).all() or (steps <= 0).all())
