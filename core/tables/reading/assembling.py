"""From a grid of cells to a table."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.arrays import Ints
from core.errors import InputError
from core.tables.limits import check_size
from core.tables.making import rows_of, with_unique_headers
from core.tables.names import names_date
from core.tables.reading.dates import could_be_serial, from_serial
from core.tables.reading.durations import duration_note
from core.tables.reading.grid import Grid
from core.tables.reading.parsing import Conventions, learn_decimal, parse_column, with_guessed_kind, with_markers
from core.tables.reading.stray_rows import EMPTY, SECOND_TABLE, find_stray_rows
from core.tables.table import UNNAMED, Column, ReadOptions, SkippedLine, Source, Table
from core.wording import quoted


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
        for position, markers in grid.markers.items():
            columns[position] = with_markers(columns[position], markers)
        for position in grid.per_cent:
            columns[position] = replace(columns[position], unit=columns[position].unit or "%")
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
        columns = [with_guessed_kind(rows_of(column, kept)) for column in columns]
    if grid.detected.delimiter:
        _check_alignment(columns, grid, kept)
    columns = [column for column, header in zip(columns, headers, strict=True) if header or column.filled]
    columns = [from_serial(c) if names_date(c.name) and could_be_serial(c) else c for c in columns]
    check_size(name, rows=len(kept), columns=len(columns))

    notes = [*grid.notes, *filter(None, (note(c) for c in columns for note in (_level_note, duration_note)))]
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
    return Table(
        columns=with_unique_headers(columns),
        sources=(Source(name),),
        options=options,
        detected=detected,
        skipped=tuple(left_out),
        notes=tuple(notes),
        hidden_rows=tuple(np.flatnonzero(np.isin(kept, grid.hidden_rows)).tolist()),
    )


def _level_note(column: Column) -> str:
    if column.kind == "number" or not column.marker_levels or "+" in column.spellings:
        return ""
    return f"In '{column.header}', {quoted(column.marker_levels)} is a level. Leave a cell empty if it is unknown."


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
