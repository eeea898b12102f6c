"""Which way a wall faces, where a file says only which particles touch it."""

import numpy as np

from core.arrays import Floats, Ints

# In radii: how far from the sample's outermost surface a particle can be, and still lie against the wall there.
AT_SIDE = 0.5
# The share of the particles that may lie beyond that surface.
STRAYS = 0.01


def from_flat_walls(centres: Floats, radii: Floats, grains: Ints, walls: Ints) -> Floats:
    """The inward normal of the sample's side at which each grain lies, or NaN. In a corner its wall's others decide."""
    inwards = np.vstack([np.eye(centres.shape[1]), -np.eye(centres.shape[1])])
    surfaces = centres @ inwards.T - radii[:, None]
    depths = (surfaces[grains] - surfaces[grains].min(axis=0)) / radii[grains, None]
    shared = np.column_stack([np.bincount(walls, side)[walls] for side in depths.T])
    beside = (depths < AT_SIDE) & (
        surfaces[grains] < np.quantile(surfaces, STRAYS, axis=0) + AT_SIDE * radii[grains, None]
    )
    sides = np.where(beside, shared, np.inf).argmin(axis=1)
    return np.where(beside.any(axis=1, keepdims=True), inwards[sides], np.nan)


def from_outline(centres: Floats, radii: Floats, grains: Ints) -> Floats:
    """For a wall that is curved or askew: the inward normal of the nearest face of the centres' hull, or NaN."""
    from scipy.spatial import ConvexHull, QhullError

    try:
        faces = ConvexHull(centres).equations
    except QhullError:
        return np.full((len(grains), centres.shape[1]), np.nan)
    nearest = faces[[(faces[:, :-1] @ centre + faces[:, -1]).argmax() for centre in centres[grains]]]
    depths = -(nearest[:, :-1] * centres[grains]).sum(axis=1) - nearest[:, -1]
    return np.where((depths < radii[grains])[:, None], -nearest[:, :-1], np.nan)
