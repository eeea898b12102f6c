"""What the user asks of the optimiser. Factors and responses are named by their headers."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, Literal

from core.errors import InputError
from core.tables.cells import category_key
from core.tables.dataset import Variable

Aim = Literal["maximise", "minimise", "match", "watch"]
Method = Literal["automatic", "grey wolf", "particle swarm"]

SAFE_CHANCE = 0.9
MOST_LISTED = 4
USUAL_AIMS: dict[Aim, set[str]] = {
    "maximise": {"efficiency", "yield", "recovery", "throughput", "capacity", "purity", "strength"},
    "minimise": {"time", "cost", "energy", "power", "loss", "wear", "error", "consumption"},
}


@dataclass(frozen=True)
class Goal:
    """What is wanted of one response. A watched response is only predicted, and held within its limits."""

    response: str
    aim: Aim = "watch"
    value: float | None = None
    """The measured value to match."""
    tolerance: float | None = None
    """How far from `value` still counts as a match. None stands for the model's own error."""
    low: float | None = None
    high: float | None = None
    weight: float = 1.0
    """How much this goal counts in a compromise."""

    @property
    def sign(self) -> int:
        """The response times this is to be minimised. 0 if neither high nor low values are sought."""
        return {"maximise": -1, "minimise": 1}.get(self.aim, 0)

    @property
    def matters(self) -> bool:
        return self.aim != "watch" or self.low is not None or self.high is not None

    @property
    def band(self) -> tuple[float, float]:
        """The values that the limits and the tolerance allow."""
        low, high = -math.inf if self.low is None else self.low, math.inf if self.high is None else self.high
        if self.aim == "match" and self.value is not None and self.tolerance is not None:
            return max(low, self.value - self.tolerance), min(high, self.value + self.tolerance)
        return low, high

    @property
    def has_band(self) -> bool:
        return self.aim == "match" or self.low is not None or self.high is not None

    def allows(self, value: float) -> bool:
        """An end of the band counts, though 0.7 + 0.1 falls short of 0.8 in floating point."""
        low, high = self.band
        return low <= value <= high or any(math.isclose(value, end, rel_tol=1e-12) for end in (low, high))

    @property
    def demand(self) -> str:
        """The band in words, such as "at least 90"."""
        parts = [f"of {self.value:g} ± {self.tolerance:g}"] if self.aim == "match" else []
        parts += [f"at {word} {end:g}" for word, end in (("least", self.low), ("most", self.high)) if end is not None]
        return " and ".join(parts)


@dataclass(frozen=True)
class Bound:
    """Where one factor may be set. An end that is None is the plan's or the data's, and equal ends fix the factor."""

    factor: str
    low: float | None = None
    high: float | None = None
    step: float | None = None
    """The machine can be set to `low`, `low + step`, ..., or to multiples of the step if `low` is None."""
    values: tuple[float, ...] = ()
    """The only values that the machine can be set to, where they are uneven."""
    categories: tuple[str, ...] = ()
    """The categories that may be chosen. Empty for all."""

    @property
    def even_step(self) -> float | None:
        """Between the `values`, if they are evenly spaced and too many to list."""
        steps = {float(f"{above - below:.6g}") for below, above in pairwise(self.values)}
        return steps.pop() if len(steps) == 1 and len(self.values) > MOST_LISTED else None


