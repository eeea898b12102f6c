"""A table as a run sheet: runs that are still to be made, and how many are done."""

from collections.abc import Mapping, Sequence

import numpy as np

from core.arrays import Bools
from core.tables.cells import fold
from core.tables.choices import Choices
from core.tables.making import Cell, append_rows
from core.tables.outcomes import failed_rows, has_curves
from core.tables.roles.plan import BLOCK, RUN, WHOLE_PLOT
from core.tables.table import Table


def with_runs_to_make(table: Table, settings: Mapping[str, Sequence[Cell]]) -> Table:
    """Append a row for each run, with its results empty. A first column `Run` goes on counting, in a new `Block`.

    `settings` has, by header, each run's value in the column's own unit, or the name of its category.
    """
    rows = [dict(zip(settings, run, strict=True)) for run in zip(*settings.values(), strict=True)]
    first = table.columns[0]
    if fold(first.header) == fold(RUN) and first.header not in settings and first.statistics[0]:
        rows = [row | {first.header: first.statistics[3] + number} for number, row in enumerate(rows, 1)]
    for column in table.columns:
        name, counts = fold(column.header), column.kind == "number" and column.statistics[0]
        if name in (fold(BLOCK), fold(WHOLE_PLOT)) and column.header not in settings and counts:
            numbers = column.statistics[3] + 1 + np.arange(len(rows)) * (name == fold(WHOLE_PLOT))
            rows = [row | {column.header: number} for row, number in zip(rows, numbers.tolist(), strict=True)]
    return append_rows(table, rows) if rows else table


def runs_done(table: Table, choices: Choices) -> Bools:
    """(rows,): the run has a result, or has failed."""
    results = [~np.isnan(table.column(header).numbers) for header in choices.targets if header in table.headers]
    return np.any([failed_rows(table, choices), has_curves(table), *results], axis=0)
