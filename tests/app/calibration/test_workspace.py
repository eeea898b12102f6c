from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QComboBox

from app.calibration import knowledge
from app.calibration.charts import match_grid
from app.calibration.example import FOLDER, TRUTH
from app.calibration.workspace import MEASUREMENTS, PARAMETERS, VERIFY
from app.campaign import parameters_page
from app.campaign.campaigns import Campaigns
from app.report.document import Report
from core.calibration.question import Known
from core.calibration.results import Calibration, Match
from core.calibration.wording import headline
from core.campaigns.session import Session
from core.study.calibration_work import CalibrationWork
from core.study.file import open_study, save_study
from core.study.study import Study
from core.tables.dataset import Variable
from core.tables.reading.files import read_table
from tests.core.study import shear_cell
from tests.core.study.saved import MATCHED
from tests.core.study.shear_cell import STRENGTH, STRESS, campaign_file, holds_the_truth, runs_file


def opened(user, settle, *paths):
    user.click(user.window.side_bar.buttons["calibration"])
    user.window.open_paths(list(paths))
    settle()
    user.until(lambda: user.workspace and user.workspace.isVisible())
    return user.page


def choose(user, table, line, column, text):
    user.click_cell(table, line, column)
    editor = next(each for each in table.findChildren(QComboBox) if each.isVisible())
    editor.hidePopup()
    user.qtbot.keyClicks(editor, text[0])
    user.qtbot.wait(10)


def intervals(session):
    return [(each.variable.name, each.low, each.high) for each in session.calibrating.answer.parameters]


def test_numbers_at_two_loads_are_typed_calibrated_verified_and_kept(user, session, settle, answers, tmp_path):
    page = opened(user, settle, runs_file(tmp_path, (100, 200), 30))
    assert not user.workspace.next_button.isEnabled()
    choose(user, page.knowledge.table, 2, knowledge.PART, "Set in the lab")
    assert [(line.response, *line.conditions.values()) for line in page.lines][:2] == [
        ("strength [kPa]", 100),
        ("strength [kPa]", 200),
    ]
    measured = page.fields.index("values")
    for line, text in enumerate(("55 +- 0,5", "109; 111; 110", "42x")):
        user.type_in_cell(page.table, line, measured, text)
    assert "'42x' is not a number" in page.messages.text("typed")
    assert [(each.values, each.error) for each in session.calibrating.measurements] == [
        ((55,), 0.5),
        ((109, 111, 110), None),
    ]
    user.type_in_cell(page.knowledge.table, 0, knowledge.VALUE, "42")
    user.type_in_cell(page.knowledge.table, 0, knowledge.ERROR, "1")
    assert (
        session.calibrating.question.known == (Known("stiffness", 42, 1),) and not session.calibrating.question.bounds
    )

    user.next()
    settle()
    answer, page = session.calibrating.answer, user.page
    assert holds_the_truth(intervals(session), 0.3) and page.headline.text() == headline(answer)
    answers.files.append(tmp_path / "next.xlsx")
    user.click(page.simulating.sheet_button)
    settle()
    assert set(read_table(tmp_path / "next.xlsx").column("load [kPa]").cells()) <= {100, 200}

    user.next()
    settle()
    page = user.page
    for line, text, finding in (
        (0, "55.2; 54.9; 55.1", "Not verified yet"),
        (1, "120; 121; 119", "differ from the lab in 'strength at load"),
        (1, "110; 111; 109.5", "Verified"),
    ):
        user.type_in_cell(page.results.table, line, 1, text)
        settle()
        assert finding in page.headline.text()
    session.history.undo()
    settle()
    assert "differ" in page.headline.text()
    save_study(session.study, tmp_path / "s.grainfit")
    session.load(open_study(tmp_path / "s.grainfit"))
    user.until(lambda: user.workspace and "differ" in user.page.headline.text())
    assert user.workspace.index == VERIFY and np.array_equal(session.calibrating.answer.samples, answer.samples)


