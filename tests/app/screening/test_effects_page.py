import numpy as np
import pytest
from PySide6.QtCore import Qt

from app.report.blocks import Figure, Table
from app.report.effects import chapter
from app.screening.effects.page import JOB, EffectsPage
from core.study.modelling import Modelling
from core.tables.making import make_table
from core.tables.roles.guessing import guess_choices
from tests.app.report.chapters import printed
from tests.benchmarks.trials.selection import cube
from tests.core.experiments.analysis.test_effects import GRID, L9, L9_RESULTS, additive


@pytest.fixture
def load(session, settle):
    def load(x, **responses):
        names = list("ABCD")[: x.shape[1]]
        table = make_table("trials", dict(zip(names, x.T, strict=True)) | responses)
        trials = Modelling(table, guess_choices(table, targets=list(responses), inputs=names))
        session.edit("Load", modelling=trials)
        settle()

    return load


@pytest.fixture
def page(show, session):
    return show(EffectsPage(session))


def open_tab(qtbot, page, index):
    qtbot.mouseClick(page.tabs.tabBar(), Qt.MouseButton.LeftButton, pos=page.tabs.tabBar().tabRect(index).center())


def test_pooling_tests_a_saturated_array_here_and_in_the_report(page, load, qtbot, session, settle, click):
    load(L9, y=L9_RESULTS)
    assert "No run is left" in page.headline.text()
    click(page.messages.shown["spare"].buttons[0])
    settle()
    open_tab(qtbot, page, 2)
    table = page.anova.table
    table.setCurrentIndex(table.source.index(2, 1))
    for pooled in (("C",), ("C", "D")):
        qtbot.keyClick(table, Qt.Key.Key_Space)
        settle()
        assert session.study.screening.effects.pooled == pooled
    shown = [table.source.shown_text(row, 4) for row in (0, 1)]
    (anova,) = (block for block in printed(chapter(session.study)) if isinstance(block, Table) and "F" in block.headers)
    assert shown == [row[3] for row in anova.rows[:2]]
    assert [round(float(text), 1) for text in shown] == [79.6, 11.4]


def test_each_response_has_its_own_order_and_interaction(page, load, qtbot, settle):
    load(GRID, first=additive(GRID), second=GRID[:, 0] * GRID[:, 2])
    assert page.ranges.table.source.columns[1].values == ["B", "C", "A"]
    qtbot.keyClick(page.target, Qt.Key.Key_Down)
    settle()
    open_tab(qtbot, page, 3)
    assert {page.first.currentText(), page.second.currentText()} == {"A", "C"}
    before = [layer.name for layer in page.pair_chart.drawing.layers if layer.name]
    qtbot.keyClick(page.second, Qt.Key.Key_Down)
    settle()
    assert [layer.name for layer in page.pair_chart.drawing.layers if layer.name] == ["B = 0", "B = 1"] != before


def test_a_table_that_cannot_be_analysed_replaces_the_old_results(page, load):
    load(L9, y=L9_RESULTS)
    load(L9[:, [0, 1, 1]], y=L9_RESULTS)
    assert "'B' and 'C' change together" in page.messages.text(JOB) and not page.tabs.isVisible()


def test_the_charts_show_the_runs_the_centre_and_the_limits_here_and_in_the_report(page, load, session):
    x = cube(3, 4)
    load(x, y=x @ [3, 2, 1] + 20 * (x[:, 0] == 0) + np.random.default_rng(0).normal(0, 0.1, 12))
    figure = next(block for block in printed(chapter(session.study)) if isinstance(block, Figure))
    assert "curvature" in page.headline.text()
    for grid in (page.main_effects.drawing, figure.drawing):
        layers = {layer.name: layer for layer in grid.charts[0].layers}
        assert len(layers["Run, adjusted"].y) == 12 and layers["Centre"].y == pytest.approx([20], abs=0.2)
        assert ((layers["95% limits"].low < [-3, 20, 3]) & (layers["95% limits"].high > [-3, 20, 3])).all()
