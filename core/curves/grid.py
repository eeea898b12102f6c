"""The values of x at which curves are compared."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from core.arrays import Floats, Ints
from core.curves.curve import Curve
from core.curves.legs import ROUNDING, legs_of, places, turning_points
from core.errors import InputError

MOST_POINTS, FEWEST_A_LEG = 300, 12
FEWEST_RUNS = 3
"""The grid goes as far as this many runs do. Fewer do not show how runs differ there."""


@dataclass(frozen=True, eq=False)
class Grid:
    x: Floats
    """(points,), in path order: it doubles back where the runs do."""
    starts: Ints = field(default_factory=lambda: np.zeros(1, int))
    """The index at which each leg begins. Within a leg, x only rises or only falls."""

    @property
    def legs(self) -> list[slice]:
        return [slice(a, b) for a, b in pairwise([*self.starts.tolist(), len(self.x)])]

    def place(self, curve: Curve) -> Floats:
        """(the curve's points,): each one's fractional index on the grid, and NaN outside it."""
        index, beyond = places(self.x, self.starts, curve.x)
        return np.where(beyond > 0, np.nan, index)

    def resample(self, curve: Curve) -> Floats:
        """(grid points,): the curve's y, and NaN where it does not reach."""
        values, legs, slack = np.full(len(self.x), np.nan), self.legs, ROUNDING * np.ptp(self.x)
        for leg, points in legs_of(curve.x, bool(self.x[1] > self.x[0]), len(legs)).items():
            x, same = np.unique(curve.x[points], return_inverse=True)
            y, wanted = np.bincount(same, curve.y[points]) / np.bincount(same), self.x[legs[leg]]
            reached = (wanted >= x[0] - slack) & (wanted <= x[-1] + slack)
            values[legs[leg]] = np.where(reached, np.interp(wanted, x, y), np.nan)
        return values


def common_grid(curves: Sequence[Curve]) -> Grid:
    """The runs' own x where they share it. Otherwise it is dense where their points are."""
    paths = [(curve.x, turning_points(curve.x)) for curve in curves if np.ptp(curve.x)]
    if not paths:
        raise InputError("No run has two points with different values of x, so there is no curve.")
    fewest = min(FEWEST_RUNS, (len(paths) + 1) // 2)
    count = sorted(len(turns) - 1 for _, turns in paths)[-fewest]
    rises = bool(np.mean([x[turns[1]] > x[0] for x, turns in paths if len(turns) > count]) >= 0.5)
    cut = [(x, legs_of(x, rises, count)) for x, _ in paths]
    legs: list[Floats] = []
    for leg in range(count):
        runs = [x[points[leg]] for x, points in cut if leg in points]
        x = _leg(runs, min(fewest, len(runs)), max(MOST_POINTS // count, FEWEST_A_LEG))
        if len(x) < 2:
            break
        legs.append(x if rises == (leg % 2 == 0) else x[::-1])
    if not legs:
        raise InputError("The runs' curves have no stretch of x in common, so they cannot be compared.")
    return Grid(np.concatenate(legs), np.cumsum([0, *map(len, legs[:-1])]))


def _leg(runs: Sequence[Floats], fewest: int, most: int) -> Floats:
    """Ascending."""
    if not runs:
        return np.empty(0)
    distinct = np.unique(np.concatenate(runs))
    begun = np.searchsorted(sorted(x.min() for x in runs), distinct, "right")
    ended = np.searchsorted(sorted(x.max() for x in runs), distinct, "left")
    distinct = distinct[begun - ended >= fewest]
    wanted = min(2 * max(map(len, runs)), most)
    if len(distinct) <= wanted:
        return distinct
    # Half by rank and half by length, so that neither a crowded start nor a tail that few runs reach goes short.
    progress = np.linspace(0, 1, len(distinct)) + (distinct - distinct[0]) / np.ptp(distinct)
    return np.asarray(np.interp(np.linspace(0, 2, wanted), progress, distinct))
