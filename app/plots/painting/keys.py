"""The legend and the colour bar. Both lie outside the plotting area, so they never cover data."""

from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QPainter, QPainterPath

from app.plots import layers
from app.plots.chart import Axis, Chart
from app.plots.geometry.canvas import Canvas
from app.plots.geometry.ticks import LINE_HEIGHT, Ticks, choose_ticks
from app.plots.painting import fields, marks, network, polar
from app.plots.painting.strokes import Align, lines, shape, write
from app.plots.theme import TEXT_SIZE, TICK_SIZE, Theme

SWATCH, ENTRY_GAP, ROW_HEIGHT, LONGEST_NAME = 20, 16, 18, 320
BAR_GAP, BAR_WIDTH = 12, 12
FILL_OPACITY = {
    layers.Band: marks.BAND_OPACITY,
    layers.Box: marks.BAND_OPACITY,
    layers.Span: marks.SPAN_OPACITY,
    layers.Zone: fields.ZONE_OPACITY,
    layers.Rose: polar.ROSE_OPACITY,
    layers.Discs: network.DISC_OPACITY,
}


class Legend:
    """Named layers in rows. Layers of one name share an entry, such as a line and its band."""

    def __init__(self, charts: Iterable[Chart], theme: Theme, width: float) -> None:
        named: dict[str, dict[type, layers.Layer]] = {}
        for layer in (layer for chart in charts for layer in chart.layers):
            if name := getattr(layer, "name", ""):
                named.setdefault(name, {}).setdefault(type(layer), layer)
        self._theme = theme
        self._entries: list[tuple[QPointF, str, list[layers.Layer]]] = []
        x, y = 0.0, ROW_HEIGHT / 2
        for name, members in named.items():
            text = theme.elide(name, min(LONGEST_NAME, width - SWATCH - 5), TICK_SIZE)
            length = SWATCH + 5 + theme.width(text, TICK_SIZE)
            if x and x + length > width:
                x, y = 0, y + ROW_HEIGHT
            self._entries.append((QPointF(x, y), text, list(members.values())))
            x += length + ENTRY_GAP
        self.height = y + ROW_HEIGHT / 2 if named else 0

    def paint(self, painter: QPainter, corner: QPointF) -> None:
        for place, text, members in self._entries:
            left = corner + place
            for layer in members:
                self._swatch(painter, layer, QRectF(left.x(), left.y() - 5.5, SWATCH, 11))
            write(painter, self._theme, text, left + QPointF(SWATCH + 5, 0), Align.AlignLeft | Align.AlignVCenter)

    def _swatch(self, painter: QPainter, layer: layers.Layer, box: QRectF) -> None:
        theme, middle = self._theme, box.center()
        match layer:
            case layers.Points():
                path = marks.symbol(layer.symbol, 8).translated(middle)
                shape(painter, path, *marks.point_styles(layer, theme, [theme.colour(layer.colour)])[0])
            case layers.Note():
                at, side = QPointF(box.right(), middle.y()), Align.AlignRight | Align.AlignVCenter
                write(painter, theme, "!", at, side, bold=True, colour=theme.colour("warning"))
            case layers.Contours():
                region = QPainterPath()
                region.addRect(box)
                fields.veil(painter, region)
            case layers.ErrorBars():
                x, top, bottom = middle.x(), box.top(), box.bottom()
                pen = theme.pen(layer.colour, 1.2)
                lines(painter, pen, [x, x - 3, x - 3], [top, top, bottom], [x, x + 3, x + 3], [bottom, top, bottom])
            case (
                layers.Bars()
                | layers.Histogram()
                | layers.Band()
                | layers.Box()
                | layers.Span()
                | layers.Zone()
                | layers.Discs()
                | layers.Rose()
            ):
                painter.fillRect(box, theme.colour(layer.colour, FILL_OPACITY.get(type(layer), marks.BAR_OPACITY)))
            case layers.Line() | layers.PolarLine() | layers.Reference() | layers.Segments() | layers.Rectangle():
                pen = theme.pen(layer.colour, 1.8, getattr(layer, "dashed", isinstance(layer, layers.Rectangle)))
                lines(painter, pen, box.left(), middle.y(), box.right(), middle.y())


def colour_bar_ticks(canvas: Canvas) -> Ticks:
    """With the depth of the whole bar, its name included."""
    scale, theme = canvas.chart.scale, canvas.theme
    if scale is None:
        return Ticks()
    if scale.ends:
        ticks = Ticks(canvas.colour_limits, scale.ends, max(theme.width(end, TICK_SIZE) for end in scale.ends) + 6)
    else:
        ticks = choose_ticks(Axis(), canvas.colour_limits, canvas.area.height(), QSizeF(), theme, upright=True)
    return Ticks(ticks.values, ticks.labels, BAR_GAP + BAR_WIDTH + ticks.depth + (LINE_HEIGHT if scale.label else 0))


def colour_bar(canvas: Canvas, painter: QPainter, ticks: Ticks) -> None:
    if canvas.chart.scale is None:
        return
    theme, area = canvas.theme, canvas.area
    left = area.right() + BAR_GAP

    def height_of(value: float) -> float:
        return float(np.interp(value, canvas.colour_limits, (area.bottom(), area.top())))

    if any(isinstance(layer, layers.Contours) for layer in canvas.chart.layers):
        steps = [(low, colour) for (low, _), colour in fields.contour_bands(canvas)]
    else:
        lows = np.linspace(*canvas.colour_limits, len(canvas.shades), endpoint=False)
        steps = list(zip(lows, canvas.shades, strict=True))
    edges = np.interp([low for low, _ in steps], canvas.colour_limits, (area.bottom(), area.top())).tolist()
    for (_, colour), bottom, top in zip(steps, edges, [*edges[1:], area.top()], strict=True):
        # Each reaches under the next, so that no seam shows between them.
        painter.fillRect(QRectF(QPointF(left, max(top - 1, area.top())), QPointF(left + BAR_WIDTH, bottom)), colour)
    for value, label in zip(ticks.values, ticks.labels, strict=True):
        at = QPointF(left + BAR_WIDTH + 4, height_of(value))
        write(painter, theme, label, at, Align.AlignLeft | Align.AlignVCenter)
    name = theme.elide(canvas.chart.scale.label, area.height() + 10)
    write(painter, theme, name, QPointF(area.right() + ticks.depth - 6, area.center().y()), size=TEXT_SIZE, angle=-90)
