"""The design space against the truth, on invented plants: `python -m tests.benchmarks.design_space [KIND...]`.

Targets: the stated chance is within 5 points of the truth on average, and at least 90% of the runs in the safe box pass
in nine plants of ten. Times are processor seconds on one core.
"""

import argparse
import os
import time

from core.workers.worker import SINGLE_THREADED

os.environ.update(SINGLE_THREADED)

import numpy as np

from core.benchmark.settings import BenchmarkSettings
from core.optimisation.design_space.setpoint import production_of
from core.study.experiment import Experiment, Screening
from core.study.modelling import Modelling
from core.study.modelling_steps import compare, evaluate
from core.study.optimising import Optimising
from core.workers.tasks import Runner
from tests.core.optimisation.plants import KINDS, Plant

SETTINGS = BenchmarkSettings(models=("Gaussian process", "Polynomial", "Regression equation"), effort="quick")
FIRST_SEED = 1000
"""Lower seeds, and only the kinds in `plants.SEEN`, were used to design the method."""


def fitted(plant, settings=SETTINGS):
    return evaluate(compare(Modelling(*plant.table(), settings), Runner()), Runner())


def in_box(plant, optimum, count=400):
    """Settings spread evenly over the box."""
    space, random = optimum.design_space, np.random.default_rng(0)
    x = random.uniform(*space.box.T, (50 * count, len(space.box)))
    if plant.parts:
        x[:, plant.parts - 1] = 100 - x[:, : plant.parts - 1].sum(axis=1)
        x = x[((x >= space.box[:, 0] - 1e-9) & (x <= space.box[:, 1] + 1e-9)).all(axis=1)]
    if plant.categories:
        x[:, -1] = random.choice(plant.codes(space.categories["deck"]), len(x))
    return x[:count]


def measure(plant, modelling):
    optimising, started = (
        Optimising(Experiment(modelling=modelling, screening=Screening(request=plant.request()))),
        time.process_time(),
    )
    optimum = optimising.work_out("optimum", Runner())
    seconds, space = time.process_time() - started, optimum.design_space
    setpoint, others = optimum.proposals.x[:1].copy(), plant.anywhere(300)
    as_modelled = others.copy()
    if plant.categories:
        codes = plant.codes(optimum.proposals.factors[-1].categories)
        setpoint[:, -1], others[:, -1] = codes[int(setpoint[0, -1])], codes[others[:, -1].astype(int)]
    truth, mapped = (
        plant.chance(others, 300),
        production_of(modelling.surrogates, optimising.request, space.errors).odds(as_modelled, 64).chance,
    )
    found = {
        "stated": space.chances[0],
        "true": plant.chance(setpoint)[0],
        "best": plant.chance(others[np.argsort(truth)[-5:]]).max(),
        "map": np.abs(mapped - truth).mean(),
        "seconds": seconds,
        "passes": np.nan,
        "width": np.nan,
    }
    if space.box is not None:
        numeric = plant.parts + plant.numbers
        found["passes"] = plant.chance(in_box(plant, optimum), 20).mean()
        found["width"] = np.ptp(space.box[:numeric], axis=1).mean() / 100
    return found


def summary(name, results):
    each = {key: np.array([result[key] for result in results]) for key in results[0]}
    boxed, error = ~np.isnan(each["passes"]), 100 * (each["stated"] - each["true"])
    print(
        f"{name}: the chance is off by {np.abs(error).mean():.1f} points ({error.mean():+.1f} on average), "
        f"and over the map by {100 * each['map'].mean():.1f}; the setpoint has {each['true'].mean():.1%} "
        f"(the best of 300 settings {each['best'].mean():.1%}); {boxed.sum()} of {len(results)} have a box, "
        f"{(each['passes'] >= 0.9).sum()} of which pass; a range is {np.nanmedian(each['width']):.0%} of its factor's; "
        f"{np.median(each['seconds']):.2f} s (at most {each['seconds'].max():.2f})",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.design_space", description=__doc__)
    parser.add_argument("kinds", nargs="*", default=list(KINDS), metavar="KIND", help=", ".join(KINDS))
    parser.add_argument("--plants", type=int, default=10, help="of each kind")
    arguments, results = parser.parse_args(), []
    for kind in arguments.kinds:
        first = FIRST_SEED * (1 + list(KINDS).index(kind))
        plants = [Plant(kind, seed) for seed in range(first, first + arguments.plants)]
        results += [measure(plant, fitted(plant)) for plant in plants]
        summary(kind, results[-len(plants) :])
    summary("all", results)


if __name__ == "__main__":
    main()
