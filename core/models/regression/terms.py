"""The named terms that a model can hold. Numbers are coded from -1 to 1, and categories sum to zero."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from core.arrays import Floats
from core.models.regression.layout import Factor, Layout, Points

Kind = Literal["constant", "main", "shape", "curvature", "blending", "interaction", "block"]
"""`main` is a straight line or a category's levels, and `shape` the rest of one factor's own effect."""
Key = tuple[tuple[int, ...], tuple[str, ...]]


@dataclass(frozen=True, eq=False)
class Piece:
    """Columns that depend on one factor."""

    factor: Factor
    names: tuple[str, ...]
    at: Callable[[Floats], Floats]
    """From (points,) to (points, columns)."""
    degree: int = 1

    @cached_property
    def at_runs(self) -> Floats:
        return self.at(self.factor.values)

    @cached_property
    def average(self) -> Floats:
        """(1, columns): evenly over the levels, or else over the runs."""
        levels = self.factor.levels
        return (self.at(levels) if len(levels) else self.at_runs).mean(axis=0, keepdims=True)

    def rows(self, points: Points) -> Floats:
        values = points.get(self.factor.position)
        return self.average if values is None else self.at_runs if values is self.factor.values else self.at(values)

    def combined(self, weights: Floats, names: Sequence[str]) -> "Piece":
        """Other columns, made of these by (columns, new columns) weights."""
        return replace(self, names=tuple(names), at=lambda values: self.at(values) @ weights)

    def split(self) -> list["Piece"]:
        each = np.eye(len(self.names))
        return [self.combined(each[:, [column]], [name]) for column, name in enumerate(self.names)]


@dataclass(frozen=True, eq=False)
class Term:
    """The products of its pieces' columns. Curvature is their mean instead."""

    kind: Kind
    pieces: tuple[Piece, ...] = ()

    @cached_property
    def names(self) -> tuple[str, ...]:
        """One for each column."""
        if self.kind in ("constant", "curvature"):
            return (self.kind.capitalize(),)
        return tuple(map(" × ".join, itertools.product(*(piece.names for piece in self.pieces))))

    @property
    def factor_names(self) -> str:
        return " × ".join(piece.factor.name for piece in self.pieces)

    @property
    def label(self) -> str:
        """For all its columns together."""
        if self.kind in ("constant", "curvature", "block"):
            return f"{self.factor_names} (blocks)" if self.kind == "block" else self.names[0]
        return " × ".join(piece.factor.name if piece.factor.is_category else piece.names[0] for piece in self.pieces)

    @cached_property
    def positions(self) -> tuple[int, ...]:
        return tuple(piece.factor.position for piece in self.pieces)

    @property
    def key(self) -> Key:
        """The same for terms that are the same."""
        return self.positions, self.names

    @cached_property
    def width(self) -> int:
        return 1 if self.kind == "curvature" else math.prod(len(piece.names) for piece in self.pieces)

    @cached_property
    def order(self) -> int:
        return 2 if self.kind == "curvature" else sum(piece.degree for piece in self.pieces)

    def rows(self, points: Points) -> Floats:
        """(points, columns), or one row if it depends on none of the points' factors."""
        if self.kind == "curvature":
            return sum((piece.rows(points) for piece in self.pieces), np.zeros((1, 1))) / len(self.pieces)
        columns = self.pieces[0].rows(points) if self.pieces else np.ones((1, 1))
        for piece in self.pieces[1:]:
            product = columns[:, :, None] * piece.rows(points)[:, None, :]
            columns = product.reshape(len(product), -1)
        return columns


def model_matrix(terms: Sequence[Term], points: Points) -> Floats:
    """(points, the terms' columns)"""
    matrix = np.empty((len(next(iter(points.values()))), sum(term.width for term in terms)), order="F")
    for term, span in zip(terms, column_spans(terms), strict=True):
        matrix[:, span] = term.rows(points)
    return matrix


def column_spans(terms: Sequence[Term]) -> list[slice]:
    edges = itertools.accumulate((term.width for term in terms), initial=0)
    return [slice(start, stop) for start, stop in itertools.pairwise(edges)]


