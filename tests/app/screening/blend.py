"""An invented blend of three powders that is pressed into pellets, with three specified responses."""

import numpy as np

from core.benchmark.settings import BenchmarkSettings
from core.study.modelling import Modelling
from core.study.modelling_steps import compare, evaluate, run_steps
from core.tables.reading.files import read_table
from core.tables.roles.guessing import guess_choices
from core.tables.writing import write_table
from core.workers.tasks import Runner

FACTORS = FINE, MEDIUM, COARSE, PRESSURE = "fine [%]", "medium [%]", "coarse [%]", "pressure [MPa]"
RESPONSES = DENSITY, FLOW, DUST = "density [kg/m3]", "flow [g/s]", "dust [%]"
NOISE = np.array([6, 0.25, 0.08])
LIMITS = {DENSITY: (1560, None), FLOW: (15, 20), DUST: (None, 3.4)}
WANDER = np.array([1, 1, 1, 2.0])
SETTINGS = BenchmarkSettings(models=("Polynomial",), folds=4, repeats=1, effort="quick")


def responses(x):
    fine, medium, coarse = x[:, :3].T / x[:, :3].sum(axis=1)
    pressed = (x[:, 3] - 80) / 40
    density = 1300 * fine + 1420 * medium + 1380 * coarse + 1100 * fine * coarse + 300 * fine * medium + 50 * pressed
    flow = 6 * fine + 19 * medium + 25 * coarse - 4 * fine * medium
    return np.column_stack([density, flow, 6 * fine + 2 * medium + coarse + 0.6 * pressed])


def true_chance(x, runs=4000):
    random = np.random.default_rng(0)
    x = np.repeat(np.atleast_2d(x), runs, axis=0)
    y = responses(x + WANDER * random.normal(size=x.shape)) + NOISE * random.normal(size=(len(x), 3))
    low, high = np.array(list(LIMITS.values()), float).T
    return (~((y < low) | (y > high))).all(axis=1).mean()


def write_blends(path):
    random = np.random.default_rng(1)
    lattice = [(a, b, 100 - a - b) for a in range(10, 71, 15) for b in range(10, 81 - a, 15)]
    x = random.permutation(
        [(*blend, pressure) for blend in lattice for pressure in random.permutation([40, 80, 120])[:2]]
    )
    y = responses(x) + NOISE * random.normal(size=(len(x), 3))
    write_table(path, (*FACTORS, *RESPONSES), np.hstack([x, y.round(2)]).tolist())
    return path


def fitted(path):
    table = read_table(path)
    choices = guess_choices(table, targets=RESPONSES, inputs=FACTORS)
    return run_steps(Modelling(table, choices, SETTINGS), Runner(), (compare, evaluate))
