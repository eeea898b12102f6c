"""Rows, columns, tabs, cards and folded sections."""

from itertools import pairwise
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import (
    QAbstractSlider,
    QAbstractSpinBox,
    QBoxLayout,
    QComboBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QLineEdit,
    QPlainTextEdit,
    QScrollArea,
    QTabWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from app.widgets.flow import FlowLayout
from app.widgets.text import Label, literal
from resources import RESOURCES

GAP = 8
Item = QWidget | QLayout | str | None
NAMED_BY_A_LABEL = (QAbstractSlider, QAbstractSpinBox, QComboBox, QLineEdit, QPlainTextEdit)
Box = TypeVar("Box", bound=QBoxLayout)


def row(*items: Item) -> QHBoxLayout:
    """Side by side. A text becomes a label, and None takes up the spare room."""
    return _filled(QHBoxLayout(), items)


def flow(*items: Item) -> QHBoxLayout:
    """A row of controls that wraps in a narrow window. An inner `row` keeps a label with its control."""
    return _filled(FlowLayout(), items)


def column(*items: Item) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items)


def _filled(box: Box, items: tuple[Item, ...]) -> Box:
    box.setContentsMargins(0, 0, 0, 0)
    box.setSpacing(GAP)
    for before, item in pairwise((None, *items)):
        if isinstance(before, str | Label) and isinstance(item, QWidget | QLayout):
            _name_controls(item, before if isinstance(before, str) else before.text())
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item)
        else:
            box.addWidget(Label(item, wrap=isinstance(box, QVBoxLayout)) if isinstance(item, str) else item)
    return box


def form(*fields: tuple[str, QWidget | QLayout]) -> QFormLayout:
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setHorizontalSpacing(GAP)
    layout.setLabelAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    for name, field in fields:
        _name_controls(field, name)
        layout.addRow(Label(name, wrap=False), field)
    return layout


def _name_controls(item: QWidget | QLayout | None, name: str) -> None:
    """For a screen reader, a field or a list without a name takes that of the label before it."""
    if isinstance(item, QLayout):
        for inner in filter(None, map(item.itemAt, range(item.count()))):
            _name_controls(inner.widget() or inner.layout(), name)
    elif isinstance(item, NAMED_BY_A_LABEL) and not item.accessibleName():
        item.setAccessibleName(name)


def panel(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def padded(layout: QLayout) -> QWidget:
    """The content of a tab."""
    layout.setContentsMargins(0, 8, 0, 0)
    return panel(layout)


def clear(layout: QLayout) -> None:
    """Delete everything in a layout."""
    while layout.count() and (item := layout.takeAt(0)):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)


class Scrolled(QScrollArea):
    """Scrolls only when its content cannot shrink any further."""

    def __init__(self, layout: QLayout) -> None:
        super().__init__()
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        content = _Shrinking()
        content.setLayout(layout)
        self.setWidget(content)
        content.setAutoFillBackground(False)


class _Shrinking(QWidget):
    def heightForWidth(self, width: int) -> int:
        layout = self.layout()
        return layout.minimumHeightForWidth(width) if layout else -1


class Tabs(QTabWidget):
    def hasHeightForWidth(self) -> bool:
        # Where a tab has wrapped text, Qt would scroll the page rather than let charts and tables shrink.
        return False


class Card(QFrame):
    """A framed group with an optional title. Add more to `body`."""

    def __init__(self, title: str = "", *items: Item) -> None:
        super().__init__()
        self.title = Label(role="heading")
        self.body = column(self.title, *items)
        self.setLayout(self.body)
        self.title.show_text(title)


class Folded(QWidget):
    """Settings for experts, hidden until their title is clicked. Add more to `body`."""

    def __init__(self, title: str, *items: Item) -> None:
        super().__init__()
        self.toggle = QToolButton()
        self.toggle.setText(literal(title))
        self.toggle.setProperty("role", "fold")
        self.toggle.setCheckable(True)
        self.toggle.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.body = column(*items)
        self._content = panel(self.body)
        self.setLayout(column(self.toggle, self._content))
        self.toggle.toggled.connect(self._unfold)
        self._unfold(False)

    def _unfold(self, unfolded: bool) -> None:
        self._content.setVisible(unfolded)
        self.toggle.setIcon(QIcon(str(RESOURCES / "icons" / ("down.svg" if unfolded else "right.svg"))))
