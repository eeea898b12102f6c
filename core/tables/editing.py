"""Cells that the user types over. The table keeps each such column as it was read, and no file is written."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from core.arrays import Bools, Ints
from core.errors import InputError
from core.tables.cells import CODE, LARGEST, Reading, number_text, read_number, tidy, unguarded
from core.tables.choices import Choices, Role
from core.tables.making import rows_of
from core.tables.notation import system_notation
from core.tables.reading.dates import read_dates
from core.tables.reading.durations import duration_unit, holds_durations, read_durations
from core.tables.reading.parsing import with_guessed_kind
from core.tables.roles.plan import run_sheet_plan
from core.tables.roles.unusable import CONSTANT, EMPTY
from core.tables.table import Column, Table
from core.tables.units import canonical

Typed = Mapping[str, Mapping[int, str]]
"""By header and row, the text for a cell. An empty text clears it."""


def edit_cells(table: Table, choices: Choices, typed: Typed) -> tuple[Table, Choices]:
    """The same table, if nothing changes. What is no number stays as text, as it would in a file."""
    readings = {text: read_number(text.strip()) for cells in typed.values() for text in cells.values()}
    decimal = _decimal_mark(table, readings.values())
    edited = table
    for header, cells in typed.items():
        if header not in table.headers:
            raise InputError(f"'{header}' is computed by a formula. Change the cells that it is computed from.")
        new = _typed_column(table, table.column(header), list(cells.values()), readings, decimal)
        edited = with_cells(edited, np.fromiter(cells, int, len(cells)), new)
    return _with_choices(table, edited, choices)


def take_back(table: Table, choices: Choices, cells: Mapping[str, Ints]) -> tuple[Table, Choices]:
    """Give these rows of these columns the values that were read."""
    edited = table
    for header, rows in ((header, rows) for header, rows in cells.items() if header in table.edited):
        edited = with_cells(edited, rows, rows_of(table.original(header), rows))
    return _with_choices(table, edited, choices)


def settle_set_aside(table: Table, choices: Choices, use_typed: bool) -> tuple[Table, Choices]:
    """Type the edits that clash with the file over its cells again, or else forget all that were set aside."""
    if not use_typed:
        return replace(table, set_aside=()), choices
    typed: dict[str, dict[int, str]] = {}
    for edit in table.set_aside:
        if edit.row is not None:
            typed.setdefault(edit.header, {})[edit.row] = edit.typed
    return edit_cells(replace(table, set_aside=tuple(e for e in table.set_aside if e.row is None)), choices, typed)


def can_delete(table: Table, rows: Sequence[int]) -> bool:
    """Only rows that were added to a file's. A file's own would come back with it, and a run sheet's are planned."""
    return bool(rows) and 0 < table.row_count - table.added_rows <= min(rows)


def delete_rows(table: Table, choices: Choices, rows: Sequence[int]) -> tuple[Table, Choices]:
    if not can_delete(table, rows):
        raise InputError("Only rows that were added by hand can be deleted. Exclude the others on the Clean step.")
    kept = np.delete(np.arange(table.row_count), rows)
    shorter = replace(
        table,
        columns=tuple(replace(rows_of(table.original(c.header), kept), kind=c.kind) for c in table.columns),
        originals=(),
        added_rows=table.added_rows - (table.row_count - len(kept)),
        curves=tuple(curve.taken(kept.tolist()) for curve in table.curves),
    )
    for header, edited in table.edited.items():
        if len(places := np.flatnonzero(edited[kept])):
            shorter = with_cells(shorter, places, rows_of(table.column(header), kept[places]))
    moved = (replace(e, rows=tuple(np.flatnonzero(np.isin(kept, e.rows)).tolist())) for e in choices.exclusions)
    return shorter, replace(choices, exclusions=tuple(exclusion for exclusion in moved if exclusion.rows))


def with_cells(table: Table, rows: Ints, cells: Column) -> Table:
    """`cells` has a cell for each of `rows`, which are put into the table's column of the same header."""
    header = cells.header
    current, original = table.column(header), table.original(header)
    if same_cells(rows_of(current, rows), cells).all():
        return table
    numbers, codes = current.numbers.copy(), current.all_codes.copy()
    spellings = [*current.spellings, *cells.spellings]
    numbers[rows] = cells.numbers
    codes[rows] = np.where(cells.all_codes < 0, -1, cells.all_codes + len(current.spellings))
    restored = rows[same_cells(rows_of(original, rows), cells)]
    numbers[restored], codes[restored] = original.numbers[restored], original.all_codes[restored]
    # Typed words follow those that were read, in order: the same cells then have the same fingerprint.
    read = len(original.spellings)
    worded = np.flatnonzero(codes >= read)
    texts = [spellings[code] for code in codes[worded].tolist()]
    words = {text: read + place for place, text in enumerate(sorted(set(texts)))}
    codes[worded] = [words[text] for text in texts]
    column = replace(
        current, numbers=numbers, spellings=(*original.spellings, *words), codes=codes if read or words else codes[:0]
    )
    others = tuple(each for each in table.originals if each.header != header)
    if not column.differs_from(original).any():
        return replace(_with_column(table, original), originals=others)
    return replace(_with_column(table, column), originals=(*others, original))


