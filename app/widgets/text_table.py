from PySide6.QtWidgets import QHeaderView

from app.widgets.table import DataTable


class TextTable(DataTable):
    """A short table whose last column holds sentences, and gets all the spare width."""

    def __init__(self) -> None:
        super().__init__()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.horizontalHeader().setMinimumSectionSize(130)
        self.horizontalHeader().setStretchLastSection(True)
