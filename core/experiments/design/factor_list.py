"""Reading a list of factors. In a table of runs, words among numbers mark a footnote; here every line counts."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from core.errors import InputError
from core.experiments.design.factors import check_count, parse_factors
from core.experiments.plan import FactorRow
from core.tables.cells import fold, number_text, read_number, unguarded
from core.tables.cleaning.ledger import row_list
from core.tables.notation import Notation, completed, system_notation
from core.tables.reading.appearance import Appearance, appearance_of
from core.tables.reading.encoding import code_page_note, decode
from core.tables.reading.files import file_sources, source_bytes
from core.tables.reading.workbook import as_per_cent, is_workbook, split_workbook
from core.tables.table import ReadOptions
from core.wording import quoted

FIELDS = ("name", "unit", "low", "high", "levels", "log", "hard", "part", "step")
TICKS = {"log": "log", "hard": "hard to change", "part": "mixture"}
OTHER_NAMES = {"factor": "name", "units": "unit", "min": "low", "max": "high", "scale": "log", "log scale": "log"}
OTHER_NAMES |= {fold(header): field for field, header in TICKS.items()}
TICK_WORDS = {
    **dict.fromkeys(
        ("yes", "y", "true", "1", "x", "log", "log10", "ln", "logarithmic", "ja", "wahr", "oui", "vrai"), True
    ),
    **dict.fromkeys(("", "no", "n", "false", "0", "-", "lin", "linear", "nein", "falsch", "non", "faux"), False),
}
TOTALS = ("total", "totals", "sum", "grand total")
MOST_BYTES = 1_000_000
Lines = Sequence[Sequence[str]]


class FactorList(NamedTuple):
    factors: tuple[FactorRow, ...]
    note: str
    """On an encoding that had to be assumed, or on hidden rows."""
    notation: Notation
    """For the run sheet."""


def read_factor_list(path: Path) -> FactorList:
    data = source_bytes(file_sources([path])[0])
    if len(data) > MOST_BYTES:
        raise InputError(f"{path.name} is too large to be a list of factors.")
    if is_workbook(data):
        readings = [(lines, note, "") for lines, note in _sheets(data, path.name)]
    else:
        text, encoding = decode(data, path.name, None)
        note = code_page_note(text, path.name, encoding)
        readings = [(split_lines(text, delimiter), note, delimiter) for delimiter in ",;\t"]
    for lines, note, delimiter in readings:
        if factors := listed_factors(lines):
            check_count(len(factors))
            return FactorList(factors, note, _notation(factors, delimiter))
    raise InputError(f"{path.name} needs the columns 'name', 'low', 'high' and 'levels', with a factor in each row.")


def with_marks(rows: Sequence[FactorRow], hard: Sequence[str], parts: Sequence[str]) -> tuple[FactorRow, ...]:
    """With the factors of these names or headers hard to change, or parts of the mixture."""
    variables = [factor.variable for factor in parse_factors(rows)]

    def place_of(text: str) -> int:
        exact = [place for place, each in enumerate(variables) if text in (each.header, each.name)]
        alike = [place for place, each in enumerate(variables) if fold(text) in (fold(each.header), fold(each.name))]
        if len(found := exact or alike) != 1:
            raise InputError(f"'{text}' must name one of the factors {quoted((v.header for v in variables), 12)}.")
        return found[0]

    hard_places, part_places = set(map(place_of, hard)), set(map(place_of, parts))
    return tuple(
        replace(row, hard=row.hard or place in hard_places, part=row.part or place in part_places)
        for place, row in enumerate(row for row in rows if row != FactorRow())
    )


def split_lines(text: str, delimiter: str) -> Lines:
    try:
        lines = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=delimiter != "\t")
        return [[unguarded(cell.strip()) for cell in line] for line in lines if "".join(line).strip()]
    except csv.Error:
        return []


def listed_factors(lines: Lines) -> tuple[FactorRow, ...]:
    """The rows under the line of column names. Empty if there is no such line."""
    for number, line in enumerate(lines):
        fields = [_field(cell) for cell in line]
        if "name" in fields and ("levels" in fields or {"low", "high"} <= set(fields)):
            rows = [cells for cells in lines[number + 1 :] if any(cells) and not cells[0].startswith("# ")]
            decimal_comma = any(_has_decimal_comma(cell) for cells in rows for cell in cells[: len(fields) - 1])
            return tuple(filter(_is_factor, (_factor(fields, cells, decimal_comma) for cells in rows)))
    return ()


def _field(header: str) -> str:
    """A column that is just called 'part' holds something else, such as a part of the machine."""
    name = fold(header.replace("_", " ").replace("-", " ")) or fold(header)
    return "other" if name == "part" else OTHER_NAMES.get(name, name)


def _is_factor(row: FactorRow) -> bool:
    """Not a line of units under the column names, nor one of totals."""
    holds_units = not row.name and bool(row.low) and not any(map(str.isdigit, row.low))
    return not holds_units and fold(row.name) not in TOTALS


def _notation(factors: Sequence[FactorRow], delimiter: str) -> Notation:
    if delimiter in ("", ","):
        return Notation() if delimiter else system_notation()
    words = (word for row in factors for word in re.split(r"[;|\s]", f"{row.low} {row.high} {row.levels}"))
    marks = {reading.decimal for word in words if not word.endswith(",") and (reading := read_number(word))}
    return completed(delimiter, "." if "." in marks else "," if "," in marks else None)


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
    log, hard, part = (_is_ticked(given.pop(field, ""), TICKS[field], given.get("name", "")) for field in TICKS)
    return FactorRow(**given, log=log, hard=hard, part=part)


def _is_ticked(cell: str, header: str, name: str) -> bool:
    if (ticked := TICK_WORDS.get(cell.strip().casefold())) is None:
        raise InputError(f"Under '{header}', '{name}' has '{cell}'. Write yes or no, or leave it empty.")
    return ticked


def _sheets(data: bytes, name: str) -> Iterator[tuple[Lines, str]]:
    """Each sheet's cells as they are shown, and a note on its hidden rows."""
    from python_calamine import CalamineWorkbook

    _, titles = split_workbook(data, name, ReadOptions())
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    for title in titles:
        rows = book.get_sheet_by_name(title, load_merged_cells=False).to_python(skip_empty_area=False)
        shown = appearance_of(data, title) or Appearance()
        per_cent = {(row, column) for column, formatted in shown.per_cent.items() for row in formatted}
        lines = [
            [_shown(cell, (row, column) in per_cent) for column, cell in enumerate(cells)]
            for row, cells in enumerate(rows)
        ]
        hidden = [row for row in shown.hidden_rows if row < len(lines) and any(lines[row])]
        yield lines, f"Hidden rows of {name} were read too: {row_list(hidden)}." if hidden else ""


def _shown(cell: object, per_cent: bool) -> str:
    if isinstance(cell, float):
        return number_text(as_per_cent(cell) if per_cent else cell)
    return str(cell).strip()
