"""The controls that get more runs made: by the tests' campaigns, or else by the user from a sheet."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QProgressBar, QWidget

from app.calibration.page import TYPED, CalibrationPage
from app.campaign.campaigns import Campaigns
from app.campaign.page import PLACES, is_approved
from app.campaign.runs_page import may_end_runs
from app.shell.routing import TABLES_TO_SAVE
from app.widgets.controls import Choice, WholeNumber, button, finish_typing
from app.widgets.dialogs import ask_save
from app.widgets.layout import column, flow, panel, row
from core.calibration.tabulation import sheet_of
from core.campaigns.campaign import MOST_RUNS
from core.campaigns.dispatcher import Where
from core.errors import InputError
from core.experiments import next_runs
from core.study.calibration_loop import USUAL_SHEET, next_budget
from core.study.solver_runs import with_solving
from core.tables.notation import notation_of
from core.tables.writing import write_table
from core.workers.tasks import Runner

TIP = "Each run is chosen from the results so far. It stops when more would not improve the answer."


class Simulating(QWidget):
    def __init__(self, page: CalibrationPage) -> None:
        super().__init__()
        self._page, self._usual = page, 0
        self.start_button = button("Run simulations", self._start, "primary", TIP)
        self.budget, self.where = WholeNumber(1, MOST_RUNS, bool), Choice(PLACES, self._move)
        self.pause_button = button("Pause", self._pause, tip="Those that have begun will finish")
        self.cancel_button = button("Cancel", self._cancel, tip="End the runs that have begun. Finished ones are kept")
        self.bar = QProgressBar(textVisible=False)
        self.runs_button = button("See the runs", self._show_runs, "link", "Their values, results and logs")
        options = partial(page.session.place_requested.emit, "calibration", "Deck")
        self.slurm_button = button("Slurm's options", options, "link")
        self.sheet_button = button("Save a sheet of next runs…", self._save_sheet, tip="Those that would help most")
        self.count = WholeNumber(1, next_runs.MOST_RUNS, bool, " runs")
        self.count.set_value(USUAL_SHEET)
        names = {self.budget: "Runs in all", self.bar: "Runs that have ended", self.count: "Runs on the sheet"}
        for widget, name in names.items():
            widget.setAccessibleName(name)
        self._idle = panel(
            flow(self.start_button, row("up to", self.budget, "in all, on", self.where), self.slurm_button, None)
        )
        self._going = panel(row(self.bar, self.pause_button, self.cancel_button))
        self._solver = panel(row(self._idle, self._going, self.runs_button))
        self._sheet = panel(row(self.sheet_button, self.count, None))
        self.setLayout(column(self._solver, self._sheet))

    def show_runs(self) -> None:
        page = self._page
        lives, loop = page.lives, Campaigns.of(page.session).calibration_loop
        runnable = page.calibrating.runnable
        snapshots = [live.view.snapshot for live in lives if live.view]
        ended, going = sum(each.ended for each in snapshots), any(live.is_under_way for live in lives)
        self._solver.setVisible(bool(lives))
        self._sheet.setVisible(not lives and page.calibrating.answer is not None)
        self._idle.setVisible(not going)
        self._going.setVisible(going)
        self.bar.setMaximum(
            max(sum(len(each.runs) for each in snapshots), loop.budget if loop and not loop.ending else 1)
        )
        self.bar.setValue(ended)
        self.pause_button.setVisible(any(live.is_steering or (live.view and live.view.is_starting) for live in lives))
        self.start_button.setText("Run more simulations" if ended else "Run simulations")
        if lives and not going:
            self.where.set_value(lives[0].solving.on)
            self.slurm_button.setVisible(lives[0].solving.on == "slurm" and page.session.study.in_view in runnable)
            if (usual := next_budget(page.calibrating, ended)) != self._usual:
                self._usual = usual
                self.budget.set_value(usual)
        problems = [*(live.problem for live in lives), *(each.problem for each in snapshots)]
        page.say("runs", next(filter(None, problems), ""), "error", ("See the runs", self._show_runs))

    def _start(self) -> None:
        finish_typing()
        try:
            self._page.calibrating.check()
        except InputError as error:
            self._page.messages.set(TYPED, str(error))
            return
        self._page.messages.clear(TYPED)
        if all(is_approved(self, live.solving.campaign) for live in self._page.lives):
            Campaigns.of(self._page.session).calibrate(self.budget.value())

    def _pause(self) -> None:
        for live in self._page.lives:
            live.pause()

    def _cancel(self) -> None:
        if may_end_runs(self, lives := self._page.lives):
            for live in lives:
                live.cancel()

    def _move(self, on: Where) -> None:
        session = self._page.session
        study = session.study
        for name, live in zip(self._page.calibrating.runnable, self._page.lives, strict=True):
            study = with_solving(study.viewing(name), replace(live.solving, on=on, jobs=None))
        session.edit_study("Change where to run", study.viewing(session.study.in_view))

    def _show_runs(self) -> None:
        session, lives = self._page.session, dict(zip(self._page.calibrating.runnable, self._page.lives, strict=True))
        stuck = (name for name, live in lives.items() if live.problem or (live.view and live.view.snapshot.problem))
        session.view_table(next(stuck, session.study.in_view if session.study.in_view in lives else next(iter(lives))))
        session.place_requested.emit("plan", "Runs")

    def _save_sheet(self) -> None:
        finish_typing()
        calibrating, count = self._page.calibrating, self.count.value()
        notation = notation_of(calibrating.study.experiments[calibrating.measured_tests[0]].modelling.table)

        def write(path: Path, runner: Runner) -> None:
            runs = calibrating.answered_with_runs(runner, count)[1]
            write_table(path, *sheet_of(runs), notation)

        if path := ask_save(self, "Save the next runs", "next runs.xlsx", TABLES_TO_SAVE):
            self._page.run_saving("calibration.sheet", path, partial(write, path))
