"""From blocks of numbers, and what their columns mean, to a frame."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from core.contacts.frames import Cell, ContactList, Frame, Particles, norm
from core.contacts.neighbours import find_contacts
from core.contacts.reading.assembly.columns import Columns
from core.contacts.reading.assembly.contact_rows import ContactRows
from core.contacts.reading.assembly.particle_rows import ParticleRows
from core.contacts.reading.assembly.tidying import tidy
from core.contacts.reading.formats.blocks import Block, Log
from core.contacts.reading.meanings import AXES
from core.errors import InputError

WIDEST_GAP = 0.5
# Of the distance at touching. Measuring errors and soft particles stay below this.
MISFIT = 0.25
PLANE_SLICES = {"xy": slice(0, 2), "xz": slice(0, 3, 2), "yz": slice(1, 3)}
Part = TypeVar("Part", ContactList, Particles)


@dataclass(frozen=True)
class Geometry:
    """What the user adds to the files."""

    gap: float | None = None
    """Where contacts are found from centres and radii, the widest gap that counts as one, in mean diameters.

    None leaves it to the sample.
    """
    period: tuple[float, ...] = ()
    """For files with no cell, its length along each of the sample's axes: 0 where it is not periodic."""

    def __post_init__(self) -> None:
        if not 0 <= (self.gap or 0) <= WIDEST_GAP:
            raise InputError(f"The gap is a share of the mean diameter, from 0 to {WIDEST_GAP}, such as 0.01.")


def parse_period(text: str) -> tuple[float, ...]:
    try:
        period = tuple(float(word) for word in text.replace(",", " ").split())
    except ValueError:
        period = (-1.0,)
    if not all(0 <= length < np.inf for length in period):
        raise InputError(f"The period is a length for each axis, such as 0.08, 0.16 (0 for an open one), not '{text}'.")
    return period


def assemble(contacts: Columns | None, particles: Columns | None, geometry: Geometry, gap: float, log: Log) -> Frame:
    source = contacts or particles
    assert source is not None
    rows, cell = place(contacts, particles, geometry)
    if contacts is not None:
        listed = tidy(ContactRows(contacts, rows, cell).contacts(), rows, log)
    else:
        assert rows is not None and rows.radii is not None
        diameter = 2 * rows.radii.mean() if len(rows.radii) else 0.0
        listed = find_contacts(rows.centres, rows.radii, cell, gap * diameter)
    if cell and rows and any(geometry.period) and source.block.cell is None:
        _check_period(listed, rows, source.where)
    return Frame(source.block.step, _compact(listed), _compact(rows.particles()) if rows else None, cell)


def place(
    contacts: Columns | None, particles: Columns | None, geometry: Geometry
) -> tuple[ParticleRows | None, Cell | None]:
    """The particles, and the cell that the files or the user give."""
    given = [columns for columns in (contacts, particles) if columns]
    cell = cell_of([columns.block for columns in given], given[0].axes)
    rows = ParticleRows(particles, cell) if particles else None
    points = rows.centres if rows else given[0].vector("{}1")
    if cell is not None or not any(geometry.period) or points is None or not len(points):
        return rows, cell
    if len(geometry.period) != points.shape[1]:
        raise InputError(f"The sample has {points.shape[1]} axes. Give a period for each, with 0 where there is none.")
    periodic = np.array(geometry.period) > 0
    lengths = np.where(periodic, geometry.period, np.ptp(points, axis=0))
    return rows, Cell(points.min(axis=0), np.diag(lengths), periodic)


def cell_of(blocks: list[Block], axes: str) -> Cell | None:
    cell = next((block.cell for block in blocks if block.cell is not None), None)
    if cell is None:
        return None
    if axes != AXES:
        kept = PLANE_SLICES[axes]
        cell = Cell(cell.origin[kept], cell.edges[kept, kept], cell.periodic[kept])
    return cell if cell.volume > 0 else None


def _check_period(contacts: ContactList, rows: ParticleRows, where: str) -> None:
    """The user gives one period for all frames. In a cell that is squeezed, it soon tears or crushes the edge."""
    if rows.radii is None or contacts.first is None or contacts.second is None or contacts.lengths is None:
        return
    reaches = rows.radii[contacts.first] + rows.radii[contacts.second]
    crossing = (norm(rows.branches(contacts.first, contacts.second, None)) > 2 * reaches) & ~contacts.at_wall
    if crossing.any() and np.quantile(np.abs(contacts.lengths / reaches - 1)[crossing], 0.75) > MISFIT:
        raise InputError(
            f"{where}: the particles on opposite sides do not meet at this period. Check its lengths. If the cell "
            "changes from frame to frame, use the solver's own dumps, which state it."
        )


def _compact(part: Part) -> Part:
    """Single precision is finer than any dump, and halves the study."""
    stored = {}
    for name, array in vars(part).items():
        if array is not None:
            stored[name] = array if name == "ids" else array.astype(np.float32 if array.dtype.kind == "f" else np.int32)
    return type(part)(**stored)
