"""Painting roses and the rings behind them."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from app.plots import layers
from app.plots.geometry import shapes
from app.plots.geometry.canvas import Canvas
from app.plots.geometry.ticks import number_labels, round_steps
from app.plots.painting.strokes import Align, lines, polyline, shape, write

ROSE_OPACITY = 0.6
MOST_DIVIDED_WEDGES = 72
SMALL_RADIUS, CLOSEST_LABELLED_RINGS = 70, 20
LABEL_BEARING = np.radians(45)


def rings(canvas: Canvas, painter: QPainter) -> None:
    theme, centre, radius = canvas.theme, canvas.area.center(), canvas.area.width() / 2
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(theme.pen(opacity=0.16))
    for level in _levels(canvas):
        painter.drawEllipse(centre, radius * level / canvas.x_range[1], radius * level / canvas.x_range[1])
    painter.setPen(theme.pen(opacity=0.45))
    painter.drawEllipse(canvas.area)
    degrees, ink = np.arange(0, 360, 90 if radius < SMALL_RADIUS else 30), theme.colour("ink", 0.8)
    right, down = np.cos(np.radians(degrees)), -np.sin(np.radians(degrees))
    x, y = centre.x() + right * radius, centre.y() + down * radius
    lines(painter, theme.pen(opacity=0.12), centre.x(), centre.y(), x, y)
    for angle, *place in zip(degrees.tolist(), (x + 16 * right).tolist(), (y + 10 * down).tolist(), strict=True):
        write(painter, theme, f"{angle}°", QPointF(*place), colour=ink)


def ring_labels(canvas: Canvas, painter: QPainter) -> None:
    if not canvas.chart.y.ticks:
        return
    theme, levels = canvas.theme, _levels(canvas)
    labels = number_labels(levels)
    radius = canvas.area.width() / 2
    if radius < SMALL_RADIUS or radius * levels[0] / canvas.x_range[1] < CLOSEST_LABELLED_RINGS:
        # Numbers would hide the data and each other, so the outer ring's goes in the corner, on a leader.
        place, corner = levels[-1] * np.cos(LABEL_BEARING), canvas.area.topRight()
        lines(painter, theme.pen(opacity=0.45), canvas.x(place), canvas.y(place), corner.x(), corner.y())
        write(painter, theme, labels[-1], corner, Align.AlignHCenter | Align.AlignBottom, size=10)
        return
    backing = QColor(theme.paper)
    backing.setAlphaF(0.75)
    for level, text in zip(levels, labels, strict=True):
        at = QPointF(float(canvas.x(level * np.cos(LABEL_BEARING))), float(canvas.y(level * np.sin(LABEL_BEARING))))
        width = theme.width(text, 10)
        painter.fillRect(round(at.x() - width / 2 - 1), round(at.y() - 6), round(width + 2), 12, backing)
        write(painter, theme, text, at, size=10)


def _levels(canvas: Canvas) -> list[float]:
    return [level for level in round_steps(0, canvas.x_range[1], 2) if level > 0]


def rose(layer: layers.Rose, canvas: Canvas, painter: QPainter) -> None:
    theme, outline = canvas.theme, polyline(*canvas.oriented(*shapes.rim(layer)))
    shape(painter, outline, theme.colour(layer.colour, ROSE_OPACITY), theme.pen(layer.colour, 0.8))
    values = np.abs(np.tile(layer.values, 2))
    if len(values) <= MOST_DIVIDED_WEDGES:
        angles, shared = np.linspace(0, 2 * np.pi, len(values), endpoint=False), np.minimum(values, np.roll(values, 1))
        x, y = canvas.x(shared * np.cos(angles)), canvas.y(shared * np.sin(angles))
        lines(painter, QPen(QColor(theme.paper), 0.6), canvas.x(0), canvas.y(0), x, y)


def polar_line(layer: layers.PolarLine, canvas: Canvas, painter: QPainter) -> None:
    outline = polyline(*canvas.oriented(*shapes.rim(layer)))
    shape(painter, outline, None, canvas.theme.pen(layer.colour, 1.6, layer.dashed))
