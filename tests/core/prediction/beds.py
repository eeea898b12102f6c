"""Models of two invented, linear responses, so that every prediction can be worked out by hand."""

from functools import cache

import numpy as np

from core.benchmark.settings import BenchmarkSettings
from core.study.modelling import Modelling
from core.study.modelling_steps import compare, evaluate, run_steps
from core.tables.making import make_table
from core.tables.roles.guessing import guess_choices
from core.workers.tasks import Runner

SIZE, FRICTION, BINDER = INPUTS = "d50 [mm]", "<b>μ</b>", "=binder"
PACKING, TIME = "packing fraction", "time [s]"
CENTRE = {SIZE: 3.0, FRICTION: 0.5, BINDER: 0.0}


def packing(size, friction, wet=0):
    return 0.6 + 0.005 * size - 0.08 * friction - 0.02 * wet


def time(size, friction, wet=0):
    return 10 - size + 4 * friction + wet


def fitted(columns, targets):
    table = make_table("beds", columns)
    choices = guess_choices(table, targets, [header for header in columns if header not in targets])
    settings = BenchmarkSettings(models=("Linear regression",), folds=3, repeats=1, effort="quick")
    return run_steps(Modelling(table, choices, settings), Runner(), (compare, evaluate))


@cache
def beds():
    """Size runs from 2 to 4 and friction from 0.1 to 0.9, but no run has both large."""
    random = np.random.default_rng(0)
    unit = np.vstack([[(0, 0), (1, 0), (0, 1)], random.uniform(size=(300, 2))])
    unit = unit[unit.sum(axis=1) <= 1.3]
    size, friction, wet = 2 + 2 * unit[:, 0], 0.1 + 0.8 * unit[:, 1], (np.arange(len(unit)) % 3 == 0).astype(int)
    columns = {
        SIZE: size,
        FRICTION: friction,
        BINDER: [("dry", "wet")[each] for each in wet],
        PACKING: packing(size, friction, wet) + random.normal(0, 0.001, len(unit)),
        TIME: time(size, friction, wet) + random.normal(0, 0.02, len(unit)),
    }
    return fitted(columns, (PACKING, TIME))
