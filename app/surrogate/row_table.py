"""A table's rows, which may be very many, as the user sees them on the Load and Clean pages."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from app.widgets.table import CellStyle, DataTable, ViewColumn
from core.numbers import rounded
from core.tables.cells import is_missing, number_text
from core.tables.choices import Choices
from core.tables.table import Column

MOST_SCATTERED = 500
"""Qt keeps each stretch of selected rows on its own, and thousands of them stall the window."""


class RowTable(DataTable):
    def select_rows(self, rows: Iterable[int], scroll: bool = True) -> None:
        """A large, scattered selection is brought together at the top."""
        rows, order = list(rows), self.source.order
        chosen = np.isin(order, rows)
        if np.count_nonzero(np.diff(chosen)) > 2 * MOST_SCATTERED:
            self.source.order = np.concatenate([order[chosen], order[~chosen]])
            self.viewport().update()
            self.verticalHeader().viewport().update()
        super().select_rows(rows, scroll)


def shown_column(source: Column, choices: Choices) -> ViewColumn:
    """Numbers as they were read. Whatever could not be read shows as it was written."""
    if choices.kinds[source.header] != "number":
        return ViewColumn(source.header, Texts(source))

    def text(row: int) -> str:
        value = source.numbers[row]
        return source.text(row) if np.isnan(value) else number_text(value if abs(value) >= 1e6 else rounded(value, 7))

    return ViewColumn(source.header, source.numbers, text=text)


def cell_style(source: Column, choices: Choices, row: int) -> CellStyle:
    colour = "muted" if choices.roles[source.header] == "ignored" else ""
    if choices.kinds[source.header] != "number" or not source.spellings or source.codes[row] < 0:
        return CellStyle(colour)
    if not np.isnan(source.numbers[row]):
        return CellStyle(colour, tip=f"Written as '{source.text(row)}'.")
    if is_missing(source.text(row)):
        return CellStyle("muted", tip="Counts as missing.")
    return CellStyle(colour, "error_tint", tip="This is not a number, and counts as missing.")


class Texts(Sequence[str]):
    """Spells out only the cells that are looked at."""

    def __init__(self, source: Column) -> None:
        self._source = source

    def __len__(self) -> int:
        return len(self._source.numbers)

    def __getitem__(self, row: Any) -> Any:
        return self._source.text(row)
