"""The results that no other beats, and the room that they leave. Higher is better in every goal here."""

import numpy as np

from core.arrays import Floats, Ints

MOST_BOXES = 300
"""With many goals the exact number explodes. Past this one, the remaining results are passed over."""
MARGIN = 0.2
"""How far behind the front a result still counts, as a share of the front's extent, so that its ends have worth."""


def unbeaten(values: Floats) -> Ints:
    """The lines of `values` (results, goals) that are on the Pareto front, the best sum first."""
    left, found = np.argsort(-values.sum(axis=1), kind="stable"), []
    while len(left):
        found.append(left[0])
        left = left[(values[left] > values[left[0]]).any(axis=1)]
    return np.array(found, dtype=int)


def reference_point(allowed: Floats, every: Floats) -> Floats:
    """Where a result starts to count. `allowed` are those of `every` result (results, goals) that keep the limits."""
    if not len(allowed):
        return every.min(axis=0)
    front = allowed[unbeaten(allowed)]
    return np.minimum(front.min(axis=0) - MARGIN * np.ptp(front, axis=0), np.median(every, axis=0))


def open_boxes(front: Floats, reference: Floats) -> tuple[Floats, Floats]:
    """The lower and upper corners, (boxes, goals) each, of all that is above `reference` and that nothing beats."""
    lower, upper = reference[None].copy(), np.full((1, len(reference)), np.inf)
    for result in front:
        if len(lower) > MOST_BOXES:
            break
        hit = (lower < result).all(axis=1)
        lowers, uppers = [lower[~hit]], [upper[~hit]]
        lower, upper = lower[hit], upper[hit]
        for goal, value in enumerate(result):
            beyond = upper[:, goal] > value
            lowers.append(np.where(np.arange(len(result)) == goal, value, lower[beyond]))
            uppers.append(upper[beyond])
            upper[:, goal] = np.minimum(upper[:, goal], value)
        lower, upper = np.vstack(lowers), np.vstack(uppers)
    return lower, upper
