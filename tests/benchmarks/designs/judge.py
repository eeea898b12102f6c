"""The mean prediction variance of any design, from the textbook's formulae and nothing of Grainfit's."""

from itertools import combinations_with_replacement

import numpy as np


def powers(count):
    """(terms, factors): of the full quadratic."""
    pairs = combinations_with_replacement(range(count + 1), 2)
    return np.array([np.bincount(pair, minlength=count + 1)[1:] for pair in pairs])


def mean_variance(x, plots=None):
    """Over the cube from -1 to 1, for noise of variance 1, and as much again from whole plot to whole plot."""
    x = np.asarray(x)
    exponents = powers(x.shape[1])
    columns = (x[:, None] ** exponents).prod(axis=2)
    sums = exponents[:, None] + exponents
    moments = np.where(sums % 2, 0, 1 / (sums + 1)).prod(axis=2)
    covariance = np.eye(len(x)) + (0 if plots is None else np.equal.outer(plots, plots))
    return float(np.trace(np.linalg.solve(columns.T @ np.linalg.solve(covariance, columns), moments)))
