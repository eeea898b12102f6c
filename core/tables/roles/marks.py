"""The marks that being set leaves in a column's values. NaN stands for a missing value."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from core.arrays import Bools, Floats
from core.levels import MOST_LEVELS, OFTEN, has_levels, is_balanced, on_level
from core.tables.cleaning.typos import find_typos
from core.tables.patterns import first_rows, persistence, present, ranks, row_labels, sample_rows
from core.tables.roles.unusable import is_whole
from core.tables.roles.vocabulary import sounds_like
from core.tables.table import Column, Kind, Table

SWEPT, STRATIFIED, FLAT = 0.1, 0.55, 1.7
"""Limits to `_unevenness`: of equal steps, of a Latin hypercube or Sobol sequence, and of uniform random numbers."""
LATIN = 1.7
"""Over the root of the number of runs, the most unevenness of a hypercube that is whole."""
COPIED = 0.7
"""How often, beyond chance, a property of a lot agrees between a row and the row most like it."""
NEARLY_AS_COPIED = 0.15
"""It must also agree within this of the column that agrees third best."""
MOST_COMPARED = 30
"""A column is compared with so many others at most, which keeps a wide table quick."""
FEW_VALUES, SHORT_TABLE = 5, 20
"""With about so few values, or rows, a pattern may well be chance."""
MOST_STEPPED, MOST_REGULAR = 0.9, 0.6
"""Distinct values over rows: the most for a column on levels, and for one on regular levels."""
FEWEST_DRIFTING, DRIFTING = 30, 0.5
"""Over more rows than this, a higher serial correlation is a drift."""
FEW_DISTINCT = 0.75
"""Where a smaller share of the rows are distinct, the others are copies."""
UNCROSSED, REPEATS, LOT_REPEATS = 1.2, 5, 1.5
"""Columns change together if they have under UNCROSSED times as many combinations as the finest has levels, each in so
many rows: for a design's factors, and for the properties of lots."""
CLEAR_OF_ZERO = 4
"""A 0 marks failed runs if the other values lie within this factor of each other."""
AT_BASE = 0.25
"""The least share of the runs in which a factor that is varied in turn has its base setting."""
SUMMING_ROWS, OFF_TOTAL, OFF_SPREAD = 0.8, 0.011, 0.2
"""In this share of the rows, parts miss their total by under these shares of it, and of the steadiest part's spread."""
RECIPE_VARIANCE, ROWS_A_PART, THIRD_WEIGHT = 0.1, 3, 0.65
"""A recipe's weighted sum of standardised parts has under half this variance, over so many rows for each part, and its
third largest weight is above this share of the largest."""
ROUNDING = 1e-9
"""A variance or a weight below this is 0, whichever sign the computer's rounding gave it."""


@dataclass(eq=False)
class Sample:
    """A column on distinct rows that are few enough to judge at once."""

    column: Column
    category: bool
    values: Floats

    def __post_init__(self) -> None:
        values = self.values
        self.regular = _is_regular(values, self.category)
        if not self.category and not self.regular and (kept := _without_strays(values)) is not values:
            values, self.values, self.regular = kept, kept, _is_regular(kept, False)
        self.ranks, self.count, self.levels = ranks(values), len(present(values)), len(np.unique(present(values)))
        self.stepped = self.category or (self.levels < MOST_STEPPED * self.count and has_levels(values))
        self.counts = self.stepped and not self.category and is_whole(values) and np.nanmin(values) in (0, 1)
        """It could be a flag, a count or a rating."""
        self.unevenness = np.inf if self.category else _unevenness(values)
        self.drifts = self.count > FEWEST_DRIFTING and not self.regular and persistence(values) > DRIFTING
        self.header, self.sound = self.column.header, sounds_like(self.column.name, self.column.unit)


def sample_columns(table: Table, kinds: dict[str, Kind], headers: Sequence[str]) -> list[Sample]:
    rows = sample_rows(table.row_count)
    x = np.array([table.column(header).values(kinds[header])[rows] for header in headers]).reshape(-1, len(rows))
    distinct = first_rows(row_labels(x.T))
    # Rows that were entered twice would seem to follow each other. A replicate that agrees by chance is no copy.
    x = x[:, distinct] if len(distinct) < FEW_DISTINCT * len(rows) else x
    return [Sample(table.column(h), kinds[h] != "number", values) for h, values in zip(headers, x, strict=True)]


def find_planned(columns: Sequence[Sample], mixture: bool) -> list[Sample]:
    """On regular levels, swept, spread as in a Latin hypercube, or varied one at a time."""
    regular = [column for column in columns if column.regular]
    # In a short table on levels or of a mixture, two responses may be even by chance.
    even = [
        c
        for c in columns
        if not c.stepped and c.unevenness < STRATIFIED and (c.count > SHORT_TABLE or not (regular[1:] or mixture))
    ]
    limit = STRATIFIED if even[1:] else SWEPT
    marked = [*_varied_in_turn(columns), *(() if change_together(regular) else regular)]
    return [column for column in columns if column in marked or (not column.stepped and column.unevenness < limit)]


def change_together(columns: Sequence[Sample], repeats: float = REPEATS) -> bool:
    """One column's value gives the others', each time in more than `repeats` rows. A design crosses its factors."""
    most = max((column.levels for column in columns), default=0)
    joint = row_labels(np.column_stack([column.values for column in columns])).max() + 1 if columns[1:] else 0
    return bool(0 < joint < min(UNCROSSED * most, len(columns[0].values) / repeats))


