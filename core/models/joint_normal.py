"""Correlated normal draws at any number of points."""

from collections.abc import Callable

import numpy as np

from core.arrays import Floats, Ints

MOST_ANCHORS = 1000
"""Further points are drawn given this many, so that the time grows only in proportion."""
LEAST_EIGENVALUE = 1e-9
"""Of a correlation matrix, beside its largest. Anything smaller is rounding."""


def joint_normal(
    covariance: Callable[[Floats, Floats], Floats],
    x: Floats,
    variances: Floats,
    count: int,
    random: np.random.Generator,
) -> Floats:
    """(count, rows) standard normal draws, correlated as `covariance` says of the points `x` (rows, features)."""
    if not len(x):
        return np.empty((count, 0))
    x, first, place = np.unique(x, axis=0, return_index=True, return_inverse=True)
    deviations = np.sqrt(variances[first])
    anchors = np.linspace(0, len(x) - 1, min(len(x), MOST_ANCHORS)).astype(int)

    def correlation(rows: Ints) -> Floats:
        return covariance(x[rows], x[anchors]) / np.outer(deviations[rows], deviations[anchors])

    sizes, axes = np.linalg.eigh(correlation(anchors))
    kept = sizes > max(LEAST_EIGENVALUE * sizes[-1], -10 * sizes[0], 0)
    whitening = axes[:, kept] / np.sqrt(sizes[kept])
    shared = random.standard_normal((count, whitening.shape[1]))
    draws = np.empty((count, len(x)))
    for rows in np.array_split(np.arange(len(x)), len(x) // MOST_ANCHORS + 1):
        loadings = correlation(rows) @ whitening
        explained = (loadings**2).sum(axis=1)
        own = np.sqrt(np.maximum(1 - explained, 0)) * random.standard_normal((count, len(rows)))
        draws[:, rows] = shared @ loadings.T / np.sqrt(np.maximum(explained, 1)) + own
    return draws[:, place.ravel()]
