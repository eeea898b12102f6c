"""Carrying the window's zoom into the report. Like the zoom itself, it is not kept in the study."""

from collections.abc import Mapping
from dataclasses import replace

from PySide6.QtWidgets import QWidget

from app.plots.chart import Axis, Chart, Drawing, charts_of
from app.plots.editing import CROPPED, title_key
from app.plots.geometry import extents
from app.plots.geometry.extents import Limits
from app.plots.view import ChartView

Zooms = Mapping[str, tuple[Limits, Limits]]
"""By a chart's key: what is in view across and up, as the axes space it."""


def zooms_in(window: QWidget) -> Zooms:
    zooms = {}
    for view in window.findChildren(ChartView):
        cells = view.sheet.panels if view.sheet else {}
        for place, chart in enumerate(charts_of(view.drawing) if view.drawing else ()):
            if place in cells and cells[place].area.zoomed and not chart.polar:
                zooms[title_key(chart)] = cells[place].canvas.x_range, cells[place].canvas.y_range
    return zooms


def zoomed(original: Drawing, edited: Drawing, zooms: Zooms) -> Drawing:
    """`edited` with the zoom of each chart, which is known by the words that it has in the `original`."""
    pairs = zip(charts_of(original), charts_of(edited), strict=True)
    charts = [_within(chart, *zooms[key]) if (key := title_key(known)) in zooms else chart for known, chart in pairs]
    return charts[0] if isinstance(edited, Chart) else replace(edited, charts=tuple(charts))


def _within(chart: Chart, x: Limits, y: Limits) -> Chart:
    """The whole chart, if its data have moved out of view since."""
    if any(now[0] > full[1] or now[1] < full[0] for now, full in zip((x, y), extents.ranges([chart]), strict=True)):
        return chart
    return replace(chart, x=_between(chart.x, *x), y=_between(chart.y, *y), layers=(*chart.layers, CROPPED))


def _between(axis: Axis, low: float, high: float) -> Axis:
    return replace(axis, limits=(10**low, 10**high) if axis.log else (low, high))
