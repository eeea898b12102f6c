"""Painting the two axes: their lines, ticks and labels."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from app.plots.geometry.canvas import Canvas
from app.plots.geometry.ticks import TICK_ROOM, Ticks
from app.plots.painting.strokes import Align, lines, write
from app.plots.theme import TICK_SIZE

TICK_LENGTH, LABEL_GAP = 4, 7


def bottom(canvas: Canvas, painter: QPainter, ticks: Ticks, cell_width: float) -> None:
    theme, area = canvas.theme, canvas.area
    x, y = np.interp(ticks.values, canvas.x_range, (area.left(), area.right())), area.bottom() + 0.5
    lines(painter, theme.pen("muted"), area.left() - 1, y, area.right(), y)
    lines(painter, theme.pen("muted"), x, y, x, y + TICK_LENGTH)
    for across, label in zip(x.tolist(), ticks.labels, strict=True):
        if ticks.slant:
            at = QPointF(across, area.bottom() + TICK_ROOM - 1)
            write(painter, theme, label, at, Align.AlignRight | Align.AlignVCenter, angle=-ticks.slant)
        else:
            # A number that was cut off at the edge would read as another number.
            at = QPointF(min(across, cell_width - theme.width(label, TICK_SIZE) / 2 - 1), area.bottom() + LABEL_GAP - 1)
            write(painter, theme, label, at, Align.AlignHCenter | Align.AlignTop)


def left(canvas: Canvas, painter: QPainter, ticks: Ticks, labelled: bool) -> None:
    theme, area = canvas.theme, canvas.area
    ends = (area.top(), area.bottom()) if canvas.chart.y.categories else (area.bottom(), area.top())
    x, y = area.left() - 0.5, np.interp(ticks.values, canvas.y_range, ends)
    lines(painter, theme.pen("muted"), x, area.top(), x, area.bottom() + 1)
    lines(painter, theme.pen("muted"), x - TICK_LENGTH, y, x, y)
    for down, label in zip(y.tolist(), ticks.labels, strict=True) if labelled else ():
        write(painter, theme, label, QPointF(area.left() - LABEL_GAP, down), Align.AlignRight | Align.AlignVCenter)
