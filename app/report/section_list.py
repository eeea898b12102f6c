"""The report's sections to tick, and the comment on the one that is selected."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QPlainTextEdit, QWidget

from app.report.preview import Entry
from app.widgets.controls import button
from app.widgets.layout import column, row
from app.widgets.text import ElidedLabel
from core.study.report_options import FIRST_PAGE, ReportOptions

COMMENT_HEIGHT = 60
OPENING = Entry(FIRST_PAGE, "First page", 0.0)


class SectionList(QWidget):
    changed = Signal()
    picked = Signal(float)
    """Where the selected section starts, in pages."""

    def __init__(self, options: ReportOptions) -> None:
        super().__init__()
        self.ticks, self.comments = dict(options.sections), dict(options.comments)
        self._entries: list[Entry] = []
        self.list, self.comment, self._about = QListWidget(), QPlainTextEdit(), ElidedLabel()
        self.list.setAccessibleName("Sections")
        self.list.setWordWrap(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.comment.setAccessibleName("Comment")
        self.comment.setPlaceholderText("Optional. It is printed as you type it.")
        self.comment.setTabChangesFocus(True)
        self.comment.setFixedHeight(COMMENT_HEIGHT)
        self.all_button = button("All", lambda: self._set_ticks({each.key: True for each in self._entries[1:]}), "link")
        self.usual_button = button("The usual", lambda: self._set_ticks({}), "link", "What fits on eight pages")
        self.setLayout(
            column(row("Sections", None, self.usual_button, self.all_button), self.list, self._about, self.comment)
        )
        self.list.itemChanged.connect(self._tick)
        self.list.currentRowChanged.connect(self._select)
        self.comment.textChanged.connect(self._keep_comment)
        self.show_entries([])
        self.list.setCurrentRow(0)

    def show_entries(self, entries: list[Entry]) -> None:
        """A study always has the same sections, so the list only ever grows from its first line."""
        before, self._entries = self._entries, [OPENING, *entries]
        with QSignalBlocker(self.list):
            for line, entry in enumerate(self._entries):
                item = self.list.item(line) or QListWidgetItem(self.list)
                item.setText(entry.title + " (with a comment)" * (entry.key in self.comments))
                if line:
                    ticked = self.ticks.get(entry.key, entry.start is not None)
                    item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
        line = self.list.currentRow()
        if line > 0 and before[line].start is None and (start := self._entries[line].start) is not None:
            self.picked.emit(start)

    def _set_ticks(self, ticks: dict[str, bool]) -> None:
        self.ticks = ticks
        self.changed.emit()

    def _tick(self, item: QListWidgetItem) -> None:
        key = self._entries[self.list.row(item)].key
        self._set_ticks(self.ticks | {key: item.checkState() == Qt.CheckState.Checked})

    def _select(self, line: int) -> None:
        entry = self._entries[max(line, 0)]
        self._about.setText(f"Comment on: {entry.title}")
        with QSignalBlocker(self.comment):
            self.comment.setPlainText(self.comments.get(entry.key, ""))
        if entry.start is not None:
            self.picked.emit(entry.start)

    def _keep_comment(self) -> None:
        key, text = self._entries[max(self.list.currentRow(), 0)].key, self.comment.toPlainText()
        self.comments = {name: each for name, each in (self.comments | {key: text}).items() if each.strip()}
        self.changed.emit()
