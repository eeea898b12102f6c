"""The window, when runs' folders are deleted or the disk fills in mid-campaign."""

import os
import shutil

import psutil
import pytest
from PySide6.QtCore import Qt

from app.campaign.workspace import RUNS
from core.campaigns.file import write_campaign
from core.study.file import open_study
from tests.core.campaigns.support import alive, pids, stand_in, starts
from tests.core.campaigns.test_faults import fill, small_disk, with_open_files  # noqa: F401

EVERY = [(way, fault) for way in ("plain", "loop", "match") for fault in ("killed", "one", "all", "full")]
CASES = EVERY if os.environ.get("GRAINFIT_WALKS") else [("plain", "all"), ("loop", "full")]
BUDGET = 5


def start(user, way):
    user.window.session.place_requested.emit("plan", "Runs")
    user.settle()
    page, approval = user.page, ["Run"] * (not user.answers.asked)
    user.type(page.jobs, "1")
    if way == "plain":
        if page.count.isVisible():
            user.type(page.count, str(BUDGET))
        return user.click(page.start_button, *approval)
    if not page.steering.toggle.isChecked():
        user.click(page.steering.toggle)
    if approval and way == "loop":
        user.qtbot.keyClick(page.steering.goals.lines[0].aim, Qt.Key.Key_Down)
    elif approval:
        user.type(page.steering.goals.lines[0].fields["value"], "0.5")
    user.type(page.steering.budget, str(BUDGET))
    return user.click(page.steering.start_button, *approval)


@with_open_files
@pytest.mark.parametrize(("way", "fault"), CASES)
def test_nothing_finished_is_lost_and_nothing_is_left_running(user, session, tmp_path, request, way, fault):
    runs = request.getfixturevalue("small_disk") if fault == "full" else tmp_path / "study.runs"
    write_campaign(stand_in(tmp_path, "turns"), tmp_path / "study.toml")
    (tmp_path / "turns").write_text("2")
    user.drop(tmp_path / "study.toml")
    user.click(user.workspace.step_buttons[RUNS])
    start(user, way)
    user.until(lambda: len(pids(tmp_path)) == 3 and user.live.view.snapshot.ended == 2)
    before, folders = pids(tmp_path), [run.folder for run in user.live.view.snapshot.runs]
    if fault == "killed":
        psutil.Process(next(filter(alive, before))).kill()
    elif fault == "full":
        fill(runs)
    else:
        for folder in folders[1:3] if fault == "one" else [runs]:
            shutil.rmtree(folder)
    user.until(lambda: not any(map(alive, before)) and user.rows == 2)
    if fault in ("all", "full"):
        user.until(lambda: not user.live.is_going)
        assert ("deleted or moved" if fault == "all" else "disk is full") in user.live.view.snapshot.problem
        (runs / "filler").unlink(missing_ok=True)
        start(user, way)
    (tmp_path / "turns").write_text("99")
    user.until(lambda: user.rows >= 4 and not user.live.is_going and user.rows == user.live.view.snapshot.ended)
    table = session.modelling.table
    assert list(table.column("y").numbers) == list(2 * table.column("x").numbers)
    assert len(starts(tmp_path)) == user.rows + 1 and not any(map(alive, pids(tmp_path)))
    user.answers.files.append(tmp_path / "saved.grainfit")
    assert user.window.files.save() and open_study(tmp_path / "saved.grainfit").modelling.table.row_count == user.rows
