"""Problems and notes, shown beside their cause."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QWidget

from app.widgets.controls import button
from app.widgets.layout import column, row
from app.widgets.text import BriefLabel, Label
from app.widgets.theme import THEME, icon

Level = Literal["info", "good", "warning", "error"]
Action = tuple[str, Callable[[], object]]


class Symbol(QWidget):
    """An icon in one of the theme's colours."""

    def __init__(self, name: str, colour: str = "link", size: int = 18) -> None:
        super().__init__()
        self._name, self._colour = name, colour
        self.setFixedSize(size, size)

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            icon(self._name, getattr(THEME.colours, self._colour)).paint(painter, self.rect())


class Message(QFrame):
    def __init__(self, text: str, level: Level, actions: tuple[Action, ...] = (), narrow: bool = False) -> None:
        """In a `narrow` place, several links go beneath the text."""
        super().__init__()
        self.setProperty("level", level)
        self.label: Label
        if level in ("info", "good"):
            self.label = BriefLabel(text)
        else:
            # No part of a warning or an error may wait for a click.
            self.label = Label(text)
            self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.buttons = [button(name, act, "link") for name, act in actions]
        beneath = narrow and len(actions) > 1
        content = [column(self.label, row(*self.buttons, None))] if beneath else [self.label, *self.buttons]
        layout = row(Symbol(level, "link" if level == "info" else level), *content)
        layout.setStretch(1, 1)
        self.setLayout(layout)


class Messages(QWidget):
    """Each message has a name, under which it is replaced or removed. Takes no room while there is none."""

    def __init__(self) -> None:
        super().__init__()
        self.shown: dict[str, Message] = {}
        self._column = column()
        self._column.setSpacing(4)
        self.setLayout(self._column)
        self.hide()

    def set(self, name: str, text: str, level: Level = "error", *actions: Action) -> None:
        """An empty text removes the message. An action is a (text, function) pair, shown as a link."""
        position = -1
        if old := self.shown.pop(name, None):
            position = self._column.indexOf(old)
            self._column.removeWidget(old)
            old.hide()
            old.deleteLater()
        if text:
            self.shown[name] = Message(text, level, actions)
            self._column.insertWidget(position, self.shown[name])
            self.shown[name].show()
        self.setVisible(bool(self.shown))

    def clear(self, *names: str) -> None:
        """Remove these messages, or all."""
        for name in names or list(self.shown):
            self.set(name, "")

    def text(self, name: str) -> str:
        return self.shown[name].label.text() if name in self.shown else ""
