"""What is written of each particle and contact. The names are ones that Grainfit reads back."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.contacts.frames import WALL, Frame
from core.contacts.measures import tangential_sizes
from core.contacts.reading.meanings import Kind
from core.contacts.run import Run
from core.contacts.viewpoint import greatest_loads

WALL_ID = -1


@dataclass(frozen=True, eq=False)
class Field:
    name: str
    """A vector's has `{}` for the axis."""
    values: Floats | Ints
    """(rows,), or (rows, axes) for a vector."""
    unit: str = ""


def kinds_in(run: Run) -> list[Kind]:
    return ["contacts", "particles"] if any(frame.particles is not None for frame in run.frames) else ["contacts"]


def particle_fields(run: Run, frame: Frame) -> list[Field]:
    """Empty for a frame without particles."""
    particles, contacts, metres = frame.particles, frame.contacts, "m" * run.in_si_units
    if particles is None:
        return []
    fields = [Field("id", _ids(run, frame)), Field("{}", particles.centres, metres)]
    if particles.radii is not None:
        fields.append(Field("radius", particles.radii, metres))
    if contacts.first is None or contacts.second is None:
        return fields
    pairs = ~contacts.at_wall
    partners = np.concatenate([contacts.first[pairs], contacts.second[pairs]])
    fields.append(Field("contact_count", np.bincount(partners, minlength=len(particles))))
    if contacts.normal_forces is not None:
        loads = greatest_loads(frame, contacts.normal_forces)
        fields.append(Field(f"greatest_{_force_name(run)}", loads, run.force_unit))
    return fields


def contact_fields(run: Run, frame: Frame) -> list[Field]:
    """Normals point from particle 2, or the wall, to particle 1, and force vectors act on particle 1."""
    contacts, metres, newtons = frame.contacts, "m" * run.in_si_units, run.force_unit
    ids = contacts.ids
    if frame.particles is not None and contacts.first is not None and contacts.second is not None:
        ids = np.append(_ids(run, frame), [WALL_ID])[np.column_stack([contacts.first, contacts.second])]
    elif ids is not None and contacts.second is not None:
        ids = np.column_stack([ids[:, 0], np.where(contacts.second == WALL, WALL_ID, ids[:, 1])])
    in_part = (None, None) if contacts.xy_forces is None else contacts.xy_forces.T
    candidates = (
        ("id1", None if ids is None else ids[:, 0], ""),
        ("id2", None if ids is None else ids[:, 1], ""),
        ("at_wall", contacts.at_wall.astype(np.int32), ""),
        ("middle_{}", frame.midpoints, metres),
        ("n{}", contacts.normals, ""),
        ("distance", contacts.lengths, metres),
        (_force_name(run), contacts.normal_forces, newtons),
        ("ft", tangential_sizes(contacts), newtons),
        ("ft{}", contacts.tangential_forces, newtons),
        ("fx", in_part[0], newtons),
        ("fy", in_part[1], newtons),
    )
    return [Field(name, values, unit) for name, values, unit in candidates if values is not None]


FIELDS = {"particles": particle_fields, "contacts": contact_fields}


def _force_name(run: Run) -> str:
    return {"": "fn", "over mean": "estimated_force_over_mean"}.get(run.estimated, "estimated_force")


def _ids(run: Run, frame: Frame) -> Ints:
    """Without ids in the file, rows are numbered as its contacts number them, or else from 1."""
    assert frame.particles is not None
    if frame.particles.ids is not None:
        return frame.particles.ids
    readings = {origin.reading.kind: origin.reading for origin in run.origins}
    is_numbered = len(readings) == 2 and readings["contacts"].has("id1")
    return np.arange(len(frame.particles)) + (readings["particles"].first_id if is_numbered else 1)
