"""What the user asks of the optimiser. Factors and responses are named by their headers."""

from dataclasses import dataclass
from typing import Literal

Aim = Literal["maximise", "minimise", "match", "watch"]
Method = Literal["automatic", "grey wolf", "particle swarm"]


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


@dataclass(frozen=True)
class Bound:
    """Where one factor may be set. An end that is None is the data's own, and equal ends fix the factor."""

    factor: str
    low: float | None = None
    high: float | None = None
    step: float | None = None
    """The machine can be set to `low`, `low + step`, ..., or to multiples of the step if `low` is None."""
    categories: tuple[str, ...] = ()
    """The categories that may be chosen. Empty for all."""


@dataclass(frozen=True)
class Request:
    goals: tuple[Goal, ...] = ()
    bounds: tuple[Bound, ...] = ()
    constraints: tuple[str, ...] = ()
    """Linear relations between factors, as typed: `2 * amplitude + frequency <= 25`."""
    method: Method = "automatic"
    cautious: bool = True
    """Prefer settings that the data supports to those where the model merely promises most."""
    seed: int = 0
