import math
import os
import random
import xml.etree.ElementTree as ET
from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from pypdf import PdfReader
from PySide6.QtCore import QSizeF, Qt
from PySide6.QtGui import QColor, QImage

from app.plots import editing, layers
from app.plots.chart import Axis, Chart, Grid
from app.plots.dialog.figure_dialog import FigureDialog
from app.plots.figure import Paper, crowding, suitable_height
from app.plots.geometry.ticks import choose_ticks
from app.plots.theme import TICK_SIZE, Theme
from app.plots.view import ChartView
from app.widgets.page import Page
from app.widgets.theme import THEME
from core.errors import InputError
from core.study.chart_edits import AxisEdit, ChartEdits, LimitLine
from core.study.file import open_study, save_study
from tests.app.plots.gallery import gallery
from tests.app.shell.test_random_walk import usable, use

GALLERY = gallery()
PLACES = np.arange(5.0)
CHART = Chart(Axis("Speed [m/s]"), Axis("Wear [g]"), (layers.Points(PLACES, 10**PLACES),), "Wear")
MARKUP = "<b>a & b</b> $x^2$ (1)"
SVG = "{http://www.w3.org/2000/svg}"


def with_edit(drawing, member, **fields):
    shared = next(each for each in editing.axes_of(drawing) if member in each.members)
    return ChartEdits(axes={shared.key: AxisEdit(**fields)})


def measured_pdf(content):
    """The page in millimetres, the sizes of its text in points, and the text."""
    page, sizes = PdfReader(BytesIO(content), strict=True).pages[0], set()

    def note(text, outer, inner, _, size):
        if text.strip():
            sizes.add(round(size * math.hypot(*outer[:2]) * math.hypot(*inner[:2]), 2))

    text = " ".join(page.extract_text(visitor_text=note).split())
    return [float(side) / 72 * 25.4 for side in (page.mediabox.width, page.mediabox.height)], sizes, text


@pytest.mark.parametrize("name", ["scatter", "rose", "ternary", "heat map", "grid"])
def test_a_file_has_the_size_and_the_font_that_were_asked_for(qapp, name):
    paper = Paper(width=84.5, height=61, font=7)
    size, fonts, _ = measured_pdf(paper.content(paper.sheet(GALLERY[name]), ".pdf", 0))
    assert size == pytest.approx([84.5, 61], abs=0.001) and fonts == {7}
    svg = ET.fromstring(paper.content(paper.sheet(GALLERY[name]), ".svg", 0))
    assert (svg.get("width"), svg.get("height")) == ("84.5mm", "61mm")
    points_a_unit = 84.5 / 25.4 * 72 / float(svg.get("viewBox").split()[2])
    assert {round(float(text.get("font-size")) * points_a_unit, 2) for text in svg.iter(f"{SVG}text")} == {7}
    picture = paper.content(paper.sheet(GALLERY[name]), ".png", 254)
    assert (picture.width(), picture.height(), picture.dotsPerMeterX()) == (845, 610, 10_000)


@pytest.fixture
def view(show, session):
    page, view = Page(session), ChartView()
    page.body.addWidget(view)
    view.show_chart(CHART)
    show(page)
    return view


@pytest.fixture
def dialog(view, qtbot):
    next(action for action in view.menu.actions() if "export" in action.text()).trigger()
    dialog = view.window().findChild(FigureDialog)
    qtbot.waitUntil(lambda: not dialog.preview.picture.isNull())
    return dialog


@pytest.fixture
def enter(qtbot):
    def enter(field, text):
        field.setFocus()
        field.selectAll()
        qtbot.keyClicks(field, text)
        qtbot.keyClick(field, Qt.Key.Key_Return)

    return enter


