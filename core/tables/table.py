"""A table as it was read: every cell's number, and its spelling wherever that was not a plain number."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.errors import InputError
from core.tables.cells import CODE, category_key, explains_a_gap, fold, is_missing, number_text, tidy
from core.tables.curve_column import CurveColumn
from core.tables.variable import Variable
from core.wording import quoted

Kind = Literal["number", "category", "text", "date"]
UNNAMED = "column "
"""With its position, the header of a column that has none."""


@dataclass(frozen=True)
class ReadOptions:
    """None, or an empty tuple, leaves a matter to be worked out from the file."""

    sheets: tuple[str, ...] = ()
    """Several sheets are appended."""
    delimiter: str | None = None
    """A space stands for any run of white space."""
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    header_row: int | None = None
    """The line of the column names, from 1. 0 means that there is none."""
    day_first: bool | None = None
    stack: tuple[str, ...] = ()
    """Columns that hold replicates of one response side by side, to be put under each other."""
    along: str = ""
    """The x of the table's curves, which are folded into a row a run. Empty if it holds none."""


@dataclass(frozen=True)
class Source:
    name: str
    path: str = ""
    """Empty for pasted text."""
    sha256: str = ""
    sheets: tuple[str, ...] = ()
    """Every sheet of the workbook that is not empty."""
    pasted: str = ""


@dataclass(frozen=True)
class SkippedLine:
    """A line of the file that is neither header nor data."""

    line: int
    reason: str
    text: str
    source: str = ""
    """The file or sheet, where there are several."""


@dataclass(frozen=True, kw_only=True)
class SetAside:
    """An edit that does not apply, because the file's own cell changed, or its row or column went."""

    header: str
    typed: str
    row: int | None
    """Where the cell is now, if anywhere."""
    cells: dict[str, str]
    """Its whole row, as it had been read."""


@dataclass(frozen=True, eq=False)
class Column:
    header: str
    """Unique in its table."""
    name: str
    unit: str
    kind: Kind
    """As guessed. `Choices.kinds` has the last word."""
    numbers: Floats
    """NaN where the cell holds no number. A date is its seconds since 1970."""
    spellings: tuple[str, ...] = ()
    codes: Ints = field(default_factory=lambda: np.empty(0, np.int32))
    """Each row's index into `spellings`, and -1 for a plain number or an empty cell. Empty without spellings."""
    marker_levels: tuple[str, ...] = ()
    """The spellings, such as '-' or 'NA', that are levels here, though they mark a missing value elsewhere.
    Among numbers they are levels only if the column is made a category."""

    def text(self, row: int) -> str:
        """The cell as it was written."""
        if self.spellings and self.codes[row] >= 0:
            return self.spellings[self.codes[row]]
        return number_text(self.numbers[row])

    def cells(self) -> list[float | str | None]:
        """The cells for writing out: numbers where they were understood, and otherwise the user's own text."""
        cells: list[float | str | None] = [None if math.isnan(value) else value for value in self.numbers.tolist()]
        for row in np.flatnonzero(self.codes >= 0).tolist():
            if cells[row] is None or self.kind != "number" or CODE.fullmatch(self.text(row)):
                cells[row] = self.text(row)
        return cells

    @property
    def all_codes(self) -> Ints:
        """`codes`, with one for each row even without spellings."""
        return self.codes if self.spellings else np.full(len(self.numbers), -1, np.int32)

    def differs_from(self, original: "Column") -> Bools:
        """For each row. The spellings must begin with those of `original`."""
        same = (self.numbers == original.numbers) | (np.isnan(self.numbers) & np.isnan(original.numbers))
        return ~same | (self.all_codes != original.all_codes)

    @property
    def empty(self) -> Bools:
        return np.isnan(self.numbers) & (self.codes < 0 if self.spellings else True)

    @cached_property
    def filled(self) -> int:
        """How many cells are not empty."""
        return len(self.numbers) - int(np.count_nonzero(self.empty))

    @cached_property
    def statistics(self) -> tuple[int, float, float, float]:
        """The count, mean, lowest and highest of the numbers."""
        known = self.numbers[~np.isnan(self.numbers)]
        if not len(known):
            return 0, math.nan, math.nan, math.nan
        return len(known), float(known.mean()), float(known.min()), float(known.max())

    @cached_property
    def converted(self) -> Ints:
        """The rows whose number was not written plainly, such as '12.5 %'."""
        return np.flatnonzero((self.codes >= 0) & ~np.isnan(self.numbers[: len(self.codes)]))

    @cached_property
    def marked_missing(self) -> Ints:
        """The rows that say that there is no number, such as 'failed'."""
        unread = self._unread
        markers = [code for code in np.unique(self.codes[unread]).tolist() if explains_a_gap(self.spellings[code])]
        return unread[np.isin(self.codes[unread], markers)]

    @cached_property
    def rejected(self) -> Ints:
        """The rows that hold something else, which could not be read as a number."""
        return np.setdiff1d(self._unread, self.marked_missing, assume_unique=True)

    @property
    def _unread(self) -> Ints:
        return np.flatnonzero((self.codes >= 0) & np.isnan(self.numbers[: len(self.codes)]))

    @cached_property
    def categories(self) -> tuple[tuple[str, ...], Floats]:
        """The distinct values, whatever their case and spacing, and each row's index into them (NaN for missing)."""
        spelt = self.codes >= 0 if self.spellings else np.zeros(len(self.numbers), bool)
        plain = ~spelt & ~np.isnan(self.numbers)
        levels, level_of_row = np.unique(self.numbers[plain], return_inverse=True)
        labels = {text: text for text in map(number_text, levels)}
        counts = np.bincount(self.codes[spelt[: len(self.codes)]], minlength=len(self.spellings))
        commonest: dict[str, str] = {}
        for code in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]:
            if (text := self.spellings[code]) in self.marker_levels or not is_missing(text, among_words=True):
                commonest.setdefault(category_key(text), tidy(text))
        # A dash is the low level, or none at all, so it comes first.
        dashes = {key: commonest[key] for key in ("---", "--", "-") if key in commonest}
        labels = dashes | labels | dict(sorted(commonest.items()))
        position = {key: index for index, key in enumerate(labels)}
        indices = np.full(len(self.numbers), np.nan)
        indices[plain] = level_of_row + len(dashes)
        if self.spellings:
            indices[spelt] = np.array([position.get(category_key(text), np.nan) for text in self.spellings])[
                self.codes[spelt]
            ]
        return tuple(labels.values()), indices

    def values(self, kind: Kind) -> Floats:
        """Numbers, or indices into the categories."""
        return self.numbers if kind in ("number", "date") else self.categories[1]


