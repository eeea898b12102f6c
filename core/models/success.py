"""The chance that a run succeeds. Needs NumPy alone, as the exported script contains it."""

from dataclasses import dataclass

import numpy as np

from core.models.forms import Array, in_chunks, similarity, squared_distances
from core.models.predictor import Encoder

PROBIT_TO_LOGIT = 1.702


@dataclass(frozen=True, eq=False)
class FailureRegion:
    """A Gaussian process classifier over the inputs that failures follow."""

    encoder: Encoder
    points: Array
    weights: Array
    whitening: Array
    signal: float
    shift: float
    """Added to the log odds, where failures were sampled more densely than successes."""
    least_chance: float
    """Below this chance of success, a setting is in the region."""

    def chance(self, x: Array) -> Array:
        return in_chunks(self._chance, self.encoder(np.asarray(x, dtype=float)), len(self.points))

    def depth(self, x: Array) -> Array:
        """Above 0 inside the region."""
        return self.least_chance - self.chance(x)

    def _chance(self, features: Array) -> Array:
        similar = self.signal**2 * similarity(features, self.points)
        variance = np.maximum(self.signal**2 - ((similar @ self.whitening) ** 2).sum(axis=1), 0)
        log_odds = PROBIT_TO_LOGIT * (similar @ self.weights) / np.sqrt(1 + variance) + self.shift
        return (1 + np.tanh(log_odds / 2)) / 2


@dataclass(frozen=True, eq=False)
class Neighbourhoods:
    """The settings beside failed runs. One or two failures cannot show a region, but nobody would run them again."""

    encoder: Encoder
    """To shares of the inputs' ranges, in which the other fields are."""
    failed: Array
    """(settings, features)"""
    reaches: Array
    succeeded: Array | None
    """If given, a setting must also be nearer to one of these than to any failure."""

    def depth(self, x: Array) -> Array:
        """Above 0 beside a failed run. `x` is (settings, inputs), in the user's units."""
        return in_chunks(self._depth, self.encoder(np.asarray(x, dtype=float)), len(self.failed))

    def _depth(self, points: Array) -> Array:
        distances = np.sqrt(squared_distances(points, self.failed))
        depth = (self.reaches - distances).max(axis=1)
        if self.succeeded is None:
            return depth
        return np.maximum(depth, distance_to_nearest(points, self.succeeded) - distances.min(axis=1))


@dataclass(frozen=True, eq=False)
class Failures:
    rows: Array
    """Of the table."""
    x: Array
    """(failed runs, inputs)"""
    share: float
    """Of the runs that have ended."""
    region: FailureRegion | None
    """None where the failures are too few to show one, or scattered, as those of a faulty computer are."""
    neighbourhoods: Neighbourhoods | None = None
    """Of the failures that the region does not account for."""

    def depth(self, x: Array) -> Array:
        """Above 0 where nothing may be proposed: in the region, or beside a failed run."""
        parts = [part.depth(x) for part in (self.region, self.neighbourhoods) if part]
        return np.max([np.full(len(x), -1.0), *parts], axis=0)


def distance_to_nearest(points: Array, others: Array) -> Array:
    return np.sqrt(in_chunks(lambda part: squared_distances(part, others).min(axis=1), points, len(others)))
