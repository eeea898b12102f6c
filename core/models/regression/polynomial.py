"""A model multiplied out into plain products, for an average block."""

import itertools
import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from core.arrays import Floats
from core.models.regression.model import Model
from core.models.regression.terms import Piece, Term

NUMBER = -1
ROUNDING = 1e-11


class Atom(NamedTuple):
    """A factor's value or, for a category, 1 at this level and 0 at any other."""

    position: int
    level: int = NUMBER


Monomial = tuple[Atom, ...]


def multiplied_out(model: Model, coded: bool) -> dict[Monomial, Floats]:
    """For each product, its share (columns,) in each of the model's columns. Times the coefficients, that is its own.

    Numbers are `coded` from -1 to 1, or else as in `Factor.values`. A part is a share of 1 either way.
    """
    shares: dict[Monomial, Floats] = defaultdict(lambda: np.zeros(len(model.coefficients)))
    for term in model.terms_in_order:
        for monomial, share in _term(term, coded) if term.kind != "block" else ():
            shares[monomial][model.spans[term]] += share
    return dict(shares)


def _term(term: Term, coded: bool) -> list[tuple[Monomial, Floats]]:
    pieces = [_piece(piece, coded) for piece in term.pieces]
    if term.kind == "curvature":
        return [(monomial, share / len(pieces)) for piece in pieces for monomial, share in piece]
    products: list[tuple[Monomial, Floats]] = []
    for choice in itertools.product(*pieces):
        share: Floats = np.ones(1)
        for _, own in choice:
            share = np.kron(share, own)
        products.append((tuple(atom for monomial, _ in choice for atom in monomial), share))
    return products


def _piece(piece: Piece, coded: bool) -> list[tuple[Monomial, Floats]]:
    factor = piece.factor
    if factor.is_category:
        marks = zip(factor.levels, piece.at(factor.levels), strict=True)
        return [((Atom(factor.position, int(level)),), share) for level, share in marks]
    if factor.mixture:
        return [((Atom(factor.position),), np.ones(1))]
    middle, half_span = factor.coding
    nodes = np.linspace(-1, 1, piece.degree + 1)
    shares = np.linalg.solve(np.vander(nodes, increasing=True), piece.at(middle + half_span * nodes))
    shares[np.abs(shares) < ROUNDING] = 0
    if not coded:
        powers = range(piece.degree + 1)
        binomials = [[math.comb(n, k) * (-middle) ** max(n - k, 0) / half_span**n for n in powers] for k in powers]
        shares = np.array(binomials) @ shares
    return [((Atom(factor.position),) * degree, share) for degree, share in enumerate(shares) if share.any()]
