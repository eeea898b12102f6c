"""Painting heat maps and filled contours."""

from itertools import pairwise

import numpy as np
import pyqtgraph as pg
from contourpy import contour_generator
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from app.plots import layers
from app.plots.geometry.canvas import Canvas
from app.plots.geometry.extents import Limits
from app.plots.geometry.ticks import round_steps
from app.plots.painting.strokes import NO_PEN, boxes, lines, shape, write
from app.plots.theme import TICK_SIZE, shade_indices
from core.arrays import Floats

CONTOUR_BANDS = 8
HATCH_SPACING = 7
ZONE_OPACITY = 0.6


def heat_map(layer: layers.HeatMap, canvas: Canvas, painter: QPainter) -> None:
    theme = canvas.theme
    places = shade_indices(np.asarray(layer.values, float), canvas.colour_limits)
    x, y = canvas.x(np.arange(places.shape[1] + 1) - 0.5), canvas.y(np.arange(len(places) + 1) - 0.5)
    width, height = (abs(edges[-1] - edges[0]) / max(len(edges) - 1, 1) for edges in (x, y))
    roomy = bool(min(width, height) > 8)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, roomy)
    for place in np.unique(places[places >= 0]):
        rows, columns = np.nonzero(places == place)
        gap = QPen(QColor(theme.paper), 1) if roomy else NO_PEN
        boxes(painter, canvas.shades[place], x[columns], y[rows], x[columns + 1], y[rows + 1], gap)
    if height < TICK_SIZE or any(theme.width(text, TICK_SIZE) > width - 2 for text in set().union(*layer.text)):
        return
    for row, texts in enumerate(layer.text):
        for column, text in enumerate(texts):
            under = canvas.shades[places[row, column]] if places[row, column] >= 0 else QColor(theme.paper)
            bright = 0.3 * under.redF() + 0.59 * under.greenF() + 0.11 * under.blueF() > 0.52
            middle = QPointF(x[column : column + 2].mean(), y[row : row + 2].mean())
            write(painter, theme, text, middle, colour=QColor("#111111" if bright else "#ffffff"))


def contour_bands(canvas: Canvas) -> list[tuple[Limits, QColor]]:
    """Between round levels, from the lowest value to the highest."""
    low, high = canvas.colour_limits
    levels = np.unique([low, *round_steps(low, high, CONTOUR_BANDS), high])
    places = shade_indices((levels[:-1] + levels[1:]) / 2, canvas.colour_limits)
    return [(limits, canvas.shades[place]) for limits, place in zip(pairwise(levels.tolist()), places, strict=True)]


def contours(layer: layers.Contours, canvas: Canvas, painter: QPainter) -> None:
    x, y = canvas.x(layer.x), canvas.y(layer.y)
    for number, ((low, _), colour) in enumerate(contour_bands(canvas)):
        # Each band is laid over the one below, so that no seam shows between them.
        above = _region_above(x, y, layer.values, low if number else -np.inf)
        shape(painter, above, colour, QPen(QColor(255, 255, 255, 90), 0.6))
    if layer.remoteness is not None and (layer.remoteness > 1).any():
        veil(painter, _region_above(x, y, layer.remoteness, 1))


def zone(layer: layers.Zone, canvas: Canvas, painter: QPainter) -> None:
    region = _region_above(canvas.x(layer.x), canvas.y(layer.y), layer.depth, 0)
    shape(painter, region, canvas.theme.colour(layer.colour, ZONE_OPACITY), canvas.theme.pen(layer.colour, 1.2))


def veil(painter: QPainter, region: QPainterPath) -> None:
    """Paled and hatched, so that it reads on any colour and in grey print."""
    shape(painter, region, QColor(255, 255, 255, 130), QPen(QColor(70, 70, 70, 150), 0.8))
    bounds = region.boundingRect() & painter.clipBoundingRect() if painter.hasClipping() else region.boundingRect()
    starts = np.arange(bounds.left() - bounds.height(), bounds.right(), HATCH_SPACING)
    painter.save()
    painter.setClipPath(region, Qt.ClipOperation.IntersectClip)
    lines(painter, QPen(QColor(70, 70, 70, 110), 0.7), starts, bounds.bottom(), starts + bounds.height(), bounds.top())
    painter.restore()


def _region_above(x: Floats, y: Floats, values: Floats, level: float) -> QPainterPath:
    generator = contour_generator(x, y, np.ma.masked_invalid(values), fill_type="ChunkCombinedOffset")
    (corners,), (offsets,) = generator.filled(level, np.inf)  # type: ignore[misc]
    if corners is None or offsets is None:
        return QPainterPath()
    joined = np.ones(len(corners), np.int32)
    joined[offsets[1:] - 1] = 0
    return pg.arrayToQPath(corners[:, 0], corners[:, 1], connect=joined)
