"""Where a sample is held from outside, which scans and contact dumps seldom list.

A ball is rolled round the outside, and whatever it touches may be pressed on. It is small enough to follow the ragged
edge of a piece cut from a larger sample, as well as walls and a membrane, and too large for the sample's pores.
"""

from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.contacts.frames import Frame, norm, solid_volumes
from core.contacts.neighbours import with_images

# In typical radii. Weighting them by area keeps the probe out of the pores among coarse grains, however many the fines.
PROBE_RADIUS = 2.5
PROBE_SLACK = 0.02
DIRECTIONS = 180
NEIGHBOURS = {2: 24, 3: 40}
AT_ONCE = 500
# A periodic cell with more solid than this has no room for walls.
FILLED = {2: 0.72, 3: 0.52}
# The unit vectors from which the probe reaches a particle add up to more, unless there are none or they cancel.
ONE_SIDED = 0.5
# A rim that runs along this share of a periodic edge wraps round it.
SPANNING = 0.8
# In typical radii. Wider than any overlap, so that lying against a wall says nothing of the force.
FLATNESS = 0.2
# Of the outer particles that face it, over 0.8 lie against a flat wall, and under half along a ragged edge.
FLUSH_SHARE = 0.7
# A poorer wall will do for the other side, so that a pair near the limit is not taken for a single one.
POORER = 0.55
# Straight opposite a floor, a free surface has under 0.2. Soft particles that sink into a wall have 0.45 or more.
ROUGH_SHARE = 0.35
# A floor is about as broad as its bed. A strip of a round membrane that happens to be flat is not.
FLOOR_BREADTH = 0.5
FEWEST_AT_WALL = 8
FACING = np.cos(np.radians(25))
LARGEST_FACETS = 60


@dataclass(frozen=True, eq=False)
class Boundary:
    particles: Ints
    normals: Floats
    """(particles, axes): towards each."""
    exposures: Floats
    """The share of all directions from which the probe reaches each."""
    is_flush: Bools
    """Whether each lies against a flat wall."""
    volume: float
    """Of the sample, in the centres' unit. An area in 2D."""
    down: Floats | None = None
    """Towards a flat wall that has none facing it, as under a bed or a heap. Platens and rigid walls come in pairs."""


def typical_radius(radii: Floats) -> float:
    return float(np.average(radii, weights=radii.astype(float) ** 2))


def find_boundary(frame: Frame) -> Boundary:
    assert frame.particles is not None and frame.particles.radii is not None
    centres, radii = frame.particles.centres.astype(float), frame.particles.radii.astype(float)
    cell, dimensions, pairs = frame.cell, frame.dimensions, frame.contacts.between_particles()
    typical = typical_radius(radii)
    repeats = np.empty((0, dimensions)) if cell is None else cell.edges[cell.periodic]
    volume = 0.0 if cell is None else cell.volume
    none = Boundary(np.empty(0, int), np.empty((0, dimensions)), np.empty(0), np.empty(0, bool), volume)
    if len(repeats) == dimensions and solid_volumes(radii, dimensions).sum() > FILLED[dimensions] * volume:
        return none
    images, owners = with_images(centres, cell, 2 * (PROBE_RADIUS * typical + radii.max()))
    particles, outwards, exposures = _touched(images, radii[owners], len(centres), typical)
    if len(particles) <= dimensions + 1:
        return none
    places, sizes = images[particles], radii[particles]
    rim = places + sizes[:, None] * outwards
    # One that touches nothing may have strayed beyond a wall.
    is_stray = ~np.isin(particles, np.array([pairs.first, pairs.second]))
    walls, down = _flat_walls(places, sizes, outwards, is_stray, FLATNESS * typical)
    is_flush = np.zeros(len(particles), bool)
    against = np.zeros_like(outwards)
    for direction, flush in walls:
        against[flush] += direction
        is_flush |= flush
    # A particle between two facing walls keeps the probe's direction.
    is_flush &= norm(against) > ONE_SIDED
    outwards[is_flush] = against[is_flush] / norm(against[is_flush])[:, None]
    return Boundary(particles, -outwards, exposures, is_flush, _volume(rim, repeats), down)


def _directions(dimensions: int) -> Floats:
    steps = np.arange(DIRECTIONS)
    if dimensions == 2:
        return np.column_stack([f(steps * (2 * np.pi / DIRECTIONS)) for f in (np.cos, np.sin)])
    heights, turns = (2 * steps + 1) / DIRECTIONS - 1, steps * np.pi * (3 - np.sqrt(5))
    return np.column_stack([*(np.sqrt(1 - heights**2) * f(turns) for f in (np.cos, np.sin)), heights])


