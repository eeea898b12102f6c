"""All that the force balance knows of a frame: who touches whom, in which direction, and the radii."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.contacts.estimation.force_balance.boundary import find_boundary
from core.contacts.frames import WALL, ContactList, Frame, Particles

# Below this there is no network to speak of.
FEWEST_CONTACTS = 10


def as_scanned(frame: Frame) -> Frame:
    """The frame without forces, centre distances, velocities and listed walls."""
    contacts, particles = frame.contacts.between_particles(), frame.particles
    return replace(
        frame,
        contacts=ContactList(contacts.normals, contacts.first, contacts.second),
        particles=None if particles is None else Particles(particles.centres, particles.radii),
    )


@dataclass(frozen=True, eq=False)
class Skeleton:
    """The contacts that can bear load: first those between particles, then those with the boundary.

    The boundary is one more particle, the last, of radius 0. Lengths are in mean radii.
    """

    first: Ints
    second: Ints
    directions: Floats
    """Of the normals, in radians."""
    radii: Floats
    bearing: Bools
    """Which of the frame's contacts between particles these are."""
    area: float
    mean_radius: float
    """In the files' unit."""

    def __len__(self) -> int:
        return len(self.first)

    @cached_property
    def inner(self) -> slice:
        return slice(int(self.bearing.sum()))

    @cached_property
    def branches(self) -> Floats:
        return self.radii[self.first] + self.radii[self.second]

    @cached_property
    def _fabric(self) -> complex:
        return 2 * complex(np.exp(2j * self.directions[self.inner]).mean())

    @property
    def anisotropy(self) -> float:
        return abs(self._fabric)

    @cached_property
    def angles(self) -> Floats:
        """From the fabric's principal direction, so that nothing depends on how the sample is turned."""
        return self.directions - np.angle(self._fabric) / 2

    @cached_property
    def counts(self) -> Floats:
        return self.summed(np.ones(len(self)))

    @property
    def coordination(self) -> float:
        return float(self.counts[self.counts > 0].mean())

    def summed(self, values: Floats) -> Floats:
        """Over each particle's contacts, and 0 for the boundary."""
        sums = np.bincount(self.first, values, len(self.radii)) + np.bincount(self.second, values, len(self.radii))
        sums[-1] = 0
        return sums.astype(float)


def skeleton_of(frame: Frame) -> Skeleton | None:
    """Of a frame `as_scanned`. None where nothing bears load."""
    contacts, particles = frame.contacts, frame.particles
    if len(contacts) < FEWEST_CONTACTS or particles is None:
        return None
    assert contacts.first is not None and contacts.second is not None and particles.radii is not None
    boundary = find_boundary(particles.centres, particles.radii, frame.cell)
    first = np.concatenate([contacts.first, boundary.particles])
    second = np.concatenate([contacts.second, np.full(len(boundary.particles), WALL)]) % (len(particles) + 1)
    normals = np.concatenate([contacts.normals, boundary.normals]).astype(float)
    kept = _without_rattlers(first, second, len(particles))
    if kept[: len(contacts)].sum() < FEWEST_CONTACTS:
        return None
    mean_radius = float(particles.radii.mean(dtype=float))
    return Skeleton(
        first=first[kept],
        second=second[kept],
        directions=np.arctan2(normals[kept, 1], normals[kept, 0]),
        radii=np.append(particles.radii.astype(float) / mean_radius, 0),
        bearing=kept[: len(contacts)],
        area=boundary.area / mean_radius**2,
        mean_radius=mean_radius,
    )


def _without_rattlers(first: Ints, second: Ints, particles: int) -> Bools:
    """A particle's only contact bears nothing, and losing it can leave a neighbour with only one."""
    kept = np.ones(len(first), bool)
    while True:
        held = np.bincount(np.concatenate([first[kept], second[kept]]), minlength=particles + 1) > 1
        held[-1] = True
        still = kept & held[first] & held[second]
        if still.sum() == kept.sum():
            return kept
        kept = still
