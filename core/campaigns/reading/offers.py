"""Everything in a run's output that could be clicked as a result. Each offer reads back as the value that it shows."""

import contextlib
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from core.arrays import Floats
from core.campaigns.campaign import Result
from core.campaigns.reading.output import LOGS, Output
from core.campaigns.reading.printed import labelled_numbers, number_after
from core.campaigns.reading.results import reduced
from core.campaigns.running.records import OWN_FILES
from core.errors import InputError
from core.tables.table import Column, Table
from core.tables.units import split_header

MOST_FILES, MOST_NUMBERS = 100, 500
LARGEST_FILE = 50_000_000
LINES_AT_EACH_END, STAGES_AT_EACH_END = 5_000, 25
ROUTINE = re.compile(
    r"\s*(LAMMPS \(|LIGGGHTS \(|OMP_NUM|using |Created |\d+ by \d+ by|create_atoms|\d+ settings|update every|max neigh"
    r"|master list|ghost atom|binsize|\d+ neighbor lists|\(\d+\) (pair|fix|compute)|Unit style|Current step|Time step"
    r"|Per MPI|Memory usage|Loop time|Performance:|[\d.]+% CPU|\w+ +\||\w+ +time \(%\)|N(local|ghost):|(Full)?Neighs:"
    r"|Histogram:|Total # of|Ave neighs|Neighbor list|Dangerous|Total wall|Setting up|insertion:|INFO:|WARNING"
    r"|stencil:|- a total|\S+: d=|\(\./src|Because of this|Fix particledist)"
)
"""What LAMMPS and LIGGGHTS say about themselves in every run."""


@dataclass(frozen=True, kw_only=True)
class NumberOffer:
    result: Result
    value: float
    file: str
    line: int
    """From 1."""
    text: str
    span: tuple[int, int]
    """Of the number in the line's `text`."""
    routine: bool
    """Timings and the like, to be folded away."""


@dataclass(frozen=True, eq=False, kw_only=True)
class ColumnOffer:
    result: Result
    """Its last value. `replace(result, reduce="peak")` is another result."""
    column: Column

    @property
    def values(self) -> Floats:
        return self.column.numbers

    def value(self, result: Result) -> float:
        return reduced(self.column, result)

    def against(self, x: "ColumnOffer") -> Result:
        """A curve. `x` is of the same table."""
        return replace(self.result, column="", x=x.result.column, y=self.result.column)


@dataclass(frozen=True, eq=False)
class TableOffer:
    title: str
    columns: tuple[ColumnOffer, ...]


@dataclass(frozen=True, eq=False)
class Offers:
    numbers: tuple[NumberOffer, ...]
    """The deck's own come first."""
    tables: tuple[TableOffer, ...]


def find_offers(folder: Path, inputs: Collection[str] = ()) -> Offers:
    """`inputs` are the files that the run was given."""
    output, numbers, tables = Output(folder), list[NumberOffer](), list[TableOffer]()
    # A log repeats the screen, with the deck's commands in between.
    printed = [name for name in LOGS[:2] if output.text(name)] if output.text(LOGS[0]) else list(LOGS)
    for name in [*printed, *_written(folder, {*inputs, *OWN_FILES, *LOGS})]:
        file = "" if name in LOGS else name
        with contextlib.suppress(InputError):
            tables += _tables(output.tables(name), file)
        if "\0" not in output.text(name):
            numbers += _numbers(output.text(name), name, file)
    return Offers(tuple(sorted(numbers, key=lambda offer: offer.routine)), tuple(tables))


def _written(folder: Path, others: Collection[str]) -> list[str]:
    """Of a numbered series, such as dumps, only the last."""
    series = {}
    for path in sorted(folder.rglob("*"), key=lambda path: (len(path.name), path)):
        name = path.relative_to(folder).as_posix()
        if name not in others and name != "log.cite" and path.is_file() and 0 < path.stat().st_size < LARGEST_FILE:
            series[re.sub(r"\d{3,}", "#", name)] = name
    return sorted(series.values())[:MOST_FILES]


def _tables(tables: list[Table], file: str) -> Iterator[TableOffer]:
    seen, in_all = Counter[str](), Counter(header for table in tables for header in table.headers)
    for at, table in enumerate(tables):
        seen.update(table.headers)
        if STAGES_AT_EACH_END <= at < len(tables) - STAGES_AT_EACH_END:
            continue
        offers = []
        for column in table.columns:
            if np.isnan(column.numbers).all() or len(column.rejected):
                continue
            stage = None if seen[column.header] == in_all[column.header] else seen[column.header]
            result = Result(name=column.name, unit=column.unit, file=file, column=column.header, stage=stage)
            offers.append(ColumnOffer(result=result, column=column))
        title = f"{file or 'Thermo table'}{f' {at + 1}' * (len(tables) > 1)}"
        yield from [TableOffer(title, tuple(offers))] * bool(offers)


def _numbers(text: str, name: str, file: str) -> Iterator[NumberOffer]:
    lines = list(enumerate(text.split("\n"), start=1))
    last: dict[tuple[str, int], tuple[int, str, re.Match[str]]] = {}
    for number, line in lines[:LINES_AT_EACH_END] + lines[LINES_AT_EACH_END:][-LINES_AT_EACH_END:]:
        if not (file and line.startswith("#")) and len(line) < 2_000:
            last |= {(words, which): (number, line, match) for words, which, match in labelled_numbers(line)}
    chosen = sorted(last.items(), key=lambda item: (item[1][0], item[1][2].start()))[-MOST_NUMBERS:]
    for (words, which), (number, line, match) in chosen:
        with contextlib.suppress(InputError):
            value = number_after(text, words, which)
            if value is not None and value == number_after(line[: match.end()], words, which):
                title, unit = split_header(words.strip("=:\"' {"))
                title += f" {which}" * (which > 1)
                result = Result(name=title, unit=unit, file=file, after=words, number=which)
                routine = bool(ROUTINE.match(line))
                yield NumberOffer(
                    result=result, value=value, file=name, line=number, text=line, span=match.span(), routine=routine
                )
