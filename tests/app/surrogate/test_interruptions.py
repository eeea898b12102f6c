"""However a run is disturbed, it ends with the numbers of an undisturbed one."""

import os
from dataclasses import replace

import numpy as np
import pytest

from app.surrogate.workspace import CROSS_VALIDATE, EVALUATE
from core.study import modelling_steps
from core.study.study import Study
from core.workers.tasks import Runner
from tests.app.surrogate.runs import ANGLE, modelling_of, write_runs


@pytest.fixture
def modelling(tmp_path):
    return modelling_of(write_runs(tmp_path / "runs.csv"))


@pytest.fixture
def start(window, session):
    def start(step, modelling):
        session.load(Study.of(modelling=modelling))
        workspace = window.show_workspace("surrogate")
        workspace.go_to(step)
        return workspace, workspace.current_page

    return start


def assert_undisturbed(found):
    expected = modelling_steps.run_steps(replace(found, results={}), Runner())
    assert found.compared and found.explained
    assert found.evaluation(ANGLE).final.test == expected.evaluation(ANGLE).final.test
    np.testing.assert_array_equal(found.evaluation(ANGLE).shapley.values, expected.evaluation(ANGLE).shapley.values)
    assert found.result(ANGLE).tests_taken == 1


def test_cancelling_and_restarting_twenty_times(start, modelling, session, click, settle):
    workspace, page = start(CROSS_VALIDATE, modelling)
    for _ in range(20):
        workspace.cancel()
        assert not page.fitter.running and not page.strips
        page.messages.shown[page.fitter.job].buttons[0].click()
        assert page.fitter.running
    click(workspace.next_button)
    settle()
    assert_undisturbed(session.study.modelling)


def test_changing_the_data_while_the_model_is_tested(start, modelling, session, settle, tmp_path):
    workspace, page = start(EVALUATE, modelling_steps.compare(modelling, Runner()))
    assert page.fitter.running
    workspace.session.edit_modelling("More runs", table=modelling_of(write_runs(tmp_path / "more.csv", 100)).table)
    assert not session.study.modelling.chosen(ANGLE)
    settle()
    assert len(session.study.modelling.surrogates[0].domain.x) == 100
    assert_undisturbed(session.study.modelling)


def _die(*_):
    os._exit(1)


def test_a_worker_that_dies_while_explaining_keeps_the_model(start, modelling, session, monkeypatch, click, settle):
    with monkeypatch.context() as patch:
        patch.setattr(modelling_steps, "shapley_values", _die)
        _, page = start(EVALUATE, modelling)
        settle()
    assert page.messages.text(page.fitter.job) and page.headline.text().startswith("Polynomial predicts")
    click(page.messages.shown[page.fitter.job].buttons[0])
    settle()
    assert_undisturbed(session.study.modelling)
