"""Invented plants: a smooth response of a few settings, with noise that may hang together in time."""

from dataclasses import dataclass

import numpy as np

from core.benchmark.settings import BenchmarkSettings
from core.study.modelling import Modelling
from core.study.modelling_steps import compare, evaluate, run_steps
from core.tables.making import make_table
from core.tables.roles.guessing import guess_choices
from core.workers.tasks import Runner

TARGET = "yield [%]"


@dataclass
class Plant:
    seed: int
    inputs: int = 3
    noise: float = 1.0
    memory: float = 0.0

    def truth(self, x):
        random, coded = np.random.default_rng(self.seed), x / 5 - 1
        slopes, pairs = random.normal(0, 3, self.inputs), random.normal(0, 1.5 / self.inputs, (self.inputs,) * 2)
        return 60 + coded @ slopes + ((coded @ pairs) * coded).sum(axis=1) + np.sin(2 * coded[:, 0] + self.seed)

    def settings(self, random, count, at_setpoint=False):
        if at_setpoint:
            return (random.uniform(1, 9, self.inputs) + random.normal(0, 0.2, (count, self.inputs))).round(2)
        return random.uniform(0, 10, (count, self.inputs)).round(2)

    def measure(self, random, x):
        noise = random.normal(size=len(x))
        for run in range(1, len(x)) if self.memory else ():
            noise[run] = self.memory * noise[run - 1] + np.sqrt(1 - self.memory**2) * noise[run]
        return (self.truth(x) + self.noise * noise).round(3)


def table_of(x, y, name="plant"):
    return make_table(name, {f"setting {'abcdefgh'[place]}": values for place, values in enumerate(x.T)} | {TARGET: y})


def fitted(table, models, **settings):
    choices = guess_choices(table, targets=[TARGET])
    return refitted(Modelling(table, choices, BenchmarkSettings(models=models, effort="quick", **settings)))


def refitted(modelling):
    return run_steps(modelling, Runner(), (compare, evaluate))
