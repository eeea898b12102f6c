"""Responses over the unit cube, and the loop that both sides go through. Needs only NumPy and SciPy."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import minimize
from scipy.stats import qmc

STARTING_RUNS, BATCHES, BATCH = 12, 7, 4

A = np.array([
    [10, 3, 17, 3.5, 1.7, 8], [0.05, 10, 17, 0.1, 8, 14], [3, 3.5, 1.7, 10, 17, 8], [17, 8, 0.05, 10, 0.1, 14],
])  # fmt: skip
P = 1e-4 * np.array([
    [1312, 1696, 5569, 124, 8283, 5886], [2329, 4135, 8307, 3736, 1004, 9991],
    [2348, 1451, 3522, 2883, 3047, 6650], [4047, 8828, 8732, 5743, 1091, 381],
])  # fmt: skip


@dataclass(frozen=True)
class Response:
    """To be maximised."""

    truth: Callable
    factors: int
    noise: float = 0.0
    """A standard deviation, in the response's own units."""

    @cached_property
    def peak(self):
        x = qmc.Sobol(self.factors, seed=0).random(4096)
        bounds, tight = [(0, 1)] * self.factors, {"ftol": 1e-14, "gtol": 1e-10}
        starts = x[np.argsort(-self.truth(x))[:20]]
        return -min(minimize(lambda at: -self.truth(at[None])[0], s, bounds=bounds, options=tight).fun for s in starts)

    @cached_property
    def height(self):
        """Of the peak above the median setting."""
        return self.peak - np.median(self.truth(qmc.Sobol(self.factors, seed=0).random(4096)))

    def distance(self, x):
        """From the best of these runs to the peak, without the noise, as a share of the height."""
        return max(self.peak - self.truth(x).max(), 0) / self.height


def closed_loop(response, seed, choose):
    """The runs, what was measured, and the processor seconds that `choose(x, y)` took."""
    random, x = np.random.default_rng(seed), qmc.LatinHypercube(response.factors, seed=seed).random(STARTING_RUNS)

    def measured(at):
        truth = response.truth(at)
        return truth + response.noise * random.standard_normal(truth.shape)

    y, start = measured(x), time.process_time()
    for _ in range(BATCHES):
        new = choose(x, y)
        x, y = np.vstack([x, new]), np.concatenate([y, measured(new)])
    return x, y, time.process_time() - start


def hartmann(x):
    return np.exp(-(A * (x[:, None] - P) ** 2).sum(2)) @ [1, 1.2, 3, 3.2] / 3.32237


def ridge(x):
    """Like a screen: best where amplitude times frequency squared is right."""
    throw = np.log((0.3 + x[:, 0]) * (0.6 + x[:, 1]) ** 2 / 1.1)
    rest = np.exp(-3 * (x[:, 2] - 0.7) ** 2 - 2 * (x[:, 3] - 0.5 * x[:, 2]) ** 2) * (1 - 0.15 * x[:, 4])
    return np.exp(-2.5 * throw**2) * (1 - 0.5 * (x[:, 0] - 0.35) ** 2) * rest


def branin(x):
    a, b = 15 * x[:, 0] - 5, 15 * x[:, 1]
    return -((b - 5.1 * a**2 / (4 * np.pi**2) + 5 * a / np.pi - 6) ** 2 + 10 * (1 - 1 / (8 * np.pi)) * np.cos(a) + 10)


def rosenbrock(x):
    z = 4 * x - 2
    return -(100 * (z[:, 1:] - z[:, :-1] ** 2) ** 2 + (z[:, :-1] - 1) ** 2).sum(axis=1)


def ackley(x):
    z = 10 * (x - np.linspace(0.25, 0.7, x.shape[1]))
    return 20 * np.exp(-0.2 * np.sqrt((z**2).mean(axis=1))) + np.exp(np.cos(2 * np.pi * z).mean(axis=1))


def styblinski(x):
    z = 10 * x - 5
    return -(z**4 - 16 * z**2 + 5 * z).sum(axis=1) / 2


def dome(x):
    """Ten factors of falling importance, with interactions."""
    z = (x - np.random.default_rng(1).uniform(0.15, 0.85, 10)) * 0.75 ** np.arange(10)
    return 1 / (1 + 3 * ((z + 0.5 * np.roll(z, 1, axis=1)) ** 2).sum(axis=1))


