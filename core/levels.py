"""Whether an input was set at a few levels, and which they are. NaN stands for a missing value."""

import numpy as np

from core.arrays import Bools, Floats, Ints

MOST_LEVELS = 12
"""A factor has no more levels than this, unless every one of them occurs often."""
MOST_FREQUENT_LEVELS, OFTEN, RAREST = 36, 3, 12
"""It may then have so many, each in OFTEN rows, if the commonest has at most RAREST times the rows of any."""
CLEAR = 3
"""Levels occur within this factor as often as each other, and this many times as often as the values between."""
UNEVEN, DRAWN_AT_RANDOM = 0.2, 20
"""Balanced counts scatter by this share of their mean or, above so many rows a level, as random draws would."""


def on_level(values: Floats) -> Bools:
    """Which values are levels of a designed factor. A design may be followed by runs between its levels."""
    known = ~np.isnan(values)
    levels, counts = np.unique(values[known], return_counts=True)
    if len(levels) <= min(MOST_LEVELS, max(2, (known.sum() + 1) // 2)) or _are_even(counts):
        return known
    if len(levels) <= MOST_FREQUENT_LEVELS and counts.min() >= max(OFTEN, counts.max() / RAREST):
        return known
    common = counts >= max(OFTEN, counts.max() / CLEAR)
    # The peak of a rounded measurement has shoulders, and levels stand clear of everything else.
    clear = common.any() and counts[common].min() >= CLEAR * counts[~common].max(initial=0)
    if clear and 2 <= common.sum() <= MOST_LEVELS and 2 * counts[common].sum() >= known.sum():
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
    return _are_even(np.unique(values[~np.isnan(values)], return_counts=True)[1])


def _are_even(counts: Ints) -> bool:
    if len(counts) < 2 or counts.min() < 2:
        return False
    mean = counts.mean()
    return bool(counts.std() <= max(UNEVEN * mean, mean**0.5 * (mean > DRAWN_AT_RANDOM)))
