"""Which runs make up the design, and which lie off its levels, as confirmation runs do."""

from collections.abc import Sequence

import numpy as np

from core.arrays import Bools, Floats
from core.experiments.analysis.terms import is_orthogonal, is_set_at_levels
from core.tables.dataset import Variable

MOST_REPEATS = 5
"""A value that more runs have is a level."""
LEAST_ON_LEVELS = 2 / 3


def runs_of_the_design(variables: Sequence[Variable], x: Floats) -> Bools:
    """All runs, unless a few of them would each make a level of their own."""
    if len(variables) == 1:
        return np.ones(len(x), bool)
    numeric = [index for index, variable in enumerate(variables) if not variable.categories]
    settings = np.unique(x, axis=0)
    rare, lone, between = np.zeros((3, *x.shape), bool)
    for index in numeric:
        values = x[:, index]
        _, level, runs = np.unique(values, return_inverse=True, return_counts=True)
        lone[:, index] = np.unique(settings[:, index], return_counts=True)[1][level] == 1
        between[:, index] = is_set_at_levels(variables[index], values) & _breaks_the_spacing(values)
        odd = (2 * runs[level] <= runs.max()) | (lone[:, index] & between[:, index])
        rare[:, index] = odd & (runs[level] <= MOST_REPEATS)

    # Several runs that share an end value, and stray in nothing else, are a level that is not finished yet.
    unfinished = rare.sum(axis=1).max() == 1 and not (rare & (lone | between)).any()
    common = ~rare.any(axis=1)
    if not unfinished and _is_most(common, x) and is_orthogonal(variables, x[common]):
        return common
    # Without balance as a guide, a rare value may be a planned one, such as the star of a composite design.
    planned = ~(rare & lone & between).any(axis=1)
    return planned if _is_most(planned, x) else np.ones(len(x), bool)


def _breaks_the_spacing(values: Floats) -> Bools:
    """Whether each value lies inside the range, where the values are not evenly spaced."""
    gaps = np.diff(np.unique(values))
    return (values > values.min()) & (values < values.max()) & (not np.allclose(gaps, gaps[0], rtol=0.02, atol=0))


def _is_most(runs: Bools, x: Floats) -> bool:
    return bool(runs.mean() >= LEAST_ON_LEVELS and np.ptp(x[runs], axis=0).all())
