"""Putting tables together: from values in memory, and from other tables."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, count, islice

import numpy as np

from core.arrays import Bools, Ints
from core.errors import InputError
from core.tables.cells import fold
from core.tables.limits import check_size
from core.tables.reading.parsing import Conventions, parse_column, with_guessed_kind
from core.tables.roles.plan import BLOCK, CONSTRAINTS, WHOLE_PLOT
from core.tables.table import Column, Source, Table, find_column
from core.wording import labelled, quoted

Cell = float | str | None


def make_table(name: str, columns: Mapping[str, Sequence[Cell] | np.ndarray]) -> Table:
    """A table of the given cells under the given headers."""
    arrays = [np.asarray(cells, None if isinstance(cells, np.ndarray) else object) for cells in columns.values()]
    arrays = [cells.astype(float if cells.dtype.kind in "iuf" else object) for cells in arrays]
    conventions = Conventions(decimal=".")
    parsed = (parse_column(header, cells, conventions) for header, cells in zip(columns, arrays, strict=True))
    return Table(tuple(parsed), (Source(name),))


def with_unique_headers(columns: Sequence[Column]) -> tuple[Column, ...]:
    taken, seen, unique = {column.header for column in columns}, Counter[str](), []
    for column in columns:
        seen[column.header] += 1
        if seen[column.header] > 1:
            number = next(n for n in range(2, len(columns) + 2) if f"{column.header} #{n}" not in taken)
            column = replace(column, header=f"{column.header} #{number}", name=f"{column.name} #{number}")
            taken.add(column.header)
        unique.append(column)
    return tuple(unique)


def rows_of(column: Column, rows: Ints) -> Column:
    if not column.spellings:
        return replace(column, numbers=column.numbers[rows])
    used, codes = np.unique(np.append(column.codes[rows], [-1]), return_inverse=True)
    spellings = tuple(column.spellings[code] for code in used[1:].tolist())
    codes = (codes[:-1] - 1 if spellings else codes[:0]).astype(np.int32)
    return replace(column, numbers=column.numbers[rows], spellings=spellings, codes=codes)


def joined(parts: Sequence[Column]) -> Column:
    """The columns one under the other, with the first one's header."""
    spellings = {text: code for code, text in enumerate(dict.fromkeys(t for part in parts for t in part.spellings))}
    codes = [np.array([*(spellings[text] for text in part.spellings), -1], np.int32)[part.all_codes] for part in parts]
    numbers = np.concatenate([part.numbers for part in parts])
    column = replace(parts[0], numbers=numbers, spellings=tuple(spellings), codes=np.concatenate(codes))
    return with_guessed_kind(column if spellings else replace(column, codes=column.codes[:0]))


def append_rows(table: Table, rows: Sequence[Mapping[str, Cell]]) -> Table:
    """Add runs that are in no file. Columns that a row does not name are left empty."""
    check_size(table.name, rows=table.row_count + len(rows))
    named = [{find_column(table, text).header: cell for text, cell in row.items()} for row in rows]
    added = make_table("", {header: [row.get(header) for row in named] for header in table.headers})
    originals = {old.header: joined([old, added.column(old.header)]) for old in table.originals}
    columns = [
        _extended(column, table.edited[column.header], originals[column.header])
        if column.header in originals
        else joined([column, more])
        for column, more in zip(table.columns, added.columns, strict=True)
    ]
    return replace(
        table, columns=tuple(columns), originals=tuple(originals.values()), added_rows=table.added_rows + len(rows)
    )


def _extended(column: Column, edited: Bools, original: Column) -> Column:
    """The longer `original`, with the edited cells of `column`."""
    rows = np.flatnonzero(edited)
    typed, numbers, codes = rows_of(column, rows), original.numbers.copy(), original.all_codes.copy()
    numbers[rows] = typed.numbers
    codes[rows] = np.where(typed.all_codes < 0, -1, typed.all_codes + len(original.spellings))
    spellings = (*original.spellings, *typed.spellings)
    return replace(column, numbers=numbers, spellings=spellings, codes=codes if spellings else codes[:0])


