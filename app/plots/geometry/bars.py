"""Where the bars of a bar chart or a histogram lie."""

import numpy as np

from app.plots import layers
from app.plots.geometry import shapes
from app.plots.geometry.canvas import Canvas
from core.arrays import Floats

WIDEST_CATEGORY = 60


def bar_corners(layer: layers.Bars | layers.Histogram, canvas: Canvas) -> tuple[Floats, Floats, Floats, Floats]:
    """In pixels: the foot's x and y, then those of the opposite corner."""
    horizontal = isinstance(layer, layers.Bars) and layer.horizontal
    if isinstance(layer, layers.Bars):
        width = layer.width * _thinning(canvas, horizontal)
        values, starts = layer.values, np.asarray(layer.positions) - width / 2
        ends = starts + width
    else:
        values, edges = shapes.bins(layer)
        starts, ends = edges[:-1], edges[1:]
    axis, limits = (canvas.chart.x, canvas.x_range) if horizontal else (canvas.chart.y, canvas.y_range)
    foot = np.full(len(starts), 10 ** limits[0] if axis.log else 0)
    return *canvas.oriented(starts, foot, horizontal), *canvas.oriented(ends, values, horizontal)


def _thinning(canvas: Canvas, horizontal: bool) -> float:
    """One or two categories must not fill the chart."""
    if horizontal and canvas.chart.y.categories:
        return min(1, WIDEST_CATEGORY / float(canvas.y(1) - canvas.y(0)))
    return 1
