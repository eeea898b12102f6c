"""An axis on the page: pyqtgraph's, with the chosen ticks, and able to draw on paper."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from app.plots.geometry.ticks import SLANT, TICK_ROOM, Ticks
from app.plots.painting.strokes import Align, write
from app.plots.theme import TICK_SIZE, Theme


class Ruler(pg.AxisItem):
    def __init__(self, orientation: str, parent: Any) -> None:
        super().__init__(orientation, parent=parent, maxTickLength=4)
        self.setStyle(hideOverlappingLabels=60, autoExpandTextSpace=False, tickAlpha=255, tickTextOffset=3)
        self._ticks, self._theme = Ticks(), Theme("", "")
        self._specs: tuple[Any, ...] | None = None

    def show_ticks(self, ticks: Ticks, theme: Theme) -> None:
        if theme != self._theme:
            pen = theme.pen("muted")
            self.setPen(pen)
            self.setTickPen(pen)
            self.setTextPen(theme.pen(opacity=0.85))
            self.setTickFont(theme.font(TICK_SIZE))
        self._ticks, self._theme, self._specs = ticks, theme, None
        labels = [""] * len(ticks.values) if ticks.slanted or not ticks.labels else ticks.labels
        # A tick on the very end would be lost to rounding.
        slack = abs(self.range[1] - self.range[0]) * 1e-9
        values = np.clip(ticks.values, min(self.range) + slack, max(self.range) - slack)
        self.setTicks([list(zip(values, labels, strict=True))])

    def occupy(self, box: QRectF) -> None:
        # The base class holds its depth at 0 if it was last set while it was hidden.
        self.setMinimumSize(box.size())
        self.setMaximumSize(box.size())
        self.setGeometry(box)

    def mapToDevice(self, point: QPointF) -> QPointF:
        # The base class draws nothing unless it is in a view, and on paper there is none.
        return point

    def paint(self, painter: QPainter, *_: object) -> None:
        # Not through the base class's QPicture, which is replayed at the screen's resolution even on paper.
        painter.save()
        self._specs = self._specs or self.generateDrawSpecs(painter)
        if self._specs:
            self.drawPicture(painter, *self._specs)
        painter.restore()
        if self._ticks.slanted:
            for value, label in zip(self._ticks.values, self._ticks.labels, strict=True):
                at = QPointF(np.interp(value, self.range, (0, self.size().width())), TICK_ROOM)
                write(painter, self._theme, label, at, Align.AlignRight | Align.AlignVCenter, angle=-SLANT)
