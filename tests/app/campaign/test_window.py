import shutil
import subprocess
import sys
import threading
from dataclasses import replace

import pytest

from app.campaign.parameters_page import HIGH, LOG, LOW, VALUE
from app.campaign.workspace import PARAMETERS, RESULTS, RUNS
from app.report.solver_runs import solver_section
from app.shell.jobs import Job
from app.window.solver_work import EXAMPLES
from core.campaigns.file import read_campaign, write_campaign
from core.experiments.described import with_planned_limits
from core.experiments.design.run_sheet import make_run_sheet
from core.experiments.plan import DesignSettings, FactorRow
from core.optimisation.request import Request
from core.study.file import open_study, save_study
from core.study.modelling_steps import compare
from core.study.solving import Solving
from core.study.study import Study
from core.tables.choices import Exclusion
from core.tables.editing import edit_cells
from core.tables.outcomes import failed_rows
from core.workers.tasks import Runner
from resources import RESOURCES
from tests.app.surrogate.runs import FEW
from tests.core.campaigns.support import DECKS, alive, needs, pids, stand_in, starts


def at_runs(user, folder, mode="", count=4, **fields):
    write_campaign(stand_in(folder, mode, **fields), folder / "c.toml")
    user.drop(folder / "c.toml")
    user.click(user.workspace.step_buttons[RUNS])
    user.type(user.page.count, str(count))
    user.type(user.page.jobs, "2")
    return user.page


def cells(user, header):
    return user.window.session.modelling.table.column(header).cells()


@needs("lmp")
def test_a_dropped_deck_is_running_within_ten_clicks(user, tmp_path, session):
    user.drop(shutil.copy(DECKS / "in.shear", tmp_path))
    assert [p.name for p in user.live.solving.campaign.factors] == ["stiffness", "sliding", "rolling", "shear"]
    user.next("Run")
    assert "lmp -in in.shear" in user.answers.asked[0]
    user.settle()
    user.click_number_after("solid fraction =")
    user.click(user.page.tabs.tabBar(), at=user.page.tabs.tabBar().tabRect(1).center())
    user.click_cell(user.page.tables.table, 1, 2)
    user.next()
    user.click(user.page.start_button)
    user.until(lambda: user.live.view and user.live.view.snapshot.counts["running"])
    assert user.clicks == 7
    user.until(lambda: user.rows)
    assert session.modelling.targets == ("solid fraction", "peak deviator [kPa]")
    run = next(run for run in user.live.view.snapshot.runs if run.number == cells(user, "run")[0])
    assert f"solid fraction = {cells(user, 'solid fraction')[0]:.5f}" in run.log.read_text()
    lines = (run.folder / "curves.csv").read_text().splitlines()[1:]
    assert cells(user, "peak deviator [kPa]")[0] == max(float(line.split(",")[1]) for line in lines)
    assert session.planning.runs_made.solver.startswith("LAMMPS (")


def test_any_program_is_set_up_by_typing(user, tmp_path):
    (tmp_path / "model.txt").write_text("width = ${w}\nkind = ${kind}\n")
    user.drop(tmp_path / "model.txt")
    page = user.page
    assert "command" in user.workspace.hint.text()
    user.type(page.command, stand_in(tmp_path).command)
    user.settle()
    assert [p.name for p in page.rows] == ["w", "kind", "x"]
    assert not user.workspace.next_button.isEnabled()
    user.type_in_cell(page.table, 0, VALUE, "2,5")
    user.type_in_cell(page.table, 1, VALUE, "fine; coarse")
    user.type_in_cell(page.table, 2, LOW, "wide")
    assert "not a number" in page.messages.text("typed")
    user.type_in_cell(page.table, 2, LOW, "0.01")
    user.type_in_cell(page.table, 2, HIGH, "4")
    cell = page.table.visualRect(page.table.source.index(2, LOG))
    user.click(page.table.viewport(), at=tick_box_in(cell))
    user.next("Run")
    user.settle()
    w, kind, x = user.live.solving.campaign.parameters
    assert (w.value, kind.values, x.low, x.high, x.log) == (2.5, ("fine", "coarse"), 0.01, 4, True)
    assert starts(tmp_path) == ["0.2"]
    user.click_number_after("y =")
    user.next()
    user.type(user.page.count, "2")
    user.click(user.page.start_button)
    user.until(lambda: user.rows == 3)
    session = user.window.session
    assert [(each.name, each.log) for each in session.modelling.dataset("y").inputs] == [("kind", False), ("x", True)]
    request = with_planned_limits(Request(), session.planning.design, session.modelling.choices)
    assert [(bound.low, bound.high) for bound in request.planned_bounds] == [(0.01, 4)]
    assert starts(tmp_path).count("0.2") == 1