def levy(x):
    w = 1 + (20 * x - 11) / 4
    middle = ((w[:, :-1] - 1) ** 2 * (1 + 10 * np.sin(np.pi * w[:, :-1] + 1) ** 2)).sum(axis=1)
    return -(np.sin(np.pi * w[:, 0]) ** 2 + middle + (w[:, -1] - 1) ** 2 * (1 + np.sin(2 * np.pi * w[:, -1]) ** 2))


def camel(x):
    a, b = 4 * x[:, 0] - 2, 2 * x[:, 1] - 1
    return -((4 - 2.1 * a**2 + a**4 / 3) * a**2 + a * b + (4 * b**2 - 4) * b**2)


def hartmann3(x):
    a = np.array([[3, 10, 30], [0.1, 10, 35], [3, 10, 30], [0.1, 10, 35]])
    p = 1e-4 * np.array([[3689, 1170, 2673], [4699, 4387, 7470], [1091, 8732, 5547], [381, 5743, 8828]])
    return np.exp(-(a * (x[:, None] - p) ** 2).sum(2)) @ [1, 1.2, 3, 3.2]


def mill(x):
    """The share of a mill's product that is neither too coarse nor too fine. Two of the seven factors do nothing."""
    speed, filling, balls, duration, moisture = x.T[:5]
    rate = np.sin(np.pi * (0.2 + 0.7 * speed**1.5)) * (0.3 + filling) * np.exp(-1.5 * filling)
    first = 6 * rate * np.exp(-4 * (balls - 0.3 - 0.4 * speed) ** 2) / (1 + np.exp(12 * (moisture - 0.7)))
    second, seconds = 0.15 + 0.5 * (1 - balls) ** 2 + 0.4 * (1 - moisture) ** 2, 0.2 + 3 * duration
    return first / (first - second) * (np.exp(-second * seconds) - np.exp(-first * seconds))


def dixon_price(x):
    z = 4 * x - 1.5
    return -np.sqrt(1 + (z[:, 0] - 1) ** 2 + (np.arange(2, 9) * (2 * z[:, 1:] ** 2 - z[:, :-1]) ** 2).sum(axis=1))


SEEN = {
    "ridge": Response(ridge, 5, 0.01),
    "hartmann": Response(hartmann, 6, 0.01),
    "branin": Response(branin, 2),
    "rosenbrock": Response(rosenbrock, 4),
    "ackley": Response(ackley, 4, 0.2),
    "styblinski": Response(styblinski, 3),
    "dome": Response(dome, 10, 0.02),
    "levy": Response(levy, 6),
}
UNSEEN = {
    "camel": Response(camel, 2, 0.05),
    "hartmann3": Response(hartmann3, 3),
    "mill": Response(mill, 7, 0.01),
    "dixon-price": Response(dixon_price, 8),
}
"""Not run until the method was settled."""


def branin_currin(x):
    a, b = x[:, 0], np.maximum(x[:, 1], 1e-9)
    currin = -np.expm1(-0.5 / b) * np.polyval([2300, 1900, 2092, 60], a) / np.polyval([100, 500, 4, 20], a)
    return np.column_stack([1 + branin(x) / 18, 1 - currin / 6])


def screen(x):
    """Efficiency against throughput."""
    feed = x[:, 4]
    return np.column_stack([ridge(x) * (1 - 0.6 * feed**2), (0.1 + feed) * (0.4 + 0.6 * x[:, 2])])


def dtlz2(x):
    radius, angle = 1 + ((x[:, 1:] - 0.4) ** 2).sum(axis=1), np.pi / 2 * x[:, 0]
    return 1.1 - radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])


TWO_GOALS = {
    "branin-currin": Response(branin_currin, 2),
    "screen": Response(screen, 5, 0.01),
    "dtlz2": Response(dtlz2, 4),
}
"""Hypervolume is measured from the origin. The last was not run until the method was settled."""


def hypervolume(y):
    y = np.maximum(y[np.argsort(-y[:, 0])], 0)
    return float(y[:, 0] @ np.diff(np.maximum.accumulate(y[:, 1]), prepend=0))
