"""The part of the sample over which stress and packing fraction are measured."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats
from core.contacts.fabric import Plane
from core.contacts.frames import Cell, Frame
from core.contacts.walls import Walls, find_walls

LEAST_IN_SLAB = 25
SLAB_DIAMETERS = 1.5
# Of the cell. It limits the number of slabs where particles are tiny, or their size is unknown.
THINNEST_SLAB = 0.01
# In diameters. A thinner bed is taken whole, as little would be left clear of its faces.
THIN_BED = 3
EMPTY_SHARE = 0.15
FULL_SHARE = 0.5
# Corners that would hold this many particles are not empty by chance. Chance leaves room for about four.
EMPTY_CORNERS = 12
OUTLINE_STEPS = {2: 4, 3: 2}


@dataclass(frozen=True)
class Region:
    """A box in fractions of the cell's edges, so that it follows the cell as that is squeezed or sheared."""

    low: tuple[float, ...]
    high: tuple[float, ...]

    @classmethod
    def whole(cls, dimensions: int) -> "Region":
        return cls((0.0,) * dimensions, (1.0,) * dimensions)

    @property
    def is_whole(self) -> bool:
        return self == Region.whole(len(self.low))

    def volume(self, cell: Cell) -> float:
        return cell.volume * math.prod(high - low for low, high in zip(self.low, self.high, strict=True))

    def holds(self, cell: Cell, points: Floats) -> Bools:
        fractions = cell.fractions(points)
        return np.all((fractions >= self.low) & (fractions <= self.high), axis=1)

    def outline(self, cell: Cell, plane: Plane) -> Floats:
        """(5, 2): the corners that trace it, as it is cut by the plane through its middle."""
        corners = np.tile(np.add(self.low, self.high) / 2, (5, 1))
        for axis, pattern in zip(plane, ([0, 1, 1, 0, 0], [0, 0, 1, 1, 0]), strict=True):
            corners[:, axis] = np.where(pattern, self.high[axis], self.low[axis])
        return (cell.origin + corners @ cell.edges)[:, plane]

    def rectangle(self, cell: Cell, plane: Plane) -> tuple[float, float, float, float]:
        """Left, bottom, right and top. In a sheared cell it is upright, with the same middle and size."""
        middle = self.outline(cell, plane)[:4].mean(axis=0)
        half = (np.subtract(self.high, self.low) * cell.edges.diagonal())[list(plane)] / 2
        return (*(middle - half).tolist(), *(middle + half).tolist())

    def moved_to(self, cell: Cell, plane: Plane, rectangle: Sequence[float]) -> "Region":
        """The inverse of `rectangle`, kept inside the cell."""
        axes, corners = list(plane), np.reshape(rectangle, (2, 2))
        low, high = np.array(self.low), np.array(self.high)
        shift = corners.mean(axis=0) - np.reshape(self.rectangle(cell, plane), (2, 2)).mean(axis=0)
        middle = (low + high)[axes] / 2 + shift @ np.linalg.inv(cell.edges[np.ix_(axes, axes)])
        half = np.ptp(corners, axis=0) / cell.edges.diagonal()[axes] / 2
        low[axes], high[axes] = middle - half, middle + half
        return Region(*(tuple(np.clip(end, 0, 1).round(4).tolist()) for end in (low, high)))

    def solid_shares(self, cell: Cell, centres: Floats, radii: Floats) -> Floats:
        """(particles,): the share of each that lies inside. Exact for one that a single face cuts."""
        shares = np.ones(len(radii))
        fractions = cell.fractions(centres)
        for axis, width in enumerate(cell.widths):
            low, high = self.low[axis], self.high[axis]
            if (low, high) == (0, 1):
                continue
            along = fractions[:, axis] + np.array([[-1], [0], [1]] if cell.periodic[axis] else [[0]])
            below = [_share_below((face - along) * width / radii, len(self.low)) for face in (low, high)]
            shares *= (below[1] - below[0]).sum(axis=0)
        return shares


def bounds(frame: Frame) -> Cell | None:
    """The frame's cell or, where the files give none, the box round the sample."""
    if frame.cell is not None:
        return frame.cell
    points = frame.positions
    if points is None or not np.ptp(points, axis=0).all():
        return None
    radii = None if frame.particles is None else frame.particles.radii
    margins = _diameter(frame) / 2 if radii is None else radii[:, None]
    low, high = (points - margins).min(axis=0).astype(float), (points + margins).max(axis=0).astype(float)
    return Cell(low, np.diag(high - low), np.zeros(frame.dimensions, bool))


def find_region(frame: Frame, cell: Cell) -> Region:
    return region_within(frame, cell, find_walls(frame))


