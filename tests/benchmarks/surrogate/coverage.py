"""How often a 90% interval holds a new run, in each fifth of the range, on invented responses."""

import itertools

import numpy as np

from core.benchmark.cross_validation import cross_validate
from core.benchmark.final import finalise
from core.benchmark.settings import BenchmarkSettings
from core.workers.tasks import Runner
from tests.benchmarks.surrogate.designs import invented_response
from tests.support import make_dataset

# The noise's standard deviation, from the first input and the response.
NOISES = {
    "constant": lambda u, response: np.full(len(u), 0.2),
    "rises 17-fold with an input": lambda u, response: 0.03 + 0.5 * u**2,
    "rises with the response": lambda u, response: 0.15 * np.exp(0.6 * np.clip(response - response.mean(), -2, 2)),
    "peaks mid-range": lambda u, response: 0.1 + 0.3 * np.exp(-(((u - 0.5) / 0.2) ** 2)),
    "constant, 20 idle inputs": lambda u, response: np.full(len(u), 0.3),
}
TABLES = {30: 24, 150: 12, 500: 4}
"""How many there are of each number of rows."""
ASKED = 2000
SETTINGS = BenchmarkSettings(("Lasso", "Polynomial", "Gaussian process"), effort="quick")


def invented_table(random, noise, rows):
    """A dataset, and new runs of the same kind."""
    active = random.integers(2, 5)
    x = random.random((rows + ASKED, active + 20 * ("idle" in noise)))
    response = invented_response(random, active)(x[:, :active])
    y = response + NOISES[noise](x[:, 0], response) * random.normal(size=len(x))
    return make_dataset(x[:rows], y[:rows]), x[rows:], y[rows:]


def by_fifths(values, covered):
    return [part.mean() for part in np.array_split(covered[np.argsort(values)], 5)]


def coverage(_, seed=4242, settings=SETTINGS, tables=TABLES):
    print("| Noise | Rows | All | By fifths of the first input | By fifths of the prediction | Mean width |")
    for case, (noise, rows) in enumerate(itertools.product(NOISES, tables)):
        random, shares, widths = np.random.default_rng([seed, case]), [], []
        for _ in range(tables[rows]):
            dataset, x, y = invented_table(random, noise, rows)
            benchmark = cross_validate(dataset, settings, Runner())
            final = finalise(dataset, settings, benchmark, benchmark.recommended, Runner())
            predicted, low, high = final.surrogate.interval(x)
            shares.append([by_fifths(values, (low <= y) & (y <= high)) for values in (x[:, 0], predicted)])
            widths.append(np.mean(high - low))
        fifths = " | ".join(" ".join(f"{100 * share:.0f}" for share in each) for each in np.mean(shares, axis=0))
        print(f"| {noise} | {rows} | {np.mean(shares):.0%} | {fifths} | {np.mean(widths):.2f} |", flush=True)
