"""One input, and forty with long names in other scripts, on a small screen."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea

from app.report import surrogate, use
from app.report.blocks import Figure, Heading, Table
from app.surrogate.clean.data_views import CORRELATIONS
from app.surrogate.workspace import CLEAN, EVALUATE, MODELS, USE
from core.granular.packing import SizeClass, Vessel
from core.study.modelling_steps import explain
from core.study.study import Study
from core.workers.tasks import Runner
from tests.app.headlines import OVERLONG_NAMES
from tests.app.plots.mouse import click_at
from tests.app.report.chapters import printed
from tests.app.shell.test_small_window import SMALL, faults
from tests.core.prediction.beds import fitted

STEMS = (
    "Коэффициент трения скольжения между частицами и стенкой смесителя",
    "颗粒与混合器壁之间的滑动摩擦系数以及在高湿度条件下测量的滚动阻力系数",
)
INPUTS = [f"{STEMS[place % 2]} {place}" for place in range(40)]
PACKING = "Packing fraction насыпного слоя после виброуплотнения в цилиндрическом сосуде"
ENERGY = "Ειδική κατανάλωση ενέργειας του αναμικτήρα ανά τόνο τελικού προϊόντος [kWh/t]"
OVERLONG_NAMES.update((PACKING, ENERGY.removesuffix(" [kWh/t]")))


@pytest.fixture(scope="module")
def wide():
    *x, noise = np.random.default_rng(0).uniform(size=(41, 200))
    targets = {PACKING: 0.55 + 0.05 * x[30] + 0.02 * x[7] + 0.002 * noise, ENERGY: 900 + 90 * x[30] + 50 * noise}
    modelling = explain(fitted(dict(zip(INPUTS, x, strict=True)) | targets, tuple(targets)), Runner())
    vessel = Vessel("box", 200, 250, 300, density=2500, classes=(SizeClass(2.7, 30), SizeClass(3, 70)))
    return Study.of(modelling=replace(modelling, use=replace(modelling.use, vessel=vessel)))


@pytest.fixture(scope="module")
def narrow():
    x = np.linspace(0, 1, 30)
    return Study.of(modelling=explain(fitted({"x": x, "y": 2 * x + 0.01 * np.sin(90 * x)}, ("y",)), Runner()))


@pytest.fixture
def open_small(window, session, settle):
    def open_small(study, step):
        window.resize(*SMALL)
        if session.study is not study:
            session.load(study)
        workspace = window.show_workspace("surrogate")
        workspace.go_to(step)
        settle()
        return workspace.current_page

    return open_small


@pytest.mark.parametrize("step", range(MODELS, USE + 1))
def test_every_page_fits_without_scrolling(wide, step, open_small, window, settle, qapp):
    page = open_small(wide, step)
    if step == EVALUATE:
        page.pickers.targets.setCurrentIndex(1)
    for tab in range(page.tabs.count()) if step >= EVALUATE else [None]:
        if tab is not None:
            page.tabs.setCurrentIndex(tab)
        settle()
        qapp.processEvents()
        assert not list(faults(window))
        assert page.findChild(QScrollArea).verticalScrollBar().maximum() == 0
        if step == USE and page.tabs.currentWidget() is page.vessel:
            assert "fill the vessel" in page.headline.text()
            assert page.vessel.sizes.horizontalScrollBar().maximum() == 0


def test_a_taller_window_names_more_inputs(wide, open_small, window, qtbot):
    page = open_small(wide, EVALUATE)
    page.tabs.setCurrentWidget(page.importance)
    view = page.importance.views[0]
    assert view.drawing.y.categories[:2] == (INPUTS[30], INPUTS[7]) and len(view.drawing.y.categories) < 10
    assert view.verticalScrollBar().maximum() == 0
    window.resize(1366, 800)
    qtbot.waitUntil(lambda: len(view.drawing.y.categories) > 15)


def test_the_profiler_starts_with_the_strongest_of_many_inputs(wide, open_small, session, qtbot):
    profiler = open_small(wide, USE).profile.profiler
    qtbot.waitUntil(lambda: profiler.view.drawing is not None)
    qtbot.waitUntil(lambda: min(INPUTS, key=lambda name: profiler.fields[name].y()) == INPUTS[30])
    before = dict(profiler.point)
    click_at(profiler.view, 0.2, 0.58, chart=0)
    moved = {name: value for name, value in session.study.modelling.use.point.items() if value != before[name]}
    assert moved == pytest.approx({INPUTS[30]: 0.2}, abs=0.02)


def test_the_report_draws_each_targets_strongest_inputs(wide):
    *curves, _ = (block for block in printed(use.chapter(wide)) if isinstance(block, Figure))
    assert [(len(each.drawing.charts), each.drawing.charts[0].x.label) for each in curves] == [(8, INPUTS[30])] * 2


def test_the_report_lists_only_the_inputs_that_typed_rows_change(wide):
    modelling = replace(wide.modelling, use=replace(wide.modelling.use, typed_rows=({}, {INPUTS[5]: 0.25})))
    table = [block for block in printed(use.chapter(Study.of(modelling=modelling))) if isinstance(block, Table)][-1]
    assert table.headers[:3] == ["Row", INPUTS[5], f"{PACKING} predicted"] and table.rows[1][1] == "0.25"


def test_one_input_is_not_ranked(narrow, open_small):
    page = open_small(narrow, EVALUATE)
    assert not page.tabs.isTabVisible(page.tabs.indexOf(page.importance))
    page.tabs.setCurrentWidget(page.effects)
    assert [view.drawing.x.label for view in page.effects.views if view.isVisible()] == ["x"]
    headings = [block.text for block in printed(surrogate.chapter(narrow)) if isinstance(block, Heading)]
    assert "What matters" not in headings and "How each input acts" in headings


@pytest.fixture(scope="module")
def many():
    """Target i follows input i + 3, but the last two follow nothing."""
    random = np.random.default_rng(0)
    x = random.uniform(size=(18, 50))
    targets = {f"y{i} [%]": 50 + 20 * x[i + 3] * (i < 3) + random.normal(size=50) / 9 for i in range(5)}
    inputs = {f"x{place}": values for place, values in enumerate(x)}
    return Study.of(modelling=explain(fitted(inputs | targets, tuple(targets)), Runner()))


def test_of_many_targets_the_profiler_charts_the_chosen_one_and_the_report_follows(many, open_small, session, qtbot):
    page = open_small(many, USE)
    profiler = page.profile.profiler
    qtbot.waitUntil(lambda: profiler.view.drawing is not None)
    assert page.messages.text("poor") == "Do not rely on predictions of y3 and y4: even the best model is poor."
    qtbot.keyClick(profiler.target, Qt.Key.Key_Down)
    charts = profiler.view.drawing.charts
    assert charts[0].x.label == "x4" and [chart.y.label for chart in charts] == ["y1 [%]"] * 18
    assert profiler.readouts[0][0].text() == profiler.listed[1].text() != profiler.listed[3].text()
    click_at(profiler.view, 0.2, 60, chart=0)
    qtbot.waitUntil(lambda: float(profiler.listed[1].text().split()[0]) == pytest.approx(54, abs=0.5))
    assert session.study.report.shown.response == "y1 [%]"


def test_targets_are_offered_with_their_verdicts_and_errors_are_in_points(many, open_small, qtbot):
    page = open_small(many, EVALUATE)
    assert [page.pickers.targets.itemText(place) for place in (0, 4)] == ["y0 [%] (good)", "y4 [%] (poor)"]
    qtbot.waitUntil(lambda: page.accuracy.views[1].drawing is not None)
    residuals = page.accuracy.views[1].drawing
    assert (residuals.x.label, residuals.y.label) == ("Predicted y0 [%]", "Actual − predicted [points]")


def test_a_wide_correlation_map_starts_with_the_strongest_ties(many, open_small, qtbot):
    views = open_small(many, CLEAN).views
    views.tabs.setCurrentIndex(CORRELATIONS)
    qtbot.waitUntil(lambda: views.view.drawing is not None)
    names = views.view.drawing.x.categories
    assert len(names) == 8 and names[-1] == "y0"
    click_at(views.view, names.index("x3"), 7)
    assert (views.view.drawing.charts[0].x.label, views.view.drawing.charts[0].y.label) == ("x3", "y0 [%]")
