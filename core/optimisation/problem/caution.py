"""A search finds a model's errors as readily as its peaks. This is what a cautious one counts on instead."""

import math
from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.models.intervals import Z_90
from core.models.surrogate import Surrogate
from core.numbers import rounded
from core.optimisation.evidence import Referee

MARGINS = 0.5
"""How much of the interval's margin is taken off a prediction. With more, the proposals cling to the runs."""
CREDIBLE_SHARE = 1 / 3
"""Near a physical limit, a promise counts up to this share of the way from the best run to the limit."""
HOPE = 0.25
"""So much counts of what a model promises beyond a weaker referee. Were that a fault, as it is before a stronger
one, a search would turn any factor that the referee overlooks to where the model expects less."""
SAMPLED_RUNS = 300


class Caution:
    """`sign` is -1 for a response to maximise, 1 for one to minimise, and otherwise 0."""

    def __init__(
        self, surrogate: Surrogate, sign: int, measured: Floats, referee: Referee | None, limited: bool
    ) -> None:
        """`limited` says whether the user set limits, which the interval must keep."""
        self._limited = limited
        self._limits, self._sign = surrogate.predictor.decoder.limits, sign
        self._surrogate, self._judge = surrogate, _steering(referee.surrogate if referee else surrogate)
        self._hope = HOPE if referee and referee.is_weaker else -1
        # A response levels off before its physical limit, and a model that cannot resolve the bend runs on past it.
        room = np.abs(np.subtract(self._limits, [np.nanmin(measured), np.nanmax(measured)]))
        doubted = np.minimum((1 - CREDIBLE_SHARE) * room, Z_90 * typical_error(surrogate))
        self._credible = self._limits + doubted * [1, -1]

    def __call__(self, x: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """The prediction, the two ends that must keep the limits, and the value to count on."""
        predicted, low, high = self._surrogate.interval(x) if self._limited else [self._surrogate.predict(x)] * 3
        value, its_low, its_high = self._judge.interval(x)
        margin = its_high - value if self._sign > 0 else value - its_low
        worse = self._sign * (predicted - np.clip(value, *self._limits))
        disagreement = np.where(worse > 0, worse, self._hope * worse)
        return predicted, low, high, np.clip(value, *self._credible) + self._sign * (MARGINS * margin + disagreement)


def typical_error(surrogate: Surrogate) -> float:
    """The standard deviation that goes with the model's usual interval, to two digits."""
    x = surrogate.domain.x
    _, low, high = surrogate.interval(x[:: 1 + len(x) // SAMPLED_RUNS])
    return rounded(np.max([np.median(high - low) / (2 * Z_90), 1e-3 * np.ptp(high), 1e-12]), 2)


def _steering(surrogate: Surrogate) -> Surrogate:
    """Without physical limits, which would flatten a slope, and no less sure between a design's levels than on them.

    That uncertainty is real, and stays in the intervals shown. But a search that feared it would only propose levels.
    """
    decoder = replace(surrogate.predictor.decoder, limits=(-math.inf, math.inf))
    intervals = surrogate.intervals.as_on_levels()
    return replace(surrogate, predictor=replace(surrogate.predictor, decoder=decoder), intervals=intervals)
