"""A table of results, for the window, the command line and the report alike."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from core.numbers import significant

SMALLEST_P = 0.0001


@dataclass(frozen=True)
class Tabulation:
    title: str
    legend: str
    headers: tuple[str, ...]
    rows: Sequence[Sequence[str | int | float]]
    digits: int = 4

    def text(self, row: int, column: int) -> str:
        value = self.rows[row][column]
        if not isinstance(value, float) or math.isnan(value):
            return "" if isinstance(value, float) else str(value)
        if self.headers[column] == "p":
            return f"< {SMALLEST_P}" if value < SMALLEST_P else f"{value:.4f}"
        return f"{value:.1f}" if self.headers[column] == "Contribution [%]" else significant(value, self.digits)

    @property
    def texts(self) -> list[list[str]]:
        return [[self.text(row, column) for column in range(len(self.headers))] for row in range(len(self.rows))]
