"""The order in which Tab visits controls: as they are laid out, where Qt would go by when they were made."""

from collections.abc import Iterable, Iterator
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QGridLayout, QLayout, QScrollArea, QTabWidget, QWidget


def tab_stops(widget: QWidget) -> Iterator[QWidget]:
    """The controls in view inside a widget, disabled ones too."""
    for child in _in_reading_order(widget):
        if child.focusPolicy().value & Qt.FocusPolicy.TabFocus.value and not child.focusProxy():
            yield child
        else:
            yield from tab_stops(child)


def focus_next(window: QWidget, forwards: bool) -> bool:
    """Move on from the control that has the focus, if one has."""
    stops, current = list(tab_stops(window)), window.focusWidget()
    if current not in stops:
        return False
    place = stops.index(current)
    others = stops[place + 1 :] + stops[:place]
    return focus_first(others if forwards else reversed(others), forwards)


def focus_first(stops: Iterable[QWidget], forwards: bool) -> bool:
    """Give the focus to the first that is enabled, if any, and scroll it into view."""
    stop = next(filter(QWidget.isEnabled, stops), None)
    if stop is None:
        return False
    stop.setFocus(Qt.FocusReason.TabFocusReason if forwards else Qt.FocusReason.BacktabFocusReason)
    for area in stop.window().findChildren(QScrollArea):
        if area.isAncestorOf(stop):
            area.ensureWidgetVisible(stop)
    return True


def _in_reading_order(widget: QWidget) -> list[QWidget]:
    children = [each for each in widget.children() if isinstance(each, QWidget)]
    children = [each for each in children if each.isVisible() and not each.isWindow()]
    if isinstance(widget, QTabWidget):
        return sorted(children, key=lambda each: (each.isAncestorOf(widget.currentWidget()), each.x()))
    layout = widget.layout()
    return sorted(children, key=lambda each: (_place(layout, each) if layout else [], each.y(), each.x()))


def _place(layout: QLayout, widget: QWidget) -> list[int]:
    """The way to a widget through nested layouts. Empty if they do not hold it."""
    if layout.indexOf(widget) >= 0:
        return _cell(layout, layout.indexOf(widget))
    for inner in layout.children():
        if isinstance(inner, QLayout) and (rest := _place(inner, widget)):
            return _cell(layout, layout.indexOf(inner)) + rest
    return []


def _cell(layout: QLayout, index: int) -> list[int]:
    if isinstance(layout, QGridLayout | QFormLayout):
        position: Any = layout.getItemPosition(index)
        return [position[0], index]
    return [index]
