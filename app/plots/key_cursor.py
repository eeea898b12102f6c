"""The ring that the keyboard moves from point to point, where the mouse would hover and click."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import QToolTip

from app.plots.chart import charts_of
from app.plots.geometry.stops import end_stop, next_stop
from app.plots.scene.area import is_adding
from app.plots.scene.cell import ChartCell
from app.widgets.theme import THEME

if TYPE_CHECKING:
    from app.plots.view import ChartView

Key = Qt.Key
DIRECTIONS: dict[int, tuple[int, int]] = {
    Key.Key_Left: (-1, 0),
    Key.Key_Right: (1, 0),
    Key.Key_Up: (0, -1),
    Key.Key_Down: (0, 1),
}
PAGES: dict[int, int] = {Key.Key_PageUp: -1, Key.Key_PageDown: 1}
PICKING_KEYS = (Key.Key_Space, Key.Key_Return, Key.Key_Enter)
RADIUS = 8
HELP = "Arrow keys: move between points. Enter: pick one. Page Down: next chart. Menu key: copy or save."


class KeyCursor:
    def __init__(self, view: "ChartView") -> None:
        self._view = view
        self._chart = 0
        self._values: tuple[float, float] | None = None

    @property
    def panel(self) -> ChartCell | None:
        """The chart that it is in, if that is in view."""
        return self._view.panels().get(self._chart)

    @property
    def pixel(self) -> QPointF | None:
        """In the panel. None while the ring is not shown."""
        if self._values is None or self.panel is None:
            return None
        canvas = self.panel.canvas
        x, y = canvas.oriented(*self._values)
        return QPointF(float(x), float(y)) if canvas.shows(x, y, margin=1) else None

    def hide(self) -> None:
        self._values = None
        QToolTip.hideText()
        self._view.viewport().update()

    def take(self, event: QKeyEvent) -> bool:
        """Whether the key was one of its own."""
        key, pixel, panel = event.key(), self.pixel, self.panel
        if key in PICKING_KEYS and pixel is not None and panel:
            panel.area.clicked.emit(pixel, is_adding(event))
        elif key in DIRECTIONS and pixel is not None and panel:
            self._move_to(panel, next_stop(panel.canvas, pixel, *DIRECTIONS[key]))
        elif key in (*DIRECTIONS, *PAGES, Key.Key_Home, Key.Key_End):
            self._enter(self._chart + PAGES.get(key, 0), last=key == Key.Key_End)
        elif key == Key.Key_Escape and pixel is not None:
            self.hide()
        else:
            return False
        return True

    def paint(self, painter: QPainter) -> None:
        if (pixel := self.pixel) is not None and self.panel:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for colour, width in ((THEME.colours.surface, 5), (THEME.colours.text, 2)):
                painter.setPen(QPen(QColor(colour), width))
                painter.drawEllipse(self.panel.mapToScene(pixel), RADIUS, RADIUS)

    def _enter(self, chart: int, last: bool) -> None:
        if self._view.drawing and (count := len(charts_of(self._view.drawing))):
            self._chart, self._values = min(max(chart, 0), count - 1), None
            self._view.scroll_to(self._chart)
        if self.panel and (pixel := end_stop(self.panel.canvas, last)) is not None:
            self._move_to(self.panel, pixel)

    def _move_to(self, panel: ChartCell, pixel: QPointF) -> None:
        view, self._values = self._view, panel.canvas.value_at(pixel)
        view.scroll_to(self._chart)
        view.describe(panel, pixel)
        view.viewport().update()
