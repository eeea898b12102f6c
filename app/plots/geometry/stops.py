"""Where the arrow keys stop in a chart. Places are in the panel's pixels."""

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF

from app.plots import layers
from app.plots.geometry import shapes
from app.plots.geometry.canvas import Canvas
from core.arrays import Floats

SAME_PIXEL = 1e-3


def end_stop(canvas: Canvas, last: bool = False) -> QPointF | None:
    """The one furthest left, or right."""
    x, y = _stops(canvas)
    if not len(x):
        return None
    index = np.lexsort((y, x))[-1 if last else 0]
    return QPointF(x[index], y[index])


def next_stop(canvas: Canvas, start: QPointF, right: int, down: int) -> QPointF:
    """Left and right visit each x in turn. Up and down keep their x where they can, so every stop can be reached."""
    x, y = _stops(canvas)
    across, below = x - start.x(), y - start.y()
    ahead, aside = across * right + below * down, np.abs(below if right else across)
    candidates = ahead > SAME_PIXEL
    if down and (in_line := candidates & (aside < SAME_PIXEL)).any():
        candidates = in_line
    if not candidates.any():
        return start
    candidates &= ahead < ahead[candidates].min() + SAME_PIXEL
    index = np.where(candidates, aside, np.inf).argmin()
    return QPointF(x[index], y[index])


def _stops(canvas: Canvas) -> tuple[Floats, Floats]:
    places = list(map(_places, canvas.chart.layers))
    across, up = (np.concatenate([[], *(np.ravel(place[axis]) for place in places)]) for axis in (0, 1))
    x, y = canvas.oriented(across, up)
    shown = canvas.shows(x, y, margin=SAME_PIXEL)
    return x[shown], y[shown]


def _places(layer: layers.Layer) -> tuple[ArrayLike, ArrayLike]:
    """In the chart's units."""
    match layer:
        case layers.Points():
            return shapes.drawn_positions(layer)
        case layers.Line() | layers.Discs():
            return layer.x, layer.y
        case layers.Bars():
            return (layer.values, layer.positions) if layer.horizontal else (layer.positions, layer.values)
        case layers.Box():
            median = shapes.quartiles(layer).median
            return (median, layer.position) if layer.horizontal else (layer.position, median)
        case layers.Histogram():
            counts, edges = shapes.bins(layer)
            return (edges[:-1] + edges[1:]) / 2, counts
        case layers.HeatMap():
            rows, columns = np.indices(layer.values.shape)
            return columns, rows
        case layers.Contours():
            across, up = shapes.grid_of(layer)
            mapped = np.isfinite(layer.values)
            return across[mapped], up[mapped]
        case layers.Rose():
            angles = (np.arange(len(layer.values)) + 0.5) * np.pi / max(len(layer.values), 1)
            radius = shapes.finite(np.abs(layer.values)).max(initial=0) / 2
            return radius * np.cos(angles), radius * np.sin(angles)
        case layers.Segments():
            middles = (layer.starts + layer.ends) / 2
            return middles[:, 0], middles[:, 1]
    return [], []
