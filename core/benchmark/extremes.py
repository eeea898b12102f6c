"""A skewed target, whose few extreme runs decide R²: how the model does on the rest."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.benchmark.scores import score

EXTREME_SHARE = 0.1
FEWEST_USUAL_RUNS = 10
Check = tuple[Floats, Floats]
"""Actual values, and predictions by a model that had not seen them. Those may have a row for each repeat."""


@dataclass(frozen=True)
class UsualRange:
    """Nine runs in ten, told by their prediction, since that is all that is known of a run before it is made."""

    limit: float
    extremes_are_high: bool
    r2: float
    """Against the variation within the range, and the lowest of the checks."""
    bound: float
    """What nine errors in ten stay within, inside the range."""
    worst: float
    """The largest error of all."""


def nine_in_ten(errors: Floats) -> float:
    return float(np.quantile(np.abs(errors), 0.9, method="higher"))


def usual_range(checks: Sequence[Check]) -> UsualRange | None:
    """The first check sets the limit. None unless the runs beyond it hold most of that check's squared error."""
    pairs = [(np.broadcast_to(y, predicted.shape).ravel(), predicted.ravel()) for y, predicted in checks]
    actual, predicted = pairs[0]
    sign = 1 if actual.mean() > np.median(actual) else -1
    limit = sign * float(np.quantile(sign * predicted, 1 - EXTREME_SHARE))
    usual = []
    for y, guess in pairs:
        inside = sign * guess <= sign * limit
        usual.append((y[inside], guess[inside]))
    if min(len(y) for y, _ in usual) < FEWEST_USUAL_RUNS:
        return None
    if np.sum((usual[0][1] - usual[0][0]) ** 2) >= np.sum((predicted - actual) ** 2) / 2:
        return None
    return UsualRange(
        limit,
        sign > 0,
        float(np.min([score(y, guess).r2 for y, guess in usual])),
        max(nine_in_ten(guess - y) for y, guess in usual),
        max(float(np.abs(guess - y).max()) for y, guess in pairs),
    )
