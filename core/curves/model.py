"""A fitted model of a curve, as plain arrays. Needs NumPy alone, as the exported script contains it."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from core.curves.legs import places
from core.models.domain import Domain
from core.models.forms import Array, Form, squared_distances
from core.models.intervals import PredictiveDeviation
from core.models.predictor import Encoder
from core.models.success import FailureRegion

END_POINTS = 4
"""The slope with which an aligned curve runs on is that of so many points."""
NEIGHBOURS, REACH_SLACK = 6, 0.05
"""A point is outside the data if it is further, by this share of the grid, than any of the nearest runs went."""
ROWS_AT_ONCE = 2000
LEAST_DOUBT = 0.1
"""The share of the variance that stays even at a run, since a few shapes never give its whole curve."""


@dataclass(frozen=True, eq=False)
class Shapes:
    """A mean and a few components, each with a model of its score."""

    mean: Array
    components: Array
    scores: tuple[Form, ...]

    def __call__(self, features: Array) -> Array:
        scores = np.array([score(features) for score in self.scores]).reshape(-1, len(features))
        return self.mean + scores.T @ self.components


@dataclass(frozen=True, eq=False, kw_only=True)
class View:
    """One way to see the curves, in which they may be simpler than as they stand."""

    heights: Shapes
    sizes: Shapes | None = None
    """The logarithm of what each curve was divided by."""
    positions: Shapes | None = None
    """Where on the grid each height belongs, if the curves were aligned by their rises and falls."""
    logged: bool = False

    def __call__(self, features: Array, starts: Array) -> Array:
        sizes, positions = (part(features) if part else None for part in (self.sizes, self.positions))
        return self.restored(self.heights(features), sizes, positions, starts)

    def restored(self, heights: Array, sizes: Array | None, positions: Array | None, starts: Array) -> Array:
        """(rows, grid points), in the unit of y."""
        values = np.exp(heights) if self.logged else heights.copy()
        if positions is not None:
            for first, end in pairwise([*starts.tolist(), values.shape[1]]):
                for row, index in enumerate(np.sort(positions[:, first:end], axis=1)):
                    values[row, first:end] = _extended(np.arange(first, end), index, values[row, first:end])
        return values if sizes is None else values * np.exp(sizes)


def _extended(wanted: Array, x: Array, y: Array) -> Array:
    """Interpolation that runs on straight beyond the ends."""
    inner = min(END_POINTS, len(x)) - 1
    before = (y[inner] - y[0]) / max(x[inner] - x[0], 0.5) * np.minimum(wanted - x[0], 0)
    after = (y[-1] - y[-1 - inner]) / max(x[-1] - x[-1 - inner], 0.5) * np.maximum(wanted - x[-1], 0)
    return np.asarray(np.interp(wanted, x, y) + before + after)


@dataclass(frozen=True, eq=False, kw_only=True)
class Emulator:
    """From inputs (rows, inputs) to curves (rows, grid points): a weighted mean of views."""

    encoder: Encoder
    starts: Array
    """As in `Grid`."""
    views: tuple[View, ...]
    weights: Array
    limits: tuple[float, float]
    deviation: PredictiveDeviation
    usual_deviation: float
    """The mean square of `deviation` for a run that is left out, as a share of its signal's."""

    def __call__(self, x: Array) -> Array:
        features = self.encoder(x)
        curves = np.array([view(features, self.starts) for view in self.views])
        return np.asarray(np.clip(np.tensordot(self.weights, curves, 1), *self.limits))

    def doubt(self, x: Array) -> Array:
        """(rows, 1): a factor on the variance. About 1 for a run that is left out, and more far from the runs."""
        unexplained = self.deviation.unexplained(self.encoder(x)) + self.deviation.noise
        return LEAST_DOUBT + (1 - LEAST_DOUBT) * unexplained[:, None] / self.usual_deviation


def error_terms(curves: Array, starts: Array) -> Array:
    """(2, rows, grid points): errors grow with a curve's height, and with its slope where it is a little shifted."""
    slopes = np.hstack([np.gradient(leg, axis=1) for leg in np.split(curves, starts[1:], axis=1)])
    return np.array([curves**2, slopes**2])


