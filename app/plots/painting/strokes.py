"""The strokes that every layer is made of.

Layers are mapped to pixels before they are painted. pyqtgraph's own items paint in data units with cosmetic pens,
which lose their widths and precision in a PDF or an SVG file.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPaintEngine, QPainter, QPainterPath, QPen, QPixmap

from app.plots.theme import TICK_SIZE, Theme
from core.arrays import Floats, Ints

Align = Qt.AlignmentFlag
Style = tuple[QColor | None, QPen]
NO_PEN = QPen(Qt.PenStyle.NoPen)
MOST_DRAWN_SINGLY = 100


def is_raster(painter: QPainter) -> bool:
    return painter.paintEngine().type() == QPaintEngine.Type.Raster


def polyline(x: Floats, y: Floats) -> QPainterPath:
    return pg.arrayToQPath(x, y, connect="finite")


def shape(painter: QPainter, path: QPainterPath, fill: QColor | None, pen: QPen = NO_PEN) -> None:
    painter.setPen(pen)
    painter.setBrush(Qt.BrushStyle.NoBrush if fill is None else fill)
    painter.drawPath(path)


def primitives(kind: type, *fields: ArrayLike) -> Any:
    """Qt's lines, rectangles or fragments from columns of numbers, without those that have a gap.

    `PrimitiveArray` is internal to pyqtgraph. It is kept as it is some sixty times as quick as a list of Qt's objects.
    """
    array = PrimitiveArray(kind, len(fields))
    array.resize(np.broadcast(*fields).size)
    table = array.ndarray()
    for place, field in enumerate(fields):
        table[:, place] = field
    if not np.isfinite(table.sum()):
        whole = table[np.isfinite(table).all(axis=1)]
        array.resize(len(whole))
        array.ndarray()[:] = whole
    return array


def lines(painter: QPainter, pen: QPen, x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike) -> None:
    if len(array := primitives(QLineF, x0, y0, x1, y1)):
        painter.setPen(pen)
        painter.drawLines(*array.drawargs())


def boxes(painter: QPainter, fill: QColor, x0: Floats, y0: Floats, x1: Floats, y1: Floats, pen: QPen = NO_PEN) -> None:
    if len(array := primitives(QRectF, np.minimum(x0, x1), np.minimum(y0, y1), abs(x1 - x0), abs(y1 - y0))):
        painter.setPen(pen)
        painter.setBrush(fill)
        painter.drawRects(*array.drawargs())


def stamp(
    painter: QPainter, path: QPainterPath, x: Floats, y: Floats, styles: Sequence[Style], which: Ints | int = 0
) -> None:
    """Draw one small shape in many places, each in the style that `which` names."""
    if is_raster(painter) and len(x) > MOST_DRAWN_SINGLY:
        blit(painter, path, x, y, styles, which)
        return
    for right, down, index in np.broadcast(x, y, which):
        shape(painter, path.translated(right, down), *styles[index])


def blit(
    painter: QPainter, path: QPainterPath, x: Floats, y: Floats, styles: Sequence[Style], which: Ints | int = 0
) -> None:
    """As `stamp`, by copying a picture of the shape: much quicker, and exact to half a pixel."""
    zoom, bounds = painter.deviceTransform().m11(), path.boundingRect()
    side = math.ceil((max(bounds.width(), bounds.height()) * 1.2 + styles[0][1].widthF()) * zoom) + 1
    sprites = QPixmap(side * len(styles), side)
    sprites.fill(Qt.GlobalColor.transparent)
    with QPainter(sprites) as sprite_painter:
        sprite_painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        sprite_painter.translate(side / 2, side / 2)
        sprite_painter.scale(zoom, zoom)
        for style in styles:
            shape(sprite_painter, path, *style)
            sprite_painter.translate(side / zoom, 0)
    # On whole device pixels, Qt copies the picture without resampling it.
    offset = painter.deviceTransform().map(QPointF())
    x, y = ((np.round(v * zoom + o - side / 2) + side / 2 - o) / zoom for v, o in ((x, offset.x()), (y, offset.y())))
    if len(array := primitives(QPainter.PixmapFragment, x, y, which * side, 0, side, side, 1 / zoom, 1 / zoom, 0, 1)):
        painter.drawPixmapFragments(*array.drawargs(), sprites)  # type: ignore[call-arg]


def write(
    painter: QPainter,
    theme: Theme,
    text: str,
    at: QPointF,
    align: Align = Align.AlignCenter,
    *,
    size: int = TICK_SIZE,
    bold: bool = False,
    angle: float = 0,
    colour: QColor | None = None,
) -> None:
    """Plain text, with the side that `align` names on the point."""
    painter.save()
    painter.setFont(theme.font(size, bold))
    painter.setPen(colour or theme.colour("ink"))
    painter.translate(at)
    painter.rotate(angle)
    painter.drawText(QRectF(-0.005, -0.005, 0.01, 0.01), align | Qt.TextFlag.TextDontClip, text)
    painter.restore()
