"""A few shapes that the runs' curves are sums of: principal components, of curves that may have gaps."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats

MOST_COMPONENTS, RUNS_A_COMPONENT = 10, 3
UNEXPLAINED = 1e-5
"""The share of the variance that is not worth another component."""
FILLING_ROUNDS, SETTLED = 60, 1e-4


@dataclass(frozen=True, eq=False, kw_only=True)
class Basis:
    """values = mean + scores @ components + left_over, in the unit of y."""

    mean: Floats
    """(points,)"""
    components: Floats
    """(k, points), orthonormal, the largest first."""
    scores: Floats
    """(runs, k). Those of a run with gaps are the likeliest, given the part that it has."""
    left_over: Floats
    """(runs, points), NaN where the values are."""


def fit_basis(values: Floats, most: int | None = None) -> Basis:
    """`values` is (runs, grid points), with NaN where a run does not reach. There are 1 to `most` components."""
    most = most or min(MOST_COMPONENTS, max(len(values) // RUNS_A_COMPONENT, 1))
    whole = filled(values)
    mean = whole.mean(axis=0)
    left, sizes, components = np.linalg.svd(whole - mean, full_matrices=False)
    remaining = np.cumsum(sizes[::-1] ** 2)[::-1]
    count = int(np.clip(np.count_nonzero(remaining > UNEXPLAINED * remaining[0]), 1, most))
    signs = np.where(components[:count].sum(axis=1) < 0, -1, 1)
    scores, components = left[:, :count] * sizes[:count] * signs, components[:count] * signs[:, None]
    return Basis(mean=mean, components=components, scores=scores, left_over=values - mean - scores @ components)


def filled(values: Floats) -> Floats:
    """Each gap gets what runs of a like shape have there: regularised iterative components (Josse and Husson 2012)."""
    known = ~np.isnan(values)
    if known.all():
        return values
    whole, gappy = _carried_on(values, known), np.flatnonzero(~known.all(axis=1))
    count = min(MOST_COMPONENTS, max(len(values) // RUNS_A_COMPONENT, 1), max(values.shape[1] // 2, 1))
    for _ in range(FILLING_ROUNDS):
        mean = whole.mean(axis=0)
        sizes, shapes = np.linalg.svd(whole - mean, full_matrices=False)[1:]
        variances = sizes**2 / len(values)
        if not variances[0]:
            break
        # What the components leave is smooth too, so it counts as one more of them and not as so much white noise.
        noise = variances[count:].max(initial=UNEXPLAINED * variances[0])
        loadings, seen = shapes[:count] * np.sqrt(variances[:count, None]), known[gappy]
        normal = (loadings * seen[:, None]) @ loadings.T + noise * np.eye(count)
        scores = np.linalg.solve(normal, (((whole[gappy] - mean) * seen) @ loadings.T)[..., None])[..., 0]
        before, whole[gappy] = whole[gappy], np.where(seen, values[gappy], mean + scores @ loadings)
        if abs(whole[gappy] - before).max() < SETTLED * np.sqrt(variances[0]):
            break
    return whole


def _carried_on(values: Floats, known: Bools) -> Floats:
    """A first guess: outwards from the point that most runs reach, each follows its last value as the others do."""
    whole, middle = values.copy(), int(known.sum(axis=0).argmax())
    for order in (range(middle, values.shape[1]), range(middle, -1, -1)):
        last = None
        for point in order:
            seen, y = known[:, point], values[known[:, point], point]
            if last is None:
                whole[~seen, point] = y.mean()
            elif not seen.any():
                whole[:, point] = last
            else:
                before = last[seen] - last[seen].mean()
                slope = np.clip(before @ y / (before @ before), 0, 2) if before.any() else 1.0
                whole[~seen, point] = y.mean() + slope * (last[~seen] - last[seen].mean())
            last = whole[:, point]
    return whole
