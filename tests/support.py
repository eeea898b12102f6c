"""Tables, datasets and fitted models for tests."""

import itertools

import numpy as np

from core.benchmark.cross_validation import cross_validate
from core.benchmark.final import finalise
from core.benchmark.settings import BenchmarkSettings
from core.tables.dataset import Dataset, Variable
from core.tables.patterns import row_labels
from core.tables.reading.files import pasted_source, read_sources
from core.tables.table import ReadOptions
from core.workers.tasks import Runner


def read_pasted(text, options=None):
    return read_sources([pasted_source(text)], options or ReadOptions())


def full_factorial(*levels):
    return np.array(list(itertools.product(*levels)), float)


def make_dataset(x, y, **fields):
    x, nothing = np.asarray(x, float), np.zeros(len(y), bool)
    inputs = tuple(Variable(f"x{index}", f"x{index}") for index in range(x.shape[1]))
    defaults = {"inputs": inputs, "target": Variable("y", "y"), "excluded": nothing, "hard": nothing}
    defaults["groups"] = row_labels(x)
    return Dataset(x=x, y=np.asarray(y, float), rows=np.arange(len(y)), **(defaults | fields))


def quick_final(dataset, model, **choices):
    settings = BenchmarkSettings(**({"models": (model,), "folds": 3, "repeats": 1, "effort": "quick"} | choices))
    benchmark = cross_validate(dataset, settings, Runner())
    assert not benchmark.absent, benchmark.absent
    return finalise(dataset, settings, benchmark, model, Runner())


def quick_surrogate(dataset, model, **choices):
    return quick_final(dataset, model, **choices).surrogate
