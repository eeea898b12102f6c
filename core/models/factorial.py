"""The model of a factorial with centre runs: the few effects that stand out, and one curvature that the inputs share.

Such a design has hardly more runs than effects, too few to tune a penalty. The terms are chosen by their evidence.
"""

import itertools

import numpy as np

from core.arrays import Floats, Ints
from core.models.forms import Linear
from core.models.term_search import likely_sets

SETS_KEPT = 12
"""At each size. With a corner left out the terms overlap, and the best small set need not grow into the best."""
ODDS = (1.0, 0.01, 0.1, 1.0)
"""Of a main effect being active, and of an interaction, if none, one or both of its inputs are."""


def fit_factorial(x: Floats, y: Floats, centred: Ints) -> Linear:
    """`x` is (rows, features), and `centred` are the features that have a centre."""
    middle, half_span = (x.max(axis=0) + x.min(axis=0)) / 2, np.where(np.ptp(x, axis=0) > 0, np.ptp(x, axis=0) / 2, 1)
    effects = list(itertools.combinations(range(-1, x.shape[1]), 2))
    factors = np.array([*effects, *((feature, feature) for feature in centred)])
    terms = Linear(factors, np.zeros(len(factors)), 0.0, middle, half_span).basis(x)
    terms = np.column_stack([terms[:, : len(effects)], terms[:, len(effects) :].mean(axis=1)])
    found = likely_sets(terms - terms.mean(axis=0), y - y.mean(), [*effects, (-1, -1)], ODDS, len(y) - 3, SETS_KEPT)
    chosen = list(max(found, key=found.__getitem__))
    offset, *fitted = np.linalg.lstsq(np.column_stack([np.ones(len(y)), terms[:, chosen]]), y)[0]
    weights = np.zeros(terms.shape[1])
    weights[chosen] = fitted
    weights = np.append(weights[:-1], np.full(len(centred), weights[-1] / len(centred)))
    kept = (weights != 0) | (np.arange(len(weights)) == 0)
    return Linear(factors[kept], weights[kept], float(offset), middle, half_span)
