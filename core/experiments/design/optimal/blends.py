"""The blends of a mixture. Arrays are (blends, parts), in the user's unit."""

from collections.abc import Sequence

import numpy as np

from core.arrays import Floats
from core.errors import InputError
from core.experiments.design.factors import Factor, nearest, round_values, tidy

STEPS_A_PART = 20
CORNERS = 400
STIRS_A_PART = 8
"""After so many redrawn pairs for each part, a blend has forgotten where it began."""


def part_ranges(parts: Sequence[Factor], total: float) -> tuple[Floats, Floats]:
    """The least and the most of each part that the others leave room for."""
    low, high = np.array([part.levels[[0, -1]] for part in parts]).T
    if not low.sum() < total < high.sum():
        raise InputError(
            f"The parts of the mixture can add up to between {low.sum():g} and {high.sum():g}, which leaves no "
            f"choice of blends that make {total:g}. Change their ranges."
        )
    least, most = np.maximum(low, total - (high.sum() - high)), np.minimum(high, total - (low.sum() - low))
    return tidy(least, total), tidy(most, total)


def even_blends(parts: Sequence[Factor], total: float, count: int, rng: np.random.Generator) -> Floats:
    """Uniform over all that the ranges allow, by Gibbs sampling: two parts at a time share their sum anew."""
    low, high = part_ranges(parts, total)
    x = np.tile(low + (high - low) * (total - low.sum()) / (high - low).sum(), (count, 1))
    rows, size = np.arange(count), len(parts)
    for _ in range(STIRS_A_PART * size):
        first = rng.integers(size, size=count)
        second = (first + rng.integers(1, size, count)) % size
        both = x[rows, first] + x[rows, second]
        least, most = np.maximum(low[first], both - high[second]), np.minimum(high[first], both - low[second])
        x[rows, first] = least + rng.random(count) * (most - least)
        x[rows, second] = both - x[rows, first]
    return x


def settable_blends(parts: Sequence[Factor], total: float, inner: Floats, rng: np.random.Generator) -> Floats:
    """Round blends that add up exactly: near the corners first, then between corners, and then near `inner`."""
    low, high = part_ranges(parts, total)
    order = rng.random((CORNERS, len(parts))).argsort(axis=1)
    room = (high - low)[order]
    poured = np.clip(total - low.sum() - (room.cumsum(axis=1) - room), 0, room)
    corners = low + np.take_along_axis(poured, order.argsort(axis=1), axis=1)
    between = [corners[rng.integers(CORNERS, size=(count, 2 * CORNERS))].mean(axis=0) for count in (2, 3)]
    wanted = np.vstack([corners, *between, inner])
    near = np.column_stack(
        [
            nearest(round_values(least, most, STEPS_A_PART), values)
            if part.only_values is None
            else part.snapped(values)
            for part, least, most, values in zip(parts, low, high, wanted.T, strict=True)
        ]
    )
    # Each part in turn makes up for the rounding of the others.
    blends = tidy(near[:, None] + np.eye(len(parts)) * (total - near.sum(axis=1))[:, None, None], total)
    blends = blends.reshape(-1, len(parts))
    blends = np.column_stack([part.snapped(values) for part, values in zip(parts, blends.T, strict=True)])
    blends = blends[((blends >= low) & (blends <= high)).all(axis=1) & (np.abs(blends.sum(axis=1) / total - 1) < 1e-12)]
    if not len(blends):
        raise InputError(f"On their steps or levels, the parts of the mixture never add up to {total:g}. Change those.")
    return blends
