"""A curve's model and its one score, as they are stored."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Floats, Ints
from core.benchmark.results import Score
from core.curves.grid import Grid
from core.curves.model import CurveModel
from core.models.forms import Formula
from core.models.intervals import Intervals
from core.models.predictor import Decoder, Predictor
from core.models.success import Failures
from core.models.surrogate import Surrogate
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
    failures: Failures | None = None
    notes: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()
    made_from: str = ""
    """`Modelling.basis` at the time."""
    software: str = ""

    @cached_property
    def ground(self) -> Surrogate:
        """Its inputs, their ranges and where runs fail, for the code that sets inputs. It predicts nothing."""
        nothing = Predictor(self.model.emulator.encoder, Formula("x0"), Decoder(np.nan, 1.0, False, (-np.inf, np.inf)))
        return Surrogate(
            MODEL, self.inputs, self.target, nothing, Intervals(1.0, 1.0), self.model.domain, self.failures
        )

    @property
    def grid(self) -> Grid:
        return Grid(self.model.grid, self.model.emulator.starts)
