"""The default search: a wide look, differential evolution from its best points, then a pattern search."""

import numpy as np

from core.arrays import Floats, Ints
from core.models.forms import squared_distances
from core.swarms import Cost, Found, scattered

FIRST_LOOK = 768
POPULATION = 64
MOST_GENERATIONS = 300
PATIENCE = 12
NEGLIGIBLE = 1e-4
"""A gain over `PATIENCE` generations that leaves the rest to the pattern search. Costs are of order 1."""
RIVALS = 6
"""Far-apart points of the first look that climb their own hills, in case the population gathers on the wrong one."""
FIRST_STEP, LAST_STEP = 0.25, 1e-4
MOST_ROUNDS = 60


def minimise(cost: Cost, known: Floats, random: np.random.Generator) -> Found:
    """`known` holds points that are worth a look, such as the runs. It may have no rows."""
    points = np.vstack([known, first_look(FIRST_LOOK, known.shape[1], random)])
    costs = cost(points)
    order = np.argsort(costs, kind="stable")
    rivals = order[apart(points[order[: len(order) // 8]], RIVALS, 0.3)]
    fittest = order[:POPULATION]
    climbed, climbed_costs = _climb(cost, points[rivals], costs[rivals], FIRST_STEP, FIRST_STEP / 8)
    population, scores, curve = _evolve(cost, points[fittest], costs[fittest], random)
    finalists = np.array([population[scores.argmin()], climbed[climbed_costs.argmin()]])
    points, costs = _climb(cost, finalists, np.array([scores.min(), climbed_costs.min()]), FIRST_STEP / 8, LAST_STEP)
    return Found(points[costs.argmin()], float(costs.min()), np.array([*curve, costs.min()]))


def first_look(count: int, dimensions: int, random: np.random.Generator) -> Floats:
    """Points all over the cube and on its faces, where the optimum of a surrogate often lies."""
    return np.clip(1.2 * scattered(count, dimensions, random) - 0.1, 0, 1)


def apart(points: Floats, count: int, distance: float) -> Ints:
    """The first points that differ from each other by `distance`, as a root mean square over the dimensions."""
    chosen: list[int] = []
    free = np.ones(len(points), bool)
    while free.any() and len(chosen) < count:
        chosen.append(int(free.argmax()))
        free &= squared_distances(points, points[chosen[-1:]])[:, 0] > distance**2 * points.shape[1]
    return np.array(chosen, dtype=int)


def offspring(parents: Floats, guides: Floats, random: np.random.Generator) -> Floats:
    """Differential evolution's step: towards a guide, plus the difference of two others, in some coordinates."""
    count, dimensions = parents.shape
    first, second = random.integers(count, size=(2, count))
    stride = random.uniform(0.3, 0.9, (count, 1))
    mutants = parents + stride * (guides - parents + parents[first] - parents[second])
    crossed = random.random(parents.shape) < random.uniform(0.4, 1.2, (count, 1))
    children = np.where(crossed, mutants, parents)
    # Without a jolt, a coordinate on which all agree, such as a category, could never change again.
    jolted = np.flatnonzero(random.random(count) < 0.15)
    children[jolted, random.integers(dimensions, size=len(jolted))] = random.uniform(-0.1, 1.1, len(jolted))
    return np.clip(children, 0, 1)


def _evolve(
    cost: Cost, population: Floats, costs: Floats, random: np.random.Generator
) -> tuple[Floats, Floats, list[float]]:
    curve, typical = [costs.min()], [np.median(costs)]
    while len(curve) <= PATIENCE or (
        len(curve) <= MOST_GENERATIONS and typical[-PATIENCE - 1] - typical[-1] > NEGLIGIBLE
    ):
        guides = np.argsort(costs)[random.integers(len(costs) // 5, size=len(costs))]
        children = offspring(population, population[guides], random)
        child_costs = cost(children)
        better = child_costs <= costs
        population[better], costs[better] = children[better], child_costs[better]
        curve.append(costs.min())
        typical.append(np.median(costs))
    return population, costs, curve


def _climb(cost: Cost, points: Floats, costs: Floats, first_step: float, last_step: float) -> tuple[Floats, Floats]:
    """Each point tries a step along every axis, and all its last good steps at once. It halves its step on failure."""
    dimensions = points.shape[1]
    axes = np.vstack([np.eye(dimensions), -np.eye(dimensions)])
    steps = np.full(len(points), first_step)
    for _ in range(MOST_ROUNDS):
        if not len(active := np.flatnonzero(steps >= last_step)):
            break
        moves = steps[active, None, None] * axes
        tried, tried_costs = _try(cost, points[active], moves)
        together = (moves * (tried_costs < costs[active, None])[:, :, None]).sum(axis=1, keepdims=True)
        leaps, leap_costs = _try(cost, points[active], together * np.array([[0.5], [1], [3]]))
        tried, tried_costs = np.hstack([tried, leaps]), np.hstack([tried_costs, leap_costs])
        best = np.arange(len(active)), tried_costs.argmin(axis=1)
        better = tried_costs[best] < costs[active]
        points[active[better]], costs[active[better]] = tried[best][better], tried_costs[best][better]
        steps[active[~better]] /= 2
    return points, costs


def _try(cost: Cost, points: Floats, moves: Floats) -> tuple[Floats, Floats]:
    tried = np.clip(points[:, None] + moves, 0, 1)
    return tried, cost(tried.reshape(-1, points.shape[1])).reshape(len(points), -1)
