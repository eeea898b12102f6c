"""The goals and the budget of a campaign that chooses its own runs."""

from collections.abc import Callable

from app.campaign.live import LiveCampaign
from app.shell.session import Session
from app.widgets.controls import WholeNumber, button
from app.widgets.goals import Goals, request_editor
from app.widgets.layout import Folded, row
from core.campaigns.campaign import MOST_RUNS
from core.campaigns.plan import usual_runs
from core.study.closed_loop import loop_request, loop_responses

TIP = "Each run is chosen from the results so far. It stops early if more runs are unlikely to gain."


class Steering(Folded):
    def __init__(self, session: Session, start: Callable[[], object], say: Callable[[str], object]) -> None:
        """`say` shows what is wrong with a typed goal, or nothing."""
        self._session, self._usual = session, 0
        change = request_editor(session, lambda: loop_request(session.study.experiment), say)
        self.goals, self.budget = Goals(change), WholeNumber(1, MOST_RUNS, bool)
        self.budget.setAccessibleName("Runs in all")
        self.start_button = button("Find the best settings", start, "primary", tip=TIP)
        budget = row(self.start_button, "in up to", self.budget, "runs in all", None)
        super().__init__("Or let Grainfit choose the runs, for a goal", self.goals, budget)

    def show_steering(self, live: LiveCampaign) -> None:
        experiment, made = self._session.study.experiment, live.view.snapshot.ended if live.view else 0
        if responses := loop_responses(experiment):
            self.goals.show_goals(responses, loop_request(experiment))
        if (usual := min(MOST_RUNS, made + usual_runs(live.solving.campaign))) != self._usual and not live.is_going:
            self._usual = usual
            self.budget.set_value(usual)
