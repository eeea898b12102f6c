"""Splitting text into cells: CSV, TSV and white space."""

import csv
import io
import locale
import math
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from core.errors import InputError
from core.tables.cells import CODE, read_number
from core.tables.grid import Grid, columns_of
from core.tables.layout import HEAD_LINES, Layout, find_layout, is_number
from core.tables.limits import MAX_ROWS, check_size
from core.tables.table import ReadOptions, SkippedLine

DELIMITERS = {",": "comma", ";": "semicolon", "\t": "tab", " ": "space", "|": "bar"}
# Commas and spaces also occur inside numbers, so the others win whenever they split the lines well.
_PREFERENCE = {"\t": 2.2, ";": 2.1, "|": 2.0, ",": 1.0, " ": 0.9}
NO_MARK = "\1"
"""As a decimal mark, it leaves both 1,234 and 1.234 as text, to be settled later."""
_LINES_TO_JUDGE_BY = 25
_SPACED_CELL = re.compile(r'"([^"]*)"(?!\S)|(\S+)')
_COMMENT_LINE = re.compile(r"\n[ ]*((?:#|//)(?!N/A|DIV/0|VALUE!|REF!|NUM!|NAME\?)[^\n]*)")
_LINE_WITH_CONTENT = re.compile(r"[^\s,;|][^\n]*")


def decode(data: bytes, name: str, encoding: str | None) -> tuple[str, str]:
    """The text and its encoding: the one given, or else Unicode or this computer's code page, as Excel would take."""
    from charset_normalizer import from_bytes

    if encoding:
        try:
            return data.decode(encoding), encoding
        except (LookupError, UnicodeError):
            raise InputError(f"{name} is not text in the encoding '{encoding}'. Choose another encoding.") from None
    # A table has too few letters for one code page to be told from another.
    own = locale.getencoding() if sys.platform == "win32" else "cp1252"
    candidates = ["utf_32", "utf_16", "utf_8", own]
    matches = from_bytes(data, cp_isolation=candidates, threshold=math.inf, preemptive_behaviour=False)
    match = min(matches, key=lambda match: not match.encoding.startswith("utf"), default=None)
    if match is None:
        raise InputError(f"{name} is not a table, or is text in a foreign code page. Choose its encoding.")
    return str(match), match.encoding


