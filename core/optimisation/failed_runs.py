"""Which proposals lie next to a run that failed."""

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.models.forms import in_chunks, squared_distances
from core.models.success import distance_to_nearest
from core.models.surrogate import Surrogate

SLACK = 1.1
"""A proposal that a failure holds back is rounded, and so lies a little beyond the edge."""
AT_THE_EDGE = 0.01
"""Of the region, in the chance of success, or of a neighbourhood, in ranges of an input."""


def beside_failures(surrogate: Surrogate, x: Floats) -> Bools:
    """Whether each of (settings, inputs) is next to a failed run, or at the edge of the region where runs fail."""
    return (failed_neighbours(surrogate, x) >= 0) | (surrogate.failure_depth(x) > -AT_THE_EDGE)


def failed_neighbours(surrogate: Surrogate, x: Floats) -> Ints:
    """For each setting of (settings, inputs), the table's row of the failed run that it is next to, or else -1.

    It is next to one if no run that succeeded is clearly nearer to it, or nearer to that run than it is.
    """
    if not (failures := surrogate.failures):
        return np.full(len(x), -1)
    domain = surrogate.domain
    points, failed = domain.unit(x), domain.unit(np.where(np.isnan(failures.x), domain.typical, failures.x))
    nearest = in_chunks(lambda part: squared_distances(part, failed).argmin(axis=1), points, len(failed)).astype(int)
    gaps = np.maximum(*(distance_to_nearest(each, domain.unit_runs) for each in (points, failed[nearest])))
    beside = np.linalg.norm(points - failed[nearest], axis=1) <= SLACK * gaps
    if failures.neighbourhoods:
        beside |= failures.neighbourhoods.depth(x) > -AT_THE_EDGE
    return np.where(beside, failures.rows[nearest], -1)
