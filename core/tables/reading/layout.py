"""Finding the column names, their units and the first row of data among the first lines of a file."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from core.errors import InputError
from core.tables.cells import is_missing, read_number, tidy, unguarded
from core.tables.table import SkippedLine
from core.tables.units import is_unit, unbracketed

HEAD_LINES = 200
"""The header must lie within so many lines of the top."""
USUAL_HEAD_LINES = 24
MOST_NAME_LINES = 3
THREE_ROWS_WITHIN = 4
"""In lines after the first, which allows for an empty line after each row of data."""

_PLAIN = re.compile(r"-?[0-9]+[.,]?[0-9]*")
_RULE = re.compile(r"[-=_+:|`~*\s]{3,}|```\w*")
_COMMENT = re.compile(r"(?:#+|//)(?!\d|N/A|DIV/0|VALUE!|REF!|NUM!|NAME\?| of )\s*")

Row = Sequence[str]


@dataclass(frozen=True)
class Layout:
    headers: list[str]
    """Empty if the file has none."""
    header_row: int
    """From 1, and 0 for none."""
    first_data: int
    """From 0."""
    skipped: list[SkippedLine]


def is_number(cell: str) -> bool:
    if _PLAIN.fullmatch(cell):
        return True
    reading = read_number(cell)
    return reading is not None and (not reading.unit or is_unit(reading.unit))


def is_comment(row: Row) -> bool:
    return bool(row and _COMMENT.match(row[0]))


def find_layout(records: Sequence[Row], header_row: int | None, spaced: bool = False) -> Layout:
    """`spaced` says that white space separates the cells, so that every row of data has the same length."""
    if not header_row and _is_under_way(records):
        records = records[:USUAL_HEAD_LINES]
    rows = [[tidy(cell) for cell in record] for record in records]
    if header_row and not (0 < header_row <= len(rows) and any(rows[header_row - 1])):
        raise InputError(f"Line {header_row} holds no column names. Choose another header line.")
    start = header_row or 0
    numeric, width = _numeric_columns(rows[start:])
    data = [
        index
        for index, row in enumerate(rows[start:], start)
        if _is_data(row, numeric) and (not spaced or len(row) == width)
    ]
    names = _find_names(rows, data, numeric, width) if header_row is None else header_row - 1
    if names is None or header_row == 0:
        first = data[0] if data else 0
        return Layout([], 0, first, _skipped(rows, range(first)))

    headers, used = _header_cells(rows[names], width, spaced), {names}
    first = _next_with_content(rows, names)
    units = _header_cells(rows[first], width, spaced) if first < len(rows) and first not in data else []
    dimensionless = len(numeric) == width and set(units) == {"-"}
    if units and (dimensionless or _is_units(units, rows[names])):
        used.add(first)
        first = _next_with_content(rows, first)
    else:
        units = []
    if header_row is None and not spaced:
        for above in range(names - 1, max(names - MOST_NAME_LINES, -1), -1):
            joined = _with_row_above(headers, rows[above], width)
            if joined == headers:
                break
            headers = joined
            used.add(above)
    for position, unit in enumerate(map(unbracketed, units[: len(headers)])):
        if not is_missing(unit) and unit not in (headers[position], "1") and not headers[position].endswith(("]", ")")):
            headers[position] = f"{headers[position]} [{unit}]"
    return Layout(headers, names + 1, first, _skipped(rows, [index for index in range(first) if index not in used]))


def _is_under_way(records: Sequence[Row]) -> bool:
    """Whether the data has clearly begun within the first few lines, which spares looking at the others."""
    probes = [*records[USUAL_HEAD_LINES // 2 : USUAL_HEAD_LINES : 3], *records[-1:]]
    shapes = {tuple(is_number(cell) or is_missing(cell) for cell in row) for row in probes}
    return len(records) > USUAL_HEAD_LINES and len(shapes) == 1 and all(sum(map(is_number, row)) > 1 for row in probes)


def _length(row: Row) -> int:
    return max((position + 1 for position, cell in enumerate(row) if cell), default=0)


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _numeric_columns(rows: Sequence[Row]) -> tuple[list[int], int]:
    """The columns that hold numbers, and the table's width, judged by the shape of row that holds most numbers."""
    shapes = [
        (_length(row), [position for position, cell in enumerate(row) if is_number(cell)])
        for row in rows
        if not is_comment(row)
    ]
    weights: Counter[int] = Counter()
    for length, numbers in shapes:
        weights[length] += len(numbers)
    if not weights.total():
        return [], max(map(_length, rows), default=0)
    width = weights.most_common(1)[0][0]
    typical = [numbers for length, numbers in shapes if length == width and numbers]
    counts = Counter(position for numbers in typical for position in numbers)
    return sorted(position for position, count in counts.items() if 2 * count >= len(typical)), width


def _words(row: Row, numeric: Sequence[int]) -> int:
    """How many cells hold words where the data holds numbers."""
    cells = [row[position] for position in numeric if position < len(row)]
    return sum(not is_number(cell) and (cell in ("x", "X") or not is_missing(cell)) for cell in cells)


