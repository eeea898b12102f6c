"""What the optimiser produces."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.models.surrogate import Surrogate
from core.optimisation.design_space.errors import Errors
from core.optimisation.request import Goal
from core.optimisation.runs import Runs
from core.prediction.point import Point, Prediction
from core.tables.dataset import Variable

MOST_ROBUST = "Most robust"


@dataclass(frozen=True, eq=False)
class Proposals:
    """Settings, with what the models expect of them."""

    factors: tuple[Variable, ...]
    responses: tuple[Variable, ...]
    x: Floats
    """(proposals, factors)"""
    predicted: Floats
    """(proposals, responses), as are the two ends of the 90% interval."""
    low: Floats
    high: Floats
    outside: Bools

    def __len__(self) -> int:
        return len(self.x)

    def settings(self) -> dict[str, list[Any]]:
        """Each factor's values under its header, with categories by name."""
        return {factor.header: factor.cells(values) for factor, values in zip(self.factors, self.x.T, strict=True)}

    def prediction(self, line: int, response: int) -> Prediction:
        value, low, high = (float(values[line, response]) for values in (self.predicted, self.low, self.high))
        return Prediction(self.responses[response], value, low, high, bool(self.outside[line]))

    def point(self, line: int) -> Point:
        return {factor.header: float(value) for factor, value in zip(self.factors, self.x[line], strict=True)}

    def take(self, lines: Ints | Sequence[int]) -> "Proposals":
        arrays = (self.x, self.predicted, self.low, self.high)
        x, predicted, low, high = (array[lines] for array in arrays)
        return Proposals(
            factors=self.factors,
            responses=self.responses,
            x=x,
            predicted=predicted,
            low=low,
            high=high,
            outside=self.outside[lines],
        )


def forecast(surrogates: Sequence[Surrogate], x: Floats) -> Proposals:
    predicted, low, high = np.stack([surrogate.interval(x) for surrogate in surrogates], axis=-1)
    outside = np.any([surrogate.outside(x) for surrogate in surrogates], axis=0)
    responses = tuple(surrogate.target for surrogate in surrogates)
    return Proposals(
        factors=surrogates[0].inputs, responses=responses, x=x, predicted=predicted, low=low, high=high, outside=outside
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class Shortfall:
    """Why even the most robust setpoint is not safe. All are chances."""

    alone: Floats
    """(responses,): what each one's limits reach if the others' are set aside. Not sought beyond the safe chance."""
    success: float
    """That a run gives a result at all."""
    without_wander: float
    without_model_error: float


@dataclass(frozen=True, eq=False, kw_only=True)
class DesignSpace:
    chances: Floats
    """(proposals,): that a run in production keeps every limit."""
    each: Floats
    """(proposals, responses): that it keeps each one's. 1 where there is none."""
    wander: Floats
    """(factors,): the standard deviations that were counted."""
    safe_chance: float
    errors: Errors
    box: Floats | None = None
    """(factors, 2): ranges around the first proposal, within which every setting has the safe chance."""
    categories: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """By factor: those that the box holds for."""
    equalities: tuple[str, ...] = ()
    """What the settings in the box must also keep to, such as a mixture's total."""
    shortfall: Shortfall | None = None
    """Where there is no box."""


@dataclass(frozen=True, eq=False)
class Optimum:
    goals: tuple[Goal, ...]
    """One for each response, in their order, with every tolerance filled in."""
    proposals: Proposals
    """The recommended one first, then the other named ones, then the Pareto front."""
    names: tuple[str, ...]
    """Of the first proposals."""
    runs: Runs
    best_run: int | None
    """The line of `runs` that comes closest to the goals."""
    best_run_allowed: bool
    """Whether that run keeps every bound and limit."""
    factor_ranges: Floats
    """(factors, 2): the ends between which the search could move each factor."""
    notes: tuple[str, ...] = ()
    """What the user should know before trusting the result."""
    beside_failures: tuple[int, ...] = ()
    """The lines of `proposals` that lie next to a failed run."""
    design_space: DesignSpace | None = None

    @property
    def others(self) -> Ints:
        """The lines of `proposals` that are the Pareto front."""
        return np.arange(len(self.names), len(self.proposals))

    @property
    def is_most_robust(self) -> bool:
        """No goal chose these settings: there is none, or the limits leave it no room."""
        return self.names[0] == MOST_ROBUST

    @property
    def traded(self) -> list[int]:
        """The responses that are maximised or minimised."""
        return [index for index, goal in enumerate(self.goals) if goal.sign]

    def warnings(self, line: int) -> list[str]:
        outside = "These settings lie outside the data, so the prediction is a guess. Confirm it with a run."
        return [outside, *self.notes] if self.proposals.outside[line] else list(self.notes)

    def name(self, line: int) -> str:
        if line < len(self.names):
            return self.names[line]
        return f"Trade-off {line - len(self.names) + 1}"


@dataclass(frozen=True, eq=False)
class Convergence:
    """One method's searches for one objective. Values are NaN while no setting that keeps the limits is known."""

    method: str
    curves: Floats
    """(seeds, iterations + 1): the best value so far. The automatic search has only its final value."""
    evaluations: int
    """Settings tried in one search, on average."""

    @property
    def summary(self) -> Floats:
        """(3, iterations + 1): the lowest, the median and the highest over the seeds."""
        return np.quantile(self.curves, [0, 0.5, 1], axis=0)


@dataclass(frozen=True, eq=False)
class Contest:
    label: str
    """What is searched for, with its unit."""
    maximised: bool
    searches: tuple[Convergence, ...]
    """In the order of `contest.METHODS`."""
