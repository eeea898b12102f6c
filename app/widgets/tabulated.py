"""Tables of results in the window."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from app.widgets.layout import column
from app.widgets.table import CellStyle, DataTable, ViewColumn
from app.widgets.text import Label
from core.tabulation import Tabulation


def columns_of(result: Tabulation) -> list[ViewColumn]:
    return [
        ViewColumn(header, [line[index] for line in result.rows], text=partial(result.text, column=index))
        for index, header in enumerate(result.headers)
    ]


class ResultTable(QWidget):
    """A table over the sentence that says how to read it."""

    def __init__(self) -> None:
        super().__init__()
        self.table, self.legend = DataTable(), Label(role="muted")
        self.setLayout(column(self.table, self.legend))

    def show_result(self, result: Tabulation, extra: Sequence[ViewColumn] = ()) -> None:
        """`extra` columns follow the first."""
        columns = columns_of(result)
        columns[1:1] = extra
        self.table.set_columns(columns, lambda line, _: CellStyle(bold=True) if line in result.bold_rows else None)
        self.table.setAccessibleName(result.title)
        self.legend.show_text(result.legend)