class Vocabulary:
    """All terms that some factors give rise to. Pairs and triples come in the factors' order."""

    def __init__(self, layout: Layout, factors: Sequence[Factor]) -> None:
        self.layout, self.factors = layout, factors
        self.lines = {factor: line(factor) for factor in factors}
        self._bends = {f: _bends(f) if f.role == "setting" and not layout.is_centred(f) else [] for f in factors}
        self._crossed = {factor: [self.lines[factor], *_for_crossing(self._bends[factor])] for factor in factors}

    def mains(self) -> list[Term]:
        """A mixture's parts stand in for the constant (Scheffé), so any further mixture goes without its last."""
        factors = sorted(self.factors, key=lambda factor: factor.position)
        mixtures = list(dict.fromkeys(factor.mixture for factor in factors if factor.mixture))
        spare = [mixture[-1] for mixture in mixtures[1:]]
        mains = [Term("main", (self.lines[factor],)) for factor in factors if factor.position not in spare]
        return mains if mixtures else [Term("constant"), *mains]

    def curvature(self) -> list[Term]:
        """0 at the corners and 1 at the centre."""
        pieces = tuple(_dome(factor) for factor in self.factors if self.layout.is_centred(factor))
        return [Term("curvature", pieces)] if pieces else []

    def shapes(self, highest: float = math.inf, planned: bool = False) -> list[Term]:
        """Up to that degree. `planned` takes only those that give each supported level a mean of its own."""
        return [
            Term("shape", (piece,))
            for factor, pieces in self._bends.items()
            for piece in pieces
            if piece.degree <= highest and not (planned and piece.degree >= len(factor.supported))
        ]

    def pairs(self, whole: bool = False) -> Iterator[Term]:
        """Of straight lines and categories or, if `whole`, of the factors' shapes too."""
        for first, second in _leading_first(self.factors, 2):
            yield from self.pair(first, second, whole)

    def pair(self, first: Factor, second: Factor, whole: bool) -> list[Term]:
        products = itertools.product(self._crossed[first], self._crossed[second])
        return [_product(pieces) for pieces in itertools.islice(products, None if whole else 1)]

    def triples(self) -> Iterator[Term]:
        for factors in _leading_first(self.factors, 3):
            yield _product([self.lines[factor] for factor in factors])


def _leading_first(factors: Sequence[Factor], size: int) -> Iterator[tuple[Factor, ...]]:
    for count, last in enumerate(factors):
        for others in itertools.combinations(factors[:count], size - 1):
            yield *others, last


def _product(pieces: Sequence[Piece]) -> Term:
    mixture = pieces[0].factor.mixture
    blends = mixture and all(piece.factor.mixture == mixture for piece in pieces)
    return Term("blending" if blends else "interaction", tuple(sorted(pieces, key=lambda p: p.factor.position)))


def line(factor: Factor) -> Piece:
    """A category's last level is minus the sum of the others."""
    if factor.is_category:
        contrasts = np.vstack([np.eye(len(factor.levels) - 1), -np.ones(len(factor.levels) - 1)])
        names = tuple(f"{factor.name} = {name}" for name in factor.variable.cells(factor.levels[:-1]))
        return Piece(factor, names, lambda values: contrasts[np.searchsorted(factor.levels, values)])
    if factor.mixture:
        return Piece(factor, (factor.name,), lambda values: values[:, None])
    return power(factor, 1)


def _coded(values: Floats, low: float, high: float) -> Floats:
    return (2 * (values - low) / (high - low) - 1)[:, None]


def power_mark(degree: int) -> str:
    return {1: "", 2: "²", 3: "³"}.get(degree, f"^{degree}")


def power(factor: Factor, degree: int) -> Piece:
    name = factor.name + power_mark(degree)
    low, high = factor.values.min(), factor.values.max()
    return Piece(factor, (name,), lambda values: _coded(values, low, high) ** degree, degree)


def _dome(factor: Factor) -> Piece:
    return Piece(factor, (factor.name,), lambda values: 1 - _coded(values, *factor.levels) ** 2, 2)


def _bends(factor: Factor) -> list[Piece]:
    distinct = 0 if factor.is_category else len(np.unique(factor.values))
    powers = [power(factor, degree) for degree in (2, 3) if degree < distinct]
    levels = factor.supported
    if len(levels) <= 3 or not powers:
        return powers
    # High powers would swing wildly between the levels. These contrasts of the levels are joined by straight lines.
    basis = np.linalg.qr(_coded(levels, levels[0], levels[-1]) ** np.arange(len(levels)))[0][:, 3:]
    basis = basis * np.where(basis[-1] < 0, -1, 1) / np.abs(basis).max(axis=0)
    names = tuple(f"{factor.name} (order {order})" for order in range(3, len(levels)))
    return [powers[0], Piece(factor, names, lambda v: np.array([np.interp(v, levels, c) for c in basis.T]).T, 3)]


def _for_crossing(bends: Sequence[Piece]) -> list[Piece]:
    """A square less its average, so that crossing it leaves the other factor's coefficient an average effect."""
    if not bends:
        return []
    square, mean = bends[0], bends[0].average.item()
    centred = replace(square, names=(f"({square.names[0]} − {mean:.4g})",), at=lambda values: square.at(values) - mean)
    return [centred, *(bends[1:] if len(square.factor.supported) > 3 else [])]
