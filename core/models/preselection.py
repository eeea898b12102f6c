"""Lets a swarm search a costly function: of each iteration's positions, only the most promising are worked out."""

from collections.abc import Callable

import numpy as np

from core.arrays import Floats
from core.models.forms import similarity, squared_distances

LENGTH_SCALE = 0.15
ROUGHNESS = 1e-4
HOPES = (1.0, 3.0)
"""Standard deviations by which a position may turn out better than estimated. Each picks one position."""
WORTHWHILE = 0.001
"""The smallest relative gain that is worth an evaluation."""


class Preselection:
    """A swarm's cost, for an `error` that is positive. Positions that are passed over cost infinity.

    A Gaussian process through the logarithms of the errors so far judges what is promising. It never stands in for an
    error, so a swarm's leaders and its result are always true values.
    """

    def __init__(self, error: Callable[[Floats], float], at_first: int) -> None:
        self._error = error
        self._at_first = at_first
        self._points: list[Floats] = []
        self._logs: list[float] = []

    def __call__(self, positions: Floats) -> Floats:
        costs = np.full(len(positions), np.inf)
        for index in self._promising(positions) if self._points else _spread_out(positions, self._at_first):
            costs[index] = self._error(positions[index])
            self._points.append(positions[index].copy())
            self._logs.append(np.log(costs[index] + 1e-12))
        return costs

    def _promising(self, positions: Floats) -> list[int]:
        points = np.array(self._points) / LENGTH_SCALE
        # How bad the bad positions are is of no interest, and would swamp the differences among the good ones.
        logs = np.minimum(self._logs, np.quantile(self._logs, 0.75))
        among, towards = (similarity(a, points) for a in (points, positions / LENGTH_SCALE))
        solved = np.linalg.solve(among + ROUGHNESS * np.eye(len(logs)), np.column_stack([logs - logs.max(), towards.T]))
        variance = (logs - logs.max()) @ solved[:, 0] / len(logs)
        uncertainty = np.sqrt(variance * np.maximum(1 - (towards * solved[:, 1:].T).sum(axis=1) - ROUGHNESS, 0))
        hoped = logs.max() + towards @ solved[:, 0] - np.outer(HOPES, uncertainty)
        return sorted({int(each.argmin()) for each in hoped if each.min() < logs.min() - WORTHWHILE})


def _spread_out(positions: Floats, count: int) -> list[int]:
    """The first position, then each time the one farthest from those chosen."""
    chosen = [0]
    while len(chosen) < count:
        chosen.append(int(squared_distances(positions, positions[chosen]).min(axis=1).argmax()))
    return chosen
