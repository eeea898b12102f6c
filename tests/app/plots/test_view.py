import csv
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication, QHelpEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QToolTip

from app.plots import layers
from app.plots.chart import Axis, Chart, Grid
from app.plots.view import ChartView
from app.widgets.theme import THEME
from tests.app.plots.gallery import gallery, network
from tests.app.plots.mouse import click_at, drag, pixel_of

PLACES = np.arange(5.0)
SCATTER = Chart(
    Axis("<b>speed</b> [m/s]"), Axis("=1+1"), (layers.Points(PLACES, PLACES**2, rows=np.arange(10, 15), size=12),)
)


@pytest.fixture
def view(show):
    view = show(ChartView())
    view.resize(600, 400)
    view.show_chart(SCATTER)
    view.selections = []
    view.selected.connect(lambda rows: view.selections.append(rows.tolist()))
    return view


def colour_at(view, x, y):
    return view.viewport().grab().toImage().pixelColor(pixel_of(view, x, y).toPoint())


def hover(qtbot, view, x, y):
    for place in (QPoint(1, 1), pixel_of(view, x, y).toPoint()):
        qtbot.mouseMove(view.viewport(), place)
    return QToolTip.text()


def test_clicks_and_brushes_select_rows(view, qtbot):
    click_at(view, 2, 4)
    click_at(view, 4, 16, modifier=Qt.KeyboardModifier.ControlModifier)
    click_at(view, 2, 4, modifier=Qt.KeyboardModifier.ControlModifier)
    click_at(view, 1, 12)
    drag(view, (3.5, 10), (0.5, 0.5))
    qtbot.keyClick(view, Qt.Key.Key_Escape)
    assert view.selections == [[12], [12, 14], [14], [], [11, 12, 13], []]


def test_a_histograms_bar_selects_its_rows(view):
    values = np.array([0, 0.5, 3.5, np.nan, 4])
    view.show_chart(replace(SCATTER, layers=(layers.Histogram(values, rows=np.arange(5)),)))
    click_at(view, 3.6, 1)
    assert view.selections == [[2, 4]]


def test_points_are_drawn_where_they_belong_in_either_theme_and_can_be_highlighted(view):
    assert (colour_at(view, 3, 9).name(), colour_at(view, 0.7, 12.3).name()) == ("#0072b2", "#ffffff")
    THEME.apply(dark=True)
    assert (colour_at(view, 3, 9).name(), colour_at(view, 0.7, 12.3).name()) == ("#56b4e9", THEME.colours.surface)
    view.highlight([13])
    assert colour_at(view, 3, 9).name() != colour_at(view, 2, 4).name() and not view.selections


@pytest.mark.parametrize(
    ("name", "place", "text"),
    [
        ("bars", (1, 2), "sliding friction<br>Importance: 3"),
        ("heat map", (3, 3), "μ &lt;b&gt;rolling&lt;/b&gt;<br>1.00"),
        ("curve", (0.5, 0.25), "Time [s]: 0.25<br>Model: 0.15 to 0.35"),
        ("contours", (0.95, 0.85), "Outside the data"),
        ("rose", (-1, -1.05), "40° to 50°"),
        ("boxes", (0, 0), "Median"),
        ("log", (100, 1e-6), "Rows: 100<br>RMSE: 1e-06"),
        ("network", (4.5, 4), "Weight"),
    ],
)
def test_hovering_gives_the_values(view, qtbot, name, place, text):
    view.show_chart(gallery()[name])
    assert text in hover(qtbot, view, *place)


def test_hovering_names_the_row_and_keeps_text_as_text(view, qtbot):
    assert hover(qtbot, view, 2, 4).endswith(">Row 13<br>&lt;b&gt;speed&lt;/b&gt; [m/s]: 2<br>=1+1: 4</qt>")


def test_the_values_stay_while_the_pointer_rests(view, qtbot):
    hover(qtbot, view, 2, 4)
    view.scene().helpEvent = lambda _: pytest.fail("The scene was asked for its own tooltip")
    place = pixel_of(view, 2, 4).toPoint()
    QApplication.sendEvent(view.viewport(), QHelpEvent(QHelpEvent.Type.ToolTip, place, view.mapToGlobal(place)))
    assert "Row 13" in QToolTip.text()


