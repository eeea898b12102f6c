"""Blocks as the pages of a PDF."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPageSize, QPainter, QPdfWriter

from app.report import blocks
from app.report.typesetting import figures, prose, tables
from app.report.typesetting.flow import Strip, paginate
from app.report.typesetting.lettering import BODY, NOTE, TITLE
from core.version import VERSION

DOTS_PER_INCH = 96
MARGINS = QMarginsF(64, 58, 64, 72)
FOOTER_GAP = 24
LOGO_BOX = QSizeF(170, 60)
PAGE_BREAK = Strip(0, lambda _: None, room=1)
SCALES = (1, 0.93, 0.86, 0.8, 0.72, 0.64, 0.56, 0.48, 0.4)
SETTERS: dict[type, Callable[[Any, float], list[Strip]]] = {
    blocks.Heading: prose.heading,
    blocks.Paragraph: prose.paragraph,
    blocks.Bullets: prose.bullets,
    blocks.KeyFigures: prose.key_figures,
    blocks.Facts: tables.facts,
    blocks.Table: tables.table,
    blocks.Figure: figures.figure,
}


@dataclass(frozen=True)
class Document:
    title: str
    author: str
    date: str
    paper: str
    logo: QImage | None
    summary: Sequence[blocks.Block]
    """Goes under the title, and is followed by the contents."""
    chapters: Sequence[blocks.Block]
    if_room: Sequence[blocks.Block] = ()
    """Follows the summary, unless that would overfill the first page."""


def render(document: Document) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = _writer(buffer, document)
    frame = QRectF(0, 0, writer.width(), writer.height()).marginsRemoved(MARGINS)
    width = frame.width()
    chapters = _set_chapters(document.chapters, frame.size())
    starts = [(block.text, own[0]) for block, own in chapters if isinstance(block, blocks.Heading) and block.level == 1]
    page_of: dict[Strip, int] = {}
    opening, contents = (
        _masthead(document, width) + _joined(_set(document.summary, width)),
        _contents(starts, page_of, width),
    )
    front = opening + _joined(_set(document.if_room, width)) + contents
    if len(paginate(front, frame.height())) > 1:
        front = opening + contents
    pages = paginate([*front, PAGE_BREAK, *_joined(chapters)], frame.height())
    page_of |= {strip: number for number, page in enumerate(pages, 1) for _, strip in page}

    with QPainter(writer) as painter:
        for number, page in enumerate(pages, 1):
            if number > 1:
                writer.newPage()
            for top, strip in page:
                painter.save()
                painter.translate(frame.left(), frame.top() + top)
                strip.paint(painter)
                painter.restore()
            footer = frame.bottom() + FOOTER_GAP
            NOTE.draw(painter, NOTE.lines(document.title, width * 0.75, most=1), frame.left(), footer)
            NOTE.draw(painter, [f"Page {number} of {len(pages)}"], frame.right(), footer, align=1)
    return bytes(buffer.data().data())


def _set(content: Sequence[blocks.Block], width: float) -> list[tuple[blocks.Block, list[Strip]]]:
    """A paragraph between a heading and a table or a figure stays with both."""
    result = []
    for before, block, after in zip([None, *content], content, [*content[1:], None], strict=False):
        strips = SETTERS[type(block)](block, width)
        introduces = isinstance(before, blocks.Heading) and isinstance(
            after, blocks.Figure | blocks.Table | blocks.Facts
        )
        result.append((block, prose.kept(strips) if introduces and isinstance(block, blocks.Paragraph) else strips))
    return result


def _set_chapters(content: Sequence[blocks.Block], page: QSizeF) -> list[tuple[blocks.Block, list[Strip]]]:
    result = []
    for alone, group in groupby(content, lambda block: block if isinstance(block, blocks.OnePage) else None):
        result += _one_page(alone, page) if isinstance(alone, blocks.OnePage) else _set(list(group), page.width())
    return result


def _one_page(block: blocks.OnePage, page: QSizeF) -> list[tuple[blocks.Block, list[Strip]]]:
    """Set on a larger and larger page until it fits, and then scaled down."""
    for scale in SCALES:
        content = _set(block.blocks, page.width() / scale)
        if len(paginate(_joined(content), page.height() / scale)) == 1:
            break
    shrunk = [(each, [_scaled(strip, scale) for strip in strips]) for each, strips in content]
    return [(block, [PAGE_BREAK]), *shrunk, (block, [PAGE_BREAK])]


def _scaled(strip: Strip, scale: float) -> Strip:
    def paint(painter: QPainter) -> None:
        painter.scale(scale, scale)
        strip.paint(painter)

    return Strip(strip.height * scale, paint, strip.space_above * scale)


def _joined(content: list[tuple[blocks.Block, list[Strip]]]) -> list[Strip]:
    return [strip for _, strips in content for strip in strips]


def _writer(buffer: QBuffer, document: Document) -> QPdfWriter:
    writer = QPdfWriter(buffer)
    writer.setResolution(DOTS_PER_INCH)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId[document.paper]))
    writer.setPageMargins(QMarginsF())
    writer.setTitle(document.title)
    writer.setAuthor(document.author)
    writer.setCreator(f"Grainfit {VERSION}")
    return writer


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


def _contents(starts: list[tuple[str, Strip]], page_of: dict[Strip, int], width: float) -> list[Strip]:
    """`page_of` is filled in before anything is painted."""

    def paint(name: str, start: Strip, painter: QPainter) -> None:
        BODY.draw(painter, BODY.lines(name, width - 50, most=1), 0, 0)
        BODY.draw(painter, [str(page_of[start])], width, 0, align=1)

    entries = [Strip(BODY.leading, partial(paint, *start), 3) for start in starts]
    return prose.heading(blocks.Heading("Contents"), width) + entries if entries else []
