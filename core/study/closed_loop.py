"""A campaign that chooses its own runs: run, refit, choose, and again, until the budget is spent or little is left."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from core.campaigns.campaign import Campaign, Values
from core.campaigns.plan import check_count, identity, middle
from core.campaigns.progress import Snapshot
from core.campaigns.session import Session
from core.campaigns.table import RUN, result_columns
from core.errors import InputError
from core.experiments import next_runs
from core.experiments.next_runs.advice import Advice, advise, outlook_of
from core.experiments.next_runs.choosing import TooFewSettings
from core.experiments.next_runs.outlook import Outlook
from core.experiments.next_runs.wording import outlook_text
from core.numbers import counted
from core.optimisation.request import Request
from core.study.calibration_work import is_calibration
from core.study.campaign_plan import ask_for_runs
from core.study.experiment import Experiment
from core.study.optimising import Optimising
from core.study.solver_runs import Arrival, with_runs
from core.study.study import Study
from core.tables.choices import Choices
from core.tables.dataset import Variable
from core.tables.making import append_rows
from core.tables.table import Table

FIRST_BEYOND_FACTORS = 5
"""The first settings are spread evenly, and number this many more than the factors."""
AT_ONCE_ON_SLURM = 4
"""Unless told otherwise. A cluster could start the whole budget at once, and no run would learn from another."""
IDLE_SHARE = 0.02
"""Of one core. Where waiting for the next choice would waste more, runs are chosen ahead, on a result less."""


def loop_responses(experiment: Experiment) -> tuple[Variable, ...]:
    """They are known before there is a table."""
    assert experiment.planning.solving
    results = (result for result in experiment.planning.solving.campaign.results if not result.is_curve)
    return experiment.modelling.responses or tuple(Variable(each.header, each.name, each.unit) for each in results)


def loop_request(experiment: Experiment) -> Request:
    """The table's own, with a goal for each response."""
    return experiment.screening.request.with_goals_for(loop_responses(experiment))


def check_goals(request: Request) -> None:
    if not request.is_complete:
        raise InputError("To choose the runs, give a result a goal: to maximise, to minimise, or to match a value.")
    for goal in () if is_calibration(request) else request.goals:
        # The model's error would do later on, but at first it is so large that any run would count as a match.
        if goal.aim == "match" and goal.tolerance is None:
            raise InputError(f"To know when to stop, say how close to {goal.value:g} '{goal.response}' must come.")


class Loop:
    """Call `begin`, start the session, and call `turn` often until `is_over`. It keeps nothing that is not on disk."""

    def __init__(self, budget: int) -> None:
        """`budget` is how many runs there may be in all, counting those that were made before."""
        check_count(budget)
        self.budget = budget
        self.outlook: Outlook | None = None
        self.ending = ""
        """Why no more runs are chosen. The results of those that are still going may change it."""
        self.is_over = False
        self.seconds_to_choose = 0.0
        self._seen: tuple[object, ...] = ()

    @property
    def standing(self) -> str:
        """Empty until there are a few results."""
        raise NotImplementedError

    def begin(self, session: Session, experiment: Experiment) -> None:
        """Runs that were asked for and have not begun give way."""
        if not session.campaign.factors:
            raise InputError("To choose the runs, a parameter needs a range or a list of values.")
        session.add([], instead=True)

    def turn(self, session: Session, study: Study, name: str) -> None:
        """Gives each free core a run. `name` is the session's table. It is quick unless a run has ended."""
        raise NotImplementedError

    def stop(self) -> None:
        self.ending, self.is_over = "Stopped. The same button goes on from here.", True

    def in_hand(self, snapshot: Snapshot) -> int:
        """One for each core, and one for each run that ends while the next are chosen."""
        at_once = snapshot.jobs or AT_ONCE_ON_SLURM
        times = [run.seconds for run in snapshot.runs if run.state == "ok" and run.seconds]
        ending_meanwhile = at_once * self.seconds_to_choose / fmean(times) if times else 0
        return at_once + min(at_once, math.ceil(ending_meanwhile - IDLE_SHARE))


def spread_runs(session: Session, experiment: Experiment, constraints: Sequence[str], count: int) -> None:
    """So many more, over what these constraints and the plan's own allow."""
    planning = experiment.planning
    design = replace(planning.design, constraints=tuple(dict.fromkeys((*planning.design.constraints, *constraints))))
    if count > 0:
        ask_for_runs(session, replace(planning, design=design, sheet=None), count)