def tick_box_in(cell):
    point = cell.center()
    point.setX(cell.left() + 12)
    return point


def test_planned_factors_and_their_design_are_not_described_again(user, tmp_path, session):
    rows = (FactorRow(name="x", unit="mm", low="2", high="4", levels="3"), FactorRow(name="w", levels="1; 5"))
    design = DesignSettings(factors=rows, kind="full")
    session.edit_planning("Plan", design=design, sheet=make_run_sheet(design))
    (tmp_path / "in.deck").write_text("variable x index 1\nvariable w index 1\nvariable v index 1 # 0 to 2\n")
    user.drop(tmp_path / "in.deck")
    user.type(user.page.command, stand_in(tmp_path).command)
    user.next("Run")
    user.settle()
    user.click_number_after("y =")
    user.next()
    user.click(user.page.start_button)
    user.until(lambda: user.rows == 6 and not user.live.is_going)
    assert sorted(zip(cells(user, "x [mm]"), cells(user, "w"), strict=True)) == [
        (x, w) for x in (2, 3, 4) for w in (1, 5)
    ]

    user.click(user.workspace.step_buttons[PARAMETERS])
    user.click(user.page.more.toggle)
    user.type(user.page.constraints, "x * w <= 2.5")
    user.click(user.workspace.step_buttons[RUNS])
    user.type(user.page.count, "3")
    user.click(user.page.more_button)
    user.until(lambda: user.rows == 9)
    assert all(x * w <= 2.5 for x, w in zip(cells(user, "x [mm]")[6:], cells(user, "w")[6:], strict=True))


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_opens_ready_to_start(user, name):
    user.window.solver.open_example(name)
    user.settle()
    assert not user.workspace.blocker(RUNS)
    assert user.page.rows[0] == user.live.solving.campaign.factors[0]
    assert not user.live.folder.is_relative_to(RESOURCES)


def test_runs_flow_into_the_table_with_the_users_choices_kept(user, tmp_path, session):
    page = at_runs(user, tmp_path, "some")
    user.click(page.start_button, "Run")
    user.until(lambda: user.rows == 4 and not user.live.is_going)
    assert failed_rows(session.modelling.table, session.modelling.choices).tolist() == [
        x > 0.75 for x in cells(user, "x")
    ]
    line = next(line for line, run in enumerate(page.runs.runs) if run.state == "failed")
    user.click_cell(page.runs.table, line, 0)
    assert "no licence" in page.runs.log.toPlainText()
    user.click(page.retry_button)
    user.until(lambda: len(starts(tmp_path)) == 5 and not user.live.is_going)

    table, choices = edit_cells(session.modelling.table, session.modelling.choices, {"y": {0: "99"}})
    session.edit_modelling("Edit", table=table, choices=replace(choices, exclusions=(Exclusion((2,), "odd"),)))
    before = cells(user, "x")
    user.click(page.more_button)
    user.until(lambda: user.rows == 8)
    assert (cells(user, "x")[:4], cells(user, "y")[0]) == (before, 99)
    assert session.modelling.choices.exclusions == (Exclusion((2,), "odd"),)
    session.history.undo()
    user.until(lambda: user.rows == 8)
    assert 99 not in cells(user, "y")

    user.click(user.workspace.step_buttons[RESULTS])
    user.until(lambda: user.live.trial)
    user.settle()
    user.click_number_after("z =")
    user.until(lambda: session.modelling.targets == ("y", "z"))
    assert cells(user, "z") == pytest.approx([None if x > 0.75 else 3 * x for x in cells(user, "x")])
    assert len(starts(tmp_path)) == 9
    assert "8 simulated runs, of which 2 failed" in solver_section(session.study)[0].text


