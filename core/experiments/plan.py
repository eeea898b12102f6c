"""What the user asks of a design, and the runs that result."""

from dataclasses import dataclass, field
from typing import Literal

from core.arrays import Floats, Ints
from core.tables.dataset import Variable
from core.tables.notation import Notation

Kind = Literal[
    "optimal",
    "orthogonal",
    "full",
    "fractional",
    "central-composite",
    "rotatable-composite",
    "box-behnken",
    "latin-hypercube",
    "sobol",
]
Model = Literal["linear", "interactions", "quadratic"]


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
    hard: bool = False
    """Hard to change, so it is set once for several runs: a whole plot."""
    part: bool = False
    """Of the mixture, whose parts add up to a constant."""
    step: str = ""
    """The machine can be set to low, low + step, and so on."""


@dataclass(frozen=True)
class EarlierRuns:
    """A table to which a design adds runs, as it was when the user asked."""

    name: str
    rows: int
    headers: tuple[str, ...]
    """All of the table's."""
    columns: tuple[tuple[str, tuple[float | str | None, ...]], ...]
    """The header and the cells of each column that has any, without the runs that failed."""
    blocks: tuple[str, ...]
    responses: tuple[str, ...]
    last_numbers: tuple[tuple[str, int], ...]
    """The highest number in each column that counts runs, blocks or whole plots."""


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
    model: Model | None = None
    """What an optimal design must be able to fit. None takes as much as the runs can hold."""
    blocks: int = 1
    whole_plots: int | None = None
    """How often the hard-to-change factors are set. None takes enough to test them."""
    earlier: EarlierRuns | None = None


@dataclass(frozen=True, kw_only=True)
class TermPower:
    """What a design can tell of one term. Sizes are in standard deviations of the noise from run to run."""

    name: str
    main: bool
    """Whether it is a factor's own effect, from its low to its high."""
    hard: bool
    """Whether it changes only from one whole plot to the next."""
    detectable: float | None
    """The least effect that four trials in five would find. None if no run is left to judge chance by."""
    power: float | None
    """The chance of finding an effect of 2."""
    partner: str
    """The term, in the model or not, that it is most confounded with."""
    correlation: float


@dataclass(frozen=True, kw_only=True)
class Budget:
    """What so many runs give."""

    runs: int
    variance: float
    """Of a prediction, averaged over the allowed region, over that of the noise."""
    detectable: float | None
    """Of the factor whose effect is the hardest to find, among those that are easy to change if there are any."""
    spare: int
    """Degrees of freedom for the noise."""


@dataclass(frozen=True, kw_only=True)
class Assessment:
    model: str
    """The terms that the runs can fit, in words."""
    terms: tuple[TermPower, ...]
    budgets: tuple[Budget, ...]
    """The design's own, and then with runs added."""
    pairs_seen: bool = True
    """Whether the interactions were looked at as partners."""
    shortfall: str = ""
    """What the budget cannot hold of the model, as sentences for the user."""
    runs_for_all: int | None = None
    """So many would hold it."""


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
    blocks: Ints | None = None
    whole_plots: Ints | None = None
    """Each run's, from 1, or going on from those of the earlier runs."""
    constraints: tuple[str, ...] = ()
    """Those that were typed, and the mixture's sum."""
    assessment: Assessment | None = None
    """Of an optimal design."""

    @property
    def earlier(self) -> EarlierRuns | None:
        """The table that the runs add to. Only an optimal design heeds it."""
        return self.made_from.earlier if self.assessment else None


@dataclass(frozen=True)
class Calculation:
    """A screening calculator's answer."""

    quantity: str
    value: float
    unit: str
    basis: str
    """What it was worked out from, and what it means, as sentences for the user."""
