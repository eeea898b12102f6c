"""Tables from rough laws of real processes, on other plans and in other words."""

import itertools

import numpy as np
from scipy.linalg import hadamard
from scipy.stats import qmc

from tests.benchmarks.roles.case import Case, digits

# Each setting's range, and each result as a function of the settings scaled from 0.5 to 1.5.
PROCESSES = [
    (
        {"stroke [mm]": (2, 8), "f [Hz]": (10, 25), "slope [deg]": (5, 25), "feed [t/h]": (20, 120)},
        {
            "passing [%]": lambda a, b, c, d: 100 * (1 - np.exp(-2 * a * b / (c * d))),
            "bed depth [mm]": lambda a, b, c, d: 30 * d / (a * b * c) ** 0.5,
            "motor [kW]": lambda a, b, c, d: 2 * a**2 * b**3 + d,
        },
    ),
    (
        {"mu_s": (0.1, 0.9), "mu_r": (0.01, 0.4), "COR": (0.2, 0.9), "gamma [J/m2]": (0.5, 12)},
        {
            "AoR": lambda a, b, c, d: 38 * np.tanh(a * b) + 3 * d,
            "rho_b": lambda a, b, c, d: 1600 - 150 * a**0.5 - 80 * b - 60 * d + 20 * c,
            "t_discharge": lambda a, b, c, d: 3 + a * b + d**3,
        },
    ),
    (
        {"Wasser [%]": (15, 35), "Rührer [1/min]": (200, 800), "Dauer [s]": (60, 300), "Füllung [%]": (30, 70)},
        {
            "x50 [µm]": lambda a, b, c, d: 200 * np.exp(1.5 * a) * (b * c) ** 0.3,
            "Feinanteil [%]": lambda a, b, c, d: 25 / (1 + a**4 * c) + 2 * d,
            "Ausbeute [%]": lambda a, b, c, d: 90 - 60 * (a - 1) ** 2 - 25 * (b - c) ** 2,
        },
    ),
    (
        {"roll force": (4, 16), "roll gap": (1, 4), "screw": (20, 80), "mesh": (0.8, 2)},
        {
            "ribbon density": lambda a, b, c, d: 1 + 0.2 * np.log(a / b**0.4) + 0.03 * c,
            "fines": lambda a, b, c, d: 30 * b**0.3 / (a * d) ** 0.7,
            "roll temperature": lambda a, b, c, d: 25 + 9 * a * c,
        },
    ),
]


def fraction(random):
    return (hadamard(16)[:, random.choice(np.arange(1, 16), 4, replace=False)] + 1) / 2


def plackett_burman(random):
    row = np.array([1, 1, 0, 1, 1, 1, 0, 0, 0, 1, 0])
    return np.array([*(np.roll(row, shift) for shift in range(11)), 0 * row])[:, random.permutation(11)[:4]]


def mixed_levels(random):
    return np.array(list(itertools.product([0, 1], [0, 0.3, 1], [0, 1], np.linspace(0, 1, random.integers(2, 6)))))


def centred_hypercube(random):
    return qmc.LatinHypercube(4, scramble=False, seed=random).random(random.integers(10, 60))


def halton(random):
    return qmc.Halton(4, seed=random).random(random.integers(20, 100))


def subset(random):
    return random.permutation(list(itertools.product([0, 0.5, 1], repeat=4)))[: random.integers(15, 30)]


def search(random):
    """A hypercube, and then runs that close in on an optimum."""
    closing = random.uniform(0.3, 0.7, 4) + random.normal(size=(20, 4)) * np.geomspace(0.2, 0.02, 20)[:, None]
    return np.vstack([qmc.LatinHypercube(4, seed=random).random(20), closing.clip(0, 1)])


def repeated(random):
    return np.repeat(qmc.LatinHypercube(4, seed=random).random(random.integers(10, 25)), 3, axis=0)


def read_back(random):
    """The actual values of a factorial's set points."""
    return (x := mixed_levels(random)) + random.normal(0, 0.01, x.shape)


def plant(random):
    x = random.beta(3, 5, (random.choice([40, 120, 500]), 4))
    return 0.7 * x + 0.3 * x[:, :1]


DESIGNS = [fraction, plackett_burman, mixed_levels, centred_hypercube, halton]
PLANS = [*DESIGNS, subset, search, repeated, read_back, plant]


def make(random):
    ranges, laws = PROCESSES[random.integers(len(PROCESSES))]
    plan = PLANS[random.integers(len(PLANS))]
    x = plan(random)
    x = x if plan in (search, repeated) else random.permutation(x)
    rows, noise, flaw = len(x), random.choice([0, 0.05, 0.2, 0.4]), random.integers(12)
    columns = {"Exp no": ("other", 1 + np.arange(rows))} if random.random() < 0.5 else {}
    if flaw == 0 and plan in DESIGNS:
        columns["Day"] = "block", 1 + np.arange(rows) * 3 // rows
    if flaw == 1:
        columns["Date"] = "other", [f"2026-{1 + row // 28 % 12:02}-{1 + row % 28:02}" for row in range(rows)]
    for (header, (low, high)), values in zip(ranges.items(), x.T, strict=True):
        columns[header] = "input", digits(low + (high - low) * values, 3)
    results = random.permutation(list(laws))[: random.integers(1, 4)].tolist()
    for header in results:
        y = laws[header](*(x.T + 0.5))
        y = digits(y + noise * y.std() * random.normal(size=rows), random.choice([3, 4]))
        y = np.where(x[:, 0] + x[:, 1] > 1.6, 0, y) if flaw == 2 else y
        columns[header] = "result", np.where(random.random(rows) < 0.25, np.nan, y) if flaw == 3 else y
    if flaw == 4:
        columns["cpu [s]"] = "result", digits(600 * (1 + x[:, 3]) * random.lognormal(0, 0.3, rows), 3)
    if flaw == 5:
        columns["remark"] = "other", [f"see photo {row}" if row % 5 == 0 else None for row in range(rows)]
    if flaw == 6:
        columns[results[0]] = columns.pop(results[0])
        columns = dict(reversed(columns.items()))
    return Case(plan.__name__, columns, results[0], plan in DESIGNS and flaw > 6)
