"""Replicates beside readings, such as the room's humidity, which differ from run to run although nobody set them."""

from itertools import combinations

import numpy as np

from core.arrays import Floats, Ints
from core.levels import has_levels, is_counted
from core.tables.near_copies import FEWEST_ROWS, FEWEST_SETTINGS, near_copies
from core.tables.patterns import first_rows, present, row_labels, sample_rows
from core.tables.run_order import standardised

FEWEST_CELLS = 8
"""Models cannot be tested on fewer groups, and so small a grid leaves nothing to remember."""
MOST_FACTOR_LEVELS = 5
"""As in a central composite design."""
MOST_RUNS = 12
"""A setting has at most so many runs, or as many as there are settings. More make a class of rows, like a material."""
FEWEST_REPLICATED, CROWD = 3, 3
"""So many settings are replicated, none over CROWD times as often as usual, unlike a corner where runs pile up."""
MOST_LEFT = 0.9
"""Settings are at most this share of the rows. A few rows agree by chance, and flatter no score."""
OVER_CHANCE, FEWEST_PAIRS = 2, 6
"""Inputs repeat together in so many pairs of rows beyond this many times what their own values would give."""
MOSTLY = 0.6
"""Of those pairs. A reading of only two values agrees in half."""
EVEN = 0.3
"""Planned numbers of runs have a variance under this share of their mean. Chance gives about 1."""
CROSSED = 0.02
"""A swept input repeats within a setting so seldom that a reading would do so with only this chance."""
MOST, NEARLY_ALL, ALL = 0.5, 0.8, 0.97
"""The share of the target's variance that the settings must explain: the more, the less the inputs alone prove."""
FAR_FEWER = 0.75
"""Without a reading, near-replicates form under this share of the settings. Without any input, a few rows join."""
MOST_ROWS_SEARCHED, MOST_SUBSETS = 500, 21
"""Near-replicates are sought without each input and each pair of inputs in turn, which only a small table affords."""


def replicated_inputs(x: Floats, y: Floats) -> list[int]:
    """The columns of `x` (rows, inputs) in which rows are replicates, whatever the others hold. Usually none."""
    if len(x) < FEWEST_ROWS or x.shape[1] < 2:
        return []
    # A copy of a row repeats in every input, and says nothing about any.
    distinct = first_rows(row_labels(np.column_stack([x, y])))
    x, y = x[distinct], y[distinct]
    sample = x[sample_rows(len(x))]
    codes = np.column_stack([row_labels(values[:, None]) for values in sample.T])
    factors = [place for place, values in enumerate(sample.T) if _is_factor(values)]
    if together := _repeating_together(codes):
        # Settings that were picked one by one need no more proof than results that agree.
        if not set(together) & set(factors) and _are_replicates(row_labels(x[:, together]), y, ALL):
            return together
        together = _with_swept(x, [*together, *factors])
        if _are_replicates(row_labels(x[:, together]), y, MOST):
            return together
    if grid := _grid(x, codes):
        cells = row_labels(x[:, grid := _with_swept(x, [*grid, *factors])])
        if cells.max() + 1 >= FEWEST_CELLS and _can_be_remembered(cells, x, y):
            return grid
    return _nearly_repeating(x, y)


def _is_factor(values: Floats) -> bool:
    """A few levels, other than the neighbouring whole numbers of a coarse reading such as 20, 21 and 22 degrees."""
    levels = np.unique(present(values))
    return len(levels) <= MOST_FACTOR_LEVELS and not (len(levels) > 1 and levels[0] >= 10 and max(np.diff(levels)) <= 1)


def _pairs(labels: np.ndarray) -> int:
    """How many pairs of rows have the same label."""
    counts = np.unique(labels, return_counts=True)[1]
    return int(counts @ (counts - 1)) // 2


def _are_replicates(settings: Ints, y: Floats, share: float) -> bool:
    counts = np.bincount(settings)
    if not FEWEST_SETTINGS <= len(counts) <= min(MOST_LEFT * len(y), len(y) - FEWEST_PAIRS):
        return False
    usual = np.median(runs) if len(runs := counts[counts > 1]) >= FEWEST_REPLICATED else 0
    if counts.max() > min(max(MOST_RUNS, len(counts)), CROWD * usual):
        return False
    return bool(_pure_error(settings, y) < (1 - share) * y.var(ddof=1))


def _pure_error(settings: Ints, y: Floats) -> float:
    """The variance within the settings."""
    scatter = y - (np.bincount(settings, y) / np.bincount(settings))[settings]
    return float(scatter @ scatter / (len(y) - settings.max() - 1))


