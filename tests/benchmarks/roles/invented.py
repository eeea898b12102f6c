"""Tables of random polynomials on many plans, with the flaws of real ones. The guesser was developed on these."""

import itertools

import numpy as np
from scipy.stats import qmc

from tests.benchmarks.roles.case import Case, digits

SETTINGS = "speed [rpm];gap [mm];fill [%];temperature;binder [%];angle [deg];time [min];friction;load [kg];pH;L/S"
RESULTS = "yield [%];d50 [um];torque [Nm];hardness [N];power [kW];porosity;wear;exit speed [m/s];moisture [%]"


def grid(*levels):
    return np.array(list(itertools.product(*(np.linspace(-1, 1, count) for count in levels))))


def factorial(random):
    x = grid(*random.choice([2, 2, 3, 3, 4], random.integers(2, 5)))
    x = np.tile(x, (random.integers(2, 4) if len(x) < 8 or (len(x) < 20 and random.random() < 0.4) else 1, 1))
    return np.vstack([x, np.zeros((random.choice([0, 3, 4]) * (len(np.unique(x)) == 2), x.shape[1]))])


def orthogonal(random):
    levels, power = [(2, 3), (2, 4), (3, 2), (3, 3), (5, 2)][random.integers(5)]
    runs = np.array(list(itertools.product(range(levels), repeat=power)))
    columns = runs[[row.any() and row[row > 0][0] == 1 for row in runs]]
    x = runs @ columns.T % levels
    return 2 * x[:, : random.integers(3, min(9, x.shape[1]) + 1)] / (levels - 1) - 1


def composite(random):
    k = random.integers(2, 5)
    star = random.choice([1, 2 ** (k / 4)]) * np.eye(k)
    return np.vstack([grid(*[2] * k), star, -star, np.zeros((random.integers(1, 7), k))])


def box_behnken(random):
    k = random.integers(3, 6)
    x = grid(*[3] * k)
    return np.vstack([x[np.abs(x).sum(axis=1) == 2], np.zeros((random.integers(3, 6), k))])


def hypercube(random):
    k = random.integers(2, 8)
    return 2 * qmc.LatinHypercube(k, seed=random).random(k * random.choice([5, 6, 10, 20]) + 2) - 1


def sobol(random):
    return 2 * qmc.Sobol(random.integers(2, 7), seed=random).random(128)[: random.choice([16, 24, 32, 50, 128])] - 1


def mixture(random):
    k = random.integers(3, 6)
    lattice = np.array([row for row in itertools.product(range(4), repeat=k) if sum(row) == 3]) / 3
    return lattice if random.random() < 0.5 else random.dirichlet([2] * k, random.integers(15, 50))


def in_turn(random):
    k = random.integers(2, 5)
    return np.vstack([np.zeros(k), *(np.outer([-1, -0.5, 0.5, 1], axis) for axis in np.eye(k))])


def uniform(random):
    return random.uniform(-1, 1, (random.choice([15, 30, 60, 200]), random.integers(2, 7)))


def ad_hoc(random):
    return random.choice([-1, -0.5, 0, 0.3, 1], (random.integers(12, 45), random.integers(2, 6)))


def records(random):
    rows, k = random.choice([25, 60, 150, 400]), random.integers(3, 9)
    return 0.4 * (random.normal(size=(rows, k)) + random.normal(size=(rows, 1)) * random.uniform(0, 1.2, k))


def log(random):
    x = random.normal(size=(random.choice([100, 400]), random.integers(3, 7))).cumsum(axis=0)
    return 0.4 * (x - x.mean(axis=0)) / x.std(axis=0)


