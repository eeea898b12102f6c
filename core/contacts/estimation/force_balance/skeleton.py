"""All that the force balance knows of a frame: who touches whom, in which direction, the radii and the outline."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.contacts.estimation.force_balance.boundary import find_boundary, typical_radius
from core.contacts.frames import ContactList, Frame, Particles, solid_volumes

# Below this there is no network to speak of.
FEWEST_CONTACTS = 10
# The outside of a bed is its free surface where it faces within 60 degrees of straight up.
UPWARDS = 0.5


def as_scanned(frame: Frame) -> Frame:
    """The frame without forces, centre distances, velocities and listed walls."""
    contacts, particles = frame.contacts.between_particles(), frame.particles
    return replace(
        frame,
        contacts=ContactList(contacts.normals, contacts.first, contacts.second),
        particles=None if particles is None else Particles(particles.centres, particles.radii),
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class Skeleton:
    """The frame's contacts between particles, and after them those with the boundary.

    The boundary is one more particle, the last, of radius 0. Lengths are in typical radii.
    """

    first: Ints
    second: Ints
    normals: Floats
    radii: Floats
    exposures: Floats
    """Of the contacts with the boundary, and so is `is_flush`."""
    is_flush: Bools
    volume: float
    unit: float
    """The typical radius, in the files' unit."""
    down: Floats | None
    """Only for a bed under gravity, and so are the particles' `depths` below its surface."""
    depths: Floats | None

    def __len__(self) -> int:
        return len(self.first)

    @property
    def dimensions(self) -> int:
        return self.normals.shape[1]

    @property
    def inner(self) -> slice:
        return slice(len(self) - len(self.exposures))

    @cached_property
    def branches(self) -> Floats:
        return self.radii[self.first] + self.radii[self.second]

    @cached_property
    def is_held(self) -> Bools:
        """Not a rattler's only contact, whose loss can leave a neighbour with only one."""
        kept = np.ones(len(self), bool)
        while True:
            held = np.append(self.summed(kept)[:-1] > 1, True)
            still = kept & held[self.first] & held[self.second]
            if still.sum() == kept.sum():
                return kept
            kept = still

    @property
    def coordination(self) -> float:
        counts = self.summed(self.is_held)
        return float(counts[counts > 0].mean())

    @property
    def moment_of_load(self) -> float:
        """About the sum of branch times force between particles, under a unit of stress or of weight a volume."""
        load = self.volume if self.depths is None else solid_volumes(self.radii, self.dimensions) @ self.depths
        held = self.branches * self.is_held
        return float(self.dimensions * load * held[self.inner].sum() / held.sum())

    def summed(self, values: Floats | Bools) -> Floats:
        """Over each particle's contacts, and 0 for the boundary."""
        sums = np.bincount(self.first, values, len(self.radii)) + np.bincount(self.second, values, len(self.radii))
        sums[-1] = 0
        return sums.astype(float)


def skeleton_of(frame: Frame, down: Floats | None = None) -> Skeleton | None:
    """Of a frame `as_scanned`, with the direction of gravity if it is a bed. None where nothing bears load."""
    contacts, particles = frame.contacts, frame.particles
    if len(contacts) < FEWEST_CONTACTS or particles is None:
        return None
    assert contacts.first is not None and contacts.second is not None and particles.radii is not None
    boundary, unit = find_boundary(frame), typical_radius(particles.radii)
    pressed, depths = np.ones(len(boundary.particles), bool), None
    if down is not None:
        pressed = boundary.normals @ down < UPWARDS
        depths = np.append(_depths(frame, boundary.particles[~pressed], down) + particles.radii, 0) / unit
    skeleton = Skeleton(
        first=np.concatenate([contacts.first, boundary.particles[pressed]]),
        second=np.concatenate([contacts.second, np.full(pressed.sum(), len(particles))]),
        normals=np.concatenate([contacts.normals, boundary.normals[pressed]]).astype(float),
        radii=np.append(particles.radii.astype(float) / unit, 0),
        exposures=boundary.exposures[pressed],
        is_flush=boundary.is_flush[pressed],
        volume=boundary.volume / unit**frame.dimensions,
        unit=unit,
        down=down,
        depths=depths,
    )
    return skeleton if skeleton.is_held[skeleton.inner].sum() >= FEWEST_CONTACTS else None


def _depths(frame: Frame, surface: Ints, down: Floats) -> Floats:
    """How far each centre lies below the surface above it."""
    from scipy.spatial import KDTree

    assert frame.particles is not None
    centres = frame.particles.centres.astype(float)
    levels = centres @ down
    if not len(surface):
        return levels - levels.min()
    plan = centres - levels[:, None] * down
    above = KDTree(plan[surface]).query(plan, range(1, min(len(surface), 2 * frame.dimensions) + 1))[1]
    return (levels - levels[surface][above].mean(axis=1)).clip(0)
