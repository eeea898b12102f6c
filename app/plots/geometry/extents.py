"""The ranges that show all of a chart."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from app.plots import layers
from app.plots.chart import Axis, Chart
from app.plots.geometry import shapes
from core.arrays import Floats

Limits = tuple[float, float]
PADDING, ROOM_FOR_LABELS = 0.045, 0.14


def scaled(values: ArrayLike, axis: Axis) -> Floats:
    """Values as the axis spaces them. What a log axis cannot show is NaN."""
    numbers = np.asarray(values, float)
    return np.log10(np.where(numbers > 0, numbers, np.nan)) if axis.log else numbers


def ranges(charts: Sequence[Chart]) -> tuple[Limits, Limits]:
    """For charts that share the first one's axes. On a log axis, they are logarithms."""
    first = charts[0]
    drawn = [layer for chart in charts for layer in chart.layers]
    if first.polar:
        radii = (np.abs(layer.values) for layer in drawn if isinstance(layer, layers.Rose | layers.PolarLine))
        radius = (first.y.limits[1] if first.y.limits else (_bounds(radii) or (0, 1))[1] * (1 + PADDING)) or 1
        return (-radius, radius), (-radius, radius)
    reaches = [_reach(layer) for layer in drawn]
    xs, ys = [x for x, _ in reaches], [y for _, y in reaches]
    if any(isinstance(layer, layers.Reference) and layer.x is None and layer.y is None for layer in drawn):
        xs = ys = xs + ys
    return _range(first.x, xs, drawn, horizontal=True), _range(first.y, ys, drawn, horizontal=False)


def data_span(chart: Chart, horizontal: bool) -> Limits | None:
    """The least and the greatest value along an axis, without guides, empty bins and the feet of bars."""
    parts: list[ArrayLike] = []
    for layer in chart.layers:
        if isinstance(layer, layers.Rose | layers.PolarLine):
            parts.append(np.abs(layer.values))
        elif isinstance(layer, layers.Histogram):
            counts = shapes.bins(layer)[0]
            parts.append(layer.values if horizontal else counts[counts > 0])
        elif isinstance(layer, layers.Bars) and layer.horizontal == horizontal:
            parts.append(layer.values)
        elif not isinstance(layer, layers.Reference):
            parts.append(_reach(layer)[not horizontal])
    return _bounds(parts)


def colour_limits(chart: Chart) -> Limits:
    coloured = [layer for layer in chart.layers if isinstance(layer, layers.Points | layers.HeatMap | layers.Contours)]
    low, high = _bounds(layer.values for layer in coloured if layer.values is not None) or (0, 1)
    if chart.scale and chart.scale.limits:
        low, high = chart.scale.limits
    elif chart.scale and chart.scale.diverging:
        low, high = -max(-low, high), max(-low, high)
    return _widened(low, high)


def _range(axis: Axis, values: list[ArrayLike], drawn: list[layers.Layer], horizontal: bool) -> Limits:
    if axis.limits and np.isfinite(limits := scaled(axis.limits, axis)).all():
        return _widened(*sorted(limits.tolist()))
    if axis.categories:
        return -0.5, len(axis.categories) - 0.5
    low, high = _widened(*(_bounds(scaled(part, axis) for part in values) or (0, 1)))
    if any(isinstance(layer, layers.HeatMap | layers.Contours) for layer in drawn):
        return low, high
    bars = [layer for layer in drawn if isinstance(layer, layers.Bars) and layer.horizontal == horizontal]
    counts = not horizontal and any(isinstance(layer, layers.Histogram) for layer in drawn)
    share = ROOM_FOR_LABELS if any(layer.labels for layer in bars) else PADDING
    padding = (high - low) * (share / 3 if any(isinstance(layer, layers.Discs) for layer in drawn) else share)
    grounded = (bool(bars) or counts) and not axis.log
    return low if grounded and low == 0 else low - padding, high if grounded and high == 0 else high + padding


def _bounds(parts: Iterable[ArrayLike]) -> Limits | None:
    numbers = [values for part in parts if len(values := shapes.finite(np.asarray(part)))]
    return (float(min(map(np.min, numbers))), float(max(map(np.max, numbers)))) if numbers else None


def _widened(low: float, high: float) -> Limits:
    if high - low > abs(low) * 1e-10:
        return low, high
    slack = abs(low) * 0.05 or 1
    return low - slack, high + slack


def _reach(layer: layers.Layer) -> tuple[ArrayLike, ArrayLike]:
    """The x and y values that must be in view."""
    across: ArrayLike
    along: ArrayLike
    match layer:
        case layers.Points():
            return shapes.drawn_positions(layer)
        case layers.Line() | layers.Contours():
            return layer.x, layer.y
        case layers.Band():
            return layer.x, [layer.low, layer.high]
        case layers.Histogram():
            counts, edges = shapes.bins(layer)
            return edges, np.append(counts, 0)
        case layers.HeatMap():
            return [-0.5, layer.values.shape[1] - 0.5], [-0.5, len(layer.values) - 0.5]
        case layers.Reference():
            return [] if layer.x is None else [layer.x], [] if layer.y is None else [layer.y]
        case layers.Discs():
            return [layer.x - layer.radii, layer.x + layer.radii], [layer.y - layer.radii, layer.y + layer.radii]
        case layers.Segments():
            return [layer.starts[:, 0], layer.ends[:, 0]], [layer.starts[:, 1], layer.ends[:, 1]]
        case layers.Rectangle():
            return [layer.left, layer.right], [layer.bottom, layer.top]
        case layers.ErrorBars():
            across, along = layer.positions, [layer.low, layer.high]
        case layers.Bars():
            across, along = (
                np.add.outer(layer.positions, [-layer.width / 2, layer.width / 2]),
                np.append(layer.values, 0),
            )
        case layers.Box():
            across, along = [layer.position - 0.5, layer.position + 0.5], layer.values
        case layers.Span():
            # A span marks part of what is in view, and may be endless.
            return [], []
        case _:
            return [], []
    return (along, across) if layer.horizontal else (across, along)
