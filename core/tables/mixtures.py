"""Relations that a table's inputs obey in every row: parts that add up to a whole, other sums, products and ratios."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats
from core.numbers import rounded
from core.tables.patterns import sample_rows

FLAT = 0.05
"""The rows' spread across a relation, in standard deviations of its inputs, below which it is looked at."""
ROUNDING = 0.02
"""By this share of the whole, rounded parts may miss it: thirds in whole per cent give 99."""
EXACT = 2e-3
"""Any other relation must hold to this share of its inputs' ranges, since inputs may merely go together."""
SLIPS = 0.15
"""In this share of the rows, a part may be mistyped."""
SPARE_ROWS = 3
"""With hardly more settings than inputs, some relation holds by chance."""
TWELFTHS = 12
"""The powers in a physical law are halves, thirds or quarters."""


@dataclass(frozen=True)
class Relation:
    """`x[:, places] @ weights == total`, or with `log` the same of the inputs' natural logarithms."""

    places: tuple[int, ...]
    weights: tuple[float, ...]
    total: float
    log: bool = False

    @property
    def is_mixture(self) -> bool:
        return set(self.weights) == {1} and self.total > 0 and not self.log

    @property
    def rounding(self) -> float:
        """By so much a mixture's rounded parts may miss their total."""
        return ROUNDING * self.total * (1 + 1e-9)

    def gaps(self, x: Floats) -> Floats:
        values = x[:, self.places]
        return (_logarithms(values) if self.log else values) @ self.weights - self.total

    def text(self, names: Sequence[str]) -> str:
        """`names` are those of all the inputs."""
        if self.log:
            powers = (
                f"{'/' if power < 0 else '×'} {names[place]}{'' if abs(power) == 1 else f'^{abs(power):.4g}'}"
                for place, power in zip(self.places, self.weights, strict=True)
            )
            return f"{' '.join(powers).removeprefix('× ')} = {math.exp(self.total):.6g}"
        terms = (
            f"{'−' if weight < 0 else '+'} {'' if abs(weight) == 1 else f'{abs(weight):.4g} × '}{names[place]}"
            for place, weight in zip(self.places, self.weights, strict=True)
        )
        return f"{' '.join(terms).removeprefix('+ ')} = {self.total:.6g}"


def find_mixtures(x: Floats) -> list[Relation]:
    return [relation for relation in _linear_relations(x) if relation.is_mixture]


def with_absent_parts(x: Floats, mixtures: Sequence[Relation] | None = None) -> Floats:
    """`x` (rows, inputs) with 0 for the empty parts of each row whose other parts make up a mixture's whole.

    The mixtures are those of `x` itself, unless they are given.
    """
    if np.isnan(x).any():
        zeroed, x = np.nan_to_num(x), x.copy()
        for mixture in find_mixtures(zeroed) if mixtures is None else mixtures:
            cells = np.ix_(np.abs(mixture.gaps(zeroed)) <= mixture.rounding, np.array(mixture.places))
            x[cells] = zeroed[cells]
    return x


def find_relations(x: Floats) -> list[Relation]:
    """`x` is (rows, inputs). Give a category's column as NaN."""
    x = x[sample_rows(len(x))]
    linear = _linear_relations(x)
    # A constant ratio is a linear relation too, and is known by now.
    known = {place for relation in linear for place in relation.places}
    logs = np.where((x <= 0).any(axis=0), np.nan, _logarithms(x))
    products = (_as_product(logs, each) for each in _linear_relations(logs, mixtures=False))
    return linear + [each for each in products if not known.issuperset(each.places)]


def _logarithms(x: Floats) -> Floats:
    return np.log(np.where(x > 0, x, np.nan))


def _as_product(logs: Floats, relation: Relation) -> Relation:
    """With the plainest powers and constant that the rows' rounding allows."""
    logs = logs[:, relation.places]
    logs = logs[~np.isnan(logs).any(axis=1)]
    powers = np.divide(relation.weights, np.abs(relation.weights).min())
    plain = np.round(powers * TWELFTHS) / TWELFTHS
    if np.ptp(logs @ plain) <= 2 * np.ptp(logs @ powers) + 1e-9:
        powers = plain
    sums = logs @ powers
    middle, scatter = float(np.median(sums)), np.ptp(sums) / 2 + 1e-11
    totals = (math.log(rounded(math.exp(middle), digits)) for digits in range(1, 14) if abs(middle) < 700)
    total = next((each for each in totals if abs(each - middle) <= scatter), middle)
    return replace(relation, weights=tuple(powers.tolist()), total=total, log=True)


def _linear_relations(x: Floats, mixtures: bool = True) -> list[Relation]:
    x = x[sample_rows(len(x))]
    columns = np.flatnonzero(np.fmax.reduce(x) > np.fmin.reduce(x))
    x = x[~np.isnan(x[:, columns]).any(axis=1)]
    settings = np.unique(x[:, columns], axis=0)
    if len(columns) < 2 or len(settings) < len(columns) + SPARE_ROWS:
        return _plain_mixtures(settings, columns) if mixtures else []
    settings = _without_strays(settings)
    spreads = np.where(np.ptp(settings, axis=0) > 0, settings.std(axis=0), 1)
    z = (settings - settings.mean(axis=0)) / spreads
    variances, directions = np.linalg.eigh(z.T @ z / len(z))
    dependent = _pivots(directions[:, variances < FLAT**2].T)
    free = np.setdiff1d(np.arange(len(columns)), dependent)
    found = []
    for place in dependent:
        members = np.sort([place, *_needed(z[:, place], z[:, free], free)])
        if len(members) > 1:
            mixture = _as_mixture(x, columns[members]) if mixtures else None
            found.append(mixture or _as_exact(x, columns[members]))
    return sorted(filter(None, found), key=lambda relation: relation.places)


