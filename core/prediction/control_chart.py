"""Whether a model's errors on new runs have shifted by more than the model's own error explains.

Runs at like settings share the model's error, and runs that follow each other may share their noise, so a plain sum of
errors alarms too often. This weighs a step from each run on against no step (Shiryaev and Roberts' statistic), and
averages over the spread and over several ways in which errors hang together, by how well each fits the errors so far.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from core.arrays import Bools, Floats
from core.prediction.known_error import WILD

LIMIT = 1400.0
"""Of the odds summed over the starts. Set on invented plants, for under 5% of false alarms in `HORIZON` runs."""
HORIZON = 100
"""Later the limit rises, so that a steady process is not bound to raise an alarm some day."""
USUAL_SHIFT, LEAST_SHIFT = 1.1, 0.4
"""In standard deviations of the error. In a long series, a small shift can be certain and yet not matter."""
FIRST_START = 100.0
"""The time between the fit and the first new run counts as so many runs in which a step could have come."""
NEIGHBOURS = 5
"""An error counts for at most `WILD` from the median of so many, up to itself: a typo is no drift."""
RUNS_A_FREEDOM = 4
"""An interval's width is a cautious quantile, which says as much of the spread as a quarter as many runs would."""
MISS_SHARE, TOO_MANY_MISSES, MISS_CHANCE = 0.1, 0.3, 0.001
LATEST = 20


@dataclass(frozen=True, eq=False)
class Signal:
    levels: Floats
    """(runs,): the evidence of a step up or down, as it stood at each run. The control limits are -1 and 1."""
    since: int | None = None
    """The run at which the step most likely began. None without an alarm."""
    flagged: int = 0
    """The run that raised the alarm."""
    clearest: int = 0
    """The run at which the evidence was strongest."""


def find_step(
    errors: Floats, covariances: Sequence[tuple[float, Floats]], fitted_runs: int, in_order: bool = True
) -> Signal:
    """From `known_error`'s `standard_errors` and `covariances`.

    Each level rests on the runs up to it alone. Runs in no known order are judged only as a whole.
    """
    count, runs = len(errors), np.arange(1, len(errors) + 1)
    usual = np.median(sliding_window_view(np.append(np.zeros(NEIGHBOURS - 1), errors), NEIGHBOURS), axis=1)
    errors, cut = np.clip(errors, usual - WILD, usual + WILD), np.sign(errors - usual) * (abs(errors - usual) > WILD)
    # These are logarithms of likelihoods: by run without a step, and by run and start with a step up or down.
    steady, stepped = np.full(count, -np.inf), np.full((2, count, count), -np.inf)
    for credit, covariance in covariances:
        without, odds, shifts = _weigh_steps(errors, covariance, fitted_runs / RUNS_A_FREEDOM)
        without += credit
        steady = np.logaddexp(steady, without)
        for side, counts in zip(stepped, (shifts > LEAST_SHIFT, shifts < -LEAST_SHIFT), strict=True):
            np.logaddexp(side, without[:, None] + odds, out=side, where=counts)
    stepped[:, :, 0] += np.log(FIRST_START)
    if not in_order:
        stepped[:, :-1], stepped[:, :, 1:] = -np.inf, -np.inf
    up, down = np.logaddexp.reduce(stepped, axis=2) - steady
    evidence = np.logaddexp(0, np.maximum(up, down))
    levels = np.where(up > down, 1, -1) * evidence / np.log(LIMIT * np.maximum(runs / HORIZON, 1) ** 2)
    if abs(levels).max() <= 1:
        return Signal(levels)
    clearest = int(np.where(abs(levels) > 1, evidence, 0).argmax())
    since = int(stepped[:, clearest].max(axis=0).argmax())
    # The first runs of a large step were taken for typos.
    while since and cut[since - 1] == np.sign(levels[clearest]):
        since -= 1
    return Signal(levels, since, since + int(np.argmax(abs(levels[since:]) > 1)), clearest)


def _weigh_steps(errors: Floats, covariance: Floats, freedom: float) -> tuple[Floats, Floats, Floats]:
    """The log likelihood of no step (runs,), and for (runs, starts) a step's log odds and its size in deviations.

    The variance has an inverse gamma prior with `freedom`, and the step Johnson and Rossell's moment prior.
    """
    from scipy.linalg import solve_triangular

    root, degrees = np.linalg.cholesky(covariance), freedom + np.arange(1, len(errors) + 1)
    white = solve_triangular(root, errors, lower=True)
    steps = solve_triangular(root, np.tri(len(errors)), lower=True)
    squares = freedom + np.cumsum(white**2)
    weights, seen = np.cumsum(steps**2, axis=0), np.cumsum(steps * white[:, None], axis=0)
    prior = 2 / USUAL_SHIFT**2
    explained = seen**2 / (weights + prior)
    left = squares[:, None] - explained
    odds = degrees[:, None] / 2 * np.log(squares[:, None] / left) - 1.5 * np.log1p(weights / prior)
    odds += np.log1p(explained * degrees[:, None] / left)
    without = -np.cumsum(np.log(np.diag(root))) - degrees / 2 * np.log(squares)
    return without, odds, seen / np.maximum(weights, 1e-300) / np.sqrt(left / degrees[:, None])


def misses_too_often(missed: Bools, fitted_runs: int) -> bool:
    """Over all runs or the latest. Intervals that were set from few runs hold nine in ten only roughly."""
    from scipy.special import betaln, gammaln

    inside, outside = (1 - MISS_SHARE) * (fitted_runs + 1), MISS_SHARE * (fitted_runs + 1)
    for some in (missed, missed[-LATEST:]):
        n, k = len(some), np.arange(some.sum(), len(some) + 1)
        ways = gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)
        chance = np.exp(ways + betaln(k + outside, n - k + inside) - betaln(outside, inside)).sum()
        if some.sum() > TOO_MANY_MISSES * n and chance < MISS_CHANCE:
            return True
    return False