@dataclass(frozen=True)
class Request:
    goals: tuple[Goal, ...] = ()
    bounds: tuple[Bound, ...] = ()
    constraints: tuple[str, ...] = ()
    """Relations between factors, as typed: `amplitude * frequency^2 <= 1700`."""
    method: Method = "automatic"
    cautious: bool = True
    """Prefer settings that the data supports to those where the model merely promises most."""
    seed: int = 0
    planned_bounds: tuple[Bound, ...] = ()
    """The plan's ranges and listed levels, which hold where `bounds` say nothing."""
    planned_constraints: tuple[str, ...] = ()
    wander: dict[str, float] = field(default_factory=dict, compare=False)
    """By factor: the standard deviation of its setting in production. Only a design space depends on it."""
    safe_chance: float = field(default=SAFE_CHANCE, compare=False)
    """Likewise: a setting is safe if all the limits hold there with at least this chance."""

    @property
    def all_constraints(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.planned_constraints, *self.constraints)))

    def goal(self, response: str) -> Goal:
        return next((goal for goal in self.goals if goal.response == response), Goal(response))

    def bound(self, factor: str) -> Bound:
        return next((bound for bound in self.bounds if bound.factor == factor), Bound(factor))

    def with_goal(self, response: str, **changes: Any) -> "Request":
        others = (goal for goal in self.goals if goal.response != response)
        goals = (*others, replace(self.goal(response), **changes))
        return replace(self, goals=tuple(sorted(goals, key=lambda goal: goal.response)))

    def with_goals_for(self, responses: Iterable[Variable]) -> "Request":
        """A goal for each of these and no other, guessed where none was given."""
        given = {goal.response: goal for goal in self.goals}
        goals = (given.get(each.header) or guess_goal(each) for each in responses)
        return replace(self, goals=tuple(sorted(goals, key=lambda goal: goal.response)))

    def with_bound(self, factor: str, **changes: Any) -> "Request":
        others = (bound for bound in self.bounds if bound.factor != factor)
        bounds = (bound for bound in (*others, replace(self.bound(factor), **changes)) if bound != Bound(bound.factor))
        return replace(self, bounds=tuple(sorted(bounds, key=lambda bound: bound.factor)))

    def without_aims(self) -> "Request":
        """Only the limits, and the values to match, are left."""
        return replace(self, goals=tuple(replace(goal, aim="watch") if goal.sign else goal for goal in self.goals))

    def with_wander(self, factor: Variable, size: float | None) -> "Request":
        if size and factor.categories:
            raise InputError(f"'{factor.name}' holds categories, so it cannot wander.")
        if size and not 0 < size < math.inf:
            raise InputError(f"The wander of '{factor.name}' is a standard deviation, so it must be 0 or more.")
        sizes = self.wander | {factor.header: size or 0.0}
        return replace(self, wander={name: each for name, each in sizes.items() if each})

    def with_safe_chance(self, per_cent: float | None) -> "Request":
        if per_cent is not None and not 50 <= per_cent <= 99:
            raise InputError("The chance that counts as safe must be from 50 to 99, in per cent.")
        return replace(self, safe_chance=SAFE_CHANCE if per_cent is None else per_cent / 100)

    @property
    def seeks_design_space(self) -> bool:
        """There are limits and no goal, or the settings wander."""
        if self.has_aim:
            return bool(self.wander) and self.is_complete
        return any(goal.has_band for goal in self.goals)

    @property
    def has_answer(self) -> bool:
        return self.is_complete or self.seeks_design_space

    @property
    def has_aim(self) -> bool:
        return any(goal.aim != "watch" for goal in self.goals)

    @property
    def is_complete(self) -> bool:
        """There is a goal, and no match still waits for its value."""
        return self.has_aim and not any(goal.aim == "match" and goal.value is None for goal in self.goals)


def guess_goal(response: Variable) -> Goal:
    """The last word of a name says what is measured: "energy efficiency" is an efficiency, "efficiency loss" a loss."""
    words = re.findall(r"[^\W\d_]+", response.name.lower())[-1:]
    return Goal(response.header, next((aim for aim, names in USUAL_AIMS.items() if names & set(words)), "watch"))


def as_spelt(factor: Variable, words: Iterable[str]) -> tuple[str, ...]:
    """Typed categories as the table spells them. One that it does not have stays as typed."""
    spelt = {category_key(category): category for category in factor.categories}
    return tuple(spelt.get(category_key(word), word) for word in words)
