"""Labels and tooltips that show users' text as it is, never as mark-up."""

import html
import re
from typing import Literal

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QWidget

Role = Literal["body", "muted", "heading", "headline", "figure", "title"]
BREAK = "\N{ZERO WIDTH SPACE}"
LONG_WORD, WORD_PART = re.compile(r"\S{32,}"), re.compile(r"[^_/\\]{0,24}[_/\\]|.{1,24}")
STOP_OR_ASIDE = re.compile(r"(?<!\w)'[^']*'(?!\w)|\([^()]*\)|\[[^][]*\]|(?P<stop>[.?](?=\s))")
"""A full stop in a quoted name, a unit or brackets ends no sentence."""
BRIEF = 340
"""The letters that two lines of a page hold on a laptop."""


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


class BriefLabel(Label):
    """Of a text that would run to a paragraph it shows the first sentences, and a link to the rest."""

    def __init__(self, text: str = "", role: Role = "body") -> None:
        self._whole, self._unfolded = "", False
        super().__init__(text, role)
        self.linkActivated.connect(self._fold)
        self._draw()

    def setText(self, text: str) -> None:
        if text != self._whole:
            self._whole, self._unfolded = text, False
            self.setAccessibleName(text)
            self._draw()

    def text(self) -> str:
        return self._whole

    def focusNextPrevChild(self, forwards: bool) -> bool:
        # The label would make a second stop of its link.
        return QWidget.focusNextPrevChild(self, forwards)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._fold()
        else:
            super().keyPressEvent(event)

    def _fold(self) -> None:
        self._unfolded = not self._unfolded
        self._draw()

    def _draw(self) -> None:
        first, *later = sentence_ends(self._whole)
        brief = self._whole[: max([first, *(end for end in later if end <= BRIEF)])]
        flags = Qt.TextInteractionFlag
        if brief == self._whole:
            self.setTextFormat(Qt.TextFormat.PlainText)
            self.setTextInteractionFlags(flags.TextSelectableByMouse)
            super().setText(brief)
        else:
            shown, link = (self._whole, "Less") if self._unfolded else (brief, "More…")
            self.setTextFormat(Qt.TextFormat.RichText)
            self.setTextInteractionFlags(flags.TextBrowserInteraction)
            QLabel.setText(self, f"<qt>{_escaped(breakable(shown))} <a href='fold'>{link}</a></qt>")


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


def sentence_ends(text: str) -> list[int]:
    """The place after each sentence. The last is the text's length."""
    return [*(found.end() for found in STOP_OR_ASIDE.finditer(text.rstrip()) if found["stop"]), len(text)]


def _escaped(text: str) -> str:
    return html.escape(text).replace("\n", "<br>")


def tooltip(text: str) -> str:
    """For `setToolTip`, which would read `<b>` as mark-up. Long text wraps."""
    return f"<qt>{_escaped(text)}</qt>" if text else ""


def literal(text: str) -> str:
    """For buttons, tabs and menus, which would read `&` as a shortcut."""
    return text.replace("&", "&&")
