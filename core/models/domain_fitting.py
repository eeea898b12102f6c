"""Finding where a table's rows lie."""

from dataclasses import replace

import numpy as np

from core.arrays import Floats, Ints
from core.levels import few_levels
from core.models.domain import Domain
from core.models.forms import in_chunks, squared_distances

MOST_DOMAIN_ROWS = 5000


def fit_domain(x: Floats, category_counts: Ints, logged: tuple[int, ...] = ()) -> Domain:
    """`x` is (rows, inputs) in the user's units, and `logged` are the places of the inputs on a logarithmic scale."""
    levels = tuple(few_levels(v[:0] if count else v) for v, count in zip(x.T, category_counts, strict=True))
    known = [values[~np.isnan(values)] if not np.isnan(values).all() else np.zeros(1) for values in x.T]
    typical = np.array([
        np.bincount(values.astype(int)).argmax() if count else np.quantile(values, 0.5, method="lower")
        for values, count in zip(known, category_counts, strict=True)
    ], dtype=float)  # fmt: skip
    x = np.where(np.isnan(x), typical, x)
    sampled = np.unique(np.linspace(0, len(x) - 1, MOST_DOMAIN_ROWS).round().astype(int))
    domain = Domain(
        x=x[sampled],
        low=x.min(axis=0),
        high=x.max(axis=0),
        typical=typical,
        levels=levels,
        category_counts=category_counts,
        centre=typical,
        whitening=typical,
        widest_gap=1.0,
        logged=logged,
    )

    unit = domain.unit(x)
    centre = unit.mean(axis=0)
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(unit, rowvar=False)))
    # The floor keeps directions that a small table cannot span from counting as far outside it.
    whitening = axes / np.sqrt(variances.clip(0) + 1e-4 + variances.mean() * min(1, (len(centre) / len(x)) ** 2))
    whitening /= 1.15 * np.linalg.norm((unit - centre) @ whitening, axis=1).max() or 1

    def nearest_other(points: Floats) -> Floats:
        squares = squared_distances(points, domain.unit_runs)
        return np.sqrt(np.where(squares > 1e-12, squares, np.inf).min(axis=1))

    gaps = in_chunks(nearest_other, unit, len(sampled))
    widest_gap = max(2 * float(np.quantile(gaps, 0.95, method="higher")), 0.1)
    if len(sampled) < len(x):
        widest_gap = max(widest_gap, 1.01 * float(gaps.max()))
    domain = replace(domain, centre=centre, whitening=whitening, widest_gap=widest_gap)
    if domain.remoteness(typical[None])[0] > 1:
        domain = replace(domain, typical=x[np.linalg.norm(unit - centre, axis=1).argmin()])
    return domain
