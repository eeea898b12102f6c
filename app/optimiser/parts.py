"""What several of the steps are built from."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QLayout, QWidget

from app.widgets.layout import column, panel
from app.widgets.table import CellStyle, Column, DataTable
from app.widgets.text import Label
from core.tabulation import Tabulation


class ResultTable(QWidget):
    """A table over the sentence that says how to read it."""

    def __init__(self) -> None:
        super().__init__()
        self.table, self.legend = DataTable(), Label(role="muted")
        self.setLayout(column(self.table, self.legend))

    def show_result(self, result: Tabulation, extra: Sequence[Column] = ()) -> None:
        """`extra` columns follow the first."""
        columns = [
            Column(header, [line[index] for line in result.rows], text=partial(result.text, column=index))
            for index, header in enumerate(result.headers)
        ]
        columns[1:1] = extra
        self.table.set_columns(columns, lambda line, _: CellStyle(bold=True) if line in result.bold_rows else None)
        self.table.setAccessibleName(result.title)
        self.legend.show_text(result.legend)


def padded(layout: QLayout) -> QWidget:
    """The content of a tab."""
    layout.setContentsMargins(0, 8, 0, 0)
    return panel(layout)