def _is_data(row: Row, numeric: Sequence[int]) -> bool:
    numbers = sum(is_number(row[position]) for position in numeric if position < len(row))
    return 2 * numbers > len(numeric) and not is_comment(row)


def _find_names(rows: Sequence[Row], data: Sequence[int], numeric: Sequence[int], width: int) -> int | None:
    if not data:
        return max(range(len(rows)), key=lambda index: _filled(rows[index]), default=None)
    # A line or two of export details can pass for data. The table starts where such rows keep coming.
    start = next(
        (index for index, third in zip(data, data[2:], strict=False) if third - index <= THREE_ROWS_WITHIN), data[0]
    )
    columns = max(_filled(rows[index]) for index in data[:20] if _length(rows[index]) <= width or index == data[0])
    candidates = [
        index
        for index, row in enumerate(rows[: start + 3])
        if _words(row, numeric) >= (1 if index <= start else max(2, len(numeric)))
        and not _is_rule(row)
        and (index <= start or not any(_words(earlier, numeric) == len(numeric) for earlier in rows[:start]))
    ]
    wide = [index for index in candidates if 2 * _filled(rows[index]) > columns or _filled(rows[index]) > 1]
    # Words among numbers are names, such as sieve sizes after "sample", only when no row is better.
    wordy = [index for index in wide if 2 * _words(rows[index], numeric) >= min(len(numeric), _filled(rows[index]))]
    plain = [index for index in wordy if not is_comment(rows[index])]
    commented = [index for index in wordy if len(_header_cells(rows[index], width, True)) == width]
    if not (wordy or wide):
        return None
    names = (commented[-1:] if commented and commented[-1] > max(plain, default=-1) else plain[-1:]) or [
        index for index in wide if not is_comment(rows[index])
    ][:1]
    if not names:
        return None
    above = max((index for index in wide if index < names[0]), default=None)
    if above is not None and _next_with_content(rows, above) == names[0]:
        lower = _header_cells(rows[names[0]], width, is_comment(rows[names[0]]))
        if _is_units(lower, rows[above]):
            return above
    return names[0]


def _is_rule(row: Row) -> bool:
    return (
        bool(_RULE.fullmatch(text := "".join(row))) and not all(cell in ("-", "+", "") for cell in row) and bool(text)
    )


def _next_with_content(rows: Sequence[Row], index: int) -> int:
    later = range(index + 1, len(rows))
    return next((at for at in later if any(rows[at]) and not _is_rule(rows[at])), len(rows))


def _is_units(row: Row, names: Row) -> bool:
    cells = [cell for cell, name in zip(row, [*names, *[""] * len(row)], strict=False) if cell and cell != name]
    real = [cell for cell in cells if not is_missing(cell) and cell != "1"]
    known = [cell for cell in real if is_unit(cell) or unbracketed(cell) != cell]
    if any(is_number(cell) and not is_unit(cell) for cell in real) or _filled(names) < _filled(row) - 1:
        return False
    return bool(known) and 2 * len(known) >= len(real) and _filled(names) > min(1, _filled(row) - 1)


def _header_cells(row: Row, width: int, spaced: bool) -> list[str]:
    cells = [unguarded(cell) for cell in row]
    if is_comment(row):
        # A lone "#" above a column of its own is that column's name.
        bare = _COMMENT.sub("", cells[0], count=1)
        cells = [bare, *cells[1:]] if bare else cells[1:] if _length(cells) > width else cells
    if not spaced:
        return cells
    if len(cells) > width:
        for position in reversed(range(1, len(cells))):
            if cells[position][:1] in ("[", "(") and cells[position - 1][:1] not in ("[", "("):
                cells[position - 1 : position + 1] = [f"{cells[position - 1]} {cells[position]}"]
    if len(cells) == width + 1 and (cells[0].endswith(":") or cells[0] in ("%", "!")):
        return cells[1:]
    return cells[: _length(cells)]


def _with_row_above(headers: list[str], above: Row, width: int) -> list[str]:
    """A full row above is the names' first line. Group names are added only where names are absent or repeat."""
    size = max(len(headers), width)
    lower, upper = ([*row, *[""] * size][:size] for row in (headers, above))
    if not any(upper) or is_comment(above) or any(cell.endswith(":") or is_number(cell) for cell in upper):
        return headers
    labels = [cell for cell in upper if cell]
    whole = len(set(labels)) == len(labels) > 2 and all(top for top, name in zip(upper, lower, strict=True) if name)
    counts = Counter(lower)
    if len(set(labels)) < 2 and not any(
        top and name and counts[name] > 1 for top, name in zip(upper, lower, strict=True)
    ):
        return headers
    joined, group = [], ""
    for top, name in zip(upper, lower, strict=True):
        group = top or group
        if not name or name == top:
            joined.append(top)
        else:
            joined.append(f"{group} {name}".strip() if whole or counts[name] > 1 else name)
    return headers if joined == lower else joined


def _skipped(rows: Sequence[Row], indices: Sequence[int]) -> list[SkippedLine]:
    return [
        SkippedLine(index + 1, "above the table", " ".join(filter(None, rows[index])))
        for index in indices
        if any(rows[index])
    ]
