"""The preview's pages, one below the other."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from app.widgets.overrides import called_by_qt

PAGE_WIDTH, GAP = 600, 10
"""In pixels. A page is drawn for this width, and shown at whatever the dialog leaves it."""
BACKDROP = QColor(128, 128, 128, 70)
"""Sets white paper off in the light theme and the dark."""


class PageView(QScrollArea):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Preview")
        self._paper = _Pages()
        self.setWidget(self._paper)
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)

    @property
    def pictures(self) -> list[QImage]:
        return self._paper.pictures

    def show_pages(self, pictures: list[QImage]) -> None:
        self._paper.pictures = pictures
        self._paper.fit_height()
        # At once, so that it can be scrolled to a page that is new.
        self._paper.resize(self._paper.width(), max(self._paper.minimumHeight(), self.viewport().height()))
        self._paper.update()

    def scroll_to(self, page: float) -> None:
        """From 0. A fraction lies so far down its page."""
        self.verticalScrollBar().setValue(round(page * (self._paper.place(0).height() + GAP)))


class _Pages(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.pictures: list[QImage] = []

    def place(self, index: int) -> QRect:
        width = self.width() - 2 * GAP
        height = self.pictures[0].height() * width // self.pictures[0].width() if self.pictures else 0
        return QRect(GAP, GAP + index * (height + GAP), width, height)

    def fit_height(self) -> None:
        self.setMinimumHeight(self.place(len(self.pictures)).top())

    @called_by_qt
    def resizeEvent(self, _: QResizeEvent) -> None:
        self.fit_height()

    @called_by_qt
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), BACKDROP)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for index, picture in enumerate(self.pictures):
                if (place := self.place(index)).intersects(event.rect()):
                    painter.drawImage(place, picture)
