"""The Models, Cross-validate and Evaluate steps, in the real window."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QLabel

from app.surrogate.results.fitter import Fitter
from app.surrogate.workspace import CROSS_VALIDATE, EVALUATE, MODELS
from core.benchmark.results import Absence
from core.errors import InputError
from core.study import modelling_steps
from core.study.study import Study
from core.workers.tasks import Runner
from tests.app.plots.mouse import pixel_of
from tests.app.surrogate.runs import ANGLE, FEW, MASS, modelling_of, write_runs

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def source(tmp_path):
    return write_runs(tmp_path / "runs.csv")


@pytest.fixture
def open_at(window, session, settle):
    def open_at(step, modelling, wait=True):
        session.load(Study.of(modelling=modelling))
        workspace = window.show_workspace("surrogate")
        workspace.go_to(step)
        if wait:
            settle()
        return workspace, workspace.current_page

    return open_at


def cell(table, row, column=0):
    return table.visualRect(table.model().index(row, column))


def shown(table, column=0):
    return [table.model().index(row, column).data() for row in range(table.model().rowCount())]


def choose(qtbot, choice, text):
    choice.setFocus()
    qtbot.keyClicks(choice, text)


def test_models_are_ticked_by_mouse_and_keyboard_with_undo(open_at, source, session, qtbot, click, settle):
    workspace, page = open_at(MODELS, modelling_of(source, models=None))
    table = page.models.table
    assert "64 runs will rank them by 5-fold" in page.detail.text() and "in about" in page.headline.text()
    click(page.models.none)
    assert not workspace.next_button.isEnabled() and "Tick at least one" in workspace.hint.text()
    ridge = cell(table, shown(table).index("Ridge"))
    qtbot.mouseClick(table.viewport(), LEFT, pos=QPoint(ridge.left() + 10, ridge.center().y()))
    qtbot.keyClick(table, Qt.Key.Key_Down)
    qtbot.keyClick(table, Qt.Key.Key_Space)
    assert session.study.modelling.settings.models == ("Linear regression", "Ridge")
    session.history.undo()
    settle()
    assert page.headline.text().startswith("1 model will be compared")
    click(page.models.usual)
    choose(qtbot, page.effort, "T")
    assert "Formula (simple)" in session.study.modelling.settings.chosen_models


def test_too_many_folds_are_named_beside_the_setting(open_at, tmp_path, qtbot, click, settle):
    _, page = open_at(MODELS, modelling_of(write_runs(tmp_path / "few.csv", 12)))
    click(page.expert.toggle)
    page.validation.folds.selectAll()
    qtbot.keyClicks(page.validation.folds, "15\r")
    settle()
    assert "12 usable rows" in page.messages.text("problem") and "15 folds" in page.messages.text("problem")


def test_the_leaderboard_sorts_and_a_double_click_picks_before_the_test(open_at, source, session, qtbot, click, settle):
    workspace, page = open_at(CROSS_VALIDATE, modelling_of(source))
    table = page.leaderboard.table
    assert page.headline.text().startswith("Polynomial is recommended")
    assert (shown(table)[0], shown(table, 1)[0]) == ("Polynomial", "Recommended")
    assert not session.study.modelling.surrogates
    header = table.horizontalHeader()
    qtbot.mouseClick(header.viewport(), LEFT, pos=QPoint(header.sectionViewportPosition(0) + 30, 10))
    assert shown(table) == sorted(FEW)
    qtbot.mouseClick(table.viewport(), LEFT, pos=cell(table, 1).center())
    qtbot.mouseDClick(table.viewport(), LEFT, pos=cell(table, 1).center())
    click(workspace.next_button)
    settle()
    assert workspace.current_page.headline.text().startswith("Linear regression predicts angle to within")
    assert session.study.modelling.result(ANGLE).tests_taken == 1


def test_a_failed_model_is_listed_with_its_reason(open_at, source):
    modelling = modelling_steps.compare(modelling_of(source), Runner())
    result = modelling.result(ANGLE)
    benchmark = replace(result.benchmark, absent=(Absence("MLP", "failed", "Its worker crashed."),))
    _, page = open_at(CROSS_VALIDATE, modelling.with_result(replace(result, benchmark=benchmark)))
    assert (shown(page.leaderboard.table)[-1], shown(page.leaderboard.table, 1)[-1]) == ("MLP", "Failed")
    assert page.leaderboard.notes.text() == "MLP (failed): Its worker crashed."


def test_cancel_keeps_what_finished_and_starts_nothing_more(open_at, source, session, qtbot, click, settle):
    slow = modelling_of(source, models=(*FEW, "Formula (accurate)"), effort="thorough")
    workspace, page = open_at(CROSS_VALIDATE, slow, wait=False)
    qtbot.waitUntil(lambda: bool(shown(page.leaderboard.table)), timeout=120_000)
    assert "so far" in page.headline.text()
    click(workspace.next_button)
    click(page.strips[page.fitter.job].cancel_button)
    settle()
    modelling, evaluate = session.study.modelling, workspace.current_page
    assert modelling.chosen(ANGLE) in FEW and not modelling.compared and not modelling.surrogates
    click(evaluate.messages.shown[page.fitter.job].buttons[0])
    settle()
    assert session.study.modelling.surrogates
    assert "stopped early" in evaluate.messages.text(page.fitter.job)


def test_a_change_during_a_run_drops_it(open_at, source, session, click):
    workspace, _ = open_at(CROSS_VALIDATE, modelling_of(source, models=("Formula (accurate)",)), wait=False)
    click(workspace.back_button)
    assert Fitter.of(workspace.session).running
    click(workspace.current_page.models.usual)
    assert not Fitter.of(workspace.session).running and not session.study.modelling.result(ANGLE)


def test_a_failure_is_shown_once_and_can_be_tried_again(open_at, source, session, monkeypatch, click, settle):
    def refuse(*_):
        raise InputError("No memory left.")

    with monkeypatch.context() as patch:
        patch.setattr(modelling_steps, "finalise", refuse)
        _, page = open_at(EVALUATE, modelling_of(source))
    assert page.messages.text(page.fitter.job) == "No memory left."
    settle()
    click(page.messages.shown[page.fitter.job].buttons[0])
    settle()
    assert session.study.modelling.explained and not page.messages.shown


def test_every_tab_draws_and_a_point_finds_its_row(open_at, source, session, qtbot):
    _, page = open_at(EVALUATE, modelling_of(source))
    evaluation = session.study.modelling.evaluation(ANGLE)
    assert page.headline.text().endswith("What matters most is friction, which raises it.")
    assert f"{evaluation.final.test.r2:.4f}" in [label.text() for label in page.findChildren(QLabel)]
    view, highest = page.accuracy.views[0], evaluation.actual.argmax()
    point = pixel_of(view, evaluation.actual[highest], evaluation.final.predicted[highest])
    qtbot.mouseClick(view.viewport(), LEFT, pos=point.toPoint())
    assert shown(page.found) == [str(evaluation.rows[highest] + 1)]
    assert float(shown(page.found, 2)[0]) == evaluation.actual[highest]

    bar = page.tabs.tabBar()
    for index in range(bar.count()):
        qtbot.mouseClick(bar, LEFT, pos=bar.tabRect(index).center())
        assert all(view.drawing for view in getattr(page.tabs.currentWidget(), "views", ()))
    assert shown(page.details.parts) == ["Polynomial"]
    page.tabs.setCurrentWidget(page.effects)
    swarm, dependence = page.effects.views
    qtbot.mouseClick(swarm.viewport(), LEFT, pos=pixel_of(swarm, 0, 2).toPoint())
    assert dependence.drawing.x.label.startswith(swarm.drawing.y.categories[2])


def test_a_second_model_on_the_test_set_is_called_out(open_at, source, session, qtbot, settle):
    _, page = open_at(EVALUATE, modelling_of(source))
    assert not page.messages.text("cautions")
    choose(qtbot, page.pickers.models, "L")
    settle()
    assert "scored 2 models" in page.messages.text("cautions") and "clearly worse" in page.messages.text("cautions")
    session.history.undo()
    assert not session.jobs.busy and page.headline.text().startswith("Polynomial")
    assert "scored 2 models" in page.messages.text("cautions")


def test_each_target_has_its_own_verdict(open_at, source, qtbot):
    _, page = open_at(EVALUATE, modelling_of(source, (ANGLE, MASS)))
    assert not page.messages.text("advice")
    choose(qtbot, page.pickers.targets, "m")
    assert "mass" in page.headline.text() and "rough" in page.headline.text()
    assert "Repeat a few runs" in page.messages.text("advice")
    assert page.accuracy.views[0].drawing.x.label == f"Actual {MASS}"


def test_a_formula_is_shown_with_the_way_to_the_other(open_at, source, click, settle):
    both = ("Formula (simple)", "Formula (accurate)")
    modelling = modelling_of(source, models=both, effort="quick", folds=2)
    _, page = open_at(EVALUATE, replace(modelling, picked={ANGLE: both[0]}))
    page.tabs.setCurrentWidget(page.details)
    assert page.details.formula.text().startswith("angle = ") and "friction" in page.details.formula.text()
    click(page.details.other_formula)
    settle()
    assert page.headline.text().startswith(both[1]) and page.tabs.currentWidget() is page.details


def test_one_click_reloads_and_reruns_with_the_same_choices(open_at, source, session, click, settle):
    workspace, page = open_at(EVALUATE, modelling_of(source, seed=7))
    before = session.study.modelling
    write_runs(source, 100)
    click(workspace.back_button)
    click(workspace.next_button)
    settle()
    assert "runs.csv has changed" in page.messages.text("source changed")
    click(page.reload_button)
    settle()
    after = session.study.modelling
    assert workspace.current_page is page and not page.messages.shown
    assert (after.settings, after.choices.roles) == (before.settings, before.choices.roles)
    np.testing.assert_array_equal(after.surrogates[0].domain.x, after.dataset(ANGLE).x)
    assert len(after.dataset(ANGLE).y) == 100
