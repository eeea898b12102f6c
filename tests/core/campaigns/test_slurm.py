import os
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from core.campaigns.campaign import Campaign, Parameter, SlurmOptions
from core.campaigns.collecting import collect_runs
from core.campaigns.exporting import export_runs
from core.campaigns.running import scheduler, slurm
from core.errors import InputError
from tests.core.campaigns.cluster import can_start, cluster
from tests.core.campaigns.support import alive, all_right, made, opened, pids, stand_in, starts, until

pytestmark = pytest.mark.skipif(not can_start(), reason="needs root, and Slurm and munge installed")


@pytest.fixture(scope="module", autouse=True)
def small_cluster():
    with cluster(max_array_size=5):
        yield


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(slurm, "FIRST_ASK", 0.3)
    monkeypatch.setattr(slurm, "LONGEST_BETWEEN_ASKS", 0.6)


def ask(*words):
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


def test_more_runs_than_an_array_holds_are_each_made_once(tmp_path):
    (home := tmp_path / "100%j of 'my' $runs").mkdir()
    campaign = stand_in(home, "some", slurm=SlurmOptions(setup=("cd /", "export OMP_NUM_THREADS=7")))
    snapshot = made(campaign, 12, on="slurm", jobs=None)
    assert len(starts(home)) == len(set(starts(home))) == snapshot.ended == 12
    assert len(list(home.rglob("job.sbatch"))) == 3
    for run in snapshot.runs:
        x = run.values["x"]
        assert run.status == (f"crashed (exit code 1): fatal: no licence for {x}" if x > 0.75 else "ok")
        assert x > 0.75 or (run.numbers == {"y": 2 * x} and "threads = 7" in run.log.read_text())


def test_jobs_get_the_users_options_and_a_later_session_finds_them(tmp_path, monkeypatch):
    monkeypatch.setenv("SQUEUE_PARTITION", "elsewhere")
    monkeypatch.setenv("SBATCH_ACCOUNT", "theirs")
    campaign = stand_in(tmp_path, "gate", slurm=SlurmOptions(partition="main", account="dem", time="1:30:00", cores=2))
    with opened(campaign, 3) as session:
        session.start([campaign], "slurm", jobs=1)
        until(lambda: pids(tmp_path))
    job = ask("scontrol", "show", "job", next(job.array for job in scheduler.queue() if job.state == "RUNNING"))
    assert all(part in job for part in ("Account=dem", "TimeLimit=01:30:00", "CPUs/Task=2", "ArrayTaskThrottle=1"))
    with opened(campaign) as session:
        session.start([campaign], "local")
        until(lambda: session.snapshot().counts == {"running": 1, "queued": 2})
        (tmp_path / "open").touch()
        assert session.wait(60) and all_right(session.snapshot(), 3)
    assert len(starts(tmp_path)) == 3


def test_pause_takes_back_what_waits_and_cancel_ends_the_rest(tmp_path):
    with opened(campaign := stand_in(tmp_path, "gate"), 7) as session:
        session.start([campaign], "slurm", jobs=2)
        until(lambda: len(pids(tmp_path)) == 2)
        session.pause()
        until(lambda: session.snapshot().counts == {"running": 2, "waiting": 5})
        assert all(map(alive, pids(tmp_path)))
        session.cancel()
        assert session.wait(60)
        assert (session.snapshot().counts, session.snapshot().problem) == ({"waiting": 7}, "")
    assert not any(map(alive, pids(tmp_path))) and not scheduler.queue()


def test_jobs_that_someone_else_cancels_are_not_failures_and_are_not_submitted_again(tmp_path):
    with opened(campaign := stand_in(tmp_path, "gate"), 1) as session:
        session.start([campaign], "slurm")
        until(lambda: pids(tmp_path))
        ask("scancel", "--partition=main")
        assert session.wait(60)
        assert session.snapshot().counts == {"waiting": 1} and "cancelled from outside" in session.snapshot().problem


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"partition": "nowhere"}, "invalid partition"),
        ({"setup": ("modul load x", "true")}, "modul: command not found"),
    ],
)
def test_a_wrong_option_stops_the_campaign_and_fails_no_run(tmp_path, options, message):
    snapshot = made(stand_in(tmp_path, slurm=SlurmOptions(**options)), 2, on="slurm")
    assert message in snapshot.problem and snapshot.counts == {"waiting": 2}


def test_the_timeout_holds_on_slurm(tmp_path):
    assert made(stand_in(tmp_path, "gate", timeout=0.5), 1, on="slurm").runs[0].status == "timed out after 0.5 s"


