"""Painting points, lines, bars and guides."""

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from app.plots import layers
from app.plots.geometry import shapes
from app.plots.geometry.bars import bar_corners
from app.plots.geometry.canvas import FAR, Canvas
from app.plots.painting.strokes import NO_PEN, Align, Style, boxes, lines, polyline, shape, stamp, write
from app.plots.theme import TICK_SIZE, Theme, shade_indices
from core.arrays import Floats, Ints

OUTLINES = {
    "diamond": ([0, 90, 180, 270], [0.54, 0.68]),
    "cross": ([45 + turn + step for turn in range(0, 360, 90) for step in (-10, 10, 45)], [0.65, 0.65, 0.16]),
    "star": (list(range(-90, 270, 36)), [0.8, 0.31]),
}
"""The corners' bearings in degrees, and their distances, in turn, for a size of 1."""
BAND_OPACITY, SPAN_OPACITY, BAR_OPACITY = 0.2, 0.13, 0.88
CROWD, CURVE_POINTS = 5000, 200
HIGHLIGHT: layers.Colour = 4


def symbol(name: layers.Symbol, size: float) -> QPainterPath:
    if name == "circle":
        path = QPainterPath()
        path.addEllipse(QPointF(), size / 2, size / 2)
        return path
    bearings, distances = OUTLINES[name]
    corners = size * np.resize(distances, len(bearings)) * np.exp(1j * np.radians(bearings))
    path = polyline(corners.real, corners.imag)
    path.closeSubpath()
    return path


def point_size(layer: layers.Points) -> float:
    return layer.size or float(np.interp(np.log10(len(layer.x) + 1), (1, 2, 3, 4.5), (8, 6.5, 4.5, 2.5)))


def point_styles(layer: layers.Points, theme: Theme, colours: Sequence[QColor]) -> list[Style]:
    if layer.hollow:
        return [(None, QPen(colour, 1.3)) for colour in colours]
    if layer.outlined:
        return [(colour, QPen(QColor(theme.paper), 0.9)) for colour in colours]
    alpha = round(255 * np.interp(len(layer.x), (30, 1000), (1, 0.65)))
    pen = QPen(QColor(theme.paper), 0.6) if len(layer.x) <= 300 else NO_PEN
    return [(QColor(colour.red(), colour.green(), colour.blue(), alpha), pen) for colour in colours]


def points(layer: layers.Points, canvas: Canvas, painter: QPainter) -> None:
    x, y = canvas.oriented(*shapes.drawn_positions(layer))
    shown = _uncrowded(canvas, x, y)
    path, theme = symbol(layer.symbol, point_size(layer)), canvas.theme
    if layer.values is None:
        stamp(painter, path, x[shown], y[shown], point_styles(layer, theme, [theme.colour(layer.colour)]))
        return
    # In a mixed order, or the last colour of a sorted table would cover the others.
    shown = np.random.default_rng(0).permutation(shown)
    places, which = np.unique(
        shade_indices(np.asarray(layer.values, float)[shown], canvas.colour_limits), return_inverse=True
    )
    colours = [*canvas.shades, theme.colour("muted")]
    stamp(painter, path, x[shown], y[shown], point_styles(layer, theme, [colours[at] for at in places]), which)


def highlights(layer: layers.Points, canvas: Canvas, painter: QPainter, rows: Ints) -> None:
    if layer.rows is None:
        return
    chosen = np.isin(layer.rows, rows)
    x, y = (pixels[chosen] for pixels in canvas.oriented(*shapes.drawn_positions(layer)))
    shown = _uncrowded(canvas, x, y)
    ring = symbol("circle", point_size(layer) + 4)
    stamp(painter, ring, x[shown], y[shown], [(canvas.theme.colour(HIGHLIGHT, 0.55), canvas.theme.pen("ink", 1.4))])


def _uncrowded(canvas: Canvas, x: Floats, y: Floats) -> Ints:
    """The points in view. Of a crowd, one for each pixel."""
    shown = np.flatnonzero(canvas.shows(x, y, margin=2))
    if len(shown) <= CROWD:
        return shown
    left, top = canvas.area.left() - 2, canvas.area.top() - 2
    owners = np.full((int(canvas.area.width()) + 6, int(canvas.area.height()) + 6), -1)
    owners[(x[shown] - left).astype(int), (y[shown] - top).astype(int)] = shown
    return owners[owners >= 0]


def line(layer: layers.Line, canvas: Canvas, painter: QPainter) -> None:
    x, y = canvas.x(layer.x), canvas.y(layer.y)
    pen = canvas.theme.pen(layer.colour, layer.width, layer.dashed)
    if len(x) > CROWD / 10 and not layer.dashed:
        # Qt takes quadratic time to stroke a wide path that crosses itself.
        lines(painter, pen, x[:-1], y[:-1], x[1:], y[1:])
    else:
        shape(painter, polyline(x, y), None, pen)
    if layer.markers or len(x) == 1:
        shown = _uncrowded(canvas, x, y)
        stamp(painter, symbol("circle", 6.5 if len(x) < 40 else 4), x[shown], y[shown], [(pen.color(), NO_PEN)])


def band(layer: layers.Band, canvas: Canvas, painter: QPainter) -> None:
    x, high = canvas.x(layer.x), canvas.y(layer.high)
    low = np.where(np.isnan(layer.low), np.nan, np.nan_to_num(canvas.y(layer.low), nan=FAR))
    path = QPainterPath()
    for part in np.ma.clump_unmasked(np.ma.masked_invalid(x + low + high)) if len(x) else ():
        path.addPath(polyline(np.append(x[part], x[part][::-1]), np.append(low[part], high[part][::-1])))
    shape(painter, path, canvas.theme.colour(layer.colour, BAND_OPACITY))


