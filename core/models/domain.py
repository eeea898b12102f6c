"""Where the data lies. Needs NumPy alone, as the exported script contains it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.models.forms import Array, in_chunks, squared_distances

# Files round their numbers, so a point this far past a bound, as a share of the range, is still on it.
BOUND_SLACK = 1e-6
FAR_BELOW = 1e-6


@dataclass(frozen=True, eq=False)
class Domain:
    """A point is outside the data if it is past an input's range, combines inputs as no run did, or sits in a hole."""

    x: Array
    """The fitted rows with missing values filled; an even sample of them in a very large table."""
    low: Array
    high: Array
    typical: Array
    levels: tuple[Array, ...]
    """For each numeric input its few levels, or an empty array."""
    category_counts: Array
    centre: Array
    whitening: Array
    """Takes the cloud of runs into the unit ball."""
    widest_gap: float
    logged: tuple[int, ...] = ()
    """The places of the inputs that have a logarithmic scale. Distances are measured on it."""

    def remoteness(self, x: Array) -> Array:
        """Above 1 is outside the data."""
        return in_chunks(self._remoteness, np.where(np.isnan(x), self.typical, x), len(self.x) // 4)

    def between_levels(self, x: Array) -> Array:
        """0 for a point on the design's levels, rising to 1 for one midway between two."""
        most = np.zeros(len(x))
        for values, levels in zip(self.scaled(x).T, self.scaled_levels, strict=True):
            if len(levels):
                place = np.interp(values, levels, np.arange(len(levels)))
                most = np.fmax(most, 2 * abs(place - np.round(place)))
        return most

    def scaled(self, x: Array) -> Array:
        """(..., inputs) with the logarithms taken. Zero and less lie far below the data."""
        if not self.logged:
            return x
        x, at = np.array(x, dtype=float), list(self.logged)
        x[..., at] = np.log(np.maximum(x[..., at], self.low[at] * FAR_BELOW))
        return x

    @cached_property
    def scaled_levels(self) -> tuple[Array, ...]:
        return tuple(np.log(levels) if at in self.logged else levels for at, levels in enumerate(self.levels))

    def _remoteness(self, x: Array) -> Array:
        low, high, places = map(self.scaled, (self.low, self.high, x))
        past = (np.maximum(low - places, places - high) / self._spans)[:, self.category_counts == 0]
        past = past.max(axis=1, initial=0)
        radius = np.linalg.norm((self.unit(x) - self.centre) @ self.whitening, axis=1)
        gap = np.sqrt(squared_distances(self.unit(self._snapped(x)), self.unit_runs).min(axis=1)) / self.widest_gap
        return np.maximum(np.maximum(radius, gap), np.where(past > BOUND_SLACK, 1 + 2 * past, 0))

    @property
    def _spans(self) -> Array:
        low, high = self.scaled(self.low), self.scaled(self.high)
        return np.where(high > low, high - low, np.maximum(abs(low), 1e-12))

    @cached_property
    def unit_runs(self) -> Array:
        return self.unit(self.x)

    def unit(self, x: Array) -> Array:
        """Numbers as shares of their range, and a mark for each category."""
        marks = [x[:, [i]] == np.arange(count) for i, count in enumerate(self.category_counts) if count]
        shares = (self.scaled(x) - self.scaled(self.low)) / self._spans
        return np.hstack([shares[:, self.category_counts == 0], *marks]).astype(float)

    def _snapped(self, x: Array) -> Array:
        """On the nearest levels, since the space between a design's levels is no hole."""
        x = x.copy()
        for values, places, levels, scaled in zip(x.T, self.scaled(x).T, self.levels, self.scaled_levels, strict=True):
            if len(levels):
                values[:] = levels[np.searchsorted((scaled[1:] + scaled[:-1]) / 2, places)]
        return x
