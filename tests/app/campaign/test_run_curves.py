from app.campaign.workspace import RUNS
from tests.core.study.shear_cell import STRESS, campaign_file


def test_the_runs_curves_are_drawn_as_they_end_and_a_click_finds_the_run(user, tmp_path, session):
    user.drop(campaign_file(tmp_path, STRESS))
    user.click(user.workspace.step_buttons[RUNS])
    user.type(user.page.count, "4")
    user.click(user.page.start_button, "Run")
    user.until(lambda: user.rows == 4 and not user.live.is_going)
    runs, (x, y) = user.page.runs, session.modelling.table.curve("stress").points(2)
    assert runs.curves.isVisible() and not user.workspace.blocker(RUNS + 1)
    runs.curves.view.clicked.emit(0, x[-2], y[-2])
    assert [run.curves["stress"].y.tolist() for run in runs.selected] == [y.tolist()]
    assert runs.curves.view.drawing.layers[-1].name == "Selected"
    user.qtbot.wait(300)
