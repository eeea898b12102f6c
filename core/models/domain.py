"""Where the data lies. Needs NumPy alone, as the exported script contains it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.models.forms import Array, in_chunks, squared_distances

MOST_LEVELS = 10
MOST_DOMAIN_ROWS = 5000
# Files round their numbers, so a point this far past a bound, as a share of the range, is still on it.
BOUND_SLACK = 1e-6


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

    def remoteness(self, x: Array) -> Array:
        """Above 1 is outside the data."""
        return in_chunks(self._remoteness, np.where(np.isnan(x), self.typical, x), len(self.x) // 4)

    def between_levels(self, x: Array) -> Array:
        """0 for a point on the design's levels, rising to 1 for one midway between two."""
        most = np.zeros(len(x))
        for values, levels in zip(x.T, self.levels, strict=True):
            if len(levels):
                place = np.interp(values, levels, np.arange(len(levels)))
                most = np.fmax(most, 2 * abs(place - np.round(place)))
        return most

    def _remoteness(self, x: Array) -> Array:
        past = (np.maximum(self.low - x, x - self.high) / self._spans)[:, self.category_counts == 0].max(
            axis=1, initial=0
        )
        radius = np.linalg.norm((self._unit(x) - self.centre) @ self.whitening, axis=1)
        gap = np.sqrt(squared_distances(self._unit(self._snapped(x)), self._unit_runs).min(axis=1)) / self.widest_gap
        return np.maximum(np.maximum(radius, gap), np.where(past > BOUND_SLACK, 1 + 2 * past, 0))

    @property
    def _spans(self) -> Array:
        return np.where(self.high > self.low, self.high - self.low, np.maximum(abs(self.low), 1e-12))

    @cached_property
    def _unit_runs(self) -> Array:
        return self._unit(self.x)

    def _unit(self, x: Array) -> Array:
        marks = [x[:, [i]] == np.arange(count) for i, count in enumerate(self.category_counts) if count]
        return np.hstack([((x - self.low) / self._spans)[:, self.category_counts == 0], *marks]).astype(float)

    def _snapped(self, x: Array) -> Array:
        """On the nearest levels, since the space between a design's levels is no hole."""
        x = x.copy()
        for values, levels in zip(x.T, self.levels, strict=True):
            if len(levels):
                values[:] = levels[np.searchsorted((levels[1:] + levels[:-1]) / 2, values)]
        return x


def few_levels(values: Array) -> Array:
    """The levels of a designed input, or an empty array."""
    levels = np.unique(values[~np.isnan(values)])
    return levels if 2 <= len(levels) <= min(MOST_LEVELS, len(values) / 2.5) else levels[:0]


def fit_domain(x: Array, category_counts: Array) -> Domain:
    levels = tuple(few_levels(v[:0] if count else v) for v, count in zip(x.T, category_counts, strict=True))
    known = [values[~np.isnan(values)] if not np.isnan(values).all() else np.zeros(1) for values in x.T]
    typical = np.array([
        np.bincount(values.astype(int)).argmax() if count else np.quantile(values, 0.5, method="lower")
        for values, count in zip(known, category_counts, strict=True)
    ], dtype=float)  # fmt: skip
    x = np.where(np.isnan(x), typical, x)
    sampled = np.unique(np.linspace(0, len(x) - 1, MOST_DOMAIN_ROWS).round().astype(int))
    domain = Domain(x[sampled], x.min(axis=0), x.max(axis=0), typical, levels, category_counts, typical, typical, 1.0)

    unit = domain._unit(x)
    centre = unit.mean(axis=0)
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(unit, rowvar=False)))
    # The floor keeps directions that a small table cannot span from counting as far outside it.
    whitening = axes / np.sqrt(variances.clip(0) + 1e-4 + variances.mean() * min(1, (len(centre) / len(x)) ** 2))
    whitening /= 1.15 * np.linalg.norm((unit - centre) @ whitening, axis=1).max() or 1

    def nearest_other(points: Array) -> Array:
        squares = squared_distances(points, domain._unit_runs)
        return np.sqrt(np.where(squares > 1e-12, squares, np.inf).min(axis=1))

    gaps = in_chunks(nearest_other, unit, len(sampled))
    widest_gap = max(2 * float(np.quantile(gaps, 0.95, method="higher")), 0.1)
    if len(sampled) < len(x):
        widest_gap = max(widest_gap, 1.01 * float(gaps.max()))
    domain = replace(domain, centre=centre, whitening=whitening, widest_gap=widest_gap)
    if domain.remoteness(typical[None])[0] > 1:
        domain = replace(domain, typical=x[np.linalg.norm(unit - centre, axis=1).argmin()])
    return domain
