"""Grainfit's closed loop on the shear test, without a campaign's folders."""

import numpy as np
from scipy.stats import qmc

from core.calibration.next_runs import choose_runs, first_runs
from core.calibration.question import Measurement, Question
from core.calibration.simulated import Output, SimulatedTest
from core.curves.curve import Curve
from core.optimisation.request import Bound
from core.tables.dataset import Variable
from tests.benchmarks.calibration.shear import NAMES, simulate, values_at

BATCH = 4
INPUTS = tuple(Variable(name, name, log=name == "stiffness") for name in NAMES)
BOUNDS = tuple(Bound(*each) for each in zip(NAMES, values_at(0), values_at(1), strict=True))
RESULTS = ("deviator", "volume change")


def shear_test(x):
    runs, along = [simulate(values) for values in x], Variable("strain", "strain")
    outputs = tuple(
        Output(
            variable=Variable(name, name), x=np.array(x), along=along, curves=tuple(Curve(r[0], r[at]) for r in runs)
        )
        for at, name in enumerate(RESULTS, 1)
    )
    return SimulatedTest(name="shear", inputs=INPUTS, outputs=outputs, planned_bounds=BOUNDS, can_run=True)


def question_of(material):
    curves = zip(RESULTS, material.measured, strict=True)
    return Question(
        measurements=tuple(
            Measurement(test="shear", response=n, curves=(Curve(material.strain, y),)) for n, y in curves
        )
    )


def spread_runs(count, seed):
    return [values_at(unit) for unit in qmc.LatinHypercube(4, seed=seed, optimization="random-cd").random(count)]


def closed_loop(material, budget, seed=0):
    """The settings so far and the calibration from them, after each batch."""
    x = spread_runs(first_runs(len(INPUTS)), seed)
    while True:
        calibration, runs = choose_runs([shear_test(x)], question_of(material), min(BATCH, budget - len(x)))
        yield x, calibration
        if not runs:
            return
        x = x + [np.array([run.settings[name] for name in NAMES]) for run in runs]
