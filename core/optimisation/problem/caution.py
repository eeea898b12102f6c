"""A search finds a model's errors as readily as its peaks. This is what a cautious one counts on instead."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from core.arrays import Floats
from core.benchmark.final import finalise
from core.benchmark.results import Benchmark, Entry
from core.benchmark.settings import BenchmarkSettings
from core.models.surrogate import Surrogate
from core.numbers import with_unit
from core.tables.dataset import Dataset
from core.workers.tasks import Runner

MARGINS = 2.0
"""How many of the interval's margins are taken off a prediction. The best of thousands is luckier than any one."""
CREDIBLE_SHARE = 1 / 3
"""Near a physical limit, a promise counts up to this share of the way from the best run to the limit."""
Z_90 = 1.645
SAMPLED_RUNS = 300
REFEREE = "Gaussian process"
BEST_SHARE, FEWEST_BEST = 0.1, 8
CLEARLY_BETTER, FAR_BETTER = 1.5, 2.0
SMALL_ERROR = 0.25
"""As a share of the response's interquartile range."""

# Every change of a goal searches again, with the same referee.
_FITTED: WeakKeyDictionary[Benchmark, Surrogate] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Referee:
    """A second model of a response, which is about as good among the best runs, or better."""

    surrogate: Surrogate
    reason: str
    """Empty unless it is so much better that the user should know."""


class Caution:
    """`sign` is -1 for a response to maximise, 1 for one to minimise, and otherwise 0."""

    def __init__(self, surrogate: Surrogate, sign: int, measured: Floats, referee: Surrogate | None) -> None:
        self._limits, self._sign = surrogate.predictor.decoder.limits, sign
        self._model, self._referee = _unlimited(surrogate), referee and _unlimited(referee)
        # A response levels off before its physical limit, and a model that cannot resolve the bend runs on past it.
        room = np.abs(np.subtract(self._limits, [np.nanmin(measured), np.nanmax(measured)]))
        doubted = np.minimum((1 - CREDIBLE_SHARE) * room, Z_90 * typical_error(surrogate))
        self._credible = self._limits + doubted * [1, -1]

    def __call__(self, x: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """The prediction, the ends of its interval, and the value to count on."""
        interval = self._model.interval(x)
        predicted, low, high = np.clip(interval, *self._limits)
        value, its_low, its_high = self._referee.interval(x) if self._referee else interval
        margin = its_high - value if self._sign > 0 else value - its_low
        disagreement = np.abs(predicted - np.clip(value, *self._limits))
        return predicted, low, high, np.clip(value, *self._credible) + self._sign * (MARGINS * margin + disagreement)


def typical_error(surrogate: Surrogate) -> float:
    """The standard deviation that goes with the model's usual interval, to two digits."""
    x = surrogate.domain.x
    _, low, high = surrogate.interval(x[:: 1 + len(x) // SAMPLED_RUNS])
    return float(f"{max(np.median(high - low) / (2 * Z_90), 1e-3 * np.ptp(high), 1e-12):.2g}")


def find_referee(
    dataset: Dataset, benchmark: Benchmark, model: str, sign: int, settings: BenchmarkSettings, runner: Runner
) -> Referee | None:
    """Where two good models disagree, one is wrong. And the chosen one may be poor near the optimum, since the
    leaderboard ranks by all runs.
    """
    entries = {entry.model: entry for entry in benchmark.entries}
    if REFEREE not in entries or model == REFEREE:
        return None
    pair = entries[model], entries[REFEREE]
    own, other = _errors_among_the_best(pair, dataset.y[benchmark.train], sign)
    if own * CLEARLY_BETTER <= other:
        return None
    target = dataset.target
    reason = (
        f"Among the best runs, {model} misses {target.name} by {with_unit(own, target.unit, 2)} and {REFEREE} by only "
        f"{with_unit(other, target.unit, 2)}, so the settings were chosen where the two agree."
    )
    if benchmark not in _FITTED:
        _FITTED[benchmark] = finalise(dataset, settings, benchmark, REFEREE, runner).surrogate
    return Referee(_FITTED[benchmark], reason if own > FAR_BETTER * other else "")


def reassurance(dataset: Dataset, benchmark: Benchmark, model: str, sign: int) -> str:
    """For a model that is poor in places. Empty unless it is accurate where an optimum would lie."""
    y, target = dataset.y[benchmark.train], dataset.target
    (error,) = _errors_among_the_best([benchmark.entry(model)], y, sign)
    if not sign or error >= SMALL_ERROR * np.ptp(np.quantile(y, [0.25, 0.75])):
        return ""
    return (
        f"The model of {target.name} is poor for some runs, but misses the runs that it rates "
        f"{'lowest' if sign > 0 else 'highest'} by only about {with_unit(error, target.unit, 2)}, "
        "and those are what count here."
    )


def _errors_among_the_best(entries: Sequence[Entry], y: Floats, sign: int) -> list[float]:
    """Each model's cross-validated RMSE on the runs that any of them rates best."""
    count = max(FEWEST_BEST, round(BEST_SHARE * len(y)))
    best = np.unique([np.argsort(sign * entry.predicted[0], kind="stable")[:count] for entry in entries])
    return [float(np.sqrt(np.mean((entry.predicted[0, best] - y[best]) ** 2))) for entry in entries]


def _unlimited(surrogate: Surrogate) -> Surrogate:
    decoder = replace(surrogate.predictor.decoder, limits=(-math.inf, math.inf))
    return replace(surrogate, predictor=replace(surrogate.predictor, decoder=decoder))