def _can_be_remembered(settings: Ints, x: Floats, y: Floats) -> bool:
    """Where inputs may agree by design or by chance, results must agree far better than a plane explains."""
    if not _are_replicates(settings, y, NEARLY_ALL):
        return False
    rows = sample_rows(len(y))
    terms = np.column_stack([np.ones(len(rows)), standardised(x[rows])])
    misses = y[rows] - terms @ np.linalg.lstsq(terms, y[rows])[0]
    return bool(_pure_error(settings, y) < (1 - MOST) * (misses @ misses) / max(len(rows) - terms.shape[1], 1))


def _repeating_together(codes: Ints) -> list[int]:
    """Drops the input that parts the most rows, again and again, and keeps the set that repeats most beyond chance."""
    all_pairs = len(codes) * (len(codes) - 1) / 2
    chances = np.array([_pairs(column) for column in codes.T]) / max(all_pairs, 1)
    # The sum of these over any inputs is the same for the rows that agree in them.
    keys = np.take_along_axis(np.random.default_rng(0).integers(2**63, size=codes.shape, dtype=np.uint64), codes, 0)
    kept, best, most = np.flatnonzero(chances * all_pairs >= FEWEST_PAIRS), [], FEWEST_PAIRS - 1.0
    while len(kept) > 1:
        key = keys[:, kept].sum(axis=1)
        if (excess := _pairs(key) - OVER_CHANCE * all_pairs * chances[kept].prod()) > most:
            best, most = kept.tolist(), excess
        order = np.lexsort([chances[kept], [-_pairs(key - keys[:, place]) for place in kept]])
        kept = np.delete(kept, order[: max(1, len(kept) // 10)])
    # An input that mostly repeats with them was set too, as are the other parts of a recipe.
    key = keys[:, best].sum(axis=1)
    agreeing = np.array([_pairs(key + column) for column in keys.T]) / max(_pairs(key), 1)
    along = np.flatnonzero(agreeing > np.maximum(MOSTLY, OVER_CHANCE * chances)).tolist()
    return sorted({*best, *along}) if best else []


def _with_swept(x: Floats, inputs: list[int]) -> list[int]:
    """An input that goes through its levels at each setting was set too."""
    from scipy.special import bdtr

    pairs, all_pairs = _pairs(row_labels(x[:, inputs])), len(x) * (len(x) - 1) / 2

    def is_swept(place: int) -> bool:
        chance = _pairs(row_labels(x[:, [place]])) / all_pairs
        return bool(bdtr(_pairs(row_labels(x[:, [*inputs, place]])), pairs, chance) < CROSSED)

    return [place for place in range(x.shape[1]) if place in inputs or is_swept(place)]


def _unevenness(labels: Ints) -> float:
    counts = np.bincount(labels)
    return float(counts.var() / counts.mean())


def _grid(x: Floats, codes: Ints) -> list[int]:
    """The most inputs whose levels cross in cells of about equally many runs. Labels alone make no grid."""
    levelled = [place for place, column in enumerate(codes.T) if has_levels(column.astype(float))]
    levelled.sort(key=lambda place: _unevenness(codes[:, place]))
    for count in range(min(len(levelled), x.shape[1] - 1, int(np.log2(len(x)))), 0, -1):
        cells = row_labels(x[:, levelled[:count]])
        if np.median(np.bincount(cells)) >= 2 and _unevenness(cells) < EVEN:
            return [] if all(is_counted(x[:, place]) for place in levelled[:count]) else levelled[:count]
    return []


def _nearly_repeating(x: Floats, y: Floats) -> list[int]:
    """Where the set inputs were measured too."""
    if len(x) > MOST_ROWS_SEARCHED:
        return []
    measured = [place for place, values in enumerate(x.T) if not has_levels(values)]
    readings = [each for count in (1, 2) if count < len(measured) for each in combinations(measured, count)]
    found = near_copies(x[first_rows(row_labels(x))]) if readings else None
    best, fewest = [], len(x) if found is None else int(found.max())
    for left_out in readings[:MOST_SUBSETS]:
        inputs = [place for place in range(x.shape[1]) if place not in left_out]
        settings = row_labels(x[:, inputs])
        near = near_copies(x[first_rows(settings)][:, inputs])
        if near is not None and near.max() < FAR_FEWER * fewest and _can_be_remembered(near[settings], x, y):
            best, fewest = inputs, int(near.max())
    return best
