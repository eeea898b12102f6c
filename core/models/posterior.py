"""A Gaussian process's posterior, for choosing runs and for calibration."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats
from core.models.forms import matern, squared_distances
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


@dataclass(frozen=True, eq=False, kw_only=True)
class Posterior:
    """Of the true response, under a Matern 5/2 kernel. Points are (rows, features), and values in the unit of `y`."""

    x: Floats
    y: Floats
    lengths: Floats
    level: float
    signal: float
    """The prior's variance."""
    noise: float
    """The variance of a run about the true response."""
    whitening: Floats
    """(runs, runs): the inverse of the lower Cholesky factor of the runs' covariance."""
    weights: Floats

    def predict(self, x: Floats) -> tuple[Floats, Floats]:
        """The mean and the variance, (rows) each."""
        prior = self._prior(x, self.x)
        return self.level + prior @ self.weights, self._variance(prior @ self.whitening.T)

    def gradients(self, x: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """The mean and the variance, and then their slopes, (rows, features) each."""
        scales = ROOT_5 / self.lengths
        distance = np.sqrt(squared_distances(x * scales, self.x * scales))
        decay = self.signal * np.exp(-distance)
        prior, steepness = (1 + distance * (1 + distance / 3)) * decay, (1 + distance) * decay / 3
        white = prior @ self.whitening.T

        def slope(weights: Floats) -> Floats:
            pulls = steepness * weights
            return (pulls @ self.x - pulls.sum(axis=1)[:, None] * x) * scales**2

        mean = self.level + prior @ self.weights
        return mean, self._variance(white), slope(self.weights), -2 * slope(white @ self.whitening)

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
        return self.signal * _correlation(a, b, self.lengths)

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
    lengths, noise = _most_probable(x[some], unit[some], priors or Priors(), start)
    whitening = _inverse_root(_correlation(x, x, lengths) + (noise + JITTER) * np.eye(len(y)))
    ones, white = whitening.sum(axis=1), whitening @ unit
    level = ones @ white / (ones @ ones)
    white -= level * ones
    signal = spread**2 * (1 + white @ white) / len(y)
    return Posterior(
        x=x,
        y=y,
        lengths=lengths,
        level=float(y.mean() + spread * level),
        signal=float(signal),
        noise=float(noise * signal),
        whitening=whitening / np.sqrt(signal),
        weights=whitening.T @ white * spread / signal,
    )


def _correlation(a: Floats, b: Floats, lengths: Floats) -> Floats:
    return matern(np.sqrt(squared_distances(a * (ROOT_5 / lengths), b * (ROOT_5 / lengths))))


def _inverse_root(covariance: Floats) -> Floats:
    from scipy.linalg import lapack

    return np.asarray(lapack.dtrtri(np.linalg.cholesky(covariance), lower=True)[0])


def _most_probable(x: Floats, y: Floats, priors: Priors, start: Posterior | None) -> tuple[Floats, float]:
    """The length scales, and the noise's share."""
    from scipy.optimize import minimize

    from core.models.marginal_likelihood import inverse_and_log_determinant

    rows, features = x.shape
    centre = np.log([priors.length or 0.4 * np.sqrt(features)] * features + [priors.noise])
    width = np.array([priors.length_spread] * features + [priors.noise_spread])

    def cost(logs: Floats) -> tuple[float, Floats]:
        points, noise = x * ROOT_5 * np.exp(-logs[:-1]), np.exp(logs[-1])
        distance = np.sqrt(squared_distances(points, points))
        inverse, log_determinant = inverse_and_log_determinant(matern(distance) + (noise + JITTER) * np.eye(rows))
        pull = inverse.sum(axis=1)
        weights = inverse @ y - pull * (pull @ y) / pull.sum()
        signal = (1 + weights @ y) / rows
        inverse -= np.outer(weights / signal, weights)
        by_noise = noise * np.trace(inverse) / 2
        inverse *= (1 + distance) * np.exp(-distance) / 3
        by_lengths = ((inverse.sum(axis=1)[:, None] * points - inverse @ points) * points).sum(axis=0)
        surprise = (logs - centre) / width
        value = (rows * np.log(signal) + log_determinant + surprise @ surprise) / 2
        return value / rows, (np.append(by_lengths, by_noise) + surprise / width) / rows

    first = np.log([*start.lengths, start.noise / start.signal]) if start else centre
    bounds = [(-4.5, 6.0)] * features + [(np.log(priors.least_noise), 5.0)]
    logs = minimize(cost, first, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxfun": 80, "ftol": 1e-6}).x
    return np.exp(logs[:-1]), float(np.exp(logs[-1]))
