"""The chance that a run succeeds. Needs NumPy alone, as the exported script contains it."""

from dataclasses import dataclass

import numpy as np

from core.models.forms import Array, in_chunks, matern, squared_distances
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
        similar = self.signal**2 * matern(np.sqrt(squared_distances(features, self.points)))
        variance = np.maximum(self.signal**2 - ((similar @ self.whitening) ** 2).sum(axis=1), 0)
        log_odds = PROBIT_TO_LOGIT * (similar @ self.weights) / np.sqrt(1 + variance) + self.shift
        return (1 + np.tanh(log_odds / 2)) / 2


@dataclass(frozen=True, eq=False)
class Failures:
    rows: Array
    """Of the table."""
    x: Array
    """(failed runs, inputs)"""
    share: float
    """Of the runs that have ended."""
    region: FailureRegion | None
    """None where the failures are scattered, as those of a faulty computer are."""