def test_new_runs_wait_while_something_is_worked_out(user, tmp_path, session):
    page = at_runs(user, tmp_path, count=2)
    user.click(page.start_button, "Run")
    user.until(lambda: user.rows == 2)
    ended = threading.Event()
    session.jobs.start("work", lambda _: ended.wait(60), Job(bool, bool))
    user.click(page.more_button)
    user.until(lambda: "2 runs" in user.window.banner.text("new runs"))
    assert user.rows == 2
    user.click(user.window.banner.shown["new runs"].buttons[0])
    user.until(lambda: user.rows == 4 and not user.window.banner.shown)
    ended.set()


def test_new_runs_leave_fitted_models_current_until_they_are_taken_in(user, tmp_path, session):
    page = at_runs(
        user, tmp_path, count=12, command="echo y = ${x}" if sys.platform != "win32" else "cmd /c echo y = ${x}"
    )
    user.click(page.start_button, "Run")
    user.until(lambda: user.rows == 12)
    session.edit_settings("Fewer models", models=FEW[:1], repeats=1)
    session.store(modelling=compare(session.modelling, Runner()))
    user.click(page.more_button)
    user.next()
    user.until(lambda: "12 runs" in user.window.banner.text("new runs"))
    assert (user.window.place, user.rows, session.modelling.compared) == ("surrogate", 12, True)
    user.click(user.window.banner.shown["new runs"].buttons[0])
    user.until(lambda: user.rows == 24)


def test_a_failed_trial_shows_its_telling_line(user, tmp_path):
    write_campaign(stand_in(tmp_path, "licence", results=()), tmp_path / "c.toml")
    user.drop(tmp_path / "c.toml")
    user.next("Run")
    user.settle()
    assert "no licence" in user.page.messages.text("trial") and "starting up" in user.page.log.toPlainText()
    (tmp_path / "licence").touch()
    user.click(user.page.trial_button)
    user.settle()
    assert user.page.printed.isVisible() and not user.page.messages.shown


def test_pause_cancel_and_resume_repeat_no_finished_run(user, tmp_path, session):
    page = at_runs(user, tmp_path, "gate")
    user.click(page.start_button, "Run")
    user.until(lambda: len(pids(tmp_path)) == 2 == user.live.view.snapshot.counts["running"])
    user.click(page.cancel_button, "End them")
    user.until(lambda: not user.live.is_going)
    assert not any(map(alive, pids(tmp_path)))
    user.click(page.start_button)
    user.until(lambda: len(pids(tmp_path)) == 4)
    user.click(page.pause_button)
    user.settle()
    (tmp_path / "open").touch()
    user.until(lambda: page.headline.text() == "Paused: 2 of 4 runs ended.")
    user.click(page.start_button)
    user.window.tables.add_table()
    first = lambda: session.study.experiments["surrogate"].modelling.table  # noqa: E731
    user.until(lambda: first() and first().row_count == 4)
    assert (len(starts(tmp_path)), user.rows) == (6, 0)


@pytest.mark.parametrize("answer", ["Let them finish", "End them"])
def test_leaving_asks_and_reopening_starts_nothing(user, tmp_path, answers, answer):
    user.click(at_runs(user, tmp_path, "gate").start_button, "Run")
    user.until(lambda: len(pids(tmp_path)) == 2 and user.live.is_going)
    answers.buttons.append("Cancel")
    assert not user.window.close()
    answers.buttons += [answer, "Save"]
    answers.files.append(tmp_path / "s.grainfit")
    assert user.window.files.new()
    assert list(map(alive, pids(tmp_path))) == [answer == "Let them finish"] * 2
    (tmp_path / "open").touch()
    user.drop(tmp_path / "s.grainfit")
    user.until(lambda: not user.live.is_going and user.rows == 2 * (answer == "Let them finish"))
    assert (user.workspace.index, len(starts(tmp_path))) == (RUNS, 2)
    user.click(user.page.start_button)
    user.until(lambda: user.rows == 4)


