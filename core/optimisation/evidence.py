"""What cross-validation says of a model among the best runs. The leaderboard ranks by all, but a search ends there."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from weakref import WeakKeyDictionary

import numpy as np

from core.arrays import Floats
from core.benchmark.final import finalise
from core.benchmark.results import Benchmark
from core.benchmark.scores import COVERAGE
from core.benchmark.settings import BenchmarkSettings
from core.models.surrogate import Surrogate
from core.numbers import difference
from core.tables.dataset import Dataset
from core.workers.tasks import Runner

BEST_SHARE, FEWEST_BEST = 0.1, 8
WINNERS_CURSE, UNPROVEN_SHARE = 1.3, 0.5
"""The margin on the side of disappointment grows by this factor, and by this share of a gain on the best run."""
REFEREE = "Gaussian process"
CLEARLY_BETTER, FAR_BETTER = 1.5, 2.0
SMALL_ERROR = 0.25
"""As a share of the response's interquartile range."""

# Every change of a goal searches again, with the same referee.
_FITTED: WeakKeyDictionary[Benchmark, Surrogate] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False, kw_only=True)
class Searched(Surrogate):
    """A model with intervals that hold at the settings which a search picks.

    Its own hold for ordinary runs. A search picks where the model errs on the hopeful side, and is too sure of itself.
    """

    sign: int
    least_margin: float
    best_run: float

    def interval(self, x: Floats) -> tuple[Floats, Floats, Floats]:
        predicted, low, high = super().interval(x)
        below, above = np.maximum([predicted - low, high - predicted], self.least_margin)
        poor_side = above if self.sign > 0 else below
        unproven = np.clip(self.sign * (self.best_run - predicted), 0, poor_side)
        poor_side = WINNERS_CURSE * poor_side + UNPROVEN_SHARE * unproven
        below, above = (below, poor_side) if self.sign > 0 else (poor_side, above)
        low, high = np.clip([predicted - below, predicted + above], *self.predictor.decoder.limits)
        return predicted, low, high


@dataclass(frozen=True, eq=False)
class Referee:
    """A second model of a response, which is about as good among the best runs, or better."""

    surrogate: Surrogate
    reason: str
    """Empty unless it is so much better that the user should know."""
    is_weaker: bool = False
    """Over all the runs, it predicts worse than the model that was chosen."""


@dataclass(frozen=True, eq=False)
class Evidence:
    benchmark: Benchmark
    y: Floats
    """The response in the rows that were cross-validated."""
    surrogate: Surrogate
    sign: int
    """-1 for a response to maximise, 1 for one to minimise, and otherwise 0."""

    def searched(self) -> Surrogate:
        """No surer than the model proved on the held-out runs that it rated best, which were picked the same way."""
        return self._searched(self.surrogate) if self.sign else self.surrogate

    def referee(self, dataset: Dataset, settings: BenchmarkSettings, runner: Runner) -> Referee | None:
        """Where two good models disagree, one is wrong."""
        model, target = self.surrogate.model, self.surrogate.target
        if model == REFEREE or all(entry.model != REFEREE for entry in self.benchmark.entries):
            return None
        own, other = map(_rmse, self._errors([model, REFEREE]))
        if own * CLEARLY_BETTER <= other:
            return None
        reason = (
            f"Among the best runs, {model} misses {target.name} by {difference(own, target.unit, 2)} and {REFEREE} by "
            f"only {difference(other, target.unit, 2)}, so the settings were chosen where the two agree."
        )
        if self.benchmark not in _FITTED:
            _FITTED[self.benchmark] = finalise(dataset, settings, self.benchmark, REFEREE, runner).surrogate
        overall, its_overall = (self.benchmark.entry(each).score.rmse for each in (model, REFEREE))
        is_weaker = overall < its_overall and own < CLEARLY_BETTER * other
        return Referee(self._searched(_FITTED[self.benchmark]), reason if own > FAR_BETTER * other else "", is_weaker)

    def reassurance(self) -> str:
        """For a model that is poor in places. Empty unless it is accurate where an optimum would lie."""
        target, error = self.surrogate.target, _rmse(*self._errors([self.surrogate.model]))
        if not self.sign or error >= SMALL_ERROR * np.ptp(np.quantile(self.y, [0.25, 0.75])):
            return ""
        return (
            f"The model of {target.name} is poor for some runs, but misses the runs that it rates "
            f"{'lowest' if self.sign > 0 else 'highest'} by only about {difference(error, target.unit, 2)}, "
            "and those are what count here."
        )

    def _searched(self, surrogate: Surrogate) -> Searched:
        margin = float(np.quantile(np.abs(self._errors([surrogate.model])), COVERAGE))
        best_run = float(self.y.min() if self.sign > 0 else self.y.max())
        parts = {field.name: getattr(surrogate, field.name) for field in fields(Surrogate)}
        parts["failures"] = self.surrogate.failures
        return Searched(**parts, sign=self.sign, least_margin=margin, best_run=best_run)

    def _errors(self, models: Sequence[str]) -> list[Floats]:
        """Each model's cross-validated errors, as (repeats, runs), on the runs that any of them rates best."""
        predictions = [self.benchmark.entry(model).predicted for model in models]
        count = max(FEWEST_BEST, round(BEST_SHARE * len(self.y)))
        best = np.unique([np.argsort(self.sign * each.mean(axis=0), kind="stable")[:count] for each in predictions])
        return [each[:, best] - self.y[best] for each in predictions]


def _rmse(errors: Floats) -> float:
    return float(np.sqrt(np.mean(errors**2)))
