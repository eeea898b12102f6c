"""The study's open campaigns, and the way of their runs into its tables."""

import time
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from app.campaign.live import LiveCampaign, View
from app.shell.session import Session
from core.campaigns.session import Session as Runs
from core.study.calibrated_runs import VerificationRuns
from core.study.calibration_loop import CalibrationLoop
from core.study.experiment import Experiment
from core.study.solver_runs import count_news, takes_runs, with_runs
from core.study.study import Study

SECONDS_BETWEEN_ARRIVALS = 1.0
ARRIVAL_SHARE = 0.1
"""A large table is rebuilt less often, so that this takes at most this share of the time."""


@dataclass
class Inflow:
    """How one campaign's runs stand to its table."""

    news: int = 0
    """Runs that the table lacks, and that wait for the user's word."""
    wanted: bool = False
    owed: bool = False
    """A calibration asked for the runs, so they come in whatever else rests on the table."""
    is_heard: bool = False
    """The runs on disk have been compared with the table."""
    busy: bool = False
    not_before: float = 0.0
    seen: tuple[object, ...] = ()


class Campaigns(QObject):
    changed = Signal()

    @classmethod
    def of(cls, session: Session) -> "Campaigns":
        return session.findChild(cls) or cls(session)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.stop_on_leaving = self._is_closed = False
        self.open: dict[str, LiveCampaign] = {}
        """By the folder of their runs, which stays when a table is renamed."""
        self.calibration_loop: CalibrationLoop | None = None
        """The latest one."""
        self.verifying: dict[LiveCampaign, VerificationRuns] = {}
        """They are among the `open` ones, and have no table."""
        self._verified: dict[LiveCampaign, object] = {}
        self._inflows: dict[str, Inflow] = {}
        self._timer = QTimer(self, interval=round(250 * SECONDS_BETWEEN_ARRIVALS))
        self._timer.timeout.connect(self._bring_runs)
        session.replaced.connect(self._leave)
        session.changed.connect(self._follow_study)
        self._follow_study()

    @property
    def in_view(self) -> LiveCampaign | None:
        self._follow_study()
        solving = self._session.planning.solving
        return self.open.get(solving.folder) if solving else None

    @property
    def news(self) -> int:
        """For the table in view."""
        solving = self._session.planning.solving
        return inflow.news if solving and (inflow := self._inflows.get(solving.folder)) else 0

    @property
    def is_bringing(self) -> bool:
        """Runs that a calibration asked for, or that ended while the study was closed, may still come into a table."""
        return any(inflow.owed or not inflow.is_heard for inflow in self._inflows.values())

    def of_table(self, name: str) -> LiveCampaign:
        self._follow_study()
        solving = self._session.study.experiments[name].planning.solving
        assert solving
        return self.open[solving.folder]

    def calibrate(self, budget: int) -> None:
        """Start the closed loop over the measured tests. Their commands must have been approved."""
        calibrating = self._session.calibrating
        loop = self.calibration_loop = CalibrationLoop(budget, calibrating, self._session.pool.runner())
        self._session.store(calibration=replace(calibrating.work, budget=budget))
        for name in calibrating.runnable:
            (live := self.of_table(name)).steer(loop, calibrating.study.experiments[name])
            self._inflows[live.solving.folder].owed = True
        self.changed.emit()

    def verify(self, plans: list[VerificationRuns]) -> None:
        """Their results go into the study as they end."""
        self.verifying, self._verified = {}, {}
        for plan in plans:
            if not (live := self.open.get(plan.solving.folder)):
                live = self.open[plan.solving.folder] = LiveCampaign(plan.solving, self)
                live.changed.connect(self._keep_checks)
            live.solving, self.verifying[live] = plan.solving, plan
            live.start(partial(_ask_for, plan), False, False)

    def take_in(self) -> None:
        if solving := self._session.planning.solving:
            self._inflows[solving.folder].wanted = True
            self._bring_runs()

    def close(self) -> None:
        """For good, as the window closes."""
        self._is_closed = True
        self._leave()

    def _leave(self) -> None:
        self._timer.stop()
        self._inflows.clear()
        self.calibration_loop, self.verifying, self._verified = None, {}, {}
        while self.open:
            _, live = self.open.popitem()
            live.close(self.stop_on_leaving)
            live.deleteLater()
        self.stop_on_leaving = False

    def _tables(self) -> dict[str, str]:
        experiments = {} if self._is_closed else self._session.study.experiments
        return {solving.folder: name for name, each in experiments.items() if (solving := each.planning.solving)}

    def _follow_study(self) -> None:
        tables = self._tables()
        for folder, name in tables.items():
            solving = self._session.study.experiments[name].planning.solving
            assert solving
            if not (live := self.open.get(folder)):
                live = self.open[folder] = LiveCampaign(solving, self)
                self._inflows[folder] = Inflow()
                live.changed.connect(self.changed)
                self._timer.start()
                live.look()
            before, live.solving = live.solving.campaign, solving
            if before.results != solving.campaign.results:
                live.look()
            if (before.parameters, before.command) != (solving.campaign.parameters, solving.campaign.command):
                live.problem = ""
        for folder in self._inflows.keys() - tables.keys():
            self._inflows[folder].owed, self._inflows[folder].is_heard = False, True
            # Its table was removed. Undo may bring that back, so the runs that have begun may finish.
            if (view := (live := self.open[folder]).view) and view.snapshot.activity == "running" and not live.tasks:
                live.pause()

    def _keep_checks(self) -> None:
        for live, plan in self.verifying.items():
            runs = live.view.snapshot.runs if live.view and not live.tasks else ()
            if (ended := [run.number for run in runs if run.has_ended]) and ended != self._verified.get(live):
                self._verified[live] = ended
                self._session.store(calibration=self._session.study.calibration.with_checks(plan.checks(runs)))
        self.changed.emit()

    def _settle_calibration(self) -> None:
        """One campaign that cannot start would leave the others waiting. The last answer need not be found twice."""
        if not (loop := self.calibration_loop):
            return
        if not loop.is_over and any(self.open[folder].problem for folder in loop.folders):
            loop.stop()
        calibrating = self._session.calibrating
        if loop.is_over and not calibrating.answer and (work := loop.kept_in(calibrating)) is not calibrating.work:
            self._session.store(calibration=work)

    def _bring_runs(self) -> None:
        self._settle_calibration()
        for folder, name in self._tables().items():
            live, inflow = self.open[folder], self._inflows[folder]
            live.turn(self._session.study, name)
            if inflow.busy or live.tasks:
                continue
            if not (view := live.view):
                if inflow.owed or not inflow.is_heard:
                    inflow.owed, inflow.is_heard = False, True
                    self.changed.emit()
                continue
            experiment = self._session.study.experiments[name]
            take = inflow.wanted or inflow.owed or not self._is_in_use(name, experiment)
            state = (view.campaign, view.deck, view.snapshot.counts, experiment.modelling.table, take, live.problem)
            is_due = inflow.wanted or not live.is_going or time.monotonic() >= inflow.not_before
            if is_due and (state != inflow.seen or inflow.wanted):
                inflow.seen = state
                self._bring(live, inflow, view, name, take)
            elif inflow.owed and not live.is_going:
                inflow.owed = False
                self.changed.emit()

    def _is_in_use(self, name: str, experiment: Experiment) -> bool:
        """New rows would cancel a calculation, or put models out of date."""
        modelling = experiment.modelling
        is_working = name == self._session.study.in_view and self._session.jobs.busy
        in_use = is_working or any(map(modelling.result, modelling.targets)) or not takes_runs(experiment)
        return modelling.table is not None and in_use

    def _bring(self, live: LiveCampaign, inflow: Inflow, view: View, name: str, take: bool) -> None:
        session, before, started = self._session, self._session.study, time.monotonic()
        old = before.experiments[name]

        def work() -> tuple[int, Study | None]:
            news = count_news(old, view.arrival)
            after = with_runs(before, name, view.arrival) if news and take else None
            # The pages would otherwise work the fingerprint out in the window's thread.
            return news, after if after and after.experiments[name].modelling.basis else None

        def done(answer: tuple[int, Study | None] | None) -> None:
            now = time.monotonic()
            inflow.busy, inflow.not_before = False, now + max(SECONDS_BETWEEN_ARRIVALS, (now - started) / ARRIVAL_SHARE)
            news, after = answer or (0, None)
            is_as_it_was = session.study.experiments is before.experiments
            if after and not (is_as_it_was and (inflow.wanted or inflow.owed or not self._is_in_use(name, old))):
                inflow.seen = ()
                return
            inflow.is_heard = True
            inflow.news, inflow.wanted = 0 if after else news, inflow.wanted and not take
            if after:
                self._keep(after, old, name)
            self.changed.emit()

        inflow.busy = True
        live.in_background(work, done)

    def _keep(self, after: Study, old: Experiment, name: str) -> None:
        session, new = self._session, after.experiments[name]
        table, made = old.modelling.table, old.planning.runs_made
        assert new.modelling.table and new.planning.runs_made
        same_deck = made and made.deck == new.planning.runs_made.deck
        # Undo would bring back choices about columns and rows that are no longer where they were.
        if table and (table.headers != new.modelling.table.headers or table.added_rows or not same_deck):
            session.history.clear()
        for aside in after.experiments.keys() - session.study.experiments.keys():
            session.notified.emit(f"The earlier rows, and the work on them, are now in the table '{aside}'.")
        session.store(experiments=after.experiments)


def _ask_for(plan: VerificationRuns, runs: Runs) -> None:
    runs.add(plan.wanted, instead=True)
