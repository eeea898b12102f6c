"""Putting tables together: from a grid of cells, from values in memory, and from other tables."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from core.arrays import Ints
from core.errors import InputError
from core.tables.cells import fold
from core.tables.limits import check_size
from core.tables.names import names_date
from core.tables.reading.dates import could_be_serial, from_serial
from core.tables.reading.grid import Grid
from core.tables.reading.parsing import Conventions, learn_decimal, parse_column, with_kind
from core.tables.reading.stray_rows import EMPTY, SECOND_TABLE, find_stray_rows
from core.tables.table import UNNAMED, Column, ReadOptions, SkippedLine, Source, Table, find_column, quoted

Cell = float | str | None


def make_table(name: str, columns: Mapping[str, Sequence[Cell] | np.ndarray]) -> Table:
    """A table of the given cells under the given headers."""
    arrays = [np.asarray(cells, None if isinstance(cells, np.ndarray) else object) for cells in columns.values()]
    arrays = [cells.astype(float if cells.dtype.kind in "iuf" else object) for cells in arrays]
    conventions = Conventions(decimal=".")
    parsed = (parse_column(header, cells, conventions) for header, cells in zip(columns, arrays, strict=True))
    return Table(tuple(parsed), (Source(name),))


def table_of(grid: Grid, options: ReadOptions) -> Table:
    layout, name = grid.layout, grid.name
    if not grid.columns:
        raise InputError(f"{name} has column names but no rows under them." if layout.headers else f"{name} is empty.")
    count, width = len(grid.columns[0]), max(len(grid.columns), len(layout.headers))
    raw = [*grid.columns, *[np.full(count, np.nan)] * (width - len(grid.columns))]
    headers = [*layout.headers, *[""] * (width - len(layout.headers))]
    semicolons = grid.detected.delimiter == ";"
    conventions = Conventions(grid.detected.decimal, bool(options.decimal), not semicolons, options.day_first)
    if not conventions.decimal:
        learn_decimal(raw, conventions)
    try:
        columns = [
            parse_column(header or f"{UNNAMED}{position}", cells, conventions)
            for position, (header, cells) in enumerate(zip(headers, raw, strict=True), start=1)
        ]
        stray = find_stray_rows(columns, headers, layout.first_data + 1)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    if len(stray) == count:
        raise InputError(f"{name} has no rows of data.")
    skipped = [
        SkippedLine(layout.first_data + row + 1, reason, " ".join(filter(None, (c.text(row) for c in columns))))
        for row, reason in stray.items()
        if reason != EMPTY
    ]
    kept = np.delete(np.arange(count), list(stray)) if stray else np.arange(count)
    if stray:
        columns = [with_kind(rows_of(column, kept)) for column in columns]
    if grid.detected.delimiter:
        _check_alignment(columns, grid, kept)
    columns = [column for column, header in zip(columns, headers, strict=True) if header or column.filled]
    columns = [from_serial(c) if names_date(c.name) and could_be_serial(c) else c for c in columns]
    check_size(name, rows=len(kept), columns=len(columns))

    notes = []
    if not layout.headers:
        notes.append(f"{name} has no column names, so the columns are numbered.")
        columns = [replace(c, header=f"{UNNAMED}{n}", name=f"{UNNAMED}{n}") for n, c in enumerate(columns, start=1)]
    if second := [line.line for line in skipped if line.reason == SECOND_TABLE]:
        notes.append(f"Another table starts on line {min(second)} of {name}. To read it, make that the header line.")
    day_first = conventions.guessed_day_first
    if day_first is not None:
        order = "day" if day_first else "month"
        notes.append(f"The dates in {name} could start with the day or the month. They were read {order} first.")
    detected = replace(
        grid.detected,
        decimal="," if conventions.decimal == "," else ".",
        header_row=layout.header_row,
        day_first=options.day_first if day_first is None else day_first,
    )
    left_out = sorted([*layout.skipped, *grid.comments, *skipped], key=lambda line: line.line)
    return Table(_unique(columns), (Source(name),), options, detected, tuple(left_out), tuple(notes))


def _check_alignment(columns: Sequence[Column], grid: Grid, kept: Ints) -> None:
    """In text, one delimiter too many or too few moves every later cell into the wrong column."""
    spaced = grid.detected.delimiter == " "
    width = len(grid.layout.headers) or sum(2 * column.filled > len(kept) for column in columns)
    if not grid.layout.headers and not spaced:
        return
    wrong = np.zeros(len(kept), bool)
    for column in columns[width:]:
        wrong |= ~column.empty
    if spaced:
        wrong |= columns[width - 1].empty
    if wrong.any():
        row = int(wrong.argmax())
        cells = max(position for position, column in enumerate(columns, start=1) if column.text(row))
        remedy = (
            "Write NaN for a missing value, and put text with spaces in quotation marks."
            if spaced
            else "If a number or a text there holds the delimiter, put it in quotation marks or use another delimiter."
        )
        line = grid.layout.first_data + kept[row] + 1
        raise InputError(f"Line {line} of {grid.name} has {cells} cells, but the table has {width} columns. {remedy}")


def _unique(columns: Sequence[Column]) -> tuple[Column, ...]:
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
    codes = [
        np.array([*(spellings[text] for text in part.spellings), -1], np.int32)[
            part.codes if part.spellings else np.full(len(part.numbers), -1)
        ]
        for part in parts
    ]
    numbers = np.concatenate([part.numbers for part in parts])
    column = replace(parts[0], numbers=numbers, spellings=tuple(spellings), codes=np.concatenate(codes))
    return with_kind(column if spellings else replace(column, codes=column.codes[:0]))


def appended(tables: Sequence[Table]) -> Table:
    """Tables with the same columns, in any order, one under the other."""
    first = tables[0]
    if len(tables) == 1:
        return first
    check_size("The appended table", rows=sum(table.row_count for table in tables))
    parts = [[column] for column in first.columns]
    for table in tables[1:]:
        left = list(table.columns)
        for part in parts:
            same = [c for c in left if fold(c.header) == fold(part[0].header) and fold(c.unit) == fold(part[0].unit)]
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
    return replace(
        first,
        columns=tuple(map(joined, parts)),
        skipped=tuple(replace(line, source=table.name) for table in tables for line in table.skipped),
        notes=(*(note for table in tables for note in table.notes), f"The rows were appended: {rows}."),
    )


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
    header = f"{name} [{columns[0].unit}]" if columns[0].unit else name
    order = np.arange(table.row_count * len(columns)).reshape(len(columns), -1).T.ravel()
    response = replace(rows_of(joined(columns), order), header=header, name=name)
    result = [
        response if column is columns[0] else rows_of(column, order % table.row_count)
        for column in table.columns
        if column not in columns[1:]
    ]
    note = f"{quoted(column.header for column in columns)} were stacked as replicates of '{header}'."
    return replace(table, columns=_unique(result), notes=(*table.notes, note))
