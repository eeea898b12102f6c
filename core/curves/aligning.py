"""Lining curves up by their rises and falls, so that a peak or a front that moves becomes one shape."""

import numpy as np

from core.arrays import Bools, Floats
from core.curves.grid import Grid

BY_CHANGE = 0.6
"""The share of the way along a leg that is measured by the change in y. The rest is measured by x."""
WIDEST_SMOOTHING, NOISE_TRAVEL = 0.04, 0.1
"""A curve is smoothed until its noise adds about NOISE_TRAVEL of its height to the change, by a share of a leg."""


def aligned(values: Floats, known: Bools, grid: Grid) -> tuple[Floats, Floats]:
    """Each curve's heights at even steps of the way, and their fractional indices: (runs, grid points) each.

    `values` has no gaps, and `known` says which are not filled in. A run that turned early keeps its own turn.
    """
    heights, positions, legs = np.empty_like(values), np.empty_like(values), grid.legs
    for number, leg in enumerate(legs):
        steps, width = np.linspace(0, 1, leg.stop - leg.start), _smoothing(values[:, leg])
        for run, (y, seen) in enumerate(zip(values, known, strict=True)):
            index, own = np.arange(leg.start, leg.stop), leg.start + np.flatnonzero(seen[leg])
            if len(own) > 1 and len(legs) > 1:
                turns = seen[leg.stop :].any() or number == len(legs) - 1
                index = np.arange(own[0] if number else leg.start, own[-1] + 1 if turns else leg.stop)
            change = np.append(0, np.cumsum(abs(np.diff(_smoothed(y[index], width)))))
            way = BY_CHANGE * change / (change[-1] or 1) + (1 - BY_CHANGE) * np.linspace(0, 1, len(index))
            positions[run, leg] = np.interp(steps, way / way[-1], index)
            heights[run, leg] = np.interp(positions[run, leg], index, y[index])
    return heights, positions


def _smoothing(values: Floats) -> float:
    """The standard deviation of the smoothing kernel, in points."""
    points = values.shape[1]
    if points < 5 or not (height := float(np.median(np.ptp(values, axis=1)))):
        return 0.0
    # A third difference of white noise has a median size of 3 standard deviations.
    noise = float(np.median(abs(np.diff(values, 3)))) / 3
    return float(min((0.3 * noise * points / (NOISE_TRAVEL * height)) ** (2 / 3), WIDEST_SMOOTHING * points))


def _smoothed(y: Floats, width: float) -> Floats:
    if not (reach := min(round(3 * width), len(y) - 1)):
        return y
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2)
    return np.convolve(np.pad(y, reach, "reflect", reflect_type="odd"), kernel / kernel.sum(), "valid")
