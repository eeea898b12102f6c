"""Setting tables: column widths, wrapped cells, and the split of a table that is too wide."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from app.report import blocks
from app.report.typesetting.flow import Strip
from app.report.typesetting.lettering import BODY, NOTE, Style
from app.report.typesetting.prose import SPACE, kept, text_strips
from app.widgets.theme import LIGHT

SIDE, ABOVE, INDENT = 5, 3, 10
NUMBER = re.compile(r"[-+−±<>≤≥~ ]*\d[\d.,]*(e[-+]?\d+)?( ?(±|to) ?[-−]?[\d.,e+-]+)?( ?\S{1,5})?|[-–—]")
LONGEST_WORD, MOST_LINES = 130, 30
STRONGEST_SHADE, SHORT_TABLE = 0.45, 10
CELL_STYLES = (Style(11), Style(10), Style(9))
FACT_NAME, FACT = replace(BODY, size=12, colour=LIGHT.muted), replace(BODY, size=12)


@dataclass(frozen=True)
class PrintedColumn:
    place: int
    least: float
    """Narrower than this, words and numbers would break."""
    wanted: float
    numeric: bool
    indent: float = 0
    """Keeps text clear of the numbers on its left."""


def table(block: blocks.Table, width: float) -> list[Strip]:
    """In the largest type that needs the fewest parts."""
    settings = [(style, _parts(_columns(block, style), width)) for style in CELL_STYLES]
    plain, parts = min(settings, key=lambda setting: len(setting[1]))
    strong, strips = replace(plain, bold=True), []
    for number, part in enumerate(parts):
        widths = _shared(part, width)
        header = _row(block.headers, part, widths, [strong] * len(part), heavy_rule=True)
        caption = "Continued, with further columns." if number else block.caption
        strips += kept([*text_strips(caption, NOTE, width, 12), replace(header, space_above=3 if caption else SPACE)])
        for index, cells in enumerate(block.rows):
            styles = [strong if index in block.bold_rows else plain] * len(part)
            row = _row(cells, part, widths, styles, shades=block.shades[index] if len(block.shades) else ())
            strips.append(replace(row, repeated=header, keep_with_next=_stays(index, len(block.rows))))
    return strips


def facts(block: blocks.Facts, width: float) -> list[Strip]:
    names = min(max((FACT_NAME.width(name) for name, _ in block.facts), default=0) + 4 * SIDE, width * 0.4)
    columns = [PrintedColumn(place, 0, 0, numeric=False) for place in (0, 1)]
    return [
        replace(
            _row(fact, columns, [names, width - names], [FACT_NAME, FACT]),
            space_above=0 if index else SPACE,
            keep_with_next=_stays(index, len(block.facts)),
        )
        for index, fact in enumerate(block.facts)
    ]


def _stays(index: int, count: int) -> bool:
    """Whether a row stays with the next: a short table is not split, nor are a long one's ends cut off."""
    return index < count - 1 and (count <= SHORT_TABLE or index < 2 or index >= count - 3)


def _columns(block: blocks.Table, style: Style) -> list[PrintedColumn]:
    columns = [_measured(block, place, style) for place in range(len(block.headers))]
    for place, (before, column) in enumerate(pairwise(columns.copy()), 1):
        if before.numeric and not column.numeric:
            columns[place] = PrintedColumn(place, column.least + INDENT, column.wanted + INDENT, False, INDENT)
    return columns


def _measured(block: blocks.Table, place: int, plain: Style) -> PrintedColumn:
    cells, header = {row[place] for row in block.rows} - {""}, block.headers[place]
    numeric = bool(cells) and sum(bool(NUMBER.fullmatch(cell)) for cell in cells) >= 0.8 * len(cells)
    strong = replace(plain, bold=True)
    style = strong if block.bold_rows else plain
    widest = max(map(style.width, cells), default=0)
    words = cells if numeric else {word for cell in cells for word in cell.split()}
    # A long header may take about four lines.
    least = max(0, *map(style.width, words), *map(strong.width, header.split()), strong.width(header) / 4)
    least = min(max(least, min(widest, LONGEST_WORD * 0.7)), LONGEST_WORD)
    return PrintedColumn(place, least + 2 * SIDE + 1, max(least, widest, strong.width(header)) + 2 * SIDE + 1, numeric)


def _parts(columns: list[PrintedColumn], width: float) -> list[list[PrintedColumn]]:
    """Each further part repeats the first column, which says what the row is."""
    parts = [columns[:1]]
    for column in columns[1:]:
        if sum(each.least for each in parts[-1]) + column.least > width:
            parts.append(columns[:1])
        parts[-1].append(column)
    return parts if columns else []


def _shared(columns: list[PrintedColumn], width: float) -> list[float]:
    least, wanted = np.array([(column.least, column.wanted) for column in columns]).T
    if wanted.sum() <= width:
        return list(wanted + min((width - wanted.sum()) / len(columns), width / 4))
    # Every column gets the same extra room, up to what it wants, so short texts stay on one line.
    extras = np.sort(np.append(wanted - least, 0))
    extra = np.interp(width, [np.minimum(least + each, wanted).sum() for each in extras], extras)
    return list(np.minimum(least + extra, wanted))


def _row(
    cells: Sequence[str],
    columns: list[PrintedColumn],
    widths: list[float],
    styles: list[Style],
    heavy_rule: bool = False,
    shades: Sequence[float | None] = (),
) -> Strip:
    texts = [
        style.lines(cells[column.place], width - 2 * SIDE - column.indent, MOST_LINES)
        for column, width, style in zip(columns, widths, styles, strict=True)
    ]
    height = max(map(len, texts)) * styles[0].leading + 2 * ABOVE

    def paint(painter: QPainter) -> None:
        left = 0.0
        for column, width, style, lines in zip(columns, widths, styles, texts, strict=True):
            if len(shades) and (shade := shades[column.place]):
                tint = QColor(LIGHT.accent)
                tint.setAlphaF(STRONGEST_SHADE * float(np.clip(np.nan_to_num(shade), 0, 1)))
                painter.fillRect(QRectF(left, 0, width, height), tint)
            top = height - ABOVE - len(lines) * style.leading if heavy_rule else ABOVE
            style.draw(
                painter,
                lines,
                left + (width - SIDE if column.numeric else SIDE + column.indent),
                top,
                align=column.numeric,
            )
            left += width
        thickness, colour = (1, LIGHT.muted) if heavy_rule else (0.6, LIGHT.border)
        painter.fillRect(QRectF(0, height - thickness, left, thickness), QColor(colour))

    return Strip(height, paint)
