import os
import random
import shutil
import sys
import time
from dataclasses import replace

import psutil
import pytest

from core.campaigns.campaign import Campaign, Parameter, Result
from core.campaigns.progress import Run, Snapshot
from core.campaigns.running import environment
from core.campaigns.running.records import ENDING
from core.campaigns.trial import make_trial
from core.errors import Cancelled, InputError
from tests.core.campaigns.support import X, Y, alive, all_right, made, opened, pids, stand_in, starts, until


def test_a_plan_is_run_once_extended_and_read_anew(tmp_path):
    campaign = stand_in(tmp_path)
    assert all_right(made(campaign, 4), 4)
    assert all_right(made(campaign, 6), 6)
    later = made(replace(campaign, results=(Y, Result(name="z", after="z ="))), 6)
    assert [run.numbers["z"] for run in later.runs] == [3 * run.values["x"] for run in later.runs]
    assert len(set(starts(tmp_path))) == len(starts(tmp_path)) == 6


def test_after_a_power_cut_only_the_runs_that_are_not_whole_are_made(tmp_path):
    campaign = stand_in(tmp_path)
    runs = made(campaign, 5).runs
    shutil.rmtree(runs[0].folder)
    (runs[1].folder / ENDING).write_text('{"code": 0, "sec')
    (runs[1].folder / "stale").touch()
    for journal in runs[0].folder.parent.glob("*.jsonl"):
        journal.write_bytes(journal.read_bytes()[:70] + b"\0\0")
    assert all_right(made(campaign, 5), 5)
    assert sorted(map(float, starts(tmp_path)[5:])) == sorted(run.values["x"] for run in runs[:2])
    assert not (runs[1].folder / "stale").exists()


def test_a_changed_deck_starts_afresh_and_the_old_runs_come_back_with_it(tmp_path):
    campaign, deck = stand_in(tmp_path, files=("in.deck",)), tmp_path / "in.deck"
    deck.write_text("run 1")
    with opened(campaign, 2) as session:
        deck.write_text("run 2")
        session.start([campaign])
        session.wait()
        assert {(run.folder / "in.deck").read_text() for run in session.snapshot().runs} == {"run 1"}
    with opened(campaign) as session:
        assert not session.snapshot().runs
        assert "change in in.deck since 2 earlier runs" in session.notes[0]
    deck.write_text("run 1")
    with opened(campaign) as session:
        assert all_right(session.snapshot(), 2)


def test_two_copies_never_share_a_folder(tmp_path):
    with opened(stand_in(tmp_path)), pytest.raises(InputError, match="Another copy"):
        opened(stand_in(tmp_path))
    opened(stand_in(tmp_path)).close()


def test_pausing_lets_runs_finish_and_starts_no_more(tmp_path):
    with opened(campaign := stand_in(tmp_path, "gate"), 5) as session:
        session.start([campaign], jobs=2)
        until(lambda: len(pids(tmp_path)) == 2)
        session.pause()
        assert session.snapshot().activity == "pausing"
        (tmp_path / "open").touch()
        assert session.wait(30)
        assert (session.snapshot().activity, session.snapshot().counts) == ("paused", {"ok": 2, "waiting": 3})
        session.start([campaign])
        assert session.wait(30) and all_right(session.snapshot(), 5)
    assert len(starts(tmp_path)) == 5


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS cannot follow a process that leaves its parent and session")
def test_cancel_ends_the_whole_tree_even_of_an_earlier_session(tmp_path):
    with opened(campaign := stand_in(tmp_path, "tree"), 3) as session:
        session.start([campaign], jobs=1)
        until(lambda: len(pids(tmp_path)) == 4)
    assert all(map(alive, pids(tmp_path)))
    with opened(campaign) as session:
        session.cancel()
        assert session.wait(30)
        assert session.snapshot().counts == {"waiting": 3}
    assert not any(map(alive, pids(tmp_path)))


def test_a_run_that_timed_out_is_made_again_only_with_more_time(tmp_path):
    campaign = stand_in(tmp_path, "gate", timeout=0.3)
    assert made(campaign, 1).runs[0].status == "timed out after 0.3 s"
    assert not any(map(alive, pids(tmp_path)))
    (tmp_path / "open").touch()
    assert made(campaign, 1).counts == {"failed": 1}
    assert all_right(made(replace(campaign, timeout=60), 1), 1)


def test_a_solver_whose_keeper_was_killed_is_ended_before_its_run_is_made_again(tmp_path):
    with opened(campaign := stand_in(tmp_path, "gate"), 1) as session:
        session.start([campaign])
        until(lambda: pids(tmp_path) and list(tmp_path.rglob("grainfit-process.json")))
        (first,) = pids(tmp_path)
        next(p for p in psutil.Process(first).parents() if "keeper" in " ".join(p.cmdline())).kill()
        until(lambda: len(pids(tmp_path)) == 2)
        assert not alive(first)
        (tmp_path / "open").touch()
        assert session.wait(30) and all_right(session.snapshot(), 1)


