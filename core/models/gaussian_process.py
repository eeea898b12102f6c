"""Gaussian processes with warped inputs and target: several averaged on small tables, a sparse one on large ones."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky, solve_triangular

from core.arrays import Floats, Ints
from core.models.forms import Blend, Form, KernelSum, Network, Warped, in_chunks
from core.models.intervals import PredictiveDeviation
from core.models.marginal_likelihood import (
    STEP_MIDDLES,
    Hyperparameters,
    inverse_and_log_determinant,
    most_probable,
)
from core.models.model import Sample, Trial, best_on_path
from core.models.sparse_quadratic import EVEN_ROWS_A_FEATURE, fit_sparse_quadratic

MOST_AVERAGED_ROWS = 160
"""More rows than this tell the hyperparameters well enough for one process."""
MOST_CURVES = 40
ROUGH_ROWS = 250
POLISH_ROWS = {"quick": 400, "standard": 700, "thorough": 1500}
MOST_EXACT_ROWS = 2500
SPARSE_CENTRES = {"quick": 600, "standard": 1000, "thorough": 2000}
POSTERIOR_POINTS = 500
ROWS_AT_ONCE = 2000
# Few runs cannot tell noise from a rough response, so this share of the held-out error is always taken for noise.
LEAST_SCATTER = 0.3
TAIL_FREEDOM = 4
"""Of the Student's t noise that keeps a stray run from bending the fit."""
ROWS_A_VOTE = 8
"""Held-out errors flatter, and are not independent, so this many count as one in weighing the members."""
LEAST_WEIGHT = 0.03


@dataclass(frozen=True, eq=False)
class Member:
    form: Warped
    held_out: Floats
    uncertainty: PredictiveDeviation


def fit_process(sample: Sample) -> Trial:
    rows, features = sample.x.shape
    if rows > MOST_AVERAGED_ROWS:
        only = fit_member(sample, curves=features <= MOST_CURVES and rows <= MOST_EXACT_ROWS)
        return Trial(only.held_out, lambda: only.form, uncertainty=only.uncertainty)

    first = fit_member(sample, heavy_tails=True)
    members = [first, fit_member(sample, warped=False)]
    members += [fit_member(sample, curves=True)] if features <= MOST_CURVES else []
    quadratic, left_out = fit_sparse_quadratic(first.form.features(sample.x), first.form.bent_target(sample.y))
    members.append(Member(replace(first.form, inner=quadratic), first.form.target(left_out), first.uncertainty))

    logs = -rows / ROWS_A_VOTE * np.log([sample.error(member.held_out) + 1e-12 for member in members])
    crowding = EVEN_ROWS_A_FEATURE * features / rows
    # With many features a row, a process fits its hyperparameters to the noise, and its held-out errors do not show it.
    logs[-1] += 2 * (np.log(crowding) + max(crowding - 1, 0))
    weights = np.exp(logs - logs.max())
    weights[weights < LEAST_WEIGHT * weights.sum()] = 0
    weights /= weights.sum()
    held_out = weights @ np.array([member.held_out for member in members])
    forms = tuple(member.form for member, weight in zip(members, weights, strict=True) if weight)
    mean = Blend(forms, weights[weights > 0])
    # The first process may pass through the runs although the mean does not.
    misses = first.form.bent_target(mean(sample.x)) - first.form.bent_target(sample.y)
    return Trial(held_out, lambda: mean, uncertainty=first.uncertainty.with_scatter(float(misses.std())))


def fit_member(sample: Sample, *, warped: bool = True, curves: bool = False, heavy_tails: bool = False) -> Member:
    """One process. With `curves`, its kernel also has a curve in each single feature."""
    low, span = sample.x.min(axis=0), np.ptp(sample.x, axis=0)
    span[span == 0] = 1
    target_low, target_span = float(sample.y.min()), float(np.ptp(sample.y)) or 1.0
    x, y = (sample.x - low) / span, (sample.y - target_low) / target_span
    order = np.random.default_rng(sample.seed).permutation(len(y))
    rough, polish = order[:ROUGH_ROWS], order[: POLISH_ROWS[sample.effort]]
    hyper = most_probable(Hyperparameters.initial(x[rough], curves), x[rough], y[rough], 60, warped)
    if len(y) > ROUGH_ROWS:
        hyper = most_probable(hyper, x[polish], y[polish], 20, warped)

    def bent_by(hyper: Hyperparameters) -> tuple[KernelSum, Warped, Sample]:
        kernel = KernelSum("matern", hyper.scales, np.empty((0, len(low))), np.empty(0))
        warps = Warped(
            inner=kernel,
            low=low,
            span=span,
            strengths=hyper.strengths[:-1],
            target_low=target_low,
            target_span=target_span,
            target_strength=float(hyper.strengths[-1]),
        )
        bent = replace(sample, x=warps.features(sample.x), y=warps.bent_target(sample.y))
        return replace(kernel, centres=bent.x * hyper.scales), warps, bent

    kernel, warps, bent = bent_by(hyper)
    factors: Floats = np.ones(len(y))
    if heavy_tails:
        factors = _noise_factors(kernel.similarities(bent.x), bent.y, hyper.noise)
        hyper = most_probable(hyper, x, y, 15, warped, factors)
        kernel, warps, bent = bent_by(hyper)
    if len(y) <= MOST_EXACT_ROWS:
        fitted, held_out, signal = _exact(bent, kernel, hyper, factors)
    else:
        centres = kernel.centres[order[: SPARSE_CENTRES[sample.effort]]]
        fitted, held_out = _sparse(bent, replace(kernel, centres=centres), hyper.noise)
        signal = bent.error(held_out) / np.sqrt(hyper.noise)
    points, noise = kernel.centres[order[:POSTERIOR_POINTS]], hyper.noise * float(factors.mean())
    uncertainty = PredictiveDeviation(warps, hyper.scales, points, max(float(signal), 1e-9), noise)
    uncertainty = uncertainty.with_scatter(LEAST_SCATTER * bent.error(held_out))
    return Member(replace(warps, inner=fitted), warps.target(held_out), uncertainty)


