"""What the user brings to a calibration: the lab's measurements, and what is known of the parameters."""

from dataclasses import dataclass, field

from core.arrays import Floats
from core.curves.curve import Curve
from core.optimisation.request import Bound


@dataclass(frozen=True, eq=False, kw_only=True)
class Measurement:
    """A number or a curve, measured once or several times."""

    test: str
    """The name of the table whose runs simulate it."""
    response: str
    """The header of the result there."""
    values: tuple[float, ...] = ()
    curves: tuple[Curve, ...] = ()
    error: float | None = None
    """The standard deviation of one value, or of a curve's points. None has it estimated."""
    point_errors: Floats | None = None
    """Instead of `error`: one for each point of the first curve."""
    conditions: dict[str, float | str] = field(default_factory=dict)
    """By header, the inputs that the lab set, such as the load. They are no parameters."""

    @property
    def is_given(self) -> bool:
        return bool(self.values or self.curves)


@dataclass(frozen=True)
class Known:
    """A parameter that was measured on its own."""

    parameter: str
    value: float
    error: float
    """A standard deviation."""


@dataclass(frozen=True, kw_only=True)
class Fidelity:
    """The input that tells cheap runs from costly ones. Answers are for the finest."""

    column: str
    finest: float | str
    costs: dict[str, float] = field(default_factory=dict)
    """Of a run, in any one unit, by the level's text. Without them, the runs' own times count."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Question:
    """Parameters are named by their headers. Tests share those that have the same name."""

    measurements: tuple[Measurement, ...] = ()
    bounds: tuple[Bound, ...] = ()
    """Where nothing is said, a parameter has the range of its plan, or else of its runs. Equal ends fix it."""
    known: tuple[Known, ...] = ()
    constraints: tuple[str, ...] = ()
    fidelity: Fidelity | None = None
    """None has it guessed from the inputs' names. One with an empty column says that there is none."""
    seed: int = 0
