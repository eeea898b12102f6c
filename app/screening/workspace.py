"""The Screening workspace's steps."""

from app.shell.session import Session
from app.surrogate.table_page import TableWorkspace
from app.widgets.workspace import Step, imported
from resources import RESOURCES

EFFECTS, OPTIMISE, CONFIRM = range(3)
EXAMPLE = RESOURCES / "examples" / "screening" / "screening.csv"


class ScreeningWorkspace(TableWorkspace):
    def __init__(self, session: Session) -> None:
        steps = [
            Step("Effects", imported("app.screening.effects.page:EffectsPage")),
            Step("Optimise", imported("app.screening.optimise.page:OptimisePage")),
            Step("Confirm", imported("app.screening.confirm.page:ConfirmPage")),
        ]
        super().__init__(session, steps)

    def open_example(self) -> None:
        self.open_paths([EXAMPLE])

    def blocker(self, index: int) -> str:
        return "" if index == EFFECTS else self.missing_table

    def is_done(self, index: int) -> bool:
        optimising = self.session.optimising
        if index == EFFECTS:
            return optimising.screening.effects_seen and not self.missing_table
        return bool(optimising.confirmations) if index == CONFIRM else optimising.optimum is not None
