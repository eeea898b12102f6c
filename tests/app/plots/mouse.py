"""The mouse on a chart, in the chart's own units."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

LEFT, NONE = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def pixel_of(view, x, y, chart=0):
    """Where a point lies in the viewport."""
    panel = view.sheet.panels[chart]
    place = panel.mapToScene(QPointF(float(panel.canvas.x(x)), float(panel.canvas.y(y))))
    return view.viewportTransform().map(place)


def click_at(view, x, y, chart=0, modifier=NONE):
    QTest.mouseClick(view.viewport(), LEFT, modifier, pixel_of(view, x, y, chart).toPoint())


def drag(view, start, end, chart=0, release=True):
    first, last = (pixel_of(view, *place, chart).toPoint() for place in (start, end))
    QTest.mouseMove(view.viewport(), first)
    QApplication.processEvents()
    QTest.mousePress(view.viewport(), LEFT, NONE, first)
    for place in ((first + last) / 2, last):
        QTest.mouseMove(view.viewport(), place)
    if release:
        QTest.mouseRelease(view.viewport(), LEFT, NONE, last)
