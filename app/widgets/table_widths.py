"""How wide a table's columns are."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtWidgets import QWidget

from app.widgets.table_header import ARROW, PADDING
from app.widgets.table_model import ColumnModel
from app.widgets.text import bold_metrics
from app.widgets.theme import THEME

NARROWEST, SQUEEZED, WIDEST_HEADING, WIDEST = 48, 120, 210, 280
CELL_PADDING, TICK_OR_ARROW = 18, 22
ROWS_MEASURED, TEXTS_MEASURED = 30, 4


def wanted_widths(source: ColumnModel, view: QWidget, top_row: int) -> list[int]:
    """Measured on the rows in view, and on some more from all over the table."""
    bold = bold_metrics(view).horizontalAdvance
    measure = bold if source.styler else view.fontMetrics().horizontalAdvance
    spread = source.order[:: max(1, len(source.order) // ROWS_MEASURED)]
    rows = np.union1d(spread, source.order[top_row : top_row + ROWS_MEASURED]).tolist()
    widths = []
    for index, column in enumerate(source.columns):
        texts = sorted({*column.choices, *(source.shown_text(row, index) for row in rows)}, key=len)
        marked = column.choices or (rows and isinstance(column.values[0], bool | np.bool_))
        cells = max(map(measure, texts[-TEXTS_MEASURED:]), default=0) + CELL_PADDING + (TICK_OR_ARROW if marked else 0)
        heading = max(map(bold, column.header.split("\n"))) + PADDING + (2 if THEME.compact else ARROW)
        widths.append(min(max(cells, min(heading, WIDEST_HEADING), NARROWEST), WIDEST))
    return widths


def shared_widths(wanted: Sequence[int], room: int) -> list[int]:
    """Spare width is shared out. Wide columns give some up, if that saves scrolling sideways."""
    spare, slack = room - sum(wanted), [max(width - SQUEEZED, 0) for width in wanted]
    if spare >= 0:
        return [width + spare // len(wanted) for width in wanted]
    if sum(slack) >= -spare:
        return [width + spare * own // sum(slack) for width, own in zip(wanted, slack, strict=True)]
    return list(wanted)
