"""A campaign that the window has open. It outlives pages, workspaces and the table in view."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from app.failures import explain
from app.shell.preferences import data_folder
from app.widgets.messages import Level
from core.campaigns.approvals import Approvals
from core.campaigns.campaign import Campaign
from core.campaigns.collecting import collect_runs
from core.campaigns.decks.deck import load_deck
from core.campaigns.progress import Run, Snapshot
from core.campaigns.reading.offers import find_offers
from core.campaigns.reading.results import NO_RESULT
from core.campaigns.session import Session as Runs
from core.campaigns.trial import LeftGoing, Trial, make_trial
from core.errors import Cancelled
from core.study.campaign_plan import planned_sheet
from core.study.closed_loop import Loop
from core.study.experiment import Experiment, Planning
from core.study.solver_runs import Arrival
from core.study.solving import Solving
from core.study.study import Study

POLL_MILLISECONDS = 250
TRIAL_FOLDER = "trial"
SECONDS_TO_STOP, SECONDS_TO_FIND_RUNS = 30, 0.3
GOING = ("running", "pausing", "cancelling")


@dataclass(frozen=True)
class View:
    """The runs, with the campaign that they were opened for."""

    campaign: Campaign
    deck: str
    snapshot: Snapshot
    notes: tuple[str, ...]
    is_starting: bool
    """New runs are being started, and not just earlier ones followed."""

    @property
    def arrival(self) -> Arrival:
        return Arrival(campaign=self.campaign, deck=self.deck, runs=self.snapshot.runs)


class LiveCampaign(QObject):
    """All that touches the disk is done in one thread, in the order in which it was asked for."""

    LOOKING, STARTING = "Reading the runs…", "Starting…"
    changed = Signal()
    _answered = Signal(object)

    def __init__(self, solving: Solving, parent: QObject) -> None:
        super().__init__(parent)
        self.solving, self.folder = solving, Path(solving.folder)
        self.view: View | None = None
        self.trial: Trial | None = None
        """A run to click results in: the trial, or else a finished one."""
        self.trial_run: Run | None = None
        """While it is being made."""
        self.is_trying = False
        self.problem = ""
        self.remark: tuple[str, Level] = "", "info"
        """On what was last done."""
        self.tasks: list[str] = []
        """What the thread has still to do, in words for the user."""
        self.loop: Loop | None = None
        """The latest one, whose outlook stays on show after it has ended."""
        self._turning = False
        self._runs: Runs | None = None
        self._opened_for: Campaign | None = None
        self._tried: Campaign | None = None
        self._interruption: type[Cancelled] | None = None
        self._closed = threading.Event()
        self._polling = False
        self._thread = ThreadPoolExecutor(1, "campaign")
        self._answered.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._timer = QTimer(self, interval=POLL_MILLISECONDS)
        self._timer.timeout.connect(self._poll)
        self._timer.start()

    @property
    def is_going(self) -> bool:
        return self.is_trying or self.is_steering or bool(self.view and self.view.snapshot.activity in GOING)

    @property
    def is_under_way(self) -> bool:
        """Going, or about to."""
        return self.is_going or self.STARTING in self.tasks

    @property
    def is_steering(self) -> bool:
        return bool(self.loop and not self.loop.is_over)

    def keeps_trial(self, planning: Planning) -> bool:
        """It may have cost hours, so it counts as a run while it is still the middle of the same deck's ranges.

        But the middle may break a constraint, and is no part of a design.
        """
        run, campaign = self.trial and self.trial.run, self.solving.campaign
        tried = self._tried and (self._tried.parameters, self._tried.command) == (campaign.parameters, campaign.command)
        return bool(
            run and tried and run.state == "ok" and not (planning.design.constraints or planned_sheet(planning))
        )

    def look(self, again: bool = False) -> None:
        """Read the runs that are on disk, if there are any, for the campaign as it is now. This starts none."""
        if (campaign := self.solving.campaign) != self._opened_for or again:
            self._opened_for = campaign
            self._do(self.LOOKING, lambda: (self.folder / "lock").exists() and self._open(campaign))

    def ask(self, task: str, work: Callable[[Runs], Any], done: Callable[[Any], object] | None = None) -> None:
        """`work` gets the open campaign, in the thread, and `done` its answer."""
        campaign = self._opened_for = self.solving.campaign
        self._do(task, lambda: work(self._open(campaign)), done)

    def start(self, choose: Callable[[Runs], object] | None, keep_going: bool, keep_trial: bool) -> None:
        """`choose` first asks for runs. The command must have been approved."""
        solving, trial = self.solving, self.trial if keep_trial else None
        self.loop = self.loop if self.is_steering else None

        def work(runs: Runs) -> None:
            if choose:
                choose(runs)
            if trial and trial.run.folder.is_dir():
                collect_runs(runs, [trial.run.folder])
            runs.start(Approvals(data_folder()), solving.on, solving.jobs, keep_going)

        self.ask(self.STARTING, work)

    def steer(self, loop: Loop, experiment: Experiment) -> None:
        """Start a closed loop for its table. `turn` keeps it going."""

        def begin(runs: Runs) -> None:
            loop.begin(runs, experiment)
            self.loop = loop

        self.start(begin, False, self.keeps_trial(experiment.planning))

    def turn(self, study: Study, name: str) -> None:
        def work() -> View | None:
            if (loop := self.loop) and not loop.is_over and self._runs:
                loop.turn(self._runs, study, name)
            return self._viewed()

        def take(view: View | None) -> None:
            self._turning, self.view = False, view or self.view
            self.changed.emit()

        if self.is_steering and not (self._turning or self.tasks):
            self._turning = True
            self.in_background(work, take)

    def _stop_steering(self) -> None:
        if (loop := self.loop) and not loop.is_over:
            self.loop = None
            loop.stop()

    def pause(self) -> None:
        self._stop_steering()
        self._do("Pausing…", lambda: self._runs.pause() if self._runs else None)

    def cancel(self) -> None:
        self._stop_steering()
        if self.is_trying:
            self._interruption = Cancelled
        else:
            self._do("Cancelling…", lambda: self._runs.cancel() if self._runs else None)

    def make_trial(self) -> None:
        campaign, self.is_trying, self.trial, self._interruption = self.solving.campaign, True, None, None
        self._tried, on = campaign, self.solving.on

        def watch(run: Run) -> None:
            self.trial_run = run
            self.check_interruption()

        def work() -> Trial:
            try:
                return make_trial(campaign, self.folder / TRIAL_FOLDER, Approvals(data_folder()), watch, on)
            finally:
                self.is_trying, self.trial_run, self._interruption = False, None, None

        self._do("Making the trial run…", work, self._keep_trial)

    def offer_finished_run(self) -> None:
        """In the place of a trial."""
        ended = self.view.snapshot.runs if self.view else ()
        run = next((run for run in ended if run.state == "ok" or run.failure.startswith(NO_RESULT)), None)
        if run and not (self.trial or self.tasks or self.problem):
            self._tried = None

            def work() -> Trial:
                sources = self._runs.store.deck.sources if self._runs else ()
                return Trial(replace(run, state="ok", failure=""), find_offers(run.folder, sources))

            self._do("Reading a run's output…", work, self._keep_trial)

    def check_interruption(self, *_: object) -> None:
        """For long work in the thread, to call now and then."""
        if self._interruption:
            raise self._interruption

    def in_background(self, work: Callable[[], Any], done: Callable[[Any], object]) -> None:
        """Unseen by the user. `done` gets None after a failure."""

        def run() -> None:
            result, error = _attempt(work)
            self._answered.emit(lambda: finish(result, error))

        def finish(result: Any, error: Exception | None) -> None:
            done(result)
            self._show(error)

        self._thread.submit(run)

    def close(self, stop_runs: bool) -> None:
        self._closed.set()
        self._stop_steering()
        self._timer.stop()
        self._interruption = Cancelled if stop_runs else LeftGoing
        self._thread.shutdown(cancel_futures=True)
        if runs := self._runs:
            with runs:
                if stop_runs:
                    runs.cancel()
                    runs.wait(SECONDS_TO_STOP)

    def _open(self, campaign: Campaign) -> Runs:
        """An edit of the campaign, or of a file, takes a new session. Runs go on through it if the deck is the same."""
        old, version = self._runs, load_deck(campaign).version
        if old and (old.campaign, old.store.deck.version) == (campaign, version):
            return old
        goes_on = old and old.store.deck.version == version and old.orders
        if old:
            self._runs = None
            old.close()
        runs = self._runs = Runs(campaign, self.folder, self.check_interruption)
        if goes_on and campaign in (approvals := Approvals(data_folder())):
            runs.start(approvals, *goes_on)
        else:
            self._stop_steering()
            self.loop = None
            runs.follow()
            runs.wait(SECONDS_TO_FIND_RUNS)
        return runs

    def _keep_trial(self, trial: Trial) -> None:
        self.trial = trial

    def _viewed(self) -> View | None:
        if not (runs := self._runs):
            return None
        return View(runs.campaign, runs.store.deck.version, runs.snapshot(), tuple(runs.notes), bool(runs.orders))

    def _do(self, task: str, work: Callable[[], Any], done: Callable[[Any], object] | None = None) -> None:
        def run() -> None:
            result, error = _attempt(work)
            view = self._viewed()
            self._answered.emit(lambda: finish(result, error, view))

        def finish(result: Any, error: Exception | None, view: View | None) -> None:
            self.tasks.remove(task)
            self.view = view
            if done and not error:
                done(result)
            self.changed.emit()
            self._show(error)

        self.problem, self.remark = "", ("", "info")
        self.tasks.append(task)
        self._thread.submit(run)
        QTimer.singleShot(0, self, self.changed.emit)

    def _show(self, error: Exception | None) -> None:
        if error and not isinstance(error, Cancelled):
            self._stop_steering()
            cause = explain(error)
            self.problem = cause or "This stopped with an unexpected error. Help > Show log has the details."
            self.changed.emit()
            if cause is None:
                raise error

    def _poll(self) -> None:
        def take(view: View | None) -> None:
            self._polling, self.view = False, view or self.view
            self.changed.emit()

        if self.is_trying:
            self.changed.emit()
        elif self.is_going and not (self._polling or self.tasks):
            self._polling = True
            self.in_background(self._viewed, take)

    def _deliver(self, answer: Callable[[], object]) -> None:
        if not self._closed.is_set():
            answer()


def _attempt(work: Callable[[], Any]) -> tuple[Any, Exception | None]:
    try:
        return work(), None
    except Exception as error:
        return None, error
