"""Which strips go on which page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from PySide6.QtCore import QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPageSize, QPainter

from app.plots.editing import edited
from app.report import blocks
from app.report.typesetting import figures, prose, tables
from app.report.typesetting.flow import Page, Strip, balanced, depth, paginate
from app.report.typesetting.lettering import NOTE, TITLE
from app.report.zooms import Zooms, zoomed
from core.study.chart_edits import ChartEdits

DOTS_PER_INCH = 96
MARGINS = QMarginsF(64, 58, 64, 72)
LOGO_BOX = QSizeF(170, 60)
SCALES = (1, 0.96, 0.92, 0.86, 0.8, 0.72, 0.64, 0.56, 0.48, 0.4)
SMALLEST_FIRST_PAGE = 0.72
"""In smaller type it could not be read, so it runs on instead."""
WELL_FILLED, NEARLY_EMPTY = 0.7, 0.3
"""Shares of a page's height."""
EXHIBITS = (blocks.Figure, blocks.Table, blocks.Facts, blocks.KeyFigures)
CONTENTS_COLUMNS, CONTENTS_GAP = 3, 24
SETTERS: dict[type, Callable[[Any, float], list[Strip]]] = {
    blocks.Heading: prose.heading,
    blocks.Paragraph: prose.paragraph,
    blocks.Bullets: prose.bullets,
    blocks.KeyFigures: prose.key_figures,
    blocks.Facts: tables.facts,
    blocks.Table: tables.table,
    blocks.Figure: figures.figure,
}


@dataclass(frozen=True, kw_only=True)
class Document:
    title: str
    date: str
    author: str = ""
    logo: QImage | None = None
    first_page: Sequence[blocks.Block] = ()
    """Goes under the title, and is followed by the contents."""
    body: Sequence[blocks.Block] = ()
    sheets: Sequence[blocks.OnePage] = ()


class Layout:
    """It remembers the blocks that it has set, so that trying one choice of sections after another is quick."""

    def __init__(self, paper: str, edits: ChartEdits | None = None, zooms: Zooms | None = None) -> None:
        self._edits, self._zooms = edits or ChartEdits(), zooms or {}
        self.paper = QPageSize(QPageSize.PageSizeId[paper])
        self.size = QSizeF(self.paper.sizePixels(DOTS_PER_INCH))
        self.frame = QRectF(0, 0, self.size.width(), self.size.height()).marginsRemoved(MARGINS)
        self._set: dict[tuple[int, float], tuple[blocks.Block, list[Strip]]] = {}

    def pages(self, document: Document) -> list[Page]:
        width, height = self.frame.width(), self.frame.height()
        headings = [*document.body, *(sheet.blocks[0] for sheet in document.sheets)]
        names = [block.text for block in headings if isinstance(block, blocks.Heading) and block.level == 1]
        numbers: list[int] = []

        def front(width: float) -> list[Strip]:
            contents = _contents(names, numbers, width)
            return _masthead(document, width) + self._strips(document.first_page, width) + contents

        body, first = self._strips(document.body, width), self._fitted(front, SMALLEST_FIRST_PAGE)
        rest = balanced(body, height, NEARLY_EMPTY)
        if len(first) > 1 or depth(first[0]) < WELL_FILLED * height:
            pages = balanced(front(width) + body, height, NEARLY_EMPTY)
        else:
            pages = first + rest
        if len(pages) == 2 and depth(pages[1]) < NEARLY_EMPTY * height:
            single = self._fitted(lambda width: front(width) + self._strips(document.body, width), SMALLEST_FIRST_PAGE)
            pages = single if len(single) == 1 else pages
        for sheet in document.sheets:
            pages += self._fitted(partial(self._strips, sheet.blocks), SCALES[-1])
        numbers += [number for number, page in enumerate(pages, 1) for _, strip in page if strip.starts]
        return pages

    def _strips(self, content: Sequence[blocks.Block], width: float) -> list[Strip]:
        """A paragraph between a heading and a table or a figure stays with both."""
        result = []
        for before, block, after in zip([None, *content], content, [*content[1:], None], strict=False):
            if (key := (id(block), width)) not in self._set:
                # Holding the block keeps its id from passing to another.
                self._set[key] = block, SETTERS[type(block)](self._edited(block), width)
            strips = self._set[key][1]
            introduces = isinstance(before, blocks.Heading) and isinstance(after, EXHIBITS)
            result += prose.kept(strips) if introduces and isinstance(block, blocks.Paragraph) else strips
        return result

    def _edited(self, block: blocks.Block) -> blocks.Block:
        if not isinstance(block, blocks.Figure):
            return block
        return replace(block, drawing=zoomed(block.drawing, edited(block.drawing, self._edits), self._zooms))

    def _fitted(self, strips_for: Callable[[float], list[Strip]], smallest: float) -> list[Page]:
        """Set on a larger and larger page until it fits on one, and then scaled down."""
        for scale in (each for each in SCALES if each >= smallest):
            strips = [_scaled(strip, scale) for strip in strips_for(self.frame.width() / scale)]
            if len(pages := paginate(strips, self.frame.height())) == 1:
                break
        return pages


def _scaled(strip: Strip, scale: float) -> Strip:
    def paint(painter: QPainter) -> None:
        painter.scale(scale, scale)
        strip.paint(painter)

    height, space = strip.height * scale, strip.space_above * scale
    return replace(strip, height=height, paint=paint, space_above=space, room=0, repeated=None)


def _masthead(document: Document, width: float) -> list[Strip]:
    logo = document.logo
    size = QSizeF(logo.size()).scaled(LOGO_BOX, Qt.AspectRatioMode.KeepAspectRatio) if logo else QSizeF(0, 0)
    room = width - (size.width() + 20 if logo else 0)
    title = TITLE.lines(document.title, room, most=3)
    byline = NOTE.lines("  ·  ".join(filter(None, (document.author, document.date))), room, most=2)
    byline_top = len(title) * TITLE.leading + 3

    def paint(painter: QPainter) -> None:
        TITLE.draw(painter, title, 0, 0)
        NOTE.draw(painter, byline, 0, byline_top)
        if logo:
            painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
            painter.drawImage(QRectF(width - size.width(), 0, size.width(), size.height()), logo)

    return [Strip(max(byline_top + len(byline) * NOTE.leading, size.height()), paint), prose.rule(width, 8, 2)]


def _contents(names: list[str], numbers: list[int], width: float) -> list[Strip]:
    """In columns. The page `numbers` are filled in before anything is painted."""
    rows, step = -(-len(names) // CONTENTS_COLUMNS), (width + CONTENTS_GAP) / CONTENTS_COLUMNS

    def paint(row: int, painter: QPainter) -> None:
        for column, place in enumerate(range(row, len(names), rows)):
            NOTE.draw(painter, [str(numbers[place])], column * step + 12, 0, align=1)
            NOTE.draw(painter, NOTE.lines(names[place], step - CONTENTS_GAP - 18, most=1), column * step + 18, 0)

    lines = [Strip(NOTE.leading, partial(paint, row), 1 if row else 6) for row in range(rows)]
    return [prose.rule(width, 16, 0.6), *lines] if lines else []
