"""False alarms in 100 steady rows, and how soon a step is flagged, with models fitted to invented plants.

A step is one standard deviation of the model's true error, or of the noise alone. It begins after 0 to 60 steady rows,
or at once. The textbook CUSUM (k = 0.5, h = 5) takes its spread from the model's quoted RMSE.
The lines for settings, sizes and models are of the plants with independent noise.
"""

import argparse
import os
from collections import defaultdict

from core.workers.worker import SINGLE_THREADED

os.environ.update(SINGLE_THREADED)

import numpy as np

from core.prediction.new_runs import Runs
from core.prediction.watch import watch
from core.study.watching import frozen_model
from tests.benchmarks.drift.plants import Plant, fitted, table_of

MODELS = (("Gaussian process",), ("Polynomial",), ("Linear regression",), ("Gaussian process", "Polynomial", "Ridge"))
ROWS, STREAMS, WITHIN = (40, 80, 160), 5, 20


def cases(first, count):
    for seed in range(first, first + count):
        random = np.random.default_rng(seed)
        plant = Plant(seed, int(random.integers(2, 6)), random.uniform(0.5, 1.5), 0.5 * (seed % 5 == 0))
        x = plant.settings(random, ROWS[seed % len(ROWS)])
        yield plant, fitted(table_of(x, plant.measure(random, x)), MODELS[seed % len(MODELS)], repeats=1)


def cusum_alarms(errors):
    sums = np.zeros(2)
    for error in errors:
        sums = np.maximum(sums + np.array([error, -error]) - 0.5, 0)
        if sums.max() > 5:
            return True
    return False


def outcomes(plant, modelling):
    """For each stream of new rows: whether it is at one setpoint, and what came of it."""
    ((result, evaluation),) = modelling.tested
    frozen, random = frozen_model(result, evaluation), np.random.default_rng([plant.seed, 1])
    anywhere = plant.settings(random, 500)
    error = np.sqrt(plant.noise**2 + np.mean((frozen.surrogate.predict(anywhere) - plant.truth(anywhere)) ** 2))
    for at_setpoint in (False, True) * STREAMS:
        x = plant.settings(random, 100, at_setpoint)
        y, start = plant.measure(random, x), int(random.integers(61))
        steady = watch(frozen, [Runs("", np.arange(100), x, y)])
        found = [steady.state == "drift", steady.state == "misses"]
        found.append(cusum_alarms(steady.errors / evaluation.final.expected.rmse))
        for size, first, rows in (
            (error, start, WITHIN),
            (error, 0, WITHIN),
            (error, start, 2 * WITHIN),
            (plant.noise, start, WITHIN),
            (2 * error, start, WITHIN),
        ):
            runs = np.arange(first + rows)
            shifted = y[runs] + random.choice([-size, size]) * (runs >= first)
            found.append(watch(frozen, [Runs("", runs, x[runs], shifted)]).state == "drift")
        yield at_setpoint, found


def report(plants):
    groups = defaultdict(list)
    for plant, modelling in plants:
        for at_setpoint, found in outcomes(plant, modelling):
            kinds = (
                "all",
                "independent noise",
                "at one setpoint" if at_setpoint else "anywhere in the data",
                f"fitted to {modelling.table.row_count:3} rows",
                modelling.surrogates[0].model,
            )
            for kind in ("all", "noise with a memory") if plant.memory else kinds:
                groups[kind].append(found)
    heads = ("false drift", "false misses", "CUSUM false", "1 SD in 20", "at once")
    heads += ("1 SD in 40", "1 noise SD", "2 SD in 20")
    print(f"{'per cent':22}{'streams':>8}", *(f"{head:>13}" for head in heads))
    for kind, found in sorted(groups.items()):
        print(f"{kind:22}{len(found):8}", *(f"{100 * share:13.1f}" for share in np.mean(found, axis=0)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=1000, help="the limit was set on the plants below 1000")
    parser.add_argument("--plants", type=int, default=96)
    arguments = parser.parse_args()
    report(cases(arguments.first, arguments.plants))
