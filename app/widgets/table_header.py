"""The row of headers above a table."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QStyleOptionHeader, QWidget

from app.widgets.text import bold_metrics

PADDING, ARROW = 14, 12


class TableHeader(QHeaderView):
    def __init__(self, table: QWidget) -> None:
        super().__init__(Qt.Orientation.Horizontal, table)
        self.setSectionsClickable(True)
        self.setSortIndicatorClearable(True)

    def initStyleOptionForIndex(self, option: QStyleOptionHeader, section: int) -> None:
        # Under a style sheet, Qt ignores `setTextElideMode`.
        super().initStyleOptionForIndex(option, section)
        option.text = self.fitted_text(section)  # type: ignore[attr-defined]

    def fitted_text(self, section: int) -> str:
        room = self.sectionSize(section) - PADDING - (ARROW if section == self.sortIndicatorSection() else 0)
        lines = (self.model().headerData(section, self.orientation()) or "").split("\n")
        return "\n".join(bold_metrics(self).elidedText(line, Qt.TextElideMode.ElideMiddle, room) for line in lines)
