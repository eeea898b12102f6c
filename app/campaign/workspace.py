"""The Plan workspace's steps, for a table whose runs a solver makes."""

from collections.abc import Sequence

from app.campaign.campaigns import Campaigns
from app.campaign.parameters_page import ParametersPage
from app.campaign.results_page import ResultsPage
from app.campaign.runs_page import RunsPage
from app.shell.session import Session
from app.surrogate.table_page import TableWorkspace, open_here
from app.widgets.controls import finish_typing
from app.widgets.workspace import Step
from core.campaigns.drafting import what_is_missing
from core.tables.table import Source

PARAMETERS, RESULTS, RUNS = range(3)


class CampaignWorkspace(TableWorkspace):
    def __init__(self, session: Session) -> None:
        steps = [
            Step("Parameters", ParametersPage),
            Step("Results", ResultsPage),
            Step("Runs", RunsPage, "Fit a model"),
        ]
        super().__init__(session, steps)

    def open_sources(self, sources: Sequence[Source]) -> None:
        open_here(self.current_page, sources)

    def blocker(self, index: int) -> str:
        if not (solving := self.session.planning.solving) or index == PARAMETERS:
            return ""
        if missing := what_is_missing(solving.campaign):
            return missing
        if index >= RUNS and not solving.campaign.results:
            return "Click at least one result."
        if index > RUNS and self.session.modelling.table is None:
            return "No run has ended yet."
        return self.missing_table if index > RUNS else ""

    def is_done(self, index: int) -> bool:
        return not self.blocker(index + 1)

    def opening_step(self) -> int:
        live = Campaigns.of(self.session).in_view
        has_begun = self.session.planning.runs_made or (live and live.folder.is_dir())
        return RUNS if has_begun and not self.blocker(RUNS) else PARAMETERS

    def advance(self) -> None:
        finish_typing()
        if self.blocker(self.index + 1):
            return
        super().advance()
        if isinstance(page := self.current_page, ResultsPage):
            page.try_if_needed()

    def finish(self) -> None:
        self.session.place_requested.emit("surrogate", "")