def test_an_export_runs_elsewhere_with_its_values_as_text_and_is_collected(tmp_path):
    texts = ("$(touch hit)", "`touch hit`; *", "-n 'a\" \\ ü", *"abcd")
    (tmp_path / "echo.py").write_text("import sys; print(ascii(sys.argv[1:]))")
    campaign = Campaign(
        folder=str(tmp_path),
        command=r"C:\Python\python.exe echo.py ${t}",
        parameters=(Parameter(name="t", values=texts),),
        slurm=SlurmOptions(program=f"{sys.executable} -S"),
    )
    with opened(campaign, 7) as session:
        assert export_runs(session, tmp_path / "out") == 7
        with pytest.raises(InputError, match="not empty"):
            export_runs(session, tmp_path / "out")
        there = shutil.move(tmp_path / "out", tmp_path / "on the cluster")
        assert len(collect_runs(session, [there]).passed_over) == 7
        assert ask("bash", there / "submit.sh").count("Submitted") == 2
        until(lambda: len(list(there.rglob("grainfit-ended.json"))) == 7 and not scheduler.queue())
        assert (collect_runs(session, [there]).added, collect_runs(session, [there]).known) == (7, 7)
        runs = session.snapshot().runs
    assert [run.log.read_text().strip() for run in runs] == [ascii([run.values["t"]]) for run in runs]
    assert len(runs) == 7 and not list(tmp_path.rglob("hit"))
    (tmp_path / "echo.py").write_text("print(1)")
    with opened(replace(campaign)) as session:
        assert set(collect_runs(session, [there]).passed_over.values()) == {"its echo.py differs from the campaign's"}


def test_deleting_the_runs_folder_ends_the_jobs_and_is_named_as_the_cause(tmp_path):
    with opened(campaign := stand_in(tmp_path, "gate"), 2) as session:
        session.start([campaign], "slurm", jobs=1)
        until(lambda: pids(tmp_path))
        shutil.rmtree(session.store.root)
        assert session.wait(60) and "deleted or moved" in session.snapshot().problem
    assert not (any(map(alive, pids(tmp_path))) or scheduler.queue() or session.store.root.exists())


def test_a_daemon_that_is_killed_in_mid_campaign_costs_no_run(tmp_path):
    """In a cluster of its own, since Slurm may take the node out of use afterwards."""
    with cluster(), opened(campaign := stand_in(tmp_path, "gate"), 4) as session:
        session.start([campaign], "slurm", jobs=2)
        until(lambda: len(pids(tmp_path)) == 2)
        os.kill(pid := int(Path(os.environ["SLURM_CONF"]).with_name("slurmd.pid").read_text()), signal.SIGKILL)
        (tmp_path / "open").touch()
        try:
            until(lambda: session.snapshot().ended >= 2 and not alive(pid))
        finally:
            subprocess.run(["slurmd"], check=True)
        assert session.wait(120) and all_right(session.snapshot(), 4) and not session.snapshot().problem
    assert len(starts(tmp_path)) == 4 and not any(map(alive, pids(tmp_path)))


def test_a_controller_that_is_down_for_a_while_stops_nothing(tmp_path, monkeypatch):
    (down := tmp_path / "sbatch").write_text(
        '#!/bin/sh\nrm "$0"\necho "Unable to contact slurm controller (connect failure)" >&2\nexit 1\n'
    )
    down.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    snapshot = made(stand_in(tmp_path), 2, on="slurm")
    assert all_right(snapshot, 2) and not snapshot.problem and not down.exists()


def test_closing_does_not_wait_for_a_silent_controller(tmp_path, monkeypatch):
    (silent := tmp_path / "squeue").write_text(f"#!/bin/sh\ntouch '{tmp_path}'/pid$$\nexec sleep 100\n")
    silent.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    with opened(campaign := stand_in(tmp_path, slurm=SlurmOptions(options=("--hold",))), 1) as session:
        session.start([campaign], "slurm")
        until(lambda: pids(tmp_path))
    assert not any(map(alive, pids(tmp_path)))
    ask("scancel", "--partition=main")


def test_a_limit_on_submitted_jobs_is_met_with_smaller_arrays(tmp_path, monkeypatch):
    """The test cluster keeps no accounts, so it cannot have such a limit of its own."""
    submit = scheduler.submit

    def limited(folder, *more):
        if len((folder / "runs.txt").read_text().split()) > 2:
            raise scheduler.Refused("sbatch: error: QOSMaxSubmitJobPerUserLimit")
        return submit(folder, *more)

    monkeypatch.setattr(scheduler, "submit", limited)
    assert all_right(made(stand_in(tmp_path), 4, on="slurm", jobs=None), 4) and len(starts(tmp_path)) == 4
