"""What names cannot say: which particle a force acts on, the sign of a normal force, and how rows are numbered."""

import contextlib
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from core.contacts.frames import WALL, ContactList, dot, finite_rows, norm
from core.contacts.reading.assembly.columns import Columns
from core.contacts.reading.assembly.contact_rows import ContactRows
from core.contacts.reading.assembly.frame import Geometry, place
from core.contacts.reading.assembly.particle_rows import ParticleRows
from core.contacts.reading.formats.detection import FSTAT, LAMMPS, Format
from core.contacts.reading.inference.imbalance import CLEAR_GAIN, Imbalance
from core.contacts.reading.meanings import FORCE_VECTORS, SENSES, YOUR_CHOICE, Kind, Reading
from core.errors import InputError

CLEAR_MAJORITY = 0.8
# So many of the last particles may touch nothing, and be missing from the contacts.
LAST_RATTLERS = 8
ASK_SIDE = "Say whether the forces act on particle 1 or on particle 2 (--force-on)."


def with_signs_settled(
    columns: dict[Kind, Columns], format_: Format, geometry: Geometry, on_second: bool | None
) -> dict[Kind, Reading]:
    readings = {kind: one.reading for kind, one in columns.items()}
    contacts, particles = columns["contacts"], columns.get("particles")
    doubts = tuple(doubt for doubt in contacts.reading.doubts if ASK_SIDE not in doubt)
    contacts = replace(contacts, reading=replace(contacts.reading, doubts=doubts))
    readings["contacts"] = contacts.reading
    if on_second is not None:
        readings["contacts"] = replace(contacts.reading, on_second=on_second)
    if len(contacts.axes) < 2 or not contacts.block.rows or format_ is FSTAT:
        return readings
    # What is wrong with the files is reported when they are checked, and not twice.
    with contextlib.suppress(InputError):
        if particles is not None and not particles.reading.has("id") and contacts.reading.has("id1", "id2"):
            readings["particles"] = _numbered_from(contacts, particles)
        rows, cell = place(contacts, particles and replace(particles, reading=readings["particles"]), geometry)

        def listed(**changes: object) -> ContactList:
            found = ContactRows(replace(contacts, reading=replace(contacts.reading, **changes)), rows, cell).contacts()  # type: ignore[arg-type]
            return found.select(finite_rows(found.normals))

        if format_ is LAMMPS["contacts"]:
            if rows is None and contacts.reading.has("dx", "id1", "id2") and contacts.reading.has_forces(contacts.axes):
                sign = max((0, 1, -1), key=lambda sign: _merit(listed(branch_reversed_at=sign)))
                readings["contacts"] = replace(readings["contacts"], branch_reversed_at=sign)
        elif on_second is None and any(map(contacts.reading.has_forces, (contacts.axes, "xy"))):
            readings["contacts"] = _with_signs(contacts, listed(on_second=False), listed(on_second=True))
            if _has_signed_sizes(replace(contacts, reading=readings["contacts"])):
                readings["contacts"] = _with_sense(readings["contacts"], listed)
    return readings


def _has_signed_sizes(contacts: Columns) -> bool:
    sizes, reading = contacts.scalar("ft"), contacts.reading
    has_direction = any(reading.has_vector(pattern, contacts.axes) for pattern in ("f{}", "ft{}", "t{}"))
    return len(contacts.axes) == 2 and not has_direction and sizes is not None and bool((sizes < 0).any())


def _with_sense(reading: Reading, listed: Callable[..., ContactList]) -> Reading:
    """In 2D a sign gives the tangential force its direction, if the balance shows which way is positive."""
    senses = [tuple(sense if one == "ft" else one for one in reading.meanings) for sense in SENSES]
    (least, best), (most, _) = sorted((_imbalance(listed(meanings=meanings)), meanings) for meanings in senses)
    return replace(reading, meanings=best) if least < CLEAR_GAIN * most else reading


def _numbered_from(contacts: Columns, particles: Columns) -> Reading:
    """Rows count from 0 or from 1, or follow the walls' ids as in YADE: whichever puts the listed pairs closer."""
    highest = np.nanmax([contacts.scalar("id1"), contacts.scalar("id2")], initial=0)
    after_walls = int(highest) + 1 - particles.block.rows
    spans, starts = [], sorted({0, 1, *range(max(after_walls, 0), after_walls + LAST_RATTLERS)})
    for first_id in starts:
        rows = ParticleRows(replace(particles, reading=replace(particles.reading, first_id=first_id)), None)
        first, second = (rows.find(contacts.scalar(one)) for one in ("id1", "id2"))  # type: ignore[arg-type]
        known = (first != WALL) & (second != WALL)
        spans.append(np.median(norm(rows.branches(first[known], second[known], None))) if known.any() else np.inf)
    return replace(particles.reading, first_id=starts[spans.index(min(spans))])


def _pushing(contacts: ContactList) -> float:
    forces = contacts.normal_forces if contacts.xy_forces is None else dot(contacts.xy_forces, contacts.normals[:, :2])
    return float(np.mean(forces[forces != 0] > 0)) if forces is not None and forces.any() else 1.0


def _imbalance(contacts: ContactList) -> float:
    if contacts.first is None or contacts.second is None or contacts.forces is None or not len(contacts):
        return 1.0
    return Imbalance(contacts.first, contacts.second).of(np.nan_to_num(contacts.forces))


def _merit(contacts: ContactList) -> float:
    return _pushing(contacts) - _imbalance(contacts)


def _with_signs(columns: Columns, as_written: ContactList, reversed_: ContactList) -> Reading:
    """A table follows its author's convention. Grains mostly push, and their forces balance."""
    reading, axes = columns.reading, columns.axes
    if _pushing(as_written) != _pushing(reversed_):
        clear = max(_pushing(as_written), _pushing(reversed_)) > CLEAR_MAJORITY
        doubts = () if clear else (f"About as many contacts pull as push. {ASK_SIDE}",)
        return replace(reading, on_second=_pushing(reversed_) > _pushing(as_written), doubts=reading.doubts + doubts)
    if reading.has("fn") and _pushing(as_written) < 1 - CLEAR_MAJORITY and reading.basis != YOUR_CHOICE:
        meanings = tuple("tension" if meaning == "fn" else meaning for meaning in reading.meanings)
        flipped = [replace(one, normal_forces=-one.normal_forces) for one in (as_written, reversed_)]  # type: ignore[operator]
        return _with_signs(replace(columns, reading=replace(reading, meanings=meanings)), *flipped)
    sided = any(reading.has_vector(pattern, axes) for pattern in (*FORCE_VECTORS, "t{}"))
    if not sided or as_written.tangential_forces is None or not as_written.tangential_forces.any():
        return reading
    if reading.has_vector("fn{}", axes) and not reading.has("fn"):
        return reading
    ratio = (_imbalance(reversed_) + 1e-9) / (_imbalance(as_written) + 1e-9)
    doubts = (
        (f"The numbers do not show which way the tangential force points. {ASK_SIDE}",)
        if CLEAR_GAIN < ratio < 1 / CLEAR_GAIN
        else ()
    )
    return replace(reading, on_second=ratio <= CLEAR_GAIN, doubts=reading.doubts + doubts)
