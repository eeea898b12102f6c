"""A small campaign, and ways to drive the wizard through it."""

import numpy as np

from core.benchmark.settings import BenchmarkSettings
from core.study.modelling import Modelling
from core.tables.reading.files import read_table
from core.tables.roles.guessing import guess_choices
from core.tables.writing import write_table

HEADERS = ("friction", "<b>speed</b> [m/s]", "粒径 [µm]", "angle [deg]", "mass [kg]")
ANGLE, MASS = HEADERS[3:]
FEW = ("Linear regression", "Polynomial", "K-nearest neighbours")


def write_runs(path, count=80):
    """A longer campaign starts with the runs of a shorter one."""
    friction, speed, size, noise = np.random.default_rng(0).uniform(size=(count, 4)).T
    angle = 20 + 12 * friction**2 + 3 * speed * size + 0.3 * noise
    mass = 2 + speed + 0.2 * np.sin(40 * noise)
    write_table(path, HEADERS, np.column_stack([friction, speed, size, angle, mass]).round(4).tolist())
    return path


def modelling_of(path, targets=(ANGLE,), **settings):
    table = read_table(path)
    choices = guess_choices(table, targets=targets, inputs=HEADERS[:3])
    return Modelling(table, choices, BenchmarkSettings(**({"models": FEW, "repeats": 1} | settings)))
