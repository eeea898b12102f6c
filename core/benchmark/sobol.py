"""Sobol sensitivity indices: the share of a model's variance that is due to each input."""

import math
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.benchmark.probing import entangled, probe
from core.models.surrogate import Surrogate

SECONDS = 1.0
FEWEST_POINTS, MOST_POINTS = 256, 8192


@dataclass(frozen=True, eq=False)
class Sobol:
    """The inputs vary independently, each over the values that it has in the table."""

    first: Floats
    """By the input alone."""
    total: Floats
    """With its interactions."""
    points: int
    correlated: bool
    """In the table, an input largely follows from the others, so the indices rest on settings that were never run."""


def sobol_indices(surrogate: Surrogate, seed: int) -> Sobol:
    from scipy import stats

    x = surrogate.domain.x
    width = x.shape[1]
    predict, affordable = probe(surrogate, x, SECONDS)
    points = 2 ** int(math.log2(max(FEWEST_POINTS, min(affordable // (width + 2), MOST_POINTS))))
    shares = stats.qmc.Sobol(2 * width, rng=seed, bits=64).random(points)
    a, b = np.hsplit(np.take_along_axis(np.tile(np.sort(x, axis=0), 2), (shares * len(x)).astype(int), axis=0), 2)
    # SciPy would build the mixtures for all inputs at once, in memory that grows with the square of their number.
    mixed = np.array([predict(np.where(np.arange(width) == place, b, a)) for place in range(width)])
    outputs = {"f_A": predict(a), "f_B": predict(b), "f_AB": mixed}
    # SciPy fails on a single input with a single output, so the output is given twice.
    indices = stats.sobol_indices(func={name: np.stack([y, y], axis=-2) for name, y in outputs.items()}, n=points)
    first, total = (
        np.clip(np.reshape(found, (2, -1))[0], 0, 1) for found in (indices.first_order, indices.total_order)
    )
    return Sobol(np.minimum(first, total), total, points, bool(entangled(surrogate).any()))
