"""Splitting text into cells: CSV, TSV and white space."""

import contextlib
import csv
import io
import re
import warnings
from codecs import BOM_UTF8
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

import numpy as np

from core.errors import InputError
from core.tables.cells import CODE, is_missing, read_number
from core.tables.limits import MAX_ROWS, check_size
from core.tables.reading.grid import Grid, Markers, columns_of, is_filled
from core.tables.reading.layout import HEAD_LINES, Layout, Row, find_layout, is_number
from core.tables.table import ReadOptions, SkippedLine

DELIMITERS = {",": "comma", ";": "semicolon", "\t": "tab", " ": "space", "|": "bar"}
# Commas and spaces also occur inside numbers, so the others win whenever they split the lines well.
_PREFERENCE = {"\t": 2.2, ";": 2.1, "|": 2.0, ",": 1.0, " ": 0.9}
NO_MARK = "\1"
"""As a decimal mark, it leaves both 1,234 and 1.234 as text, to be settled later."""
QUICKER_THAN_IMPORTING_PANDAS = 100_000
"""In bytes."""
_LINES_TO_JUDGE_BY, _BYTES_TO_JUDGE_BY = 16, 100_000
_PLAINLY_LONGER = 1.2
"""The lines of a file are counted only if its size suggests so many times the limit."""
_STRETCHES, _STRETCH_BYTES = 8, 4000
_SPACED_CELL = re.compile(r'"([^"]*)"(?!\S)|(\S+)')
_LINE = re.compile(rb"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_COMMENT_LINE = re.compile(rb"\n[ ]*((?:#|//)(?!N/A|DIV/0|VALUE!|REF!|NUM!|NAME\?)[^\n]*)")
_LINE_WITH_CONTENT = re.compile(rb"[^\s,;|][^\n]*")


def split_text(data: bytes, name: str, options: ReadOptions) -> Grid:
    """`data` is UTF-8 with usual line ends. It is not copied for pandas, which would take as long as reading it."""
    if b"\0" in data:
        raise InputError(f"{name} holds zero bytes, so it is not a table of plain text. Check its encoding.")
    start = len(BOM_UTF8) * data.startswith(BOM_UTF8)
    lines = list(islice(_lines(data, start), HEAD_LINES + max(0, options.header_row or 0)))
    _check_length(data, lines, name)
    delimiter = options.delimiter or _find_delimiter(lines)
    if len(delimiter) != 1 or delimiter in '"\r\n' or not delimiter.isascii():
        raise InputError(f"The delimiter must be one plain character or one of {', '.join(DELIMITERS.values())}.")
    records, ends = _records(lines, delimiter)
    check_size(name, columns=max((len(record) - record.count("") for record in records), default=0))
    layout = find_layout(records, options.header_row, spaced=delimiter == " ")
    head = records[layout.first_data :]
    decimal = options.decimal or _proven_decimal(head)
    start += len("".join(lines[: [0, *ends][layout.first_data]]).encode())
    data, comments = _without_comments(data, start, layout.first_data)
    columns, markers = None, dict[int, Markers]()
    if len(data) > QUICKER_THAN_IMPORTING_PANDAS or data.find(b'"', start) >= 0:
        # pandas refuses a line that is longer than the first ones. Whether that is a note or a fault is decided later.
        with contextlib.suppress(ValueError):
            columns, markers = _split_body(
                data, start, head, delimiter, decimal or (NO_MARK if delimiter == ";" else ".")
            )
    if columns is None:
        columns = _split_by_line(["\n"] * layout.first_data + list(_lines(data, start)), delimiter, name, layout)
    if delimiter == " " and columns:
        layout = _checked_spacing(columns, layout, lines, name)
    return Grid(
        name=name,
        layout=layout,
        columns=columns,
        detected=ReadOptions(delimiter=delimiter, decimal=decimal),  # type: ignore[arg-type]
        comments=comments,
        markers=markers,
    )


def with_usual_line_ends(data: bytes) -> bytes:
    if b"\r" in (top := data[:_BYTES_TO_JUDGE_BY]) and (b"\r\r\n" in top or b"\n" not in top):
        return re.sub(rb"\r+\n|\r", b"\n", data)
    return data


def _lines(data: bytes, start: int) -> Iterator[str]:
    return (match[0].decode() for match in _LINE.finditer(data, start))


def _check_length(data: bytes, lines: Sequence[str], name: str) -> None:
    """Refuse a file that is plainly too long before reading it. The exact count comes afterwards."""
    typical = sum(map(len, lines[-20:])) / 20
    if len(data) > _PLAINLY_LONGER * MAX_ROWS * typical:
        filled = sum(1 for _ in islice(_LINE_WITH_CONTENT.finditer(data), 2 * MAX_ROWS))
        check_size(name, rows=filled // 2 + 1)


def _records(lines: Sequence[str], delimiter: str, strict: bool = False) -> tuple[list[list[str]], list[int]]:
    """The rows, and how many lines have been read at the end of each. They stop at a fault."""
    if delimiter == " ":
        rows = [[quoted or bare for quoted, bare in _SPACED_CELL.findall(line)] for line in lines]
        return rows, list(range(1, len(rows) + 1))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    rows, ends = [], []
    with contextlib.suppress(csv.Error):
        for row in reader:
            rows.append(row)
            ends.append(reader.line_num)
    return rows, ends


def _find_delimiter(lines: Sequence[str]) -> str:
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?\s*', lines[0])):
        return declared[1]
    lines = [line for line in lines if line.strip()]
    lines = [*lines[:5], *lines[5:][-_LINES_TO_JUDGE_BY:]] if len(lines) > HEAD_LINES // 2 else lines
    present = [delimiter for delimiter in _PREFERENCE if any(delimiter in line for line in lines)]

    return max(dict.fromkeys([",", *present]), key=lambda delimiter: _fitness(lines, delimiter))


def _fitness(lines: Sequence[str], delimiter: str) -> tuple[float, float]:
    """How many numbers come out in rows of one width, best of all under a header of that width."""
    rows = [row for row in _records(lines, delimiter)[0] if any(row)]
    numbers: dict[int, float] = defaultdict(float)
    for row in rows[-_LINES_TO_JUDGE_BY:]:
        numbers[len(row)] += sum(map(is_number, row)) ** 2 / sum(map(bool, row))
    headed = {len(row) for row in rows[:5] if not any(map(is_number, row))}
    scores = [
        total * (_PREFERENCE[delimiter] if width > 1 else 0.95) * (3 if width in headed else 1)
        for width, total in numbers.items()
    ]
    return max(scores, default=0), _PREFERENCE[delimiter] * sum(len(row) > 1 for row in rows)


def _proven_decimal(rows: Sequence[Sequence[str]]) -> str | None:
    cells = islice((cell for row in rows for cell in row if "." in cell or "," in cell), 100)
    marks = Counter(reading.decimal for reading in map(read_number, cells) if reading and reading.decimal)
    return marks.most_common(1)[0][0] if marks else None


def _without_comments(data: bytes, start: int, first_line: int) -> tuple[bytes, list[SkippedLine]]:
    """Comment lines after `start` become empty ones. Where most lines start with #, it is part of a label."""
    if data.find(b"#", start) < 0 and data.find(b"/", start) < 0:
        return data, []
    body = b"\n" + data[start:]
    matches = list(_COMMENT_LINE.finditer(body))
    if not matches or 2 * sum(match[1][1:2].isdigit() for match in matches) >= body.count(b"\n") - 1:
        return data, []
    comments, line, position = [], first_line, 0
    for match in matches:
        line += body.count(b"\n", position, match.end())
        position = match.end()
        comments.append(SkippedLine(line, "comment", match[1].decode().strip()))
    return data[:start] + _COMMENT_LINE.sub(b"\n", body)[1:], comments


def _split_body(
    data: bytes, start: int, head: Sequence[Row], delimiter: str, decimal: str
) -> tuple[list[np.ndarray], dict[int, Markers]]:
    import pandas as pd

    if not any(map(any, head)):
        return [], {}
    codes = {position: object for row in head[:20] for position, cell in enumerate(row) if CODE.fullmatch(cell)}
    markers = set() if delimiter == " " else _markers(data, start, delimiter)
    body = io.BytesIO(data)
    read = partial(
        pd.read_csv,
        body,
        sep=r"\s+" if delimiter == " " else delimiter,
        header=None,
        names=range(max(map(len, head))),
        keep_default_na=False,
        skip_blank_lines=False,
        skipinitialspace=f"{delimiter} ".encode() in data[start : start + _BYTES_TO_JUDGE_BY],
    )
    body.seek(start)
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        frame = read(decimal=decimal, dtype=codes or None, na_values=["", *markers])
    columns = [cells.to_numpy(float if cells.dtype.kind in "if" else object) for _, cells in frame.items()]
    if not markers:
        return columns, {}
    # One word makes pandas keep a whole column as text, which takes ten times as long as reading the file twice.
    body.seek(start)
    written = read(dtype=f"S{max(len(marker.encode()) for marker in markers)}", na_filter=False)
    taken_out = {}
    for position, cells in enumerate(columns):
        texts, gaps = written[position].to_numpy(), np.flatnonzero(cells != cells)
        rows = gaps[texts[gaps] != b""]
        words = [text.decode() for text in texts[rows].tolist()]
        if cells.dtype == object:
            columns[position] = cells.copy()
            columns[position][rows] = words
        elif words:
            taken_out[position] = Markers(rows, words)
    return columns, taken_out


def _markers(data: bytes, start: int, delimiter: str) -> set[str]:
    """The words for a missing number, such as 'failed', that some stretches of the file hold."""
    places = np.linspace(start, len(data), _STRETCHES, endpoint=False, dtype=int)
    stretches = b"".join(data[place : place + _STRETCH_BYTES] for place in places)
    # With every digit a 0, thousands of numbers shrink to a few distinct cells.
    alike = stretches.translate(bytes.maketrans(f"123456789\r{delimiter}".encode(), b"000000000\n\n"))
    return {cell for cell in set(alike.decode(errors="replace").split("\n")) if cell and is_missing(cell)}


def _split_by_line(lines: Sequence[str], delimiter: str, name: str, layout: Layout) -> list[np.ndarray]:
    rows, ends = _records(lines, delimiter, strict=True)
    if (read := ends[-1] if ends else 0) < len(lines):
        raise InputError(f"In {name}, line {read + 1} has a quotation mark that is not closed. Remove it.")
    check_size(name, columns=max(map(len, rows), default=0))
    return columns_of(rows[layout.first_data :])


def _checked_spacing(columns: list[np.ndarray], layout: Layout, lines: Sequence[str], name: str) -> Layout:
    """Between spaces nothing marks a name of several words, so names and columns may differ in number."""
    filled = [np.count_nonzero(is_filled(cells)) for cells in columns]
    width = sum(2 * count > filled[0] for count in filled)
    if not layout.headers or len(layout.headers) == width:
        return layout
    aligned = re.split(r"\s{2,}|\t", lines[layout.header_row - 1].strip().lstrip("# "))
    if len(aligned) == width:
        return Layout(aligned, layout.header_row, layout.first_data, layout.skipped)
    raise InputError(
        f"Line {layout.header_row} of {name} has {len(layout.headers)} words above {width} columns. Put names of "
        'several words in "quotation marks", or set the header line to 0 to read the table without names.'
    )
