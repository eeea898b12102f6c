"""One chart in its frame: title, axes, plotting area and colour bar."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QMarginsF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter

from app.plots import layers
from app.plots.chart import Chart
from app.plots.geometry.canvas import Canvas
from app.plots.geometry.extents import Limits
from app.plots.geometry.picking import NO_ROWS
from app.plots.geometry.ticks import LINE_HEIGHT, Ticks, choose_ticks
from app.plots.painting import footer, keys, polar, rulers, space, ternary
from app.plots.painting.painters import paint_layers
from app.plots.painting.strokes import Align, lines, write
from app.plots.scene.area import Area
from app.plots.theme import TEXT_SIZE, TICK_SIZE, Theme
from app.widgets.overrides import called_by_qt

EDGE, TITLE_HEIGHT, NAME_HEIGHT, NAME_MARGIN = 8, 20, 16, 6
ANGLE_ROOM = QSizeF(32, 20)
SMALLEST_AREA, COMPASS = 20, 18
UNGRIDDED = (layers.HeatMap, layers.Contours, layers.Discs, layers.Segments)


class ChartCell(pg.GraphicsWidget):
    """`measure` a chart to learn the margins it needs, then `place` it, with margins that line it up with others."""

    def __init__(self, parent: Any) -> None:
        super().__init__(parent)
        self.area = Area(self)
        self.highlighted = NO_ROWS
        self.canvas: Canvas
        self.ticks = Ticks(), Ticks()
        self.room = QSizeF()
        """What the margins leave for the data."""
        self._bar_ticks = Ticks()
        self._names_y = True
        self._measured: tuple[object, ...] = ()
        self._placed: tuple[object, ...] = ()
        self._size, self._margins = QSizeF(), QMarginsF()

    def measure(
        self, chart: Chart, home: tuple[Limits, Limits], theme: Theme, size: QSizeF, names_y: bool
    ) -> QMarginsF:
        x_range, y_range = self.area.ranges_for(chart, home)
        self.canvas = Canvas(chart, theme, QRectF(QPointF(), size - QSizeF(60, 50)), x_range, y_range)
        self._names_y, self._bar_ticks = names_y, keys.colour_bar_ticks(self.canvas)
        axes = (chart.x, chart.y, chart.polar, x_range, y_range)
        frame = (axes, bool(chart.title), chart.scale_bar, theme, size, names_y, self._bar_ticks)
        if frame != self._measured:
            self._measured, self._size = frame, size
            self._margins = self._needed_margins(size)
        return QMarginsF(self._margins)

    def _needed_margins(self, size: QSizeF) -> QMarginsF:
        chart, theme = self.canvas.chart, self.canvas.theme
        top = EDGE + (TITLE_HEIGHT if chart.title else 0)
        if chart.polar:
            name = self._name_height(chart.y.label, size.width())
            return QMarginsF(
                ANGLE_ROOM.width(), top + ANGLE_ROOM.height() - 4, ANGLE_ROOM.width(), ANGLE_ROOM.height() + name + 2
            )
        x_ticks, y_ticks = self._ticks_for(self.canvas.area)
        y_name = self._name_height(chart.y.label, size.height()) if self._names_y else 0
        left = EDGE + y_name + (y_ticks.depth if self._names_y else 0)
        overhang = theme.width(x_ticks.labels[-1], TICK_SIZE) / 2 if x_ticks.labels and not chart.x.categories else 0
        right = max(self._bar_ticks.depth + 6, EDGE, min(overhang, 16))
        x_ticks, _ = self._ticks_for(QRectF(left, 0, size.width() - left - right, self.canvas.area.height()))
        x_name = self._name_height(chart.x.label, size.width() - (y_name and EDGE + y_name))
        foot = ternary.OVERHANG * bool(chart.triangle) if chart.scale_bar is None else footer.HEIGHT
        return QMarginsF(left, top, right, max(4 + x_ticks.depth + x_name + foot, EDGE if chart.scale else 0))

    def _ticks_for(self, area: QRectF) -> tuple[Ticks, Ticks]:
        canvas, lengths = self.canvas, area.size().expandedTo(QSizeF(SMALLEST_AREA, SMALLEST_AREA))
        below, beside = QSizeF(area.left(), self._size.height() * 0.25), QSizeF(self._size.width() * 0.36, 0)
        binned = any(isinstance(layer, layers.Histogram) for layer in canvas.chart.layers)
        y = replace(canvas.chart.y, counts=True) if binned else canvas.chart.y
        return (
            choose_ticks(canvas.chart.x, canvas.x_range, lengths.width(), below, canvas.theme, upright=False),
            choose_ticks(y, canvas.y_range, lengths.height(), beside, canvas.theme, upright=True),
        )

    def _name_height(self, name: str, length: float) -> float:
        """A long name takes two lines."""
        too_long = self.canvas.theme.width(name) > length - 2 * NAME_MARGIN
        return NAME_HEIGHT + (LINE_HEIGHT if too_long else 0) if name else 0

    def place(self, cell: QRectF, margins: QMarginsF) -> None:
        canvas = self.canvas
        area = QRectF(QPointF(), cell.size()).marginsRemoved(margins)
        self.room = area.size()
        area.setSize(area.size().expandedTo(QSizeF(SMALLEST_AREA, SMALLEST_AREA)))
        if canvas.chart.equal or canvas.chart.polar:
            centre, aspect = area.center(), np.ptp(canvas.x_range) / np.ptp(canvas.y_range)
            area.setSize(
                QSizeF(aspect, 1).scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio).expandedTo(QSizeF(1, 1))
            )
            area.moveCenter(centre)
        area = QRectF(area.toRect())
        self.canvas = replace(canvas, area=area)
        if (placed := (self._measured, cell, area)) != self._placed:
            self._placed = placed
            self.setGeometry(cell)
            self.area.show_ranges(self.canvas)
            self.ticks = self._ticks_for(area)
        self.area.show_rectangle(self.canvas)
        self.update()

    @called_by_qt
    def paint(self, painter: QPainter, *_: object) -> None:
        canvas = self.canvas
        chart, area, theme = canvas.chart, canvas.area, canvas.theme
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if chart.polar:
            polar.rings(canvas, painter)
        elif not any(isinstance(layer, UNGRIDDED) for layer in chart.layers):
            self._paint_grid(painter)
        shown = tuple(layer for layer in chart.layers if layer is not self.area.rectangle)
        paint_layers(replace(canvas, chart=replace(chart, layers=shown)), painter, self.highlighted, self.area.zoomed)
        keys.colour_bar(canvas, painter, self._bar_ticks)
        if chart.scale_bar is not None:
            footer.paint(canvas, painter, self.size().width())
        if chart.camera:
            space.compass(canvas, painter, area.bottomLeft() + QPointF(1.4, -1.1) * COMPASS, COMPASS)
        if chart.polar:
            polar.ring_labels(canvas, painter)
            self._paint_name(painter, chart.y.label, area.bottom() + ANGLE_ROOM.height(), upright=False)
        else:
            if chart.x.ticks:
                rulers.bottom(canvas, painter, self.ticks[0], self.size().width())
            if chart.y.ticks:
                rulers.left(canvas, painter, self.ticks[1], self._names_y)
            beside = area.left() - self.ticks[1].depth - 3 if self._names_y and chart.y.label else 0
            self._paint_name(painter, chart.x.label, area.bottom() + self.ticks[0].depth, upright=False, start=beside)
            if self._names_y:
                self._paint_name(painter, chart.y.label, beside, upright=True)
        above = QPointF(area.center().x(), area.top() - (ANGLE_ROOM.height() if chart.polar else 6))
        title = theme.elide(chart.title, 2 * min(above.x(), self.size().width() - above.x()) - 4, bold=True)
        write(painter, theme, title, above, Align.AlignHCenter | Align.AlignBottom, size=TEXT_SIZE, bold=True)

    def _paint_grid(self, painter: QPainter) -> None:
        canvas, (x_ticks, y_ticks) = self.canvas, self.ticks
        area, pen = canvas.area, canvas.theme.pen(opacity=0.08)
        if not canvas.chart.x.categories:
            x = np.interp(x_ticks.values, canvas.x_range, (area.left(), area.right()))
            lines(painter, pen, x, area.top(), x, area.bottom())
        if not canvas.chart.y.categories:
            y = np.interp(y_ticks.values, canvas.y_range, (area.bottom(), area.top()))
            lines(painter, pen, area.left(), y, area.right(), y)

    def _paint_name(self, painter: QPainter, name: str, edge: float, upright: bool, start: float = 0) -> None:
        """Centred on the axis, outward from `edge` and not before `start`, on one or two lines."""
        theme, middle, size = self.canvas.theme, self.canvas.area.center(), self.size()
        centre, whole = (middle.y(), size.height()) if upright else (middle.x(), size.width())
        room = edge if upright else size.height() - edge
        rows = theme.wrap(name, whole - start - 2 * NAME_MARGIN, 2 if room >= NAME_HEIGHT + LINE_HEIGHT else 1)
        for number, row in enumerate(reversed(rows) if upright else rows):
            half, away = theme.width(row) / 2, NAME_HEIGHT / 2 + number * LINE_HEIGHT
            along = min(max(centre, start + half + NAME_MARGIN), whole - half - NAME_MARGIN)
            at = QPointF(edge - away, along) if upright else QPointF(along, edge + away)
            write(painter, theme, row, at, size=TEXT_SIZE, angle=-90 if upright else 0)
