"""A small invented screen trial whose responses a quadratic fits."""

from dataclasses import replace

import numpy as np

from core.benchmark.settings import BenchmarkSettings
from core.study.modelling import Modelling
from core.study.modelling_steps import run_steps
from core.tables.reading.files import read_table
from core.tables.roles.guessing import guess_choices
from core.tables.writing import write_table
from core.workers.tasks import Runner

SPEED, TILT, DECK, EFFICIENCY, TIME = "speed [rpm]", "<b>tilt", "deck", "efficiency [%]", "time [s]"
SETTINGS = BenchmarkSettings(models=("Polynomial", "Ridge"), folds=3, repeats=1, effort="quick")


def responses(speed, tilt, deck):
    """The efficiency peaks at 92, at 400 rpm and a tilt of 12 on steel. The time falls as either rises."""
    efficiency = 92 - ((speed - 400) / 50) ** 2 - (tilt - 12) ** 2 / 4 - 3 * (deck == "rubber")
    return efficiency, 12 - speed / 150 - tilt / 5


def write_trials(path):
    random = np.random.default_rng(0)
    speed, tilt = random.uniform(200, 600, 50).round(), random.uniform(5, 20, 50).round(1)
    deck = np.resize(["steel", "rubber"], 50)
    measured = (responses(speed, tilt, deck) + random.normal(0, [[0.1], [0.02]], (2, 50))).round(3)
    write_table(path, (SPEED, TILT, DECK, EFFICIENCY, TIME), zip(speed, tilt, deck.tolist(), *measured, strict=True))
    return path


def fitted(path, **changes):
    table = read_table(path)
    choices = guess_choices(table, targets=(EFFICIENCY, TIME), inputs=(SPEED, TILT, DECK))
    return run_steps(Modelling(table, choices, replace(SETTINGS, **changes)), Runner())
