"""Columns that no model should take by default: empty, constant, damaged, dates and identifiers."""

import numpy as np

from core.arrays import Floats
from core.levels import MOST_LEVELS, is_balanced
from core.tables import names
from core.tables.cells import FAILURE, is_word
from core.tables.patterns import is_sorted, present, sample_rows
from core.tables.reading.dates import SECONDS_A_DAY, could_be_serial, is_month
from core.tables.reading.durations import FEWEST_TICKS
from core.tables.table import UNNAMED, Column, Kind, Table

DAMAGED_SHARE = 0.2
EMPTY, CONSTANT = "It is empty.", "It has the same value in every row."
ENDING = "It tells how a run ended, which is not known before it."
PERHAPS_ENDING = "Some of its words may tell how a run ended, which is not known before it."
FEWEST_SAMPLED = 10
"""Where a sample of the rows holds fewer values, all rows are looked at."""
HIGH_START = 10
"""Serial numbers may start at over so many times their range, as a factor's levels seldom do."""
FEWEST_NUMBERED, HIGHEST_NUMBER, MOST_REPEATS = 5, 1.1, 3
"""Row numbers are at least so many, reach at most this multiple of the rows, and occur at most so often."""
MOST_DAYS = 3 * 365
"""Rising numbers that span more are not taken for the dates of runs."""


def is_damaged(column: Column) -> bool:
    """Words are no damage: they tell of a failed run, or of a result that is still to come."""
    counts = np.bincount(column.codes[column.rejected], minlength=len(column.spellings))
    most = DAMAGED_SHARE * column.filled
    return (
        counts.sum() > most
        and sum(n for n, text in zip(counts, column.spellings, strict=True) if n and not is_word(text)) > most
    )


def why_unusable(column: Column, kind: Kind, table: Table) -> str:
    """A sentence, or nothing if the column can be used."""
    if kind == "number" and is_damaged(column):
        return f"{len(column.rejected):,} of its cells are not numbers, such as '{column.text(column.rejected[0])}'."
    if kind == "date" and column.statistics[3] < SECONDS_A_DAY and not names.names_moment(column.name):
        return "It holds times of day. If they are durations, write [mm:ss] or [h:mm] in its header."
    if column.filled and kind in ("text", "date"):
        return "It holds dates or times of day." if kind == "date" else "It holds labels or remarks, not settings."
    if column.filled and names.names_date(column.name):
        return "Its name marks it as a date."
    values = column.values(kind)
    known = present(values[sample_rows(len(values))])
    if len(known) < FEWEST_SAMPLED or known.min() == known.max():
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
    if names.names_ending(column.name):
        return ENDING
    if kind == "category" and any(map(names.names_ending, column.categories[0])):
        return _why_an_ending(column)
    if not column.unit and names.names_bookkeeping(column.name) and (kind == "category" or is_whole(known)):
        return "It is bookkeeping: it says what kind of row this is."
    if kind == "category":
        return "It is mostly empty." if 2 * column.filled < len(values) else ""
    whole = not column.unit and is_whole(known)
    if whole and names.names_identifier(column.name):
        return "Its name marks it as an identifier."
    if len(table.columns) <= 2:
        return ""
    if is_serial_date(column):
        return "It looks like dates, as Excel's count of days."
    if whole and counts_rows(values) and (len(column.name) == 1 or column.header.startswith(UNNAMED)):
        return "It numbers the rows."
    if whole and column is table.columns[0] and is_clock(column) and known[0] > HIGH_START * np.ptp(known):
        return "It is a serial number, which rises from row to row."
    if names.names_clock(column.name) and column is table.columns[0] and is_clock(column):
        return "It is the time of each row in a log."
    return ""


def _why_an_ending(column: Column) -> str:
    """OK beside 'jammed' is one. OK beside 'wet' and 'dry', or 'blocked' beside 'open', may be a factor's level."""
    labels, indices = column.categories
    plain = [names.names_ending(label) or bool(FAILURE.search(label)) for label in labels]
    if all(plain) or 2 * column.filled < len(indices):
        return ENDING
    if any(map(FAILURE.search, labels)):
        return PERHAPS_ENDING if is_balanced(indices) else ENDING
    return "" if is_balanced(indices) else PERHAPS_ENDING


def is_whole(values: Floats) -> bool:
    return bool((present(values) % 1 == 0).all())


def counts_rows(values: Floats) -> bool:
    """1, 2, 3, ... in any order, with a few rows deleted or the whole list repeated."""
    values = present(values)
    if (
        not len(values)
        or values.min() not in (0, 1)
        or values.max() > HIGHEST_NUMBER * len(values)
        or not is_whole(values)
    ):
        return False
    counts = np.bincount(values.astype(int))[int(values.min()) :]
    if counts.max() == 1:
        return len(counts) >= FEWEST_NUMBERED and (len(counts) == len(values) or is_sorted(values))
    return len(counts) > MOST_LEVELS and counts.min() == counts.max() <= MOST_REPEATS


def is_serial_date(column: Column) -> bool:
    """Whatever its name. A factor in a sorted design is in order too, but has few levels."""
    if not could_be_serial(column):
        return False
    steps = np.diff(present(column.numbers))
    return bool((steps >= 0).all() and np.count_nonzero(steps) >= MOST_LEVELS and steps.sum() < MOST_DAYS)


def is_clock(column: Column) -> bool:
    return column.filled >= FEWEST_TICKS and bool((np.diff(present(column.numbers)) > 0).all())
