"""A finished model: predictions, their intervals, and whether the data supports them."""

from dataclasses import dataclass

from core.arrays import Bools, Floats
from core.models.domain import Domain
from core.models.intervals import Intervals
from core.models.predictor import Predictor
from core.tables.dataset import Variable


@dataclass(frozen=True, eq=False)
class Surrogate:
    """Its methods take `x` as (rows, inputs), in the user's units, with categories as indices and NaN for missing."""

    model: str
    inputs: tuple[Variable, ...]
    target: Variable
    predictor: Predictor
    intervals: Intervals
    domain: Domain

    def predict(self, x: Floats) -> Floats:
        return self.predictor(x)

    def interval(self, x: Floats) -> tuple[Floats, Floats, Floats]:
        """The prediction, and the low and high ends of its 90% interval."""
        return self.intervals(self.predictor, self.domain, x)

    def outside(self, x: Floats) -> Bools:
        return self.domain.remoteness(x) > 1
