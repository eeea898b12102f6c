"""Rows among the data that are no data: empty ones, totals, notes, and the header again."""

import re
from collections.abc import Sequence

import numpy as np

from core.errors import InputError
from core.tables.cells import explains_a_gap, fold, is_missing
from core.tables.reading.layout import is_comment
from core.tables.table import Column
from core.tables.units import is_unit, unbracketed

EMPTY = "empty"
SECOND_TABLE = "another table"

_SUMMARY = re.compile(
    r"(?:(?:grand|sub|overall|column)-?)?(?:totals?|sum|means?|averages?|avg|median|min(?:imum)?|max(?:imum)?|count"
    r"|sd|st\.?d\.?(?:ev|dev)?|standarddeviation|summe|gesamt|mittelwert|moyenne|somme|suma|promedio|totale|итого"
    r"|合计|总计|平均值?|合計|σ|∑)[.:]*(?:\(.*\))?"
)
_LAST_ROWS = 12
_SAME_TOTAL = 1e-5
"""Relative. It allows for a total that was written with six digits."""


def find_stray_rows(columns: Sequence[Column], headers: Sequence[str], first_line: int) -> dict[int, str]:
    """The reason for each row to leave out. `headers` are as the file has them, one for each column."""
    count = len(columns[0].numbers)
    numeric = [column for column in columns if column.kind == "number"]
    if not any(column.spellings or column.filled < count for column in columns):
        return _unlabelled_total(numeric, count - 1, after_gap=False)

    has_number, has_text, has_label = (np.zeros(count, bool) for _ in range(3))
    for column in columns:
        has_number |= ~np.isnan(column.numbers)
        if column.spellings:
            has_text |= column.codes >= 0
        if column.spellings and column.kind in ("number", "date"):
            words = {row: fold(column.text(row)) for row in column.rejected.tolist()}
            name = fold(column.name)
            has_label[[row for row, word in words.items() if word == name or _SUMMARY.fullmatch(word)]] = True
    has_word = np.zeros(count, bool)
    for column in numeric:
        has_word[column.rejected] = True
    stray = dict.fromkeys(np.flatnonzero(~has_number & ~has_text).tolist(), EMPTY)
    filled = np.flatnonzero(has_number | has_text)
    at_end, second_from = True, count
    for row in np.union1d(np.flatnonzero(has_label | (has_word & ~has_number)), filled[-_LAST_ROWS:]).tolist()[::-1]:
        at_end = at_end and row in filled[-_LAST_ROWS:]
        cells = [column.text(row) for column in columns]
        if reason := _reason(columns, cells, headers, row, has_number[row], at_end, first_line + row):
            rows = [row]
            if reason == SECOND_TABLE:
                rows, second_from = filled[slice(*filled.searchsorted([row, second_from]))].tolist(), row
            stray |= dict.fromkeys(rows, reason)
        else:
            at_end = False
    last = next((row for row in filled[::-1].tolist() if row not in stray), 0) if stray else count - 1
    if len(stray) == count or any(reason != EMPTY for row, reason in stray.items() if row < last):
        return stray
    return stray | _unlabelled_total(numeric, last, after_gap=last - 1 in stray)


def _reason(
    columns: Sequence[Column],
    cells: list[str],
    headers: Sequence[str],
    row: int,
    has_number: bool,
    at_end: bool,
    line: int,
) -> str:
    position = next(position for position, cell in enumerate(cells) if cell or position == len(cells) - 1)
    first, label = columns[position], cells[position]
    folded, names = [fold(cell).lstrip("#") for cell in cells], [fold(header) for header in headers]
    if all(cell and name.startswith(cell) for cell, name in zip(folded, names, strict=False) if name) and any(names):
        return "repeated header"
    if _SUMMARY.fullmatch(fold(label)):
        only_once = np.count_nonzero(first.codes == first.codes[row]) == 1
        if first.kind in ("number", "date") or (at_end and only_once):
            return "totals"
    if has_number or any(_is_level(column, row) for column in columns):
        return ""
    among_numbers = [
        cell for cell, column in zip(cells, columns, strict=True) if column.kind == "number" and column.filled
    ]
    words = [cell for cell in among_numbers if not explains_a_gap(cell)]
    if len(words) > 1 and len(set(words)) == len(among_numbers):
        if sorted(filter(None, folded)) == sorted(filter(None, names)):
            raise InputError(
                f"Line {line} repeats the column names in another order. Put that part in a file of its own."
            )
        following = [column.numbers[row + 1 : row + 3] for column in columns if column.kind == "number"]
        if any(names) and not all(is_unit(unbracketed(word)) for word in words) and np.isfinite(following).any():
            return SECOND_TABLE
    if is_comment(cells):
        return "comment"
    if words:
        return "note" if len(among_numbers) > 1 and len(words) == sum(map(bool, among_numbers)) else ""
    return "note" if at_end and len(among_numbers) > 1 and sum(map(bool, cells)) == 1 else ""


def _is_level(column: Column, row: int) -> bool:
    if column.kind != "category" or is_missing(column.text(row), among_words=True):
        return False
    return bool(np.count_nonzero(column.categories[1] == column.categories[1][row]) > 1)


def _unlabelled_total(numeric: Sequence[Column], row: int, after_gap: bool) -> dict[int, str]:
    """The last row, if it holds nothing but the sums, or the means, of the rows above."""
    given = [column for column in numeric if row > 2 and not np.isnan(column.numbers[row])]
    incomplete = any(column.filled == row for column in numeric if column not in given)
    if len(given) < 2 and not (given and incomplete):
        return {}
    # A design's centre point is the mean of its factors, so means count only in a row that stands apart.
    for means in (False, True) if incomplete or after_gap else (False,):
        if all(_sums_up(column.numbers[:row], column.numbers[row], means) for column in given) and (
            not means or any(2 * len(np.unique(column.numbers)) > row + 3 for column in given)
        ):
            return {row: "totals"} if any(column.numbers[row] for column in given) else {}
    return {}


def _sums_up(above: np.ndarray, value: float, mean: bool) -> bool:
    total = np.nansum(above) / (max(1, np.count_nonzero(~np.isnan(above))) if mean else 1)
    return bool(np.isclose(total, value, rtol=_SAME_TOTAL, atol=0))
