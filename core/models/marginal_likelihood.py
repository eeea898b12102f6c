"""The marginal likelihood of a warped Gaussian process (Matern 5/2), with its analytic gradient."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize

from core.arrays import Floats
from core.levels import few_levels
from core.models.forms import bend, squared_distances

LEAST_STRENGTH = 1e-4
# Standard deviations of the normal priors.
SCALE_PRIOR, INPUT_WARP_PRIOR, TARGET_WARP_PRIOR, NOISE_PRIOR = 2.0, 1.5, 1.0, 4.0
FREE_WARP_BY_LEVELS = {3: 0.25, 4: 1.5}
MOST_DISTANCE_BETWEEN_LEVELS = 0.6


@dataclass(frozen=True, eq=False)
class Hyperparameters:
    """One vector: log inverse length scales, input warps, the target warp, and the log noise-to-signal variance."""

    vector: Floats

    @classmethod
    def initial(cls, features: int) -> "Hyperparameters":
        return cls(np.concatenate([np.full(features, np.log(2 / np.sqrt(features))), np.zeros(features + 1), [-5.0]]))

    @property
    def features(self) -> int:
        return len(self.vector) // 2 - 1

    @property
    def scales(self) -> Floats:
        return np.exp(self.vector[: self.features])

    @property
    def strengths(self) -> Floats:
        """The inputs' warps, then the target's."""
        strengths = self.vector[self.features : -1]
        return np.where(abs(strengths) < LEAST_STRENGTH, LEAST_STRENGTH, strengths)

    @property
    def noise(self) -> float:
        return float(np.exp(self.vector[-1]))


def inverse_and_log_determinant(covariance: Floats) -> tuple[Floats, float]:
    """Overwrites `covariance`."""
    factor, failed = lapack.dpotrf(covariance.T, lower=True, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("the covariance is not positive definite")
    log_determinant = 2 * np.log(factor.diagonal()).sum()
    half, _ = lapack.dpotri(factor, lower=True, overwrite_c=True)
    inverse = half + half.T
    inverse.flat[:: len(inverse) + 1] /= 2
    return inverse.T, log_determinant


class Profile(NamedTuple):
    """A process's fit to its runs, with its level integrated out and its signal's variance at the best value."""

    cost: float
    """The negative log likelihood, less a constant."""
    slope: Floats
    """(rows, rows): twice the cost's derivative in each covariance."""
    weights: Floats
    variance: float


def profile(covariance: Floats, y: Floats, least_squares: float = 1e-14) -> Profile:
    """Overwrites `covariance`. `least_squares` is added to the sum of squares, so that no fit is taken for perfect."""
    inverse, log_determinant = inverse_and_log_determinant(covariance)
    pull, freedom = inverse.sum(axis=1), max(len(y) - 1, 1)
    centred = y - pull @ y / pull.sum()
    weights = inverse @ centred
    variance = (abs(weights @ centred) + least_squares) / freedom
    both = np.array([weights / np.sqrt(variance), pull / np.sqrt(pull.sum())])
    inverse -= both.T @ both
    cost = (freedom * np.log(variance) + log_determinant + np.log(pull.sum())) / 2
    return Profile(cost, inverse, weights, variance)


def _bend_slope_in_strength(unit: Floats, bent: Floats, strength: Floats) -> Floats:
    return (np.exp(strength) * unit / (1 + np.expm1(strength) * unit) - bent) / strength


def negative_log_likelihood(vector: Floats, x: Floats, y: Floats) -> tuple[float, Floats]:
    """And its gradient. `x` and `y` lie between 0 and 1. The mean and the signal variance take their best values."""
    hyper, rows = Hyperparameters(vector), len(y)
    strengths, target_strength = hyper.strengths[:-1], hyper.strengths[-1]
    bent, target = bend(x, strengths), bend(y, target_strength)
    points = bent * hyper.scales

    squares = squared_distances(points, points)
    distance = np.sqrt(squares)
    decay = np.exp(-distance)
    steepness = np.multiply(distance + 1, decay, out=distance)
    squares *= decay
    squares /= 3
    covariance = np.add(squares, steepness, out=squares)
    covariance.flat[:: rows + 1] += hyper.noise
    inverse, log_determinant = inverse_and_log_determinant(covariance)

    pull = inverse.sum(axis=1)
    centred = target - pull @ target / pull.sum()
    weights = inverse @ centred
    variance = max(weights @ centred / rows, 1e-14)
    stretch = 1 + np.expm1(target_strength) * y
    log_jacobian = rows * np.log(np.expm1(target_strength) / target_strength) - np.log(stretch).sum()
    value = 0.5 * (rows * np.log(variance) + log_determinant) - log_jacobian

    inverse -= np.outer(weights / variance, weights)
    by_noise = 0.5 * hyper.noise * np.trace(inverse)
    inverse *= steepness
    by_points = (inverse @ points - inverse.sum(axis=1)[:, None] * points) / 3
    by_strengths = (by_points * _bend_slope_in_strength(x, bent, strengths)).sum(axis=0) * hyper.scales
    by_target_strength = (
        weights @ _bend_slope_in_strength(y, target, target_strength) / variance
        - rows * (-1 / np.expm1(-target_strength) - 1 / target_strength)
        + np.exp(target_strength) * (y / stretch).sum()
    )
    return value, np.concatenate([(by_points * points).sum(axis=0), by_strengths, [by_target_strength, by_noise]])


def most_probable(start: Hyperparameters, x: Floats, y: Floats, steps: int) -> Hyperparameters:
    """The posterior's mode."""
    counts = [start.features, start.features, 1, 1]
    centre = Hyperparameters.initial(start.features).vector
    width = np.repeat([SCALE_PRIOR, INPUT_WARP_PRIOR, TARGET_WARP_PRIOR, NOISE_PRIOR], counts)
    # Warps move the likelihood less than scales do; these units even that out for the search.
    unit = np.repeat([1, 2.5, 1, 1], counts)

    def posterior(scaled: Floats) -> tuple[float, Floats]:
        value, gradient = negative_log_likelihood(scaled * unit, x, y)
        deviation = (scaled * unit - centre) / width
        return (value + deviation @ deviation / 2) / len(y), (gradient + deviation / width) * unit / len(y)

    found = minimize(
        posterior,
        start.vector / unit,
        jac=True,
        method="L-BFGS-B",
        bounds=_bounds(x) / unit[:, None],
        options={"maxfun": steps, "maxcor": 20, "ftol": 1e-4, "gtol": 1e-3},
    )
    return Hyperparameters(found.x * unit)


def _bounds(x: Floats) -> Floats:
    """(hyperparameters, 2).

    Three or four levels fit any warp and any short length scale, and those decide what happens between the levels.
    So such an input stays smooth, and is warped little more than would space its levels evenly.
    """
    scales, warps = np.tile([-6, 4.5], (x.shape[1], 1)), np.tile([-7.0, 7.0], (x.shape[1], 1))
    for feature, levels in enumerate(map(few_levels, x.T)):
        if free := FREE_WARP_BY_LEVELS.get(len(levels)):
            middle = np.median(levels)
            evening = np.clip(2 * np.log((1 - middle) / middle), -7, 7)
            scales[feature, 1] = np.log(MOST_DISTANCE_BETWEEN_LEVELS * (len(levels) - 1))
            warps[feature] = min(evening, 0) - free, max(evening, 0) + free
    return np.vstack([scales, warps, [-6, 6], [-17, 5]])