def region_within(frame: Frame, cell: Cell, walls: Walls | None) -> Region:
    """From wall to wall, or the cell where the sample fills it. Otherwise a box in the bed, clear of its faces."""
    points = frame.positions
    if points is None:
        return Region.whole(frame.dimensions)
    fractions, diameter = cell.fractions(points), _diameter(frame)
    sizes = diameter / cell.widths
    spans = np.array(
        [_bed_span(fractions[:, axis], size, walled=frame.cell is not None) for axis, size in enumerate(sizes.tolist())]
    )
    free = ~cell.periodic | (spans != (0, 1)).any(axis=1)
    if walls is not None:
        between = np.isfinite(walls.places).all(axis=0)
        spans[between] = ((walls.places - cell.origin) / cell.edges.diagonal()).T[between].round(9)
    if diameter and free.sum() > 1:
        spans = _clear_of_corners(fractions, spans, sizes, free)
    return Region(*map(tuple, spans.T.tolist()))


def _clear_of_corners(fractions: Floats, spans: Floats, sizes: Floats, free: Bools) -> Floats:
    """A cylinder, a drum, a hopper or a heap leaves corners of its box empty. `sizes` is a diameter along each axis."""
    halves = np.diff(spans)[:, 0] / 2
    places, sizes = (fractions - spans.mean(axis=1)) / halves, sizes / halves
    places = places[(np.abs(places) < 1 + sizes / 2).all(axis=1)]
    rounded: set[int] = set()
    for a, b in itertools.combinations(np.flatnonzero(free).tolist() if len(places) else (), 2):
        diagonals = places[:, a] + places[:, b], places[:, a] - places[:, b]
        reaches = np.array([[diagonal.max(), -diagonal.min()] for diagonal in diagonals])
        legs = (2 - reaches - (sizes[a] + sizes[b]) / 2).clip(0)
        if len(places) * (legs**2).sum() / 8 > EMPTY_CORNERS:
            rounded |= {a, b}
    if not rounded:
        return spans
    axes, spans = sorted(rounded), spans.copy()
    box = _largest_box(places[:, axes], sizes[axes] / 2)
    spans[axes] = spans[axes].mean(axis=1, keepdims=True) + halves[axes, None] * box
    return spans


def _largest_box(points: Floats, margins: Floats) -> Floats:
    """(axes, 2): its ends, within the convex outline of points that span about -1 to 1."""
    from scipy.optimize import minimize

    count = points.shape[1]
    steps = range(-OUTLINE_STEPS[count], OUTLINE_STEPS[count] + 1)
    ways = np.array([way for way in itertools.product(steps, repeat=count) if math.gcd(*way) == 1], float)
    reaches = np.array([(points @ way).max() for way in ways]) - np.linalg.norm(ways * margins, axis=1)
    corners = np.hstack([ways, np.abs(ways)])
    best = minimize(
        lambda box: (-np.log(box[count:]).sum(), np.concatenate([np.zeros(count), -1 / box[count:]])),
        np.concatenate([points.mean(axis=0), np.full(count, 0.2)]),
        jac=True,
        method="SLSQP",
        bounds=[(-1, 1)] * count + [(0.05, 1)] * count,
        constraints={"type": "ineq", "fun": lambda box: reaches - corners @ box, "jac": lambda _: -corners},
    ).x
    return np.column_stack([best[:count] - best[count:], best[:count] + best[count:]]).clip(-1, 1)


def _bed_span(positions: Floats, diameter: float, walled: bool) -> tuple[float, float]:
    slabs = int(min(len(positions) / LEAST_IN_SLAB, 1 / max(SLAB_DIAMETERS * diameter, THINNEST_SLAB)))
    if slabs < 2 and walled:
        return 0.0, 1.0
    slabs = max(slabs, 1)
    lowest, highest = float(positions.min()), float(positions.max())
    numbers = (positions * slabs).astype(np.intp)
    if lowest < 0 or highest >= 1:
        numbers = numbers.clip(0, slabs - 1)
    counts = np.bincount(numbers, minlength=slabs)
    # What the typical particle sees, which empty slabs and strays do not dilute.
    typical = counts @ counts / len(positions)
    at_both_ends = lowest < 2 * diameter and highest > 1 - 2 * diameter
    if walled and counts.min() >= EMPTY_SHARE * typical and (at_both_ends or not diameter):
        return 0.0, 1.0
    edges = np.flatnonzero(np.diff(counts >= FULL_SHARE * typical, prepend=False, append=False)).reshape(-1, 2)
    start, stop = max(edges, key=lambda span: counts[span[0] : span[1]].sum())
    in_bed = positions[(numbers >= start) & (numbers < stop)]
    low, high = float(in_bed.min()), float(in_bed.max())
    if high - low < THIN_BED * diameter or high == low:
        return (low - diameter / 2, high + diameter / 2) if diameter else (0.0, 1.0)
    return low + diameter / 2, high - diameter / 2


def _diameter(frame: Frame) -> float:
    if frame.particles is not None and frame.particles.radii is not None:
        return 2 * float(frame.particles.radii.mean())
    lengths = frame.contacts.lengths
    return float(lengths.mean()) if lengths is not None and len(lengths) else 0.0


def _share_below(height: Floats, dimensions: int) -> Floats:
    """The share of a disc or sphere below a cut, whose height above the centre is in radii."""
    height = np.clip(height, -1, 1)
    if dimensions == 2:
        return 0.5 + (np.arcsin(height) + height * np.sqrt(1 - height**2)) / np.pi
    return 0.5 + 0.75 * height - 0.25 * height**3
