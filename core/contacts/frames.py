"""One moment of a DEM simulation, or one scan: its cell, particles and contacts.

Arrays have one row a particle or contact, and vectors one column an axis: two in 2D, three in 3D.
Lengths, forces and times stay in the files' own units, which are SI where `Run.in_si_units` says so.
"""

import math
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from core.arrays import Bools, Floats, Ints

WALL = -1


def dot(a: Floats, b: Floats) -> Floats:
    return np.einsum("ij,ij->i", a, b)


def norm(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def finite_rows(values: Floats) -> Bools:
    return np.isfinite(values) if values.ndim == 1 else np.isfinite(values.sum(axis=1))


def gather(vectors: Floats, rows: Ints) -> Floats:
    """`vectors[rows]`, stored an axis at a time, which makes arithmetic on long, narrow arrays much quicker."""
    return vectors.T.take(rows, axis=1).T


@dataclass(frozen=True, eq=False)
class Cell:
    origin: Floats
    edges: Floats
    """One row an edge vector. Not diagonal where the cell is sheared."""
    periodic: Bools

    @cached_property
    def _is_upright(self) -> bool:
        """Most cells are, and skipping their matrix algebra saves much of the time that a small frame takes."""
        return np.count_nonzero(self.edges) == np.count_nonzero(self.edges.diagonal())

    @cached_property
    def _inverse(self) -> Floats:
        return np.linalg.inv(self.edges)

    @property
    def widths(self) -> Floats:
        """The distances between opposite faces."""
        return 1 / norm(self._inverse.T)

    @cached_property
    def volume(self) -> float:
        """An area in 2D."""
        return abs(math.prod(self.edges.diagonal().tolist()) if self._is_upright else float(np.linalg.det(self.edges)))

    def fractions(self, points: Floats) -> Floats:
        """Coordinates from 0 to 1 along the edges, wrapped where the cell is periodic."""
        fractions = self._inverse.T @ points.T - (self.origin @ self._inverse)[:, None]
        fractions -= np.floor(fractions) * self.periodic[:, None]
        return fractions.T

    def nearest_image(self, vectors: Floats) -> Floats:
        if not self.periodic.any():
            return vectors
        if self._is_upright:
            lengths = self.edges.diagonal()[:, None]
            return (vectors.T - lengths * np.rint(vectors.T * (self.periodic[:, None] / lengths))).T
        crossings = np.rint((self._inverse * self.periodic).T @ vectors.T)
        return vectors - (self.edges.T @ crossings).T


@dataclass(frozen=True, eq=False)
class Particles:
    centres: Floats
    radii: Floats | None = None
    velocities: Floats | None = None
    spins: Floats | None = None
    """About the axis out of the plane. Velocities and spins are kept in 2D only, for the estimators."""
    ids: Ints | None = None
    """Only where the file has ids, which follow a particle from frame to frame."""

    def __len__(self) -> int:
        return len(self.centres)


@dataclass(frozen=True, eq=False)
class ContactList:
    """Each contact once. Whatever the files do not give is None."""

    normals: Floats
    """Unit vectors from the second particle, or the wall, towards the first."""
    first: Ints | None = None
    second: Ints | None = None
    """Rows of the frame's particles where it has them, and otherwise just labels. A wall is `WALL`."""
    lengths: Floats | None = None
    """From centre to centre, or from wall to centre. With the radii it gives the overlap, and so the force, away."""
    points: Floats | None = None
    """The middle of each branch, given only where it does not follow from the particles."""
    normal_forces: Floats | None = None
    """Positive in compression."""
    tangential_forces: Floats | None = None
    """Vectors, acting on the first particle."""
    tangential_sizes: Floats | None = None
    """Only where the file gives the size of the tangential force without its direction."""
    xy_forces: Floats | None = None
    """Only where a 3D file gives the x and y of the force on the first particle, but not its z."""
    ids: Ints | None = None
    """(contacts, 2): the file's ids of the two partners, only where there are no particles to look them up in."""

    def __len__(self) -> int:
        return len(self.normals)

    @property
    def at_wall(self) -> Bools:
        return np.zeros(len(self), bool) if self.second is None else self.second == WALL

    @property
    def forces(self) -> Floats | None:
        """The whole force on the first particle."""
        if self.normal_forces is None:
            return None
        normal = self.normals * self.normal_forces[:, None]
        return normal if self.tangential_forces is None else normal + self.tangential_forces

    def select(self, rows: Bools | Ints) -> "ContactList":
        columns = {field.name: getattr(self, field.name) for field in fields(self)}
        return ContactList(**{name: column[rows] for name, column in columns.items() if column is not None})

    def between_particles(self) -> "ContactList":
        at_wall = self.at_wall
        return self.select(~at_wall) if at_wall.any() else self


@dataclass(frozen=True, eq=False)
class Frame:
    step: float
    """The solver's step, or the time where the file gives only that. It can repeat within a run."""
    contacts: ContactList
    particles: Particles | None = None
    cell: Cell | None = None
    strain: float = math.nan
    """From a history table, as a fraction."""

    @property
    def dimensions(self) -> int:
        return self.contacts.normals.shape[1]

    @property
    def midpoints(self) -> Floats | None:
        """The middle of each contact's branch."""
        contacts = self.contacts
        if contacts.points is not None or self.particles is None or contacts.first is None:
            return contacts.points
        starts = gather(self.particles.centres, contacts.first)
        return starts if contacts.lengths is None else starts - contacts.normals * (contacts.lengths[:, None] / 2)

    @property
    def positions(self) -> Floats | None:
        """Where the sample is: its centres or, without particles, its midpoints. None if there are none."""
        points = self.midpoints if self.particles is None else self.particles.centres
        return points if points is not None and len(points) else None

    @property
    def nbytes(self) -> int:
        parts = [part for part in (self.contacts, self.particles) if part is not None]
        return sum(column.nbytes for part in parts for column in vars(part).values() if column is not None)


def solid_volumes(radii: Floats, dimensions: int) -> Floats:
    """Of spheres, or the areas of discs."""
    return np.pi * radii.astype(float) ** dimensions * (1 if dimensions == 2 else 4 / 3)
