"""Solvers that are killed, disks that fill and folders that are deleted, in mid-campaign."""

import contextlib
import os
import shutil
import subprocess
import sys

import psutil
import pytest

from core.campaigns.exporting import export_runs
from core.campaigns.running import batch
from core.campaigns.running.records import ENDING
from core.study.solver_runs import Arrival, with_runs, with_solving
from core.study.solving import Solving
from core.study.study import Study
from tests.core.campaigns.support import alive, all_right, made, opened, pids, stand_in, starts, until

with_signals = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a kill looks like any other failure")
with_open_files = pytest.mark.skipif(sys.platform == "win32", reason="Windows does not delete files that are open")


@pytest.fixture
def small_disk(tmp_path):
    """A megabyte for the runs' folder."""
    (disk := tmp_path / "study.runs").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", disk]
    if sys.platform != "linux" or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a small disk")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def fill(disk):
    with contextlib.suppress(OSError):
        (disk / "filler").write_bytes(bytes(2_000_000))


def table_of(session):
    study = with_solving(Study(), Solving(campaign=session.campaign, folder=str(session.store.root)))
    arrival = Arrival(campaign=session.campaign, deck=session.store.deck.version, runs=session.snapshot().runs)
    return with_runs(study, study.in_view, arrival).modelling.table


@contextlib.contextmanager
def two_made_and_one_going(folder):
    campaign = stand_in(folder, "gate")
    (folder / "open").touch()
    made(campaign, 2)
    (folder / "open").unlink()
    with opened(campaign, 4) as session:
        session.start([campaign], jobs=1)
        until(lambda: len(pids(folder)) == 3)
        try:
            yield session
        finally:
            (folder / "open").touch()


def resumed(session, folder):
    (folder / "open").touch()
    session.start([session.campaign], jobs=2)
    assert session.wait(30)
    return session.snapshot()


@with_signals
@pytest.mark.parametrize("kills", [1, 2])
def test_a_solver_that_is_killed_once_has_not_failed(tmp_path, kills):
    with opened(campaign := stand_in(tmp_path, "gate"), 1) as session:
        session.start([campaign])
        for kill in range(1, kills + 1):
            until(lambda kill=kill: len(pids(tmp_path)) == kill)
            psutil.Process(next(filter(alive, pids(tmp_path)))).kill()
        (tmp_path / "open").touch()
        assert session.wait(30) and len(starts(tmp_path)) == 2
        assert session.snapshot().runs[0].status == ("ok" if kills == 1 else "crashed (killed)")


@with_signals
def test_a_solver_killed_while_grainfit_is_closed_leaves_no_helper_and_is_made_again(tmp_path):
    with opened(campaign := stand_in(tmp_path, "tree"), 1) as session:
        session.start([campaign])
        until(lambda: len(pids(tmp_path)) == 4)
    next(each for each in map(psutil.Process, pids(tmp_path)) if "tree" in each.cmdline()).kill()
    until(lambda: (done := list(tmp_path.rglob(ENDING))) and done[0].stat().st_size)
    assert not any(map(alive, pids(tmp_path)))
    with opened(campaign) as session:
        assert session.snapshot().counts == {"waiting": 1}


@with_open_files
def test_a_run_whose_folder_is_deleted_is_ended_and_made_again(tmp_path):
    with two_made_and_one_going(tmp_path) as session:
        before = pids(tmp_path)
        for run in session.snapshot().runs[1:3]:
            shutil.rmtree(run.folder)
        until(lambda: len(pids(tmp_path)) == 4)
        assert not any(map(alive, before))
        (tmp_path / "open").touch()
        assert session.wait(30) and all_right(session.snapshot(), 4) and not session.snapshot().problem


@with_open_files
def test_deleting_all_runs_stops_the_solvers_and_loses_no_result(tmp_path):
    with two_made_and_one_going(tmp_path) as session:
        shutil.rmtree(session.store.root)
        assert session.wait(30) and "deleted or moved" in session.snapshot().problem
        assert not any(map(alive, pids(tmp_path))) and not session.store.root.exists()
        assert table_of(session).row_count == 2
        session.start([session.campaign], jobs=1)
        until(lambda: len(pids(tmp_path)) == 4)
        session.cancel()
        assert session.wait(30) and not any(map(alive, pids(tmp_path)))
        assert all_right(resumed(session, tmp_path), 4) and len(starts(tmp_path)) == 6
    with opened(session.campaign) as session:
        assert session.snapshot().counts == {"waiting": 2, "ok": 2}


def test_a_run_that_met_a_full_disk_does_not_count_and_finished_runs_reach_the_table(tmp_path, small_disk):
    with two_made_and_one_going(tmp_path) as session:
        fill(small_disk)
        assert session.wait(30) and "disk is full" in session.snapshot().problem
        assert not any(map(alive, pids(tmp_path)))
    for cache in small_disk.rglob("read-*"):
        os.truncate(cache, 0)
    fill(small_disk)
    with opened(session.campaign) as session:
        assert table_of(session).row_count == 2
        assert "disk is full" in resumed(session, tmp_path).problem and len(starts(tmp_path)) == 3
        (small_disk / "filler").unlink()
        assert all_right(resumed(session, tmp_path), 4) and len(starts(tmp_path)) == 5


@with_signals
@pytest.mark.parametrize("fault", ["none", "deleted", "full", "cancelled"])
def test_the_job_script_ends_a_run_that_cannot_count(tmp_path, request, monkeypatch, fault):
    monkeypatch.setattr(batch, "BODY", batch.BODY.replace(f"sleep {batch.SECONDS_BETWEEN_LOOKS} ", "sleep 0.1 "))
    home = (request.getfixturevalue("small_disk") if fault == "full" else tmp_path) / "out"
    with opened(stand_in(tmp_path, "gate"), 2) as session:
        export_runs(session, home)
    with subprocess.Popen(["bash", batch.SCRIPT], cwd=home, env=os.environ | {"PATH": f"{tmp_path}:/usr/bin:/bin"}):
        (tmp_path / "scancel").symlink_to(shutil.which("true"))
        until(lambda: pids(tmp_path))
        faults = {
            "none": (tmp_path / "open").touch,
            "full": lambda: fill(home),
            "cancelled": (home / batch.CANCELLED).touch,
        }
        faults.get(fault, lambda: shutil.rmtree(home / "runs" / "00001"))()
    assert not any(map(alive, pids(tmp_path))) and len(list(home.rglob(ENDING))) == 2 * (fault == "none")
