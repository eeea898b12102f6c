"""Labels and tooltips that show users' text as it is, never as mark-up."""

import html
import re
from typing import Literal

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QWidget

Role = Literal["body", "muted", "heading", "headline", "figure", "title"]
BREAK = "\N{ZERO WIDTH SPACE}"
LONG_WORD, WORD_PART = re.compile(r"\S{32,}"), re.compile(r"[^_/\\]{0,24}[_/\\]|.{1,24}")


class Label(QLabel):
    def __init__(self, text: str = "", role: Role = "body", wrap: bool = True) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setWordWrap(wrap)
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(breakable(text) if self.wordWrap() else text)

    def text(self) -> str:
        return super().text().replace(BREAK, "")

    def show_text(self, text: str) -> None:
        """Set the text, and take no room while it is empty."""
        self.setText(text)
        self.setVisible(bool(text))


class ElidedLabel(Label):
    """One line, with the whole text as its tooltip. It is cut in the middle, since names differ at their ends."""

    def __init__(self, text: str = "", role: Role = "body") -> None:
        super().__init__(text, role, wrap=False)

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setToolTip(tooltip(text))

    def minimumSizeHint(self) -> QSize:
        return super().minimumSizeHint().boundedTo(QSize(40, 1000))

    def paintEvent(self, _: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, area.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), text)


def bold_metrics(widget: QWidget) -> QFontMetrics:
    font = QFont(widget.font())
    font.setBold(True)
    return QFontMetrics(font)


def breakable(text: str) -> str:
    """Qt wraps only between words, so a long name without spaces would be cut off, or widen its page."""
    return LONG_WORD.sub(lambda word: BREAK.join(WORD_PART.findall(word[0])), text)


def tooltip(text: str) -> str:
    """For `setToolTip`, which would read `<b>` as mark-up. Long text wraps."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def literal(text: str) -> str:
    """For buttons, tabs and menus, which would read `&` as a shortcut."""
    return text.replace("&", "&&")