def test_zoom_needs_ctrl_lasts_through_new_frames_and_can_be_undone(view, qtbot):
    def width():
        return np.ptp(view.sheet.panels[0].canvas.x_range)

    def wheel(modifier):
        place, nothing = pixel_of(view, 10, 10), Qt.MouseButton.NoButton
        event = QWheelEvent(
            place, place, QPoint(), QPoint(0, 360), nothing, modifier, Qt.ScrollPhase.NoScrollPhase, False
        )
        QApplication.sendEvent(view.viewport(), event)

    view.show_chart(network(400))
    whole = width()
    wheel(Qt.KeyboardModifier.NoModifier)
    assert width() == whole
    wheel(Qt.KeyboardModifier.ControlModifier)
    view.show_chart(network(400, seed=1))
    assert width() == pytest.approx(whole / 2, rel=0.1)
    left = view.sheet.panels[0].canvas.x_range[0]
    drag(view, (10, 10), (12, 10))
    assert view.sheet.panels[0].canvas.x_range[0] == pytest.approx(left - 2, abs=0.1)
    corner = pixel_of(view, 11, 11) - pixel_of(view, 10, 10)
    assert corner.x() == pytest.approx(-corner.y(), rel=0.01)
    view.setFocus()
    qtbot.keyClick(view, Qt.Key.Key_0)
    assert width() == pytest.approx(whole, rel=0.02)


def test_a_rectangle_can_be_moved_and_resized(view):
    moves = []
    view.rectangle_moved.connect(lambda *edges: moves.append(edges))
    chart = network(400)
    view.show_chart(replace(chart, layers=(*chart.layers, layers.Rectangle(4, 4, 10, 10, movable=True))))
    view.grab()
    drag(view, (7, 7), (10, 9))
    drag(view, (13, 12), (17, 17))
    assert np.array(moves) == pytest.approx(np.array([(7, 6, 13, 12), (7, 6, 17, 17)]), abs=0.2)


def test_a_long_grid_scrolls_and_makes_only_the_charts_in_view(view, qtbot):
    view.show_chart(Grid((SCATTER,) * 40, columns=2))
    assert len(view.sheet.panels) <= 6
    view.verticalScrollBar().setValue(view.verticalScrollBar().maximum())
    with qtbot.waitSignal(view.clicked) as click:
        click_at(view, 1, 8, chart=39)
    assert click.args == pytest.approx([39, 1, 8], abs=0.2)
    view.show_chart(SCATTER)
    assert not view.verticalScrollBar().isVisible() and colour_at(view, 3, 9).name() == "#0072b2"


def test_axes_that_were_hidden_come_back_in_their_place(view):
    before = view.viewport().grab().toImage()
    view.show_chart(Grid((replace(SCATTER, y=Axis(ticks=False)),) * 2))
    view.show_chart(None)
    view.show_chart(SCATTER)
    assert view.viewport().grab().toImage() == before


def test_the_menu_saves_the_numbers_or_says_why_not(view, qtbot, answers, tmp_path):
    for folder in (tmp_path, tmp_path / "gone"):
        answers.files.append(folder / "chart")
        next(action for action in view.menu.actions() if "CSV" in action.text()).trigger()
        qtbot.waitUntil(lambda: not view.menu.saving.busy)
    rows = list(csv.reader((tmp_path / "chart.csv").read_text().splitlines()))
    assert (rows[0], rows[3]) == (["row", "<b>speed</b> [m/s]", "'=1+1"], ["13", "2", "4"])
    assert ["folder does not exist" in question for question in answers.asked] == [True]


def test_ctrl_c_copies_the_picture(view, qtbot):
    view.setFocus()
    qtbot.keyClick(view, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert QGuiApplication.clipboard().image().size() == view.contentsRect().size() * 3
    QGuiApplication.clipboard().clear()


@pytest.mark.parametrize("key", [Qt.Key.Key_Space, Qt.Key.Key_Return])
def test_the_menu_opens_from_the_keyboard(view, qtbot, key):
    qtbot.keyClick(view, key)
    assert view.menu.isVisible()
    view.menu.close()
