"""A run sheet as the table in view, for results that are typed straight in."""

from collections import Counter
from dataclasses import replace

from core.errors import InputError
from core.experiments.design.run_sheet import sheet_cells
from core.experiments.plan import RunSheet
from core.tables.choices import Choices, Role
from core.tables.making import Cell, make_table
from core.tables.matching import input_matrix
from core.tables.roles.guessing import guess_again, settle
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
    """By factor, the settings of the sheet's runs that the table never held. None if it has other factors.

    A run whose setting was corrected is still that run.
    """
    if not all(factor.header in table.headers for factor in sheet.factors):
        return None
    try:
        held = Counter(map(_key, input_matrix(table.unedited, sheet.factors).tolist()))
    except InputError:
        return None
    lacking = []
    for row, run in enumerate(map(_key, sheet.x.tolist())):
        held[run] -= 1
        if held[run] < 0:
            lacking.append(row)
    return {f.header: list(f.cells(values)) for f, values in zip(sheet.factors, sheet.x[lacking].T, strict=True)}


def _key(run: list[float]) -> tuple[str, ...]:
    """Excel may save fewer digits than the sheet had."""
    return tuple(f"{value:.6g}" for value in run)
