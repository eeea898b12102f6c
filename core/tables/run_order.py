"""What the order of the rows means: a sweep that was sorted, or a log in which neighbours in time are alike."""

from collections.abc import Iterator, Sequence

import numpy as np

from core.arrays import Floats, Ints
from core.levels import has_levels
from core.tables.choices import Choices
from core.tables.names import names_clock, words_of
from core.tables.patterns import first_rows, is_sorted, present, ranks, renumbered, row_labels
from core.tables.reading.dates import SECONDS_A_DAY
from core.tables.roles.unusable import is_clock, is_serial_date
from core.tables.table import Table

FEWEST_ROWS_OF_A_LOG = 30
ROWS_JUDGED = 3000
MOST_LINES = 8
"""Machines or lines whose logs may be interleaved."""
ROWS_A_LINE = 15
"""Fewer say too little of one line's serial correlation."""
ONWARD, BACK = 0.45, 0.25
"""In a sweep, about every other step or more is the same move, and at most BACK times as many go back."""
ROWS_FOR_A_SQUARE = 8
"""With more rows than this for each input, its square is fitted too."""
NO_VARIANCE = 1e-12
SLOW, VERY_SLOW = 0.7, 0.9
"""Serial correlations, at which an input shares half and four fifths of its variance with the row before."""
BEYOND_CHANCE, LEAST_MEMORY = 3.0, 0.2
"""A result's serial correlation counts from this many standard errors, and from this size."""
_RUN_ORDERS = ("run order", "runorder", "order", "sequence", "run", "trial", "test", "experiment")
_NUMBER = {"no", "nr", "number", "id"}


def clock_times(table: Table, choices: Choices) -> Floats | None:
    """When each row was recorded. A day and a time of day may have a column each."""
    dates = [column.numbers for column in table.columns if choices.kinds[column.header] == "date"]
    days = [values for values in dates if present(values).max(initial=0) > SECONDS_A_DAY]
    times = [values for values in dates if present(values).max(initial=0) <= SECONDS_A_DAY]
    if days:
        return days[0] + (times[0] if times else 0)
    logged = times or any(
        is_serial_date(column) or (names_clock(column.name) and is_clock(column)) for column in table.columns
    )
    return np.arange(table.row_count, dtype=float) if logged else None


def run_times(table: Table, choices: Choices) -> Floats:
    """When each row was run, on any scale: by its date, its run number or its place. NaN if there is no such order."""
    unknown = np.full(table.row_count, np.nan)
    if choices.blocks is False:
        return unknown
    if (clock := clock_times(table, choices)) is not None:
        return clock
    numbers = [column for column in table.columns if choices.kinds[column.header] == "number"]
    numberings = {" ".join(word for word in words_of(each.name) if word not in _NUMBER): each for each in numbers}
    for name in _RUN_ORDERS:
        if name in numberings and choices.roles[numberings[name].header] in ("ignored", "group"):
            return numberings[name].numbers
    sorted_by_result = any(is_sorted(each.numbers) for each in numbers if choices.roles[each.header] == "target")
    return unknown if sorted_by_result else np.arange(table.row_count, dtype=float)


def standardised(x: Floats) -> Floats:
    """Each column with a mean of 0 and a standard deviation of 1. A missing value is 0."""
    known = np.maximum((~np.isnan(x)).sum(axis=0), 1)
    centred = np.nan_to_num(x - np.nansum(x, axis=0) / known)
    return centred / np.where(np.ptp(centred, axis=0) > 0, np.sqrt((centred**2).sum(axis=0) / known), np.inf)


def swept_inputs(x: Floats) -> tuple[Ints, float]:
    """If the rows (rows, inputs) are nested sweeps: the inputs of the innermost one, and the rows to a sweep.

    Otherwise there are no inputs.
    """
    moves = np.sign(np.nan_to_num(np.diff(x[:ROWS_JUDGED], axis=0)))
    moves = moves[moves.any(axis=1)]
    if len(moves):
        kinds = row_labels(moves)
        usual = moves[np.argmax(kinds == np.bincount(kinds).argmax())]
        onward, back = (int((moves == move).all(axis=1).sum()) for move in (usual, -usual))
        if onward >= ONWARD * len(moves) and back <= BACK * onward:
            return np.flatnonzero(usual), (len(moves) + 1) / (len(moves) + 1 - onward)
    return np.empty(0, int), 0.0


def is_log(x: Floats, y: Floats, labels: Sequence[Floats], dated: bool) -> bool:
    """Whether a model could tell a row's time from its inputs, and gain by it. `x` is (rows, inputs), in order.

    That takes inputs that move slowly, and a result whose unexplained part does too. `labels` are columns that may name
    the line that a row comes from. `dated` says that the order is known to be that of time.
    """
    if len(y) < FEWEST_ROWS_OF_A_LOG:
        return False
    middle = slice(max(0, (len(y) - ROWS_JUDGED) // 2), (len(y) + ROWS_JUDGED) // 2)
    x, y = x[middle], y[middle]
    moving = [not has_levels(values) and not is_sorted(values) for values in x.T]
    sorted_by_input = any(is_sorted(values) and not has_levels(values) for values in x.T)
    if not any(moving) or len(swept_inputs(x)[0]):
        return False
    inputs, result = np.column_stack([ranks(values) for values in x.T]), ranks(y)
    # A log explains its own drift away in part, so where the rows are dated, a slow result is enough.
    results = np.column_stack([_residuals(x, y), *[result] * dated])
    for line in _lines([values[middle] for values in labels], len(y)):
        slowness = _serial_correlations(inputs[:, moving], line)
        # Campaigns pasted below each other make some inputs slow too, so without dates most must be, or one very.
        slow = np.quantile(slowness, 1 if dated else 0.5, method="lower") > SLOW
        slow |= slowness.max() > VERY_SLOW and not sorted_by_input
        if slow and _serial_correlations(results, line).max() > max(BEYOND_CHANCE / np.sqrt(len(y)), LEAST_MEMORY):
            return dated or not is_sorted(y) or bool(slowness.min() > VERY_SLOW)
    return False


def _lines(labels: Sequence[Floats], count: int) -> Iterator[Ints]:
    """Ways in which the rows may be several logs: by taking turns, or by a column."""
    most = min(MOST_LINES, count // ROWS_A_LINE)
    yield from (np.arange(count) % lines for lines in range(1, most + 1))
    for values in labels:
        line = renumbered(np.nan_to_num(values, nan=np.inf))
        if 0 < line.max() < count // ROWS_A_LINE:
            yield line


def _serial_correlations(columns: Floats, line: Ints) -> Floats:
    """Of each row with the next of the same line, about that line's mean."""
    order = np.argsort(line, kind="stable")
    line, columns = line[order], columns[order]
    centred = columns - (np.add.reduceat(columns, first_rows(line)) / np.bincount(line)[:, None])[line]
    steps = np.diff(centred, axis=0)[line[1:] == line[:-1]]
    variances = centred.var(axis=0)
    return np.where(variances > NO_VARIANCE, 1 - (steps**2).mean(axis=0) / (2 * variances + 1e-300), 0)


def _residuals(x: Floats, y: Floats) -> Floats:
    """The ranks of what a straight line and a square in each input leave of the result."""
    z = standardised(x)
    terms = np.column_stack([np.ones(len(y)), z, z**2][: 3 if ROWS_FOR_A_SQUARE * x.shape[1] < len(y) else 2])
    if 2 * terms.shape[1] > len(y):
        return ranks(y)
    return ranks(y - terms @ np.linalg.lstsq(terms, y)[0])
