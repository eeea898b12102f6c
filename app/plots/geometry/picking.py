"""What lies under the pointer: its values, and its rows."""

from dataclasses import asdict

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from app.plots import layers
from app.plots.chart import Axis, Chart
from app.plots.geometry import shapes
from app.plots.geometry.bars import bar_corners
from app.plots.geometry.canvas import Canvas
from core.arrays import Floats, Ints

REACH = 9
NO_ROWS: Ints = np.empty(0, int)


def selectable(canvas: Canvas) -> list[layers.Points | layers.Histogram]:
    return [
        layer
        for layer in canvas.chart.layers
        if isinstance(layer, layers.Points | layers.Histogram) and layer.rows is not None
    ]


def rows_within(canvas: Canvas, brush: QRectF) -> Ints:
    found = [NO_ROWS]
    for layer in selectable(canvas):
        if isinstance(layer, layers.Points):
            x, y = canvas.oriented(*shapes.drawn_positions(layer))
            inside = (x >= brush.left()) & (x <= brush.right()) & (y >= brush.top()) & (y <= brush.bottom())
        else:
            left, _, right, top = bar_corners(layer, canvas)
            touched = np.flatnonzero((right > brush.left()) & (left <= brush.right()) & (top - REACH <= brush.bottom()))
            bins = np.digitize(layer.values, shapes.bins(layer)[1][1:-1])
            inside = np.isin(bins, touched) & np.isfinite(layer.values)
        found.append(np.asarray(layer.rows)[inside])
    return np.unique(np.concatenate(found))


def rows_at(canvas: Canvas, pixel: QPointF) -> Ints:
    """The nearest point's row, or a bar's rows."""
    candidates = [layer for layer in selectable(canvas) if isinstance(layer, layers.Points)]
    if nearest := _nearest(canvas, pixel, list(candidates)):
        return np.asarray(nearest[0].rows)[[nearest[1]]]  # type: ignore[union-attr]
    return rows_within(canvas, QRectF(pixel, pixel))


def describe(canvas: Canvas, pixel: QPointF) -> list[str]:
    """The lines of a tooltip."""
    drawn = canvas.chart.layers
    if nearest := _nearest(canvas, pixel, [layer for layer in drawn if isinstance(layer, layers.Points)]):
        return _describe_point(canvas, *nearest)
    curves = [layer for layer in drawn if isinstance(layer, layers.Line)]
    if nearest := _nearest(canvas, pixel, list(curves), reach=3 * REACH):
        return _describe_point(canvas, *nearest)
    return next((text for layer in reversed(drawn) if (text := _describe_area(canvas, layer, pixel))), [])


def _nearest(
    canvas: Canvas, pixel: QPointF, candidates: list[layers.Points | layers.Line], reach: float = REACH
) -> tuple[layers.Points | layers.Line, int] | None:
    best = None
    for layer in candidates:
        x, y = shapes.drawn_positions(layer) if isinstance(layer, layers.Points) else (layer.x, layer.y)
        index, distance = _closest(canvas.x(x), canvas.y(y), pixel)
        if distance <= reach:
            best, reach = (layer, index), distance
    return best


def _closest(x: Floats, y: Floats, pixel: QPointF) -> tuple[int, float]:
    squares = np.append(np.nan_to_num((x - pixel.x()) ** 2 + (y - pixel.y()) ** 2, nan=np.inf), np.inf)
    return int(squares.argmin()), float(np.sqrt(squares.min()))


def _reading(axis: Axis, value: float) -> str:
    if not (axis.label or axis.ticks):
        return ""
    named = 0 <= round(value) < len(axis.categories)
    text = axis.categories[round(value)] if named else f"{value:.5g}"
    return f"{axis.label}: {text}" if axis.label else text


def _place_readings(chart: Chart, x: float, y: float) -> list[str]:
    if triangle := chart.triangle:
        return [f"{part.label}: {each:.4g}" for part, each in zip(triangle.parts, triangle.amounts(x, y), strict=True)]
    return [_reading(chart.x, x), _reading(chart.y, y)]


def _colour_reading(canvas: Canvas, value: float) -> str:
    return f"{canvas.chart.scale.label if canvas.chart.scale and canvas.chart.scale.label else 'Value'}: {value:.4g}"


