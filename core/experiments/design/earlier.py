"""The runs of a table, for a design that adds to them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints
from core.errors import InputError
from core.experiments.design.factors import MOST_LEVELS, Factor
from core.experiments.design.sheet_rules import rules_on
from core.experiments.plan import EarlierRuns, FactorRow
from core.tables.cells import fold, number_text
from core.tables.choices import Choices
from core.tables.making import make_table
from core.tables.matching import input_matrix
from core.tables.mixtures import find_mixtures, with_absent_parts
from core.tables.outcomes import failed_rows
from core.tables.patterns import present, row_labels
from core.tables.roles.plan import RUN, STANDARD_ORDER, WHOLE_PLOT, run_sheet_plan
from core.tables.scales import looks_logarithmic
from core.tables.table import Column, Table

MOST_EARLIER_RUNS = 2000


class Made(NamedTuple):
    x: Floats
    """(runs, factors)"""
    blocks: Ints | None = None
    plots: Ints | None = None


def earlier_runs(table: Table, choices: Choices) -> EarlierRuns:
    """A run that still waits for its result counts. One that failed or was excluded does not."""
    if table.row_count > MOST_EARLIER_RUNS:
        raise InputError(
            f"{table.name} has {table.row_count:,} rows. Runs can be added to {MOST_EARLIER_RUNS:,} at most."
        )
    rows = np.flatnonzero(~failed_rows(table, choices) & ~choices.excluded(table.row_count)).tolist()
    blocks = choices.having("block")
    counters = [c for c in table.columns if c.header in blocks or fold(c.header) in (fold(RUN), fold(STANDARD_ORDER))]
    cells = {column.header: column.cells() for column in table.columns if column.filled}
    return EarlierRuns(
        name=table.name,
        rows=table.row_count,
        headers=table.headers,
        columns=tuple((header, tuple(column[row] for row in rows)) for header, column in cells.items()),
        blocks=tuple(header for header in blocks if header in cells),
        responses=run_sheet_plan(table).responses or choices.targets,
        last_numbers=tuple(
            (c.header, int(c.statistics[3])) for c in counters if c.kind == "number" and c.statistics[0]
        ),
    )


def runs_to_build_on(earlier: EarlierRuns | None, factors: Sequence[Factor]) -> Made:
    """Those that have a value for every factor."""
    if earlier is None:
        return Made(np.empty((0, len(factors))))
    if not (earlier.columns and earlier.columns[0][1]):
        raise InputError(f"{earlier.name} has no run to add to: all have failed, or are excluded.")
    table = make_table(earlier.name, dict(earlier.columns))
    x = with_absent_parts(input_matrix(table, [factor.variable for factor in factors]))
    whole = ~np.isnan(x).any(axis=1)
    for factor, values in zip(factors, x[whole].T, strict=True):
        if factor.variable.log:
            factor.variable.check_logarithm(values)

    def labels(plots: bool) -> Ints | None:
        headers = [header for header in earlier.blocks if (fold(header) == fold(WHOLE_PLOT)) == plots]
        values = [np.nan_to_num(table.column(header).values("category"), nan=-1)[whole] for header in headers]
        return row_labels(np.column_stack(values)) if values and whole.any() else None

    return Made(x[whole], labels(plots=False), labels(plots=True))


def factors_of(table: Table, choices: Choices) -> tuple[FactorRow, ...]:
    """The table's inputs, over the ranges that it has, or as its run sheet describes them."""
    columns = [column for column in table.columns if column.header in choices.inputs and column.filled]
    numeric = [column for column in columns if choices.kinds[column.header] == "number" and column.statistics[0]]
    mixtures = find_mixtures(np.column_stack([column.numbers for column in numeric])) if numeric else []
    parts = [numeric[place] for mixture in mixtures[:1] for place in mixture.places]
    rows, stated = [], {row.name: row for row in rules_on(table, choices.inputs).factors}
    for column in columns:
        if column in numeric:
            values, part = present(column.numbers), column in parts
            low, high = number_text(float(values.min())), number_text(float(values.max()))
            log = not part and choices.logs.get(column.header, looks_logarithmic(values))
            row = stated.get(column.name, FactorRow(column.name, column.unit, low, high))
            rows.append(replace(row, log=bool(log), part=part))
        else:
            rows.append(FactorRow(column.name, column.unit, levels="; ".join(column.categories[0][: MOST_LEVELS + 1])))
    hard = _set_by_plot(table, choices, columns)
    return tuple(replace(row, hard=each) for row, each in zip(rows, hard, strict=True))


def _set_by_plot(table: Table, choices: Choices, inputs: Sequence[Column]) -> list[bool]:
    """Whether each input is the same throughout each whole plot."""
    headers = [header for header in choices.having("block") if fold(header) == fold(WHOLE_PLOT)]
    plots = table.column(headers[0]).cells() if headers else []
    count = len(set(plots))
    return [1 < count < len(plots) and len(set(zip(plots, c.cells(), strict=True))) == count for c in inputs]