def test_a_campaign_dropped_here_goes_from_a_pasted_curve_to_a_verified_deck(user, session, settle, tmp_path):
    page = opened(user, settle, campaign_file(tmp_path, STRENGTH, STRESS))
    assert user.window.place == "calibration" and user.workspace.index == user.workspace.first + MEASUREMENTS
    QApplication.clipboard().setText(shear_cell.measured_file(tmp_path).read_text().replace(",", "\t"))
    user.click_cell(page.table, 1, 0)
    user.qtbot.keyClick(page.table, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    user.until(lambda: session.calibrating.measurements)
    user.next()
    controls = user.page.simulating
    user.type(controls.budget, "11")
    user.click(controls.start_button, "Run")
    campaigns = Campaigns.of(session)
    user.until(lambda: campaigns.calibration_loop.is_over and session.calibrating.answer and not campaigns.is_bringing)
    assert (
        user.rows == 11 and holds_the_truth(intervals(session), 0.5) and "budget of 11 runs" in user.page.detail.text()
    )

    answer = session.calibrating.answer
    user.next()
    page = user.page
    user.type(page.seeds, "3")
    user.click(page.run_button)
    user.until(lambda: page.verifications and page.verifications[0].agreements[0].runs == 3)
    assert session.calibrating.answer is answer and user.rows == 11
    user.click(page.copy_button)
    settle()
    assert f"variable friction index {answer.parameters[1].best:g}  # 0.2 to 0.8" in QApplication.clipboard().text()


def test_runs_that_ended_while_the_study_was_closed_come_in_before_it_is_calibrated(user, session, settle, tmp_path):
    opened(user, settle, campaign_file(tmp_path, STRENGTH))
    user.type_in_cell(user.page.table, 0, 1, "55")
    user.next()
    campaigns = Campaigns.of(session)
    user.type(user.page.simulating.budget, "5")
    user.click(user.page.simulating.start_button, "Run")
    user.until(lambda: campaigns.calibration_loop.is_over and session.calibrating.answer and not campaigns.is_bringing)
    early, solving = (
        session.study.with_parts(calibration=CalibrationWork(question=session.calibrating.question, budget=9)),
        session.planning.solving,
    )
    session.load(Study())
    made = solving.campaign
    with Session(made, Path(solving.folder)) as runs:
        runs.plan(7)
        runs.start([made])
        assert runs.wait(60)
        ended = runs.snapshot().ended
    news, answers = [], []
    campaigns.changed.connect(lambda: news.append(campaigns.news))
    session.changed.connect(lambda: answers.append(session.calibrating.answer))
    session.load(early)
    user.click(user.window.side_bar.buttons["calibration"])
    user.until(lambda: session.calibrating.answer)
    assert ended > 5 and not any(news) and {each.runs for each in answers if each} == {ended}
    assert user.page.simulating.budget.value() == 9


def test_what_was_typed_follows_a_new_name_and_no_answer_outlives_a_fixed_value(user, session, settle, tmp_path):
    opened(user, settle, campaign_file(tmp_path, STRENGTH))
    user.type_in_cell(user.page.table, 0, 1, "55")
    user.type_in_cell(user.page.knowledge.table, 0, knowledge.VALUE, "42")
    user.next()
    user.type(user.page.simulating.budget, "5")
    user.click(user.page.simulating.start_button, "Run")
    campaigns, steps = Campaigns.of(session), user.workspace.step_buttons
    user.until(lambda: campaigns.calibration_loop.is_over and session.calibrating.answer and not campaigns.is_bringing)
    assert set(session.modelling.table.column("stiffness").cells()) == {42}

    user.click(steps[1])
    user.type_in_cell(user.page.chosen, 0, 0, "peak")
    user.click(steps[0])
    settle()
    user.type_in_cell(user.page.table, 0, parameters_page.UNIT, "MPa")
    user.click(steps[3])
    user.until(lambda: session.calibrating.answer)
    answer = session.calibrating.answer
    assert (answer.matches[0].label, answer.parameters[0].variable.unit, answer.parameters[0].best) == (
        "peak",
        "MPa",
        42,
    )

    user.click(steps[0])
    settle()
    user.type_in_cell(
        user.page.table, [each.name for each in user.page.rows].index("load"), parameters_page.VALUE, "200"
    )
    user.click(steps[3])
    user.until(lambda: "before the change to 'load'" in user.page.detail.text())
    assert not session.calibrating.answer and not user.workspace.next_button.isEnabled()
    session.history.undo()
    assert session.calibrating.answer is answer


def test_before_any_run_a_curves_x_goes_by_its_name_and_its_unit_is_checked(user, session, settle, tmp_path):
    page = opened(user, settle, campaign_file(tmp_path, replace(STRESS, x="strain [%]")))
    for header, is_taken in (("Strain (mm)", False), ("Strain (%)", True)):
        QApplication.clipboard().setText(f"time\t{header}\tstress\n0\t1\t5\n7\t2\t8\n9\t3\t9")
        user.click(page.paste_button)
        settle()
        assert bool(session.calibrating.measurements) == is_taken
    assert session.calibrating.measurements[0].curves[0].x.tolist() == [1, 2, 3]
    user.type_in_cell(page.table, 0, page.fields.index("error"), "4")
    QApplication.clipboard().setText("strain\tstress\tsd\n1\t5\t0.1\n2\t8\t0.2\n3\t9\t0.3")
    user.click(page.paste_button)
    settle()
    assert session.calibrating.measurements[0].error is None


def test_pause_stops_the_choosing_in_every_test(user, session, settle, answers, tmp_path):
    opened(user, settle, campaign_file(tmp_path, STRENGTH))
    user.type_in_cell(user.page.table, 0, 1, "55")
    answers.files.append(campaign_file(tmp_path, shear_cell.MODULUS, name="press"))
    user.click(user.page.test_button)
    answers.buttons.append("Add it")
    user.until(lambda: session.study.in_view == "press" and user.workspace and user.workspace.isVisible())
    page = user.page
    user.type_in_cell(page.table, 1, page.fields.index("values"), "42")
    user.next()
    user.click(user.page.simulating.start_button, "Run", "Run")
    user.until(lambda: all(live.loop for live in user.page.lives))
    user.click(user.page.simulating.pause_button)
    user.until(lambda: user.page.simulating.start_button.isVisible())
    assert Campaigns.of(session).calibration_loop.is_over
    assert sum(live.view.snapshot.ended for live in user.page.lives) < 16


def test_the_example_needs_no_solver(user, session, settle):
    user.window.open_example("calibration")
    settle()
    assert "simulated" in user.page.messages.text("table") and len(session.calibrating.measurements) == 2
    user.click_cell(user.page.table, 0, 0)
    user.click(user.page.remove_button)
    assert len(session.calibrating.measurements) == 1
    user.answers.buttons.append("Measured curves")
    user.window.open_paths([FOLDER / "simulated-measurement.csv"])
    settle()
    assert len(session.calibrating.measurements) == 2 and user.rows == 40
    user.next()
    settle()
    assert all(low <= TRUTH[name] <= high for name, low, high in intervals(session))
    user.next()
    settle()
    user.click(user.page.copy_button)
    settle()
    assert (
        f"variable sliding   index {session.calibrating.answer.parameters[1].best:g} "
        in QApplication.clipboard().text()
    )


def test_many_numbers_share_charts_with_the_worst_first():
    def match(n):
        y, one = Variable(f"y{n}", f"y{n}"), np.ones(1)
        ends = {"low": (10 + n - 4 * 1.645) * one, "high": (10 + n + 4 * 1.645) * one}
        return Match(
            label=y.name, variable=y, along=None, x=one, measured=10 * one, error=3 * one, best=(10 + n) * one, **ends
        )

    answer = Calibration(parameters=(), samples=np.empty((0, 0)), matches=tuple(map(match, range(12))), runs=9)
    first, second = match_grid(answer).charts
    assert first.y.categories[:2] == ("y11", "y10") and second.y.categories == ("y1", "y0")
    assert first.layers[-1].x[:2] == pytest.approx([11 / 5, 10 / 5], rel=1e-3)


def test_an_old_calibration_opens_here_with_its_confirmation(user, session, settle):
    session.load(open_study(MATCHED))
    user.until(lambda: user.workspace and session.calibrating.answer)
    assert user.workspace.index == PARAMETERS and "An earlier version recommended" in user.page.notes.text()
    user.next()
    settle()
    (run,) = session.screening.confirmations
    assert user.page.verifications[-1].agreements[0].simulated[0, 0] == pytest.approx(np.nanmax(run.measured))
    assert user.page.earlier.isVisible() and "settings-sheet" not in Report(session.study).titles


def test_a_renamed_table_keeps_its_measurements_and_a_removed_one_says_so(user, session, settle, tmp_path):
    page = opened(user, settle, runs_file(tmp_path))
    user.type_in_cell(page.table, 0, 1, "55")
    session.edit_study("Rename", session.study.with_table_renamed("cell"))
    assert [each.test for each in session.calibrating.measurements] == ["cell"]
    session.edit_study("Remove", session.study.without_table())
    user.until(lambda: user.workspace and "has no result 'strength" in user.page.messages.text("orphans"))
    session.history.undo()
    session.history.undo()
    assert [each.test for each in session.calibrating.measurements] == ["surrogate"]
