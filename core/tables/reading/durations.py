"""Durations such as 1:18. Their header tells them from times of day, so that every file with it is read alike."""

import math
import re
from collections.abc import Sequence

import numpy as np

from core.arrays import Floats
from core.numbers import and_unit
from core.tables.names import names_duration, names_moment
from core.tables.table import Column
from core.tables.units import split_header

FEWEST_TICKS, RISING = 30, 0.9
"""So many times, of which this share are later than the one before, are a log's clock. It falls back at midnight."""

_SECONDS = dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1)
_SECONDS |= dict.fromkeys(("min", "mins", "minute", "minutes"), 60)
_SECONDS |= dict.fromkeys(("h", "hr", "hrs", "hour", "hours", "std"), 3600)
_FORMAT = re.compile(r"(?i)(?<![a-z])(?:(?P<hours>h+|hrs?|std):(?:m+|min)(?P<seconds>:s+)?|(?:m+|min):(?:s+|se[ck]))\b")
_DURATION = re.compile(r"(\d{1,6}):([0-5]\d(?:[.,]\d+)?)(?::([0-5]\d(?:[.,]\d+)?))?(?: ?(h|min))?")
_WORKBOOK_SECONDS = re.compile(r"(\d+(?:\.\d+)?) s")


def holds_durations(header: str, first_cells: Sequence[str]) -> bool:
    name, unit = split_header(header)
    form = _FORMAT.search(header)
    timed = [
        text for text in map(str.strip, first_cells) if ":" in text or (form and _WORKBOOK_SECONDS.fullmatch(text))
    ]
    seconds = np.array([_seconds(text, 1) for text in timed])
    if not timed or 2 * np.count_nonzero(np.isnan(seconds)) > len(timed):
        return False
    if form or unit.casefold() in _SECONDS:
        return _last_field(header) == 1 or names_duration(name) or not names_moment(name)
    return names_duration(name) and not (len(timed) >= FEWEST_TICKS and np.mean(np.diff(seconds) > 0) > RISING)


def duration_unit(header: str) -> str:
    """The header's own, or else minutes for h:mm, and seconds for all others."""
    unit, form = split_header(header)[1], _FORMAT.search(header)
    return unit if unit.casefold() in _SECONDS else "min" if form and form["hours"] and not form["seconds"] else "s"


def read_durations(header: str, texts: Sequence[str]) -> Floats:
    """(texts,), in the `duration_unit`. NaN for what is no duration."""
    seconds = np.array([_seconds(text.strip(), _last_field(header)) for text in texts])
    known, form = seconds[~np.isnan(seconds)], _FORMAT.search(header)
    # Excel takes a typed 1:18 for 01:18:00, whatever the header says.
    from_excel = form and not form["hours"] and not any(text.count(":") == 1 for text in texts)
    if from_excel and known.max(initial=0) >= 3600 and not (known % 60).any():
        seconds /= 60
    return seconds / _SECONDS[duration_unit(header).casefold()]


def duration_note(column: Column) -> str:
    rows = (row for row in column.converted[:FEWEST_TICKS] if _DURATION.fullmatch(column.text(row)))
    if column.kind != "number" or (row := max(rows, key=lambda row: column.numbers[row], default=None)) is None:
        return ""
    text, value = column.text(row), and_unit(f"{column.numbers[row]:g}", column.unit)
    note = f"'{column.header}' holds durations: {text} was read as {value}."
    if _FORMAT.search(column.header) or split_header(column.header)[1] or text[-1].isalpha():
        return note
    if text.count(":") == 1:
        return f"{note} If they are hours and minutes, write [h:mm] in the header."
    return (
        f"{note} If they were typed as minutes and seconds, write [mm:ss] in the header."
        if text.endswith(":00")
        else note
    )


def _last_field(header: str) -> int:
    """The seconds that each of the 18 in 1:18 stands for."""
    form = _FORMAT.search(header)
    return 60 if (form["hours"] if form else _SECONDS[duration_unit(header).casefold()] == 3600) else 1


def _seconds(text: str, last_field: int) -> float:
    if whole := _WORKBOOK_SECONDS.fullmatch(text):
        return float(whole[1])
    if not (match := _DURATION.fullmatch(text)):
        return math.nan
    first, second, third = (float(field.replace(",", ".")) for field in match.groups("0")[:3])
    if match[3]:
        return 3600 * first + 60 * second + third
    return (60 * first + second) * {"h": 60, "min": 1}.get(match[4], last_field)
