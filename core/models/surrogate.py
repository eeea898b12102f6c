"""A finished model: predictions, their intervals, and whether the data supports them."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats
from core.models.domain import Domain
from core.models.intervals import Intervals
from core.models.predictor import Predictor
from core.models.sampling import draw
from core.models.success import Failures
from core.remembering import once_each
from core.tables.dataset import Variable
from core.tables.mixtures import Relation, find_relations


@dataclass(frozen=True, eq=False)
class Surrogate:
    """Its methods take `x` as (rows, inputs), in the user's units, with categories as indices and NaN for missing."""

    model: str
    inputs: tuple[Variable, ...]
    target: Variable
    predictor: Predictor
    intervals: Intervals
    domain: Domain
    failures: Failures | None = None

    def predict(self, x: Floats) -> Floats:
        return self.predictor(x)

    def interval(self, x: Floats) -> tuple[Floats, Floats, Floats]:
        """The prediction, and the low and high ends of its 90% interval."""
        return self.intervals(self.predictor, self.domain, x)

    def samples(self, x: Floats, count: int, random: np.random.Generator, noisy: bool = False) -> Floats:
        """(count, rows): joint draws of the true response or, if `noisy`, of new runs, as `interval` bounds them."""
        return draw(self.predictor, self.intervals, self.domain, x, count, random, noisy)

    def chance(self, x: Floats) -> Floats:
        """That a run succeeds."""
        if self.failures and self.failures.region:
            return self.failures.region.chance(x)
        return np.full(len(x), 1 - self.failures.share if self.failures else 1.0)

    def failure_depth(self, x: Floats) -> Floats:
        """Above 0 in the region where runs fail. Scattered failures make no region."""
        return self.failures.region.depth(x) if self.failures and self.failures.region else np.full(len(x), -1.0)

    def fails(self, x: Floats) -> Bools:
        return self.failure_depth(x) > 0

    def outside(self, x: Floats) -> Bools:
        """There is no result to go by: no run was near, or those that were failed."""
        return (self.domain.remoteness(x) > 1) | self.fails(x)

    @property
    def relations(self) -> tuple[Relation, ...]:
        """Those that the inputs obey in every run, such as parts that add up to 100."""
        return _relations(self.domain)


@once_each
def _relations(domain: Domain) -> tuple[Relation, ...]:
    return tuple(find_relations(np.where(domain.category_counts, np.nan, domain.x)))
