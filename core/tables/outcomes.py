"""Which runs failed. A result that is not typed in yet is no failure."""

import re
from collections.abc import Callable

import numpy as np

from core.arrays import Bools, Floats
from core.tables.cells import FAILURE, NO_VALUE, NOT_YET, fold, is_word
from core.tables.choices import Choices
from core.tables.names import ENDED_BADLY, ENDED_WELL
from core.tables.table import Column, Table

OVERFLOW = re.compile(r"(?i)[+-]?(nan|inf)|#num!|#div/0!")
"""What a solver leaves when it blows up, but also what a script writes for a run that is still to come."""
STATUS = re.compile(
    r"(?i)((run|sim|simulation|job|exit|is|has)[ _-]?)?"
    rf"(status|state|outcome|(?P<bad>{'|'.join(ENDED_BADLY)}|error)|(?P<good>{'|'.join(ENDED_WELL)})"
    r"|(?P<code>(exit|return|error)[ _-]?code))\??"
)
YES, NO = {"1", "yes", "y", "true", "x", "ja", "wahr"}, {"0", "no", "n", "false", "nein", "falsch"}
CODES = (-1.0, 0.0, -9.0, -99.0, -999.0, -9999.0, -99999.0, 999.0, 9999.0, 99999.0, 1e10, 1e20, 1e30, -1e30, 1e99)
"""Numbers that scripts write in place of a result."""
FEWEST_OTHERS = 3
"""Fewer other values do not show whether such a number stands clear of them."""


def failed_rows(table: Table, choices: Choices) -> Bools:
    """For each row of the table: a word in a response, a status column or a code in every response says it failed."""
    responses = [table.column(header) for header in choices.targets if header in table.headers]
    failed = np.zeros(table.row_count, bool)
    if not (responses or table.curves):
        return failed
    y = np.column_stack([column.numbers for column in responses] or [np.full(table.row_count, np.nan)])
    has_curve = has_curves(table)
    has_result = (np.count_nonzero(~np.isnan(y), axis=1) > 0) | has_curve
    before_the_last_result = np.logical_or.accumulate(has_result[::-1])[::-1]
    for column in responses:
        failed |= _cells(column, is_failure_word) | (_cells(column, OVERFLOW.match) & before_the_last_result)
    failed |= _coded(y)
    for column in (table.column(header) for header in choices.having("ignored") if header in table.headers):
        if status := STATUS.fullmatch(column.name):
            failed |= _by_status(column, status, has_result)
        # Beside word of a failure, a zero only fills the cell.
        failed |= _cells(column, FAILURE.search) & ~np.nan_to_num(y).any(axis=1) & ~has_curve
    return failed


def has_curves(table: Table) -> Bools:
    """(rows,)"""
    return np.any([np.zeros(table.row_count), *(curve.counts(table.row_count) for curve in table.curves)], axis=0)


def _cells(column: Column, says: Callable[[str], object]) -> Bools:
    """The cells that hold no number, and whose text says something."""
    rows = np.flatnonzero((column.codes >= 0) & np.isnan(column.numbers[: len(column.codes)]))
    said = [code for code in np.unique(column.codes[rows]).tolist() if says(column.spellings[code].strip())]
    found = np.zeros(len(column.numbers), bool)
    found[rows[np.isin(column.codes[rows], said)]] = True
    return found


def is_failure_word(text: str) -> bool:
    """In place of a result, any word is one unless it says that the result is still to come."""
    bare = text.lstrip("([*!").rstrip(")]*!")
    return is_word(text) and fold(bare) not in NO_VALUE and not NOT_YET.match(bare) and not OVERFLOW.match(bare)


def _by_status(column: Column, name: re.Match[str], has_result: Bools) -> Bools:
    labels, indices = column.categories
    # Beside 'pass', 'fail' is a verdict on a sound result.
    is_verdict = any(label.casefold() in ("pass", "passed") for label in labels)
    with_results = set(indices[has_result].tolist())
    failures = [
        index
        for index, label in enumerate(labels)
        if label.casefold() in (YES if name["bad"] else NO if name["good"] else ())
        or (name["code"] and label.lstrip("-").isdigit() and int(label))
        or (FAILURE.search(label) and not is_verdict)
        or not (index in with_results or fold(label) in NO_VALUE or NOT_YET.match(label))
    ]
    return np.isin(indices, failures)


def _coded(y: Floats) -> Bools:
    """`y` is (rows, responses). A zero in a lone response is a result."""
    failed = np.zeros(len(y), bool)
    for code in np.intersect1d(y[:, 0], CODES).tolist():
        rows = (y == code).all(axis=1)
        if rows.any() and (code or y.shape[1] > 1):
            others = (np.unique(values[~rows & ~np.isnan(values)]) for values in y.T)
            failed |= rows & any(_is_no_result(code, rest, int(rows.sum()), y.shape[1]) for rest in others)
    return failed


def _is_no_result(code: float, rest: Floats, rows: int, responses: int) -> bool:
    """It stands clear of the response's other values, or is met more often than a measurement would be."""
    if len(rest) < FEWEST_OTHERS:
        return False
    wrong_sign = code < 0 <= rest[0]
    clearance = np.diff(rest).max() if wrong_sign else np.ptp(rest)
    repeated = bool(code) and np.mod(rest, 1).any() and (responses > 1 or (rows > 1 and wrong_sign))
    return bool(max(rest[0] - code, code - rest[-1]) > clearance or repeated)
