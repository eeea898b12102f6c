"""What is measured on each frame: counts, packing, fabric and stress. NaN stands for what the files cannot give."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.arrays import Floats
from core.contacts.fabric import anisotropies, planes
from core.contacts.frames import Cell, ContactList, Frame, dot, solid_volumes
from core.contacts.region import Region, bounds, region_within
from core.contacts.walls import find_walls

# An axis with less of the fabric lies across a single layer of spheres.
FLAT_FABRIC = 0.05


@dataclass(frozen=True, eq=False)
class Measures:
    """The first axis of every array is the frame. Contacts with walls count only in `wall_contacts` and `stress`.

    Forces and stresses are in the files' units. In 2D a stress is a force over a length.
    """

    step: Floats
    strain: Floats
    particles: Floats
    contacts: Floats
    wall_contacts: Floats
    mechanical_coordination: Floats
    """Leaves out the particles with fewer than two contacts (Thornton, 2000)."""
    mean_normal_force: Floats
    mean_total_force: Floats
    packing_fraction: Floats
    stress: Floats
    """(frames, axes, axes): the sum of branch times force over the volume. Compression is positive."""
    fabric: Floats
    """(frames, axes, axes): the mean of normal times normal."""
    anisotropies: Floats
    """(frames, planes, 6), as `fabric.anisotropies` gives them."""

    def __len__(self) -> int:
        return len(self.step)

    @property
    def is_timed(self) -> bool:
        """The steps are times, and not counts."""
        return bool((self.step != np.rint(self.step)).any())

    @property
    def coordination_number(self) -> Floats:
        return 2 * self.contacts / np.where(self.particles > 0, self.particles, np.nan)

    @property
    def mean_stress(self) -> Floats:
        return np.trace(self.stress, axis1=1, axis2=2) / self.stress.shape[1]

    @property
    def stress_ratio(self) -> Floats:
        """(σ1 - σ3) / (σ1 + σ3), from the largest and smallest principal stresses.

        A single layer of spheres carries nothing across itself, so only the stresses within it count.
        """
        stress = self.stress + self.stress.transpose(0, 2, 1)
        shares = np.nan_to_num(self.fabric[self.contacts.argmax()]).diagonal()
        if len(shares) == 3 and shares.min() < FLAT_FABRIC:
            stress = np.delete(np.delete(stress, shares.argmin(), axis=1), shares.argmin(), axis=2)
        principal = np.linalg.eigvalsh(np.where(np.isfinite(stress).all(axis=(1, 2), keepdims=True), stress, 0))
        total = principal[:, -1] + principal[:, 0]
        return (principal[:, -1] - principal[:, 0]) / np.where(total > 0, total, np.nan)

    @property
    def peak(self) -> int | None:
        """The frame with the highest stress ratio. A few contacts give any ratio, so nearly empty frames are out."""
        ratios = np.where(self.contacts >= self.contacts.max() / 2, self.stress_ratio, np.nan)
        return int(np.nanargmax(ratios)) if np.isfinite(ratios).any() else None


def measure(frames: Iterable[Frame], region: Region | None = None) -> Measures:
    """Takes one frame at a time. With no `region`, each frame's own is found."""
    rows = [_measure_frame(frame, region) for frame in frames]
    return Measures(**{name: np.array([row[name] for row in rows], float) for name in rows[0]})


def tangential_sizes(contacts: ContactList) -> Floats | None:
    vectors = contacts.tangential_forces
    return contacts.tangential_sizes if vectors is None else np.sqrt(dot(vectors, vectors))


def total_sizes(contacts: ContactList) -> Floats | None:
    normal, tangential = contacts.normal_forces, tangential_sizes(contacts)
    if normal is None:
        return None
    return np.abs(normal) if tangential is None else np.sqrt(normal * normal + tangential * tangential)


def _measure_frame(frame: Frame, region: Region | None) -> dict[str, Any]:
    pairs, dimensions = frame.contacts.between_particles(), frame.dimensions
    unknown = np.full((dimensions, dimensions), np.nan)
    stress, packing_fraction = None, math.nan
    if (cell := bounds(frame)) is not None:
        walls = find_walls(frame)
        region = region or region_within(frame, cell, walls)
        stress, packing_fraction = _stress(frame, cell, region), _packing_fraction(frame, cell, region)
        if stress is not None and walls is not None:
            stress = stress + _stress(walls.unlisted, cell, region)  # type: ignore[operator]
    return {
        "step": frame.step,
        "strain": frame.strain,
        "particles": math.nan if frame.particles is None else len(frame.particles),
        "contacts": len(pairs),
        "wall_contacts": len(frame.contacts) - len(pairs),
        "mechanical_coordination": _mechanical_coordination(pairs),
        "mean_normal_force": _mean(pairs.normal_forces),
        "mean_total_force": _mean(total_sizes(pairs)),
        "packing_fraction": packing_fraction,
        "stress": unknown if stress is None else stress,
        "fabric": _outer_sum(pairs.normals, pairs.normals) / len(pairs) if len(pairs) else unknown,
        "anisotropies": [anisotropies(pairs, plane) for plane in planes(dimensions)],
    }


def _mean(values: Floats | None) -> float:
    return float(values.sum(dtype=float)) / len(values) if values is not None and len(values) else math.nan


def _outer_sum(a: Floats, b: Floats) -> Floats:
    return a.T.astype(float) @ b.astype(float)


def _mechanical_coordination(pairs: ContactList) -> float:
    if pairs.first is None or pairs.second is None:
        return math.nan
    touching = np.bincount(np.concatenate([pairs.first, pairs.second]))
    held, loose = np.count_nonzero(touching > 1), np.count_nonzero(touching == 1)
    return (2 * len(pairs) - loose) / held if held else math.nan


def _stress(frame: Frame, cell: Cell, region: Region) -> Floats | None:
    contacts = frame.contacts
    lengths, forces = contacts.lengths, contacts.forces
    if contacts.xy_forces is not None:
        forces = np.column_stack([contacts.xy_forces, np.full(len(contacts), np.nan)])
    if lengths is None or forces is None:
        return None
    if not region.is_whole:
        if (midpoints := frame.midpoints) is None:
            return None
        lengths = lengths * region.holds(cell, midpoints)
    return _outer_sum(contacts.normals * lengths[:, None], forces) / region.volume(cell)


def _packing_fraction(frame: Frame, cell: Cell, region: Region) -> float:
    if frame.particles is None or (radii := frame.particles.radii) is None:
        return math.nan
    volumes = solid_volumes(radii, frame.dimensions)
    if not region.is_whole:
        volumes = volumes * region.solid_shares(cell, frame.particles.centres, radii)
    return float(volumes.sum(dtype=float)) / region.volume(cell)
