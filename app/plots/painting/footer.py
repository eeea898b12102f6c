"""The strip under a figure that has no axes: a scale bar and a key to the widths of its lines."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from app.plots import layers
from app.plots.geometry.canvas import Canvas
from app.plots.geometry.ticks import number_labels, round_steps
from app.plots.painting import network, space
from app.plots.painting.strokes import Align, lines, write
from app.plots.theme import TICK_SIZE

HEIGHT = 42
BAR_SHARE, STROKE, GAP, NARROWEST = 0.25, 24, 12, 300
METRIC = {"m": 1.0, "mm": 1e-3, "µm": 1e-6, "nm": 1e-9}


def paint(canvas: Canvas, painter: QPainter, cell_width: float) -> None:
    area = canvas.area
    width = min(max(area.width(), NARROWEST), cell_width - GAP)
    left = min(max(area.center().x() - width / 2, GAP / 2), cell_width - width)
    strip = QRectF(left, area.bottom() + 14, width, HEIGHT - 14)
    _scale_bar(canvas, painter, strip)
    _width_key(canvas, painter, strip)


def bar_length(canvas: Canvas, most_pixels: float) -> tuple[float, str]:
    """A round length in the chart's unit, and its label."""
    length, unit = round_steps(0, most_pixels / canvas.pixels_a_unit, 1)[1], canvas.chart.scale_bar or ""
    factor = 1.0
    if unit == "m":
        unit, factor = next((each for each in METRIC.items() if length > 0.999 * each[1]), ("m", 1.0))
    return length, f"{length / factor:g} {unit}".strip()


def _scale_bar(canvas: Canvas, painter: QPainter, strip: QRectF) -> None:
    length, label = bar_length(canvas, BAR_SHARE * strip.width())
    right, top = strip.left() + length * canvas.pixels_a_unit, strip.top()
    lines(painter, canvas.theme.pen(width=3), strip.left(), top, right, top)
    write(painter, canvas.theme, label, QPointF(strip.left(), top + 8), Align.AlignLeft | Align.AlignTop)


def _width_key(canvas: Canvas, painter: QPainter, strip: QRectF) -> None:
    drawn = [layer for layer in canvas.chart.layers if isinstance(layer, layers.Segments | layers.Rods)]
    if not drawn or not (heaviest := (layer := drawn[-1]).heaviest):
        return
    if canvas.chart.scale is None and not getattr(layer, "name", ""):
        return
    widest = space.widest_rod(layer, canvas) if isinstance(layer, layers.Rods) else network.widest_line(layer, canvas)
    weights = round_steps(0, heaviest, 2)[1:]
    labels = number_labels(weights)
    slot = max(STROKE, *(canvas.theme.width(label, TICK_SIZE) for label in labels)) + GAP
    fitting = max(1, int((1 - BAR_SHARE) * strip.width() / slot) - 1)
    for place, (weight, label) in enumerate(list(zip(weights, labels, strict=True))[::-1][:fitting]):
        middle, top = strip.right() - (place + 0.5) * slot, strip.top()
        pen = canvas.theme.pen(width=widest * weight / heaviest)
        if canvas.chart.scale:
            pen.setColor(canvas.shade_of(weight))
        lines(painter, pen, middle - STROKE / 2, top, middle + STROKE / 2, top)
        write(painter, canvas.theme, label, QPointF(middle, top + 8), Align.AlignHCenter | Align.AlignTop)
