"""A long table: a row for each point of each run's curve."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.errors import InputError
from core.numbers import counted
from core.tables import names
from core.tables.curve_column import CurveColumn
from core.tables.making import rows_of
from core.tables.patterns import ranks, renumbered, row_labels
from core.tables.table import Column, Table
from core.tables.variable import Variable
from core.wording import quoted

FEWEST_POINTS = 3
MOSTLY = 2 / 3
"""More than half, since a column that says 'loading' and 'unloading' changes with the run every other time."""
NEAR_THE_START = 0.1
"""On a scale of ranks from -1 to 1."""
SHUFFLED = 0.4
"""The share of points that are turns. In a random order it is over a half."""
SPAN_KEPT = 0.6
"""Rows that share a setting still cover this much of x, though runs stop early. Those that share a y do not."""


def fold_long(table: Table, along: Column) -> Table:
    """Columns that hold one value a run stay columns, and the other numbers become curves."""
    if along.kind != "number":
        raise InputError(f"'{along.header}' does not hold numbers, so a curve cannot run along it.")
    others = [column for column in table.columns if column is not along]
    runs = find_runs(along.numbers, others)
    steady = [column for column in others if is_steady(column, runs)]
    varying = [column for column in others if column not in steady and column.kind == "number"]
    if runs.max() == 0 or not steady:
        raise InputError(
            f"No column of {table.name} tells one run from another. Each row needs its run's inputs beside "
            f"'{along.header}'."
        )
    if not varying or np.median(np.bincount(runs)) < 2:
        raise InputError(
            f"No column of {table.name} changes along '{along.header}' within a run, so there is no curve. "
            "Each run needs several rows with the same inputs."
        )
    rows = _in_test_order(runs, along.numbers)
    curves = [
        CurveColumn.of(variable(y), variable(along), [(along.numbers[each], y.numbers[each]) for each in rows])
        for y in varying
    ]
    notes = [f"The {table.row_count:,} rows are {counted(len(rows), 'run')} along '{along.header}'."]
    if dropped := [column.header for column in others if column not in (*steady, *varying)]:
        notes.append(f"Left out, as text that changes within a run: {quoted(dropped)}.")
    if table.hidden_rows:
        notes.append(f"Hidden in the workbook, but read like the others: {counted(len(table.hidden_rows), 'point')}.")
    return replace(
        table,
        columns=tuple(rows_of(column, _telling_rows(column, runs)) for column in steady),
        curves=tuple(curves),
        notes=(*table.notes, *notes, *unread_points([along, *varying])),
        hidden_rows=(),
    )


def variable(column: Column) -> Variable:
    return Variable(column.header, column.name, column.unit)


def unread_points(columns: Sequence[Column]) -> list[str]:
    if not (damaged := [column for column in columns if len(column.rejected)]):
        return []
    count, first = sum(len(column.rejected) for column in damaged), damaged[0]
    example = f"'{first.text(first.rejected[0])}' in row {first.rejected[0] + 1} of '{first.header}'"
    return [f"Left out, as no number: {counted(count, 'point')}, such as {example}."]


def find_runs(x: Floats, columns: Sequence[Column]) -> Ints:
    """(rows,): each row's run, counting from 0, where `x` is the curves' x and `columns` are the others."""
    place = ranks(x)
    runs = runs_in_sequence(np.where(np.isnan(x), np.nan, place), columns)
    in_sequence = runs.max() > 0 and np.median(np.bincount(runs)) >= FEWEST_POINTS
    return runs if in_sequence and any(_tells_apart(c, runs) for c in columns) else _runs_by_value(place, columns)


def runs_in_sequence(place: Floats, columns: Sequence[Column]) -> Ints:
    """A run begins where a column changes that does so only as x starts afresh. `place` is x in ranks."""
    known = np.flatnonzero(~np.isnan(place))
    if len(known) < FEWEST_POINTS:
        return np.zeros(len(place), int)
    steps = np.diff(place[known], prepend=place[known[0]])
    beside = np.maximum(abs(np.roll(steps, 1)), abs(np.roll(steps, -1)))
    jumps, at_start = np.zeros((2, len(place)), bool)
    jumps[known] = (abs(steps) > 1.5 * beside) & (abs(steps) > 2 * NEAR_THE_START)
    at_start[known] = abs(place[known] - place[known[0]]) <= NEAR_THE_START
    fresh = jumps | at_start | np.isnan(place)
    begins, named = np.zeros(len(place), bool), False
    for column in columns:
        changes = _changes(_values(column))
        if 0 < FEWEST_POINTS * changes.sum() <= len(place) and fresh[changes].mean() > MOSTLY:
            begins |= changes
            named |= names.names_run(column.name)
    # Replicates have the same inputs, and may have no number of their own.
    return np.cumsum(begins if named else begins | (jumps & at_start))


def _runs_by_value(place: Floats, columns: Sequence[Column]) -> Ints:
    """For rows that are sorted by x, or not at all."""
    runs, span = np.zeros(len(place), int), float(np.ptp(place))
    for labels in sorted((row_labels(_values(column)[:, None]) for column in columns), key=np.max):
        finer = renumbered(runs * len(place) + labels)
        low, high = np.full(finer.max() + 1, np.inf), np.full(finer.max() + 1, -np.inf)
        np.minimum.at(low, finer, place)
        np.maximum.at(high, finer, place)
        if (left := float((high - low)[finer].mean())) >= SPAN_KEPT * span and np.median(np.bincount(finer)) > 1:
            runs, span = finer, left
    return runs


def _values(column: Column) -> Floats:
    return column.values(column.kind)


def _changes(values: Floats) -> Bools:
    """A blank is no change: a run's inputs are often typed in its first row alone."""
    filled, changes = np.flatnonzero(~np.isnan(values)), np.zeros(len(values), bool)
    changes[filled[1:]] = np.diff(values[filled]) != 0
    return changes


def _telling_rows(column: Column, runs: Ints) -> Ints:
    """For each run, its first row that has a value, or failing that any text."""
    order = np.lexsort((column.empty, np.isnan(_values(column)), runs))
    return order[np.unique(runs[order], return_index=True)[1]]


def is_steady(column: Column, runs: Ints) -> bool:
    """It has one value in each run."""
    values = _values(column)
    return bool((np.isnan(values) | (values == values[_telling_rows(column, runs)][runs])).all())


def _tells_apart(column: Column, runs: Ints) -> bool:
    return bool(_changes(_values(column)).any()) and is_steady(column, runs)


def _in_test_order(runs: Ints, x: Floats) -> list[Ints]:
    """Each run's rows. Where x turns back by a long way at every other point, they were shuffled, and are sorted."""
    order = np.argsort(runs, kind="stable")
    rows: list[Ints] = [each[~np.isnan(x[each])] for each in np.split(order, np.cumsum(np.bincount(runs))[:-1])]
    turns = 0
    for values in (x[each] for each in rows if len(each) > 2):
        steps = np.diff(values)
        long = steps[abs(steps) > np.ptp(values) / 10]
        turns += int(np.count_nonzero(long[1:] * long[:-1] < 0))
    if turns > SHUFFLED * sum(len(each) - 2 for each in rows):
        return [each[np.argsort(x[each], kind="stable")] for each in rows]
    return rows
