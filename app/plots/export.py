"""A drawing as a picture, or as the numbers behind it."""

import math
import re
from dataclasses import asdict
from pathlib import Path

import numpy as np
from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from app.plots import layers
from app.plots.chart import Axis, Chart, Drawing, charts_of
from app.plots.geometry import shapes
from app.plots.scene.sheet import Sheet
from core.atomic import replacing

IMAGE_ZOOM, MOST_IMAGE_PIXELS = 3, 40e6
MM_AN_INCH = 25.4
SCREEN_PIXEL = MM_AN_INCH / 96
"""In millimetres."""
SVG_STEPS_A_MM = 100
Columns = list[tuple[str, list[object]]]


def image_of(sheet: Sheet, zoom: float = IMAGE_ZOOM, mm_a_pixel: float = SCREEN_PIXEL) -> QImage:
    """By default, at about 300 dots an inch."""
    zoom = min(zoom, (MOST_IMAGE_PIXELS / sheet.size().width() / sheet.size().height()) ** 0.5)
    image = QImage((sheet.size() * zoom).toSize(), QImage.Format.Format_RGB32)
    image.fill(QColor("white"))
    with QPainter(image) as painter:
        painter.scale(zoom, zoom)
        sheet.print_on(painter, QPointF())
    image.setDotsPerMeterX(round(1000 * zoom / mm_a_pixel))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    return image


def png_of(image: QImage) -> bytes:
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def svg_of(sheet: Sheet, mm_a_pixel: float = SCREEN_PIXEL) -> bytes:
    buffer, generator = QBuffer(), QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    generator.setOutputDevice(buffer)
    generator.setResolution(round(SVG_STEPS_A_MM * MM_AN_INCH))
    generator.setSize((sheet.size() * mm_a_pixel * SVG_STEPS_A_MM).toSize())
    generator.setViewBox(QRectF(QPointF(), sheet.size()))
    generator.setTitle("Chart")
    generator.setDescription("Drawn by Grainfit")
    with QPainter(generator) as painter:
        painter.fillRect(generator.viewBoxF(), QColor("white"))
        sheet.print_on(painter, QPointF())
    return bytes(buffer.data().data())


def pdf_of(sheet: Sheet, mm_a_pixel: float = SCREEN_PIXEL) -> bytes:
    """One page, as large as the drawing."""
    buffer, points_a_pixel = QBuffer(), mm_a_pixel / MM_AN_INCH * 72
    size = sheet.size() * points_a_pixel
    page = QSizeF(math.ceil(size.width()), math.ceil(size.height()))
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setResolution(72)
    writer.setCreator("Grainfit")
    writer.setPageSize(QPageSize(page, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch))
    writer.setPageMargins(QMarginsF())
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        painter.translate(0, page.height() - size.height())
        painter.scale(points_a_pixel, points_a_pixel)
        sheet.print_on(painter, QPointF())
    # Qt's pages are whole points. The exact box is padded to the same length, as the file's index counts bytes.
    exact = f"0 0 {size.width():.3f} {size.height():.3f}".encode()
    boxes = re.compile(rb"(?:(?<=/MediaBox \[)|(?<=/TrimBox \[))[\d. ]+")
    return boxes.sub(lambda box: exact.ljust(len(box[0])), bytes(buffer.data().data()))


def write_picture(path: Path, content: bytes | QImage) -> None:
    with replacing(path) as file:
        file.write(png_of(content) if isinstance(content, QImage) else content)


def table_of(drawing: Drawing) -> tuple[list[str], list[list[object]]]:
    """Headers and rows. Each layer has its own columns, side by side, as a spreadsheet's charts want them."""
    columns: Columns = []
    for chart in charts_of(drawing):
        for layer in chart.layers:
            owner = [chart.title if chart is not drawing else "", getattr(layer, "name", "")]
            columns += [(": ".join(filter(None, [*owner, name])), cells) for name, cells in _columns(chart, layer)]
    length = max((len(cells) for _, cells in columns), default=0)
    padded = [cells + [""] * (length - len(cells)) for _, cells in columns]
    return [name for name, _ in columns], [list(row) for row in zip(*padded, strict=True)]


