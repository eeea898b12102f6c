"""What the user asks of a design, and the runs that result."""

from dataclasses import dataclass, field
from typing import Literal

from core.arrays import Floats, Ints
from core.tables.dataset import Variable
from core.tables.notation import Notation

Kind = Literal[
    "orthogonal",
    "full",
    "fractional",
    "central-composite",
    "rotatable-composite",
    "box-behnken",
    "latin-hypercube",
    "sobol",
]


@dataclass(frozen=True)
class FactorRow:
    """A factor as it was typed, so that a half-finished list can be saved."""

    name: str = ""
    unit: str = ""
    low: str = ""
    high: str = ""
    levels: str = ""
    """How many levels to spread from low to high, or the levels themselves: numbers or names."""
    log: bool = False
    """Spread, model and search it in even ratios."""


@dataclass(frozen=True)
class DesignSettings:
    factors: tuple[FactorRow, ...] = ()
    responses: tuple[str, ...] = ("result",)
    """Headers of the columns to fill in."""
    kind: Kind = "orthogonal"
    runs: int | None = None
    """Different settings wanted. None takes the kind's own choice."""
    replicates: int = 1
    seed: int = 0
    constraints: tuple[str, ...] = ()
    """Relations between the factors, as typed: `amplitude * frequency^2 <= 1700`."""
    notation: Notation | None = field(default=None, compare=False)
    """That of the opened list of factors, in which the sheet is saved."""


@dataclass(frozen=True, eq=False)
class RunSheet:
    """The runs, in the random order in which to make them."""

    made_from: DesignSettings
    title: str
    factors: tuple[Variable, ...]
    x: Floats
    """(runs, factors), with categories as indices."""
    standard_order: Ints
    """Each run's row in the textbook design, from 1."""
    responses: tuple[str, ...]
    notes: tuple[str, ...] = ()
    """What the design can and cannot tell, as sentences for the user."""
    sizes: tuple[int, ...] = ()
    """The numbers of runs that this kind of design comes in, if only some are possible."""
    breaking: tuple[int, ...] = ()
    """The lines of `x` that break a constraint. If there are any, the first note names them."""


@dataclass(frozen=True)
class Calculation:
    """A screening calculator's answer."""

    quantity: str
    value: float
    unit: str
    basis: str
    """What it was worked out from, and what it means, as sentences for the user."""
