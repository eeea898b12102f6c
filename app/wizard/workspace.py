"""The wizard: its steps, and what each needs before it can be opened."""

import pkgutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from app.shell.session import Session
from app.widgets.page import Page
from app.widgets.workspace import Step, Workspace
from app.wizard.fitter import Fitter
from app.wizard.reloading import Reloader
from app.wizard.slot import Slot
from resources import RESOURCES

LOAD, CLEAN, MODELS, CROSS_VALIDATE, EVALUATE, USE = range(6)
EXAMPLE = RESOURCES / "examples" / "packing" / "packing.csv"


class SurrogateWorkspace(Workspace):
    def __init__(self, session: Session) -> None:
        def later(name: str, arguments: Callable[[], tuple[object, ...]]) -> Callable[[Session], Page]:
            return lambda _: pkgutil.resolve_name(f"app.wizard.{name}")(*arguments())

        self.slot = slot = Slot(session)
        steps = [
            Step("Load", later("load:LoadPage", lambda: (session, slot))),
            Step("Clean", later("clean:CleanPage", lambda: (session, slot))),
            Step("Models", later("models:ModelsPage", lambda: (session, slot))),
            Step("Cross-validate", later("cross_validate:CrossValidatePage", lambda: (Fitter.of(slot),))),
            Step("Evaluate", later("evaluate:EvaluatePage", lambda: (Fitter.of(slot), self.reloader))),
            Step("Use", later("use_page:UsePage", lambda: (session,)), numbered=False),
        ]
        super().__init__(session, steps)
        self.reloader = Reloader(slot, self, LOAD, EVALUATE)

    def open_paths(self, paths: Sequence[Path]) -> None:
        self._load_page().open_paths(paths)

    def open_example(self) -> None:
        self.open_paths([EXAMPLE])

    def paste(self) -> None:
        self._load_page().paste()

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