def values_at(curves: Array, rows: Array, index: Array) -> Array:
    """Of `curves` (..., rows, grid points), at each row and fractional index."""
    below = np.minimum(index.astype(int), curves.shape[-1] - 2)
    return np.asarray(curves[..., rows, below] * (below + 1 - index) + curves[..., rows, below + 1] * (index - below))


@dataclass(frozen=True, eq=False, kw_only=True)
class CurveModel:
    """Its methods take `x` as (rows, inputs), in the user's units, with categories as indices and NaN for missing."""

    grid: Array
    emulator: Emulator
    floor: Array
    """(grid points,): the squared half-width of the band that every run has."""
    growth: Array
    """What each of the `error_terms` adds to that."""
    domain: Domain
    reached: Array
    """(the domain's runs, legs, 2): the first and last index that each had on each leg. NaN if it had none."""
    turns: Shapes | None = None
    """Likewise for any run, flattened, if the path doubles back."""
    failing: FailureRegion | None = None

    def band(self, x: Array) -> Array:
        """(3, rows, grid points): the prediction, and the low and high ends of its 90% band."""
        curves = self.emulator(x)
        variance = self.floor + np.tensordot(self.growth, error_terms(curves, self.emulator.starts), 1)
        half = np.sqrt(variance * self.emulator.doubt(x))
        return np.asarray(np.clip([curves, curves - half, curves + half], *self.emulator.limits))

    def outside(self, x: Array) -> Array:
        failing = self.failing.depth(x) > 0 if self.failing else False
        return np.asarray((self.domain.remoteness(x) > 1) | np.isnan(x).any(axis=1) | failing)

    def reach(self, x: Array) -> Array:
        """(rows, legs, 2): the first and last index on each leg that the nearest runs have."""
        points = self.domain.unit(np.where(np.isnan(x), self.domain.typical, x))
        near = self.reached[np.argsort(squared_distances(points, self.domain.unit_runs), axis=1)[:, :NEIGHBOURS]]
        return np.stack([np.fmin.reduce(near[..., 0], axis=1), np.fmax.reduce(near[..., 1], axis=1)], axis=-1)

    def at(self, x: Array, along: Array) -> tuple[Array, Array]:
        """For rows of inputs, each with one x of the curve: (3, rows) as in `band`, and which are outside the data.

        Where the path doubles back, neighbouring rows with the same inputs are one test's points, in its order.
        """
        ends, outside = np.full((3, len(x)), np.nan), np.ones(len(x), bool)
        if not len(known := np.flatnonzero(~np.isnan(along))):
            return ends, outside
        settings = np.nan_to_num(x[known], nan=np.finfo(float).max)
        firsts = np.flatnonzero(np.append(True, (settings[1:] != settings[:-1]).any(axis=1)))
        tests, starts = np.split(known, firsts[1:]), self.emulator.starts
        for first in range(0, len(tests), ROWS_AT_ONCE):
            some, inputs = tests[first : first + ROWS_AT_ONCE], x[known[firsts[first : first + ROWS_AT_ONCE]]]
            rows, test = np.concatenate(some), np.repeat(np.arange(len(some)), [len(each) for each in some])
            paths = [rows] if len(starts) == 1 else some
            index, beyond = np.hstack([self._placed(along[path]) for path in paths])
            ends[:, rows] = values_at(self.band(inputs), test, index)
            low, high = self.reach(inputs)[test, np.searchsorted(starts, index, "right") - 1].T
            reached = abs(index - np.clip(index, low, high)) <= REACH_SLACK * len(self.grid)
            outside[rows] = self.outside(inputs)[test] | ~reached | (beyond > 0)
        return ends, outside

    def _placed(self, along: Array) -> Array:
        """(2, points), as `places` gives them. A path that is longer than the runs' starts afresh, outside the data."""
        starts, found = self.emulator.starts, np.array([np.zeros(len(along)), np.full(len(along), np.inf)])
        done = 0
        while done < len(along):
            index, beyond = places(self.grid, starts, along[done:], in_order=len(starts) > 1)
            count = int(np.isfinite(beyond).sum())
            found[:, done : done + count] = index[:count], beyond[:count] + done
            done += count
        return found
