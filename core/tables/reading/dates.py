"""Dates and times as seconds since 1970."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.tables.table import Column

_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AaPp][Mm])?(?: ?(?:Z|UTC|[+-]\d\d:?\d\d))?"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_NUMERIC_DAY = r"\d{1,2}([-/])\d{1,2}\1(?:\d\d){1,2}|\d{1,2}\.\d{1,2}\.(?:\d\d){1,2}"
_SPELT_DAY = rf"\d{{1,2}}[- ]{_MONTH}[- ]\d{{2,4}}|{_MONTH} \d{{1,2}},? \d{{4}}"
_DAY = rf"{_NUMERIC_DAY}|\d{{4}}([-/.])\d{{1,2}}\2\d{{1,2}}|{_SPELT_DAY}"
_DATE = re.compile(rf"(?:{_DAY})(?:(?:T|,? +){_CLOCK})?|{_CLOCK}")
SERIAL_DAYS = (36_526, 54_789)
"""The years 2000 to 2049, as Excel counts days."""
SERIAL_DAY_OF_1970 = 25_569
SECONDS_A_DAY = 86_400


def could_be_serial(column: Column) -> bool:
    """Dates that lose their format in Excel become numbers such as 45658.25."""
    _, _, low, high = column.statistics
    return column.kind == "number" and not column.unit and SERIAL_DAYS[0] <= low <= high < SERIAL_DAYS[1]


def from_serial(column: Column) -> Column:
    seconds = np.round((column.numbers - SERIAL_DAY_OF_1970) * SECONDS_A_DAY)
    known = ~np.isnan(seconds)
    moments, codes = np.unique(seconds[known].astype(np.int64), return_inverse=True)
    texts = np.datetime_as_string(moments.astype("datetime64[s]"), "s" if (moments % SECONDS_A_DAY).any() else "D")
    row_codes = column.all_codes.copy()
    row_codes[known] = codes + len(column.spellings)
    spellings = (*column.spellings, *(text.replace("T", " ") for text in texts.tolist()))
    return replace(column, kind="date", numbers=seconds, spellings=spellings, codes=row_codes)


def is_month(text: str) -> bool:
    """Such as Nov-18."""
    return bool(re.fullmatch(rf"{_MONTH}[- /']?(?:\d\d){{1,2}}", text))


def is_date(text: str) -> bool:
    return bool(_DATE.fullmatch(text.strip()))


def read_dates(texts: Sequence[str], day_first: bool | None) -> tuple[Floats, bool | None]:
    """NaN for what is no date. If day and month could be either way round, also says whether the day was put first."""
    example = next((text.strip() for text in texts if is_date(text)), None)
    if example is None:
        return np.full(len(texts), np.nan), None
    if re.fullmatch(_CLOCK, example):
        return _seconds([f"1970-01-01 {text}" for text in texts], f"1970-01-01 {example}", False), None
    if not re.match(_NUMERIC_DAY, example):
        return _seconds(texts, example, False), None
    if day_first is not None:
        return _seconds(texts, example, day_first), None
    fields = np.array([match.groups() for text in texts if (match := re.match(r" *(\d\d?)\D(\d\d?)\D", text))], int)
    first, second = fields.max(axis=0)
    if (first > 12) != (second > 12) or "." in example[:3]:
        return _seconds(texts, example, bool(second <= 12)), None
    # Runs are made on days close together, not on the same day of many months.
    readings = {order: _seconds(texts, example, order) for order in (True, False)}
    order = min(
        readings, key=lambda order: np.nanmax(readings[order], initial=0) - np.nanmin(readings[order], initial=1e12)
    )
    return readings[order], order


def _seconds(texts: Sequence[str], example: str, day_first: bool) -> Floats:
    import pandas as pd
    from pandas.tseries.api import guess_datetime_format

    cells = np.array(texts, dtype=object)
    with warnings.catch_warnings(action="ignore"):
        form = guess_datetime_format(example, dayfirst=day_first) or "ISO8601"
        dates = pd.to_datetime(cells, format=form, errors="coerce", utc=True).to_numpy("datetime64[ms]")
        if odd := [row for row in np.flatnonzero(np.isnat(dates)) if is_date(cells[row])]:
            mixed = pd.to_datetime(cells[odd], format="mixed", dayfirst=day_first, errors="coerce", utc=True)
            dates = dates.copy()
            dates[odd] = mixed.to_numpy("datetime64[ms]")
    return (dates - np.datetime64(0, "ms")) / np.timedelta64(1, "s")
