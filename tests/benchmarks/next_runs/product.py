"""Grainfit's side: the runs so far go in as a table, as they do from `suggest` and from a campaign."""

import numpy as np

from core.experiments.next_runs.advice import advise
from core.optimisation.request import Bound, Goal, Request
from core.tables.choices import Choices
from core.tables.making import make_table


def table_of(x, y):
    """With its choices. The factors are x0, x1, ..., and the responses y0, y1, ..."""
    inputs = {f"x{index}": values for index, values in enumerate(x.T)}
    targets = {f"y{index}": values for index, values in enumerate(np.reshape(y, (len(x), -1)).T)}
    roles = dict.fromkeys(inputs, "input") | dict.fromkeys(targets, "target")
    return make_table("runs", inputs | targets), Choices(roles=roles, kinds=dict.fromkeys(roles, "number"))


def maximising(choices, seed=0):
    goals = tuple(Goal(target, "maximise") for target in choices.targets)
    return Request(goals, tuple(Bound(factor, 0, 1) for factor in choices.inputs), seed=seed)


def advice(x, y, count, seed=0):
    table, choices = table_of(x, y)
    return advise(table, choices, maximising(choices, seed), count)