def test_a_trial_that_is_left_going_is_not_made_again(user, tmp_path, answers):
    write_campaign(stand_in(tmp_path, "gate", results=()), tmp_path / "c.toml")
    user.drop(tmp_path / "c.toml")
    user.next("Run")
    user.until(lambda: pids(tmp_path))
    answers.buttons += ["Let them finish", "Don't save"]
    assert user.window.files.new() and all(map(alive, pids(tmp_path)))
    user.drop(tmp_path / "c.toml")
    user.next()
    (tmp_path / "open").touch()
    user.settle()
    assert (user.live.trial.run.state, len(starts(tmp_path))) == ("ok", 1)


def test_quitting_can_end_the_runs(user, tmp_path, answers):
    user.click(at_runs(user, tmp_path, "gate").start_button, "Run")
    user.until(lambda: len(pids(tmp_path)) == 2)
    answers.buttons += ["End them", "Don't save"]
    assert user.window.close() and not any(map(alive, pids(tmp_path)))


def test_someone_elses_command_is_shown_before_it_runs(user, tmp_path, answers):
    study = Study()
    solving = Solving(campaign=stand_in(tmp_path), folder=str(tmp_path / "s.runs"))
    save_study(study.with_parts(planning=replace(study.planning, solving=solving)), tmp_path / "s.grainfit")
    user.drop(tmp_path / "s.grainfit")
    assert user.workspace.index == PARAMETERS
    user.click(user.workspace.step_buttons[RUNS])
    user.click(user.page.start_button, "Cancel")
    user.settle()
    assert solving.campaign.command in answers.asked[0]
    assert not starts(tmp_path) and not (tmp_path / "s.runs").exists()
    assert open_study(tmp_path / "s.grainfit").planning.solving == solving


@pytest.mark.skipif(sys.platform != "linux", reason="runs the job script")
def test_the_trial_goes_to_slurm_if_that_is_chosen(user, tmp_path, monkeypatch):
    (sbatch := tmp_path / "sbatch").write_text("#!/bin/sh\necho 'no such partition' >&2\nexit 1\n")
    sbatch.chmod(0o755)
    for name in ("squeue", "scontrol", "scancel"):
        (tmp_path / name).write_text("#!/bin/sh\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    write_campaign(stand_in(tmp_path), tmp_path / "c.toml")
    user.drop(tmp_path / "c.toml")
    assert not user.page.slurm.isVisible()
    user.qtbot.keyClicks(user.page.where, "S")
    user.type(user.page.slurm.fields["partition"], "long")
    user.next()
    user.click(user.page.trial_button, "Run")
    user.until(lambda: "no such partition" in user.page.messages.text("problem"))
    assert user.live.solving.campaign.slurm.partition == "long" and not starts(tmp_path)


@pytest.mark.skipif(sys.platform != "linux", reason="runs the job script")
def test_an_export_is_collected(user, tmp_path, answers):
    page = at_runs(user, tmp_path, count=3)
    user.click(page.cluster.toggle)
    user.type(page.slurm.fields["partition"], "two words")
    assert "one word" in page.messages.text("typed")
    user.type(page.slurm.fields["partition"], "main")
    user.type(page.slurm.fields["setup"], "scancel() { :; }")
    actions = {action.text(): action for action in page.exchange.actions()}
    answers.files += [tmp_path, tmp_path / "c-cluster", tmp_path / "saved.toml"]
    actions["Export for a cluster…"].trigger()
    user.until(lambda: "Exported 3 runs" in page.messages.text("remark"))
    assert "--partition=main" in (tmp_path / "c-cluster" / "job.sbatch").read_text()
    subprocess.run(["bash", "job.sbatch"], cwd=tmp_path / "c-cluster", check=True)
    actions["Collect runs…"].trigger()
    user.until(lambda: user.rows == 3)
    assert cells(user, "y") == pytest.approx([2 * x for x in cells(user, "x")])
    actions["Save the campaign file…"].trigger()
    user.settle()
    assert read_campaign(tmp_path / "saved.toml") == user.live.solving.campaign
