"""Error and coverage at random points, after fitting invented responses on the designs that engineers run."""

import itertools

import numpy as np
from scipy.stats import qmc

from core.benchmark.cross_validation import cross_validate
from core.benchmark.final import finalise
from core.benchmark.settings import BenchmarkSettings
from core.workers.pool import Pool
from tests.support import full_factorial, make_dataset

NOISES = (0.02, 0.1, 0.3)
RESPONSES = 12
SHAPES = (
    lambda u, p: u,
    lambda u, p: 1 - np.exp(-u * (1 + 4 * p)),
    lambda u, p: 3 * (u - 0.25 - 0.5 * p) ** 2,
    lambda u, p: np.sin(u * (1.5 + 2.5 * p)),
    lambda u, p: 1 / (1 + np.exp(-7 * (u - 0.3 - 0.4 * p))),
    lambda u, p: u ** (1.5 + 1.5 * p),
)
LINKS = (lambda z: z, lambda z: np.exp(0.4 * z) / 0.45, lambda z: 2.4 * np.tanh(0.5 * z))


def factorial(*counts):
    return full_factorial(*(np.linspace(0, 1, count) for count in counts))


def orthogonal_array(levels, columns):
    base = np.array(list(itertools.product(range(levels), repeat=len(columns[0]))))
    return base @ np.transpose(columns) % levels / (levels - 1)


DESIGNS = {
    "2 x 2 x 2 x 2": factorial(2, 2, 2, 2),
    "3 x 3 x 3": factorial(3, 3, 3),
    "5 x 4 x 3": factorial(5, 4, 3),
    "L25, 4 factors": orthogonal_array(5, [(1, 0), (0, 1), (1, 1), (1, 2)]),
    "L27, 5 factors": orthogonal_array(3, [(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1), (1, 2, 0)]),
    "Latin hypercube, 30 x 5": qmc.LatinHypercube(5, seed=0).random(30),
}


def invented_response(random, width):
    """Smooth, with some interactions, and a standard deviation of about 1."""
    shapes, bends, link = random.choice(SHAPES, width), random.random(width), random.choice(LINKS)
    weights = random.normal(size=width) * random.lognormal(0, 0.5, width)
    pairs = 0.7 * np.triu(random.normal(size=(width, width)), 1) * (random.random((width, width)) < 0.4)

    def raw(x):
        effects = np.column_stack([shape(u, bend) for shape, u, bend in zip(shapes, x.T, bends, strict=True)]) - 0.5
        return effects @ weights + (effects @ pairs * effects).sum(axis=1)

    spread = raw(random.random((2000, width)))
    return lambda x: link((raw(x) - spread.mean()) / spread.std())


def designs(_):
    print("| Design | RMSE over that of a quadratic by least squares | Coverage |")
    random, settings = np.random.default_rng(2027), BenchmarkSettings()
    with Pool() as pool:
        for name, x in DESIGNS.items():
            ratios, coverages = [], []
            for noise in np.resize(NOISES, RESPONSES):
                response, asked = invented_response(random, x.shape[1]), random.random((600, x.shape[1]))
                y, actual = (response(points) + random.normal(0, noise, len(points)) for points in (x, asked))
                dataset = make_dataset(x, y)
                benchmark = cross_validate(dataset, settings, pool.runner())
                final = finalise(dataset, settings, benchmark, benchmark.recommended, pool.runner())
                predicted, low, high = final.surrogate.interval(asked)
                ratios.append(np.linalg.norm(predicted - actual) / np.linalg.norm(_quadratic(x, y, asked) - actual))
                coverages.append(np.mean((low <= actual) & (actual <= high)))
            print(f"| {name} | {np.exp(np.log(ratios).mean()):.2f} | {np.mean(coverages):.0%} |", flush=True)


def _quadratic(x, y, asked):
    """Without the squares where there are two levels."""
    pairs = itertools.combinations if len(np.unique(x)) == 2 else itertools.combinations_with_replacement
    first, second = np.transpose(list(pairs(range(x.shape[1]), 2)))

    def terms(points):
        centred = points - 0.5
        return np.column_stack([np.ones(len(points)), centred, centred[:, first] * centred[:, second]])

    return terms(asked) @ np.linalg.lstsq(terms(x), y)[0]
