"""Invented noisy responses on the usual designs. The truth is known, so a proposal can be run as often as wanted."""

import math

import numpy as np
import pydoe
from scipy.stats import qmc

from core.experiments.design.orthogonal import orthogonal_array
from core.optimisation.request import Goal
from core.tables.dataset import Variable
from tests.support import make_dataset

ARRAYS = {"L9": [3] * 3, "L16": [4] * 4, "L27": [3] * 5, "L50": [5] * 7, "L125": [5] * 6}
HYPERCUBES = {"15 spread": 2, "30 spread": 4, "60 spread": 5, "150 spread": 7}
DESIGNS = (*ARRAYS, "Box-Behnken", *HYPERCUBES)
KINDS = ("peak", "trend", "wavy", "bump", "saturating", "floor")
LIMITS = {"saturating": (0, 100), "floor": (0, math.inf)}
NOISES = (0.03, 0.1, 0.3)
"""As shares of the response's spread."""


class Trial:
    def __init__(self, x, kind, random, name="y"):
        self.kind, self._random, self.truth = kind, random, _response(kind, x.shape[1], random)
        self._noise = random.choice(NOISES) * self.truth(x).std()
        self.goal = Goal(name, "minimise" if kind == "floor" else "maximise")
        self.dataset = make_dataset(
            x, self.run(x), target=Variable(name, name), limits=LIMITS.get(kind, (-math.inf, math.inf))
        )

    def run(self, x):
        true = self.truth(x)
        noise = self._noise * (np.sqrt((true - 4) / 0.7) if self.kind == "floor" else 1)
        return np.minimum(true + noise * self._random.normal(size=len(x)), 100 if self.kind == "saturating" else np.inf)

    def share_within(self, setting, low, high):
        runs = self.run(np.tile(setting, (200, 1)))
        return np.mean((low <= runs) & (runs <= high))


def invent(design, kind, seed):
    random = np.random.default_rng(seed)
    if design in ARRAYS:
        x = orthogonal_array(ARRAYS[design], int(design[1:])) / (ARRAYS[design][0] - 1)
    elif design in HYPERCUBES:
        x = qmc.LatinHypercube(HYPERCUBES[design], rng=random).random(int(design.split()[0]))
    else:
        x = (pydoe.bbdesign(3, center=3) + 1) / 2
    return Trial(x, kind, random)


def _response(kind, factors, random):
    weights, centre = random.permutation(0.65 ** np.arange(factors)), random.uniform(0.1, 0.9, factors)
    slopes = random.choice([-1, 1], factors) * weights
    pairs = random.normal(size=(factors, factors)) * np.outer(weights, weights)
    waves, phases = 3.5 * random.normal(size=(factors, 12)) * weights[:, None], random.uniform(0, 7, 12)

    def shape(x):
        bowl, crossed = (x - centre) ** 2 @ weights, ((x - 0.5) @ pairs * (x - 0.5)).sum(axis=1)
        shapes = {
            "peak": 0.15 * crossed - bowl,
            "trend": x @ slopes + 0.4 * crossed,
            "wavy": np.cos(x @ waves + phases).sum(axis=1),
            "bump": np.exp(-3 * bowl),
        }
        return shapes.get(kind, x @ slopes - 1.2 * bowl + 0.3 * crossed)

    sample, top = shape(random.random((500, factors))), random.uniform(93, 100)

    def response(x):
        z = (shape(x) - sample.mean()) / sample.std()
        return {"saturating": top / (1 + np.exp(-1.6 - z)), "floor": 4 + np.exp(-0.9 * z - 0.5)}.get(kind, 50 + 10 * z)

    return response
