"""The report's type, and plain text broken into lines."""

from dataclasses import dataclass
from functools import cached_property

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QTextLayout, QTextOption

from app.plots.theme import Theme
from app.widgets.theme import LIGHT


@dataclass(frozen=True)
class Style:
    size: int
    bold: bool = False
    colour: str = LIGHT.text

    @property
    def leading(self) -> int:
        return round(self.size * (1.4 if self.size < 16 else 1.28))

    @cached_property
    def font(self) -> QFont:
        return Theme().font(self.size, self.bold)

    def width(self, text: str) -> float:
        return QFontMetricsF(self.font).horizontalAdvance(text)

    def lines(self, text: str, width: float, most: int | None = None) -> list[str]:
        """Broken between words where it can be. Text beyond `most` lines ends in an ellipsis."""
        lines = [line for paragraph in text.splitlines() or [""] for line in self._broken(paragraph, width)]
        return lines if most is None or len(lines) <= most else [*lines[: most - 1], lines[most - 1][:-1] + "…"]

    def draw(self, painter: QPainter, lines: list[str], x: float, top: float, align: float = 0) -> None:
        """`align` is the share of each line that lies left of `x`: 0.5 centres it."""
        painter.setFont(self.font)
        painter.setPen(QColor(self.colour))
        for number, line in enumerate(lines):
            baseline = top + (number + 0.5) * self.leading + 0.35 * self.size
            painter.drawText(QPointF(x - (align and align * self.width(line)), baseline), line)

    def _broken(self, text: str, width: float) -> list[str]:
        if self.width(text) <= width:
            return [text]
        layout, option = QTextLayout(text, self.font), QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout.setTextOption(option)
        # Qt counts in UTF-16 units, where Python counts in characters.
        units, lines = text.encode("utf-16-le", "replace"), []
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            start = 2 * line.textStart()
            lines.append(units[start : start + 2 * line.textLength()].decode("utf-16-le").rstrip())
        layout.endLayout()
        return lines


TITLE = Style(26, bold=True)
HEADINGS = {1: Style(19, bold=True), 2: Style(15, bold=True, colour=LIGHT.accent), 3: Style(13, bold=True)}
HEADLINES = [Style(size, bold=True) for size in (16, 15, 14, 13, 12)]
BODY, NOTE = Style(13), Style(11, colour=LIGHT.muted)
