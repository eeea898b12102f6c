"""Painting a ternary diagram's frame."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter, QPen

from app.plots import layers
from app.plots.geometry.canvas import Canvas
from app.plots.geometry.ticks import number_labels, round_steps
from app.plots.painting.strokes import Align, lines, write
from app.plots.theme import TEXT_SIZE
from core.prediction.ternary import CORNERS

TICK_LENGTH, NAME_GAP, FEWEST_TICKS, CROWDED_CORNER = 5, 19, 3.5, 0.08
OVERHANG = 20
"""The names of a small diagram reach so far beyond its area."""
LABEL_SIDES = (
    Align.AlignHCenter | Align.AlignTop,
    Align.AlignLeft | Align.AlignVCenter,
    Align.AlignRight | Align.AlignVCenter,
)


def frame(layer: layers.Ternary, canvas: Canvas, painter: QPainter) -> None:
    """A part's scale rises along a side towards its corner, and each tick continues its grid line."""
    triangle, theme = layer.triangle, canvas.theme
    corners = np.column_stack(canvas.oriented(*CORNERS.T))
    lines(painter, theme.pen("muted"), *corners.T, *np.roll(corners, 1, axis=0).T)
    for part, low in enumerate(triangle.lows):
        values = np.array(round_steps(low, low + triangle.size, FEWEST_TICKS))
        # At a corner, the scale that ends there has the room.
        values = values[values > low + CROWDED_CORNER * triangle.size]
        shares = (values[:, None] - low) / triangle.size
        starts, ends = (corners[other] + shares * (corners[part] - corners[other]) for other in (part - 1, part - 2))
        along = corners[part - 1] - corners[part - 2]
        tips = starts + TICK_LENGTH * along / (np.linalg.norm(along) or 1)
        lines(painter, QPen(QColor(255, 255, 255, 70), 0.7), *starts.T, *ends.T)
        lines(painter, theme.pen("muted"), *starts.T, *tips.T)
        for (x, y), label in zip(tips, number_labels(values.tolist()), strict=True):
            write(painter, theme, label, QPointF(x + (0, 2, -2)[part], y), LABEL_SIDES[part])
    area, below = canvas.area, corners[0, 1] + NAME_GAP
    places = (
        (QPointF(area.right(), below), Align.AlignRight | Align.AlignTop, 0.48),
        (QPointF(corners[1, 0], corners[1, 1] - NAME_GAP / 2), Align.AlignHCenter | Align.AlignBottom, 1),
        (QPointF(area.left(), below), Align.AlignLeft | Align.AlignTop, 0.48),
    )
    for variable, (at, side, room) in zip(triangle.parts, places, strict=True):
        write(painter, theme, theme.elide(variable.label, room * area.width()), at, side, size=TEXT_SIZE)
