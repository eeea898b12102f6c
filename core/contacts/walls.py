"""The flat walls round a sample, which most dumps leave out, told from the forces that its outer particles lack."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.contacts.frames import WALL, ContactList, Frame, dot

FEWEST_AT_WALL = 3
# Particles lie against one wall if their surfaces are within this many mean radii, plus a few overlaps, of each other.
FLUSH, OVERLAPS = 0.1, 3
# Of the load that crosses the sample. The flush particles of a curved wall or a ragged edge bear far less.
LEAST_LOAD = 0.6
# Of the mean force. Less is a stray's own weight or inertia.
PRESSED = 0.1
RADIUS_ROUNDS = 30
SQUARE = 0.99


@dataclass(frozen=True, eq=False)
class Walls:
    places: Floats
    """(2, axes): the coordinate of the low and of the high wall, or NaN where there is none."""
    unlisted: Frame
    """The contacts with them that the files lack. Each bears the force that holds its particle still."""


def find_walls(frame: Frame) -> Walls | None:
    """Only walls that lie square to an axis. None without forces, and where there is no such wall."""
    axes = _open_axes(frame)
    if not axes or frame.contacts.first is None or frame.contacts.lengths is None:
        return None
    pairs = frame.contacts.between_particles()
    if len(pairs) < FEWEST_AT_WALL or (forces := pairs.forces) is None or (bodies := _bodies(frame, pairs)) is None:
        return None
    assert pairs.first is not None and pairs.second is not None and pairs.lengths is not None
    centres, radii = bodies
    lacking = np.column_stack([_summed(pairs, part, -part, len(radii)) for part in -forces.T])
    overlap = max(float(np.mean(radii[pairs.first] + radii[pairs.second] - pairs.lengths)), 0)
    depth, mean_force = FLUSH * radii.mean() + OVERLAPS * overlap, np.abs(dot(forces, pairs.normals)).mean()
    places = np.full((2, frame.dimensions), np.nan)
    touching: dict[tuple[int, int], Ints] = {}
    for axis in axes:
        crossing = (pairs.lengths * pairs.normals[:, axis]) @ forces[:, axis]
        for side, inwards in enumerate((1, -1)):
            surfaces, pushes = inwards * centres[:, axis] - radii, inwards * lacking[:, axis]
            if not (pressed := pushes > PRESSED * mean_force).any():
                continue
            flush = np.flatnonzero((pushes > 0) & (np.abs(surfaces - surfaces[pressed].min()) < depth))
            height = np.ptp(centres[pairs.first, axis])
            if len(flush) >= FEWEST_AT_WALL and pushes[flush].sum() * height > LEAST_LOAD * crossing > 0:
                # Each is pressed into the wall about as far as into a particle, for its force.
                place = inwards * np.median((surfaces + overlap * pushes / mean_force)[flush[pressed[flush]]])
                places[side, axis], touching[side, axis] = _at_face(frame, side, axis, place, depth), flush
    return Walls(places, _unlisted(frame, centres, lacking, places, touching)) if touching else None


def _open_axes(frame: Frame) -> list[int]:
    cell = frame.cell
    return [
        axis
        for axis in range(frame.dimensions)
        if cell is None or not (cell.periodic[axis] or np.delete(cell.edges[:, axis], axis).any())
    ]


def _summed(pairs: ContactList, on_first: Floats, on_second: Floats, count: int) -> Floats:
    assert pairs.first is not None and pairs.second is not None
    return np.bincount(pairs.first, on_first, count) + np.bincount(pairs.second, on_second, count)  # type: ignore[return-value]


def _bodies(frame: Frame, pairs: ContactList) -> tuple[Floats, Floats] | None:
    """Centres and radii. What the files lack of them follows from the branches."""
    assert pairs.first is not None and pairs.second is not None and pairs.lengths is not None
    if frame.particles is not None:
        centres = frame.particles.centres
        if frame.particles.radii is not None:
            return centres, frame.particles.radii
    elif pairs.points is None:
        return None
    else:
        arms = pairs.normals * pairs.lengths[:, None] / 2
        centres = np.zeros((max(frame.contacts.first.max(), pairs.second.max()) + 1, frame.dimensions))  # type: ignore[union-attr]
        centres[pairs.second], centres[pairs.first] = pairs.points - arms, pairs.points + arms
    ones, radii = np.ones(len(pairs)), np.full(len(centres), pairs.lengths.mean() / 2)
    counts = _summed(pairs, ones, ones, len(radii)).clip(1)
    for _ in range(RADIUS_ROUNDS):
        spare = pairs.lengths - radii[pairs.first] - radii[pairs.second]
        radii = radii + _summed(pairs, spare, spare, len(radii)) / (2 * counts)
    return centres, radii


def _at_face(frame: Frame, side: int, axis: int, place: float, depth: float) -> float:
    """A wall that is about at the cell's face is exactly there."""
    face = np.nan if frame.cell is None else frame.cell.origin[axis] + side * frame.cell.edges[axis, axis]
    return float(face if abs(face - place) < depth else place)


def _unlisted(
    frame: Frame, centres: Floats, lacking: Floats, places: Floats, touching: dict[tuple[int, int], Ints]
) -> Frame:
    contacts = frame.contacts
    rows = np.concatenate(list(touching.values()))
    sides, axes = np.repeat(list(touching), [len(flush) for flush in touching.values()], axis=0).T
    normals = np.eye(frame.dimensions)[axes] * (1 - 2 * sides[:, None])
    lengths = np.abs(centres[rows, axes] - places[sides, axes])
    # In a corner each wall takes the force along its own normal, and they share the rest.
    walled = np.zeros(centres.shape, bool)
    walled[rows, axes] = True
    friction = lacking[rows] * ~walled[rows] / walled[rows].sum(axis=1, keepdims=True)
    implied = ContactList(
        normals,
        rows,
        np.full(len(rows), WALL),
        lengths,
        points=centres[rows] - normals * lengths[:, None] / 2,
        normal_forces=dot(lacking[rows], normals),
        tangential_forces=None if contacts.tangential_forces is None else friction,
    )
    listed = contacts.normals[contacts.at_wall]
    is_listed = np.array([(listed > SQUARE).any(axis=0), (listed < -SQUARE).any(axis=0)])
    return Frame(frame.step, implied.select(~is_listed[sides, axes]))
