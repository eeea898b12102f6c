"""The periodic axes of a sample whose files do not state them."""

from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.contacts.frames import Cell, ContactList, norm
from core.contacts.neighbours import find_contacts, nearest_centres
from core.contacts.reading.assembly.particle_rows import ParticleRows
from core.errors import InputError

# Of the distance at touching. Measuring errors and soft particles stay below this.
MISFIT = 0.25
# Of the largest coordinate: files have six digits or more.
ROUNDING = 2e-5
FEWEST_IMAGES = 3
# An end so many roundings from any centre is an image. A period is the shift that this share of them agree on.
STRAY_ROUNDINGS, LEAST_VOTES = 10, 0.25
# In radii. A centre so near a face has no wall there. In a narrower cell a pair could meet on both sides.
STICKING_OUT, NARROWEST = 0.5, 4
# The share of the contacts across an edge that must fit a given period.
MOST_CROSSINGS = 0.75


def with_period(period: tuple[float, ...], cell: Cell | None, points: Floats | None) -> Cell | None:
    """Along an axis whose period is 0, the cell is the file's, or else as long as the sample."""
    if cell is None:
        if points is None or not len(points) or not any(period):
            return None
        cell = Cell(points.min(axis=0), np.diag(np.ptp(points, axis=0)), np.zeros(points.shape[1], bool))
    if len(period) != len(cell.edges):
        raise InputError(f"The sample has {len(cell.edges)} axes. Give a period for each, with 0 where there is none.")
    periodic = np.array(period) > 0
    return Cell(cell.origin, np.diag(np.where(periodic, period, cell.edges.diagonal())), periodic)


def period_of_images(centres: Floats, ends: Floats) -> tuple[float, ...]:
    """A length for each axis, or 0. A line across a periodic edge ends at an image, shifted along that axis alone."""
    tolerance = ROUNDING * np.abs(centres).max()
    strays = np.unique(ends[norm(nearest_centres(centres, ends)[1]) > STRAY_ROUNDINGS * tolerance], axis=0)
    period = [0.0] * centres.shape[1]
    for axis in range(len(period) if len(strays) >= FEWEST_IMAGES else 0):
        rows, misses = nearest_centres(np.delete(centres, axis, 1), np.delete(strays, axis, 1))
        shifts = np.sort(np.abs(strays[:, axis] - centres[rows, axis])[norm(misses) < tolerance])
        votes = np.searchsorted(shifts, shifts + 2 * tolerance) - np.arange(len(shifts))
        if len(votes) and votes.max() >= max(FEWEST_IMAGES, LEAST_VOTES * len(votes)):
            period[axis] = float(shifts[votes.argmax() + votes.max() // 2])
    return tuple(period)


def with_evident_axes(cell: Cell, centres: Floats, radii: Floats) -> Cell:
    """An axis is periodic if particles stick out of both its faces, as no wall allows, and fit those opposite."""
    periodic = np.zeros(len(cell.edges), bool)
    for axis, width in enumerate(cell.edges.diagonal()):
        low, high = (
            (centres[:, axis] - cell.origin[axis]) / radii,
            (cell.origin[axis] + width - centres[:, axis]) / radii,
        )
        if all(0 <= depths.min() < STICKING_OUT for depths in (low, high)) and width > NARROWEST * radii.max():
            near = np.minimum(low, high) * radii < 2 * radii.max()
            met = find_contacts(centres[near], radii[near], replace(cell, periodic=np.arange(len(periodic)) == axis))
            reaches = radii[near][met.first] + radii[near][met.second]
            crossing = np.abs(centres[near, axis][met.first] - centres[near, axis][met.second]) > width / 2
            periodic[axis] = crossing.any() and (met.lengths / reaches)[crossing].min() > 1 - MISFIT
    return replace(cell, periodic=periodic)


def check_period(contacts: ContactList, rows: ParticleRows, where: str) -> None:
    """The user gives one period for all frames. In a cell that is squeezed, it soon tears or crushes the edge."""
    if rows.radii is None or contacts.first is None or contacts.second is None or contacts.lengths is None:
        return
    reaches = rows.radii[contacts.first] + rows.radii[contacts.second]
    crossing = (norm(rows.branches(contacts.first, contacts.second, None)) > 2 * reaches) & ~contacts.at_wall
    if crossing.any() and np.quantile(np.abs(contacts.lengths / reaches - 1)[crossing], MOST_CROSSINGS) > MISFIT:
        raise InputError(
            f"{where}: the particles on opposite sides do not meet at this period. Check its lengths. If the cell "
            "changes from frame to frame, use the solver's own dumps, which state it."
        )