def _column(axis: Axis, values: object, suffix: str = "") -> tuple[str, list[object]]:
    cells = np.ravel(np.asarray(values)).tolist()
    if axis.categories:
        names = dict(enumerate(axis.categories))
        cells = [names.get(round(cell), cell) if np.isfinite(cell) else cell for cell in cells]
    return f"{axis.label or 'value'} {suffix}".strip(), cells


def _places(chart: Chart, x: np.ndarray, y: np.ndarray) -> Columns:
    if triangle := chart.triangle:
        amounts = triangle.amounts(np.ravel(x), np.ravel(y)).T
        return [_column(Axis(part.label), each) for part, each in zip(triangle.parts, amounts, strict=True)]
    return [_column(chart.x, x), _column(chart.y, y)]


def _columns(chart: Chart, layer: layers.Layer) -> Columns:
    x, y, scale = chart.x, chart.y, Axis(chart.scale.label if chart.scale else "")
    if isinstance(layer, layers.Bars | layers.ErrorBars | layers.Box) and layer.horizontal:
        x, y = y, x
    match layer:
        case layers.Points():
            row = [] if layer.rows is None or layer.notes else [_column(Axis("row"), np.add(layer.rows, 1))]
            notes: Columns = [("point", list(layer.notes))] if layer.notes else []
            colour = [] if layer.values is None else [_column(scale, layer.values)]
            return [*row, *notes, *_places(chart, layer.x, layer.y), *colour]
        case layers.Line():
            return _places(chart, layer.x, layer.y)
        case layers.Band() | layers.ErrorBars():
            places = layer.x if isinstance(layer, layers.Band) else layer.positions
            return [_column(x, places), _column(y, layer.low, "low"), _column(y, layer.high, "high")]
        case layers.Bars():
            return [_column(x, layer.positions), _column(y, layer.values)]
        case layers.Histogram():
            counts, edges = shapes.bins(layer)
            return [_column(x, edges[:-1], "from"), _column(x, edges[1:], "to"), _column(y, counts)]
        case layers.Box():
            summary = asdict(shapes.quartiles(layer))
            return [
                _column(x, layer.position),
                *(_column(y, value, name.replace("_", " ")) for name, value in summary.items()),
            ]
        case layers.HeatMap():
            rows, columns = np.indices(layer.values.shape)
            return [_column(x, columns), _column(y, rows), _column(scale, layer.values)]
        case layers.Contours():
            kept = np.isfinite(layer.values) | (chart.triangle is None)
            across, up = (each[kept] for each in shapes.grid_of(layer))
            veiled = [] if layer.remoteness is None else [_column(Axis("outside data"), layer.remoteness[kept] > 1)]
            return [*_places(chart, across, up), _column(scale, layer.values[kept]), *veiled]
        case layers.Rose():
            edges, angle = np.linspace(0, layers.HALF_TURN, len(layer.values) + 1), Axis("angle [°]")
            return [_column(angle, edges[:-1], "from"), _column(angle, edges[1:], "to"), _column(y, layer.values)]
        case layers.PolarLine():
            return [_column(Axis("angle [°]"), layer.angles), _column(y, layer.values)]
        case layers.Discs():
            return [_column(x, layer.x), _column(y, layer.y), _column(Axis("radius"), layer.radii)]
        case layers.Segments():
            ends = [(layer.starts, "start"), (layer.ends, "end")]
            places_of_ends = [_column(axis, end[:, k], name) for end, name in ends for k, axis in enumerate((x, y))]
            return [*places_of_ends, _column(Axis(layer.quantity), layer.weights)]
        case layers.Rods():
            ends_in_space = [*_in_space(layer.starts, "start"), *_in_space(layer.ends, "end")]
            return [*ends_in_space, _column(Axis(layer.quantity), layer.weights)]
        case layers.Spheres():
            return [
                *_in_space(layer.centres, "centre"),
                _column(Axis("radius"), layer.radii),
                _column(scale, layer.values),
            ]
        case layers.SphericalRose():
            middles = layer.corners.mean(axis=1)
            middles /= np.linalg.norm(middles, axis=1, keepdims=True)
            return [
                *(_column(Axis(f"n{axis}"), middles[:, k]) for k, axis in enumerate("xyz")),
                _column(scale, layer.values),
            ]
    return []


def _in_space(points: np.ndarray, name: str) -> Columns:
    return [_column(Axis(f"{name} {axis} from the middle"), points[:, k]) for k, axis in enumerate("xyz")]
