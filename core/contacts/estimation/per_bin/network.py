"""One bin's network: ten tanh units and a linear output, trained by Levenberg-Marquardt."""

import numpy as np
from scipy.linalg import lapack

from core.arrays import Bools, Floats
from core.models.forms import Network
from core.models.network import Records

UNITS = 10
MOST_STEPS = 100
PATIENCE = 4
# A step counts as a gain when it takes this share off the validation error.
LEAST_GAIN = 1e-3


def train_network(x: Floats, y: Floats, validating: Bools) -> Network:
    """`x` is (records, inputs). Fits the other records, and keeps the weights that did best on those `validating`."""
    x_mean, x_spread, y_mean, y_spread = x.mean(axis=0), x.std(axis=0), y.mean(), y.std() or 1.0
    x_spread[x_spread == 0] = 1
    x, y = (x - x_mean) / x_spread, (y - y_mean) / y_spread
    records, held_out = (Records(x[rows], y[rows], UNITS) for rows in (~validating, validating))
    start = np.random.default_rng(0).normal(0, 0.3 / np.sqrt(x.shape[1]), records.size)
    network = records.network(_descend(records, held_out, start))
    (first, last), (first_bias, last_bias) = network.weights, network.biases
    first = first / x_spread[:, None]
    return Network((first, last * y_spread), (first_bias - x_mean @ first, last_bias * y_spread + y_mean))


def _descend(records: Records, held_out: Records, weights: Floats) -> Floats:
    hidden, residuals = records.forward(weights)
    best, lowest, idle = weights, np.inf, 0
    damping = 0.1 * len(residuals)
    identity = np.eye(records.size)
    for _ in range(MOST_STEPS):
        curvature, descent = records.normal_equations(weights, hidden, residuals)
        for _ in range(12):
            _, step, failed = lapack.dposv(curvature + damping * identity, descent)
            moved_hidden, moved_residuals = records.forward(weights + step)
            if not failed and moved_residuals @ moved_residuals < residuals @ residuals:
                break
            damping *= 4
        else:
            break
        weights, hidden, residuals, damping = weights + step, moved_hidden, moved_residuals, damping / 4
        errors = held_out.forward(weights)[1]
        error = float(errors @ errors)
        idle = 0 if error < lowest * (1 - LEAST_GAIN) else idle + 1
        if error < lowest:
            best, lowest = weights, error
        if idle >= PATIENCE:
            break
    return best
