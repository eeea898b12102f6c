"""How contacts, or their forces, are spread over all directions in space, in cells of equal solid angle."""

import functools
import math
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.contacts.frames import Frame
from core.contacts.roses import RoseSettings, chosen_contacts

# Rings of cells from pole to equator: the most that leave about so many contacts in a cell.
RING_CHOICES, CONTACTS_A_CELL = (3, 4, 5, 6), 25


@dataclass(frozen=True, eq=False)
class SphericalRose:
    corners: Floats
    """(cells, 4, 3): unit vectors round each cell of the upper half. The lower half mirrors it through the centre."""
    values: Floats
    """(cells,), over their average: 1 everywhere if all directions are alike."""
    peak: float
    """The greatest value of the second-order fit, which the cells' scatter hardly moves. NaN without one."""
    direction: Floats
    """(3,): where the fit is greatest."""


def rings_for(contacts: int) -> int:
    return max((rings for rings in RING_CHOICES if _sectors(rings).sum() * CONTACTS_A_CELL <= contacts), default=3)


def make_spherical_rose(frame: Frame, settings: RoseSettings, rings: int) -> SphericalRose:
    normals, sizes = chosen_contacts(frame, settings)
    corners, cells = _corners(rings), cell_numbers(normals, rings)
    counts = np.bincount(cells, minlength=len(corners))
    values, known = np.bincount(cells, sizes, len(corners)).astype(float), np.ones(len(corners), bool)
    is_mean = settings.statistic == "mean" and settings.quantity != "count"
    if is_mean:
        values, known = values / np.maximum(counts, 1), counts > 0
    if values.sum() <= 0:
        return SphericalRose(corners, np.zeros(len(corners)), math.nan, np.full(3, math.nan))
    peaks, axes = np.linalg.eigh((_fit_of_mean if is_mean else _fit_of_sum)(normals.astype(float), sizes))
    return SphericalRose(corners, values / values[known].mean(), float(peaks[-1] / peaks.mean()), axes[:, -1])


def cell_numbers(normals: Floats, rings: int) -> Ints:
    """The cell of each unit vector (contacts, 3), or of its opposite."""
    sectors, (x, y, z) = _sectors(rings), normals.T
    firsts = np.cumsum(sectors) - sectors
    # Equal steps in z enclose equal areas of a sphere.
    ring = np.repeat(np.arange(rings), sectors).take(((1 - np.abs(z)) * sectors.sum()).astype(np.intp), mode="clip")
    turns = np.arctan2(y, x) / (2 * np.pi) + np.where(z < 0, 1.5, 1)
    return firsts[ring] + (turns * sectors[ring]).astype(np.intp) % sectors[ring]


def _fit_of_sum(normals: Floats, sizes: Floats) -> Floats:
    """The tensor A of the density n A n that has the contacts' second moments (Kanatani, 1984)."""
    return 7.5 * (normals.T * sizes) @ normals / sizes.sum() - 1.5 * np.eye(3)


def _fit_of_mean(normals: Floats, sizes: Floats) -> Floats:
    rows, columns = np.triu_indices(3)
    terms, upper = normals[:, rows] * normals[:, columns], np.zeros((3, 3))
    upper[rows, columns] = np.linalg.lstsq(terms.T @ terms, terms.T @ sizes)[0]
    return (upper + upper.T) / 2


@functools.cache
def _sectors(rings: int) -> Ints:
    """So many in each ring that the cells are about square."""
    return 2 * np.rint(2 * rings * np.sin((np.arange(rings) + 0.5) * np.pi / (2 * rings))).astype(np.intp)


@functools.cache
def _corners(rings: int) -> Floats:
    sectors = _sectors(rings)
    heights = 1 - np.append(0, np.cumsum(sectors)) / sectors.sum()
    z = np.repeat(np.column_stack([heights[:-1], heights[1:], heights[1:], heights[:-1]]), sectors, axis=0)
    angles = np.vstack([(np.arange(count)[:, None] + [0, 0, 1, 1]) * (2 * np.pi / count) for count in sectors])
    return np.stack([np.sqrt(1 - z * z) * np.cos(angles), np.sqrt(1 - z * z) * np.sin(angles), z], axis=2)
