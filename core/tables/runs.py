"""A table as a run sheet: runs that are still to be made, and how many are done."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from core.arrays import Bools
from core.tables.cells import fold
from core.tables.choices import Choices
from core.tables.making import Cell, append_rows
from core.tables.outcomes import failed_rows, has_curves
from core.tables.roles.plan import BLOCK, RUN, WHOLE_PLOT
from core.tables.table import Column, Table


def with_runs_to_make(table: Table, settings: Mapping[str, Sequence[Cell]]) -> Table:
    """Append a row for each run, with its results empty. A first column `Run` goes on counting, in a new `Block`.

    `settings` has, by header, each run's value in the column's own unit, or the name of its category.
    """
    rows = [dict(zip(settings, run, strict=True)) for run in zip(*settings.values(), strict=True)]
    first = table.columns[0]
    if fold(first.header) == fold(RUN) and first.header not in settings and first.statistics[0]:
        rows = [row | {first.header: first.statistics[3] + number} for number, row in enumerate(rows, 1)]
    labels = blocks_and_plots(table, settings)
    rows = [row | {header: numbers[line] for header, numbers in labels.items()} for line, row in enumerate(rows)]
    return append_rows(table, rows) if rows else table


def blocks_and_plots(table: Table, settings: Mapping[str, Sequence[Cell]]) -> dict[str, list[float]]:
    """For further runs, by header: the table's next `Block`, and its next `Whole plot` at each changeover."""
    count, labels = len(next(iter(settings.values()), ())), {}
    for column in table.columns:
        name, counts = fold(column.header), column.kind == "number" and column.statistics[0]
        if name in (fold(BLOCK), fold(WHOLE_PLOT)) and column.header not in settings and counts:
            changes = _changeovers(table, column, settings) if name == fold(WHOLE_PLOT) else [False] * (count - 1)
            labels[column.header] = (column.statistics[3] + np.cumsum([True, *changes]))[:count].tolist()
    return labels


def _changeovers(table: Table, plots: Column, settings: Mapping[str, Sequence[Cell]]) -> list[bool]:
    """Between each run and the next. Every run is one where no factor is held within the table's whole plots."""
    numbers = plots.cells()
    known = [header for header in settings if header in table.headers and len(set(numbers)) < len(numbers)]
    hard = [h for h in known if len(set(zip(numbers, table.column(h).cells(), strict=True))) == len(set(numbers))]
    runs = zip(*(settings[header] for header in hard or settings), strict=True)
    return [not hard or before != after for before, after in pairwise(runs)]


def runs_done(table: Table, choices: Choices) -> Bools:
    """(rows,): the run has a result, or has failed."""
    results = [~np.isnan(table.column(header).numbers) for header in choices.targets if header in table.headers]
    return np.any([failed_rows(table, choices), has_curves(table), *results], axis=0)
