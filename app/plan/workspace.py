"""The Plan workspace's steps."""

from collections.abc import Sequence

from app.shell.session import Session
from app.surrogate.table_page import TableWorkspace, open_here
from app.widgets.workspace import Step, imported
from core.experiments.design.run_sheet import current_sheet
from core.tables.table import Source

FACTORS, DESIGN, RUNS = range(3)


class PlanWorkspace(TableWorkspace):
    def __init__(self, session: Session) -> None:
        steps = [
            Step("Factors", imported("app.plan.factors_page:FactorsPage")),
            Step("Design", imported("app.plan.design_page:DesignPage")),
            Step("Runs", imported("app.plan.runs_page:RunsPage"), "See the effects"),
        ]
        super().__init__(session, steps)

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
