"""Runs from the rows of a table."""

import math
from pathlib import Path

from core.campaigns.campaign import Campaign, Parameter, Value, Values, value_problem, value_text
from core.errors import InputError
from core.tables.cells import fold
from core.tables.table import Column, Table, find_column
from core.tables.units import canonical
from core.wording import quoted

FOLDER = "folder"


def sheet_runs(campaign: Campaign, table: Table) -> list[Values]:
    """A setting a row, with its seeds if the table has them. Columns that name no parameter are passed over."""
    columns = {p: column for p in campaign.parameters if (column := _column(table, p, campaign))}
    if missing := [factor.name for factor in campaign.factors if factor not in columns]:
        raise InputError(f"{table.name} has no column {quoted(missing)}. Its columns are {quoted(table.headers, 12)}.")
    runs = []
    for row in range(table.row_count):
        values = {p.name: _cell(p, column, row, table.name) for p, column in columns.items()}
        for name, fixed in campaign.fixed.items():
            if value_text(values.pop(name, fixed)) != value_text(fixed):
                raise InputError(
                    f"The campaign holds '{name}' at {value_text(fixed)}, but row {row + 1} of {table.name} has "
                    "another value. Give it a range in the campaign, or take the column out."
                )
        runs.append(values)
    return runs


def sheet_folders(campaign: Campaign, table: Table, home: Path) -> dict[Path, Values]:
    """For collecting: the values of each folder in the column 'folder', which are relative to `home`."""
    column = find_column(table, FOLDER)
    return {home / column.text(row): values for row, values in enumerate(sheet_runs(campaign, table))}


def _column(table: Table, parameter: Parameter, campaign: Campaign) -> Column | None:
    names = {p.name for p in campaign.parameters}
    found = [column for column in table.columns if parameter.name in (column.name, column.header)]
    found = found or [c for c in table.columns if fold(c.name) == fold(parameter.name) and c.name not in names]
    if len(found) > 1:
        raise InputError(f"{quoted(c.header for c in found)} in {table.name} could each be '{parameter.name}'.")
    if found and found[0].unit and parameter.unit and canonical(found[0].unit) != canonical(parameter.unit):
        raise InputError(
            f"'{parameter.name}' is in {found[0].unit} in {table.name}, but in {parameter.unit} in the campaign. "
            "Convert the column."
        )
    return found[0] if found else None


def _cell(parameter: Parameter, column: Column, row: int, source: str) -> Value:
    text, number = column.text(row).strip(), float(column.numbers[row])
    words = [value for value in (parameter.value, *parameter.values) if isinstance(value, str)]
    if same := [word for word in words if word == text] or [word for word in words if fold(word) == fold(text)]:
        return same[0]
    if words and number not in parameter.values:
        problem = f"is not one of {quoted(words)}"
    elif math.isnan(number):
        problem = "is not a number"
    elif (parameter.whole or parameter.replicates) and number % 1:
        problem = "is not a whole number"
    elif not (problem := value_problem(number)):
        return number
    raise InputError(f"'{text}' in row {row + 1} of '{column.header}' in {source} {problem}. Correct it.")