def split_text(text: str, name: str, options: ReadOptions) -> Grid:
    if "\0" in text:
        raise InputError(
            f"{name} holds zero bytes, so it is not a table of plain text. If it is UTF-16, choose that encoding."
        )
    text = text.removeprefix("\ufeff")
    if "\r" in text[:100_000] and not re.search(r"[^\r]\r\n", text[:100_000]):
        text = re.sub(r"\r+\n|\r", "\n", text)
    if text.count("\n") > MAX_ROWS + HEAD_LINES:
        filled = sum(1 for _ in islice(_LINE_WITH_CONTENT.finditer(text), 2 * MAX_ROWS))
        check_size(name, rows=filled // 2 + 1)
    lines = list(islice(_lines(text), HEAD_LINES + (options.header_row or 0)))
    delimiter = options.delimiter or _find_delimiter(lines)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InputError(f"The delimiter must be one character or one of {', '.join(DELIMITERS.values())}.")
    records, ends = _records(lines, delimiter)
    check_size(name, columns=max((sum(map(bool, record)) for record in records), default=0))
    layout = find_layout(records, options.header_row, spaced=delimiter == " ")
    head = records[layout.first_data :]
    decimal = options.decimal or _proven_decimal(head)
    offset = sum(map(len, lines[: [0, *ends][layout.first_data]]))
    body, comments = _without_comments(text[offset:], layout.first_data)
    columns = _split_body(body, head, delimiter, decimal or (NO_MARK if delimiter == ";" else "."), name, layout)
    if delimiter == " " and columns:
        layout = _checked_spacing(columns, layout, lines, name)
    return Grid(name, layout, columns, ReadOptions(delimiter=delimiter, decimal=decimal), comments)  # type: ignore[arg-type]


def _lines(text: str) -> Iterator[str]:
    return (match[0] for match in re.finditer(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text))


def _records(lines: Sequence[str], delimiter: str, strict: bool = False) -> tuple[list[list[str]], list[int]]:
    """The rows, and how many lines have been read at the end of each."""
    if delimiter == " ":
        rows = [[quoted or bare for quoted, bare in _SPACED_CELL.findall(line)] for line in lines]
        return rows, list(range(1, len(rows) + 1))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    rows, ends = [], [0]
    try:
        for row in reader:
            rows.append(row)
            ends.append(reader.line_num)
    except csv.Error:
        if strict:
            raise InputError(f"line {ends[-1] + 1} has a quotation mark that is not closed. Remove it") from None
    return rows, ends[1:]


def _find_delimiter(lines: Sequence[str]) -> str:
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?\s*', lines[0])):
        return declared[1]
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
    cells = islice((cell for row in rows for cell in row if "." in cell or "," in cell), 200)
    marks = Counter(reading.decimal for reading in map(read_number, cells) if reading and reading.decimal)
    return marks.most_common(1)[0][0] if marks else None


def _without_comments(body: str, first_line: int) -> tuple[str, list[SkippedLine]]:
    """Comment lines become empty ones. Where most lines start with #, it is part of a label."""
    if "#" not in body and "/" not in body:
        return body, []
    body = "\n" + body
    matches = list(_COMMENT_LINE.finditer(body))
    labels = sum(bool(re.match(r"#\d", match[1])) for match in matches)
    if not matches or 2 * labels >= body.count("\n") - 1:
        return body[1:], []
    comments, line, position = [], first_line, 0
    for match in matches:
        line += body.count("\n", position, match.end())
        position = match.end()
        comments.append(SkippedLine(line, "comment", match[1].strip()))
    return _COMMENT_LINE.sub("\n", body)[1:], comments


def _split_body(
    body: str, head: Sequence[Sequence[str]], delimiter: str, decimal: str, name: str, layout: Layout
) -> list[np.ndarray]:
    import pandas as pd

    width = max(map(len, head), default=0)
    if not width or body.isspace():
        return []
    codes = {position: object for row in head[:20] for position, cell in enumerate(row) if CODE.fullmatch(cell)}
    try:
        frame = pd.read_csv(
            io.BytesIO(body.encode(errors="replace")),
            sep=r"\s+" if delimiter == " " else delimiter,
            decimal=decimal,
            header=None,
            names=range(width),
            dtype=codes or None,
            keep_default_na=False,
            na_values=[""],
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
        )
    except (pd.errors.ParserError, pd.errors.EmptyDataError):
        # Some line is longer than the first ones. Whether it is a note or a fault is decided later.
        try:
            rows = _records(["\n"] * layout.first_data + list(_lines(body)), delimiter, strict=True)[0]
        except InputError as error:
            raise InputError(f"In {name}, {error}.") from None
        check_size(name, columns=max(map(len, rows)))
        return columns_of(rows[layout.first_data :])
    return [cells.to_numpy(float if cells.dtype.kind in "if" else object) for _, cells in frame.items()]


def _checked_spacing(columns: list[np.ndarray], layout: Layout, lines: Sequence[str], name: str) -> Layout:
    """Between spaces nothing marks a name of several words, so names and columns may differ in number."""
    import pandas as pd

    width = sum(
        2 * np.count_nonzero(~pd.isna(cells) & (cells != "")) > np.count_nonzero(~pd.isna(columns[0]))
        for cells in columns
    )
    if not layout.headers or len(layout.headers) == width:
        return layout
    aligned = re.split(r"\s{2,}|\t", lines[layout.header_row - 1].strip().lstrip("# "))
    if len(aligned) == width:
        return Layout(aligned, layout.header_row, layout.first_data, layout.skipped)
    raise InputError(
        f"Line {layout.header_row} of {name} has {len(layout.headers)} words above {width} columns. Put names of "
        'several words in "quotation marks", or set the header line to 0 to read the table without names.'
    )
