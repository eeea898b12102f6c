"""One bin's network on 40,000 synthetic records, against SciPy's Levenberg-Marquardt and `MLPRegressor`."""

import time
import warnings

import numpy as np
from scipy.optimize import least_squares
from sklearn.neural_network import MLPRegressor

from core.contacts.estimation.per_bin.network import UNITS, train_network

BINS, RECORDS, TEST_RECORDS, INPUTS = 6, 40_000, 10_000, 5
# SciPy has no validation stop, and would otherwise run for many minutes a network.
SCIPY_EVALUATIONS = 30


def records(seed):
    """Inputs between 0 and 1 that move together, as a bin's do, and a smooth, noisy force."""
    random = np.random.default_rng(seed)
    count = RECORDS + TEST_RECORDS
    x = 0.5 * random.random((count, 1)) + 0.5 * random.random((count, INPUTS))
    a, b, c = random.uniform(0.5, 1.5, 3)
    y = a * x[:, 0] * x[:, 1] + 0.3 * np.sin(5 * b * x[:, 2]) * x[:, 3] + 0.3 * np.exp(-12 * c * (x[:, 4] - 0.5) ** 2)
    return x, y + random.normal(0, 0.5 * y.std(), count)


def grainfit(x, y):
    return train_network(x, y, np.arange(len(y)) % 5 == 3)


def scipy_lm(x, y):
    mean, spread, first = x.mean(axis=0), x.std(axis=0), (INPUTS + 1) * UNITS

    def padded(rows):
        return np.column_stack([(rows - mean) / spread, np.ones(len(rows))])

    def output(weights, inputs):
        return np.tanh(inputs @ weights[:first].reshape(-1, UNITS)) @ weights[first:-1] + weights[-1]

    def jacobian(weights):
        hidden = np.tanh(inputs @ weights[:first].reshape(-1, UNITS))
        slopes = inputs[:, :, None] * (weights[first:-1] * (1 - hidden**2))[:, None]
        return np.column_stack([slopes.reshape(len(y), -1), hidden, np.ones(len(y))])

    inputs, start = padded(x), np.random.default_rng(0).normal(0, 0.3, first + UNITS + 1)
    found = least_squares(lambda w: output(w, inputs) - y, start, jacobian, method="lm", max_nfev=SCIPY_EVALUATIONS)
    return lambda rows: output(found.x, padded(rows))


def mlp(**options):
    def fit(x, y):
        mean, spread = x.mean(axis=0), x.std(axis=0)
        with warnings.catch_warnings(action="ignore"):
            model = MLPRegressor(hidden_layer_sizes=(UNITS,), activation="tanh", random_state=0, **options)
            model.fit((x - mean) / spread, (y - y.mean()) / y.std())
        return lambda rows: model.predict((rows - mean) / spread)

    return fit


def measure_speed():
    trainers = {
        "Grainfit": grainfit,
        "SciPy least_squares, lm": scipy_lm,
        "MLPRegressor, adam": mlp(),
        "MLPRegressor, lbfgs": mlp(solver="lbfgs"),
    }
    print(f"\n| {BINS} bins of {RECORDS:,} records, one core | Seconds a network | Times Grainfit's | Mean test R |")
    print("|---|---|---|---|")
    ours = None
    for name, trainer in trainers.items():
        seconds, scores = 0.0, []
        for x, y in map(records, range(BINS)):
            start = time.process_time()
            network = trainer(x[:RECORDS], y[:RECORDS])
            seconds += time.process_time() - start
            scores.append(np.corrcoef(network(x[RECORDS:]), y[RECORDS:])[0, 1])
        ours = ours or seconds
        print(f"| {name} | {seconds / BINS:.3f} | {seconds / ours:.1f} | {np.mean(scores):.4f} |", flush=True)
