import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication, QToolTip

from app.plots import layers
from app.plots.chart import Axis, Chart, Grid
from app.plots.view import ChartView
from tests.app.plots.gallery import gallery
from tests.app.plots.mouse import pixel_of

Key = Qt.Key
# The middle three share an x.
POINTS = Chart(
    Axis("x"), Axis("y"), (layers.Points(np.array([2, 0, 1, 1, 1]), np.array([5, 1, 0, 2, 9]), rows=np.arange(5)),)
)


@pytest.fixture
def view(show):
    view = show(ChartView())
    view.show_chart(POINTS)
    view.setFocus()
    return view


@pytest.fixture
def press(qtbot, view):
    def press(*keys):
        for key in keys:
            qtbot.keyClick(view, key)
        return QToolTip.text()

    return press


def test_the_arrows_visit_every_point_and_show_its_values(press):
    assert press(Key.Key_Right).endswith(">Row 2<br>x: 0<br>y: 1</qt>")
    press(Key.Key_Right, Key.Key_Up, Key.Key_Up)
    steps = {"Row 4": Key.Key_Down, "Row 3": Key.Key_Down, "Row 1": Key.Key_Right, "Row 2": Key.Key_Home}
    for row, key in steps.items():
        assert row in press(key)
    assert "Row 2" in press(Key.Key_Left)


def test_enter_picks_and_shift_adds(view, press, qtbot):
    picked = []
    view.selected.connect(lambda rows: picked.append(rows.tolist()))
    press(Key.Key_Home, Key.Key_Return, Key.Key_End)
    qtbot.keyClick(view, Key.Key_Space, Qt.KeyboardModifier.ShiftModifier)
    press(Key.Key_Escape)
    assert picked == [[1], [0, 1], []]


def test_the_ring_is_drawn_round_the_point_until_escape(view, press):
    def ring_colour():
        return view.viewport().grab().toImage().pixelColor(pixel_of(view, 2, 5).toPoint() - QPoint(8, 0)).lightness()

    press(Key.Key_End)
    assert ring_colour() < 150
    press(Key.Key_Escape)
    assert ring_colour() > 220


def test_page_down_scrolls_through_a_grid(view, press, qtbot):
    view.show_chart(Grid((POINTS,) * 40, columns=2))
    press(*[Key.Key_PageDown] * 50)
    with qtbot.waitSignal(view.clicked) as click:
        press(Key.Key_Space)
    assert click.args == pytest.approx([39, 0, 1], abs=1e-9)
    assert view.viewport().rect().contains(pixel_of(view, 0, 1, 39).toPoint())


def test_zooming_keeps_the_ringed_point_in_view(view, press):
    press(Key.Key_End, *[Key.Key_Plus] * 5)
    low, high = view.sheet.panels[0].canvas.x_range
    assert 1.5 < low < 2 < high


@pytest.mark.parametrize("name", gallery())
def test_every_kind_of_chart_has_values_to_step_through(view, press, name):
    view.show_chart(gallery()[name])
    first, last = press(Key.Key_Home), press(Key.Key_End)
    assert first and last and first != last


def test_the_menu_key_opens_the_menu(view):
    QApplication.sendEvent(view, QContextMenuEvent(QContextMenuEvent.Reason.Keyboard, QPoint(5, 5), QPoint(5, 5)))
    assert view.menu.isVisible()
    view.menu.close()
