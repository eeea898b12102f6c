"""From the coordinates of a photograph or a scan to metres, with y upwards."""

import math
import re
from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.contacts.frames import Cell, Frame, Particles
from core.contacts.reading.formats.units import is_length, to_si
from core.errors import InputError
from core.tables.cells import typed_number


def parse_pixel_size(text: str) -> float | None:
    """In metres, from a length with its unit."""
    if not text.strip():
        return None
    found = re.fullmatch(r"\s*(.*[\d.])\s*([^\W\d]+)(\s*/\s*(px|pixel|voxel))?\s*", text)
    size = typed_number(found[1]) * to_si(found[2]) if found and is_length(found[2]) else math.nan
    if not 0 < size < math.inf:
        raise InputError(f"The pixel size is a length with its unit, such as 0.05 mm or 12 um, not '{text}'.")
    return size


def calibrated(frame: Frame, axes: str, pixel_size: float, flip_y: bool) -> Frame:
    """A flip changes the sign of y, since a picture's height is in no table."""
    mirror = np.array([-1 if flip_y and axis == "y" else 1 for axis in axes], np.float32)
    stretch = mirror * np.float32(pixel_size)

    def times(values: Floats | None, factor: Floats | float) -> Floats | None:
        return None if values is None else values * factor

    contacts, particles, cell = frame.contacts, frame.particles, frame.cell
    contacts = replace(
        contacts,
        normals=contacts.normals * mirror,
        lengths=times(contacts.lengths, pixel_size),
        points=times(contacts.points, stretch),
        tangential_forces=times(contacts.tangential_forces, mirror),
        xy_forces=times(contacts.xy_forces, mirror[:2]),
    )
    if particles is not None:
        particles = Particles(
            centres=particles.centres * stretch,
            radii=times(particles.radii, pixel_size),
            velocities=times(particles.velocities, stretch),
            spins=times(particles.spins, float(mirror.prod())),
            ids=particles.ids,
        )
    if cell is not None:
        corner = cell.origin + cell.edges[mirror < 0].sum(axis=0)
        cell = Cell(corner * stretch, cell.edges * stretch * mirror[:, None], cell.periodic)
    return replace(frame, contacts=contacts, particles=particles, cell=cell)
