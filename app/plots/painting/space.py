"""Painting what lies in space, as the chart's camera sees it."""

import itertools
import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter

from app.plots import layers
from app.plots.geometry.canvas import Canvas
from app.plots.painting.depth import LAMP, DepthBuffer, colour_table
from app.plots.painting.strokes import is_raster, lines, write
from app.plots.theme import SHADES, Theme, heat_shades, shade_indices
from core.arrays import Floats, Ints

PRINT_ZOOM = 4
# So few marks are drawn twice as fine as the screen, which smooths their edges.
FEW_MARKS = 1500
WIDEST_ROD = 9
SHADOW, SIDE_LIGHT = 0.75, 0.85
RGB = np.array([1 << 16, 1 << 8, 1])
SIGNS = np.array(list(itertools.product((-1, 1), repeat=3)))


def _pixels(points: Floats, canvas: Canvas, zoom: float = 1) -> Floats:
    """From (rows, 3) to (3, rows): right and down from the area's corner, and towards the eye."""
    assert canvas.chart.camera
    scale = canvas.pixels_a_unit * zoom
    seen = (canvas.chart.camera.axes * [[scale], [-scale], [scale]]).astype(np.float32) @ points.T.astype(np.float32)
    return seen + np.array([[-canvas.x_range[0] * scale], [canvas.y_range[1] * scale], [0]], np.float32)


def widest_rod(layer: layers.Rods, canvas: Canvas) -> float:
    return float(np.clip(round(layer.thickest * canvas.pixels_a_unit), 3, WIDEST_ROD))


def rods(layer: layers.Rods, canvas: Canvas, painter: QPainter) -> None:
    def draw(buffer: DepthBuffer, zoom: float) -> None:
        shares = np.minimum(np.abs(layer.weights) / layer.heaviest, 1)
        widths = np.rint(shares * (widest_rod(layer, canvas) * zoom)).clip(1).astype(np.uint8)
        starts, ends = (_pixels(points, canvas, zoom) for points in (layer.starts, layer.ends))
        buffer.draw_lines(starts, ends, widths, _shades(np.abs(layer.weights), canvas))

    _paint_buffer(canvas, painter, len(layer.weights), WIDEST_ROD, draw)


def spheres(layer: layers.Spheres, canvas: Canvas, painter: QPainter) -> None:
    def draw(buffer: DepthBuffer, zoom: float) -> None:
        radii = layer.radii * (canvas.pixels_a_unit * zoom)
        buffer.draw_spheres(_pixels(layer.centres, canvas, zoom), radii, _shades(layer.values, canvas))

    largest = layer.radii.max(initial=0) * canvas.pixels_a_unit
    _paint_buffer(canvas, painter, len(layer.radii), 2 * min(largest, canvas.area.height()) + 4, draw)


def _shades(values: Floats, canvas: Canvas) -> Ints:
    if canvas.chart.scale is None:
        return np.full(len(values), SHADES // 2)
    return shade_indices(values, canvas.colour_limits).clip(0)


def _paint_buffer(
    canvas: Canvas, painter: QPainter, marks: int, margin: float, draw: Callable[[DepthBuffer, float], None]
) -> None:
    zoom = painter.deviceTransform().m11() if is_raster(painter) else PRINT_ZOOM
    zoom = max(zoom, 2) if marks <= FEW_MARKS else zoom
    limits = canvas.chart.y.limits or canvas.y_range
    reach = max(map(abs, limits)) * canvas.pixels_a_unit * zoom
    buffer = DepthBuffer(*(canvas.area.size() * zoom).toSize().toTuple(), reach, math.ceil(margin * zoom))  # type: ignore[misc, call-arg]
    draw(buffer, zoom)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(canvas.area, buffer.picture(_colours(canvas.theme)))


@lru_cache(2)
def _colours(theme: Theme) -> np.ndarray:
    return colour_table(heat_shades(theme.dark), theme.paper)


def cage(layer: layers.Cage, canvas: Canvas, painter: QPainter) -> None:
    x, y, nearness = _pixels(SIGNS * layer.half_sizes, canvas)
    x, y = x + canvas.area.left(), y + canvas.area.top()
    edges = np.array([pair for pair in itertools.combinations(range(8), 2) if pair[0] ^ pair[1] in (1, 2, 4)])
    in_front = (edges == nearness.argmax()).any(axis=1)
    first, second = edges[in_front == layer.front].T
    lines(painter, canvas.theme.pen(opacity=0.3), x[first], y[first], x[second], y[second])


def compass(canvas: Canvas, painter: QPainter, centre: QPointF, length: float) -> None:
    assert canvas.chart.camera
    for name, (right, up, _) in zip("xyz", canvas.chart.camera.axes.T.tolist(), strict=True):
        if (seen := math.hypot(right, up)) > 0.15:
            way = QPointF(right, -up)
            tip = centre + way * length
            lines(painter, canvas.theme.pen(width=1.2, opacity=0.7), centre.x(), centre.y(), tip.x(), tip.y())
            write(painter, canvas.theme, name, tip + way * (7 / seen))


def spherical_rose(layer: layers.SphericalRose, canvas: Canvas, painter: QPainter) -> None:
    """Pyramids from the centre. Those that point more towards the eye can never lie behind the others."""
    assert canvas.chart.camera
    corners = np.concatenate([layer.corners, -layer.corners[:, ::-1]])
    values = np.tile(np.nan_to_num(layer.values).clip(0), 2)
    tops, feet = corners * values[:, None, None], corners * values.min()
    sides = np.stack([tops, feet, np.roll(feet, -1, axis=1), np.roll(tops, -1, axis=1)], axis=2)
    faces = np.concatenate([sides, tops[:, None]], axis=1)
    seen = np.moveaxis(_pixels(faces.reshape(-1, 3), canvas).reshape(3, -1, 5, 4), 0, -1).astype(float)
    facing = np.cross(seen[:, :, 3] - seen[:, :, 1], seen[:, :, 2] - seen[:, :, 0])
    light = SHADOW + (1 - SHADOW) * (facing @ LAMP / (np.linalg.norm(facing, axis=2) + 1e-12)).clip(0)
    light[:, :4] *= SIDE_LIGHT
    shades, order = _shades(values, canvas), np.argsort(corners.mean(axis=1) @ canvas.chart.camera.axes[2])
    painter.translate(canvas.area.topLeft())
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(canvas.shades[shades.min()].darker(150))
    core = 0.95 * values.min() * canvas.pixels_a_unit
    painter.drawEllipse(QPointF(*_pixels(np.zeros((1, 3)), canvas)[:2, 0].tolist()), core, core)
    ranks, face = np.nonzero(facing[order, :, 2] > 0)
    cell = order[ranks]
    colours = np.array([shade.getRgb()[:3] for shade in canvas.shades])[shades[cell]] * light[cell, face, None]  # type: ignore[index]
    for outline, colour in zip(seen[cell, face, :, :2].tolist(), (colours.astype(int) @ RGB).tolist(), strict=True):
        painter.setBrush(QColor.fromRgb(colour))
        painter.drawConvexPolygon([QPointF(*corner) for corner in outline])
