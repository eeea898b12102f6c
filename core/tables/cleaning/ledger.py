"""The account of what became of every line, row and cell."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from core.arrays import Ints
from core.numbers import counted
from core.tables.cells import number_text
from core.tables.choices import Choices
from core.tables.derived import with_derived
from core.tables.outcomes import failed_rows
from core.tables.reading.delimited import DELIMITERS
from core.tables.table import Column, SetAside, Table
from core.wording import quoted

MOST_NAMED = 3


@dataclass(frozen=True)
class ChangedCell:
    row: int
    """From 1."""
    column: str
    text: str
    outcome: str


@dataclass(frozen=True)
class EditedCell:
    row: int
    """From 1."""
    column: str
    original: str
    typed: str

    def __str__(self) -> str:
        return f"Row {self.row:,}, '{self.column}': {self.original or 'empty'} changed to {self.typed or 'empty'}."


@dataclass(frozen=True, eq=False)
class Entry:
    """Rows that met the same fate."""

    fate: str
    rows: Ints


def changed_cells(table: Table, choices: Choices) -> Iterator[ChangedCell]:
    """The cells that were not taken as they stand, the rejected ones first."""
    spelt = [column for column in table.columns if column.spellings]
    for column in (column for column in spelt if choices.kinds[column.header] in ("number", "date")):
        for row in column.rejected.tolist():
            yield ChangedCell(row + 1, column.header, column.text(row), "missing (rejected)")
    for column in (column for column in spelt if choices.kinds[column.header] == "number"):
        for row in column.marked_missing.tolist():
            yield ChangedCell(row + 1, column.header, column.text(row), "missing")
        for row in column.converted.tolist():
            yield ChangedCell(row + 1, column.header, column.text(row), number_text(column.numbers[row]))
    for column in (column for column in spelt if choices.kinds[column.header] == "category"):
        labels, indices = column.categories
        for row in _respelt(column).tolist():
            outcome = "missing" if np.isnan(indices[row]) else labels[int(indices[row])]
            yield ChangedCell(row + 1, column.header, column.text(row), outcome)


def count_changed_cells(table: Table, choices: Choices) -> tuple[int, int]:
    """How many were converted, and how many rejected."""
    converted = rejected = 0
    for column in (column for column in table.columns if column.spellings):
        kind = choices.kinds[column.header]
        rejected += len(column.rejected) if kind in ("number", "date") else 0
        converted += len(column.converted) + len(column.marked_missing) if kind == "number" else 0
        converted += len(_respelt(column)) if kind == "category" else 0
    return converted, rejected


def edited_rows(table: Table) -> dict[str, Ints]:
    """By header. To fill in a row that is in no file, such as one of a run sheet, is no edit."""
    in_files = np.arange(table.row_count) < table.row_count - table.added_rows
    found = {h: np.flatnonzero(edited & (in_files | ~table.original(h).empty)) for h, edited in table.edited.items()}
    return {header: rows for header, rows in found.items() if len(rows) and header not in table.computed}


def count_edits(table: Table) -> int:
    return sum(map(len, edited_rows(table).values()))


def edited_cells(table: Table) -> Iterator[EditedCell]:
    """Those that had a value come first."""
    for filled_in in (False, True):
        for header, rows in edited_rows(table).items():
            original, column = table.original(header), table.column(header)
            for row in rows[original.empty[rows] == filled_in].tolist():
                yield EditedCell(row + 1, header, original.text(row), column.text(row))


def describe_set_aside(table: Table, edit: SetAside) -> str:
    typed = f"{edit.typed or 'An empty cell'} was typed for '{edit.header}'"
    if edit.row is not None:
        now = table.original(edit.header).text(edit.row) or "an empty cell"
        return f"{typed} in row {edit.row + 1:,}, where the file has {now}."
    cells = ", ".join(f"{header} = {text}" for header, text in islice(edit.cells.items(), 2 * MOST_NAMED) if text)
    lost = "which is not found in the file" if edit.header in table.headers else "but the file has no such column"
    return f"{typed} in the row with {cells}, {lost}."


def set_aside_warning(table: Table) -> str:
    """Empty if every edit applies."""
    if not (count := len(table.set_aside)):
        return ""
    named = " ".join(describe_set_aside(table, edit) for edit in table.set_aside[:MOST_NAMED])
    return f"The file has changed, and {counted(count, 'edit')} {'is' if count == 1 else 'are'} not used. {named}"


def _respelt(column: Column) -> Ints:
    labels = set(column.categories[0])
    return np.flatnonzero(
        np.isin(column.codes, [code for code, text in enumerate(column.spellings) if text not in labels])
    )


def describe_reading(table: Table) -> str:
    found, parts = table.detected, []
    if found.sheets:
        parts.append(f"sheet {quoted(found.sheets)}")
    if found.delimiter:
        parts.append(f"separated by {DELIMITERS.get(found.delimiter, repr(found.delimiter))}s")
        parts.append(f"decimal {'comma' if found.decimal == ',' else 'point'}")
    if found.header_row is not None:
        parts.append(f"names on line {found.header_row}" if found.header_row else "no column names")
    reasons = Counter(line.reason for line in table.skipped)
    skipped = ", ".join(f"{counted(count, 'line')} ({reason})" for reason, count in reasons.items())
    sentences = [f"Read as: {', '.join(parts)}." if parts else "", f"Skipped: {skipped}." if skipped else ""]
    if table.added_rows:
        rows = "every row" if table.added_rows == table.row_count else f"the last {counted(table.added_rows, 'row')}"
        sentences.append(f"Entered by hand: {rows}.")
    if edits := count_edits(table):
        sentences.append(f"Edited by hand: {counted(edits, 'cell')}.")
    return " ".join(filter(None, sentences))


def row_ledger(table: Table, choices: Choices, target: str) -> list[Entry]:
    """Every row of the table is in exactly one entry. The last holds the rows that are used."""
    failed = failed_rows(table, choices)
    if target in choices.curves:
        left = (table.curve(target).counts(table.row_count) > 0) & ~failed
    else:
        left = ~np.isnan(with_derived(table, choices).column(target).numbers) & ~failed
    fates = {"Failed": failed, "No result": ~left & ~failed}
    entries = [Entry(fate, np.flatnonzero(rows)) for fate, rows in fates.items() if rows.any()]
    for exclusion in choices.exclusions:
        rows = np.array(exclusion.rows, int)
        entries.append(Entry(f"Excluded: {exclusion.reason}", rows[left[rows]]))
        left[rows] = False
    return [*entries, Entry("Used", np.flatnonzero(left))]


def row_list(rows: Sequence[int] | Ints, at_most: int = 12) -> str:
    """'3, 7–9, 12', counting from 1."""
    numbers = np.sort(rows) + 1
    starts = np.flatnonzero(np.diff(numbers, prepend=-1) != 1)
    spans = zip(
        numbers[starts[:at_most]],
        numbers[np.append(starts[1:], len(numbers))[:at_most] - 1] if len(starts) else [],
        strict=True,
    )
    return ", ".join(f"{a}" if a == b else f"{a}–{b}" for a, b in spans) + ", …" * (len(starts) > at_most)