def same_cells(first: Column, second: Column) -> Bools:
    """For each row: the same number however it is written, or else the same text."""
    same = (first.numbers == second.numbers) | (first.empty & second.empty)
    for row in np.flatnonzero((first.all_codes >= 0) | (second.all_codes >= 0)).tolist():
        texts = first.text(row), second.text(row)
        if not same[row] or any(map(CODE.fullmatch, texts)):
            same[row] = texts[0] == texts[1]
    return same


def with_kind_guessed_again(table: Table, header: str) -> Table:
    return _with_column(table, with_guessed_kind(replace(table.column(header), kind="number")))


def _with_column(table: Table, column: Column) -> Table:
    return replace(table, columns=tuple(column if old.header == column.header else old for old in table.columns))


def _decimal_mark(table: Table, readings: Iterable[Reading | None]) -> str:
    """The mark that the typed numbers prove. Or else ',?' if a comma is at least likely to be one, or nothing."""
    proven = {reading.decimal for reading in readings if reading} - {""}
    if len(proven) == 1:
        return proven.pop()
    return ",?" if "," in (table.detected.decimal, system_notation().decimal) else ""


def _typed_column(
    table: Table, column: Column, texts: Sequence[str], readings: Mapping[str, Reading | None], decimal: str
) -> Column:
    if column.kind == "date":
        words = [tidy(text) for text in texts]
        numbers = read_dates(words, table.detected.day_first)[0]
    else:
        numbers = np.array([_number(text, readings[text], column, decimal) for text in texts], float)
        timed = [text for text in texts if ":" in text]
        if column.unit == duration_unit(column.header) and holds_durations(column.header, timed[:1]):
            numbers = np.where(np.isnan(numbers), read_durations(column.header, texts), numbers)
        words = [
            tidy(unguarded(text)) if math.isnan(number) or _is_spelt(text, readings[text]) else ""
            for text, number in zip(texts, numbers.tolist(), strict=True)
        ]
    code_of = {word: code for code, word in enumerate(dict.fromkeys(filter(None, words)))}
    codes = np.array([code_of.get(word, -1) for word in words] if code_of else [], np.int32)
    return replace(column, numbers=numbers, spellings=tuple(code_of), codes=codes)


def _is_spelt(text: str, reading: Reading | None) -> bool:
    return bool((reading and reading.unit) or ":" in text or CODE.fullmatch(text.strip()))


def _number(text: str, reading: Reading | None, column: Column, decimal: str) -> float:
    if reading is None or (reading.unit and canonical(reading.unit) != canonical(column.unit)):
        return math.nan
    if not reading.ambiguous:
        value = reading.with_comma if math.isnan(reading.with_point) else reading.with_point
    elif decimal == "," or (decimal == ",?" and "," in text):
        value = reading.with_comma
    elif decimal == "." or "." in text:
        value = reading.with_point
    else:
        small, large = map(number_text, sorted(reading[:2], key=abs))
        raise InputError(f"'{text.strip()}' could be {small} or {large}. Write it as one of these.")
    return value if abs(value) <= LARGEST else math.nan


def _with_choices(before: Table, table: Table, choices: Choices) -> tuple[Table, Choices]:
    """Columns that are in use keep their kind and role. One that was of no use may have become something."""
    for old in [old for old, new in zip(before.columns, table.columns, strict=True) if old is not new]:
        header = old.header
        if choices.roles[header] == "ignored" and old.kind != "date" and header in table.edited:
            table = with_kind_guessed_again(table, header)
        if choices.kinds[header] == old.kind != (kind := table.column(header).kind):
            choices = replace(choices, kinds=choices.kinds | {header: kind})
        if choices.reasons.get(header) in (EMPTY, CONSTANT):
            choices = replace(choices, reasons={h: why for h, why in choices.reasons.items() if h != header})
    return table, _with_first_results(before, table, choices)


def _with_first_results(before: Table, table: Table, choices: Choices) -> Choices:
    """A run sheet's result is a target from its first number on. Those without any must not hold up the models."""
    responses = [header for header in run_sheet_plan(table).responses if header not in choices.settled]
    empty = [header for header in responses if not table.column(header).statistics[0]]
    begun = [h for h in responses if h not in empty and not before.column(h).statistics[0]]
    if not (begun := [header for header in begun if choices.kinds[header] == "number"]):
        return choices
    waiting = [header for header in empty if choices.roles[header] == "target"]
    roles: dict[str, Role] = {**dict.fromkeys(begun, "target"), **dict.fromkeys(waiting, "ignored")}
    return replace(
        choices,
        roles=choices.roles | roles,
        reasons={h: why for h, why in choices.reasons.items() if h not in begun} | dict.fromkeys(waiting, EMPTY),
    )
