"""From a column's raw cells to its numbers, spellings and kind."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from core.arrays import Floats
from core.errors import InputError
from core.levels import MOST_LEVELS
from core.tables.cells import (
    ABBREVIATIONS,
    ABSENT,
    CODE,
    DASHES,
    LARGEST,
    NOT_YET,
    Reading,
    category_key,
    explains_a_gap,
    fold,
    is_missing,
    is_word,
    read_number,
    unguarded,
)
from core.tables.patterns import present
from core.tables.reading.dates import is_date, read_dates
from core.tables.reading.durations import duration_unit, holds_durations, read_durations
from core.tables.reading.grid import Markers, is_filled
from core.tables.table import Column
from core.tables.units import canonical, is_unit, split_header

MAX_CATEGORIES = 50
MOST_SPELLINGS, MOST_DISTINCT = 4 * MAX_CATEGORIES, 0.6
"""Words are free text if they are spelt in more ways, or if they have more levels than this share of the cells."""
SAMPLE = 100
RAREST_LEVEL = 0.25
"""Of an even share of the rows. An NA that is rarer than this is a gap in the records."""
FEWEST_CELLS_IN_BULK = 5000
DAMAGED_RATIO = 1e-4
"""Beside numbers so much smaller, such as 0,85, a 1.412.698 is one that a spreadsheet has damaged."""
SAME_UNIT = 0.75
"""The share of the units beside a column's numbers that must agree, for that to be its unit."""


@dataclass
class Conventions:
    """How one file writes numbers and dates. Reading its columns fills in what was open."""

    decimal: str | None = None
    decimal_given: bool = False
    point_by_default: bool = True
    """False where 1.234 is as likely to mean a thousand, as in a file with semicolons."""
    day_first: bool | None = None
    guessed_day_first: bool | None = None


def learn_decimal(columns: Sequence[np.ndarray], conventions: Conventions) -> None:
    """Look through the whole file for a number that proves the decimal mark."""
    texts = (cell for cells in columns if cells.dtype == object for cell in cells if isinstance(cell, str))
    readings = (read_number(text) for text in texts if "." in text or "," in text)
    conventions.decimal = next((reading.decimal for reading in readings if reading and reading.decimal), None)


