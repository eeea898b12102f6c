"""Where a sample is pressed from outside, which scans and contact dumps seldom list.

A disc is rolled round the outside, and whatever it touches is taken to be pressed on. It is small enough to follow the
ragged edge of a piece cut from a larger sample, as well as walls and a membrane, and too large for the sample's pores.
"""

import itertools
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.contacts.frames import Cell, norm

# In typical radii. Weighting them by area keeps the probe out of the pores among coarse grains, however many the fines.
PROBE_RADIUS = 2.5
PROBE_SLACK = 0.02
DIRECTIONS = 180
NEIGHBOURS = 24
# A periodic cell with more solid than this has no room for walls.
FILLED = 0.72
# Particles within this many mean radii of a line, along this share of it, lie against a flat wall.
FLATNESS, COVERED = 0.2, 0.5
FEWEST_AT_WALL = 12
FACING = np.cos(np.radians(20))
# The unit vectors from which the probe reaches a disc add up to more, unless there are none or they cancel.
ONE_SIDED = 0.5
# A rim that runs along this share of a periodic edge wraps round it.
SPANNING = 0.9


@dataclass(frozen=True, eq=False)
class Boundary:
    particles: Ints
    normals: Floats
    """(particles, 2): towards each."""
    area: float
    """Of the sample, in the square of the centres' unit."""


def find_boundary(centres: Floats, radii: Floats, cell: Cell | None) -> Boundary:
    centres, radii = centres.astype(float), radii.astype(float)
    repeats = np.empty((0, 2)) if cell is None else cell.edges[cell.periodic]
    if cell is not None:
        if len(repeats) == 2 and np.pi * (radii @ radii) > FILLED * cell.volume:
            return Boundary(np.empty(0, int), np.empty((0, 2)), cell.volume)
        centres = cell.fractions(centres) @ cell.edges
    shifts = np.array(list(itertools.product((0, -1, 1), repeat=len(repeats)))) @ repeats
    images = (shifts[:, None] + centres).reshape(-1, 2)
    particles, outwards = _touched(images, np.tile(radii, len(shifts)), len(centres))
    if cell is not None and len(particles) < 3:
        return Boundary(np.empty(0, int), np.empty((0, 2)), cell.volume)
    return Boundary(particles, -outwards, _area(centres[particles] + radii[particles, None] * outwards, repeats))


def has_free_surface(centres: Floats, radii: Floats, cell: Cell | None) -> bool:
    """Whether a flat wall has no other that faces it, as under a bed or a heap.

    Platens and rigid walls come in pairs, and neither a membrane nor the edge of a cut-out piece is flat.
    """
    from scipy.spatial import ConvexHull

    boundary = find_boundary(centres, radii, cell)
    if len(boundary.particles) < FEWEST_AT_WALL:
        return False
    placed = centres if cell is None else cell.fractions(centres) @ cell.edges
    placed, sizes = placed[boundary.particles].astype(float), radii[boundary.particles].astype(float)
    outwards = ConvexHull(placed - sizes[:, None] * boundary.normals, qhull_options="QJ").equations[:, :2]
    reaches = outwards @ placed.T + sizes
    against = reaches > reaches.max(axis=1, keepdims=True) - FLATNESS * radii.mean()
    covered = 2 * against @ sizes / np.ptp((outwards[:, ::-1] * (1, -1)) @ placed.T, axis=1).clip(radii.mean())
    walls = outwards[(against.sum(axis=1) >= FEWEST_AT_WALL) & (covered > COVERED)]
    # Half as good a wall will do for the other side, so that a pair near the limit is not taken for a single one.
    others = outwards[covered > COVERED / 2]
    return not (walls @ others.T < -FACING).any(axis=1).all()


def _touched(centres: Floats, radii: Floats, originals: int) -> tuple[Ints, Floats]:
    """Those of the first `originals` discs that the probe can reach, and the mean direction it comes from."""
    from scipy.spatial import KDTree

    typical = float(np.average(radii, weights=radii**2))
    probe, slack = PROBE_RADIUS * typical, PROBE_SLACK * typical
    tree = KDTree(centres)
    exposed = _exposed(centres, probe)
    exposed = exposed[exposed < originals]
    turns = np.arange(DIRECTIONS) * (2 * np.pi / DIRECTIONS)
    directions = np.column_stack([np.cos(turns), np.sin(turns)])
    # Only discs near the one touched can be in the probe's way, unless the gap outside is narrow.
    near = tree.query(centres[exposed], min(NEIGHBOURS, len(centres)))[1]
    offsets = centres[near] - centres[exposed, None]
    reach = (probe + radii[exposed])[:, None, None]
    squares = reach**2 - 2 * reach * (offsets @ directions.T) + (offsets**2).sum(axis=2)[..., None]
    free = (squares >= (probe + radii[near][..., None] - slack) ** 2).all(axis=1)
    outwards = free @ directions
    reached = norm(outwards) > ONE_SIDED
    return exposed[reached], outwards[reached] / norm(outwards[reached])[:, None]


def _exposed(centres: Floats, probe: float) -> Ints:
    """Discs on the hull, or beside a circle as large as the probe that holds no centre."""
    from scipy.spatial import Delaunay

    mesh = Delaunay(centres, qhull_options="QJ")
    a, b, c = (centres[mesh.simplices[:, k]] - centres[mesh.simplices[:, k - 1]] for k in range(3))
    twice_area = np.abs(a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0])
    wide = norm(a) * norm(b) * norm(c) > 2 * twice_area * probe
    return np.union1d(mesh.simplices[wide], mesh.convex_hull)


def _area(rim: Floats, repeats: Floats) -> float:
    from scipy.spatial import ConvexHull

    def inside(points: Floats) -> float:
        return float(ConvexHull(points, qhull_options="QJ").volume) if len(points) > 3 else 0.0

    # A strip that repeats along one edge has ragged ends, which cancel between two lengths of it and one.
    wrapping = [edge for edge in repeats if np.ptp(rim @ edge) > SPANNING * (edge @ edge)]
    return inside(np.vstack([rim, rim + wrapping[0]])) - inside(rim) if wrapping else inside(rim)
