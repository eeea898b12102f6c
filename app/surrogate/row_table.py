"""A table's rows, which may be very many, as the user sees them and edits them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from app.widgets.cell_grid import CellGrid
from app.widgets.table import CellStyle, ViewColumn
from core.numbers import rounded
from core.tables.cells import explains_a_gap, number_text
from core.tables.choices import Choices
from core.tables.table import Column, Table

MOST_SCATTERED = 500
"""Qt keeps each stretch of selected rows on its own, and thousands of them stall the window."""


class RowTable(CellGrid):
    def go_to_header(self, row: int, header: str) -> None:
        """Make that cell the current one, ready to be typed over."""
        headers = [column.header for column in self.source.columns]
        # The last, since Clean puts a column of its own in front.
        self.go_to_cell(row, len(headers) - 1 - headers[::-1].index(header))

    def select_rows(self, rows: Iterable[int], scroll: bool = True) -> None:
        """A large, scattered selection is brought together at the top."""
        rows, order = list(rows), self.source.order
        chosen = np.isin(order, rows)
        if np.count_nonzero(np.diff(chosen)) > 2 * MOST_SCATTERED:
            self.source.order = np.concatenate([order[chosen], order[~chosen]])
            self.viewport().update()
            self.verticalHeader().viewport().update()
        super().select_rows(rows, scroll)


def shown_column(table: Table, source: Column, choices: Choices) -> ViewColumn:
    """Numbers as they were read. Whatever could not be read shows as it was written."""
    editable = source.header in table.headers
    if choices.kinds[source.header] != "number":
        return ViewColumn(source.header, Texts(source), editable=editable)

    def text(row: int) -> str:
        value = source.numbers[row]
        return source.text(row) if np.isnan(value) else number_text(value if abs(value) >= 1e6 else rounded(value, 7))

    return ViewColumn(source.header, source.numbers, text=text, editable=editable)


def cell_style(table: Table, source: Column, choices: Choices, row: int) -> CellStyle:
    style = _style_as_read(source, choices, row)
    if source.header not in table.edited or not table.edited[source.header][row]:
        return style
    original = table.original(source.header).text(row)
    if not original and row >= table.row_count - table.added_rows:
        return style
    was = f"'{original}'" if original else "empty"
    tip = f"Edited: it was {was}. Right-click to take the edit back. {style.tip}".strip()
    return replace(style, background=style.background or "good_tint", bold=True, tip=tip)


def _style_as_read(source: Column, choices: Choices, row: int) -> CellStyle:
    colour = "muted" if choices.roles[source.header] == "ignored" else ""
    if choices.kinds[source.header] != "number" or not source.spellings or source.codes[row] < 0:
        return CellStyle(colour)
    if not np.isnan(source.numbers[row]):
        return CellStyle(colour, tip=f"Written as '{source.text(row)}'.")
    if explains_a_gap(source.text(row)):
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
