"""Where a chart's edits are kept."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from app.shell.session import Session
from app.widgets.page import Page
from core.study.chart_edits import ChartEdits


class KeptEdits(QObject):
    """In the study of the page that a view is on. A view on no page keeps its own."""

    changed = Signal()

    def __init__(self, view: QWidget) -> None:
        super().__init__(view)
        self.edits = ChartEdits()
        self.session: Session | None = None

    def find_study(self) -> None:
        """Once the view has its place in the window."""
        holder = self.parent()
        while holder and not isinstance(holder, Page):
            holder = holder.parent()
        if isinstance(holder, Page) and not self.session:
            self.session = holder.session
            self.session.changed.connect(self._follow_study)
            self._follow_study()

    def keep(self, edits: ChartEdits) -> None:
        if self.session and edits != self.edits:
            self.session.edit("Edit a chart", report=replace(self.session.study.report, charts=edits))
        else:
            self._take(edits)

    def _follow_study(self) -> None:
        assert self.session
        self._take(self.session.study.report.charts)

    def _take(self, edits: ChartEdits) -> None:
        if edits != self.edits:
            self.edits = edits
            self.changed.emit()
