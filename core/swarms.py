"""The grey wolf optimiser and the particle swarm. Both search the unit cube, a whole swarm at a time."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats

Cost = Callable[[Floats], Floats]
"""Maps (points, dimensions) to one cost a point. Lower is better."""

LEADERS = 3
# Clerc and Kennedy's constriction coefficients.
INERTIA, PULL = 0.7298, 1.49618
TOP_SPEED = 0.5


@dataclass(frozen=True, eq=False)
class Found:
    point: Floats
    cost: float
    curve: Floats
    """The lowest cost so far, at the start and after each iteration."""


Swarm = Callable[[Cost, Floats, int, np.random.Generator], Found]


def scattered(count: int, dimensions: int, random: np.random.Generator) -> Floats:
    """A Latin hypercube, (count, dimensions). A pack or a swarm has this shape, and `Found.point` is one row."""
    strata = random.permuted(np.tile(np.arange(count), (dimensions, 1)), axis=1).T
    return (strata + random.random((count, dimensions))) / count


def grey_wolf(cost: Cost, pack: Floats, iterations: int, random: np.random.Generator) -> Found:
    """Mirjalili, Mirjalili and Lewis (2014): each wolf moves to the mean of three steps, one about each leader."""
    leaders, leader_costs = _best(pack, cost(pack))
    curve = [leader_costs[0]]
    for reach in np.linspace(2, 0, iterations, endpoint=False):
        first, second = random.random((2, LEADERS, *pack.shape))
        distance = np.abs(2 * second * leaders[:, None] - pack)
        pack = np.clip((leaders[:, None] - reach * (2 * first - 1) * distance).mean(axis=0), 0, 1)
        leaders, leader_costs = _best(np.vstack([leaders, pack]), np.concatenate([leader_costs, cost(pack)]))
        curve.append(leader_costs[0])
    return Found(leaders[0], float(leader_costs[0]), np.array(curve))


def _best(points: Floats, costs: Floats) -> tuple[Floats, Floats]:
    order = np.argsort(costs, kind="stable")[:LEADERS]
    return points[order], costs[order]


def particle_swarm(cost: Cost, particles: Floats, iterations: int, random: np.random.Generator) -> Found:
    """Kennedy and Eberhart (1995): each particle is pulled towards its own best place and the swarm's."""
    speeds = (random.random(particles.shape) - particles) / 2
    own_best, own_costs = particles.copy(), cost(particles)
    curve = [own_costs.min()]
    for _ in range(iterations):
        first, second = PULL * random.random((2, *particles.shape))
        pull = first * (own_best - particles) + second * (own_best[own_costs.argmin()] - particles)
        speeds = np.clip(INERTIA * speeds + pull, -TOP_SPEED, TOP_SPEED)
        moved = particles + speeds
        particles = np.clip(moved, 0, 1)
        # A particle that merely stopped at a wall would stay there once the swarm's best is on it too.
        speeds[moved != particles] *= -0.5
        costs = cost(particles)
        better = costs <= own_costs
        own_best[better], own_costs[better] = particles[better], costs[better]
        curve.append(own_costs.min())
    return Found(own_best[own_costs.argmin()], float(own_costs.min()), np.array(curve))


SWARMS: dict[str, Swarm] = {"grey wolf": grey_wolf, "particle swarm": particle_swarm}
