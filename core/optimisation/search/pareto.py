"""The Pareto front: the points that no other beats in every objective at once."""

from collections.abc import Callable

import numpy as np

from core.arrays import Floats, Ints
from core.models.forms import squared_distances
from core.optimisation.search.automatic import first_look, offspring

Objectives = Callable[[Floats], Floats]
"""Maps (points, dimensions) to (points, objectives). Lower is better."""

FRONT_SIZE = 100
GENERATIONS = 45
NEIGHBOURS = 8
POOREST_BARGAIN = 0.01
"""The least gain that is worth a loss, with both as shares of the front's extent."""


def pareto_front(objectives: Objectives, known: Floats, random: np.random.Generator) -> tuple[Floats, Floats]:
    """Up to `FRONT_SIZE` points of the unit cube with their objectives, in the order of the first objective."""
    points = np.vstack([known, first_look(5 * FRONT_SIZE, known.shape[1], random)])
    values = objectives(points)
    for _ in range(GENERATIONS + 4 * known.shape[1]):
        kept = _survivors(values)
        points, values = points[kept], values[kept]
        children = _children(points, values, random)
        points, values = np.vstack([points, children]), np.vstack([values, objectives(children)])
    kept = _survivors(values)
    kept = kept[beaten_by(values[kept]) == 0]
    return points[kept], values[kept]


def beaten_by(values: Floats) -> Ints:
    """How many points are at least as good as each in every objective, and better in one."""
    no_worse = np.ones((len(values), len(values)), bool)
    for column in values.T:
        no_worse &= column[:, None] <= column
    return (no_worse & ~no_worse.T).sum(axis=0)


def without_poor_bargains(front: Floats) -> Floats:
    """Objectives in which a point is beaten too if it gives up much of one for next to nothing of another."""
    scaled = _scaled(front)
    return scaled + POOREST_BARGAIN * scaled.sum(axis=1, keepdims=True)


def _children(points: Floats, values: Floats, random: np.random.Generator) -> Floats:
    """Half explore by differential evolution. The others mix neighbours on the front, to refine it and fill gaps."""
    scaled = _scaled(values)
    nearest = np.argsort(squared_distances(scaled, scaled), axis=1)[:, :NEIGHBOURS]
    parents = random.integers(len(points), size=FRONT_SIZE)
    parents[-4 * values.shape[1] :] = np.resize(values.argmin(axis=0), 4 * values.shape[1])[:FRONT_SIZE]
    first, second = points[nearest[parents, random.integers(nearest.shape[1], size=(2, FRONT_SIZE))]]
    explorers = offspring(points[parents], first, random)
    explorers = np.where(random.random(first.shape) < random.random((FRONT_SIZE, 1)), second, explorers)
    nudges = random.normal(size=first.shape) * 10 ** random.uniform(-2, -0.3, (FRONT_SIZE, 1))
    nudges *= random.random(first.shape) < 1.5 / points.shape[1]
    refiners = points[parents] + random.uniform(0, 0.8, (FRONT_SIZE, 1)) * (first - second) + nudges
    return np.clip(np.where(random.random((FRONT_SIZE, 1)) < 0.5, explorers, refiners), 0, 1)


def _scaled(values: Floats) -> Floats:
    return (values - values.min(axis=0)) / np.maximum(np.ptp(values, axis=0), 1e-12)


def _survivors(values: Floats) -> Ints:
    """The least beaten of the distinct points, in the order of the first objective."""
    distinct = np.unique(values, axis=0, return_index=True)[1]
    beaten = beaten_by(values[distinct])
    front = distinct[beaten == 0]
    if len(front) <= FRONT_SIZE:
        return distinct[np.sort(np.argsort(beaten, kind="stable")[:FRONT_SIZE])]
    return front[_thinned_by_area(values[front]) if values.shape[1] == 2 else _thinned_by_distance(values[front])]


def _thinned_by_area(front: Floats) -> Ints:
    """Drops the points that add least to the hypervolume, but never two neighbours at once, nor an end."""
    kept = np.arange(len(front))
    while (excess := len(kept) - FRONT_SIZE) > 0:
        first, second = front[kept].T
        area = np.concatenate([[np.inf], np.diff(first)[1:] * -np.diff(second)[:-1], [np.inf]])
        dips = 1 + np.flatnonzero((area[1:-1] < area[:-2]) & (area[1:-1] <= area[2:]))
        kept = np.delete(kept, dips[np.argsort(area[dips])[: (excess + 1) // 2]])
    return kept


def _thinned_by_distance(front: Floats) -> Ints:
    """Keeps the best in each objective, then each time the point that those kept fall furthest short of."""
    scaled = _scaled(front)
    shortfall = (scaled[:, None] - scaled).max(axis=2)
    kept = np.unique(front.argmin(axis=0)).tolist()
    uncovered = shortfall[kept].min(axis=0)
    while len(kept) < FRONT_SIZE:
        kept.append(int(uncovered.argmax()))
        uncovered = np.minimum(uncovered, shortfall[kept[-1]])
    return np.sort(kept)
