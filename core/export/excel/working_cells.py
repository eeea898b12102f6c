"""The cells in which a spreadsheet works out one row's predictions."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from xlsxwriter.utility import xl_col_to_name

ROW = "§"
"""Stands for the row's number in a formula."""
NUMBERS_SHEET = "Coefficients"
MOST_COLUMNS, MOST_NUMBERS = 16_384, 2_000_000


class NoFormulae(Exception):
    """A model cannot be written as spreadsheet formulae. The message says why, to follow "because"."""


def number(value: Any) -> str:
    # Excel has no numbers this close to 0.
    text = repr(float(value) if abs(value) > 1e-307 else 0.0).upper().removesuffix(".0")
    return f"({text})" if text.startswith("-") else text


def span(cells: list[str]) -> str:
    """The range of cells that were added one after another."""
    return f"{cells[0]}:{cells[-1]}"


@dataclass(frozen=True)
class Step:
    label: str
    formula: str
    array: bool


@dataclass(frozen=True)
class Block:
    """A titled table on the sheet of coefficients. Blocks lie under each other."""

    title: str
    top: int
    """The spreadsheet's number of its first row."""
    cells: np.ndarray

    def columns(self, first: int, last: int) -> str:
        return self._range(0, len(self.cells) - 1, first, last)

    def column(self, index: int) -> str:
        return self.columns(index, index)

    def row(self, index: int, first: int, last: int) -> str:
        return self._range(index, index, first, last)

    def _range(self, upper: int, lower: int, left: int, right: int) -> str:
        corners = f"${xl_col_to_name(left)}${self.top + upper}:${xl_col_to_name(right)}${self.top + lower}"
        return f"{NUMBERS_SHEET}!{corners}"


@dataclass
class Working:
    first_column: int
    steps: list[Step] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)

    def add(self, label: str, formula: str, array: bool = False) -> str:
        """The new cell's address."""
        column = self.first_column + len(self.steps)
        if column >= MOST_COLUMNS:
            raise NoFormulae("it needs more columns than a worksheet has")
        self.steps.append(Step(label, formula, array))
        return f"{xl_col_to_name(column)}{ROW}"

    def total(self, label: str, terms: list[str]) -> str:
        """A cell with the sum of the terms, taken in parts that stay within Excel's 8,192 characters a formula."""
        step = max(2, 4000 // max(map(len, terms)))
        parts = [self.add(label, "+".join(terms[start : start + step])) for start in range(0, len(terms), step)]
        return parts[0] if len(parts) == 1 else self.add(label, f"SUM({span(parts)})")

    def store(self, title: str, cells: np.ndarray) -> Block:
        if cells.size + sum(block.cells.size for block in self.blocks) > MOST_NUMBERS or len(cells) > 200_000:
            raise NoFormulae("it has too many coefficients for a workbook")
        top = self.blocks[-1].top + len(self.blocks[-1].cells) + 2 if self.blocks else 2
        self.blocks.append(Block(title, top, cells))
        return self.blocks[-1]