def test_runs_that_all_fail_alike_stop_the_campaign_until_the_cause_is_mended(tmp_path):
    campaign = stand_in(tmp_path, "licence")
    stopped = made(campaign, 12, jobs=1)
    assert "first 5 runs all failed alike" in stopped.problem and "no licence" in stopped.problem
    assert len(starts(tmp_path)) < 10
    (tmp_path / "licence").touch()
    assert all_right(made(campaign, 12), 12)


def test_a_mistyped_result_stops_the_campaign_and_costs_no_run(tmp_path):
    mistyped = stand_in(tmp_path, results=(replace(Y, after="why ="),))
    assert "'why ='" in made(mistyped, 10, jobs=1).problem
    before = starts(tmp_path)
    assert made(mistyped, 10).problem and starts(tmp_path) == before
    assert all_right(made(stand_in(tmp_path), 10), 10) and len(starts(tmp_path)) == 10


def test_some_failures_stop_nothing_and_are_not_repeated(tmp_path):
    for _ in range(2):
        snapshot = made(stand_in(tmp_path, "some"), 8)
        assert (snapshot.counts, snapshot.problem, len(starts(tmp_path))) == ({"ok": 6, "failed": 2}, "", 8)


def test_a_missing_program_fails_no_run(tmp_path):
    snapshot = made(stand_in(tmp_path, command="no-such-solver ${x}"), 3)
    assert "no program 'no-such-solver'" in snapshot.problem and snapshot.counts == {"waiting": 3}


def test_runs_can_be_chosen_while_others_go_on(tmp_path):
    with opened(campaign := stand_in(tmp_path)) as session:
        session.start([campaign], jobs=2)
        for step in range(8):
            assert session.wait(30, unfinished=2)
            assert session.snapshot().ended >= step - 2
            assert session.add([{"x": step / 8}]) == [step + 1]
        assert session.add([{"x": 0}, {"x": 0}]) == [1, 9]
        assert session.wait(30) and all_right(session.snapshot(), 9)


def test_a_value_is_one_word_and_only_text(tmp_path):
    text = "a b; $(touch hit) `touch hit` 'q\" ${x} *"
    (tmp_path / "echo.py").write_text("import sys; print(ascii(sys.argv[1:]))")
    parameters = (Parameter(name="t", values=(text,)),)
    campaign = Campaign(folder=str(tmp_path), command=f'"{sys.executable}" echo.py ${{t}}', parameters=parameters)
    assert made(campaign, 1).runs[0].log.read_text().strip() == ascii([text])


def test_a_frozen_build_gives_the_solver_the_users_own_libraries(monkeypatch):
    bundle = os.sep + "bundle"
    paths = {"LD_LIBRARY_PATH": bundle, "LD_LIBRARY_PATH_ORIG": "/mpi", "PATH": os.pathsep.join([bundle, f"{bundle}2"])}
    monkeypatch.setattr(environment, "_at_start", paths | {"QT_PLUGIN_PATH": f"{bundle}{os.sep}qt", "_PYI_X": "1"})
    monkeypatch.setattr(sys, "_MEIPASS", bundle, raising=False)
    assert environment.solver_environment() == {"LD_LIBRARY_PATH": "/mpi", "PATH": f"{bundle}2"}


def test_a_cancelled_trial_leaves_no_solver(tmp_path):
    def watch(run):
        if pids(tmp_path):
            raise Cancelled

    with pytest.raises(Cancelled):
        make_trial(campaign := stand_in(tmp_path, "gate"), tmp_path / "trial", [campaign], watch)
    assert starts(tmp_path) == [str((X.low + X.high) / 2)] and not any(map(alive, pids(tmp_path)))


def test_time_left_shares_the_work_among_the_runs_going(tmp_path):
    states = [{"state": "ok", "seconds": 100}, {"state": "failed", "seconds": 1}, *[{}] * 3]
    states += [{"state": "running", "started": 960}, {"state": "running", "started": 940}]
    runs = tuple(Run(number=1, values={}, folder=tmp_path, **state) for state in states)
    snapshot = Snapshot(runs=runs, activity="running", problem="", remark="", jobs=2, taken_at=1000)
    assert snapshot.seconds_left == (60 + 40 + 300) / 2


@pytest.mark.parametrize("seed", [0])
def test_whatever_the_user_does_no_finished_run_is_lost_or_made_again(tmp_path, seed):
    chance, campaign, stamps = random.Random(seed), stand_in(tmp_path), {}
    for _ in range(3):
        with opened(campaign, 30) as session:
            for act in chance.choices(["start", "pause", "cancel"], [3, 1, 1], k=6):
                session.start([campaign], jobs=chance.randint(1, 3)) if act == "start" else getattr(session, act)()
                time.sleep(chance.uniform(0, 0.1))
                stamps = {path: path.stat().st_mtime_ns for path in ended(session)} | stamps
    assert all_right(made(campaign, 30), 30)
    assert stamps == {path: path.stat().st_mtime_ns for path in stamps}


def ended(session):
    return [run.folder / ENDING for run in session.snapshot().runs if run.has_ended]
