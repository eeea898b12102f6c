"""What is known of a model's errors before any new run: their size, and how they hang together in place and time."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.models.forms import similarity
from core.models.intervals import Z_90
from core.models.surrogate import Surrogate

WILD = 3.0
"""In standard deviations."""
WANDERS = ((0.0, 0.0, 0.93), (1.0, 0.35, 0.03), (1.0, 0.6, 0.03), (0.7, 0.9, 0.01))
"""A share of the noise, the factor by which it fades from run to run, and how likely that is before any is seen."""
OWN_ERRORS = ((1.0, 0.95), (3.0, 0.05))
"""The model's own share of the error's variance is a guess: multiples of it, and how likely each is."""
LEAST_OWN, MOST_OWN = 0.03, 0.9
MISFITS = (0.0, 0.1, 0.2, 0.35, 0.5, 0.7)
"""The shares of the variance that are tried for a model's lack of fit."""
REACH = 8.0
"""Across the whole domain, in the kernel's units. A lack of fit then keeps its sign over about a quarter of it."""
MOST_HELD_OUT = 300


@dataclass(frozen=True, eq=False)
class HeldOut:
    """A model's errors in cross-validation, in the table's order."""

    errors: Floats
    x: Floats | None
    """(runs, inputs). None for a very large table, whose settings a model does not keep."""


def standard_errors(model: Surrogate, x: Floats, y: Floats) -> Floats:
    """(runs,), in the standard deviations that each run's interval implies. `x` is (runs, inputs)."""
    predictor = model.predictor
    value, width = model.intervals.half_widths(predictor, model.domain, x)
    least = np.finfo(np.float32).eps * np.maximum(abs(value), np.finfo(np.float32).eps)
    with np.errstate(all="ignore"):
        errors = Z_90 * (predictor.decoder.inverse(y) - value) / np.maximum(width, least)
    # A result that the model's scale has no place for, such as 0 on a logarithmic one, is as wild as any.
    return np.where(np.isfinite(errors), errors, 2 * WILD * np.sign(y - predictor.decoder(value)))


def covariances(model: Surrogate, held_out: HeldOut, x: Floats) -> list[tuple[float, Floats]]:
    """Those (runs, runs) that `standard_errors` at `x` may have if nothing drifts, each with its log weight."""
    fitted, errors = len(held_out.errors), held_out.errors[-MOST_HELD_OUT:]
    errors = np.clip((errors - errors.mean()) / (errors.std() or 1), -WILD, WILD)
    own, alike = _own_error(model, held_out, errors, x)
    found = []
    for share, memory, chance in WANDERS:
        credit = np.log(chance) + _log_likelihood(errors, _in_time(len(errors), share, memory))
        # The model's level is no surer than the mean of its runs.
        level = (1 + 2 * share * memory / (1 - memory)) / fitted
        for multiple, weight in OWN_ERRORS:
            part = np.clip(multiple * own, LEAST_OWN, MOST_OWN)
            shared, noise = np.sqrt(np.outer(part, part)) * alike, np.sqrt(np.outer(1 - part, 1 - part))
            covariance = shared + noise * _in_time(len(x), share, memory) + max(level - shared.mean(), level / 2)
            found.append((float(credit + np.log(weight)), covariance))
    return found


def _own_error(model: Surrogate, held_out: HeldOut, errors: Floats, x: Floats) -> tuple[Floats, Floats]:
    """Its share of the variance (runs,), and its correlation (runs, runs)."""
    intervals, domain = model.intervals, model.domain
    if process := intervals.uncertainty:
        features = model.predictor.encoder(x)
        widths = intervals.half_widths(model.predictor, domain, x)[1]
        noise = intervals.noise_widths(model.predictor, x) / np.maximum(widths, 1e-300)
        return 1 - noise**2, _correlation(process.covariance(features, features))

    def kernel(a: Floats, b: Floats) -> Floats:
        scale = REACH / np.sqrt(x.shape[1])
        return similarity(domain.unit(a) * scale, domain.unit(b) * scale)

    if held_out.x is None:
        misfit = 1 - intervals.noise_share
    else:
        among = kernel(held_out.x[-len(errors) :], held_out.x[-len(errors) :])
        fits = np.array([_log_likelihood(errors, each * among + (1 - each) * np.eye(len(among))) for each in MISFITS])
        misfit = float(np.average(MISFITS, weights=np.exp(fits - fits.max())))
    # A model's errors average out over its own runs.
    runs = domain.x[np.linspace(0, len(domain.x) - 1, min(len(domain.x), MOST_HELD_OUT)).astype(int)]
    with_mean = kernel(x, runs).mean(axis=1)
    alike = kernel(x, x) - np.outer(with_mean, with_mean) / kernel(runs, runs).mean()
    return np.full(len(x), misfit + (x.shape[1] + 1) / len(held_out.errors)), _correlation(alike)


def _correlation(covariance: Floats) -> Floats:
    covariance = covariance + 1e-6 * np.eye(len(covariance))
    return covariance / np.sqrt(np.outer(np.diag(covariance), np.diag(covariance)))


def _in_time(count: int, share: float, memory: float) -> Floats:
    lags = np.abs(np.arange(count)[:, None] - np.arange(count))
    return np.where(lags, (share * memory ** np.arange(count))[lags], 1)


def _log_likelihood(errors: Floats, correlation: Floats) -> float:
    """Whatever their mean and spread."""
    from scipy.linalg import solve_triangular

    if not errors.any():
        return 0.0
    root = np.linalg.cholesky(correlation + 1)
    white = solve_triangular(root, errors, lower=True)
    return float(-np.log(np.diag(root)).sum() - len(errors) / 2 * np.log(white @ white))
