"""Painting a chart's layers, in order, on any device."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter

from app.plots import layers
from app.plots.geometry.canvas import Canvas
from app.plots.painting import fields, marks, network, polar, space, ternary
from app.plots.painting.strokes import is_raster
from core.arrays import Ints

PAINTERS: dict[type, Callable[[Any, Canvas, QPainter], None]] = {
    layers.Points: marks.points,
    layers.Line: marks.line,
    layers.Band: marks.band,
    layers.ErrorBars: marks.error_bars,
    layers.Bars: marks.bars,
    layers.Histogram: marks.histogram,
    layers.Box: marks.box,
    layers.Reference: marks.reference,
    layers.Span: marks.span,
    layers.Rectangle: marks.rectangle,
    layers.HeatMap: fields.heat_map,
    layers.Contours: fields.contours,
    layers.Zone: fields.zone,
    layers.Ternary: ternary.frame,
    layers.Rose: polar.rose,
    layers.PolarLine: polar.polar_line,
    layers.Discs: network.discs,
    layers.Segments: network.segments,
    layers.Rods: space.rods,
    layers.Spheres: space.spheres,
    layers.Cage: space.cage,
    layers.SphericalRose: space.spherical_rose,
    layers.Note: lambda *_: None,
}
# More shapes than this would make a PDF or an SVG file slow to open, so such a layer goes in as a fine picture.
MOST_VECTOR_MARKS = 20_000
PICTURE_ZOOM = 3
OVERHANG = 5


def paint_layers(canvas: Canvas, painter: QPainter, highlighted: Ints, zoomed: bool) -> None:
    for layer in canvas.chart.layers:
        painter.save()
        # A point on the edge is drawn whole.
        overhang = OVERHANG if isinstance(layer, layers.Points) and not zoomed else 0.5
        overhang += ternary.OVERHANG * (isinstance(layer, layers.Ternary) and not zoomed)
        painter.setClipRect(
            canvas.area.adjusted(-overhang, -overhang, overhang, overhang), Qt.ClipOperation.IntersectClip
        )
        if _mark_count(layer) > MOST_VECTOR_MARKS and not is_raster(painter):
            _paint_as_picture(layer, canvas, painter)
        else:
            PAINTERS[type(layer)](layer, canvas, painter)
        painter.restore()
    for layer in canvas.chart.layers if len(highlighted) else ():
        if isinstance(layer, layers.Points):
            marks.highlights(layer, canvas, painter, highlighted)
        elif isinstance(layer, layers.Histogram):
            marks.highlighted_bins(layer, canvas, painter, highlighted)


def _mark_count(layer: layers.Layer) -> int:
    if isinstance(layer, layers.Segments):
        return len(layer.weights)
    return len(layer.x) if isinstance(layer, layers.Points | layers.Discs) else 0


def _paint_as_picture(layer: layers.Layer, canvas: Canvas, painter: QPainter) -> None:
    picture = QImage((canvas.area.size() * PICTURE_ZOOM).toSize(), QImage.Format.Format_ARGB32_Premultiplied)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as picture_painter:
        picture_painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        picture_painter.scale(PICTURE_ZOOM, PICTURE_ZOOM)
        picture_painter.translate(-canvas.area.topLeft())
        PAINTERS[type(layer)](layer, canvas, picture_painter)
    painter.drawImage(canvas.area, picture)
