"""How often a split plot's tests raise false alarms, and how often intervals hold in a new block.

python -m tests.benchmarks.trials.split_plots
"""

import numpy as np

from core.experiments.analysis.effects import analyse_effects
from core.experiments.analysis.settings import EffectsSettings
from core.tables.building import build_dataset
from core.tables.making import make_table
from core.tables.roles.guessing import guess_choices
from tests.support import quick_surrogate

FACTORS = ("deck angle", "amplitude", "feed rate")


def truth(x):
    return 80 + 3 * x[:, 1] - 2 * x[:, 2] + 1.5 * x[:, 0] * x[:, 1] - 2 * x[:, 1] ** 2


def split_plot(random, sizes=(3, 4, 3, 5, 4, 3, 4, 4, 3), days=3, plot_scatter=1.5, day_scatter=3.0):
    """An invented, unbalanced trial. The first factor is hard to change, and on average has no effect."""
    plot = np.repeat(np.arange(len(sizes)), sizes)
    day, x = plot * days // len(sizes), random.choice([-1.0, 0.0, 1.0], (len(plot), 3))
    x[:, 0] = plot % 3 - 1
    shared = random.normal(0, plot_scatter, len(sizes))[plot] + random.normal(0, day_scatter * (days > 1), days)[day]
    columns = {"Block": day + 1.0} if days > 1 else {}
    columns |= {"Whole plot": plot + 1.0, **dict(zip(FACTORS, x.T, strict=True))}
    table = make_table("trial", columns | {"yield": truth(x) + shared + random.normal(0, 0.5, len(x))})
    return table, guess_choices(table, targets=["yield"], inputs=FACTORS)


def false_alarms(trials, **shape):
    """The share of trials in which the idle, hard-to-change factor is called clear."""
    random, alarms = np.random.default_rng(0), []
    for _ in range(trials):
        effects = analyse_effects(*split_plot(random, **shape), "yield", EffectsSettings())
        alarms.append(next(each.test.p for each in effects.factors if each.variable.name == FACTORS[0]) < 0.05)
    return np.mean(alarms)


def coverage(trials, model, **shape):
    """Of the 90% intervals, for runs in new blocks and plots."""
    random, held = np.random.default_rng(1), []
    scatter = np.linalg.norm([0.5, shape.get("plot_scatter", 1.5), 3.0 * (shape.get("days", 3) > 1)])
    for _ in range(trials):
        surrogate = quick_surrogate(build_dataset(*split_plot(random, **shape), "yield"), model, folds=5, repeats=None)
        x = random.uniform(-1, 1, (500, 3))
        y, (_, low, high) = truth(x) + random.normal(0, scatter, len(x)), surrogate.interval(x)
        held.append(np.mean((low <= y) & (y <= high)))
    return np.mean(held)


if __name__ == "__main__":
    for shape in ({}, {"days": 1}):
        print(shape, f"false alarms {false_alarms(600, **shape):.3f}")
    for shape in ({}, {"days": 1}):
        for model in ("Regression equation", "Polynomial"):
            print(shape, model, f"coverage {coverage(20, model, **shape):.3f}")
