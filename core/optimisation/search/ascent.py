"""A short climb on a smooth function that is cheap for many points at once, but dear for each call."""

from collections.abc import Callable

import numpy as np

from core.arrays import Floats

ROUNDS = 10
FIRST_STEP = 0.08
LEAPS = np.array([0.25, 0.5, 1, 2])
JOLTS = 4


def ascend(value: Callable[[Floats], Floats], points: Floats, random: np.random.Generator) -> Floats:
    """From each of `points` (starts, dimensions) uphill in the unit cube. `value` is -inf where a point is forbidden.

    A round steps both ways along every axis, and leaps to where parabolas through those steps have their tops.
    """
    count, dimensions = points.shape
    lines, axes = np.arange(count), np.vstack([np.eye(dimensions), -np.eye(dimensions)])
    values, steps = value(points), np.full(count, FIRST_STEP)

    def tried(moved: Floats) -> tuple[Floats, Floats]:
        moved = np.clip(moved, 0, 1)
        return moved, value(moved.reshape(-1, dimensions)).reshape(count, -1)

    for _ in range(ROUNDS):
        probes, heights = tried(points[:, None] + steps[:, None, None] * axes)
        known = np.isfinite(heights) & np.isfinite(values)[:, None]
        rises = np.subtract(heights, values[:, None], out=np.zeros_like(heights), where=known)
        slope, bend = rises[:, :dimensions] - rises[:, dimensions:], -rises[:, :dimensions] - rises[:, dimensions:]
        to_top = np.clip(slope / np.maximum(2 * bend, 1e-12), -2, 2) * steps[:, None]
        # A small step never leaves a category or a coarse level, so one coordinate is also drawn afresh.
        jolted = np.arange(dimensions) == random.integers(dimensions, size=(count, JOLTS, 1))
        jolts = np.where(jolted, random.uniform(-0.1, 1.1, jolted.shape), points[:, None])
        leaps, reached = tried(np.hstack([points[:, None] + LEAPS[:, None] * to_top[:, None], jolts]))
        options, heights = np.hstack([points[:, None], probes, leaps]), np.hstack([values[:, None], heights, reached])
        best = lines, heights.argmax(axis=1)
        steps = np.clip(np.abs(options[best] - points).max(axis=1), steps / 4, steps)
        points, values = options[best], heights[best]
    return points
