"""The polynomial that a design is made for. Each column is the product of two coded columns, or of one and 1."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.errors import InputError
from core.experiments.design.factors import Factor
from core.experiments.design.optimal.candidates import Candidates, spread_over
from core.tables.scales import on_scale

MAIN, SQUARE, PAIR = range(3)
"""The kinds of column, in the order in which a budget is spent on them. Two parts' blending bends, as a square does."""
MOST_COLUMNS = 260
"""A full quadratic in 21 factors has 253. With more, the search would take minutes."""
SLICES = 200
DEPENDENT = 1e-7
"""A column is dropped if the earlier ones leave less than this share of it, as a square of two levels is."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Terms:
    factors: tuple[Factor, ...]
    centres: Floats
    halves: Floats
    """(factors,): the middle and half the width of the allowed range, on its scale."""
    owners: Ints
    """(coded,): each coded column's factor. The first column is 1, and has -1."""
    pairs: Ints
    """(2, columns): the coded columns that each multiplies."""
    kinds: Ints
    moments: Floats
    """(columns, columns): the means of their products over the allowed region."""
    too_many: bool
    """Whether the squares and pairs were left out for their number."""

    def __len__(self) -> int:
        return len(self.kinds)

    def coded(self, x: Floats) -> Floats:
        """(points, coded) for (points, factors). Numbers go from -1 to 1, and a category's columns add up to 0."""
        return np.hstack(
            [np.ones((len(x), 1)), *(self.coded_factor(place, values) for place, values in enumerate(x.T))]
        )

    def coded_factor(self, place: int, values: Floats) -> Floats:
        variable = self.factors[place].variable
        if count := len(variable.categories):
            return _contrasts(count)[values.astype(int)]
        return ((on_scale(values, variable.log) - self.centres[place]) / self.halves[place])[:, None]

    def columns(self, x: Floats) -> Floats:
        coded = self.coded(x)
        return coded[:, self.pairs[0]] * coded[:, self.pairs[1]]

    def only(self, kept: Bools) -> "Terms":
        return replace(
            self, pairs=self.pairs[:, kept], kinds=self.kinds[kept], moments=self.moments[np.ix_(kept, kept)]
        )

    @property
    def places(self) -> list[tuple[int, ...]]:
        """Each column's factors."""
        return [tuple(place for place in pair if place >= 0) for pair in self.owners[self.pairs].T.tolist()]

    @property
    def hard(self) -> Bools:
        """(columns,): those that stay the same throughout a whole plot, the constant among them."""
        return np.array([all(self.factors[place].hard for place in places) for places in self.places])

    def name(self, places: tuple[int, ...]) -> str:
        names = [self.factors[place].variable.name for place in places]
        return f"{names[0]}²" if len(places) > len(set(places)) else " × ".join(names)


def find_terms(candidates: Candidates) -> Terms:
    """The full quadratic, or the main effects alone if that is too large, without the columns that others give.

    For a mixture, that spans what Scheffé's quadratic does, with each part crossed with each process factor.
    """
    factors, reached = candidates.factors, np.vstack([candidates.values(candidates.pool), candidates.sample])
    ends = [reached[:, place] if factor.part else factor.levels for place, factor in enumerate(factors)]
    low, high = np.array([on_scale([e.min(), e.max()], f.variable.log) for e, f in zip(ends, factors, strict=True)]).T
    widths = [max(len(factor.variable.categories) - 1, 1) for factor in factors]
    owners = np.repeat(np.arange(-1, len(factors)), [1, *widths])
    own = [np.flatnonzero(owners == place).tolist() for place in range(len(factors))]
    columns = [(0, column, MAIN) for column in range(len(owners))]
    second = [(a[0], a[0], SQUARE) for a, f in zip(own, factors, strict=True) if not (f.variable.categories or f.part)]
    if len(owners) > MOST_COLUMNS:
        raise InputError(
            f"The categories have too many levels: an optimal design can fit {MOST_COLUMNS} terms at most."
        )
    for a, b in combinations(range(len(factors)), 2):
        second += [(*pair, SQUARE if factors[a].part and factors[b].part else PAIR) for pair in product(own[a], own[b])]
    if too_many := len(columns) + len(second) > MOST_COLUMNS:
        second = []
    *pairs, kinds = np.array(columns + sorted(second, key=lambda column: column[2])).T
    terms = Terms(
        factors=factors,
        centres=(low + high) / 2,
        halves=np.where(high > low, high - low, 2) / 2,
        owners=owners,
        pairs=np.array(pairs),
        kinds=kinds,
        moments=np.empty((0, 0)),
        too_many=too_many,
    )
    terms = replace(terms, moments=_moments(terms, candidates))
    return terms.only(independent(terms.moments))


def independent(products: Floats) -> Bools:
    """Which columns add something to those before them. `products` is their matrix of cross products."""
    left, kept = products.copy(), np.zeros(len(products), bool)
    for column in range(len(left)):
        if left[column, column] > DEPENDENT * max(products[column, column], DEPENDENT):
            kept[column] = True
            left[column:, column:] -= np.outer(left[column:, column], left[column, column:] / left[column, column])
    return kept


def _contrasts(count: int) -> Floats:
    """(count, count - 1): Helmert's, scaled to a mean square of 1, so that no category is favoured."""
    steps = np.triu(np.ones((count, count - 1))) - np.eye(count, count - 1, -1) * np.arange(1, count)
    return steps / np.sqrt((steps**2).mean(axis=0))


def _moments(terms: Terms, candidates: Candidates) -> Floats:
    """Factors that no constraint ties are independent, so their shares of a moment multiply."""
    samples: list[tuple[Sequence[int], Floats]] = [(candidates.tied, candidates.sample[:, candidates.tied])]
    for place, factor in enumerate(terms.factors):
        if place not in candidates.tied:
            count = SLICES if factor.continuous else len(factor.levels)
            samples.append(([place], spread_over(factor, np.arange(count), count)[:, None]))
    moments = np.ones((len(terms), len(terms)))
    for places, x in samples:
        coded = np.ones((len(x), len(terms.owners)))
        for place, values in zip(places, x.T, strict=True):
            coded[:, terms.owners == place] = terms.coded_factor(place, values)
        shares = coded[:, terms.pairs[0]] * coded[:, terms.pairs[1]]
        moments *= shares.T @ shares / len(x)
    return moments
