"""Campaigns that choose their own runs for a calibration, until the budget is spent or the answer stops improving."""

import math
import threading
import time
from collections.abc import Sequence
from dataclasses import replace

from core.calibration.next_runs import choose_runs, first_runs, is_settled
from core.calibration.results import Calibration, NextRun
from core.calibration.wording import headline
from core.campaigns.campaign import MOST_RUNS
from core.campaigns.plan import identity, usual_runs
from core.campaigns.progress import Snapshot
from core.campaigns.session import Session
from core.numbers import counted
from core.study.calibrated_runs import values_for
from core.study.calibrating import Calibrating
from core.study.calibration_start import spread_within
from core.study.calibration_work import CalibrationWork
from core.study.closed_loop import Loop
from core.study.solver_runs import Arrival, with_runs
from core.study.study import Study
from core.workers.tasks import Runner

USUAL_SHEET = 8
"""The next runs, for a user who makes them by hand."""


def usual_budget(calibrating: Calibrating, names: Sequence[str] = ()) -> int:
    campaigns = (calibrating.outlines[name].campaign for name in names or calibrating.runnable)
    return sum(usual_runs(each) for each in campaigns if each)


def next_budget(calibrating: Calibrating, ended: int) -> int:
    """The one that was asked for until it is spent, and then half the usual more."""
    usual, asked = usual_budget(calibrating), calibrating.work.budget
    return asked if asked > ended else min(MOST_RUNS, max(usual, ended + usual // 2))


class CalibrationLoop(Loop):
    """It steers every measured test that has a campaign. Each of their sessions takes `turn`s, from any thread."""

    def __init__(self, budget: int, calibrating: Calibrating, runner: Runner, names: Sequence[str] = ()) -> None:
        """`names` limits it to some of those tables."""
        super().__init__(budget)
        calibrating.check()
        self.folders = [_folder(calibrating.study, name) for name in names or calibrating.runnable]
        self.answer: Calibration | None = None
        self.made_from = ""
        """The latest answer, and its basis if it is the last."""
        self.ended = 0
        self._runner, self._sessions, self._turning = runner, dict[str, Session](), threading.Lock()

    @property
    def standing(self) -> str:
        return headline(self.answer) if self.answer else ""

    def kept_in(self, calibrating: Calibrating) -> CalibrationWork:
        """With the last answer, if that was worked out from the same runs."""
        return (
            calibrating.keeping(self.answer)
            if self.answer and self.made_from == calibrating.basis
            else calibrating.work
        )

    def stop(self) -> None:
        super().stop()
        self._runner.cancel()

    def turn(self, session: Session, study: Study, name: str) -> None:
        self._sessions[_folder(study, name)] = session
        if not self.is_over and len(self._sessions) >= len(self.folders) and self._turning.acquire(blocking=False):
            try:
                self._take_turn(study)
            finally:
                self._turning.release()

    def _take_turn(self, study: Study) -> None:
        sessions = {name: found for name in study.experiments if (found := self._sessions.get(_folder(study, name)))}
        snapshots = {name: session.snapshot() for name, session in sessions.items()}
        self.ended = sum(snapshot.ended for snapshot in snapshots.values())
        if not sessions or any(snapshot.problem for snapshot in snapshots.values()):
            self.is_over = True
        elif (seen := (self.ended, study.calibration.question, study.calibration.left_out)) != self._seen:
            self._seen = seen
            self._choose(study, sessions, snapshots)
            self.is_over |= bool(self.ending) and self.ended == _asked(sessions)

    def _choose(self, study: Study, sessions: dict[str, Session], snapshots: dict[str, Snapshot]) -> None:
        asked, started = sum(len(snapshot.runs) for snapshot in snapshots.values()), time.monotonic()
        going, left = asked - self.ended, self.budget - asked
        free = max(map(self.in_hand, snapshots.values())) - going
        if self._spread(study, sessions, snapshots, free) or (going and (min(free, left) <= 0 or self.ending)):
            return
        for name, snapshot in ((name, each) for name, each in snapshots.items() if each.ended):
            deck = sessions[name].store.deck.version
            study = with_runs(study, name, Arrival(campaign=sessions[name].campaign, deck=deck, runs=snapshot.runs))
        calibrating, replicates = Calibrating(study), max(each.campaign.replicates for each in sessions.values())
        tests = calibrating.tests({name: snapshot.runs for name, snapshot in snapshots.items()})
        tests = [replace(test, can_run=test.name in sessions) for test in tests]
        count = max(0, min(left // replicates, math.ceil(free / replicates)))
        if count:
            answer, runs = self._runner.call(choose_runs, tests, calibrating.question, count)
            self.answer = calibrating.with_doubts(answer)
        elif going:
            return
        else:
            self.answer, runs = calibrating.answer or calibrating.work_out(self._runner), []
        is_whole = not going and (not count or is_settled(self.answer))
        self.made_from, self.ending = calibrating.basis if is_whole else "", ""
        if is_settled(self.answer):
            self.ending = f"Stopped after {counted(asked, 'run')}, since more would not improve the answer."
        elif not count:
            self.ending = f"The budget of {counted(self.budget, 'run')} is spent."
        elif not (self.is_over or _add(runs, sessions, snapshots) or going):
            self.ending = "Every run that would help has been made."
        self.seconds_to_choose = time.monotonic() - started

    def _spread(self, study: Study, sessions: dict[str, Session], snapshots: dict[str, Snapshot], free: int) -> bool:
        """Asks for evenly spread runs while a test has too few results to choose from. False once none has."""
        firsts = {
            name: first_runs(len(each.campaign.factors)) * each.campaign.replicates for name, each in sessions.items()
        }
        share, is_early = min(1, self.budget / sum(firsts.values())), False
        # Campaigns on one computer share its cores, so there each gets only those that are free.
        take_turns = len(sessions) > 1 and all(snapshot.jobs for snapshot in snapshots.values())
        for name, session in sessions.items():
            snapshot, asked = snapshots[name], _asked(sessions)
            lacking = max(int(firsts[name] * share), 1) - len(snapshot.runs)
            fewest = max(len(session.campaign.factors) + 2, firsts[name] // 2) if lacking <= 0 else math.inf
            if snapshot.counts["ok"] < fewest:
                count = min(max(lacking, 1), free) if take_turns else max(lacking, free)
                spread_within(
                    session, study.experiments[name], study.calibration.question, min(count, self.budget - asked)
                )
                free -= _asked(sessions) - asked
                now = session.snapshot()
                is_early |= len(now.runs) > snapshot.ended or (count <= 0 and asked < self.budget)
        return is_early


def _folder(study: Study, name: str) -> str:
    """It stays when a table is renamed."""
    solving = study.experiments[name].planning.solving
    return solving.folder if solving else ""


def _asked(sessions: dict[str, Session]) -> int:
    return sum(len(session.snapshot().runs) for session in sessions.values())


def _add(runs: list[NextRun], sessions: dict[str, Session], snapshots: dict[str, Snapshot]) -> int:
    """No setting is run twice."""
    before = _asked(sessions)
    for name, session in sessions.items():
        factors = session.campaign.factors
        made = {identity({factor.name: run.values[factor.name] for factor in factors}) for run in snapshots[name].runs}
        new = (values_for(session.campaign, run.settings) for run in runs if run.test == name)
        session.add({key: values for values in new if (key := identity(values)) not in made}.values())
    return _asked(sessions) - before