def appended(tables: Sequence[Table]) -> Table:
    """Tables with the same columns, in any order, one under the other."""
    first = tables[0]
    if len(tables) == 1:
        return first
    check_size("The appended table", rows=sum(table.row_count for table in tables))
    first, *others = _with_sheet_columns(tables)
    parts = [[column] for column in first.columns]
    for table in others:
        left = list(table.columns)
        for part in parts:
            same = [c for c in left if fold(c.header) == fold(part[0].header)]
            if same and fold(same[0].unit) != fold(part[0].unit):
                units = [f"in {unit}" if unit else "without a unit" for unit in (part[0].unit, same[0].unit)]
                raise InputError(
                    f"'{same[0].header}' is {units[0]} in {first.name}, but {units[1]} in {table.name}. "
                    "Put the same unit in both headers."
                )
            if not same:
                raise InputError(
                    f"{table.name} has no column '{part[0].header}', which {first.name} has. "
                    "Tables can be appended only if their columns and units are the same."
                )
            part.append(same[0])
            left.remove(same[0])
        if left:
            raise InputError(f"{table.name} has {quoted(c.header for c in left)}, which {first.name} does not have.")
    rows = ", ".join(f"{table.row_count:,} from {table.name}" for table in tables)
    starts = accumulate((table.row_count for table in tables), initial=0)
    return replace(
        first,
        hidden_rows=tuple(
            start + row for table, start in zip(tables, starts, strict=False) for row in table.hidden_rows
        ),
        columns=tuple(map(joined, parts)),
        skipped=tuple(replace(line, source=table.name) for table in tables for line in table.skipped),
        notes=(*(note for table in tables for note in table.notes), f"The rows were appended: {rows}."),
    )


def _with_sheet_columns(tables: Sequence[Table]) -> list[Table]:
    """Runs that are added to a table may bring a run sheet's own columns, or lack them.

    Such a table is a block of its own, and each of its runs a whole plot.
    """
    padded = list(tables)
    for name in BLOCK, WHOLE_PLOT, CONSTRAINTS:
        found = [next((c for c in table.columns if fold(c.header) == fold(name)), None) for table in tables]
        held = [column for column in found if column is not None]
        taken = {cell for column in held for cell in column.cells()}
        unused = (float(number) for number in count(1) if number not in taken)
        for place, table in enumerate(padded):
            if held and found[place] is None:
                rows = table.row_count
                cells: list[Cell] = [next(unused) if name == BLOCK else None] * rows
                cells = list(islice(unused, rows)) if name == WHOLE_PLOT else cells
                column = make_table("", {held[0].header: cells}).columns[0]
                padded[place] = replace(table, columns=(*table.columns, column))
    return padded


def stacked(table: Table, replicates: Sequence[str]) -> Table:
    """Replicates typed side by side become one column, with a row for each."""
    columns = list(dict.fromkeys(find_column(table, text) for text in replicates))
    if len(columns) < 2:
        raise InputError("Name at least two columns of replicates to stack.")
    if len({column.unit for column in columns}) > 1:
        raise InputError(f"{quoted(column.header for column in columns)} differ in unit, so they are not replicates.")
    check_size("The stacked table", rows=table.row_count * len(columns))
    stem = os.path.commonprefix([column.name for column in columns])  # noqa: RUF071
    name = re.sub(r"(?i)(?:(?:^|[\W_]+)(?:run|rep|replicate|repeat|trial|test|r))?[\W_\d]*$", "", stem) or "response"
    header = labelled(name, columns[0].unit)
    order = np.arange(table.row_count * len(columns)).reshape(len(columns), -1).T.ravel()
    response = replace(rows_of(joined(columns), order), header=header, name=name)
    result = [
        response if column is columns[0] else rows_of(column, order % table.row_count)
        for column in table.columns
        if column not in columns[1:]
    ]
    note = f"{quoted(column.header for column in columns)} were stacked as replicates of '{header}'."
    hidden = tuple(np.flatnonzero(np.isin(order % table.row_count, table.hidden_rows)).tolist())
    return replace(table, columns=with_unique_headers(result), notes=(*table.notes, note), hidden_rows=hidden)
