"""Using whatever is in view, at random."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QGraphicsView,
    QLineEdit,
    QPlainTextEdit,
    QTabBar,
    QWidget,
)

KEYED = (QComboBox, QAbstractSpinBox, QAbstractSlider)
CHART_KEYS = (Qt.Key.Key_Right, Qt.Key.Key_Up, Qt.Key.Key_End, Qt.Key.Key_PageDown, Qt.Key.Key_Plus)
TEXTS = ("", "0", "-1", "0.5", "3", "1e99", "2,5", "<b>", "=1+1", "größe", "nan")


def usable(area):
    kinds = (QAbstractButton, QAbstractItemView, QGraphicsView, QLineEdit, QPlainTextEdit, QTabBar, *KEYED)
    found = [widget for widget in area.findChildren(QWidget) if isinstance(widget, kinds) and widget.isVisible()]
    return [widget for widget in found if widget.isEnabled() and widget.window() is area.window()]


def use(qtbot, widget, rng):
    if isinstance(widget, KEYED):
        qtbot.keyClick(widget, rng.choice([Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_End]))
    elif isinstance(widget, QLineEdit):
        type_in(qtbot, widget, rng)
    elif isinstance(widget, QAbstractButton):
        if menu := hasattr(widget, "menu") and widget.menu():
            choose_from(menu, rng)
        else:
            widget.click()
    else:
        area = widget if isinstance(widget, QTabBar) else widget.viewport()
        place = QPoint(int(area.width() * rng.random()), int(area.height() * rng.random() ** 2))
        qtbot.mouseClick(area, Qt.MouseButton.LeftButton, pos=place)
        if isinstance(widget, QAbstractItemView):
            qtbot.keyClick(widget, Qt.Key.Key_F2)
            for editor in [each for each in widget.findChildren(QLineEdit) if each.isVisible()][: rng.randrange(2)]:
                type_in(qtbot, editor, rng)
        elif isinstance(widget, QGraphicsView):
            for key in (*rng.choices(CHART_KEYS, k=3), Qt.Key.Key_Return):
                qtbot.keyClick(widget, key)
            widget.menu.close()
            choose_from(widget.menu, rng)


def type_in(qtbot, field, rng):
    field.selectAll()
    field.insert(rng.choice(TEXTS))
    qtbot.keyClick(field, Qt.Key.Key_Return)


def choose_from(menu, rng):
    menu.aboutToShow.emit()
    if actions := [each for each in menu.actions() if each.text() and each.isEnabled() and each.isVisible()]:
        rng.choice(actions).trigger()
