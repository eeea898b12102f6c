"""The wizard: its steps, and what each needs before it can be opened."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PySide6.QtGui import QGuiApplication

from app.shell.session import Session
from app.surrogate.clean.page import CleanPage
from app.surrogate.load.page import LoadPage
from app.surrogate.models.page import ModelsPage
from app.surrogate.reloading import Reloader
from app.surrogate.results.cross_validate import CrossValidatePage
from app.surrogate.results.evaluate import EvaluatePage
from app.surrogate.results.fitter import Fitter
from app.surrogate.slot import Slot
from app.surrogate.use.page import UsePage
from app.widgets.workspace import Step, Workspace
from resources import RESOURCES

LOAD, CLEAN, MODELS, CROSS_VALIDATE, EVALUATE, USE = range(6)
EXAMPLE = RESOURCES / "examples" / "packing" / "packing.csv"


class SurrogateWorkspace(Workspace):
    def __init__(self, session: Session) -> None:
        self.slot = slot = Slot(session)
        steps = [
            Step("Load", lambda _: LoadPage(session, slot)),
            Step("Clean", lambda _: CleanPage(session, slot)),
            Step("Models", lambda _: ModelsPage(session, slot)),
            Step("Cross-validate", lambda _: CrossValidatePage(Fitter.of(slot))),
            Step("Evaluate", lambda _: EvaluatePage(Fitter.of(slot), self.reloader)),
            Step("Use", UsePage, numbered=False),
        ]
        super().__init__(session, steps)
        self.reloader = Reloader(slot, self, LOAD, EVALUATE)

    def open_paths(self, paths: Sequence[Path]) -> None:
        self._load_page().open_paths(paths)

    def open_example(self) -> None:
        self.open_paths([EXAMPLE])

    def paste(self) -> None:
        self._load_page().paste(QGuiApplication.clipboard().text())

    def blocker(self, index: int) -> str:
        modelling = self.slot.modelling
        if index > LOAD and modelling.table is None:
            return "Open, drop or paste a table first."
        if index > LOAD and not modelling.targets:
            return "Give the column to predict the role of target."
        if index > CLEAN and not modelling.choices.inputs:
            return "Give at least one column the role of input."
        if index > MODELS and not modelling.settings.chosen_models:
            return "Tick at least one model."
        return "There is no tested model yet." if index == USE and not modelling.surrogates else ""

    def is_done(self, index: int) -> bool:
        modelling = self.slot.modelling
        if index == LOAD:
            return modelling.table is not None
        if index in (CLEAN, MODELS):
            return index < self.index or any(map(modelling.result, modelling.targets))
        if index == CROSS_VALIDATE:
            return modelling.compared
        return index == EVALUATE and bool(modelling.surrogates)

    def _load_page(self) -> Any:
        self.go_to(LOAD)
        return self.page(LOAD)
