"""The Plan workspace's steps."""

from collections.abc import Sequence
from typing import Any

from app.campaign.workspace import CampaignWorkspace
from app.shell.session import Session
from app.surrogate.table_page import TableWorkspace, open_here
from app.widgets.controls import button
from app.widgets.dialogs import ask_open
from app.widgets.workspace import Step, imported
from core.experiments.design.run_sheet import current_sheet
from core.tables.table import Source

FACTORS, DESIGN, RUNS = range(3)


class PlanWorkspace(TableWorkspace):
    def __new__(cls, session: Session) -> Any:
        """A table whose runs a solver makes has other steps."""
        return CampaignWorkspace(session) if session.planning.solving else super().__new__(cls)

    def __init__(self, session: Session) -> None:
        steps = [
            Step("Factors", imported("app.plan.factors_page:FactorsPage")),
            Step("Design", imported("app.plan.design_page:DesignPage")),
            Step("Runs", imported("app.plan.runs_page:RunsPage"), "See the effects"),
        ]
        super().__init__(session, steps)
        tip = "Choose a LAMMPS or LIGGGHTS deck, any input file with ${name} in it, or a campaign file"
        self.solver_button = button("Let Grainfit run a solver…", self._choose_deck, "link", tip)
        self._top.addWidget(self.solver_button)

    def _choose_deck(self) -> None:
        if path := ask_open(self, "Open a deck or a campaign file", "All files (*)"):
            self.session.deck_chosen.emit(path)

    def open_sources(self, sources: Sequence[Source]) -> None:
        self.go_to(RUNS)
        open_here(self.current_page, sources)

    def blocker(self, index: int) -> str:
        planning = self.session.planning
        if index == DESIGN and not planning.design.factors:
            return "List at least one factor."
        if index == RUNS and not (self.is_done(DESIGN) or self.session.modelling.table):
            return "There is no run sheet yet."
        return self.missing_table and "Enter the results first." if index > RUNS else ""

    def is_done(self, index: int) -> bool:
        planning = self.session.planning
        sheet = current_sheet(planning.design, planning.sheet)
        return (bool(planning.design.factors), sheet is not None, not self.missing_table)[index]

    def finish(self) -> None:
        self.session.place_requested.emit("screening", "Effects")
