"""The width of a curve's band, from the errors on runs that were left out."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.benchmark.scores import COVERAGE
from core.curves.grid import Grid
from core.curves.model import error_terms, values_at

SMOOTHING = 0.03
"""As a share of a leg: errors this near to each other are pooled."""
ROUNDS, STRAY = 40, 25
"""A squared error counts as at most STRAY times its variance in the band's shape."""


@dataclass(frozen=True, eq=False)
class Points:
    """The runs' own points on the grid: (points,) each."""

    run: Ints
    index: Floats
    y: Floats

    @property
    def weights(self) -> Floats:
        """Every run counts alike, however many points it has. They add up to 1."""
        counts = np.bincount(self.run)
        return 1 / counts[self.run] / np.count_nonzero(counts)

    def of(self, curves: Floats) -> Floats:
        return values_at(curves, self.run, self.index)

    def quantile(self, values: Floats, level: float) -> float:
        order = np.argsort(values)
        return float(np.interp(level, np.cumsum(self.weights[order]), values[order]))


def fit_band(grid: Grid, points: Points, held_out: Floats, doubts: Floats) -> tuple[Floats, Floats]:
    """`CurveModel.floor` and `growth`. `held_out` is (runs, grid points), and `doubts` (runs, 1)."""
    squares = (points.of(held_out) - points.y) ** 2 / doubts[points.run, 0]
    squares = np.maximum(squares, 1e-12 * squares.mean() or 1e-20 * np.mean(points.y**2))
    everyone, others = _pooled(grid, points, squares, len(held_out))
    terms = np.array([np.ones(len(squares)), points.of(others), *points.of(error_terms(held_out, grid.starts))])
    sizes = terms @ points.weights
    factors = np.divide(squares @ points.weights / len(terms), sizes, out=np.zeros(len(terms)), where=sizes > 0)
    for _ in range(ROUNDS):
        # Each round raises the likelihood of normal errors whose variance is this sum of terms.
        variance = factors @ terms
        pulls = points.weights / variance
        factors *= np.sqrt(terms @ (pulls * np.minimum(squares / variance, STRAY)) / np.maximum(terms @ pulls, 1e-300))
    factors *= points.quantile(squares / (factors @ terms), COVERAGE)
    return factors[0] + factors[1] * everyone, factors[2:]


def _pooled(grid: Grid, points: Points, squares: Floats, runs: int) -> tuple[Floats, Floats]:
    """The mean squared error near each grid point, and (runs, grid points): the same without each run's own."""
    kernel = np.zeros((len(grid.x), len(grid.x)))
    for leg in grid.legs:
        steps = np.linspace(0, 1, leg.stop - leg.start)
        kernel[leg, leg] = np.exp(-0.5 * (np.subtract.outer(steps, steps) / SMOOTHING) ** 2)
    sums, counts = np.zeros((2, runs, len(grid.x)))
    cells = points.run, points.index.round().astype(int)
    np.add.at(sums, cells, squares * points.weights)
    np.add.at(counts, cells, points.weights)
    sums, counts = sums @ kernel, counts @ kernel
    # Where few runs reach, it is drawn towards the mean over the whole curve.
    prior = counts.mean() / 10
    total, count = sums.sum(axis=0) + prior * (squares @ points.weights), counts.sum(axis=0) + prior
    return total / count, (total - sums) / (count - counts)
