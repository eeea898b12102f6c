"""A table of results, for the window, the command line and the report alike."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from core.numbers import significant


@dataclass(frozen=True)
class Tabulation:
    title: str
    legend: str
    headers: tuple[str, ...]
    rows: Sequence[Sequence[str | int | float]]
    """Numbers stay numbers, so that the table sorts."""
    digits: int = 4
    formats: Mapping[str, Callable[[float], str]] = field(default_factory=dict)
    """By header, for columns that significant digits do not suit."""
    bold_rows: Collection[int] = ()

    def text(self, row: int, column: int) -> str:
        value, own = self.rows[row][column], self.formats.get(self.headers[column])
        if not isinstance(value, float):
            return str(value)
        return own(value) if own and not math.isnan(value) else significant(value, self.digits)

    @property
    def texts(self) -> list[list[str]]:
        return [[self.text(row, column) for column in range(len(self.headers))] for row in range(len(self.rows))]
