"""Setting charts, as vectors."""

from functools import partial

from PySide6.QtCore import QPointF, QSizeF

from app.plots.chart import Chart, Grid
from app.plots.scene.sheet import TALLEST, Sheet
from app.plots.theme import Theme
from app.report import blocks
from app.report.typesetting.flow import Strip
from app.report.typesetting.lettering import NOTE
from app.report.typesetting.prose import text_strips

USUAL_HEIGHT, SQUARE_HEIGHT = 270, 380
CATEGORY_HEIGHT, FRAME_HEIGHT = 20, 80


def figure(block: blocks.Figure, width: float) -> list[Strip]:
    """A grid is a strip a row. The caption stays with the last."""
    drawing = block.drawing
    height = min(block.height or _suitable_height(drawing), TALLEST) if isinstance(drawing, Chart) else 0
    sheet = Sheet(drawing, Theme(), QSizeF(width, height))
    last = len(sheet.rows) - 1
    together = last == 1 or (isinstance(drawing, Grid) and drawing.corner)
    strips = [
        Strip(
            sheet.row_span(row)[1] - sheet.row_span(row)[0],
            partial(sheet.print_on, corner=QPointF(), row=row),
            space_above=0 if row else 10,
            keep_with_next=bool(block.caption) if row == last else together,
        )
        for row in range(last + 1)
    ]
    return strips + text_strips(block.caption, NOTE, width, 2) if strips else []


def _suitable_height(chart: Chart) -> int:
    if chart.y.categories:
        slanted_names = 70 if len(chart.x.categories) > 5 else 0
        return max(150, FRAME_HEIGHT + slanted_names + CATEGORY_HEIGHT * len(chart.y.categories))
    return SQUARE_HEIGHT if chart.equal or chart.polar else USUAL_HEIGHT
