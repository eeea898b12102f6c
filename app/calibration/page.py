"""What the Calibration workspace's pages share."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtGui import QGuiApplication, QShowEvent

from app.calibration.charts import runs_chart
from app.campaign.campaigns import Campaigns
from app.campaign.live import LiveCampaign
from app.plots.chart import Chart
from app.shell.routing import TABLES_TO_OPEN
from app.shell.session import Session
from app.surrogate.table_page import TablePage
from app.widgets.dialogs import ask_open_many
from app.widgets.messages import Action, Level
from app.widgets.overrides import called_by_qt
from core.calibration.measured_curves import curves_in
from core.calibration.question import Measurement
from core.calibration.results import Calibration
from core.errors import InputError
from core.study.calibrating import Calibrating
from core.study.calibration_work import CalibrationWork
from core.study.simulated_tests import simulated_values
from core.tables.reading.files import file_sources, pasted_source
from core.tables.table import Source
from core.tables.updating import run_reading

ANSWER_JOB, CURVES_JOB, TYPED = "calibration.answer", "calibration.curves", "typed"


class CalibrationPage(TablePage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._started = self._stopped = ""

    @property
    def calibrating(self) -> Calibrating:
        return self.session.calibrating

    @property
    def lives(self) -> list[LiveCampaign]:
        """The campaigns of the measured tests."""
        return [Campaigns.of(self.session).of_table(name) for name in self.calibrating.runnable]

    @called_by_qt
    def showEvent(self, event: QShowEvent) -> None:
        for live in () if event.spontaneous() else self.lives:
            live.look()
        super().showEvent(event)

    def change(self, description: str, changed: Callable[[], CalibrationWork]) -> None:
        """`changed` may raise InputError, which is shown."""
        try:
            work = changed()
        except InputError as error:
            self.messages.set(TYPED, str(error))
            return
        self.messages.clear(TYPED)
        if work is not self.calibrating.work:
            self.session.edit(description, calibration=work)

    def say(self, name: str, text: str, level: Level = "error", *actions: Action) -> None:
        """A message that stays put while its text does, so that its links can be clicked as the runs go on."""
        if text != self.messages.text(name):
            self.messages.set(name, text, level, *actions)

    def keep_answer_current(self, wanted: bool = True) -> bool:
        """Work it out if it is missing, unless that failed or was stopped. True while that is going on."""
        calibrating = self.calibrating
        wanted = wanted and not (calibrating.missing or calibrating.answer) and calibrating.has_runs
        is_early = wanted and Campaigns.of(self.session).is_bringing
        wanted = wanted and not is_early
        basis = calibrating.basis if wanted else ""
        if self._stopped != basis or not wanted:
            self._stopped = ""
            self.messages.clear(ANSWER_JOB)
        if ANSWER_JOB in self.strips and self._started != basis:
            self.session.jobs.drop(ANSWER_JOB)
        if wanted and not (ANSWER_JOB in self.strips or self._stopped):
            self._started, keep = basis, partial(self._keep, calibrating)
            self.run(ANSWER_JOB, calibrating.work_out, keep, "Calibrating…", None, self._cancelled, self._stop)
        return is_early or ANSWER_JOB in self.strips

    def runs_chart(self, line: Measurement) -> Chart | None:
        result, experiment = self.calibrating.result_of(line), self.session.study.experiments[line.test]
        return runs_chart(result, line, *simulated_values(experiment, line.response)) if result else None

    def choose_curves(self, title: str, take: Callable[[Sequence[Source]], object]) -> None:
        if paths := ask_open_many(self, title, TABLES_TO_OPEN):
            take(file_sources(paths))

    def pasted(self) -> list[Source]:
        return [pasted_source(QGuiApplication.clipboard().text())]

    def read_curves(
        self,
        sources: Sequence[Source],
        lines: Sequence[Measurement],
        chosen: Measurement | None,
        done: Callable[[list[Measurement]], object],
    ) -> None:
        """Those of the `chosen` line, and of the others that the tables name. Each table is a repeat."""
        results = [(line, found) for line in lines if (found := self.calibrating.result_of(line))]
        work = partial(run_reading, curves_in, (sources, results, chosen), sources)
        self.run(CURVES_JOB, work, done, f"Reading {sources[0].name}…")

    def _keep(self, calibrating: Calibrating, answer: Calibration) -> None:
        # The page may be out of view, and so may not have noticed that the question has moved on.
        if self.calibrating.basis == calibrating.basis:
            self.session.store(calibration=calibrating.keeping(answer, self.calibrating.work))

    def _stop(self, _: object) -> None:
        self._stopped = self._started
        self._follow_study()

    def _cancelled(self, _: object) -> None:
        self._stop(None)
        self.messages.set(ANSWER_JOB, "Stopped.", "info", ("Start again", self._start_again))

    def _start_again(self) -> None:
        self._stopped = ""
        self._follow_study()
