"""A frame as a file holds it: named columns of numbers, which are parsed only when they are wanted."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from core.arrays import Floats, Ints
from core.contacts.frames import Cell
from core.errors import InputError

MOST_ROWS = 5_000_000
FEWEST_FOR_R = 20


@dataclass
class Block:
    step: float
    names: tuple[str, ...]
    rows: int
    parse: Callable[[], Floats]
    cell: Cell | None = None
    """Always with three axes."""
    in_si_units: bool = False
    states_periodic: bool = False
    """The file says which of the cell's axes are periodic."""

    @cached_property
    def columns(self) -> Floats:
        """(columns, rows)"""
        return self.parse()


@dataclass
class Log:
    """What happened while files were read."""

    bytes_read: int = 0
    events: Counter[str] = field(default_factory=Counter)
    sides: Floats = field(default_factory=lambda: np.zeros((3, 3)))
    """Of contacts measured from both particles: the summed products of 1 and the two normal forces."""

    def note(self, text: str, count: int = 1) -> None:
        """A `{count}` in the text becomes the sum of the counts."""
        if count:
            self.events[text] += count

    def cut_off(self, path: Path) -> None:
        self.note(f"{path.name} stops part-way through a frame, as after a crash. That frame is left out.")

    @property
    def notes(self) -> tuple[str, ...]:
        notes = tuple(text.replace("{count}", f"{count:,}") for text, count in self.events.items())
        return (*notes, self._agreement()) if self.sides[0, 0] else notes

    def _agreement(self) -> str:
        count, sums = self.sides[0, 0], self.sides[0, 1:]
        spread = self.sides[1:, 1:] - np.outer(sums, sums) / count
        known = count >= FEWEST_FOR_R and spread.diagonal().min() > 0
        agreement = (
            f" The two sides agree at R = {spread[0, 1] / spread.diagonal().prod() ** 0.5:.2f}." if known else ""
        )
        return f"Contacts measured from both particles, and averaged: {count:,.0f}.{agreement}"


def check_size(path: Path, rows: int) -> None:
    if rows > MOST_ROWS:
        raise InputError(
            f"A frame of {path.name} has {rows:,} rows, and Grainfit reads up to {MOST_ROWS:,}. "
            "Write out a part of the sample."
        )


def number_in_name(path: Path) -> float:
    """The step of a file that does not state one."""
    numbers = re.findall(r"\d+", path.name)
    return float(numbers[-1]) if numbers else 0.0


def _rows_of(block: Block, rows: Ints) -> Floats:
    return block.columns[:, rows]


def split(block: Block, column: int) -> Iterator[Block]:
    steps = block.columns[column]
    if np.isnan(steps).any():
        raise InputError(
            f"Row {np.isnan(steps).argmax() + 1} has no number in '{block.names[column]}', so its frame is unknown. "
            "Fill it in."
        )
    order = np.argsort(steps, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(steps[order])) + 1):
        parse = partial(_rows_of, block, rows)
        yield Block(float(steps[rows[0]]), block.names, len(rows), parse, in_si_units=block.in_si_units)
