"""A quadratic of few terms, averaged over the likely choices of them. It suits few runs with many inputs."""

import itertools

import numpy as np

from core.arrays import Floats
from core.models.forms import Linear
from core.models.term_search import likeliest_scale, likely_sets

EVEN_ROWS_A_FEATURE = 3
"""With fewer rows than this, a sparse quadratic is likelier beforehand than a process."""
EXPECTED_ACTIVE = 3
PRODUCT_ODDS = (0.005, 0.05, 0.5)
"""Of a square or an interaction being active, if none, one or both of its features are."""
MOST_INTERACTING = 40
"""With more features than this, only their squares are tried."""
SETS_KEPT, SETS_AVERAGED = 5, 25


def fit_sparse_quadratic(x: Floats, y: Floats) -> tuple[Linear, Floats]:
    """For `x` (rows, features). Also each row's prediction from the other rows, with the same choices of terms."""
    (rows, features), level = x.shape, float(y.mean())
    pairs = list(itertools.combinations_with_replacement(range(-1, features), 2))[1:]
    pairs = [(a, b) for a, b in pairs if a in (-1, b) or features <= MOST_INTERACTING]
    factors, middle, half_span = np.array(pairs), x.mean(axis=0), np.ones(features)
    terms = Linear(factors, np.zeros(len(pairs)), 0.0, middle, half_span).basis(x)
    means, centred = terms.mean(axis=0), y - level
    terms -= means
    odds = (min(1, EXPECTED_ACTIVE / features), *PRODUCT_ODDS)
    found = likely_sets(terms, centred, pairs, odds, most=rows - 5, width=SETS_KEPT)
    leading = sorted(found, key=found.__getitem__, reverse=True)[:SETS_AVERAGED]
    chances = np.exp([found[chosen] - found[leading[0]] for chosen in leading])

    weights, held_out = np.zeros(len(pairs)), y.copy()
    for chosen, chance in zip(map(list, leading), chances / chances.sum(), strict=True):
        basis = terms[:, chosen]
        solver = np.linalg.pinv(basis)
        if chosen:
            unexplained = ((centred - basis @ (solver @ centred)) ** 2).sum() / (centred @ centred or 1)
            scale = likeliest_scale(unexplained, len(chosen), rows)
            solver *= scale / (1 + scale)
        weights[chosen] += chance * solver @ centred
        leverages = 1 / rows + (basis * solver.T).sum(axis=1)
        held_out -= chance * (centred - basis @ (solver @ centred)) / np.maximum(1 - leverages, 1e-3)
    kept = (weights != 0) | (np.arange(len(pairs)) == 0)
    return Linear(factors[kept], weights[kept], level - float(means @ weights), middle, half_span), held_out
