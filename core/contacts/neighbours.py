"""Finding which particles touch, from their centres and radii."""

import itertools

import numpy as np

from core.arrays import Floats, Ints
from core.contacts.frames import Cell, ContactList, gather, norm
from core.errors import InputError

# Equal spheres have at most twelve neighbours.
MOST_CANDIDATES_EACH = 300
PROBES = 200


def find_contacts(centres: Floats, radii: Floats, cell: Cell | None = None, gap: float = 0.0) -> ContactList:
    """Pairs that overlap, or are less than `gap` apart, in the unit of `centres` (particles, axes) and `radii`."""
    points, owners = with_images(centres, cell, 2 * radii.max(initial=0) + gap)
    first, image = _candidates(points, radii[owners], gap)
    # Of a pair that crosses an edge, both particles meet an image. One of the two meetings is kept.
    first, image = np.minimum(first, image), np.maximum(first, image)
    kept = (first < len(centres)) & (first < owners[image])
    first, image = first[kept], image[kept]
    branches = gather(points, first) - gather(points, image)
    lengths, second = norm(branches), owners[image]
    touching = np.flatnonzero((lengths < radii[first] + radii[second] + gap) & (lengths > 0))
    touching = touching[np.lexsort((second[touching], first[touching]))]
    normals = gather(branches, touching) / lengths[touching, None]
    return ContactList(normals, first[touching], second[touching], lengths[touching])


def nearest_centres(centres: Floats, points: Floats, cell: Cell | None = None) -> tuple[Ints, Floats]:
    """For each point, the row of the nearest centre, and the vector from that to the point. NaN gives NaN."""
    from scipy.spatial import KDTree

    owners: Ints = np.arange(len(centres))
    images, probes = centres, points
    if cell is not None and cell.periodic.any():
        images, owners = with_images(centres, cell, cell.widths.min() / 4)
        probes = cell.fractions(points) @ cell.edges
    rows = KDTree(images, balanced_tree=False).query(np.where(np.isfinite(probes), probes, 0))[1]
    return owners[rows], probes - images[rows]


def with_images(centres: Floats, cell: Cell | None, reach: float) -> tuple[Floats, Ints]:
    """The particles, then their periodic images within reach of the cell, and the particle that each of them is."""
    owners = np.arange(len(centres))
    if cell is None or not cell.periodic.any():
        return centres, owners
    fractions = cell.fractions(centres)
    for axis in np.flatnonzero(cell.periodic):
        margin, step = reach / cell.widths[axis], np.eye(len(cell.edges))[axis]
        near_low, near_high = fractions[:, axis] < margin, fractions[:, axis] > 1 - margin
        fractions = np.concatenate([fractions, fractions[near_low] + step, fractions[near_high] - step])
        owners = np.concatenate([owners, owners[near_low], owners[near_high]])
    return fractions @ cell.edges, owners


def _candidates(points: Floats, radii: Floats, gap: float) -> tuple[Ints, Ints]:
    """Searches each class of size with each, so that a few boulders do not widen the search among the fines."""
    from scipy.spatial import KDTree

    classes = np.log2(radii.max(initial=0) / radii * (1 - 1e-9)).astype(int)
    members = [np.flatnonzero(classes == size) for size in np.unique(classes)]
    groups = [(rows, KDTree(points[rows], balanced_tree=False), radii[rows].max()) for rows in members]
    pairs = [np.empty((2, 0), np.intp)]
    for rows, tree, largest in groups:
        probes = tree.data[:: max(1, len(rows) // PROBES)]
        if tree.query_ball_point(probes, 2 * largest + gap, return_length=True).mean() > MOST_CANDIDATES_EACH:
            raise InputError(
                "Each particle would overlap hundreds of others. Check that radii and positions are in the same unit."
            )
        pairs.append(rows[tree.query_pairs(2 * largest + gap, output_type="ndarray").T])
    for (rows, tree, largest), (others, other_tree, other_largest) in itertools.combinations(groups, 2):
        near = tree.sparse_distance_matrix(other_tree, largest + other_largest + gap, output_type="ndarray")
        pairs.append(np.array([rows[near["i"]], others[near["j"]]]))
    first, second = np.concatenate(pairs, axis=1)
    return first, second
