"""Columns that no model should take by default: empty, constant, damaged, dates and identifiers."""

import numpy as np

from core.levels import MOST_LEVELS
from core.tables import names
from core.tables.patterns import is_sorted, present, sample_rows
from core.tables.reading.dates import could_be_serial, is_month
from core.tables.table import UNNAMED, Column, Kind, Table

DAMAGED_SHARE = 0.2
EMPTY, CONSTANT = "It is empty.", "It has the same value in every row."
NAMED_IDENTIFIER = "Its name marks it as an identifier."


def is_damaged(column: Column) -> bool:
    return len(column.rejected) > DAMAGED_SHARE * column.filled


def why_unusable(column: Column, kind: Kind, table: Table) -> str:
    """A sentence, or nothing if the column can be used."""
    if kind == "number" and is_damaged(column):
        return f"{len(column.rejected):,} of its cells are not numbers, such as '{column.text(column.rejected[0])}'."
    if column.filled and kind in ("text", "date"):
        return "It holds dates or times of day." if kind == "date" else "It holds labels or remarks, not settings."
    if column.filled and names.names_date(column.name):
        return "Its name marks it as a date."
    values = column.values(kind)
    known = present(values[sample_rows(len(values))])
    if len(known) < 10 or known.min() == known.max():
        known = present(values)
    if not len(known):
        return EMPTY
    # The first result in a run sheet is no constant.
    if known.min() == known.max() and (len(known) > 1 or len(values) == 1):
        return CONSTANT
    if column.header.startswith(UNNAMED) and table.detected.header_row and 2 * column.filled < len(values):
        return "It has no name and is mostly empty."
    if kind == "category" and 2 * sum(map(is_month, column.categories[0])) > len(column.categories[0]):
        return "It holds months."
    if kind == "category":
        return "It is mostly empty." if 2 * column.filled < len(values) else ""
    whole = not column.unit and bool((known == known.round()).all())
    if whole and names.names_identifier(column.name):
        return NAMED_IDENTIFIER
    if len(table.columns) <= 2:
        return ""
    if is_serial_date(column):
        return "It looks like dates, as Excel's count of days."
    if whole and _counts_rows(present(values)):
        return "It numbers the rows."
    if whole and column is table.columns[0] and is_clock(column) and known[0] > 10 * np.ptp(known):
        return "It is a serial number, which rises from row to row."
    if names.names_clock(column.name) and column is table.columns[0] and is_clock(column):
        return "It is the time of each row in a log."
    return ""


def _counts_rows(values: np.ndarray) -> bool:
    """1, 2, 3, ... in any order, with a few rows deleted or the whole list repeated."""
    if values.min() not in (0, 1) or values.max() > 1.1 * len(values):
        return False
    counts = np.bincount(values.astype(int))[int(values.min()) :]
    if counts.max() == 1:
        return len(counts) >= 5 and (len(counts) == len(values) or is_sorted(values))
    return len(counts) > 30 and counts.min() == counts.max() <= 3


def is_serial_date(column: Column) -> bool:
    """Whatever its name. A factor in a sorted design is in order too, but has few levels."""
    if not could_be_serial(column):
        return False
    steps = np.diff(present(column.numbers))
    return bool((steps >= 0).all() and np.count_nonzero(steps) >= MOST_LEVELS and steps.sum() < 3 * 365)


def is_clock(column: Column) -> bool:
    return column.filled >= 30 and bool((np.diff(present(column.numbers)) > 0).all())
