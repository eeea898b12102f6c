"""A simulated test, as calibration sees it. No model has been fitted."""

from dataclasses import dataclass

from core.arrays import Floats
from core.curves.curve import Curve
from core.optimisation.request import Bound
from core.tables.dataset import Variable


@dataclass(frozen=True, eq=False, kw_only=True)
class Output:
    """One result of the runs that have it: `values` for a number, or `along` and `curves`."""

    variable: Variable
    x: Floats
    """(runs, the test's inputs), in the user's units, with categories as indices."""
    values: Floats | None = None
    along: Variable | None = None
    curves: tuple[Curve, ...] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class SimulatedTest:
    name: str
    inputs: tuple[Variable, ...]
    outputs: tuple[Output, ...]
    """Measured or not. Those that are not can be recommended as a further test."""
    failed: Floats | None = None
    """(runs, inputs): the settings of the runs that failed."""
    going: Floats | None = None
    """(runs, inputs): the settings of those that have not ended."""
    planned_bounds: tuple[Bound, ...] = ()
    planned_constraints: tuple[str, ...] = ()
    timed: tuple[Floats, Floats] | None = None
    """The settings (runs, inputs) of the runs whose time is known, and their seconds."""
    can_run: bool = False
    """A campaign can make more."""
