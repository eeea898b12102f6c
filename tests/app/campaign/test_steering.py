from dataclasses import replace

from PySide6.QtCore import Qt

from app.campaign.workspace import RUNS
from core.campaigns.file import write_campaign
from tests.core.campaigns.support import hill, stand_in, starts


def steering(user, campaign, folder, budget):
    write_campaign(campaign, folder / "c.toml")
    user.drop(folder / "c.toml")
    user.click(user.workspace.step_buttons[RUNS])
    page = user.page
    user.type(page.jobs, "2")
    user.click(page.steering.toggle)
    user.click(page.steering.start_button)
    assert "give a result a goal" in page.messages.text("typed")
    user.qtbot.keyClick(page.steering.goals.lines[0].aim, Qt.Key.Key_Down)
    user.type(page.steering.budget, str(budget))
    user.click(page.steering.start_button, "Run")
    user.until(lambda: user.live.loop)
    return page


def test_one_button_closes_the_loop(user, tmp_path, session):
    page = steering(user, replace(campaign := hill(tmp_path), results=campaign.results[:1]), tmp_path, 18)
    user.until(lambda: user.rows == 18 and not user.live.is_going)
    best = max(filter(None, session.modelling.table.column("height [m]").cells()))
    assert best > 9.9 and user.live.loop.outlook.best[-1] == best
    assert page.headline.text() == "The budget of 18 runs is spent." and page.best_so_far.isVisible()
    assert session.optimising.request.goal("height [m]").aim == "maximise"


def test_pause_stops_the_choosing(user, tmp_path):
    page = steering(user, stand_in(tmp_path, "gate"), tmp_path, 30)
    user.until(lambda: len(starts(tmp_path)) == 2)
    user.click(page.pause_button)
    user.settle()
    (tmp_path / "open").touch()
    user.until(lambda: user.rows == 2 and not user.live.is_going)
    assert len(starts(tmp_path)) == 2 and page.steering.isVisible()


def test_runs_that_screening_suggests_go_to_the_solver(user, tmp_path, session):
    steering(user, replace(campaign := hill(tmp_path), results=campaign.results[:1]), tmp_path, 14)
    user.until(lambda: user.rows == 14 and not user.live.is_going)
    session.edit_settings("Fewer models", models=("Gaussian process",), effort="quick")
    session.place_requested.emit("screening", "Confirm")
    user.until(lambda: session.optimising.surrogates and not session.jobs.busy)
    page = user.page
    user.click(page.tabs.tabBar(), at=page.tabs.tabBar().tabRect(1).center())
    user.until(lambda: session.optimising.next_runs and not session.jobs.busy)
    suggested = session.optimising.next_runs.settings()["a [mm]"]
    user.click(page.plan)
    user.settle()
    user.until(lambda: user.live.view.snapshot.ended == 14 + len(suggested))
    assert [run.values["a"] for run in user.live.view.snapshot.runs[14:]] == list(suggested)


def test_a_value_to_match_and_no_other_goal_is_a_calibration(user, tmp_path, session):
    write_campaign(stand_in(tmp_path), tmp_path / "c.toml")
    user.drop(tmp_path / "c.toml")
    user.click(user.workspace.step_buttons[RUNS])
    controls = user.page.steering
    user.click(controls.toggle)
    user.type(controls.goals.lines[0].fields["value"], "0.5")
    user.type(controls.budget, "6")
    user.click(controls.start_button, "Run")
    user.until(lambda: session.calibrating.answer)
    assert user.window.place == "calibration" and abs(session.calibrating.answer.parameters[0].best - 0.25) < 0.03
