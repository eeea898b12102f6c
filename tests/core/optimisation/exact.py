"""Surrogates that are a known formula, so that every optimum can be worked out on paper."""

import itertools
import math

import numpy as np

from core.models.domain_fitting import fit_domain
from core.models.forms import Formula
from core.models.intervals import Intervals
from core.models.predictor import Decoder, Encoder, Predictor
from core.models.surrogate import Surrogate
from core.optimisation.optimum import find_optimum
from core.optimisation.request import Request
from core.optimisation.runs import Runs
from core.tables.dataset import Variable

FACTORS = (Variable("a [mm]", "a", "mm"), Variable("feed rate", "feed rate"), Variable("c", "c"))
GRID = np.array(list(itertools.product([0, 2.5, 5, 7.5, 10], repeat=3)))


def surrogate(name, text, x=GRID, factors=FACTORS, margin=0.1, limits=(-math.inf, math.inf)):
    count = x.shape[1]
    zeros = np.zeros(count)
    encoder = Encoder((), np.arange(count), np.full(count, -1), zeros, zeros, zeros, np.ones(count))
    predictor = Predictor(encoder, Formula(text), Decoder(0.0, 1.0, False, limits))
    domain = fit_domain(x, np.array([len(factor.categories) for factor in factors]))
    return Surrogate("Formula", factors, Variable(name, name), predictor, Intervals(margin, margin), domain)


def models(x=GRID, factors=FACTORS, **formulae):
    surrogates = [surrogate(name, text, x, factors) for name, text in formulae.items()]
    return surrogates, Runs(np.arange(len(x)), x, np.column_stack([each.predict(x) for each in surrogates]))


def optimum(goals, bounds=(), constraints=(), x=GRID, factors=FACTORS, options=None, **formulae):
    return find_optimum(*models(x, factors, **formulae), Request(tuple(goals), bounds, constraints, **options or {}))
