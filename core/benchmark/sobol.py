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


@dataclass(frozen=True, eq=False)
class _Observed:
    """The distribution of one column."""

    ascending: Floats

    def ppf(self, share: Floats) -> Floats:
        return self.ascending[(share * len(self.ascending)).astype(int)]


def sobol_indices(surrogate: Surrogate, seed: int) -> Sobol:
    from scipy import stats

    x = surrogate.domain.x
    predict, affordable = probe(surrogate, x, SECONDS)
    points = 2 ** int(math.log2(max(FEWEST_POINTS, min(affordable // (x.shape[1] + 2), MOST_POINTS))))
    # SciPy fails on a single input with a single output, so the output is given twice.
    indices = stats.sobol_indices(
        func=lambda columns: np.tile(predict(columns.T), (2, 1)),
        n=points,
        dists=[_Observed(np.sort(column)) for column in x.T],
        rng=seed,
    )
    first, total = (
        np.clip(np.reshape(found, (2, -1))[0], 0, 1) for found in (indices.first_order, indices.total_order)
    )
    return Sobol(np.minimum(first, total), total, points, bool(entangled(surrogate).any()))
