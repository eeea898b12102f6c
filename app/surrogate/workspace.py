"""The wizard: its steps, and what each needs before it can be opened."""

from collections.abc import Sequence
from typing import Any

from app.shell.session import Session
from app.surrogate.clean.page import CleanPage
from app.surrogate.load.page import LoadPage
from app.surrogate.models.page import ModelsPage
from app.surrogate.reloading import Reloader
from app.surrogate.results.cross_validate import CrossValidatePage
from app.surrogate.results.evaluate import EvaluatePage
from app.surrogate.results.fitter import Fitter
from app.surrogate.table_page import TableWorkspace
from app.surrogate.use.page import UsePage
from app.widgets.workspace import Step
from core.tables.table import Source
from resources import RESOURCES

LOAD, CLEAN, MODELS, CROSS_VALIDATE, EVALUATE, USE = range(6)
EXAMPLE = RESOURCES / "examples" / "packing" / "packing.csv"


class SurrogateWorkspace(TableWorkspace):
    def __init__(self, session: Session) -> None:
        steps = [
            Step("Load", LoadPage),
            Step("Clean", CleanPage),
            Step("Models", ModelsPage),
            Step("Cross-validate", lambda _: CrossValidatePage(Fitter.of(session))),
            Step("Evaluate", lambda _: EvaluatePage(Fitter.of(session), self.reloader)),
            Step("Use", UsePage, numbered=False),
        ]
        super().__init__(session, steps)
        self.reloader = Reloader(session, self, LOAD, EVALUATE)

    def open_sources(self, sources: Sequence[Source]) -> None:
        self.go_to(LOAD)
        page: Any = self.page(LOAD)
        page.open_sources(sources)

    def open_example(self) -> None:
        self.open_paths([EXAMPLE])

    def blocker(self, index: int) -> str:
        modelling = self.session.modelling
        if index == LOAD or (index == CLEAN and (modelling.targets or modelling.curve_targets)):
            return ""
        if (index, self.index) == (USE, EVALUATE) and not (modelling.surrogates or modelling.curves):
            return "There is no tested model yet."
        return self.missing_table or (
            "Tick at least one model."
            if index > MODELS and modelling.targets and not modelling.settings.chosen_models
            else ""
        )

    def is_done(self, index: int) -> bool:
        modelling = self.session.modelling
        if index == LOAD:
            return modelling.table is not None
        if index in (CLEAN, MODELS):
            return index < self.index or any(map(modelling.result, modelling.targets)) or bool(modelling.curves)
        if index == CROSS_VALIDATE:
            return modelling.compared if modelling.targets else bool(modelling.curves)
        return index == EVALUATE and bool(modelling.surrogates or modelling.curves)