def _plain_mixtures(settings: Floats, columns: np.ndarray) -> list[Relation]:
    """Among few settings, only neighbouring columns that add up exactly: to 1 or 100, or else in spare settings too."""
    for first in range(len(columns) - 1 if len(settings) >= SPARE_ROWS else 0):
        sums = np.cumsum(settings[:, first:], axis=1)
        for last in first + np.flatnonzero(np.ptp(sums, axis=0) <= 1e-9 * sums[0]):
            parts, total = settings[:, first : last + 1], rounded(sums[0, last - first], 9)
            spare = len(settings) >= parts.shape[1] + SPARE_ROWS
            if last > first and parts.min() >= 0 and (total in (1, 100) or spare):
                return [Relation(tuple(columns[first : last + 1].tolist()), (1.0,) * parts.shape[1], total)]
    return []


def balanced(x: Floats, relations: Sequence[Relation], held: Collection[int], spans: Floats) -> Floats:
    """`x` (points, inputs) with the inputs that are not `held` moved so that the relations hold.

    The other parts of a mixture keep their proportions, which is Cox's direction. Those of a product share the change.
    """
    x = x.copy()
    for _ in range(1 if len(relations) == 1 else 30):
        for relation in relations:
            weights = np.array(relation.weights)
            free = np.array([place not in held for place in relation.places])
            if free.any() and relation.log:
                shares = free * weights / (free @ weights**2)
                x[:, relation.places] *= np.exp(-np.nan_to_num(relation.gaps(x))[:, None] * shares)
            elif free.any():
                room = np.abs(x[:, relation.places]) if relation.is_mixture else 0
                shares = (
                    free
                    * weights
                    * np.where((free * room).any(axis=-1)[..., None], room, spans[list(relation.places)] ** 2)
                )
                x[:, relation.places] -= (relation.gaps(x) / (shares @ weights))[:, None] * shares
    return x


def _without_strays(x: Floats) -> Floats:
    """A row that is off a relation has the highest leverage."""
    count = min(round(SLIPS * len(x)), len(x) - x.shape[1] - SPARE_ROWS)
    axes = np.linalg.svd(x - x.mean(axis=0), full_matrices=False)[0]
    kept = x[np.argsort((axes**2).sum(axis=1))[: len(x) - count]]
    return kept if np.ptp(kept, axis=0).all() else x


def _pivots(relations: Floats) -> list[int]:
    """For each relation, an input that follows from those that are not listed: Gaussian elimination's pivots."""
    places = []
    for _ in relations:
        row, place = np.unravel_index(np.abs(relations).argmax(), relations.shape)
        relations = relations - np.outer(relations[:, place], relations[row] / relations[row, place])
        places.append(int(place))
    return places


def _needed(values: Floats, others: Floats, places: np.ndarray) -> list[int]:
    """The places of the columns whose slope is beyond what rounding could give."""
    inverse = np.linalg.pinv(others)
    slopes = inverse @ values
    scatter = np.linalg.norm(values - others @ slopes) / np.sqrt(len(values) - len(slopes) - 1)
    return places[np.abs(slopes) > 5 * scatter * np.linalg.norm(inverse, axis=1) + 1e-7].tolist()


def _as_mixture(x: Floats, places: np.ndarray) -> Relation | None:
    parts = x[:, places]
    sums = parts.sum(axis=1)
    middle = float(np.median(sums))
    misses = np.quantile(np.abs(sums - middle), 1 - SLIPS, method="lower")
    # The sum of two large and steady readings is steady too, but no steadier than they are.
    if parts.min() < 0 or misses > min(ROUNDING * middle, 2 * FLAT * parts.std(axis=0).max()):
        return None
    total = next(
        each for digits in range(1, 13) if abs((each := rounded(middle, digits)) - middle) <= misses + 1e-9 * middle
    )
    return Relation(tuple(places.tolist()), (1.0,) * len(places), total)


def _as_exact(x: Floats, places: np.ndarray) -> Relation | None:
    first, others = x[:, places[0]], x[:, places[1:]]
    slopes = np.linalg.lstsq(others - others.mean(axis=0), first - first.mean())[0]
    weights = np.array([1.0, *(rounded(-slope, 12) for slope in slopes)])
    sums, size = x[:, places] @ weights, np.abs(weights) @ np.ptp(x[:, places], axis=0)
    if np.ptp(sums) > EXACT * size:
        return None
    total = rounded(sums.mean(), 12) if abs(sums.mean()) > 1e-7 * size else 0.0
    return Relation(tuple(places.tolist()), tuple(weights.tolist()), total)