def lots(random):
    rows = random.choice([80, 200])
    parts = [random.normal(0, 0.4, (count, 3))[np.arange(rows) * count // rows] for count in (rows // 6, 7)]
    return np.hstack([*parts, random.normal(0, 0.4, (rows, 1))])


DESIGNS = [factorial, orthogonal, composite, box_behnken, hypercube, sobol, mixture]
PLANS = [*DESIGNS, in_turn, uniform, ad_hoc, records, log, lots]
FLAWS = ["deleted", "typo", "failed", "code", "block", "scatter", "coarse", "copy", "covariate", "first", "mixed"]


def response(random, x):
    z = (x - x.mean(axis=0)) / x.std(axis=0)
    weights = random.normal(size=(2, z.shape[1]))
    y = z @ weights[0] + 0.3 * z**2 @ weights[1] + 0.5 * random.normal() * z[:, 0] * z[:, -1]
    y = (y - y.mean()) / y.std() + random.choice([0.03, 0.1, 0.3, 0.6]) * random.normal(size=len(y))
    return digits(10 ** random.uniform(0, 3) * (np.exp(0.5 * y) if random.random() < 0.3 else 7 + y), 4)


def make(random):
    plan = PLANS[random.integers(len(PLANS))]
    flaws = random.choice(FLAWS, random.choice([0, 0, 1, 1, 2]), replace=False).tolist()
    x = plan(random)
    x = x[random.permutation(len(x))] if plan not in (log, lots) and random.random() < 0.6 else x
    x = x[random.random(len(x)) > 0.15] if "deleted" in flaws and len(x) > 14 else x
    rows, telling = len(x), random.random() < 0.6
    settings, results = (random.permutation(words.split(";")).tolist() for words in (SETTINGS, RESULTS))
    if not telling:
        settings, results = [f"q{letter}" for letter in "abcdefghijk"], [f"q{letter}" for letter in "uvwz"]
    scaled = [(100 * v).round(1) if plan is mixture else digits(10 ** random.uniform(-1, 3) * (3 + v), 4) for v in x.T]
    inputs = {header: ("input", values) for header, values in zip(settings, scaled, strict=False)}
    if len(np.unique(x[:, 0])) <= 3 and random.random() < 0.3:
        inputs[settings[0]] = (
            "input",
            np.array(["steel", "glass", "rubber"])[np.unique(x[:, 0], return_inverse=True)[1]],
        )
    if "covariate" in flaws:
        x = np.column_stack([x, random.normal(size=rows)])
        inputs["ambient humidity" if telling else "qm"] = "input", (50 + 8 * x[:, -1]).round(1)
    y = {header: response(random, x) for header in results[: random.choice([1, 1, 2, 3, 4])]}
    target, extra = list(y)[random.integers(len(y))], {}
    if "scatter" in flaws:
        y[f"{target.partition(' [')[0]} sd"] = digits(y[target].std() * random.gamma(4, 0.02, rows), 2)
    if "copy" in flaws:
        y["qr"] = digits(1000 / y[target], 4)
    if "coarse" in flaws:
        rating = response(random, x)
        y = {"lumps": np.clip(2 + (rating - rating.mean()) / rating.std(), 0, 4).round()} | y
    if "typo" in flaws:
        [*y.values(), *scaled][random.integers(len(y) + len(scaled))][random.integers(rows)] *= 100
    failed = random.random(rows) < 0.15
    if "code" in flaws:
        y = {header: np.where(failed, -1, values) for header, values in y.items()}
    elif "failed" in flaws:
        y = {h: ["jammed" if bad else value for bad, value in zip(failed, v, strict=True)] for h, v in y.items()}
        extra["status"] = "other", np.where(failed, "jammed", "ok")
    columns = [*inputs.items(), *((header, ("result", values)) for header, values in y.items())]
    columns = columns[len(inputs) :] + columns[: len(inputs)] if "first" in flaws else columns
    columns = [columns[at] for at in random.permutation(len(columns))] if "mixed" in flaws else columns
    front = {str(random.choice(["Run", "No.", "Trial", "ID"])): ("other", np.arange(rows) + 1)}
    front = front if random.random() < 0.5 else {}
    if "block" in flaws and plan in DESIGNS:
        front[str(random.choice(["Block", "Day", "Operator"]))] = "block", 1 + random.permutation(rows) % 3
    return Case(plan.__name__, front | dict(columns) | extra, target, plan in DESIGNS and not flaws)
