"""Where a table's rows went when it was read again. They are known by their content, since files get sorted."""

import numpy as np
from numpy.typing import NDArray

from core.arrays import Bools, Ints
from core.tables.making import joined
from core.tables.patterns import row_labels
from core.tables.roles.plan import run_sheet_plan
from core.tables.table import Column, Table

GONE = -1
MOST_PATTERNS = 50
"""Of empty cells. Each takes a pass over the table, and a table that is being filled in has only a few."""
Keys = NDArray[np.uint64]


def follow_rows(old: Table, new: Table) -> Ints:
    """(old rows,): each one's row in `new`, which has no edits, or GONE."""
    position = np.full(old.row_count, GONE)
    headers = [header for header in old.headers if header in new.headers]
    if not headers:
        return position
    cells = np.column_stack([_cell_keys(old.original(h), old.column(h), new.column(h)) for h in headers])
    read, typed, now = np.split(cells, [old.row_count, 2 * old.row_count])
    read_keys, typed_keys, keys = read.sum(axis=1), typed.sum(axis=1), now.sum(axis=1)
    edited = np.any([np.zeros(old.row_count, bool), *old.edited.values()], axis=0)
    added = np.arange(old.row_count) >= old.row_count - old.added_rows
    free = np.ones(new.row_count, bool)

    def pair(before: Keys, after: Keys, among: Bools) -> None:
        """Equal rows are paired in their order."""
        rows, places = np.flatnonzero(among & (position == GONE)), np.flatnonzero(free)
        if len(rows) and len(places):
            _, found, at = np.intersect1d(_numbered(before[rows]), _numbered(after[places]), True, True)
            position[rows[found]], free[places[at]] = places[at], False

    # The user has made the same edit in the file.
    pair(typed_keys, keys, edited & (_count(typed_keys, keys) > _count(typed_keys, read_keys[~added])))
    # Where one of several equal rows has changed, the others are most likely those that stand where they stood.
    fewer = _count(read_keys, keys) < _count(read_keys, read_keys[~added])
    pair(read_keys + _mixed(np.arange(len(read))), keys + _mixed(np.arange(len(now))), fewer & ~added)
    for among in (~added & ~(edited & fewer), ~added, added):
        pair(read_keys, keys, among)
    # Empty cells, such as a result, may have been filled in since.
    for before, among in ((read, np.ones_like(edited)), (typed, edited)):
        left = np.flatnonzero(among & (position == GONE))
        patterns = row_labels((before[left] != 0).astype(float))
        for pattern in np.argsort(-np.bincount(patterns), kind="stable")[:MOST_PATTERNS]:
            rows = left[patterns == pattern]
            if (filled := before[rows[0]] != 0).any() and not filled.all():
                pair(before.sum(axis=1), now[:, filled].sum(axis=1), np.isin(np.arange(len(before)), rows))
    # A run that was waiting here has been made, though not quite as planned.
    if run_sheet_plan(old).factors and headers[0] == old.headers[0]:
        pair(read[:, 0], now[:, 0], added & ~edited & (read[:, 0] != 0))
    edited &= ~added
    # An edited row of the file may differ in one cell, if its other cells tell it from every other row.
    for index in range(len(headers)):
        if (edited & (position == GONE)).any():
            rest, rest_now = read_keys - read[:, index], keys - now[:, index]
            pair(rest, rest_now, edited & (rest != 0) & (_count(rest, rest) == 1) & (_count(rest, rest_now) == 1))
    return position


def _cell_keys(*parts: Column) -> Keys:
    """The same for cells of the same value, and 0 for no value. Their sum over a row's cells stands for the row."""
    column = joined(parts)
    values = column.values(column.kind) + 0.0
    bits = (values.view(np.uint64) + np.uint64(1 << 15)) >> np.uint64(16)  # 0.1 + 0.2 is 0.3
    salt = np.uint64(hash(column.header) % 2**64)
    return np.where(np.isnan(values), np.uint64(0), _mixed(_mixed(bits) ^ salt))


def _mixed(values: np.ndarray) -> Keys:
    """The output function of SplitMix64."""
    keys = values.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))


def _numbered(keys: Keys) -> Keys:
    """Distinct keys: one for the first occurrence of a key, another for its second, and so on."""
    order = np.argsort(keys, kind="stable")
    occurrence = np.empty(len(keys), int)
    occurrence[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return _mixed(keys) + occurrence.astype(np.uint64)


def _count(keys: Keys, among: Keys) -> Ints:
    ordered = np.sort(among)
    return np.searchsorted(ordered, keys, "right") - np.searchsorted(ordered, keys)
