"""A drawing laid out in a given size. This one class draws on screen, in an image and in the PDF."""

import math
from dataclasses import replace
from itertools import groupby

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSizeF, Signal
from PySide6.QtGui import QPainter

from app.plots.chart import Chart, Drawing, Grid, charts_of
from app.plots.geometry import extents
from app.plots.geometry.ticks import LINE_HEIGHT
from app.plots.layers import HeatMap
from app.plots.painting.keys import Legend
from app.plots.painting.strokes import Align, write
from app.plots.scene.area import Zoom
from app.plots.scene.cell import EDGE, ChartCell
from app.plots.theme import TITLE_SIZE, Theme

NARROWEST_CELL, NARROWEST_SHARING_CELL, SHARED_GUTTER = 230, 150, 50
CORNER_GUTTER, CORNER_FOOT = 58, 36
"""Room for the axes at the left of a corner plot, and below its last row."""
TITLE_HEIGHT, SPARE_HEIGHT, BESIDE_SPACE = 24, 1.3, 90
CATEGORY_HEIGHT, FRAME_HEIGHT, TALLEST, SLANTED_HEIGHT = 12, 66, 800, 36


def name_of(drawing: Drawing) -> str:
    return next((chart.title or chart.y.label or chart.x.label for chart in charts_of(drawing)), "")


