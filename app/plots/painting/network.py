"""Painting particles and the forces between them, quickly enough to play as a film."""

import numpy as np
from PySide6.QtGui import QPainter

from app.plots import layers
from app.plots.geometry.canvas import Canvas
from app.plots.geometry.shapes import finite
from app.plots.painting.marks import symbol
from app.plots.painting.strokes import NO_PEN, blit, is_raster, lines, stamp

DISC_OPACITY = 0.25
# Discs are drawn in classes of size: so many pixels apart when they are small, and by this share when they are large.
PIXEL_STEP, SIZE_STEP = 0.5, 0.02
MOST_EXACT_DISCS, LARGEST_BLITTED = 400, 40
WIDTH_CLASSES = 16
LINES_MEASURED = 1000


def discs(layer: layers.Discs, canvas: Canvas, painter: QPainter) -> None:
    x, y = canvas.x(layer.x), canvas.y(layer.y)
    diameters = 2 * (canvas.x(layer.x + layer.radii) - x)
    shown = canvas.shows(x, y, margin=np.nanmax(diameters, initial=0) / 2) & (diameters > 0)
    x, y, diameters = x[shown], y[shown], diameters[shown]
    quick = is_raster(painter) and len(x) > MOST_EXACT_DISCS
    step, knee = SIZE_STEP if quick else SIZE_STEP / 10, PIXEL_STEP / SIZE_STEP / painter.deviceTransform().m11()
    sizes = np.round(np.log1p(diameters / knee) / step).clip(1)
    fill = canvas.theme.colour(layer.colour, DISC_OPACITY)
    for size in np.unique(sizes):
        diameter, members = float(knee * np.expm1(size * step)), sizes == size
        draw = blit if quick and diameter < LARGEST_BLITTED else stamp
        draw(painter, symbol("circle", diameter), x[members], y[members], [(fill, NO_PEN)])


def widest_line(layer: layers.Segments, canvas: Canvas) -> float:
    """In pixels: about half a particle, at any zoom."""
    some = slice(None, None, 1 + len(layer.starts) // LINES_MEASURED)
    lengths = finite(np.hypot(*(layer.ends[some] - layer.starts[some]).T)) * canvas.pixels_a_unit
    return float(np.clip(0.55 * lengths.mean(), 1, 14)) if len(lengths) else 1.0


def segments(layer: layers.Segments, canvas: Canvas, painter: QPainter) -> None:
    x0, y0 = canvas.x(layer.starts[:, 0]), canvas.y(layer.starts[:, 1])
    x1, y1 = canvas.x(layer.ends[:, 0]), canvas.y(layer.ends[:, 1])
    weights = np.nan_to_num(np.abs(layer.weights))
    shown = canvas.shows(x0, y0) | canvas.shows(x1, y1)
    if not shown.any():
        return
    widest, heaviest = widest_line(layer, canvas), layer.heaviest or weights.max() or 1
    shares = np.minimum(weights / heaviest, 1)
    classes = np.where(shown & (weights > 0), np.round(np.sqrt(shares) * WIDTH_CLASSES).clip(1), 0).astype(np.uint8)
    # Qt has a far quicker way with lines no wider than a pixel, so thinner ones are made fainter instead.
    hairline = 1 / painter.deviceTransform().m11() if is_raster(painter) else 0.15
    for number in range(1, WIDTH_CLASSES + 1):
        width, members = widest * (number / WIDTH_CLASSES) ** 2, np.flatnonzero(classes == number)
        pen = canvas.theme.pen(layer.colour, max(width, hairline), opacity=min(1, max(width / hairline, 0.08)))
        if canvas.chart.scale:
            shade = canvas.shade_of(heaviest * width / widest)
            shade.setAlphaF(pen.color().alphaF())
            pen.setColor(shade)
        lines(painter, pen, x0[members], y0[members], x1[members], y1[members])
