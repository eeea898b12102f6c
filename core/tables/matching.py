"""Finding a model's inputs in another table."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.errors import InputError
from core.tables.cells import category_key, fold
from core.tables.choices import DerivedColumn
from core.tables.dataset import Variable
from core.tables.derived import compute
from core.tables.table import Column, Table
from core.tables.units import canonical, split_header
from core.wording import quoted


def input_matrix(table: Table, variables: Sequence[Variable]) -> Floats:
    """(rows, variables), matching columns by name in any order. An empty cell is NaN."""
    try:
        return _matrix(table, variables)
    except InputError as problem:
        # How the file was read, such as in the wrong code page, may be the cause.
        raise InputError(" ".join([str(problem), *table.notes])) from None


def has_columns(table: Table, headers: Iterable[str]) -> bool:
    """Whatever their units."""
    return {fold(split_header(header)[0]) for header in headers} <= {fold(column.name) for column in table.columns}


def _matrix(table: Table, variables: Sequence[Variable]) -> Floats:
    columns = [_column_for(table, variable) for variable in variables]
    if missing := [variable.header for variable, column in zip(variables, columns, strict=True) if column is None]:
        raise InputError(
            f"{table.name} has no column {quoted(missing, 12)}. Its columns are {quoted(table.headers, 12)}."
        )
    return np.column_stack(
        [_values(column, variable) for column, variable in zip(columns, variables, strict=True) if column]
    )


def _column_for(table: Table, variable: Variable) -> Column | None:
    if variable.header in table.headers:
        return table.column(variable.header)
    named = [column for column in table.columns if fold(column.name) == fold(variable.name)]
    named = [column for column in named if column.name == variable.name] or named
    units = {canonical(unit) for unit in (variable.unit, split_header(variable.header)[1])}
    fitting = [c for c in named if canonical(c.unit) in units or fold(c.header) == fold(variable.header)]
    fitting = fitting or [column for column in named if not column.unit]
    if len(fitting) > 1:
        raise InputError(f"{quoted(column.header for column in fitting)} could each be '{variable.header}'. Keep one.")
    if named and not fitting:
        raise InputError(
            f"'{named[0].name}' is in {named[0].unit} in {table.name}, but the model has it "
            f"{f'in {variable.unit}' if variable.unit else 'without a unit'}. Convert the column."
        )
    if fitting or not variable.formula:
        return fitting[0] if fitting else None
    try:
        return compute(table, DerivedColumn(variable.header, variable.formula))
    except InputError:
        return None


def _values(column: Column, variable: Variable) -> Floats:
    if not variable.categories:
        if column.kind == "date" and variable.unit:
            raise InputError(
                f"'{column.header}' holds dates or times of day, but the model has it in {variable.unit}. "
                "If they are durations, write [mm:ss] or [h:mm] in its header."
            )
        if len(column.rejected):
            row = column.rejected[0]
            raise InputError(f"'{column.text(row)}' in row {row + 1} of '{column.header}' is not a number. Correct it.")
        return column.numbers
    known = {category_key(label): index for index, label in enumerate(variable.categories)}
    # The model, not this table, says whether a dash or NA is a level.
    levels = tuple(text for text in column.spellings if category_key(text) in known)
    labels, indices = replace(column, marker_levels=levels).categories
    if unseen := [label for label in labels if category_key(label) not in known]:
        raise InputError(
            f"The model has not seen {quoted(unseen)} in '{column.header}'. It knows {quoted(variable.categories, 12)}."
        )
    return np.array([*(known[category_key(label)] for label in labels), np.nan])[
        np.nan_to_num(indices, nan=-1).astype(int)
    ]
