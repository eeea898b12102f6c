"""Setting headings, paragraphs, lists and key figures."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from app.report import blocks
from app.report.typesetting.flow import Strip
from app.report.typesetting.lettering import BODY, HEADINGS, HEADLINES, NOTE, Style
from app.widgets.text import sentence_ends
from app.widgets.theme import LIGHT

SPACE = 8
ROOM_FOR_A_SECTION = 0.15
INDENT, PADDING = 16, 9
TILES_IN_A_ROW, TILE_GAP = 5, 10
BOXES = {"warning": (LIGHT.warning_tint, LIGHT.warning), "comment": (LIGHT.window, LIGHT.accent)}
FIGURE_STYLES = [Style(size, bold=True, colour=LIGHT.accent) for size in (22, 19, 16, 14)]


def text_strips(text: str, style: Style, width: float, space_above: float = SPACE, indent: float = 0) -> list[Strip]:
    """A strip a line, with no line left alone at either end."""
    lines = style.lines(text, width - indent) if text else []
    return [
        Strip(
            style.leading,
            partial(style.draw, lines=[line], x=indent, top=0),
            space_above=0 if number else space_above,
            keep_with_next=number in (0, len(lines) - 2) and len(lines) > 1,
        )
        for number, line in enumerate(lines)
    ]


def kept(strips: Sequence[Strip]) -> list[Strip]:
    """Kept together, and with what follows."""
    return [replace(strip, keep_with_next=True) for strip in strips]


def rule(width: float, space_above: float, thickness: float = 1.5) -> Strip:
    return Strip(
        thickness, lambda painter: painter.fillRect(QRectF(0, 0, width, thickness), QColor(LIGHT.accent)), space_above
    )


def heading(block: blocks.Heading, width: float) -> list[Strip]:
    strips = kept(text_strips(block.text or " ", HEADINGS[block.level], width, 16 if block.level == 2 else 12))
    if block.level > 1:
        return strips
    first = replace(strips[0], room=ROOM_FOR_A_SECTION, space_above=28, starts=block.text)
    return [first, *strips[1:], *kept([rule(width, 4)])]


def _lead(text: str, width: float) -> list[Strip]:
    """The headline is in the largest type that keeps it on one line."""
    end = sentence_ends(text)[0]
    style = next((each for each in HEADLINES if each.width(text[:end]) <= width), HEADLINES[-1])
    return text_strips(text[:end], style, width) + text_strips(text[end:].strip(), BODY, width, 3)


def paragraph(block: blocks.Paragraph, width: float) -> list[Strip]:
    if block.style == "lead":
        return _lead(block.text, width)
    if block.style not in BOXES:
        return text_strips(block.text, NOTE if block.style == "note" else BODY, width)
    tint, edge = BOXES[block.style]

    def boxed(strip: Strip) -> Strip:
        def paint(painter: QPainter) -> None:
            # Each strip's box reaches a little into the next, so that no seam shows.
            painter.fillRect(QRectF(0, 0, width, strip.height + 0.5), QColor(tint))
            painter.fillRect(QRectF(0, 0, 3, strip.height + 0.5), QColor(edge))
            strip.paint(painter)

        return replace(strip, paint=paint)

    if not (lines := text_strips(block.text, BODY, width - PADDING, 0, PADDING + 3)):
        return []
    padding = Strip(5, lambda _: None)
    return [boxed(strip) for strip in (*kept([replace(padding, space_above=SPACE), *lines]), padding)]


def bullets(block: blocks.Bullets, width: float) -> list[Strip]:
    def with_bullet(paint: Callable[[QPainter], None], painter: QPainter) -> None:
        BODY.draw(painter, ["•"], 4, 0)
        paint(painter)

    strips = []
    for number, item in enumerate(filter(None, block.items)):
        first, *rest = text_strips(item, BODY, width, 3 if number else SPACE, INDENT)
        strips += [replace(first, paint=partial(with_bullet, first.paint)), *rest]
    return strips


def key_figures(block: blocks.KeyFigures, width: float) -> list[Strip]:
    if not (figures := list(block.figures)):
        return []
    count = math.ceil(len(figures) / math.ceil(len(figures) / TILES_IN_A_ROW))
    tile = (width + TILE_GAP) / max(count, 2) - TILE_GAP
    *rows, last = (_tiles(figures[start : start + count], tile) for start in range(0, len(figures), count))
    return [*(replace(row, keep_with_next=True) for row in rows), last]


def _tiles(figures: list[tuple[str, str]], tile: float) -> Strip:
    inner = tile - 2 * PADDING
    fitting = (style for style in FIGURE_STYLES if all(style.width(value) <= inner for _, value in figures))
    style = next(fitting, FIGURE_STYLES[-1])
    values = [style.lines(value, inner, most=3) for _, value in figures]
    labels = [NOTE.lines(label, inner, most=4) for label, _ in figures]
    label_top = PADDING + max(map(len, values)) * style.leading
    height = label_top + max(map(len, labels)) * NOTE.leading + PADDING

    def paint(painter: QPainter) -> None:
        for number, (value, label) in enumerate(zip(values, labels, strict=True)):
            left = number * (tile + TILE_GAP)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(LIGHT.window))
            painter.drawRoundedRect(QRectF(left, 0, tile, height), 5, 5)
            style.draw(painter, value, left + PADDING, PADDING)
            NOTE.draw(painter, label, left + PADDING, label_top)

    return Strip(height, paint, TILE_GAP)
