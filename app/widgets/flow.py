"""A row of controls that goes on to further lines where it does not fit."""

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtWidgets import QHBoxLayout, QLayoutItem

# An item that can shrink does so, down to this width, before the row wraps.
SQUEEZED_WIDTH = 150


class FlowLayout(QHBoxLayout):
    """While everything fits on one line, this is a plain row."""

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        lines = self._lines(width)
        return sum(map(_height, lines)) + self.spacing() * (len(lines) - 1)

    def minimumHeightForWidth(self, width: int) -> int:
        return self.heightForWidth(width)

    def minimumSize(self) -> QSize:
        widest = max((item.minimumSize().width() for item in self._items()), default=0)
        return QSize(widest, super().minimumSize().height())

    def setGeometry(self, area: QRect) -> None:
        super().setGeometry(area)
        lines, top = self._lines(area.width()), area.top()
        for line in lines if len(lines) > 1 else ():
            left, height = area.left(), _height(line)
            spare = area.width() - sum(map(_width, line)) - self.spacing() * (len(line) - 1)
            for item in line:
                grows = item.expandingDirections() & Qt.Orientation.Horizontal
                extra = spare if grows else min(spare, max(0, item.sizeHint().width() - _width(item)))
                item.setGeometry(QRect(left, top, _width(item) + extra, height))
                left, spare = left + _width(item) + extra + self.spacing(), spare - extra
            top += height + self.spacing()

    def _items(self) -> list[QLayoutItem]:
        return [item for index in range(self.count()) if (item := self.itemAt(index)) and not item.isEmpty()]

    def _lines(self, width: int) -> list[list[QLayoutItem]]:
        lines: list[list[QLayoutItem]] = [[]]
        used = 0
        for item in self._items():
            if lines[-1] and used + _width(item) > width:
                lines.append([])
                used = 0
            lines[-1].append(item)
            used += _width(item) + self.spacing()
        return lines


def _width(item: QLayoutItem) -> int:
    return max(item.minimumSize().width(), min(item.sizeHint().width(), SQUEEZED_WIDTH))


def _height(line: list[QLayoutItem]) -> int:
    return max((item.sizeHint().height() for item in line), default=0)