def _solved(covariance: Floats, y: Floats) -> tuple[Floats, Floats, float]:
    """The inverse, the weights and the level. Overwrites `covariance`."""
    inverse, _ = inverse_and_log_determinant(covariance)
    pull = inverse.sum(axis=1)
    level = float(pull @ y / pull.sum())
    return inverse, inverse @ (y - level), level


def _noise_factors(similarities: Floats, y: Floats, noise: float) -> Floats:
    """For each row, its noise variance over the usual one: expectation-maximisation for Student's t."""
    factors = np.ones(len(y))
    for _ in range(5):
        noises = noise * factors
        inverse, weights, level = _solved(similarities + np.diag(noises), y)
        variance = max(float(weights @ (y - level)) / len(y), 1e-14)
        squares = (noises * weights) ** 2 / variance + np.maximum(noises - noises**2 * inverse.diagonal(), 0)
        factors = (TAIL_FREEDOM + squares / noise) / (TAIL_FREEDOM + 1)
    return factors


def _exact(sample: Sample, kernel: KernelSum, hyper: Hyperparameters, factors: Floats) -> tuple[Form, Floats, float]:
    """The form, its predictions for the inner folds in closed form, and the signal's standard deviation.

    Leaving out single rows would favour it in a blend.
    """
    rows, heights = len(sample.y), np.repeat(hyper.step_heights, len(STEP_MIDDLES))
    covariance = in_chunks(kernel.similarities, sample.x, rows)
    covariance.flat[:: rows + 1] += hyper.noise * factors
    if len(heights):
        basis = hyper.steps(sample.x).reshape(rows, -1) * heights
        covariance += basis @ basis.T
    inverse, weights, level = _solved(covariance, sample.y)
    residuals = np.empty_like(weights)
    for _, held in sample.folds(5):
        residuals[held] = np.linalg.solve(inverse[np.ix_(held, held)], weights[held])
    form: Form = replace(kernel, weights=weights, offset=level)
    if len(heights):
        form = Blend((form, _curves(hyper, weights @ basis * heights)), np.ones(2))
    return form, sample.y - residuals, float(np.sqrt(abs(weights @ (sample.y - level)) / rows))


def _curves(hyper: Hyperparameters, heights: Floats) -> Network:
    """A soft step is a network's unit that sees one feature."""
    first = np.repeat(np.diag(hyper.steepness[:, 0]), len(STEP_MIDDLES), axis=1)
    return Network((first, heights[:, None]), (-(hyper.steepness * STEP_MIDDLES).ravel(), np.zeros(1)))


def _sparse(sample: Sample, kernel: KernelSum, noise: float) -> tuple[KernelSum, Floats]:
    """Subset of regressors: every row is fitted, through kernels on a sample of them."""
    count, offset = len(kernel.centres), float(sample.y.mean())
    root = cholesky(kernel.similarities(kernel.centres / kernel.scales) + 1e-8 * np.eye(count), lower=True)
    noises = noise * np.array([0.1, 1, 10, 100])

    def sums(rows: Ints) -> tuple[Floats, Floats]:
        gram, moment = np.zeros((count, count)), np.zeros(count)
        for part in np.array_split(rows, len(rows) // ROWS_AT_ONCE + 1):
            similar = in_chunks(kernel.similarities, sample.x[part], count)
            basis = solve_triangular(root, similar.T, lower=True, check_finite=False, overwrite_b=True)
            gram += basis @ basis.T
            moment += basis @ (sample.y[part] - offset)
        return gram, moment

    def solve(gram: Floats, moment: Floats, noise: float) -> Floats:
        return solve_triangular(root.T, cho_solve(cho_factor(gram + noise * np.eye(count)), moment))

    train, held = sample.folds(5)[0]
    gram, moment = sums(train)
    weights = np.column_stack([solve(gram, moment, noise) for noise in noises])
    predictions = offset + in_chunks(lambda x: kernel.similarities(x) @ weights, sample.x[held], count)
    best, held_out = best_on_path(sample, [(train, held)], lambda *_: predictions)
    held_gram, held_moment = sums(held)
    return replace(kernel, weights=solve(gram + held_gram, moment + held_moment, noises[best]), offset=offset), held_out
