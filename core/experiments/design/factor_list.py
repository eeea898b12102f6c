"""Reading a list of factors. In a table of runs, words among numbers mark a footnote; here every line counts."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path

from core.errors import InputError
from core.experiments.design.factors import check_count
from core.experiments.plan import FactorRow
from core.tables.cells import fold, number_text, read_number, unguarded
from core.tables.reading.encoding import code_page_note, decode
from core.tables.reading.files import file_sources, source_bytes
from core.tables.reading.workbook import is_workbook, split_workbook
from core.tables.table import ReadOptions

FIELDS = ("name", "unit", "low", "high", "levels")
OTHER_NAMES = {"factor": "name", "units": "unit", "min": "low", "max": "high"}
TOTALS = ("total", "totals", "sum", "grand total")
MOST_BYTES = 1_000_000
Lines = Sequence[Sequence[str]]


def read_factors(path: Path) -> tuple[tuple[FactorRow, ...], str]:
    """The factors, and a note if the file's encoding had to be assumed."""
    data = source_bytes(file_sources([path])[0])
    if len(data) > MOST_BYTES:
        raise InputError(f"{path.name} is too large to be a list of factors.")
    if is_workbook(data):
        readings, note = _sheets(data, path.name), ""
    else:
        text, encoding = decode(data, path.name, None)
        note = code_page_note(text, path.name, encoding)
        readings = [split_lines(text, delimiter) for delimiter in ",;\t"]
    for lines in readings:
        if factors := listed_factors(lines):
            check_count(len(factors))
            return factors, note
    raise InputError(f"{path.name} needs the columns 'name', 'low', 'high' and 'levels', with a factor in each row.")


def split_lines(text: str, delimiter: str) -> Lines:
    try:
        lines = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=delimiter != "\t")
        return [[unguarded(cell.strip()) for cell in line] for line in lines if "".join(line).strip()]
    except csv.Error:
        return []


def listed_factors(lines: Lines) -> tuple[FactorRow, ...]:
    """The rows under the line of column names. Empty if there is no such line."""
    for number, line in enumerate(lines):
        fields = [OTHER_NAMES.get(fold(cell), fold(cell)) for cell in line]
        if "name" in fields and ("levels" in fields or {"low", "high"} <= set(fields)):
            rows = [cells for cells in lines[number + 1 :] if any(cells) and not cells[0].startswith("# ")]
            decimal_comma = any(_has_decimal_comma(cell) for cells in rows for cell in cells[: len(fields) - 1])
            return tuple(filter(_is_factor, (_factor(fields, cells, decimal_comma) for cells in rows)))
    return ()


def _is_factor(row: FactorRow) -> bool:
    """Not a line of units under the column names, nor one of totals."""
    holds_units = not row.name and bool(row.low) and not any(map(str.isdigit, row.low))
    return not holds_units and fold(row.name) not in TOTALS


def _has_decimal_comma(cell: str) -> bool:
    return bool((reading := read_number(cell)) and reading.decimal == ",")


def _factor(fields: list[str], cells: Sequence[str], decimal_comma: bool) -> FactorRow:
    """Levels may run on into the unnamed columns after their own."""
    while not fields[-1]:
        fields = fields[:-1]
    given = {field: cell for field, cell in zip(fields, cells, strict=False) if field in FIELDS}
    if extra := [cell for cell in cells[len(fields) :] if cell]:
        if fields[-1] != "levels":
            raise InputError(f"The row of '{given.get('name')}' has more cells than there are columns.")
        given["levels"] = "; ".join([given["levels"], *extra])
    if decimal_comma and (doubtful := re.search(r"\b[1-9]\d{0,2}\.\d{3}\b", " ".join(cells[1:]))):
        raise InputError(
            f"The point in '{doubtful[0]}' could mark decimals or thousands. Use a comma, or leave it out."
        )
    return FactorRow(**given)


def _sheets(data: bytes, name: str) -> list[Lines]:
    from python_calamine import CalamineWorkbook

    _, titles = split_workbook(data, name, ReadOptions())
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    return [
        [[number_text(cell) if isinstance(cell, float) else str(cell).strip() for cell in row] for row in rows]
        for rows in (book.get_sheet_by_name(title, load_merged_cells=False).to_python() for title in titles)
    ]
