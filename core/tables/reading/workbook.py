"""Taking the cells out of xlsx, xls and ods files."""

import datetime
import io
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from core.errors import InputError
from core.tables.cells import fold, number_text
from core.tables.limits import check_size
from core.tables.reading.appearance import Appearance, appearance_of
from core.tables.reading.grid import Grid, columns_of, is_filled
from core.tables.reading.layout import HEAD_LINES, find_layout, is_number
from core.tables.table import UNNAMED, ReadOptions
from core.tables.units import split_header
from core.wording import quoted

ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(data: bytes) -> bool:
    """By content, since instruments write plain text into files called .xls."""
    return data.startswith((ZIP, OLD_EXCEL))


def split_workbook(data: bytes, name: str, options: ReadOptions) -> tuple[list[Grid], tuple[str, ...]]:
    """A grid for each chosen sheet, and the names of the sheets that hold anything."""
    import python_calamine as calamine

    try:
        if data.startswith(ZIP):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                check_size(name, size=sum(member.file_size for member in archive.infolist()))
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        has_merges = b"opendocument" not in data[:200]
        sheets = {
            about.name: sheet
            for about in sorted(
                book.sheets_metadata, key=lambda about: about.visible != calamine.SheetVisibleEnum.Visible
            )
            if about.typ == calamine.SheetTypeEnum.WorkSheet
            and (sheet := book.get_sheet_by_name(about.name, load_merged_cells=has_merges)).height
        }
    except calamine.PasswordError:
        raise InputError(f"{name} is protected by a password. Save a copy without one.") from None
    except (calamine.CalamineError, zipfile.BadZipFile):
        raise InputError(f"{name} is damaged, or is not a workbook. Open it in Excel and save it again.") from None
    if not sheets:
        raise InputError(f"{name} is empty.")
    chosen = [_find_sheet(list(sheets), text, name) for text in options.sheets] or [_first_with_a_table(sheets)]
    grids = []
    for title in dict.fromkeys(chosen):
        sheet, label = sheets[title], f"{name} (sheet '{title}')" if len(sheets) > 1 else name
        check_size(label, rows=sheet.height - HEAD_LINES, columns=sheet.width)
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        _fill_merged(rows, sheet.merged_cell_ranges if has_merges else [])
        head = [[_text(cell) for cell in row] for row in rows[: HEAD_LINES + (options.header_row or 0)]]
        layout = find_layout(head, options.header_row)
        columns = [_plain(cells) for cells in columns_of(rows[layout.first_data :])]
        grid = Grid(label, layout, columns, ReadOptions(sheets=(title,), decimal=options.decimal))
        grids.append(_as_shown(grid, appearance_of(data, title)))
    return grids, tuple(sheets)


def as_per_cent(fraction: float) -> float:
    return float(number_text(100 * fraction))


def _as_shown(grid: Grid, appearance: Appearance | None) -> Grid:
    if appearance is None:
        note = f"In {grid.name}, a cell shown as 85% is read as 0.85, and hidden rows cannot be told. Save it as xlsx."
        return replace(grid, notes=[note])
    first, columns, per_cent = grid.layout.first_data, list(grid.columns), []
    headers = [*grid.layout.headers, *[""] * len(columns)]
    for position, cells in enumerate(columns):
        if not (formatted := appearance.per_cent.get(position)):
            continue
        numeric = np.array([isinstance(cell, float) for cell in cells.tolist()])
        shown = numeric & np.isin(np.arange(len(cells)) + first, formatted)
        if shown.any() and _means_per_cent(headers[position], cells[shown], cells[numeric & ~shown]):
            columns[position] = cells.copy()
            columns[position][shown] = [as_per_cent(cell) for cell in cells[shown].tolist()]
            per_cent.append(position)
    hidden = [
        headers[position] or f"{UNNAMED}{position + 1}"
        for position in sorted(appearance.hidden_columns)
        if position < len(columns) and is_filled(columns[position]).any()
    ]
    notes = [f"Hidden in {grid.name}, and read like the other columns: {quoted(hidden, 12)}."] if hidden else []
    rows = [row - first for row in appearance.hidden_rows]
    return replace(grid, columns=columns, per_cent=per_cent, hidden_rows=rows, notes=notes)


def _means_per_cent(header: str, formatted: np.ndarray, plain: np.ndarray) -> bool:
    """Not under another unit, and not beside plain numbers that are fractions too, as 0.85 is beside 86%."""
    if "%" in header or "percent" in fold(header):
        return True
    halfway = 10 * np.abs(formatted).mean()
    return not split_header(header)[1] and (not len(plain) or bool(np.abs(plain).mean() > halfway))


def _find_sheet(titles: Sequence[str], text: str, name: str) -> str:
    if matches := [title for title in titles if fold(title) == fold(text)]:
        return text if text in matches else matches[0]
    if text.isdecimal() and 1 <= int(text) <= len(titles):
        return titles[int(text) - 1]
    raise InputError(f"{name} has no sheet '{text}' with anything on it. Choose from {quoted(titles, 20)}.")


def _first_with_a_table(sheets: dict[str, Any]) -> str:
    """Passes over a sheet of notes."""
    for title, sheet in sheets.items():
        if sum(sum(is_number(_text(cell)) for cell in row) > 1 for row in sheet.to_python(nrows=HEAD_LINES)) > 2:
            return title
    return max(sheets, key=lambda title: sheets[title].height * sheets[title].width)


def _fill_merged(rows: list[list[Any]], ranges: Sequence[tuple[tuple[int, int], tuple[int, int]]]) -> None:
    """A merged cell's value belongs to every cell that it covers, unless it is a title alone on its row."""
    for (top, left), (bottom, right) in ranges:
        if top < len(rows) and left < len(rows[top]) and sum(cell != "" for cell in rows[top]) > 1:
            for row in rows[top : bottom + 1]:
                row[left : right + 1] = [rows[top][left]] * len(row[left : right + 1])


def _plain(cells: np.ndarray) -> np.ndarray:
    if set(map(type, cells)) <= {float, int}:
        return cells.astype(float)
    return np.array([float(cell) if type(cell) in (float, int) else _text(cell) for cell in cells], dtype=object)


def _text(cell: Any) -> str:
    match cell:
        case str():
            return cell
        case bool():
            return str(cell).upper()
        case float() | int():
            return number_text(cell)
        case datetime.timedelta():
            return f"{number_text(cell.total_seconds())} s"
        case datetime.date() | datetime.time():
            return str(cell)
    return cell.value
