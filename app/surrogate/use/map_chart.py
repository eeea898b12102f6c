"""A contour map, square or ternary, for pages and for the report."""

from collections.abc import Sequence

import numpy as np

from app.plots.chart import Axis, Chart, ColourScale
from app.plots.layers import Contours, Layer, Points, Ternary, Zone
from app.surrogate.use.charts import FAILING, OUTSIDE, SETTING
from core.prediction.surface import Surface
from core.prediction.ternary import HEIGHT
from core.tables.dataset import Dataset

MOST_LARGE_RUNS = 150
ROOM_FOR_NAMES = 0.14
"""Around a triangle, in lengths of its side."""


def surface_chart(surface: Surface, runs: Dataset) -> Chart:
    x, y = surface.place(runs.x[~runs.excluded])
    few = len(np.unique(x + 1j * y)) <= MOST_LARGE_RUNS
    marks = [Points(x, y, "Runs", "ink", rows=runs.rows[~runs.excluded], size=7 if few else None, outlined=True)]
    if failures := surface.failures:
        x, y = surface.place(failures.x)
        marks.append(Points(x, y, "Failed runs", "ink", rows=failures.rows, symbol="cross", size=9))
    x, y = surface.here
    marks.append(Points(x, y, SETTING, 1, symbol="diamond", size=11))
    return map_chart(surface, marks, ColourScale(surface.target.label))


def map_chart(surface: Surface, marks: Sequence[Layer], scale: ColourScale) -> Chart:
    veiled = OUTSIDE if (surface.remoteness > 1).any() else ""
    drawn: list[Layer] = [Contours(surface.x, surface.y, surface.predicted, surface.remoteness, veiled)]
    if (surface.failure_depth > 0).any():
        drawn.append(Zone(surface.x, surface.y, surface.failure_depth, FAILING, "muted"))
    if surface.triangle:
        x_axis = Axis(limits=(-ROOM_FOR_NAMES, 1 + ROOM_FOR_NAMES), ticks=False)
        y_axis = Axis(limits=(-ROOM_FOR_NAMES, HEIGHT + 0.7 * ROOM_FOR_NAMES), ticks=False)
        return Chart(x_axis, y_axis, (*drawn, Ternary(surface.triangle), *marks), scale=scale, equal=True)
    x_axis = Axis.of(surface.across, (surface.x[0], surface.x[-1]))
    y_axis = Axis.of(surface.up, (surface.y[0], surface.y[-1]))
    return Chart(x_axis, y_axis, (*drawn, *marks), scale=scale)
