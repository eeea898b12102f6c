"""Which two particles a contact joins, by their ids or by where it lies, and which partners are walls."""

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.contacts.frames import WALL, Cell, dot, finite_rows, norm
from core.contacts.neighbours import nearest_centres
from core.contacts.reading.assembly.columns import Columns
from core.contacts.reading.assembly.particle_rows import ParticleRows

Partners = tuple[Ints | None, Ints | None]

# In radii. A line's end is a centre but for rounding, and a contact point is off the surface by half the overlap.
SAME_POINT, ON_SURFACE = 0.05, 0.25
# A probe that is this factor off a particle's radius still lands nearest to its centre.
SIZE_STEP = 1.4
PARALLEL = 0.9999
FEWEST_ON_PLANE = 4
# Of the sample's height.
ON_PLANE = 0.01
PROBES = 64
# A cosine. The line between two spheres follows their normal, and one to a wall's middle seldom does.
ALONG_NORMAL = 0.99
# The share of the contacts that must find a particle, for the two files to be linked by position.
LEAST_LINKED = 0.9


def find_partners(columns: Columns, particles: ParticleRows | None, cell: Cell | None) -> Partners:
    """Rows of the particles, or just labels without them. Either side may be `WALL`."""
    first, second = columns.scalar("id1"), columns.scalar("id2")
    if particles is None:
        return _labels(columns)
    if first is not None and second is not None:
        return particles.find(first), particles.find(second)
    if not len(particles.centres) or not columns.block.rows:
        return None, None
    starts, ends = columns.vector("{}1"), columns.vector("{}2")
    if starts is not None and ends is not None:
        return _at_ends(starts, ends, _directions(columns), particles, cell)
    points, directions = columns.vector("p{}"), _directions(columns)
    if points is None or directions is None or particles.radii is None:
        return None, None
    return _either_side(points, directions, particles.centres, particles.radii, cell)


def body_labels(columns: Columns) -> Ints | None:
    """(2, rows): one number for each id or, without ids, for each point at which lines end."""
    for one, other in ((columns.scalar("id1"), columns.scalar("id2")), (columns.vector("{}1"), columns.vector("{}2"))):
        if one is not None and other is not None:
            names = np.concatenate([one, other])
            return np.unique(names, axis=0 if names.ndim == 2 else None, return_inverse=True)[1].reshape(2, -1)
    return None


def _directions(columns: Columns) -> Floats | None:
    """Of the contact normals, one way or the other."""
    vectors = columns.vector("n{}")
    vectors = columns.vector("fn{}") if vectors is None else vectors
    if vectors is None:
        return None
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.nan_to_num(vectors / norm(vectors)[:, None])


def _labels(columns: Columns) -> Partners:
    """With no particles to go by, a wall has a negative id, or many contacts that all point one way."""
    has_ids, directions = columns.reading.has("id1", "id2"), _directions(columns)
    if not has_ids and directions is None:
        return None, None
    if (labels := body_labels(columns)) is None:
        points = columns.vector("p{}")
        return (None, None) if points is None or directions is None else _on_outer_planes(points, directions)
    walls = np.zeros(labels.shape, bool)
    if directions is not None and labels.size:
        counts = np.bincount(labels.ravel(), np.tile(directions.any(axis=1), 2))
        sums = np.column_stack([np.bincount(labels.ravel(), np.concatenate([part, -part])) for part in directions.T])
        walls = ((counts >= FEWEST_ON_PLANE) & (np.linalg.norm(sums, axis=1) > PARALLEL * counts))[labels]
    if has_ids:
        walls |= ~(np.array([columns.scalar("id1"), columns.scalar("id2")]) >= 0)
    elif not walls.any():
        return None, None
    first, second = np.where(walls, WALL, labels)
    return first, second


def _on_outer_planes(points: Floats, directions: Floats) -> Partners:
    """Of contacts that are only points, those with walls share a normal, and have all the others on one side."""
    ways, groups, counts = np.unique(directions.round(6), axis=0, return_inverse=True, return_counts=True)
    labels = np.arange(2 * len(points)).reshape(2, -1)
    shared = np.flatnonzero((counts >= FEWEST_ON_PLANE) & ways.any(axis=1))
    # In a lattice, all contacts share their normals.
    for group in shared if 0 < counts[shared].sum() < len(points) / 2 else ():
        heights = points @ ways[group]
        for side, depths in enumerate((heights.max() - heights, heights - heights.min())):
            labels[side, (groups.ravel() == group) & (depths < ON_PLANE * np.ptp(heights))] = WALL
    return (labels[0], labels[1]) if (labels == WALL).any() else (None, None)


def _at_ends(
    starts: Floats, ends: Floats, directions: Floats | None, particles: ParticleRows, cell: Cell | None
) -> Partners:
    """YADE draws a contact with a wall as a line to the wall's own middle."""
    branches = starts - ends if cell is None else cell.nearest_image(starts - ends)
    spans = norm(branches)
    radii = np.full(len(particles.centres), np.nanmedian(spans) / 2) if particles.radii is None else particles.radii
    rows, misses = nearest_centres(particles.centres, np.vstack([starts, ends]), cell)
    first, second = np.where(norm(misses) < SAME_POINT * radii[rows], rows, WALL).reshape(2, -1)
    lone = (first == WALL) != (second == WALL)
    # An end that could be another particle's centre is a periodic image, or a particle that was not written.
    other_radii = spans - radii[np.maximum(first, second)]
    like_pair = (other_radii > (1 - ON_SURFACE) * radii.min()) & (other_radii < (1 + SAME_POINT) * radii.max())
    if directions is not None:
        like_pair &= np.abs(dot(directions, branches)) > ALONG_NORMAL * spans
    return (first, second) if _are_linked(first, second, like_pair[lone]) else (None, None)


def _either_side(points: Floats, directions: Floats, centres: Floats, radii: Floats, cell: Cell | None) -> Partners:
    """Each partner's centre lies one radius along the normal from the contact point."""
    both, outwards = np.vstack([points, points]), np.vstack([directions, -directions])
    found = np.full(len(both), WALL)
    sizes = np.unique(np.rint(np.log(radii) / np.log(SIZE_STEP)))
    for radius in SIZE_STEP**sizes:
        open_ = np.flatnonzero((found == WALL) & outwards.any(axis=1))
        rows, misses = nearest_centres(centres, both[open_] + radius * outwards[open_], cell)
        fits = norm(misses + (radii[rows] - radius)[:, None] * outwards[open_]) < ON_SURFACE * radii[rows]
        found[open_[fits]] = rows[fits]
    first, second = found.reshape(2, -1)
    lone = np.flatnonzero(((first == WALL) != (second == WALL)) & finite_rows(points))
    probes = lone[:: len(lone) // PROBES + 1]
    # The whole sample lies on one side of a vessel's wall, but not of a contact across a periodic edge.
    inwards = directions[probes] * np.where(first[probes] == WALL, -1, 1)[:, None]
    like_pair = np.array(
        [(centres @ way).min() < point @ way for point, way in zip(points[probes], inwards, strict=True)]
    )
    return (first, second) if _are_linked(first, second, like_pair) else (None, None)


def _are_linked(first: Ints, second: Ints, like_pair: Bools) -> bool:
    """Most contacts found a particle, and most of those that found only one are no pairs."""
    return bool(np.mean((first != WALL) | (second != WALL)) > LEAST_LINKED and 2 * like_pair.sum() <= len(like_pair))