def test_edits_reach_the_files_the_window_and_the_saved_study(
    dialog, view, session, answers, click, enter, qtbot, tmp_path
):
    THEME.apply(dark=True)
    before, y = dialog.preview.picture, dialog.fields.sides["y"]
    dialog.fields.tabs.setCurrentWidget(y)
    typed = {dialog.across: "90", dialog.up: "70", dialog.font_size: "8", dialog.fields.title: MARKUP, y.high: "5000"}
    for field, text in (typed | dict(zip(y.lines[0], ("300", "=Limit"), strict=True))).items():
        enter(field, text)
    qtbot.keyClick(y.log, Qt.Key.Key_Space)
    qtbot.waitUntil(lambda: dialog.preview.picture != before and "outside" in dialog.messages.text("remark"))
    for _ in range(3):
        answers.files.append(tmp_path / "figure")
        click(dialog.save_button)
        qtbot.waitUntil(lambda: not dialog.saving.busy)
        qtbot.keyClick(dialog.format, Qt.Key.Key_Down)
    size, fonts, text = measured_pdf((tmp_path / "figure.pdf").read_bytes())
    assert size == pytest.approx([90, 70], abs=0.001) and fonts == {8} and "<b>a & b</b> $x^2$" in text
    assert {MARKUP, "=Limit", "10", "1,000"} <= {each.text for each in ET.parse(tmp_path / "figure.svg").iter()}
    picture = QImage(str(tmp_path / "figure.png"))
    assert (picture.width(), picture.dotsPerMeterX(), picture.pixelColor(1, 1)) == (1063, 11811, QColor("white"))
    click(dialog.close_button)
    canvas = view.panels()[0].canvas
    assert 10 ** canvas.y_range[1] == pytest.approx(5000) and editing.CROPPED in canvas.chart.layers
    save_study(session.study, tmp_path / "a.grainfit")
    assert editing.edited(CHART, open_study(tmp_path / "a.grainfit").report.charts).title == MARKUP
    session.history.undo()
    assert not view.panels()[0].canvas.chart.y.log


def test_what_cannot_be_drawn_or_saved_is_explained(dialog, session, answers, click, enter, qtbot, tmp_path):
    x = dialog.fields.sides["x"]

    def refused(words):
        qtbot.waitUntil(lambda: words in dialog.messages.text("problem"))
        assert not dialog.save_button.isEnabled()
        click(dialog.reset_button)

    qtbot.keyClick(x.log, Qt.Key.Key_Space)
    refused("A log axis needs values above 0. 'Speed [m/s]' goes down to 0.")
    for text, words in (("9", "must rise"), ("2 m/s", "not a number"), ("1e-200", "too small")):
        enter(x.low, text)
        refused(words)
    qtbot.waitUntil(dialog.save_button.isEnabled)
    answers.files.append(tmp_path / "gone" / "figure")
    click(dialog.save_button)
    qtbot.waitUntil(lambda: not dialog.saving.busy)
    assert "folder does not exist" in answers.asked[-1]
    click(dialog.close_button)
    assert not session.history.count()
    with pytest.raises(InputError, match="fewer dpi"):
        Paper(width=1000, height=1000, font=9).check_pixels(600)


def test_edits_that_the_data_have_outgrown_hide_nothing():
    with_zero = replace(CHART, layers=(layers.Points(PLACES, PLACES),))
    shown = editing.edited(with_zero, with_edit(CHART, (0, "y"), log=True, low=50, label="Loss"))
    assert shown.y == Axis("Loss")


def test_axes_that_share_their_ticks_change_together():
    grid = GALLERY["grid"]
    assert len({chart.y.limits for chart in editing.edited(grid, with_edit(grid, (3, "y"), high=4)).charts}) == 1
    assert editing.edited(grid, with_edit(grid, (3, "y"), high=4)).charts[0].y.limits[1] == 4
    assert editing.edited(grid, ChartEdits({editing.title_key(grid): "Sweeps"})).title == "Sweeps"
    blank, (a, b, c) = Axis(ticks=False), map(Axis, "abc")
    axes = [(blank, blank), (blank, b), (blank, blank), (a, c), (b, c), (c, blank)]
    corner = Grid(tuple(Chart(x, y, CHART.layers) for x, y in axes), corner=True)
    shown = editing.edited(corner, with_edit(corner, (4, "x"), low=1, high=2, label="B")).charts
    assert [(chart.x.limits, chart.y.limits) for chart in shown] == [
        *[(None, None), (None, (1, 2)), ((1, 2), None)],
        *[(None, None), ((1, 2), None), (None, None)],
    ]
    assert [shown[1].y.label, shown[2].x.label, shown[4].x.label] == ["B", "", "B"]


