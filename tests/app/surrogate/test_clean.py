import numpy as np
import pytest
from PySide6.QtCore import Qt

from app.surrogate.clean import page as clean
from app.surrogate.clean.data_views import CORRELATIONS, HISTOGRAMS, SCATTER
from app.surrogate.clean.page import CleanPage
from core.models.preprocessing import Preprocessing
from core.tables.roles.guessing import guess_choices
from tests.app.plots.mouse import click_at, drag
from tests.core.tables.support import hypercube, table_of

FAULTY = 7


@pytest.fixture
def page(session, show, settle, monkeypatch, request):
    if "residual" not in request.node.name:
        monkeypatch.setattr(clean, "out_of_fold_residuals", lambda dataset, runner: 0 * dataset.y)
    random = np.random.default_rng(0)
    a, b = hypercube(random, 40, 2)
    y = 5 + 3 * a + b + 0.02 * random.normal(size=40)
    # Well inside the range of the others, so that only a model can find it.
    y[FAULTY] += 1.2 if y[FAULTY] < 7 else -1.2
    table = table_of(a=a, b=b - 0.5, mass=y)
    session.edit_modelling("Open", table=table, choices=guess_choices(table))
    page = show(CleanPage(session))
    settle()
    return page


def excluded(page):
    return sorted(row for exclusion in page.session.modelling.choices.exclusions for row in exclusion.rows)


def test_a_large_residual_is_flagged_and_excluded_only_on_request(page, click, settle, session):
    assert page.headline.text() == "All 40 rows will be used. 1 looks unusual."
    click(page.findings.shown[0].buttons[0])
    assert page.table.selected_rows() == page.views.view.highlighted.tolist() == [FAULTY]
    click(page.exclude_button)
    settle()
    assert np.flatnonzero(page.session.modelling.dataset("mass").hard).tolist() == [FAULTY]
    assert page.ledger.shown[0].label.text() == "Excluded: far from what the other rows predict: 1 row (8)"
    session.history.undo()
    settle()
    assert page.headline.text().startswith("All 40 rows")


def test_rows_are_excluded_by_click_brush_and_rule(page, click, settle, qtbot):
    dataset, view = page.review.dataset, page.views.view
    a, y = dataset.x[:, 0], dataset.y
    page.views.tabs.setCurrentIndex(SCATTER)
    click_at(view, a[3], y[3])
    qtbot.keyClick(page.table, Qt.Key.Key_Delete)
    settle()
    assert excluded(page) == [3] and not page.session.modelling.choices.exclusions[0].hard
    click(page.restore_button)
    settle()
    drag(view, (0.25, y.min()), (0.5, y.max()))
    assert page.table.selected_rows() == np.flatnonzero((a > 0.25) & (a < 0.5)).tolist()
    qtbot.keyClicks(page.rule.value, "8,0")
    click(page.rule.apply_button)
    click(page.exclude_button)
    settle()
    assert excluded(page) == np.flatnonzero(y > 8).tolist()
    assert page.session.modelling.choices.exclusions[0].reason == "'mass' is above 8,0"


def test_excluding_everything_can_be_taken_back(page, click, settle, qtbot):
    qtbot.keyClick(page.table, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    click(page.exclude_button)
    settle()
    click(page.messages.shown["problem"].buttons[0])
    settle()
    assert excluded(page) == [] and page.content.isVisible()


def test_histograms_pick_rows_and_a_correlation_opens_its_scatter_plot(page):
    page.views.tabs.setCurrentIndex(HISTOGRAMS)
    click_at(page.views.view, 7.1, 1)
    assert np.abs(page.review.dataset.y[page.table.selected_rows()] - 7.1).max() < 1
    page.views.tabs.setCurrentIndex(CORRELATIONS)
    click_at(page.views.view, 0, 1)
    (chart,) = page.views.view.drawing.charts
    assert (chart.x.label, chart.y.label) == ("a", "b")


def test_derived_columns(page, click, settle, qtbot):
    formulae = page.formulae
    page.side.setCurrentIndex(2)
    qtbot.keyClicks(formulae.formula, "a * c")
    click(formulae.add_button)
    assert "'c' in the formula" in formulae.problem.text("formula")
    qtbot.keyClick(formulae.formula, Qt.Key.Key_Backspace)
    qtbot.keyClicks(formulae.formula, "b")
    click(formulae.add_button)
    assert page.session.modelling.dataset("mass").derived == ("x0 * x1",)
    settle()
    click(formulae.added.shown["a * b"].buttons[0])
    assert page.session.modelling.choices.inputs == ("a", "b")


def test_expert_settings(page, settle, qtbot):
    expert = page.preparation
    page.side.setCurrentIndex(3)
    for control in (expert.scaling, expert.imputation, expert.pca):
        qtbot.keyClick(control, Qt.Key.Key_Down)
    qtbot.keyClick(expert.keep, Qt.Key.Key_Up)
    for row in range(3):
        expert.logs.setCurrentIndex(expert.logs.source.index(row, 0))
        qtbot.keyClick(expert.logs, Qt.Key.Key_Space)
    assert page.session.modelling.settings.preprocessing == Preprocessing(
        "standard", "mean", log_target=True, pca_variance=0.8, keep_features=1
    )
    assert page.session.modelling.choices.logs == {"a": True}
    assert "only values above 0" in expert.messages.text("log")
    qtbot.keyClicks(expert.high, "2\r")
    assert "enclose the data" in expert.messages.text("limits")
    qtbot.keyClicks(expert.high, "0\r")
    settle()
    assert page.review.dataset.limits == (0, 20)


def test_a_large_scattered_selection_is_one_stretch_and_excludes_the_right_rows(page, click, settle):
    a, b, y = np.random.default_rng(0).normal(size=(3, 4000))
    table = table_of(a=a, b=b, mass=y)
    page.session.edit_modelling("Open", table=table, choices=guess_choices(table))
    settle()
    wanted = np.flatnonzero(a > 0).tolist()
    page.select(wanted)
    assert len(page.table.selectionModel().selection()) == 1
    click(page.exclude_button)
    settle()
    assert excluded(page) == page.table.selected_rows() == wanted
