"""From a table, its choices and a request to the next runs. No model need have been fitted."""

from dataclasses import dataclass
from typing import Any

from core.arrays import Floats
from core.errors import InputError
from core.experiments.next_runs import MOST_RUNS, Purpose
from core.experiments.next_runs.choosing import choose
from core.experiments.next_runs.history import history_of
from core.experiments.next_runs.outlook import Outlook, look_ahead
from core.experiments.next_runs.settable import in_round_numbers, in_whole_plots
from core.experiments.next_runs.situation import Situation
from core.models.success import Failures
from core.optimisation.request import Request
from core.tables.choices import Choices
from core.tables.dataset import Variable
from core.tables.table import Table


@dataclass(frozen=True, eq=False, kw_only=True)
class Advice:
    factors: tuple[Variable, ...]
    x: Floats
    """(runs, factors), in the user's units and with categories as indices. The most useful come first."""
    outlook: Outlook | None
    """None without a goal, or with too few results."""

    @property
    def runs(self) -> list[dict[str, Any]]:
        """Each run's settings by header, with categories by name."""
        columns = [factor.cells(values) for factor, values in zip(self.factors, self.x.T, strict=True)]
        headers = [factor.header for factor in self.factors]
        return [dict(zip(headers, run, strict=True)) for run in zip(*columns, strict=True)]


def advise(
    table: Table,
    choices: Choices,
    request: Request,
    count: int,
    purpose: Purpose = "optimum",
    failures: Failures | None = None,
) -> Advice:
    """`count` distinct new settings within the request's bounds, steps and constraints.

    The bounds may be wider than the runs so far. A row with settings but no result counts as still going. Until there
    are a few results, runs are spread evenly. `failures` save time where they are known already.
    """
    if not 1 <= count <= MOST_RUNS:
        raise InputError(f"Ask for 1 to {MOST_RUNS} runs. For more than that, make a new design.")
    if purpose == "optimum" and not request.has_aim:
        raise InputError("To improve the optimum, a response needs a goal. Give it one, or improve the model instead.")
    situation = Situation(history_of(table, choices), request, failures)
    outlook = look_ahead(situation)
    x = in_whole_plots(situation, in_round_numbers(situation, choose(situation, count, purpose)))
    return Advice(factors=situation.history.factors, x=x, outlook=outlook)


def outlook_of(table: Table, choices: Choices, request: Request, failures: Failures | None = None) -> Outlook | None:
    """The same as comes with `advise`."""
    return look_ahead(Situation(history_of(table, choices), request, failures))