def _describe_point(canvas: Canvas, layer: layers.Points | layers.Line, index: int) -> list[str]:
    chart, x = canvas.chart, layer.x[index]
    text = [layer.name, *_place_readings(chart, x, layer.y[index])]
    if isinstance(layer, layers.Points):
        if layer.values is not None and not (chart.scale and chart.scale.ends):
            text.append(_colour_reading(canvas, layer.values[index]))
        if layer.notes or layer.rows is not None:
            text.insert(0, layer.notes[index] if layer.notes else f"Row {np.asarray(layer.rows)[index] + 1}")
    for other in chart.layers:
        if isinstance(other, layers.Band | layers.ErrorBars) and (other.colour in (layer.colour, "ink")):
            upright = isinstance(other, layers.Band) or not other.horizontal
            places = other.x if isinstance(other, layers.Band) else other.positions
            if len(places) == len(layer.x) and places[index] == (x if upright else layer.y[index]):
                text.append(f"{other.name or 'Range'}: {other.low[index]:.5g} to {other.high[index]:.5g}")
    return [line for line in text if line]


def _describe_area(canvas: Canvas, layer: layers.Layer, pixel: QPointF) -> list[str]:
    chart, (x, y) = canvas.chart, canvas.value_at(pixel)
    match layer:
        case layers.Bars():
            across, along, place = (chart.y, chart.x, y) if layer.horizontal else (chart.x, chart.y, x)
            for index in np.flatnonzero(
                (np.abs(layer.positions - place) <= layer.width / 2) & np.isfinite(layer.values)
            ):
                return [layer.name, _reading(across, layer.positions[index]), _reading(along, layer.values[index])]
        case layers.Histogram():
            counts, edges = shapes.bins(layer)
            for index in np.flatnonzero((edges[:-1] <= x) & (x < edges[1:])):
                return [f"{_reading(chart.x, edges[index])} to {edges[index + 1]:.5g}", f"Count: {counts[index]:,}"]
        case layers.Box() if abs((y if layer.horizontal else x) - layer.position) < 0.4:
            summary = asdict(shapes.quartiles(layer))
            return [f"{name.replace('_', ' ').capitalize()}: {value:.5g}" for name, value in summary.items()]
        case layers.HeatMap() if 0 <= round(y) < len(layer.values) and 0 <= round(x) < layer.values.shape[1]:
            row, column = round(y), round(x)
            value = layer.text[row][column] if layer.text else _colour_reading(canvas, layer.values[row, column])
            return [_reading(chart.y, row), _reading(chart.x, column), value]
        case layers.Contours() if not chart.triangle or chart.triangle.holds(x, y):
            xs, ys = shapes.grid_of(layer)
            row = int(np.abs(ys[:, 0] - y).argmin())
            column = int(np.abs(xs[row] - x).argmin())
            veiled = layer.name if layer.remoteness is not None and layer.remoteness[row, column] > 1 else ""
            value = _colour_reading(canvas, layer.values[row, column])
            return [*_place_readings(chart, xs[row, column], ys[row, column]), value, veiled]
        case layers.Rose() if len(layer.values):
            width = layers.HALF_TURN / len(layer.values)
            wedge = int(np.degrees(np.arctan2(y, x)) % layers.HALF_TURN / width) % len(layer.values)
            return [
                layer.name,
                f"{wedge * width:.4g}° to {(wedge + 1) * width:.4g}°",
                _reading(chart.y, layer.values[wedge]),
            ]
        case layers.Segments():
            middles = (layer.starts + layer.ends) / 2
            nearest, distance = _closest(canvas.x(middles[:, 0]), canvas.y(middles[:, 1]), pixel)
            if distance <= REACH:
                return [layer.name, f"{layer.quantity}: {layer.weights[nearest]:.4g}"]
        case layers.Discs():
            for index in np.flatnonzero(np.hypot(layer.x - x, layer.y - y) <= layer.radii):
                return [
                    _reading(chart.x, layer.x[index]),
                    _reading(chart.y, layer.y[index]),
                    f"Radius: {layer.radii[index]:.4g}",
                ]
    return []