def error_bars(layer: layers.ErrorBars, canvas: Canvas, painter: QPainter) -> None:
    pen = canvas.theme.pen(layer.colour, 1.2)
    low, high = (canvas.oriented(layer.positions, end, layer.horizontal) for end in (layer.low, layer.high))
    lines(painter, pen, *low, *high)
    right, up = (0, 3.5) if layer.horizontal else (3.5, 0)
    for x, y in (low, high):
        lines(painter, pen, x - right, y - up, x + right, y + up)


def bars(layer: layers.Bars, canvas: Canvas, painter: QPainter) -> None:
    x0, y0, x1, y1 = bar_corners(layer, canvas)
    boxes(painter, canvas.theme.colour(layer.colour, BAR_OPACITY), x0, y0, x1, y1)
    for index, text in enumerate(layer.labels):
        sign = -1 if layer.values[index] < 0 else 1
        tip = x1[index] + sign * (4 + canvas.theme.width(text, TICK_SIZE))
        # A number that was cut off would read as another number, so it moves inside its bar.
        inside = layer.horizontal and not canvas.area.left() <= tip <= canvas.area.right()
        sign = -sign if inside else sign
        if layer.horizontal:
            at = QPointF(x1[index] + 4 * sign, (y0[index] + y1[index]) / 2)
            align = Align.AlignVCenter | (Align.AlignLeft if sign > 0 else Align.AlignRight)
        else:
            at = QPointF((x0[index] + x1[index]) / 2, y1[index] - 2 * sign)
            align = Align.AlignHCenter | (Align.AlignBottom if sign > 0 else Align.AlignTop)
        if np.isfinite(at.x() + at.y()):
            write(painter, canvas.theme, text, at, align, colour=QColor(canvas.theme.paper) if inside else None)


def histogram(layer: layers.Histogram, canvas: Canvas, painter: QPainter) -> None:
    gap = QPen(QColor(canvas.theme.paper), 0.8)
    boxes(painter, canvas.theme.colour(layer.colour, 0.75), *bar_corners(layer, canvas), gap)


def highlighted_bins(layer: layers.Histogram, canvas: Canvas, painter: QPainter, rows: Ints) -> None:
    if layer.rows is not None:
        counts, _ = np.histogram(shapes.finite(layer.values[np.isin(layer.rows, rows)]), shapes.bins(layer)[1])
        x0, y0, x1, _ = bar_corners(layer, canvas)
        top = canvas.y(np.where(counts > 0, counts, np.nan))
        boxes(painter, canvas.theme.colour(HIGHLIGHT), x0, y0, x1, top, canvas.theme.pen())


def box(layer: layers.Box, canvas: Canvas, painter: QPainter) -> None:
    low, lower, median, upper, high = astuple(shapes.quartiles(layer))
    theme = canvas.theme

    def at(offsets: list[float], values: list[float]) -> tuple[Floats, Floats]:
        return canvas.oriented(layer.position + np.array(offsets), values, layer.horizontal)

    pen = theme.pen(layer.colour, 1.3)
    boxes(painter, theme.colour(layer.colour, BAND_OPACITY), *at([-0.28], [lower]), *at([0.28], [upper]), pen)
    lines(
        painter,
        pen,
        *at([0, 0, -0.12, -0.12], [low, high, low, high]),
        *at([0, 0, 0.12, 0.12], [lower, upper, low, high]),
    )
    lines(painter, theme.pen(layer.colour, 2.4), *at([-0.28], [median]), *at([0.28], [median]))


def reference(layer: layers.Reference, canvas: Canvas, painter: QPainter) -> None:
    area, pen = canvas.area, canvas.theme.pen(layer.colour, 1.2, layer.dashed)
    if layer.x is not None:
        lines(painter, pen, canvas.x(layer.x), area.top(), canvas.x(layer.x), area.bottom())
    if layer.y is not None:
        lines(painter, pen, area.left(), canvas.y(layer.y), area.right(), canvas.y(layer.y))
    if layer.x is None and layer.y is None:
        # With one log axis, the diagonal is a curve.
        chart = canvas.chart
        spaced = np.linspace(*canvas.x_range, 2 if chart.x.log == chart.y.log else CURVE_POINTS)
        values = 10**spaced if chart.x.log else spaced
        shape(painter, polyline(canvas.x(values), canvas.y(values)), None, pen)


def span(layer: layers.Span, canvas: Canvas, painter: QPainter) -> None:
    area = QRectF(canvas.area)
    if layer.horizontal:
        top, bottom = np.sort(np.nan_to_num(canvas.y([layer.low, layer.high]), nan=FAR))
        area.setCoords(area.left(), top, area.right(), bottom)
    else:
        left, right = np.nan_to_num(canvas.x([layer.low, layer.high]), nan=-FAR)
        area.setCoords(left, area.top(), right, area.bottom())
    painter.fillRect(area & canvas.area, canvas.theme.colour(layer.colour, SPAN_OPACITY))


def rectangle(layer: layers.Rectangle, canvas: Canvas, painter: QPainter) -> None:
    x = canvas.x([layer.left, layer.right, layer.right, layer.left, layer.left])
    y = canvas.y([layer.bottom, layer.bottom, layer.top, layer.top, layer.bottom])
    shape(painter, polyline(x, y), None, canvas.theme.pen(layer.colour, 1.5, dashed=True))
