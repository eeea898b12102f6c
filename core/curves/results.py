"""A curve's model and its one score, as they are stored."""

from dataclasses import dataclass

from core.arrays import Floats, Ints
from core.benchmark.results import Score
from core.curves.grid import Grid
from core.curves.model import CurveModel
from core.tables.dataset import Variable

MODEL = "Curve model"


@dataclass(frozen=True, eq=False, kw_only=True)
class CurveResult:
    """Every score is of runs that were left out whole, at their own points."""

    inputs: tuple[Variable, ...]
    target: Variable
    along: Variable
    model: CurveModel
    score: Score
    """R² is the share explained of how runs differ from the mean curve, so the curves' common shape earns nothing."""
    bound: float
    """What the error stays within at nine points of ten."""
    folds: int
    rows: Ints
    """(runs,): the table's rows that were used."""
    held_out: Floats
    """(3, runs, grid points): each run's curve and band, as predicted without it."""
    errors: Floats
    """(runs,): the RMSE of each."""
    shares: Floats
    """(inputs,): how much the curve changes with each. They add up to 1."""
    notes: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()
    made_from: str = ""
    """`Modelling.curve_basis` at the time."""
    software: str = ""

    @property
    def grid(self) -> Grid:
        return Grid(self.model.grid, self.model.emulator.starts)
