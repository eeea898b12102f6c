"""A table's rows as the user sees them on the Load and Clean pages."""

import numpy as np

from app.widgets.table import CellStyle, Column
from core.tables.cells import is_missing, number_text
from core.tables.choices import Choices
from core.tables.table import Column as TableColumn


def shown_column(source: TableColumn, choices: Choices) -> Column:
    """Numbers as they were read. Whatever could not be read shows as it was written."""
    if choices.kinds[source.header] != "number":
        return Column(source.header, _Texts(source))  # type: ignore[arg-type]

    def text(row: int) -> str:
        value = source.numbers[row]
        return (
            source.text(row) if np.isnan(value) else number_text(value if abs(value) >= 1e6 else float(f"{value:.7g}"))
        )

    return Column(source.header, source.numbers, text=text)


def cell_style(source: TableColumn, choices: Choices, row: int) -> CellStyle:
    colour = "muted" if choices.roles[source.header] == "ignored" else ""
    if choices.kinds[source.header] != "number" or not source.spellings or source.codes[row] < 0:
        return CellStyle(colour)
    if not np.isnan(source.numbers[row]):
        return CellStyle(colour, tip=f"Written as '{source.text(row)}'.")
    if is_missing(source.text(row)):
        return CellStyle("muted", tip="Counts as missing.")
    return CellStyle(colour, "error_tint", tip="This is not a number, and counts as missing.")


class _Texts:
    """Spells out only the cells that are looked at."""

    def __init__(self, source: TableColumn) -> None:
        self._source = source

    def __len__(self) -> int:
        return len(self._source.numbers)

    def __getitem__(self, row: int) -> str:
        return self._source.text(row)
