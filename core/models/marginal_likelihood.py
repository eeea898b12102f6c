"""The marginal likelihood of a warped Gaussian process (Matern 5/2, and a curve a feature), with its gradient."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import Bounds, minimize

from core.arrays import Floats
from core.levels import few_levels
from core.models.forms import bend, squared_distances

LEAST_STRENGTH = 1e-4
# Standard deviations of the normal priors. Scales and curves have a second one, for what all features share.
SCALE_PRIOR, SHARED_SCALE_PRIOR, CURVE_PRIOR, SHARED_CURVE_PRIOR = 1.3, 1.0, 0.7, 1.5
INPUT_WARP_PRIOR, TARGET_WARP_PRIOR, NOISE_PRIOR = 1.5, 1.0, 3.0
USUAL_LOG_NOISE = -4.0
UNSOLVABLE = 1e3
"""The cost of hyperparameters whose covariance cannot be inverted. It turns the search back."""
FREE_WARP_BY_LEVELS = {3: 0.25, 4: 1.5}
MOST_DISTANCE_BETWEEN_LEVELS = 0.6
# A curve in one feature is a sum of soft steps, with these middles, this steepness and this usual height.
STEP_MIDDLES, STEP_STEEPNESS, STEP_HEIGHT = np.linspace(0, 1, 5), 4.0, 0.15
GENTLE_STEEPNESS = 1.0
"""Where a feature has fewer levels than there are steps, since steep ones would bend it between the levels."""


@dataclass(frozen=True, eq=False)
class Hyperparameters:
    """One vector: log inverse length scales, input warps, the target warp, and the log noise-to-signal variance.

    If the kernel has a curve in each feature, the logarithms of their sizes over their scales follow.
    """

    vector: Floats
    steepness: Floats
    """(features, 1), of the curves' steps."""

    @classmethod
    def initial(cls, x: Floats, curves: bool) -> "Hyperparameters":
        features, gentle = x.shape[1], [0 < len(few_levels(values)) < len(STEP_MIDDLES) for values in x.T]
        scales = np.full(features, np.log(2 / np.sqrt(features)))
        vector = np.r_[scales, np.zeros(features + 1), USUAL_LOG_NOISE, np.zeros(features * curves)]
        return cls(vector, np.where(gentle, GENTLE_STEEPNESS, STEP_STEEPNESS)[:, None])

    @property
    def features(self) -> int:
        return len(self.steepness)

    @property
    def scales(self) -> Floats:
        return np.exp(self.vector[: self.features])

    @property
    def strengths(self) -> Floats:
        """The inputs' warps, then the target's."""
        strengths = self.vector[self.features : 2 * self.features + 1]
        return np.where(abs(strengths) < LEAST_STRENGTH, LEAST_STRENGTH, strengths)

    @property
    def noise(self) -> float:
        return float(np.exp(self.vector[2 * self.features + 1]))

    @property
    def step_heights(self) -> Floats:
        """The standard deviation of each feature's steps. Empty if there are no curves."""
        logs = self.vector[2 * self.features + 2 :]
        return STEP_HEIGHT * np.exp(logs) * self.scales[: len(logs)]

    def steps(self, bent: Floats) -> Floats:
        """(rows, features, steps), from -1 to 1."""
        return np.tanh(self.steepness * (bent[:, :, None] - STEP_MIDDLES))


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


def negative_log_likelihood(
    hyper: Hyperparameters, x: Floats, y: Floats, noise_factors: Floats | float = 1.0
) -> tuple[float, Floats]:
    """And its gradient. `x` and `y` lie between 0 and 1. Each row's noise variance is multiplied by its factor."""
    rows, heights, noises = len(y), hyper.step_heights, hyper.noise * noise_factors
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
    covariance.flat[:: rows + 1] += noises
    if len(heights):
        steps = hyper.steps(bent)
        basis = (steps * heights[:, None]).reshape(rows, -1)
        covariance += basis @ basis.T
    cost, slope, weights, variance = profile(covariance, target)
    # The level is integrated out, and takes one row's share of the warp's Jacobian with it.
    stretch, counted = 1 + np.expm1(target_strength) * y, rows - 1
    log_jacobian = counted * (np.log(np.expm1(target_strength) / target_strength) - np.log(stretch).mean())

    by_noise = (noises * slope.diagonal()).sum() / 2
    by_bent, by_curves, by_scales = np.zeros(x.shape), np.empty(0), np.zeros(hyper.features)
    if len(heights):
        by_steps = (slope @ basis).reshape(steps.shape) * heights[:, None]
        by_scales = by_curves = (by_steps * steps).sum(axis=(0, 2))
        by_bent = hyper.steepness.T * (by_steps * (1 - steps * steps)).sum(axis=2)
    slope *= steepness
    by_points = (slope @ points - slope.sum(axis=1)[:, None] * points) / 3
    by_strengths = ((by_bent + by_points * hyper.scales) * _bend_slope_in_strength(x, bent, strengths)).sum(axis=0)
    by_target_strength = weights @ _bend_slope_in_strength(y, target, target_strength) / variance + counted * (
        1 / np.expm1(-target_strength) + 1 / target_strength + np.exp(target_strength) * (y / stretch).mean()
    )
    by_scales = by_scales + (by_points * points).sum(axis=0)
    return cost - log_jacobian, np.concatenate([by_scales, by_strengths, [by_target_strength, by_noise], by_curves])


def most_probable(
    start: Hyperparameters, x: Floats, y: Floats, steps: int, warped: bool = True, noise_factors: Floats | float = 1.0
) -> Hyperparameters:
    """The posterior's mode."""
    features, curves = start.features, len(start.step_heights)
    counts = [features, features, 1, 1, curves]
    centre = Hyperparameters.initial(x, curves > 0).vector
    prior = np.diag(
        np.repeat([SCALE_PRIOR, INPUT_WARP_PRIOR, TARGET_WARP_PRIOR, NOISE_PRIOR, CURVE_PRIOR], counts) ** 2
    )
    prior[:features, :features] += SHARED_SCALE_PRIOR**2
    prior[2 * features + 2 :, 2 * features + 2 :] += SHARED_CURVE_PRIOR**2
    precision = np.linalg.inv(prior)
    bounds = np.vstack([_bounds(x), np.tile([-8, 6], (curves, 1))])
    bounds[features : 2 * features + 1] *= warped
    # Warps move the likelihood less than scales do; these units even that out for the search.
    unit = np.repeat([1, 1.5, 1, 1.5, 1], counts)

    def posterior(scaled: Floats) -> tuple[float, Floats]:
        try:
            value, gradient = negative_log_likelihood(replace(start, vector=scaled * unit), x, y, noise_factors)
        except np.linalg.LinAlgError:
            return UNSOLVABLE, np.zeros(len(scaled))
        pull = precision @ (scaled * unit - centre)
        return (value + pull @ (scaled * unit - centre) / 2) / len(y), (gradient + pull) * unit / len(y)

    found = minimize(
        posterior,
        start.vector / unit,
        jac=True,
        method="L-BFGS-B",
        bounds=Bounds(*bounds.T / unit),
        options={"maxfun": steps, "maxcor": 20, "ftol": 1e-4, "gtol": 1e-3},
    )
    return replace(start, vector=found.x * unit)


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
