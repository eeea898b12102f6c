"""Painting the pages: into a PDF, or as pictures for the preview."""

from PySide6.QtCore import QBuffer, QMarginsF, Qt
from PySide6.QtGui import QImage, QPainter, QPdfWriter

from app.plots.export import png_of
from app.report.typesetting.flow import Page
from app.report.typesetting.layout import DOTS_PER_INCH, Document, Layout
from app.report.typesetting.lettering import NOTE
from core.version import VERSION

FOOTER_GAP = 24
MOST_PICTURES = 30
"""More would only make the preview slow."""


def render(document: Document, layout: Layout) -> bytes:
    buffer, pages = QBuffer(), layout.pages(document)
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setResolution(DOTS_PER_INCH)
    writer.setPageSize(layout.paper)
    writer.setPageMargins(QMarginsF())
    writer.setTitle(document.title)
    writer.setAuthor(document.author)
    writer.setCreator(f"Grainfit {VERSION}")
    with QPainter(writer) as painter:
        for index in range(len(pages)):
            if index:
                writer.newPage()
            _paint(painter, layout, document.title, pages, index)
    return bytes(buffer.data().data())


def page_pictures(pages: list[Page], title: str, width: int, layout: Layout) -> list[bytes]:
    """PNG files so many pixels wide."""
    scale, pictures = width / layout.size.width(), []
    for index in range(min(len(pages), MOST_PICTURES)):
        image = QImage((layout.size * scale).toSize(), QImage.Format.Format_RGB32)
        image.fill(Qt.GlobalColor.white)
        with QPainter(image) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            painter.scale(scale, scale)
            _paint(painter, layout, title, pages, index)
        pictures.append(png_of(image))
    return pictures


def _paint(painter: QPainter, layout: Layout, title: str, pages: list[Page], index: int) -> None:
    frame = layout.frame
    for top, strip in pages[index]:
        painter.save()
        painter.translate(frame.left(), frame.top() + top)
        strip.paint(painter)
        painter.restore()
    footer = frame.bottom() + FOOTER_GAP
    NOTE.draw(painter, NOTE.lines(title, frame.width() * 0.75, most=1), frame.left(), footer)
    NOTE.draw(painter, [f"Page {index + 1} of {len(pages)}"], frame.right(), footer, align=1)
