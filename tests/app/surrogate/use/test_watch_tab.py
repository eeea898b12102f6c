import json
from contextlib import nullcontext

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from app.cli.dispatch import dispatch
from app.report import watch as report
from app.report.blocks import Figure
from core.study.file import open_study, save_study
from core.study.study import Study
from core.tables.reading.files import read_table
from core.workers.tasks import Runner
from tests.app.report.chapters import printed, said
from tests.benchmarks.drift.plants import TARGET, fitted
from tests.core.prediction.test_drift import X, Y, new_runs

HEADER = f"setting a\tsetting b\tsetting c\t{TARGET}\n"


def text_of(x, y):
    return HEADER + "".join("\t".join(map(str, row)) + "\n" for row in np.column_stack([x, y]).tolist())


@pytest.fixture
def study(tmp_path):
    (tmp_path / "plant.tsv").write_text(text_of(X, Y))
    (tmp_path / "new.tsv").write_text(text_of(*new_runs(40, 6.0, start=10)))
    return Study.of(modelling=fitted(read_table(tmp_path / "plant.tsv"), ("Linear regression",), repeats=1))


@pytest.fixture
def page(window, session, study, settle):
    session.load(study)
    workspace = window.show_workspace("surrogate")
    workspace.go_to(len(workspace.steps) - 1)
    settle()
    return workspace.current_page


def test_a_predicted_file_with_results_raises_the_alarm_and_reaches_the_report(
    page, session, answers, click, settle, tmp_path
):
    page.tabs.setCurrentWidget(page.predict)
    answers.files.append(tmp_path / "new.tsv")
    click(page.predict.file_button)
    settle()
    assert "yield has drifted" in page.messages.text("drift")
    click(page.messages.shown["drift"].buttons[0])
    assert "above the model since row 11" in page.headline.text() and page.watch.chart.isVisible()
    save_study(session.study, tmp_path / "kept.grainfit")
    kept = open_study(tmp_path / "kept.grainfit")
    assert "has drifted" in said(report.chapter(kept))
    assert any(isinstance(each, Figure) and "drift" in each.caption for each in printed(report.chapter(kept)))
    click(page.watch.forget_button)
    assert not page.watch.chart.isVisible() and session.modelling.surrogates


def test_pasted_rows_follow_each_other_and_old_ones_are_refused(page, qtbot, settle):
    page.tabs.setCurrentWidget(page.watch)
    x, y = new_runs(24)
    for rows in ((x[:6], y[:6]), (x[6:], y[6:]), (X, Y)):
        QGuiApplication.clipboard().setText(text_of(*rows))
        qtbot.keyClick(page.watch.paste_button, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
        settle()
    assert page.headline.text() == "No drift in yield over 24 new runs."
    assert "No measured value of yield is new" in page.messages.text("use.new runs")


def test_predict_and_a_refit_say_that_the_process_has_drifted(study, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("app.cli.fit.workers", lambda: nullcontext(Runner()))

    def run(*words):
        assert dispatch([*words, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    fit = ("fit", "plant.tsv", "--target", "yield", "--models", "Linear regression", "--out", "plant.grainfit")
    (before,) = run(*fit)["targets"]
    data = run("predict", "plant.grainfit", "new.tsv", "--out", "out.csv")
    assert data["drift"] and "has drifted" in data["warnings"][0]
    assert (data["new_runs"][0]["since_row"], data["new_runs"][0]["rows"]) == (11, 40)
    assert run("predict", "plant.grainfit", "plant.tsv", "--out", "out.csv")["new_runs"] == []
    (after,) = run(*fit, "--append", "new.tsv")["targets"]
    assert after["before_refit"]["since_row"] == 81 and "has drifted" in after["cautions"][0]
    assert after["expected"]["r2"] <= before["expected"]["r2"]


def test_a_reload_scores_the_model_before_it_is_fitted_again(page, window, settle, qtbot, tmp_path):
    x, y = new_runs(30, 6.0)
    (tmp_path / "plant.tsv").write_text(text_of(np.vstack([X, x]), np.append(Y, y)))
    workspace = window.show_workspace("surrogate")
    qtbot.keyClick(workspace, Qt.Key.Key_F5)
    qtbot.waitUntil(lambda: "since row 71" in workspace.current_page.messages.text("cautions"), timeout=80_000)
    settle()
    workspace.go_to(len(workspace.steps) - 1)
    page.tabs.setCurrentWidget(page.watch)
    assert "has drifted" in page.headline.text() and "before the refit" in page.detail.text()
