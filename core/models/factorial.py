"""The model of a factorial with centre runs: the few effects that stand out, and one curvature that the inputs share.

Such a design has hardly more runs than effects, too few to tune a penalty. The terms are chosen by their evidence.
"""

import itertools

import numpy as np

from core.arrays import Floats, Ints
from core.models.forms import Linear

SETS_KEPT = 12
"""At each size. With a corner left out the terms overlap, and the best small set need not grow into the best."""
MOST_TERMS = 20
PATIENCE = 5
"""Further terms to try past the best set. Several equal effects stand out only once all are in."""
INTERACTION_ODDS = (0.01, 0.1, 1.0)
"""Of an interaction being active, if none, one or both of its inputs are."""


def fit_factorial(x: Floats, y: Floats, centred: Ints) -> Linear:
    """`x` is (rows, features), and `centred` are the features that have a centre."""
    middle, half_span = (x.max(axis=0) + x.min(axis=0)) / 2, np.where(np.ptp(x, axis=0) > 0, np.ptp(x, axis=0) / 2, 1)
    effects = list(itertools.combinations(range(-1, x.shape[1]), 2))
    factors = np.array([*effects, *((feature, feature) for feature in centred)])
    terms = Linear(factors, np.zeros(len(factors)), 0.0, middle, half_span).basis(x)
    terms = np.column_stack([terms[:, : len(effects)], terms[:, len(effects) :].mean(axis=1)])
    chosen = _likeliest(terms - terms.mean(axis=0), y - y.mean(), [*effects, (-1, -1)])
    offset, *fitted = np.linalg.lstsq(np.column_stack([np.ones(len(y)), terms[:, chosen]]), y)[0]
    weights = np.zeros(terms.shape[1])
    weights[chosen] = fitted
    weights = np.append(weights[:-1], np.full(len(centred), weights[-1] / len(centred)))
    kept = (weights != 0) | (np.arange(len(weights)) == 0)
    return Linear(factors[kept], weights[kept], float(offset), middle, half_span)


def _likeliest(terms: Floats, y: Floats, pairs: list[tuple[int, int]]) -> list[int]:
    """A beam search over sets of centred terms. The first are the features themselves, and so have their numbers."""
    first, second = np.transpose(pairs)
    total, sizes = float(y @ y) or 1.0, (terms**2).sum(axis=0)
    best: tuple[float, tuple[int, ...]] = (0.0, ())
    beam: list[tuple[tuple[int, ...], float]] = [((), 0.0)]
    for count in range(1, min(len(y) - 2, MOST_TERMS + 1)):
        grown: dict[tuple[int, ...], tuple[float, float]] = {}
        for chosen, prior in beam:
            axes = np.linalg.qr(terms[:, chosen])[0]
            left, free = y - axes @ (axes.T @ y), terms - axes @ (axes.T @ terms)
            lengths = (free**2).sum(axis=0)
            new = np.flatnonzero(lengths > 1e-9 * sizes + 1e-18)
            unexplained = (left @ left - (left @ free[:, new]) ** 2 / lengths[new]) / total
            parents = np.isin(first[new], chosen).astype(int) + np.isin(second[new], chosen)
            priors = prior + np.where(first[new] < 0, 0, np.log(INTERACTION_ODDS).take(parents))
            evidence = priors + _evidence(unexplained, count, len(y))
            for place in np.argsort(-evidence)[:SETS_KEPT]:
                key = tuple(sorted((*chosen, int(new[place]))))
                grown[key] = max(grown.get(key, (-np.inf, 0.0)), (evidence[place], priors[place]))
        ranked = sorted(grown, key=grown.__getitem__, reverse=True)[:SETS_KEPT]
        beam = [(chosen, grown[chosen][1]) for chosen in ranked]
        best = max([best, *((grown[chosen][0], chosen) for chosen in ranked[:1])])
        if count >= len(best[1]) + PATIENCE and best[1]:
            break
    return list(best[1])


def _evidence(unexplained: Floats, terms: int, rows: int) -> Floats:
    """The log Bayes factor over no term at all, under Zellner's prior with its likeliest scale."""
    unexplained, spare = np.maximum(unexplained, 1e-10), rows - 1 - terms
    scale = np.maximum((1 - unexplained) / terms / (unexplained / spare) - 1, 1)
    return (spare * np.log1p(scale) - (rows - 1) * np.log1p(scale * unexplained)) / 2
