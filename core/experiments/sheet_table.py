"""A run sheet as the table in view, for results that are typed straight in."""

from collections import Counter
from dataclasses import replace

import numpy as np

from core.errors import InputError
from core.experiments.design.run_sheet import run_columns, sheet_cells
from core.experiments.plan import RunSheet
from core.tables.choices import Choices, Role
from core.tables.making import Cell, make_table
from core.tables.matching import input_matrix
from core.tables.roles.guessing import guess_again, settle
from core.tables.roles.plan import WHOLE_PLOT
from core.tables.runs import with_runs_to_make
from core.tables.table import Kind, Table

NAME = "the run sheet"


def sheet_table(sheet: RunSheet) -> tuple[Table, Choices]:
    """With its results empty, and the roles and scales that the plan gives."""
    headers, rows = sheet_cells(sheet)
    table = make_table(NAME, dict(zip(headers, zip(*rows, strict=True), strict=True)))
    table = replace(table, added_rows=table.row_count)
    kinds: dict[str, Kind] = {factor.header: "category" for factor in sheet.factors if factor.categories}
    inputs: dict[str, Role] = {factor.header: "input" for factor in sheet.factors}
    logs = {factor.header: factor.log for factor in sheet.factors if not factor.categories}
    choices = guess_again(table, settle(Choices(kinds=kinds, logs=logs), inputs))
    return table, replace(
        choices,
        roles=choices.roles | dict.fromkeys(sheet.responses, "target"),
        reasons={header: why for header, why in choices.reasons.items() if header not in sheet.responses},
    )


def runs_lacking(sheet: RunSheet, table: Table) -> dict[str, list[Cell]] | None:
    """By header, the settings, blocks and whole plots of the runs that the table never held. None for other factors.

    A run whose setting was corrected is still that run.
    """
    columns = run_columns(sheet)
    del columns[next(iter(columns))]
    if not all(header in table.headers for header in list(columns)[-len(sheet.factors) :]):
        return None
    try:
        made = input_matrix(table.unedited, sheet.factors)[sheet.earlier.rows if sheet.earlier else 0 :]
    except InputError:
        return None
    held, lacking = Counter(map(_key, made.tolist())), []
    for row, run in enumerate(map(_key, sheet.x.tolist())):
        held[run] -= 1
        if held[run] < 0:
            lacking.append(row)
    return {header: [cells[row] for row in lacking] for header, cells in columns.items()}


def with_lacking_runs(table: Table, choices: Choices, sheet: RunSheet) -> tuple[Table, Choices]:
    """Their blocks and whole plots are new ones. A column that the table lacks for those is added to it."""
    lacking = runs_lacking(sheet, table) or {}
    labels = list(lacking)[: -len(sheet.factors)]
    for header in labels:
        if header not in table.headers:
            own = np.arange(table.row_count) + 1.0 if header == WHOLE_PLOT else np.ones(table.row_count)
            table = replace(table, columns=(*table.columns, make_table("", {header: own}).columns[0]))
        numbers = np.array(lacking[header], float)
        if len(numbers) and (column := table.column(header)).kind == "number" and column.statistics[0]:
            lacking[header] = (numbers - numbers.min() + column.statistics[3] + 1).tolist()
    table = with_runs_to_make(table, lacking)
    added: dict[str, Role] = {header: "block" for header in labels if header not in choices.roles}
    kinds: dict[str, Kind] = dict.fromkeys(added, "number")
    return table, replace(settle(choices, added), kinds=choices.kinds | kinds) if added else choices


def _key(run: list[float]) -> tuple[str, ...]:
    """Excel may save fewer digits than the sheet had."""
    return tuple(f"{value:.6g}" for value in run)
