"""A short table whose last column holds sentences."""

from PySide6.QtCore import Qt

from app.widgets.table import DataTable
from app.widgets.table_widths import CELL_PADDING, shared_widths
from app.widgets.theme import THEME

NARROWEST_SENTENCES = 160


class TextTable(DataTable):
    """The sentences get all the spare width, and wrap."""

    def __init__(self) -> None:
        super().__init__()
        self.setWordWrap(True)

    def fit_rows(self) -> None:
        # Qt's own measure of a row leaves out the style sheet's padding, and so cuts off the last line.
        last, metrics = len(self.source.columns) - 1, self.fontMetrics()
        width, padding = self.columnWidth(last) - CELL_PADDING, THEME.sizes.table_row - metrics.height()
        for place, row in enumerate(self.source.order.tolist()):
            text = self.source.shown_text(row, last) or " "
            self.setRowHeight(
                place, metrics.boundingRect(0, 0, width, 0, Qt.TextFlag.TextWordWrap, text).height() + padding
            )
        super().fit_rows()

    def fitted_widths(self, wanted: list[int], room: int) -> list[int]:
        others = shared_widths(wanted[:-1], min(sum(wanted[:-1]), room - NARROWEST_SENTENCES))
        return [*others, max(room - sum(others), NARROWEST_SENTENCES)] if wanted else []
