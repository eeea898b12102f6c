"""A test's path, cut where it turns back. NumPy only: the exported script contains this file."""

from itertools import pairwise

import numpy as np

from core.models.forms import Array

LEAST_TURN = 0.02
"""As a share of the range of x. A smaller step back is a servo's wobble."""
NOISE_TURN = 8.0
"""In standard deviations of a gauge's noise: more than the noise of a long record ever spans."""
FEWEST_FOR_NOISE = 20
ROUNDING = 1e-4
"""As a share of the range of x: so far beyond a leg's end, a point is still at that end."""


def turning_points(x: Array) -> list[int]:
    """The first point, each one at which `x` (points) turns back, and the last."""
    least = LEAST_TURN * float(np.ptp(x))
    if len(x) >= FEWEST_FOR_NOISE:
        # A second difference of white noise has a median size of 1.65 standard deviations.
        noise = float(np.median(abs(np.diff(x, 2)))) / 1.65
        least = max(least, min(NOISE_TURN * noise, float(np.ptp(x)) / 4))
    turns, furthest, direction, values = [0], 0, 0.0, x.tolist()
    for index, value in enumerate(values):
        step = value - values[furthest]
        if direction and step * direction >= 0:
            furthest = index
        elif abs(step) > least:
            turns += [furthest] * bool(direction)
            furthest, direction = index, 1.0 if step > 0 else -1.0
    return [*turns, len(x) - 1]


def legs_of(x: Array, rises: bool, count: int) -> dict[int, slice]:
    """The points of `x` on each of a path's `count` legs, of which the first `rises` or falls. Legs share a turn."""
    turns = turning_points(x)
    late = count > 1 and x[turns[1]] != x[0] and bool(x[turns[1]] > x[0]) != rises
    return {leg: slice(a, b + 1) for leg, (a, b) in enumerate(pairwise(turns), int(late)) if leg < count}


def places(grid: Array, starts: Array, x: Array, in_order: bool = True) -> tuple[Array, Array]:
    """For each of `x`: its nearest fractional index on `grid`, and how far beyond the leg it is.

    `starts` are the indices at which the grid's legs begin. A point on a leg that the grid lacks is infinitely far.
    Points that are not `in_order` of a test are all on the first leg.
    """
    edges, rises = [*starts.tolist(), len(grid)], bool(grid[1] > grid[0])
    index, beyond = np.zeros(len(x)), np.full(len(x), np.inf)
    legs = legs_of(x, rises, len(starts)) if in_order else {0: slice(None)}
    for leg, points in reversed(legs.items()):
        on_leg = np.arange(edges[leg], edges[leg + 1])
        on_leg = on_leg[np.argsort(grid[on_leg])]
        index[points] = np.interp(x[points], grid[on_leg], on_leg)
        gap = abs(x[points] - np.clip(x[points], grid[on_leg[0]], grid[on_leg[-1]]))
        beyond[points] = np.where(gap > ROUNDING * np.ptp(grid), gap, 0)
    return index, beyond