class ClosedLoop(Loop):
    """For the goals of one table."""

    def __init__(self, budget: int) -> None:
        super().__init__(budget)
        self.best_run: int | None = None
        """Its number. Several goals have a trade-off instead."""
        self._has_spread = False

    @property
    def standing(self) -> str:
        best = f" The best so far is run {self.best_run}." if self.best_run else ""
        return outlook_text(self.outlook) + best if self.outlook else ""

    def begin(self, session: Session, experiment: Experiment) -> None:
        check_goals(loop_request(experiment))
        super().begin(session, experiment)

    def turn(self, session: Session, study: Study, name: str) -> None:
        if not self._has_spread:
            self._has_spread = True
            self._spread(session, study.experiments[name])
        snapshot = session.snapshot()
        if snapshot.problem:
            self.is_over = True
        elif snapshot.ended and (seen := (snapshot.ended, study.experiments[name].screening.request)) != self._seen:
            self._seen, started = seen, time.monotonic()
            self._choose(session, snapshot, study, name)
            self.seconds_to_choose = time.monotonic() - started
            self.is_over |= bool(self.ending) and snapshot.ended == len(snapshot.runs)

    def _spread(self, session: Session, experiment: Experiment) -> None:
        """Only a session that has started knows how many runs fill its cores."""
        campaign, snapshot = session.campaign, session.snapshot()
        settings = max(len(campaign.factors) + FIRST_BEYOND_FACTORS, *(len(p.values) for p in campaign.factors))
        first = min(self.budget, max(settings * campaign.replicates, snapshot.jobs or 0))
        spread_runs(session, experiment, loop_request(experiment).constraints, first - len(snapshot.runs))

    def _choose(self, session: Session, snapshot: Snapshot, study: Study, name: str) -> None:
        campaign, going = session.campaign, [run for run in snapshot.runs if not run.has_ended]
        arrival = Arrival(campaign=campaign, deck=session.store.deck.version, runs=snapshot.runs)
        experiment = with_runs(study, name, arrival).experiments[name]
        table, choices = experiment.modelling.table, experiment.modelling.choices
        assert table
        columns = dict(zip(result_columns(campaign, ()), table.headers, strict=True))
        headers = {factor.name: columns[factor.header] for factor in campaign.factors}
        if going:
            table = append_rows(table, [{h: run.values[factor] for factor, h in headers.items()} for run in going])
        # Every factor must be set for a run, even one that the user left out of the models.
        choices = replace(choices, roles=choices.roles | dict.fromkeys(headers.values(), "input"))
        request = _with_whole_steps(Optimising(experiment).request, campaign, headers)
        check_goals(request)
        left = (self.budget - len(snapshot.runs)) // campaign.replicates
        count = min(left, math.ceil((self.in_hand(snapshot) - len(going)) / campaign.replicates), next_runs.MOST_RUNS)
        advice = _advice(table, choices, request, count)
        self.outlook = advice.outlook if advice else outlook_of(table, choices, request)
        self.best_run, self.ending = _best_run(self.outlook, table), ""
        if self.outlook and self.outlook.settled:
            self.ending = f"Stopped after {counted(len(snapshot.runs), 'run')}, since more are unlikely to gain."
        elif left <= 0:
            self.ending = f"The budget of {counted(self.budget, 'run')} is spent."
        elif count > 0 and not session.add(_new_settings(advice.runs if advice else [], headers, campaign, snapshot)):
            self.ending = "Every run that the parameters allow has been made."


def _advice(table: Table, choices: Choices, request: Request, count: int) -> Advice | None:
    try:
        return advise(table, choices, request, count) if count > 0 else None
    except TooFewSettings as shortage:
        return _advice(table, choices, request, shortage.left)


def _best_run(outlook: Outlook | None, table: Table) -> int | None:
    number = table.column(RUN).numbers[outlook.best_row] if outlook and outlook.best_row is not None else math.nan
    return None if math.isnan(number) else int(number)


def _with_whole_steps(request: Request, campaign: Campaign, headers: dict[str, str]) -> Request:
    for header in (headers[factor.name] for factor in campaign.factors if factor.whole):
        request = request.with_bound(header, step=request.bound(header).step or 1.0)
    return request


def _new_settings(runs: list[Values], headers: dict[str, str], campaign: Campaign, snapshot: Snapshot) -> list[Values]:
    """A factor that has had one value only is no part of the posterior."""
    known, usual = {identity({name: run.values[name] for name in headers}) for run in snapshot.runs}, middle(campaign)
    settings = ({name: run.get(header, usual[name]) for name, header in headers.items()} for run in runs)
    return [setting for setting in settings if identity(setting) not in known]
