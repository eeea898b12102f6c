"""How often near-replicates, logs and drift are found where they are, and where they are not."""

import numpy as np
from scipy.stats import qmc

from core.benchmark.cross_validation import cross_validate
from core.benchmark.final import finalise
from core.benchmark.settings import BenchmarkSettings
from core.tables.building import build_dataset
from core.tables.groups import IN_BLOCKS
from core.tables.making import make_table
from core.tables.roles.guessing import guess_choices
from core.workers.tasks import Runner
from tests.benchmarks.surrogate.designs import factorial, invented_response

TABLES = 60
SETTINGS = BenchmarkSettings(("Polynomial",), repeats=1, effort="quick")


def _walks(random, rows, width, lines=1):
    """The lines take turns at random."""
    line, steps = random.integers(lines, size=rows), random.normal(size=(lines, rows, width)).cumsum(axis=1)
    x = steps[line, np.arange(rows)]
    return (x - x.min(axis=0)) / np.ptp(x, axis=0), line


def _table(kind, random):
    """The columns, of which the inputs start with x."""
    rows, width = int(random.choice([30, 60, 150, 400])), int(random.integers(2, 7))
    x, drift, others = random.random((rows, width)), 0, {}
    if kind == "Latin hypercube, sorted by an input":
        x = qmc.LatinHypercube(width, seed=random).random(rows)
        x = x[np.argsort(x[:, 0])]
    elif "factorial" in kind:
        x = factorial(*random.integers(3, 6, 2), random.integers(2, 16))
        x = random.permutation(np.tile(x, (2, 1))) if "random" in kind else x
    elif kind == "skewed and correlated":
        x = np.exp(random.normal(size=(rows, width)) + random.normal(size=(rows, 1))) / 10
    elif kind == "near-replicates":
        x = random.permutation(np.repeat(x, random.integers(2, 5, rows), axis=0))
        x += random.normal(0, random.choice([0.001, 0.003]), x.shape)
    elif "log" in kind:
        x, line = _walks(random, max(rows, 150), width + 1, 3 if "three" in kind else 1)
        x, drift, others = x[:, 1:], 3 * x[:, 0], {"line": [f"L{each}" for each in line]}
    elif kind == "drift along the run order":
        drift = np.linspace(0, 2, rows)
    y = invented_response(random, x.shape[1])(x.clip(0, 1)) + random.normal(0, 0.2, len(x)) + drift
    order = np.argsort(y) if kind == "sorted by the result" else np.arange(len(y))
    return {f"x{index}": values[order] for index, values in enumerate(x.T)} | others | {"y": y[order]}


CLEAN = (
    "random",
    "skewed and correlated",
    "Latin hypercube, sorted by an input",
    "sorted by the result",
    "factorial in standard order",
    "replicated factorial in random order",
)
FAULTY = ("near-replicates", "a log", "three logs interleaved", "drift along the run order")


def leaks(_, seed=4242):
    print(f"| Tables, {TABLES} of each | Near-replicates | Log | Scored on the latest runs |")
    for case, kind in enumerate(CLEAN + FAULTY):
        random, found = np.random.default_rng([seed, case]), []
        for _ in range(TABLES):
            table = make_table("", columns := _table(kind, random))
            choices = guess_choices(table, ["y"], [name for name in columns if name.startswith("x")])
            dataset = build_dataset(table, choices, "y")
            benchmark = cross_validate(dataset, SETTINGS, Runner())
            final = finalise(dataset, SETTINGS, benchmark, "Polynomial", Runner())
            found.append(["nearly" in dataset.grouping, IN_BLOCKS in dataset.grouping, bool(final.latest)])
        print(f"| {kind} | {' | '.join(map(str, np.sum(found, axis=0)))} |", flush=True)