@dataclass(frozen=True, eq=False)
class Table:
    """Rows count from 0 here, and from 1 wherever the user sees them."""

    columns: tuple[Column, ...]
    sources: tuple[Source, ...] = ()
    options: ReadOptions = field(default_factory=ReadOptions)
    """What the user asked for."""
    detected: ReadOptions = field(default_factory=ReadOptions)
    """What was used."""
    skipped: tuple[SkippedLine, ...] = ()
    notes: tuple[str, ...] = ()
    """Sentences on what the reader did beyond the obvious."""
    added_rows: int = 0
    """So many rows at the end were entered by hand, and are in no source."""
    hidden_rows: tuple[int, ...] = field(default=(), compare=False)
    """Those that were hidden or filtered out in their workbook."""
    originals: tuple[Column, ...] = ()
    """Each column that has edited cells, as it was read. `columns` hold the edits."""
    set_aside: tuple[SetAside, ...] = ()
    curves: tuple[CurveColumn, ...] = ()
    """The results that are curves. They are not among the `columns`."""
    curve_files: tuple[Source, ...] = ()
    """The files that its cells name, each with one run's curves."""
    computed: tuple[str, ...] = field(default=(), compare=False)
    """The columns that were filled from other files, such as sieve analyses. They are held as edits, but are none."""

    @property
    def row_count(self) -> int:
        return len(self.columns[0].numbers)

    @cached_property
    def headers(self) -> tuple[str, ...]:
        return tuple(column.header for column in self.columns)

    @property
    def name(self) -> str:
        return ", ".join(source.name for source in self.sources) or "the table"

    def column(self, header: str) -> Column:
        return self.columns[self.headers.index(header)]

    def curve(self, header: str) -> CurveColumn:
        return next(curve for curve in self.curves if curve.header == header)

    def original(self, header: str) -> Column:
        return next((column for column in self.originals if column.header == header), None) or self.column(header)

    @cached_property
    def edited(self) -> dict[str, Bools]:
        """By the header of each column that has edited cells, (rows,): which they are."""
        originals = {column.header: column for column in self.originals}
        return {c.header: c.differs_from(originals[c.header]) for c in self.columns if c.header in originals}

    @property
    def unedited(self) -> "Table":
        return replace(self, columns=tuple(map(self.original, self.headers)), originals=(), set_aside=())

    @property
    def was_read(self) -> bool:
        """From a file or from pasted text, unlike a run sheet that is filled in here."""
        return any(source.path or source.pasted for source in self.sources)


def is_named(variable: Variable, text: str) -> bool:
    return fold(text) in (fold(variable.header), fold(variable.name))


def find_curve(table: Table, text: str) -> CurveColumn | None:
    return next((curve for curve in table.curves if is_named(curve.target, text)), None)


def find_column(table: Table, text: str) -> Column:
    """The column that the user means by its header, its header without the unit, or its position from 1."""
    for matches in (
        [column for column in table.columns if column.header == text],
        [column for column in table.columns if column.name == text],
        [column for column in table.columns if fold(column.header) == fold(text)],
        [column for column in table.columns if fold(column.name) == fold(text)],
    ):
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise InputError(
                f"'{text}' could be {quoted(column.header for column in matches)}. Give its header or position."
            )
    if curve := find_curve(table, text):
        raise InputError(f"'{curve.header}' changes along '{curve.along.header}', so it can only be a target.")
    if text.isdecimal() and table.options.along:
        raise InputError(f"Name the column, since a table of curves has other positions than its file: not '{text}'.")
    if text.isdecimal() and 1 <= int(text) <= len(table.columns):
        return table.columns[int(text) - 1]
    raise InputError(f"There is no column '{text}' in {table.name}. Its columns are {quoted(table.headers, 30)}.")
