"""A Gaussian process with warped inputs and target: exact on small tables, sparse on large ones."""

from dataclasses import replace

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky, solve_triangular

from core.arrays import Floats, Ints
from core.models.forms import KernelSum, Warped, in_chunks
from core.models.intervals import PredictiveDeviation
from core.models.marginal_likelihood import Hyperparameters, inverse_and_log_determinant, most_probable
from core.models.model import Sample, Trial, best_on_path

ROUGH_ROWS = 250
POLISH_ROWS = {"quick": 400, "standard": 700, "thorough": 1500}
MOST_EXACT_ROWS = 2500
SPARSE_CENTRES = {"quick": 600, "standard": 1000, "thorough": 2000}
POSTERIOR_POINTS = 500
ROWS_AT_ONCE = 2000
# Few runs cannot tell noise from a rough response, so this share of the held-out error is always taken for noise.
LEAST_SCATTER = 0.3


def fit_process(sample: Sample) -> Trial:
    low, span = sample.x.min(axis=0), np.ptp(sample.x, axis=0)
    span[span == 0] = 1
    target_low, target_span = float(sample.y.min()), float(np.ptp(sample.y)) or 1.0
    order = np.random.default_rng(sample.seed).permutation(len(sample.y))
    hyper = _search(
        (sample.x[order] - low) / span, (sample.y[order] - target_low) / target_span, POLISH_ROWS[sample.effort]
    )

    kernel = KernelSum("matern", hyper.scales, np.empty((0, len(low))), np.empty(0))
    warps = Warped(kernel, low, span, hyper.strengths[:-1], target_low, target_span, float(hyper.strengths[-1]))
    bent = replace(sample, x=warps.features(sample.x), y=warps.bent_target(sample.y))
    points = bent.x * hyper.scales
    if len(order) <= MOST_EXACT_ROWS:
        fitted, held_out = _exact(bent, replace(kernel, centres=points), hyper.noise)
        signal = np.sqrt(abs(fitted.weights @ (bent.y - fitted.offset)) / len(order))
    else:
        centres = points[order[: SPARSE_CENTRES[sample.effort]]]
        fitted, held_out = _sparse(bent, replace(kernel, centres=centres), hyper.noise)
        signal = bent.error(held_out) / np.sqrt(hyper.noise)
    uncertainty = PredictiveDeviation(
        warps, hyper.scales, points[order[:POSTERIOR_POINTS]], max(float(signal), 1e-9), hyper.noise
    )
    uncertainty = uncertainty.with_scatter(LEAST_SCATTER * bent.error(held_out))
    return Trial(warps.target(held_out), lambda: replace(warps, inner=fitted), uncertainty=uncertainty)


def _search(x: Floats, y: Floats, polish_rows: int) -> Hyperparameters:
    hyper = most_probable(Hyperparameters.initial(x.shape[1]), x[:ROUGH_ROWS], y[:ROUGH_ROWS], steps=60)
    return most_probable(hyper, x[:polish_rows], y[:polish_rows], steps=20) if len(y) > ROUGH_ROWS else hyper


def _exact(sample: Sample, kernel: KernelSum, noise: float) -> tuple[KernelSum, Floats]:
    """With its predictions for the inner folds in closed form. Leaving out single rows would favour it in a blend."""
    covariance = in_chunks(kernel.similarities, sample.x, len(sample.y))
    covariance.flat[:: len(covariance) + 1] += noise
    inverse, _ = inverse_and_log_determinant(covariance)
    pull = inverse.sum(axis=1)
    offset = pull @ sample.y / pull.sum()
    weights = inverse @ (sample.y - offset)
    residuals = np.empty_like(weights)
    for _, rows in sample.folds(5):
        residuals[rows] = np.linalg.solve(inverse[np.ix_(rows, rows)], weights[rows])
    return replace(kernel, weights=weights, offset=float(offset)), sample.y - residuals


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
