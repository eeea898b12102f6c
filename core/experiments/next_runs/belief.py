"""What the runs say of one response: a posterior, on the scale that suits the response best."""

import math
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats
from core.models.posterior import Posterior, Priors, fit_posterior

LENGTH, LENGTH_SPREAD = 0.4, 0.6
"""Length scales over the root of the number of factors. A looser prior writes factors off after a dozen runs."""
WARP_STEP, MOST_WARP_STEPS, WARP_PRIOR = 1.5, 4, 2.0
WARP_RUNS = 100
"""So many runs settle the warp, which takes several fits."""


@dataclass(frozen=True)
class Warp:
    """A shifted logarithm that takes the results to between 0 and 1, and runs on straight beyond them.

    Without it, a few very poor runs would set the scale, and the differences among good ones would pass for nothing.
    """

    low: float
    span: float
    strength: float = 0.0

    def __call__(self, y: Floats | float) -> Floats:
        unit = (np.asarray(y) - self.low) / self.span
        if not self.strength:
            return unit
        inside = np.clip(unit, 0, 1)
        return np.log1p(math.expm1(self.strength) * inside) / self.strength + (unit - inside) * self._slope(inside)

    def inverse(self, warped: Floats) -> Floats:
        if not self.strength:
            return self.low + self.span * warped
        inside = np.clip(warped, 0, 1)
        unit = np.expm1(self.strength * inside) / math.expm1(self.strength)
        return self.low + self.span * (unit + (warped - inside) / self._slope(unit))

    def log_stretch(self, y: Floats) -> float:
        """What makes the evidence for one strength comparable with that for another."""
        return float(np.log(self._slope((y - self.low) / self.span)).sum()) if self.strength else 0.0

    def _slope(self, unit: Floats) -> Floats:
        growth = math.expm1(self.strength)
        return growth / self.strength / (1 + growth * unit)


@dataclass(frozen=True, eq=False)
class Belief:
    """Its points are (points, features), as `Situation.features` gives them."""

    posterior: Posterior
    warp: Warp

    def predict(self, points: Floats) -> tuple[Floats, Floats]:
        """The mean and the standard deviation of the true response, on the warped scale."""
        mean, variance = self.posterior.predict(points)
        return mean, np.sqrt(variance)

    def expected(self, points: Floats) -> Floats:
        """The median, in the user's unit."""
        return self.warp.inverse(self.posterior.predict(points)[0])

    def knowing(self, points: Floats, exact: bool = True) -> "Belief":
        """As if runs there had come out as expected."""
        return replace(self, posterior=self.posterior.conditioned(points, exact=exact))

    def around(self, value: float, warped: float) -> float:
        """A distance on the warped scale, in the user's unit near this value."""
        return float(np.ptp(self.warp.inverse(self.warp(value) + np.array([-warped, warped])))) / 2

    def typical_error(self) -> float:
        """Of a run that is left out, in the user's unit."""
        posterior = self.posterior
        left_out = posterior.y - posterior.weights / (posterior.whitening**2).sum(axis=0)
        return float(np.sqrt(np.mean((self.warp.inverse(left_out) - self.warp.inverse(posterior.y)) ** 2)))


def fit_belief(points: Floats, y: Floats, factors: int) -> Belief:
    """`y` must vary. The warp grows in steps, either way, for as long as the results become more probable."""
    priors = Priors(length=LENGTH * math.sqrt(factors), length_spread=LENGTH_SPREAD)
    some = np.random.default_rng(0).permutation(len(y))[:WARP_RUNS]

    def fitted(warp: Warp, start: Posterior | None) -> tuple[float, Belief]:
        posterior = fit_posterior(points[some], warp(y[some]), priors=priors, start=start)
        evidence = posterior.log_evidence + warp.log_stretch(y[some]) - (warp.strength / WARP_PRIOR) ** 2 / 2
        return evidence, Belief(posterior, warp)

    most, best = fitted(Warp(float(y.min()), float(np.ptp(y))), None)
    skew = 1 if y.mean() > np.median(y) else -1
    for direction in (skew, -skew):
        for steps in range(1, MOST_WARP_STEPS + 1):
            evidence, belief = fitted(replace(best.warp, strength=direction * steps * WARP_STEP), best.posterior)
            if evidence <= most:
                break
            most, best = evidence, belief
        if best.warp.strength:
            break
    if len(y) > WARP_RUNS:
        return Belief(fit_posterior(points, best.warp(y), priors=priors, start=best.posterior), best.warp)
    return best
