"""The Calibration workspace's steps. A table whose runs a solver makes has the deck's two before them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from app.shell.session import Session
from app.surrogate.table_page import TableWorkspace, open_here
from app.widgets.controls import finish_typing
from app.widgets.dialogs import ask
from app.widgets.workspace import Step, imported
from core.calibration.verification import calibrated_set
from core.campaigns.drafting import what_is_missing
from core.study.calibrating import Calibrating
from core.study.study import Study
from core.tables.reading.files import file_sources
from core.tables.table import Source

MEASUREMENTS, PARAMETERS, VERIFY = range(3)
"""Counted from `first`."""
DECK, RESULTS = -2, -1


class CalibrationWorkspace(TableWorkspace):
    def __init__(self, session: Session) -> None:
        deck = [
            Step("Deck", imported("app.campaign.parameters_page:ParametersPage")),
            Step("Results", imported("app.campaign.results_page:ResultsPage")),
        ] * bool(session.planning.solving)
        steps = [
            Step("Measurements", imported("app.calibration.measurements:MeasurementsPage")),
            Step("Parameters", imported("app.calibration.parameters:ParametersPage")),
            Step("Verify", imported("app.calibration.verify:VerifyPage")),
        ]
        self.first = len(deck)
        super().__init__(session, [*deck, *steps])

    @property
    def calibrating(self) -> Calibrating:
        return self.session.calibrating

    def open_example(self) -> None:
        def read(_: object) -> Study:
            from app.calibration.example import example_study

            return example_study()

        def keep(example: Study) -> None:
            study = self.session.study
            work = example.calibration.with_test_renamed(example.in_view, study.in_view)
            self.session.edit("Open the example", modelling=example.modelling, calibration=work)

        self.current_page.run("calibration.example", read, keep, "Reading the example…")

    def open_sources(self, sources: Sequence[Source]) -> None:
        self.go_to(self.first)
        open_here(self.current_page, sources)

    def takes_paths(self, paths: Sequence[Path]) -> bool:
        """Whether these files were taken as curves, or refused by the user, and so are no table of runs."""
        results = (each for outline in self.calibrating.outlines.values() for each in outline.results)
        if not any(result.along for result in results):
            return False
        is_verifying = self.index == self.first + VERIFY and self.calibrating.answer
        curves = "Curves at the calibrated set" if is_verifying else "Measured curves"
        answer = ask(self, f"What does {paths[0].name} hold?", "", curves, "A table of runs", "Cancel")
        if answer == curves:
            self.go_to(self.index if is_verifying else self.first)
            page: Any = self.current_page
            page.take_curves(file_sources(paths))
        return answer != "A table of runs"

    def takes_paste(self) -> bool:
        """Once there are runs, what is pasted is a measurement."""
        page: Any = self.current_page
        if is_ours := self.index - self.first in (MEASUREMENTS, VERIFY) and page.content.isVisible():
            page.paste()
        return is_ours

    def blocker(self, index: int) -> str:
        step, calibrating, solving = index - self.first, self.calibrating, self.session.planning.solving
        if solving and step > DECK and (missing := what_is_missing(solving.campaign)):
            return missing
        if solving and step > DECK and not solving.campaign.factors:
            return "Give a parameter a low and a high."
        if solving and step > RESULTS and not solving.campaign.results:
            return "Click the results that you measured in the lab."
        if step <= MEASUREMENTS:
            return ""
        return calibrating.missing or "Run the simulations first." * (step >= VERIFY and not calibrating.has_runs)

    def is_done(self, index: int) -> bool:
        step, calibrating = index - self.first, self.calibrating
        if step <= MEASUREMENTS:
            return not self.blocker(index + 1)
        if not (answer := calibrating.answer):
            return False
        return step == PARAMETERS or any(each.parameters == calibrated_set(answer) for each in calibrating.work.checks)

    def opening_step(self) -> int:
        """The first that is not done, or the answer."""
        if self.calibrating.answer:
            return super().opening_step()
        solving = self.session.planning.solving
        if solving and not solving.campaign.results:
            return 0
        first_open = next(step for step in range(len(self.steps)) if not self.is_done(step))
        is_measured = self.session.study.in_view in self.calibrating.measured_tests
        return first_open if is_measured else min(first_open, self.first)

    def advance(self) -> None:
        finish_typing()
        if self.index + 1 < len(self.steps) and self.blocker(self.index + 1):
            return
        super().advance()
        if self.index - self.first == RESULTS:
            page: Any = self.current_page
            page.try_if_needed()
