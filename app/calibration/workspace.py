"""The Calibration workspace's steps."""

from app.shell.session import Session
from app.surrogate.table_page import TableWorkspace
from app.surrogate.workspace import EXAMPLE
from app.widgets.workspace import Step, imported
from core.optimisation.request import Goal, Request

MEASUREMENTS, PARAMETERS, VERIFY = range(3)
EXAMPLE_MEASUREMENT = Goal("packing fraction", "match", 0.58, 0.005)


class CalibrationWorkspace(TableWorkspace):
    def __init__(self, session: Session) -> None:
        steps = [
            Step("Measurements", imported("app.calibration.measurements:MeasurementsPage")),
            Step("Parameters", imported("app.screening.optimise.page:ProposalsPage")),
            Step("Verify", imported("app.screening.confirm.page:ConfirmPage")),
        ]
        super().__init__(session, steps)

    def open_example(self) -> None:
        self.session.store_screening(request=Request((EXAMPLE_MEASUREMENT,)))
        self.open_paths([EXAMPLE])

    def blocker(self, index: int) -> str:
        if index == MEASUREMENTS:
            return ""
        return self.missing_table or ("" if self._is_measured else "Type at least one measured value.")

    def is_done(self, index: int) -> bool:
        optimising = self.session.optimising
        done = (True, optimising.optimum is not None, bool(optimising.confirmations))
        return self._is_measured and done[index]

    @property
    def _is_measured(self) -> bool:
        request = self.session.optimising.request
        return request.is_complete and not any(goal.sign for goal in request.goals)
