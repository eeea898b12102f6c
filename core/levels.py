"""Whether an input was set at a few levels, and which they are. NaN stands for a missing value."""

import numpy as np

from core.arrays import Bools, Floats

MOST_LEVELS = 12
"""A factor has no more levels than this, unless every one of them occurs often."""


def on_level(values: Floats) -> Bools:
    """Which values are levels of a designed factor. A design may be followed by runs between its levels."""
    known = ~np.isnan(values)
    levels, counts = np.unique(values[known], return_counts=True)
    if len(levels) <= min(MOST_LEVELS, max(2, (known.sum() + 1) // 2)) or is_balanced(values):
        return known
    if len(levels) <= 3 * MOST_LEVELS and counts.min() >= max(3, counts.max() / 12):
        return known
    common = counts >= max(3, counts.max() / 3)
    # The peak of a rounded measurement has shoulders, and levels stand clear of everything else.
    clear = common.any() and counts[common].min() >= 3 * counts[~common].max(initial=0)
    if clear and 2 <= common.sum() <= MOST_LEVELS and counts[common].sum() >= 0.5 * known.sum():
        return np.isin(values, levels[common])
    return np.zeros(len(values), bool)


def has_levels(values: Floats) -> bool:
    return bool(on_level(values).any())


def few_levels(values: Floats) -> Floats:
    """The levels in rising order. Empty if there are none, only one, or so many that no gap between them matters."""
    levels = np.unique(values[on_level(values)])
    return levels if 2 <= len(levels) <= MOST_LEVELS else levels[:0]


def is_counted(values: Floats) -> bool:
    """A flag (0, 1), a count or a level's number (1, 2, 3): nothing lies between its values."""
    levels = few_levels(values)
    return bool(len(levels) and levels[0] in (0, 1) and (np.diff(levels) == 1).all() and np.isin(values, levels).all())


def is_balanced(values: Floats) -> bool:
    """Every value occurs about as often as every other, and more than once."""
    counts = np.unique(values[~np.isnan(values)], return_counts=True)[1]
    mean = counts.mean() if len(counts) else 0
    return bool(
        len(counts) > 1 and mean >= 2 and counts.min() > 1 and counts.std() <= max(0.2 * mean, mean**0.5 * (mean > 20))
    )
