"""The Screening workspace's steps."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PySide6.QtGui import QGuiApplication

from app.screening.entry import CONFIRM, DESIGN, EFFECTS, MODEL, OPTIMISE, TRIALS
from app.shell.session import Session
from app.surrogate.reloading import Reloader
from app.surrogate.slot import Slot
from app.widgets.page import Page
from app.widgets.workspace import Step, Workspace, imported
from core.experiments.design.run_sheet import current_sheet
from core.study.optimising import Optimising
from resources import RESOURCES

EXAMPLE = RESOURCES / "examples" / "screening" / "screening.csv"


class ScreeningWorkspace(Workspace):
    def __init__(self, session: Session) -> None:
        slot = Slot(session, "screening")
        steps = [
            Step("Design", self._design_page),
            Step("Trials", imported("app.surrogate.load.page:LoadPage", slot)),
            Step("Clean", imported("app.surrogate.clean.page:CleanPage", slot)),
            Step("Effects", imported("app.screening.effects.page:EffectsPage")),
            Step("Model", imported("app.screening.model_page:ModelPage")),
            Step("Optimise", imported("app.screening.optimise.page:OptimisePage")),
            Step("Confirm", imported("app.screening.confirm.page:ConfirmPage")),
        ]
        super().__init__(session, steps)
        self.reloader = Reloader(slot, self, TRIALS, MODEL)

    def open_paths(self, paths: Sequence[Path]) -> None:
        self._trials().open_paths(paths)

    def open_example(self) -> None:
        self.open_paths([EXAMPLE])

    def paste(self) -> None:
        if self.index == TRIALS:
            self._trials().paste(QGuiApplication.clipboard().text())

    def blocker(self, index: int) -> str:
        optimising, trials = Optimising(self.session.study), self.session.study.screening.trials
        if index <= TRIALS or (index >= OPTIMISE and optimising.on_surrogate):
            return ""
        if trials.table is None:
            return "Load the results of your trials first."
        if not trials.targets:
            return "Mark the columns that you measured as targets."
        return "" if trials.choices.inputs else "Mark the factors as inputs."

    def is_done(self, index: int) -> bool:
        optimising, screening = Optimising(self.session.study), self.session.study.screening
        if index == DESIGN:
            return current_sheet(screening.design, screening.sheet) is not None
        if index == TRIALS:
            return not self.blocker(EFFECTS)
        if index <= MODEL:
            return bool(screening.surrogates) or (index < min(self.index, MODEL) and not self.blocker(index))
        return bool(optimising.confirmations) if index == CONFIRM else optimising.optimum is not None

    def opening_step(self) -> int:
        optimising = Optimising(self.session.study)
        only_models = optimising.on_surrogate and optimising.surrogates and not optimising.screening.design.factors
        return OPTIMISE if only_models and not optimising.confirmations else super().opening_step()

    def go_to(self, index: int) -> None:
        if (
            (self.index, index) == (OPTIMISE, MODEL)
            and Optimising(self.session.study).on_surrogate
            and self.blocker(MODEL)
        ):
            # Back leads to where the models came from.
            window: Any = self.window()
            window.show_workspace("surrogate")
        else:
            super().go_to(index)

    def _trials(self) -> Any:
        self.go_to(TRIALS)
        return self.page(TRIALS)

    def _design_page(self, session: Session) -> Page:
        from app.plan.page import DesignPage

        page = DesignPage(session)
        page.results_chosen.connect(self.open_paths)
        return page
