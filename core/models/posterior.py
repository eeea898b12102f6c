"""A Gaussian process's posterior, for choosing runs and for calibration."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats
from core.models.forms import in_chunks, matern, similarity, squared_distances
from core.models.joint_normal import joint_normal

SEARCH_ROWS = 300
"""The hyperparameters come from at most this many rows, since their search costs the cube of it."""
JITTER = 1e-9
"""As a share of the signal's variance: what keeps the equations solvable when two exact runs coincide."""
ROOT_5 = np.sqrt(5)


@dataclass(frozen=True, kw_only=True)
class Priors:
    """Log-normal: a median, and the standard deviation of the logarithm."""

    length: float | None = None
    """In the unit cube. By default it grows with the root of the number of features, as distances do."""
    length_spread: float = 1.25
    noise: float = 3e-3
    """The noise's variance, as a share of the signal's."""
    noise_spread: float = 3.0
    least_noise: float = 1e-8
    additive_spread: float = 2.0
    """Of the odds that the response is a sum of curves in single features. They are even beforehand."""
    additive: bool = True
    """Without that sum, a prediction is several times as quick."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Posterior:
    """Of the true response, under a Matern 5/2 kernel in all features plus one in each.

    Points are (rows, features), and values are in the unit of `y`.
    """

    x: Floats
    y: Floats
    lengths: Floats
    additive: float
    """The share of the signal that is a sum of curves in single features."""
    level: float
    signal: float
    """The prior's variance."""
    noise: float
    """The variance of a run about the true response."""
    whitening: Floats
    """(runs, runs): the inverse of the lower Cholesky factor of the runs' covariance."""
    weights: Floats
    log_evidence: float
    """Of the fitted `y` in its own unit, priors counted, less a constant. It compares transforms of one `y`."""

    def predict(self, x: Floats) -> tuple[Floats, Floats]:
        """The mean and the variance, (rows) each."""
        prior = self._prior(x, self.x)
        return self.level + prior @ self.weights, self._variance(prior @ self.whitening.T)

    def gradients(self, x: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """The mean and the variance, and then their slopes, (rows, features) each."""
        scales, prior = ROOT_5 / self.lengths, self._prior(x, self.x)
        white = prior @ self.whitening.T
        pulls = np.array([np.broadcast_to(self.weights, prior.shape), -2 * white @ self.whitening])
        joint = (1 - self.additive) * _steepness(np.sqrt(squared_distances(x * scales, self.x * scales)))
        slopes = np.empty((2, *x.shape))
        for feature, gaps in enumerate(_gaps(x * scales, self.x * scales)):
            steepness = joint + self.additive / len(scales) * _steepness(abs(gaps))
            slopes[:, :, feature] = -self.signal * scales[feature] * (pulls * (steepness * gaps)).sum(axis=2)
        return self.level + prior @ self.weights, self._variance(white), slopes[0], slopes[1]

    def covariance(self, a: Floats, b: Floats | None = None) -> Floats:
        """(rows of `a`, rows of `b`), or among the rows of `a`."""
        white = self._white(a)
        return self._prior(a, a if b is None else b) - white @ (white if b is None else self._white(b)).T

    def samples(self, x: Floats, count: int, random: np.random.Generator, noisy: bool = False) -> Floats:
        """(count, rows): joint draws of the true response or, if `noisy`, of new runs."""
        mean, variance = self.predict(x)
        draws = mean + np.sqrt(variance) * joint_normal(self.covariance, x, variance, count, random)
        return draws + np.sqrt(self.noise) * random.standard_normal(draws.shape) if noisy else draws

    def conditioned(self, x: Floats, y: Floats | None = None, exact: bool = False) -> "Posterior":
        """After further runs. Without `y` they are still going: the mean stays, and the variance shrinks."""
        if not len(x):
            return self
        y = self.predict(x)[0] if y is None else y
        noise = JITTER * self.signal + (0 if exact else self.noise)
        corner = _inverse_root(self.covariance(x) + noise * np.eye(len(x)))
        below = -corner @ self._white(x) @ self.whitening
        whitening = np.block([[self.whitening, np.zeros(below.T.shape)], [below, corner]])
        x, y = np.vstack([self.x, x]), np.concatenate([self.y, y])
        return replace(self, x=x, y=y, whitening=whitening, weights=whitening.T @ (whitening @ (y - self.level)))

    def _prior(self, a: Floats, b: Floats) -> Floats:
        return self.signal * _correlation(a, b, self.lengths, self.additive)

    def _white(self, x: Floats) -> Floats:
        return self._prior(x, self.x) @ self.whitening.T

    def _variance(self, white: Floats) -> Floats:
        return np.maximum(self.signal - (white**2).sum(axis=1), 1e-14 * self.signal)


def fit_posterior(
    x: Floats, y: Floats, *, priors: Priors | None = None, start: Posterior | None = None, seed: int = 0
) -> Posterior:
    """For runs `x` (rows, features) in the unit cube, and `y` (rows). An earlier posterior as `start` saves time."""
    x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    spread = float(y.std()) if np.ptp(y) else 1.0
    unit = (y - y.mean()) / spread
    some = np.random.default_rng(seed).permutation(len(y))[:SEARCH_ROWS]
    lengths, additive, noise, cost = _most_probable(x[some], unit[some], priors or Priors(), start)
    whitening = _inverse_root(_correlation(x, x, lengths, additive) + (noise + JITTER) * np.eye(len(y)))
    ones, white = whitening.sum(axis=1), whitening @ unit
    level = ones @ white / (ones @ ones)
    white -= level * ones
    signal = spread**2 * (1 + white @ white) / len(y)
    return Posterior(
        x=x,
        y=y,
        lengths=lengths,
        additive=additive,
        level=float(y.mean() + spread * level),
        signal=float(signal),
        noise=float(noise * signal),
        whitening=whitening / np.sqrt(signal),
        weights=whitening.T @ white * spread / signal,
        log_evidence=-cost * len(y) - (len(y) - 1) * float(np.log(spread)),
    )


def _gaps(a: Floats, b: Floats) -> Iterator[Floats]:
    """For each feature, (rows of `a`, rows of `b`)."""
    return map(np.subtract.outer, a.T, b.T)


def _steepness(distance: Floats) -> Floats:
    """How fast the kernel falls with distance, over that distance."""
    return (1 + distance) * np.exp(-distance) / 3


def _correlation(a: Floats, b: Floats, lengths: Floats, additive: float) -> Floats:
    others = b * (ROOT_5 / lengths)

    def towards(points: Floats) -> Floats:
        total = (1 - additive) * similarity(points, others)
        for gaps in _gaps(points, others) if additive else ():
            total += additive / len(lengths) * matern(abs(gaps))
        return total

    return in_chunks(towards, a * (ROOT_5 / lengths), 4 * len(b))


def _inverse_root(covariance: Floats) -> Floats:
    from scipy.linalg import lapack

    return np.asarray(lapack.dtrtri(np.linalg.cholesky(covariance), lower=True)[0])


def _most_probable(x: Floats, y: Floats, priors: Priors, start: Posterior | None) -> tuple[Floats, float, float, float]:
    """The length scales, the additive share, the noise's share, and the negative log posterior a row."""
    from scipy.optimize import minimize

    from core.models.marginal_likelihood import profile

    rows, features = x.shape
    centre = np.log([priors.length or 0.4 * np.sqrt(features)] * features + [1, priors.noise])
    width = np.array([priors.length_spread] * features + [priors.additive_spread, priors.noise_spread])

    def share(logs: Floats) -> float:
        return float(priors.additive / (1 + np.exp(-logs[-2])))

    def cost(logs: Floats) -> tuple[float, Floats]:
        points, additive, noise = x * ROOT_5 * np.exp(-logs[:-2]), share(logs), np.exp(logs[-1])
        distance = np.sqrt(squared_distances(points, points))
        joint, curves, stretches = matern(distance), np.zeros((rows, rows)), []
        for gaps in map(abs, _gaps(points, points) if additive else ()):
            steepness, squares = _steepness(gaps), gaps * gaps
            curves += steepness * (3 + squares / (1 + gaps))
            stretches.append(squares * steepness)
        change = curves / features - joint
        fit = profile(joint + additive * change + (noise + JITTER) * np.eye(rows), y, least_squares=1)
        pulls = (1 - additive) * fit.slope * _steepness(distance)
        by_lengths = ((pulls.sum(axis=1)[:, None] * points - pulls @ points) * points).sum(axis=0)
        by_lengths += [additive / features / 2 * np.vdot(fit.slope, stretch) for stretch in stretches] or 0
        by_shares = [additive * (1 - additive) * np.vdot(fit.slope, change) / 2, noise * np.trace(fit.slope) / 2]
        surprise = (logs - centre) / width
        return (fit.cost + surprise @ surprise / 2) / rows, (np.append(by_lengths, by_shares) + surprise / width) / rows

    first = centre
    if start:
        first = np.log([*start.lengths, start.additive / (1 - start.additive) or 1, start.noise / start.signal])
    bounds = [(-4.5, 6.0)] * features + [(-12.0, 12.0), (np.log(priors.least_noise), 5.0)]
    best = minimize(cost, first, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxfun": 80, "ftol": 1e-6})
    return np.exp(best.x[:-2]), share(best.x), float(np.exp(best.x[-1])), float(best.fun)
