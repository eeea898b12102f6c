"""What the optimiser produces."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.models.surrogate import Surrogate
from core.optimisation.request import Goal
from core.optimisation.runs import Runs
from core.tables.dataset import Variable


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

    def take(self, lines: Ints | Sequence[int]) -> "Proposals":
        arrays = (self.x, self.predicted, self.low, self.high)
        x, predicted, low, high = (array[lines] for array in arrays)
        return Proposals(self.factors, self.responses, x, predicted, low, high, self.outside[lines])


def forecast(surrogates: Sequence[Surrogate], x: Floats) -> Proposals:
    predicted, low, high = np.stack([surrogate.interval(x) for surrogate in surrogates], axis=-1)
    outside = np.any([surrogate.outside(x) for surrogate in surrogates], axis=0)
    responses = tuple(surrogate.target for surrogate in surrogates)
    return Proposals(surrogates[0].inputs, responses, x, predicted, low, high, outside)


@dataclass(frozen=True, eq=False)
class Optimum:
    goals: tuple[Goal, ...]
    """One for each response, in their order, with every tolerance filled in."""
    proposals: Proposals
    """The recommended one first, then the other named ones, then the Pareto front or the settings that match."""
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

    @property
    def others(self) -> Ints:
        """The lines of `proposals` that are the Pareto front, or the settings that match."""
        return np.arange(len(self.names), len(self.proposals))

    @property
    def traded(self) -> list[int]:
        """The responses that are maximised or minimised."""
        return [index for index, goal in enumerate(self.goals) if goal.aim in ("maximise", "minimise")]

    @property
    def is_calibration(self) -> bool:
        return not self.traded

    def name(self, line: int) -> str:
        if line < len(self.names):
            return self.names[line]
        return f"{'Match' if self.is_calibration else 'Trade-off'} {line - len(self.names) + 1}"
