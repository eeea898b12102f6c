"""Buttons and fields. Their callbacks fire for what the user does, never for a value that the program sets."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QCheckBox,
    QComboBox,
    QLineEdit,
    QPushButton,
    QSpinBox,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
)

from app.widgets.text import literal, tooltip


def button(
    text: str, on_click: Callable[[], object], role: Literal["plain", "primary", "link"] = "plain", tip: str = ""
) -> QPushButton:
    widget = QPushButton(literal(text))
    widget.setProperty("role", role)
    widget.setToolTip(tooltip(tip))
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.setAutoDefault(True)
    widget.clicked.connect(lambda: on_click())
    if role == "link":
        widget.setCursor(Qt.CursorShape.PointingHandCursor)
    return widget


def check_box(text: str, on_change: Callable[[bool], object], tip: str = "") -> QCheckBox:
    widget = QCheckBox(literal(text))
    widget.setToolTip(tooltip(tip))
    widget.clicked.connect(lambda: on_change(widget.isChecked()))
    return widget


def finish_typing() -> None:
    """A field hands over its text only when it loses the focus, and a click on a button does not take that."""
    if isinstance(field := QApplication.focusWidget(), QLineEdit | QAbstractSpinBox):
        field.clearFocus()


class Choice(QComboBox):
    """A drop-down list. Options are texts, or a mapping from each value to its text."""

    def __init__(
        self, options: Mapping[Any, str] | Iterable[str] = (), on_change: Callable[[Any], object] | None = None
    ) -> None:
        super().__init__()
        self._values: list[Any] = []
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setMinimumWidth(80)
        self.setMaximumWidth(320)
        self.setMaxVisibleItems(20)
        self.set_options(options)
        if on_change:
            self.currentIndexChanged.connect(lambda: on_change(self.value()))

    def set_options(self, options: Mapping[Any, str] | Iterable[str]) -> None:
        """The chosen value stays chosen if it is still on offer."""
        texts = options if isinstance(options, Mapping) else {text: text for text in options}
        chosen, self._values = self.value(), list(texts)
        with QSignalBlocker(self):
            self.clear()
            self.addItems(list(texts.values()))
        self.set_value(chosen)

    def value(self) -> Any:
        return self._values[self.currentIndex()] if self._values else None

    def set_value(self, value: Any) -> None:
        if value in self._values:
            with QSignalBlocker(self):
                self.setCurrentIndex(self._values.index(value))

    def paintEvent(self, _: QPaintEvent) -> None:
        # As Qt paints it, but that a text which does not fit loses its middle.
        option: Any = QStyleOptionComboBox()
        self.initStyleOption(option)
        control = QStyle.ComplexControl.CC_ComboBox
        room = self.style().subControlRect(control, option, QStyle.SubControl.SC_ComboBoxEditField, self).width()
        option.currentText = self.fontMetrics().elidedText(self.currentText(), Qt.TextElideMode.ElideMiddle, room)
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(control, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def wheelEvent(self, event: QWheelEvent) -> None:
        # Scrolling a page must not change a setting that passes under the pointer.
        event.ignore()


class WholeNumber(QSpinBox):
    def __init__(self, low: int, high: int, on_change: Callable[[int], object] | None = None, suffix: str = "") -> None:
        super().__init__()
        self.setRange(low, high)
        self.setSuffix(suffix)
        self.setMaximumWidth(140)
        self.setKeyboardTracking(False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        if on_change:
            self.valueChanged.connect(lambda: on_change(self.value()))

    def set_value(self, value: int) -> None:
        # Setting the same value again would wipe out what is being typed.
        if value != self.value():
            with QSignalBlocker(self):
                self.setValue(value)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