@pytest.mark.parametrize("name", GALLERY)
def test_every_kind_of_chart_takes_every_edit_that_it_offers(qapp, name):
    drawing, edit = GALLERY[name], AxisEdit(label="Own", high=0.9, log=True, lines=(LimitLine(0.5, "Most"),))
    axes = editing.axes_of(drawing)
    paper = Paper(width=160, height=suitable_height(drawing, 160, 9), font=9)
    sheet = paper.sheet(editing.edited(drawing, ChartEdits(axes={each.key: edit for each in axes})))
    texts = {each.text for each in ET.fromstring(paper.content(sheet, ".svg", 0)).iter()}
    assert ("Own" in texts, "Most" in texts) == (bool(axes), any(each.has_range for each in axes))
    assert not crowding(sheet)


@pytest.mark.parametrize("name", list(GALLERY) if "GRAINFIT_WALKS" in os.environ else ["histogram"])
def test_nothing_typed_into_the_dialog_raises(view, qtbot, name):
    view.show_chart(GALLERY[name])
    view.menu.edit()
    dialog, rng = view.window().findChild(FigureDialog), random.Random(name)
    qtbot.keyClicks(dialog.fields.title, "Own")
    for _ in range(25):
        use(qtbot, rng.choice([each for each in usable(dialog) if each.parent() is not dialog]), rng)
        paper = replace(dialog.paper, width=rng.choice([20, 160]), font=rng.choice([8, 48]))
        assert paper.content(paper.sheet(editing.edited(view.drawing, dialog.fields.edits)), ".svg", 0)
    edits = dialog.fields.edits
    dialog.close()
    assert view.kept.edits == edits != ChartEdits() and not view.grab().isNull()


def test_counts_have_whole_ticks(qapp):
    rng = np.random.default_rng(0)
    for most, length, log in zip(rng.integers(2, 30, 200), rng.uniform(80, 1500, 200), [0, 1] * 100, strict=True):
        limits = np.log10([0.9, most + 0.1]) if log else (0.9, most + 0.1)
        ticks = choose_ticks(Axis(counts=True, log=log), limits, length, QSizeF(), Theme(), upright=False)
        values = 10 ** np.array(ticks.values) if log else ticks.values
        assert len(values) and values == pytest.approx([int(label) for label in ticks.labels])
    sheet = Paper(width=100, height=200, font=8).sheet(replace(CHART, layers=(layers.Histogram(np.r_[1.0, 1, 2]),)))
    sheet.reveal()
    assert sheet.panels[0].ticks[1].labels == ["0", "1", "2"]


def test_numbers_never_touch_on_a_short_axis(qapp):
    rng = np.random.default_rng(0)
    for low, span, length in rng.uniform([-1, 0.01, 25], [1, 3, 120], (300, 3)):
        ticks = choose_ticks(Axis(), (low, low + span), length, QSizeF(), Theme(), upright=False)
        gap = np.diff(ticks.values).min(initial=np.inf) * length / span
        assert gap > max(Theme().width(label, TICK_SIZE) for label in ticks.labels)


@pytest.mark.parametrize("upright", [False, True])
def test_forty_long_names_never_touch(qapp, upright):
    axis = Axis(categories=tuple(f"Coefficient of rolling friction against wall {number}" for number in range(40)))
    for length in range(100, 6000, 45):
        ticks = choose_ticks(axis, (-0.5, 39.5), length, QSizeF(200, 100), Theme(), upright)
        gap = np.diff(ticks.values).min() * length / 40
        if upright or ticks.slant:
            assert gap * math.sin(math.radians(ticks.slant or 90)) >= TICK_SIZE
        else:
            assert gap > max(Theme().width(label, TICK_SIZE) for label in ticks.labels)
        assert ticks.thinned == (length < 40 * TICK_SIZE)