def parse_column(header: str, cells: np.ndarray, conventions: Conventions) -> Column:
    name, unit = split_header(header)
    if cells.dtype != object:
        if not max(np.fmax.reduce(cells, initial=0), -np.fmin.reduce(cells, initial=0)) > LARGEST:
            return Column(header, name, unit, "number", cells)
        cells = cells.astype(object)
    sample = [text for text in map(str, cells[:: max(1, len(cells) // SAMPLE)]) if not explains_a_gap(text)]
    lasting = holds_durations(header, list(map(str, cells[:SAMPLE])))
    dated = not lasting and 2 * sum(map(is_date, sample)) > len(sample)
    unit = duration_unit(header) if lasting else unit
    wordy = dated or (not lasting and len(set(sample)) > SAMPLE // 2 and not any(map(read_number, sample)))
    if wordy:
        numbers, rest = np.full(len(cells), np.nan), np.flatnonzero(is_filled(cells))
        codes, texts = np.arange(len(rest)), list(map(str, cells[rest].tolist()))
        values, plain = numbers[rest], np.zeros(len(rest), bool)
    else:
        numbers = _plain_numbers(cells, sample, conventions.decimal)
        rest = np.flatnonzero(np.isnan(numbers))
        rest = rest[is_filled(cells[rest])]
        distinct: dict[object, int] = {}
        codes = np.array([distinct.setdefault(cell, len(distinct)) for cell in cells[rest].tolist()], int)
        texts, values, plain, unit = _read_numbers(list(distinct), numbers, header, unit, conventions)
    if lasting:
        durations = read_durations(header, texts)
        values = np.where(np.isnan(durations), values, durations)
    if dated:
        values, guess = read_dates(texts, conventions.day_first)
        conventions.guessed_day_first = conventions.guessed_day_first if guess is None else guess
    numbers[rest] = values[codes]
    column = Column(header, name, unit, "date" if dated else "number", numbers)
    if plain.all():
        return column
    row_codes = np.full(len(cells), -1, np.int32)
    row_codes[rest] = np.where(plain, -1, np.cumsum(~plain) - 1)[codes]
    return with_guessed_kind(
        replace(column, spellings=tuple(texts if wordy else compress(texts, ~plain)), codes=row_codes)
    )


def with_markers(column: Column, markers: Markers) -> Column:
    words, code_of_row = np.unique(markers.words, return_inverse=True)
    codes = column.all_codes.copy()
    codes[markers.rows] = len(column.spellings) + code_of_row
    spellings = (*column.spellings, *(word.strip() for word in words.tolist()))
    return with_guessed_kind(replace(column, spellings=spellings, codes=codes))


def _plain_numbers(cells: np.ndarray, sample: Sequence[str], decimal: str | None) -> Floats:
    """The quick way for the bulk of a column with a few odd cells, which are left as NaN."""
    long = len(cells) > FEWEST_CELLS_IN_BULK
    if (
        not (long and decimal)
        or not any(_is_plain(text, decimal) for text in sample)
        or any(map(CODE.fullmatch, sample))
    ):
        return np.full(len(cells), np.nan)
    import pandas as pd

    if decimal == ",":
        cells = np.array(
            [c.replace(".", "?").replace(",", ".") if type(c) is str else c for c in cells.tolist()], object
        )
    numbers = pd.to_numeric(cells, errors="coerce").astype(float)
    return np.where(np.abs(numbers) <= LARGEST, numbers, np.nan)


def with_guessed_kind(column: Column) -> Column:
    """Numbers if at least half of the cells are, or try to be. Words are a category if they repeat."""
    if column.kind == "date" or not column.spellings:
        return column
    column = replace(column, marker_levels=())
    unread = np.bincount(column.codes[(column.codes >= 0) & np.isnan(column.numbers)], minlength=len(column.spellings))
    numbers = np.count_nonzero(~np.isnan(column.numbers))
    used = np.flatnonzero(unread)
    if not numbers and len(used) > MOST_SPELLINGS and not _is_damaged(column.spellings[used[0]]):
        return replace(column, kind="text")
    words = sum(
        unread[code] for code in used if not explains_a_gap(text := column.spellings[code]) and not _is_damaged(text)
    )
    counts = {column.spellings[code]: int(unread[code]) for code in used}
    if words <= numbers and not _holds_signs(column, counts):
        return replace(column, kind="number", marker_levels=_levels_among_numbers(column, counts))
    column = replace(column, marker_levels=_marker_levels(column, counts))
    levels, indices = column.categories
    repeats = len(levels) <= min(MAX_CATEGORIES, max(2, MOST_DISTINCT * np.count_nonzero(~np.isnan(indices))))
    return replace(column, kind="category") if repeats else replace(column, kind="text", marker_levels=())


def _holds_signs(column: Column, counts: Mapping[str, int]) -> bool:
    """The levels of a coded design, -, 0 and +, or a cross for yes beside a dash for no."""
    signs = set(map(fold, counts))
    return bool(signs & DASHES and signs & {"+", "x"}) and not present(column.numbers).any()


def _marker_levels(column: Column, counts: Mapping[str, int]) -> tuple[str, ...]:
    """Among words a dash means 'none'. To fill it with the commonest level would put words in the user's mouth."""
    alike = Counter[str]()
    for text, count in counts.items():
        alike[fold(text)] += count
    fewest = max(2, RAREST_LEVEL * column.filled / (len(column.categories[0]) + 1))
    return tuple(
        text
        for text in counts
        if is_missing(text, among_words=True)
        and (fold(text) in DASHES or (fold(text) in ABBREVIATIONS and alike[fold(text)] >= fewest))
    )


def _levels_among_numbers(column: Column, counts: Mapping[str, int]) -> tuple[str, ...]:
    """The words that recur as a few numbers do, such as the 'none' of a dose. The column's role decides about them."""
    repeats = np.unique(present(column.numbers), return_counts=True)[1]
    if not 0 < len(repeats) < MOST_LEVELS or np.median(repeats) < 2:
        return ()
    alike = Counter[str]()
    for text, count in counts.items():
        alike[category_key(text)] += count

    def is_level(text: str) -> bool:
        recurs = alike[category_key(text)] >= max(2, np.median(repeats) / 2)
        if fold(text) in DASHES | ABBREVIATIONS:
            return bool(recurs)
        said = is_word(text) and not (explains_a_gap(text) or NOT_YET.match(text))
        return fold(text) in ABSENT or bool(recurs and said)

    return tuple(filter(is_level, counts))


def _is_damaged(text: str) -> bool:
    reading = read_number(text)
    return reading is not None and reading.repeated_marks and not math.isnan(np.fmax(*reading[:2]))


def _read_numbers(
    distinct: Sequence[object], known: Floats, header: str, unit: str, conventions: Conventions
) -> tuple[list[str], Floats, np.ndarray, str]:
    """Each distinct cell's text, its value and whether it is a plain number or empty; and the column's unit.

    `known` are the column's numbers that were read already.
    """
    texts, values, plain = [""] * len(distinct), np.full(len(distinct), np.nan), np.zeros(len(distinct), bool)
    readings: dict[int, Reading] = {}
    for index, cell in enumerate(distinct):
        if isinstance(cell, float) and abs(cell) <= LARGEST:
            values[index], plain[index] = cell, True
            continue
        text = texts[index] = str(cell).upper() if isinstance(cell, bool | np.bool_) else unguarded(str(cell)).strip()
        if not text:
            plain[index] = True
        elif reading := read_number(text):
            readings[index] = reading
    unit = unit or _unit_in_cells(list(readings.values()), len(present(known)))
    readings = {
        index: reading
        for index, reading in readings.items()
        if not reading.unit or canonical(reading.unit) == canonical(unit) or _same_but_for_case(reading.unit, unit)
    }
    proven = Counter(reading.decimal for reading in readings.values() if reading.decimal)
    proven[conventions.decimal or ""] += int((np.abs(np.trunc(known) - known) > 0).sum())
    decimal = proven.most_common(1)[0][0] if proven.total() and not conventions.decimal_given else conventions.decimal
    for index, reading in readings.items():
        values[index] = _value(reading, texts[index], decimal, header, conventions)
        plain[index] = _is_plain(texts[index], decimal or ".") and abs(values[index]) <= LARGEST
    grouped = [index for index, reading in readings.items() if reading.repeated_marks]
    others = np.abs(np.append(np.delete(values, grouped), known)) if grouped else values
    if grouped and 0 < np.nanmax(others, initial=0) < DAMAGED_RATIO * np.nanmedian(
        np.nan_to_num(np.abs(values[grouped]))
    ):
        values[grouped] = np.nan
    values[np.abs(values) > LARGEST] = np.nan
    return texts, values, plain, unit


def _same_but_for_case(first: str, second: str) -> bool:
    """KG is kg, but MPa is not mPa."""
    return fold(first) == fold(second) and first[0] + second[0] not in ("mM", "Mm")


def _unit_in_cells(readings: Sequence[Reading], bare: int) -> str:
    """The unit beside the numbers, if they agree on one and most have it."""
    units = Counter(reading.unit for reading in readings if reading.unit)
    if not units:
        return ""
    unit, count = units.most_common(1)[0]
    return (
        unit
        if is_unit(unit) and count >= SAME_UNIT * units.total() and (unit == "%" or 2 * count >= len(readings) + bare)
        else ""
    )


def _value(reading: Reading, text: str, decimal: str | None, header: str, conventions: Conventions) -> float:
    if decimal and (reading.repeated_marks or reading.ambiguous):
        return reading.with_point if decimal == "." else reading.with_comma
    if reading.repeated_marks and "." in text:
        return math.nan
    if not reading.ambiguous:
        return reading.with_comma if math.isnan(reading.with_point) else reading.with_point
    if "." in text and conventions.point_by_default:
        return reading.with_point
    raise InputError(
        f"'{text}' in column '{header}' could be {min(reading[:2]):g} or {max(reading[:2]):g}, and no other number "
        "tells. Say whether the decimal mark is a point or a comma."
    )


def _is_plain(text: str, decimal: str) -> bool:
    """Written as the file's other numbers are, so that there is no conversion to show."""
    bare = text.replace(decimal, "", 1).lower()
    return bare[-1:].isdecimal() and not bare.strip("0123456789+-e") and not CODE.fullmatch(text)
