"""Writing tables as CSV or xlsx, so that the user's text stays text when a spreadsheet opens them."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from core.atomic import replacing
from core.errors import InputError
from core.tables.cells import guarded
from core.tables.notation import Notation, csv_delimiter, system_notation

Rows = Iterable[Sequence[Any]]
"""Cells are text, numbers or truth values. None and NaN are empty cells."""

LONGEST_SHEET_NAME = 31
NOT_IN_SHEET_NAMES = str.maketrans("[]:*?/\\'", "()      ")
_NUMERIC_LEVEL = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d*[1-9])?(?:e[+-]\d+)?")


def write_table(path: Path, headers: Sequence[str], rows: Rows, notation: Notation | None = None) -> None:
    """A workbook if the name ends in .xlsx, and otherwise text.

    Give `notation_of(table)` for rows that derive from a table. The default is the system's.
    """
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        write_workbook(path, {"Sheet1": (headers, rows)})
    elif suffix in (".xls", ".xlsm", ".xlsb", ".ods", ".pdf", ".grainfit"):
        raise InputError(f"Grainfit cannot write a table as a {suffix} file. End the name in .xlsx or .csv.")
    else:
        text = _delimited_text(headers, rows, _suited(notation or system_notation(), suffix))
        # Excel takes UTF-8 for the local code page unless there is a byte-order mark.
        with replacing(path) as file:
            file.write(text.encode("utf-8" if text.isascii() else "utf-8-sig"))


def clipboard_text(headers: Sequence[str], rows: Rows) -> str:
    """What a spreadsheet on this computer takes for cells."""
    return _delimited_text(headers, rows, Notation("\t", system_notation().decimal)).replace("\r\n", "\n")


def _suited(notation: Notation, suffix: str) -> Notation:
    """Excel splits a .csv file only at commas or semicolons, and spaces cannot hold an empty cell."""
    if suffix == ".tsv":
        return Notation("\t", notation.decimal)
    if notation.delimiter == " " or (suffix == ".csv" and notation.delimiter not in ",;"):
        return Notation(csv_delimiter(notation.decimal), notation.decimal)
    return notation


def _delimited_text(headers: Sequence[str], rows: Rows, notation: Notation) -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=notation.delimiter)
    if headers:
        writer.writerow(map(guarded, headers))
    writer.writerows([_text(cell, notation.decimal) for cell in row] for row in rows)
    return text.getvalue()


def write_workbook(path: Path, sheets: Mapping[str, tuple[Sequence[str], Rows]]) -> None:
    """`sheets` maps a name to headers and rows."""
    import xlsxwriter

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as workbook:
        for name, (headers, rows) in sheets.items():
            add_sheet(workbook, name, headers, rows)
    with replacing(path) as file:
        file.write(content.getvalue())


def add_sheet(workbook: Any, name: str, headers: Sequence[str], rows: Rows) -> Any:
    """Add a table to an XlsxWriter workbook under the nearest name that Excel allows, and return its worksheet."""
    taken = {sheet.name.casefold() for sheet in workbook.worksheets()}
    stem = name.translate(NOT_IN_SHEET_NAMES).strip() or "Sheet"
    names = (stem[:LONGEST_SHEET_NAME], *(f"{stem[: LONGEST_SHEET_NAME - 5]} {n}" for n in range(2, len(taken) + 2)))
    sheet = workbook.add_worksheet(next(name for name in names if name.casefold() not in taken))
    bold = workbook.add_format({"bold": True})
    for column, header in enumerate(headers):
        sheet.write_string(0, column, header, bold)
        sheet.set_column(column, column, min(max(len(header) + 2, 10), 45))
    sheet.freeze_panes(1, 0)
    for number, row in enumerate(rows, start=1):
        for column, cell in enumerate(map(_plain, row)):
            if isinstance(cell, str):
                sheet.write_string(number, column, cell)
            elif cell is not None:
                sheet.write(number, column, cell)
    return sheet


def _plain(cell: Any) -> Any:
    cell = cell.item() if hasattr(cell, "item") else cell
    if isinstance(cell, float) and not math.isfinite(cell):
        return None if math.isnan(cell) else str(cell)
    return None if cell == "" else cell


def _text(cell: Any, decimal: str) -> Any:
    cell = _plain(cell)
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", decimal)
    if isinstance(cell, str) and _NUMERIC_LEVEL.fullmatch(cell):
        return cell.replace(".", decimal)
    return guarded(cell) if isinstance(cell, str) else cell
