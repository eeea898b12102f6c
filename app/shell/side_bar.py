"""The bar that leads to the start page, the workspaces, the report and help."""

from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QIcon
from PySide6.QtWidgets import QFrame, QSizePolicy, QToolButton

from app.widgets.layout import column
from app.widgets.theme import THEME, icon

ICON_SIZE = QSize(24, 24)


class SideBar(QFrame):
    """Actions are keyed by the name of their icon."""

    def __init__(self, top: Mapping[str, QAction], bottom: Mapping[str, QAction]) -> None:
        super().__init__()
        self.buttons = {name: _button(name, action) for name, action in {**top, **bottom}.items()}
        layout = column(*(self.buttons[name] for name in top), None, *(self.buttons[name] for name in bottom))
        layout.setContentsMargins(4, 6, 4, 6)
        layout.setSpacing(4)
        self.setLayout(layout)
        self._follow_theme()
        THEME.changed.connect(self._follow_theme)

    def _follow_theme(self) -> None:
        styles = Qt.ToolButtonStyle
        self.setFixedWidth(44 if THEME.compact else 92)
        for button in self.buttons.values():
            button.setToolButtonStyle(styles.ToolButtonIconOnly if THEME.compact else styles.ToolButtonTextUnderIcon)


def _button(name: str, action: QAction) -> QToolButton:
    picture = icon(name, "#aab6c6")
    picture.addPixmap(icon(name, "#ffffff").pixmap(ICON_SIZE * 4), state=QIcon.State.On)
    action.setIcon(picture)
    action.setIconVisibleInMenu(False)
    button = QToolButton()
    button.setDefaultAction(action)
    button.setIconSize(ICON_SIZE)
    button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    return button