def _without_strays(values: Floats) -> Floats:
    """Without a gross typo, and without the -1 or 0 of failed runs."""
    levels, counts = np.unique(present(values), return_counts=True)
    values = np.where(typos, np.nan, values) if (typos := find_typos(values)).any() else values
    failed = len(levels) > FEW_VALUES and levels[0] <= 0 < levels[1] and counts[0] > 1 and levels[0] % 1 == 0
    failed = failed and (levels[0] < 0 or CLEAR_OF_ZERO * levels[1] > levels[-1])
    return np.where(values == levels[0], np.nan, values) if failed and not has_levels(values) else values


def _is_regular(values: Floats, words: bool) -> bool:
    """Its levels occur equally often or symmetrically, whatever runs were added between them."""
    if len(np.unique(values)) > MOST_REGULAR * len(values) + 1:
        return False
    counts = np.unique(values := values[on_level(values)], return_counts=True)[1]
    # Words have no order, so any of three may be the middle.
    mirrored = len(counts) > 2 and ((counts == counts[::-1]).all() or (words and len(set(counts)) < len(counts) == 3))
    return 1 < len(counts) <= MOST_LEVELS and bool(mirrored or is_balanced(values))


def _unevenness(values: Floats) -> float:
    """How far the sorted values lie from equal steps or ratios. Uniform random numbers give about 1."""
    known = np.unique(present(values)) if is_balanced(values) else np.sort(present(values))
    if len(known) <= FEW_VALUES or known[0] == known[-1]:
        return np.inf
    scales = [known, np.log(known)] if known[0] > 0 else [known]
    straight = max(np.corrcoef(np.arange(len(known)), scale)[0, 1] for scale in scales)
    return float(np.sqrt(max(0, 1 - straight**2) * len(known) * 15 / 12))


def _varied_in_turn(columns: Sequence[Sample]) -> list[Sample]:
    """Each run leaves a base setting in one column at most, and most runs do."""
    moved, factors = dict[Sample, Bools](), list[Sample]()
    for column in columns[:MOST_COMPARED]:
        levels, counts = np.unique(present(column.values), return_counts=True)
        if len(levels) > 2 and counts.max() >= max(OFTEN, AT_BASE * counts.sum()):
            moved[column] = np.abs(column.values - levels[counts.argmax()]) > 0
    for column in sorted(moved, key=lambda column: moved[column].sum()):
        factors += [] if any((moved[column] & moved[other]).any() for other in factors) else [column]
    return factors if factors[1:] and np.any([moved[column] for column in factors], axis=0).mean() > 0.5 else []


def find_sums(columns: Sequence[Sample]) -> list[list[Sample]]:
    """Neighbours that add up to a constant in nearly every row: a mixture's parts, or a product's sieve fractions."""
    numeric = [column for column in columns if not column.category and column.count >= FEW_VALUES]
    x, sums = (
        np.nan_to_num([column.values[sample_rows(len(column.values), 100)] for column in numeric]),
        list[list[Sample]](),
    )
    for start in (start for start in range(len(numeric) - 2) if not sums or numeric[start] not in sums[-1]):
        parts = x[start : start + MOST_COMPARED // 2]
        totals = parts.cumsum(axis=0)
        whole = np.median(totals, axis=1)
        off = np.sort(np.abs(totals - whole[:, None]))[:, int(SUMMING_ROWS * x.shape[1])]
        ends = np.flatnonzero((off < OFF_TOTAL * whole) & (off < OFF_SPREAD * np.minimum.accumulate(parts.std(axis=1))))
        sums += [numeric[start : start + end + 1] for end in ends[ends > 1][:1]]
    return sums


def find_recipe(columns: Sequence[Sample]) -> list[Sample]:
    """The first columns, if more of one means less of the others: a weighted sum, such as the volume, hardly varies."""
    recipe, least = list[Sample](), RECIPE_VARIANCE
    for end in range(3, min(len(columns), MOST_LEVELS) + 1):
        x = np.column_stack([column.values for column in columns[:end]])
        x = x[~np.isnan(x).any(axis=1)]
        if (
            len(x) < ROWS_A_PART * end
            or x.min() < 0
            or not np.ptp(x, axis=0).all()
            or all(c.drifts for c in columns[:end])
        ):
            break
        variances, directions = np.linalg.eigh(np.corrcoef(x.T))
        weights = directions[:, 0] * np.sign(directions[-1, 0])
        # A result that falls with every input outweighs them all.
        if variances[0] < least / 2 and weights.min() > ROUNDING and np.sort(weights)[-3] > THIRD_WEIGHT * weights[-1]:
            recipe, least = list(columns[:end]), variances[0]
        if variances[0] < ROUNDING:
            break
    return recipe


def find_copied(columns: Sequence[Sample]) -> list[Sample]:
    """The properties of lots, which are copied into every row that used them. A result is measured anew each time."""
    x = np.array([column.values for column in columns])
    rows = sample_rows(x.shape[1], 100)
    shared = sum((values[rows, None] == values for values in x[: 3 * MOST_COMPARED]), np.zeros((len(rows), 1), np.int8))
    shared[np.arange(len(rows)), rows] = -1
    chance = (x != x[:, np.random.default_rng(0).permutation(x.shape[1])]).mean(axis=1)
    agreement = 1 - (np.abs(x[:, rows] - x[:, shared.argmax(axis=1)]) > 0).mean(axis=1) / np.maximum(chance, 1e-9)
    best = np.sort(agreement)[-min(3, len(x))]
    copied = [
        column for column, kappa in zip(columns, agreement, strict=True) if kappa > max(COPIED, best - NEARLY_AS_COPIED)
    ]
    # Coarse readings agree by chance too, but one does not give another.
    fine = sorted((c for c in copied if c.levels >= FEW_VALUES), key=lambda column: -column.levels)[:MOST_LEVELS]
    return copied if copied[2:] and any(change_together(pair, LOT_REPEATS) for pair in combinations(fine, 2)) else []
