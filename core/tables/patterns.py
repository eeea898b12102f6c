"""Marks that the way in which runs were planned leaves in a column. NaN stands for a missing value throughout."""

import numpy as np

from core.arrays import Floats, Ints

ROWS_TO_JUDGE_BY = 2000


def present(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def sample_rows(count: int, at_most: int = ROWS_TO_JUDGE_BY) -> Ints:
    """At random, since every nth row of a sorted design can miss whole levels."""
    return np.arange(count) if count <= at_most else np.sort(np.random.default_rng(0).choice(count, at_most, False))


def row_labels(x: Floats) -> Ints:
    """The same number for identical rows, counting from 0 in order of first appearance."""
    keys = np.zeros(len(x), np.uint64)
    for values in x.T:
        bits = np.where(np.isnan(values), np.nan, values + 0.0).view(np.uint64)
        bits = (bits + np.uint64(1 << 15)) >> np.uint64(16)  # 0.1 + 0.2 is 0.3
        keys = (keys ^ bits) * np.uint64(0x9E3779B97F4A7C15)
        keys ^= keys >> np.uint64(29)
    return renumbered(keys)


def renumbered(keys: np.ndarray) -> Ints:
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]


def first_rows(labels: Ints) -> Ints:
    return np.unique(labels, return_index=True)[1]


def is_varied(values: Floats) -> bool:
    """Unlike a flag or a count of attempts."""
    return len(np.unique(present(values))) > min(4, len(present(values)) / 2)


def is_regular(values: Floats) -> bool:
    """Its levels occur as only a plan has them: equally often, symmetrically, or each with every level of another."""
    levels, counts = np.unique(present(values), return_counts=True)
    if len(levels) < 2 or counts.sum() < max(10, 2 * len(levels)):
        return False
    mirrored = np.allclose(levels - levels[0], levels[-1] - levels[::-1]) and (counts == counts[::-1]).all()
    return bool(np.ptp(counts) == 0 or mirrored or (len(levels) > 2 and np.gcd.reduce(counts) > 3))


def unevenness(values: Floats) -> float:
    """The largest gap between the values' spread and an even one, on a linear or a log scale (Kolmogorov's D)."""
    known = np.sort(present(values))
    if len(known) < 3 or known[0] == known[-1]:
        return 1.0
    even = np.linspace(0, 1, len(known))
    scales = [known, np.log(known)] if known[0] > 0 else [known]
    return min(float(np.abs((scale - scale[0]) / (scale[-1] - scale[0]) - even).max()) for scale in scales)


def is_stratified(values: Floats) -> bool:
    """More even than chance allows, as in a Latin hypercube or a Sobol sequence."""
    count = len(present(values))
    return count >= 12 and unevenness(values) < min(2.0 / count + 0.004, 0.45 / count**0.5)


def is_latin(values: Floats) -> bool:
    """One value in each of as many equal parts of the range, which a result hardly ever has."""
    return unevenness(values) < 1.05 / max(1, len(present(values)) - 1)


def is_spread_evenly(values: Floats) -> bool:
    return unevenness(values) < 1.95 / max(1, len(present(values))) ** 0.5


def is_clustered(values: Floats) -> bool:
    """Around a few set points, as a factor is whose actual value was measured."""
    gaps = np.sort(np.diff(np.sort(present(values))))
    return bool(gaps[-4:].sum() > 0.8 * gaps.sum())


def is_swept(values: Floats) -> bool:
    """In equal steps or equal ratios, as far as rounding lets them be."""
    return len(present(values)) >= 6 and is_sorted(values) and unevenness(values) < 0.15 / len(present(values))


def is_recipe(columns: list[Floats]) -> bool:
    """More of one means less of the others: a sum with positive weights, such as the volume, hardly varies."""
    variance, weights = _steadiest_sum(columns)
    return bool(variance < 0.01 and weights.min() > 0.02 and np.sort(weights)[-3] > 0.2)


def holds_recipe(columns: list[Floats]) -> bool:
    """Some of the columns come near to one, so that each ingredient seems to follow the others."""
    variance, weights = _steadiest_sum(columns)
    return bool(variance < 0.05 and weights.min() > -0.1 and np.sort(weights)[-3] > 0.2)


def _steadiest_sum(columns: list[Floats]) -> tuple[float, Floats]:
    """The variance and the weights of the standardised amounts' last principal component."""
    x = np.column_stack(columns)
    x = x[~np.isnan(x).any(axis=1)]
    if len(x) < 3 * len(columns) or x.min() < 0 or not np.ptp(x, axis=0).all():
        return 1.0, np.zeros(len(columns))
    variances, directions = np.linalg.eigh(np.corrcoef(x.T))
    return float(variances[0]), directions[:, 0] / directions[np.abs(directions[:, 0]).argmax(), 0]


def ranks(values: Floats) -> Floats:
    """From -1 to 1, with ties averaged and 0 for a missing value."""
    known, order = ~np.isnan(values), np.zeros(len(values))
    _, level, counts = np.unique(values[known], return_inverse=True, return_counts=True)
    order[known] = ((2 * counts.cumsum() - counts) / max(1, len(level)) - 1)[level]
    return order


def explained(values: Floats, by: list[Floats]) -> float:
    """The share of the variance of the values' ranks that a quadratic in other columns predicts, leaving one out."""
    known = ~np.isnan(values)
    if not by or known.sum() < 6:
        return 0.0
    y = ranks(values[known])
    x = np.column_stack([ranks(other[known]) for other in by])
    first, second = np.triu_indices(len(by))
    bases = [x, np.hstack([x, x**2]), *([np.hstack([x, x[:, first] * x[:, second]])] if len(by) <= 8 else [])]
    best = 0.0
    for basis in bases[:1] if len(by) > 40 else bases:
        centred = basis - basis.mean(axis=0)
        solved = centred @ np.linalg.inv(centred.T @ centred + 0.05 * np.eye(basis.shape[1]))
        leverage = (solved * centred).sum(axis=1) + 1 / len(y)
        residuals = (y - solved @ (centred.T @ y)) / np.maximum(1 - leverage, 1e-6)
        best = max(best, 1 - float(residuals @ residuals) / max(float(y @ y), 1e-12))
    return best


def is_explained(values: Floats, by: list[Floats]) -> bool:
    """Beyond what chance gives with so few rows."""
    return explained(values, by) > max(0.15, 6 / max(1, len(present(values))))


def is_free(values: Floats, factors: list[Floats]) -> bool:
    """With so many rows, a response would show some effect of the factors."""
    return len(present(values)) >= 40 and explained(values, factors) < 0.04


def follows_several(values: Floats, by: list[Floats], share: float = 0.7) -> bool:
    """Together the columns leave only this share of what the best one alone leaves unexplained."""
    return 1 - explained(values, by) < share * (1 - max(explained(values, [other]) for other in by))


def drift(columns: list[Floats]) -> bool:
    """The columns of a log seem to follow each other, just because they change slowly."""
    return all(persistence(values) > 0.5 for values in columns)


def persistence(values: Floats) -> float:
    """The correlation of each value's rank with the next row's."""
    order = ranks(present(values))
    return float(order[1:] @ order[:-1] / max(float(order @ order), 1e-12))


def is_sorted(values: Floats) -> bool:
    steps = np.diff(present(values))
    return bool((steps >= 0).all() or (steps <= 0).all())
