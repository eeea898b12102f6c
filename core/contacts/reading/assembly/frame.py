"""From blocks of numbers, and what their columns mean, to a frame."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from core.contacts.frames import Cell, ContactList, Frame, Particles
from core.contacts.neighbours import find_contacts
from core.contacts.reading.assembly.columns import Columns
from core.contacts.reading.assembly.contact_rows import ContactRows
from core.contacts.reading.assembly.particle_rows import ParticleRows
from core.contacts.reading.assembly.periodicity import check_period, period_of_images, with_evident_axes, with_period
from core.contacts.reading.assembly.tidying import apart, tidy
from core.contacts.reading.formats.blocks import Block, Log
from core.contacts.reading.meanings import AXES
from core.errors import InputError

WIDEST_GAP = 0.5
FOUND_PERIODIC = "Frames taken as periodic, since particles meet across opposite sides: {count}."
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
    """For files that state no periodic cell, its length along each of the sample's axes: 0 where there is none."""
    radius_scale: float = 1.0
    """What measured radii are multiplied by. Where the gap is left to the sample, so is this."""
    pixel_size: float | None = None
    """In metres, for measurements that state no unit."""
    flip_y: bool = False
    """The measurements' y runs downwards, as in a photograph."""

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


def assemble(
    contacts: Columns | None, particles: Columns | None, geometry: Geometry, is_exact: bool, log: Log
) -> Frame:
    """`is_exact` says that centres and radii are a simulation's, and so show which pairs touch."""
    source = contacts or particles
    assert source is not None
    rows, cell = place(contacts, particles, geometry)
    if contacts is not None:
        table = ContactRows(contacts, rows, cell)
        listed = table.contacts()
        listed = tidy(listed, apart(listed, table.reaches, rows, is_exact), log)
    else:
        assert rows is not None and rows.radii is not None
        diameter = 2 * rows.radii.mean() if len(rows.radii) else 0.0
        listed = find_contacts(rows.centres, rows.radii, cell, (geometry.gap or 0) * diameter)
    if cell and rows and cell.periodic.any() and not source.block.states_periodic:
        if geometry.period:
            check_period(listed, rows, source.where)
        else:
            log.note(FOUND_PERIODIC)
    return Frame(source.block.step, _compact(listed), _compact(rows.particles()) if rows else None, cell)


def place(
    contacts: Columns | None, particles: Columns | None, geometry: Geometry
) -> tuple[ParticleRows | None, Cell | None]:
    """The particles, and the cell that the files or the user give."""
    given = [columns for columns in (contacts, particles) if columns]
    cell = cell_of([columns.block for columns in given], given[0].axes)
    rows = ParticleRows(particles, cell, geometry.radius_scale) if particles else None
    if any(columns.block.states_periodic for columns in given):
        return rows, cell
    if geometry.period:
        return rows, with_period(geometry.period, cell, rows.centres if rows else given[0].vector("{}1"))
    if rows is None or not len(rows.centres):
        return rows, cell
    if cell is not None:
        return rows, cell if contacts or rows.radii is None else with_evident_axes(cell, rows.centres, rows.radii)
    starts, ends = (contacts.vector(pattern) if contacts else None for pattern in ("{}1", "{}2"))
    if starts is None or ends is None:
        return rows, None
    return rows, with_period(period_of_images(rows.centres, np.vstack([starts, ends])), None, rows.centres)


def cell_of(blocks: list[Block], axes: str) -> Cell | None:
    cell = next((block.cell for block in blocks if block.cell is not None), None)
    if cell is None:
        return None
    if axes != AXES:
        kept = PLANE_SLICES[axes]
        cell = Cell(cell.origin[kept], cell.edges[kept, kept], cell.periodic[kept])
    return cell if cell.volume > 0 else None


def _compact(part: Part) -> Part:
    """Single precision is finer than any dump, and halves the study."""
    stored = {}
    for name, array in vars(part).items():
        if array is not None:
            stored[name] = array if name == "ids" else array.astype(np.float32 if array.dtype.kind == "f" else np.int32)
    return type(part)(**stored)
