"""A short climb on a smooth function that is cheap for many points at once, but dear for each call."""

from collections.abc import Callable

import numpy as np

from core.arrays import Floats

ROUNDS = 10
FIRST_STEP = 0.08
LEAPS = np.array([0.25, 0.5, 1, 2])
JOLTS = 4
MOST_AXES = 12
"""With more dimensions, each round takes so many at random."""


def ascend(value: Callable[[Floats], Floats], points: Floats, random: np.random.Generator) -> Floats:
    """From each of `points` (starts, dimensions) uphill in the unit cube. `value` is -inf where a point is forbidden.

    A round steps both ways along the axes, and leaps to where parabolas through those steps have their tops.
    """
    count, dimensions = points.shape
    lines, values, steps = np.arange(count), value(points), np.full(count, FIRST_STEP)

    def tried(moved: Floats) -> tuple[Floats, Floats]:
        moved = np.clip(moved, 0, 1)
        return moved, value(moved.reshape(-1, dimensions)).reshape(count, -1)

    for _ in range(ROUNDS):
        axes = np.eye(dimensions)[random.permutation(dimensions)[:MOST_AXES]]
        probes, heights = tried(points[:, None] + steps[:, None, None] * np.vstack([axes, -axes]))
        known = np.isfinite(heights) & np.isfinite(values)[:, None]
        rises = np.subtract(heights, values[:, None], out=np.zeros_like(heights), where=known)
        ahead, behind = np.hsplit(rises, 2)
        to_top = np.clip((ahead - behind) / np.maximum(-2 * (ahead + behind), 1e-12), -2, 2) @ axes * steps[:, None]
        # A small step never leaves a category or a coarse level, so one coordinate is also drawn afresh.
        jolted = np.arange(dimensions) == random.integers(dimensions, size=(count, JOLTS, 1))
        jolts = np.where(jolted, random.uniform(-0.1, 1.1, jolted.shape), points[:, None])
        leaps, reached = tried(np.hstack([points[:, None] + LEAPS[:, None] * to_top[:, None], jolts]))
        options, heights = np.hstack([points[:, None], probes, leaps]), np.hstack([values[:, None], heights, reached])
        best = lines, heights.argmax(axis=1)
        steps = np.clip(np.abs(options[best] - points).max(axis=1), steps / 4, steps)
        points, values = options[best], heights[best]
    return points