def _touched(centres: Floats, radii: Floats, originals: int, typical: float) -> tuple[Ints, Floats, Floats]:
    """Those of the first `originals` that the probe can reach, the mean direction it comes from, and how freely."""
    from scipy.spatial import KDTree

    centres, radii, dimensions = centres / typical, radii / typical, centres.shape[1]
    exposed = _exposed(centres)
    exposed = exposed[exposed < originals]
    directions = _directions(dimensions)
    # Only particles near the one touched can be in the probe's way, unless the gap outside is narrow.
    near = KDTree(centres).query(centres[exposed], min(NEIGHBOURS[dimensions], len(centres)))[1]
    offsets = centres[near] - centres[exposed, None]
    reach = (PROBE_RADIUS + radii[exposed])[:, None]
    limits = (reach**2 + (offsets**2).sum(axis=2) - (PROBE_RADIUS + radii[near] - PROBE_SLACK) ** 2) / (2 * reach)
    free = np.empty((len(exposed), DIRECTIONS), bool)
    for start in range(0, len(exposed), AT_ONCE):
        some = slice(start, start + AT_ONCE)
        free[some] = (offsets[some] @ directions.T <= limits[some, :, None]).all(axis=1)
    outwards = free @ directions
    reached = norm(outwards) > ONE_SIDED
    return exposed[reached], outwards[reached] / norm(outwards[reached])[:, None], free[reached].mean(axis=1)


def _exposed(centres: Floats) -> Ints:
    """Particles on the hull, or beside a ball as large as the probe that holds no centre."""
    from scipy.spatial import Delaunay

    if len(centres) <= NEIGHBOURS[centres.shape[1]]:
        return np.arange(len(centres))
    mesh = Delaunay(centres - centres.mean(axis=0), qhull_options="QJ")
    # Each facet of the lifted points cuts the paraboloid in its simplex's circumscribed ball.
    middles = mesh.equations[:, :-2] / (-2 * mesh.paraboloid_scale * mesh.equations[:, -2:-1].clip(max=-1e-12))
    wide = norm(middles - mesh.points[mesh.simplices[:, 0]]) > PROBE_RADIUS
    return np.union1d(mesh.simplices[wide], mesh.convex_hull)


def _flat_walls(
    places: Floats, radii: Floats, outwards: Floats, is_stray: Bools, flatness: float
) -> tuple[list[tuple[Floats, Bools]], Floats | None]:
    """Each wall's outward direction with the outer particles that lie against it, and the boundary's `down`."""
    from scipy.spatial import ConvexHull

    if np.count_nonzero(~is_stray) < FEWEST_AT_WALL:
        return [], None
    hull = ConvexHull((places + radii[:, None] * outwards)[~is_stray], qhull_options="QJ")
    spans = hull.points[hull.simplices[:, 1:]] - hull.points[hull.simplices[:, :1]]
    largest = np.argsort(-np.linalg.det(spans @ spans.transpose(0, 2, 1)))[:LARGEST_FACETS]
    axes = np.eye(places.shape[1])
    candidates = np.vstack([axes, -axes, hull.equations[largest, :-1]])
    candidates = np.vstack([candidates, -candidates])
    reaches = candidates @ places.T + radii
    flush = np.abs(reaches - reaches[:, ~is_stray].max(axis=1, keepdims=True)) < flatness
    facing = candidates @ outwards.T > FACING
    counts = (flush & facing).sum(axis=1)
    shares = (flush & facing) @ radii / (facing @ radii).clip(flatness)
    found: list[int] = []
    for index in np.argsort(-counts, kind="stable"):
        is_new = not (candidates[found] @ candidates[index] > FACING).any()
        if is_new and counts[index] >= FEWEST_AT_WALL and shares[index] > FLUSH_SHARE:
            found.append(index)
    opposite = (candidates[found] @ candidates.T < -FACING) & (shares > POORER * FLUSH_SHARE)
    is_paired = (opposite & (counts >= POORER * counts[found, None])).any(axis=1)
    is_paired |= np.roll(shares, len(shares) // 2)[found] > ROUGH_SHARE
    single = np.array(found, int)[~is_paired].tolist()
    single = [index for index in single if _is_broad(places, flush[index])]
    down = candidates[single[0]] if single else None
    if len(single) > 1:
        # A hopper, or a heap in a corner.
        down = candidates[np.argmax(candidates[: 2 * len(axes)] @ (counts[single] @ candidates[single]))]
    return [(candidates[index], flush[index]) for index in found], down


def _is_broad(places: Floats, flush: Bools) -> bool:
    """Whether a wall spans enough of the whole outline to be a floor, even in its narrowest direction."""
    narrowest = np.linalg.eigh(np.cov(places[flush].T))[1][:, 1]
    return bool(np.std(places[flush] @ narrowest) > FLOOR_BREADTH * np.std(places @ narrowest))


def _volume(rim: Floats, repeats: Floats) -> float:
    from scipy.spatial import ConvexHull

    def inside(points: Floats, wrapping: list[Floats]) -> float:
        if not wrapping:
            return float(ConvexHull(points, qhull_options="QJ").volume)
        # A sample that repeats along an edge has ragged ends, which cancel between two lengths of it and one.
        return inside(np.vstack([points, points + wrapping[0]]), wrapping[1:]) - inside(points, wrapping[1:])

    return inside(rim, [edge for edge in repeats if np.ptp(rim @ edge) > SPANNING * (edge @ edge)])