def grid_rows(grid: Grid, size: QSizeF) -> list[list[int]]:
    """The charts of each row: as many as fit, or fewer where that would stretch them tall and thin."""
    if grid.corner:
        count = math.isqrt(2 * len(grid.charts))
        return [list(range(row * (row + 1) // 2, (row + 1) * (row + 2) // 2)) for row in range(count)]
    fitting = max(1, int(size.width() // (NARROWEST_SHARING_CELL if grid.share_y else NARROWEST_CELL)))
    places = range(len(grid.charts))
    # Only charts with the same y axis share a row's.
    runs = [list(run) for _, run in groupby(places, lambda place: grid.share_y and grid.charts[place].y.label)]
    longest = max(map(len, runs), default=1)

    def rows_of(most: int) -> list[list[int]]:
        columns = grid.columns or math.ceil(longest / math.ceil(longest / most))
        return [run[start : start + columns] for run in runs for start in range(0, len(run), columns)]

    rows = rows_of(fitting)
    for most in range(min(fitting, longest) - 1, 0, -1):
        aspect = (size.height() / len(rows)) / (size.width() / max(map(len, rows)))
        fewer = rows_of(most)
        if aspect > grid.cell_height / NARROWEST_CELL and len(fewer) * grid.cell_height * SPARE_HEIGHT <= size.height():
            rows = fewer
    return rows


def _least_row_height(grid: Grid, cell_width: float, theme: Theme) -> float:
    """Each bar has room for its name, and long names below a chart do not take the data's room."""
    listed = (chart for chart in grid.charts if not any(isinstance(layer, HeatMap) for layer in chart.layers))
    bars = max((len(chart.y.categories) for chart in listed), default=0)
    axes = [chart.x for chart in grid.charts] if grid.cell_height else []
    wrapped = any(theme.width(axis.label) > cell_width for axis in axes)
    slanted = any(sum(map(theme.width, axis.categories)) > cell_width for axis in axes)
    height = grid.cell_height + wrapped * LINE_HEIGHT + slanted * SLANTED_HEIGHT
    return max(height, min(bars and FRAME_HEIGHT + bars * CATEGORY_HEIGHT, TALLEST))


def _filling(home: tuple[extents.Limits, extents.Limits], size: QSizeF) -> tuple[extents.Limits, extents.Limits]:
    """A view of space takes the cell's spare width, which zooming in then fills."""
    (left, right), (bottom, top) = home
    spare = max((top - bottom) * (size.width() - BESIDE_SPACE) / max(size.height(), 1) - (right - left), 0)
    return (left - spare / 2, right + spare / 2), (bottom, top)


class Sheet(pg.GraphicsWidget):
    panel_made = Signal(int)

    def __init__(self, drawing: Drawing, theme: Theme, size: QSizeF, fixed: bool = False) -> None:
        super().__init__()
        self._fixed = fixed
        self.panels: dict[int, ChartCell] = {}
        """By the chart's place in the drawing. A panel is made when it first comes into view."""
        self.prepare(drawing, theme, size)

    def prepare(self, drawing: Drawing, theme: Theme, size: QSizeF) -> None:
        """A grid that does not fit makes the sheet taller than `size`, unless it is fixed. Then `reveal` it."""
        self._theme, self._title = theme, drawing.title
        self._grid = drawing if isinstance(drawing, Grid) else Grid((replace(drawing, title=""),), cell_height=0)
        self._legend = Legend(self._grid.charts, theme, size.width() - 2 * EDGE)
        self.rows = grid_rows(self._grid, size)
        self.header_height = (TITLE_HEIGHT if self._title else 0) + (self._legend.height and self._legend.height + 4)
        least = _least_row_height(self._grid, size.width() / max(map(len, self.rows), default=1), theme)
        self._foot = CORNER_FOOT * self._grid.corner
        self.row_height = max(
            1 if self._fixed else least, (size.height() - self.header_height - self._foot) // max(len(self.rows), 1)
        )
        self._waiting = set(range(len(self.rows)))
        self._shared_ranges: dict[str, extents.Limits] = {}
        height = self.header_height + len(self.rows) * self.row_height + self._foot
        self.setGeometry(0, 0, size.width(), size.height() if self._fixed else max(size.height(), height))
        self.update()

    def reveal(self, top: float = 0, bottom: float = math.inf) -> None:
        """Lay out the rows that lie between two heights, and hide the panels that are out of date."""
        for row in sorted(self._waiting):
            row_top = self.header_height + row * self.row_height
            if row_top < bottom and row_top + self.row_height > top:
                self._waiting.remove(row)
                self._lay_out(self.rows[row], row_top)
        current = {place for row, places in enumerate(self.rows) if row not in self._waiting for place in places}
        for place, panel in self.panels.items():
            panel.setVisible(place in current)

    def row_span(self, row: int) -> tuple[float, float]:
        """Its top and bottom. The title and legend go with the first row."""
        top = self.header_height + row * self.row_height
        return top if row else 0, top + self.row_height + self._foot * (row == len(self.rows) - 1)

    def zooms(self) -> dict[int, Zoom]:
        return {place: panel.area.kept_zoom() for place, panel in self.panels.items() if panel.area.zoomed}

    def take_zooms(self, zooms: dict[int, Zoom]) -> None:
        for place, zoom in zooms.items():
            self.panels[place] = ChartCell(self)
            self.panels[place].area.take_zoom(zoom)

    def _lay_out(self, places: list[int], top: float) -> None:
        sharing = self._grid.corner or (self._grid.share_y and not self._grid.charts[places[0]].polar)
        height = self.row_height + self._foot * (places == self.rows[-1])
        columns = self._grid.columns or max(map(len, self.rows))
        width = (self.size().width() - (SHARED_GUTTER if sharing else 0)) / columns
        margins = []
        for place in places:
            if place not in self.panels:
                self.panels[place] = ChartCell(self)
                self.panel_made.emit(place)
            chart, first = self._grid.charts[place], place == places[0]
            size = QSizeF(width + (SHARED_GUTTER if sharing and first else 0), height)
            home = _filling(self._home(chart), size) if chart.camera else self._home(chart)
            margins.append(self.panels[place].measure(chart, home, self._theme, size, first or not sharing))
        gutter = max(SHARED_GUTTER + 12, margins[0].left() - EDGE) if sharing else 0
        gutter = CORNER_GUTTER if self._grid.corner else gutter
        if sharing:
            margins[0].setLeft(gutter + EDGE)
        width = (self.size().width() - gutter) / columns
        for column, (place, needed) in enumerate(zip(places, margins, strict=True)):
            if self._grid.corner:
                needed.setRight(EDGE)
            needed.setTop(max(each.top() for each in margins))
            needed.setBottom(max(each.bottom() for each in margins))
            left, right = round(gutter + column * width) if column else 0, round(gutter + (column + 1) * width)
            self.panels[place].place(QRectF(left, top, right - left, height), needed)

    def _home(self, chart: Chart) -> tuple[extents.Limits, extents.Limits]:
        x_range, y_range = extents.ranges([chart])
        if not self._grid.share_y or chart.y.limits:
            return x_range, y_range
        if chart.y.label not in self._shared_ranges:
            sharers = [other for other in self._grid.charts if other.y.label == chart.y.label]
            self._shared_ranges[chart.y.label] = extents.ranges(sharers)[1]
        shared = self._shared_ranges[chart.y.label]
        return shared if chart.polar else x_range, shared

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        title = self._theme.elide(self._title, self.size().width() - 2 * EDGE - 24, TITLE_SIZE, bold=True)
        align = Align.AlignLeft | Align.AlignVCenter
        write(painter, self._theme, title, QPointF(EDGE, TITLE_HEIGHT / 2 + 2), align, size=TITLE_SIZE, bold=True)
        self._legend.paint(painter, QPointF(EDGE, self.header_height - self._legend.height))

    def print_on(self, painter: QPainter, corner: QPointF, row: int | None = None) -> None:
        """Draw a sheet that is in no view: the whole, or one row."""
        top, bottom = (0, self.size().height()) if row is None else self.row_span(row)
        self._waiting = set(range(len(self.rows)))
        self.reveal(top, bottom)
        # Item by item, since a scene would set a clip, which Qt's SVG writer then moves about with the items.
        shown = ([] if row else [self]) + [panel for panel in self.panels.values() if panel.isVisible()]
        for item in shown:
            painter.save()
            painter.translate(corner + item.scenePos() - QPointF(0, top))
            item.paint(painter)
            painter.restore()
