"""Leaves each real contact in a list once, and says what it took out."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from core.arrays import Bools, Floats
from core.contacts.frames import WALL, ContactList, finite_rows
from core.contacts.reading.assembly.particle_rows import ParticleRows
from core.contacts.reading.assembly.periodicity import ROUNDING
from core.contacts.reading.formats.blocks import Log

# Of the distance at touching. A list with no wider gap, or none beyond rounding, is one of contacts.
CLEAR_GAP = 0.002
# Of the largest coordinate. Contacts without ids whose points round alike to this are one.
SAME_POINT = 1e-7
INCOMPLETE = "Rows left out since a value is missing, or a particle is not in the particle file: {count}."
AT_WALLS = "Contacts with walls, or with other bodies that are no particles, counted apart: {count}."
REPEATED = "Contacts listed twice, and counted once: {count}."
APART = "Pairs left out since they neither touch nor carry force: {count}."


def tidy(contacts: ContactList, is_apart: Bools | None, log: Log) -> ContactList:
    rows = np.arange(len(contacts))
    if len(contacts) and (unwanted := _incomplete(contacts)).any():
        log.note(INCOMPLETE, int(unwanted.sum()))
        contacts, rows = contacts.select(~unwanted), rows[~unwanted]
    if len(contacts) and (repeated := _repeated(contacts)) is not None and repeated.any():
        contacts, averaged = _with_sides_averaged(contacts, repeated, log)
        log.note(REPEATED, int(repeated.sum()) - averaged)
        contacts, rows = contacts.select(~repeated), rows[~repeated]
    if is_apart is not None:
        log.note(APART, int(is_apart[rows].sum()))
        contacts = contacts.select(~is_apart[rows])
    log.note(AT_WALLS, int(contacts.at_wall.sum()))
    return contacts


def _incomplete(contacts: ContactList) -> Bools:
    sound = np.ones(len(contacts), bool) if contacts.first is None else contacts.first != WALL
    for column in vars(contacts).values():
        if column is not None and column.dtype.kind == "f" and not math.isfinite(column.sum()):
            sound &= finite_rows(column)
    return ~sound


def _repeated(contacts: ContactList) -> Bools | None:
    first, second = contacts.first, contacts.second
    if first is not None and second is not None:
        low, high = np.minimum(first, second), np.maximum(first, second)
        count = int(high.max()) + 1
        # Narrow keys sort twice as quickly.
        keys = (low * count + high).astype(np.int32 if count * count < 2**31 else np.int64)
        if low.min() == WALL and (at_wall := contacts.at_wall).any():
            # A particle in a corner touches two walls.
            keys[at_wall] = -1 - np.arange(at_wall.sum())
        ordered = np.sort(keys)
        if not (ordered[1:] == ordered[:-1]).any():
            return None
    elif contacts.points is not None:
        keys = np.rint(contacts.points / (SAME_POINT * np.abs(contacts.points).max() or 1)).astype(np.int64)
    else:
        return None
    repeated = np.ones(len(contacts), bool)
    repeated[np.unique(keys, axis=0 if keys.ndim == 2 else None, return_index=True)[1]] = False
    return repeated


def _with_sides_averaged(contacts: ContactList, repeated: Bools, log: Log) -> tuple[ContactList, int]:
    """An experiment measures a contact once from each particle. The first row of the two gets their mean."""
    first, second, normal = contacts.first, contacts.second, contacts.normal_forces
    if first is None or second is None or normal is None:
        return contacts, 0
    count, rows, again = int(max(first.max(), second.max())) + 2, np.flatnonzero(~repeated), np.flatnonzero(repeated)
    _, kept, other = np.intersect1d(
        (first * count + second)[rows], (second * count + first)[again], return_indices=True
    )
    kept, other = rows[kept], again[other]
    # A solver writes the same force twice.
    if np.allclose(normal[kept], normal[other], rtol=ROUNDING, atol=0):
        return contacts, 0
    terms = np.array([np.ones(len(kept)), normal[kept], normal[other]])
    log.sides += terms @ terms.T
    means = {}
    for name, sign in (("normal_forces", 1), ("tangential_sizes", 1), ("tangential_forces", -1)):
        if (column := getattr(contacts, name)) is not None:
            means[name] = column.copy()
            means[name][kept] = (column[kept] + sign * column[other]) / 2
    return replace(contacts, **means), len(kept)


def apart(
    contacts: ContactList, reaches: Callable[[], Floats | None], particles: ParticleRows | None, is_exact: bool
) -> Bools | None:
    """Without `cutoff radius`, LAMMPS lists neighbours too. Measured positions cannot overrule a list of contacts.

    `reaches` gives each row's distance at touching, where radii are known.
    """
    forces = contacts.normal_forces if contacts.xy_forces is None else contacts.xy_forces.any(axis=1)
    if forces.all() if forces is not None else not is_exact:
        return None
    idle = ~contacts.at_wall if forces is None else (forces == 0) & ~contacts.at_wall
    if contacts.lengths is None or (touching := reaches()) is None:
        return None if forces is None else idle
    gaps = contacts.lengths - touching
    rounding = ROUNDING * np.abs(particles.centres).max(initial=0) if particles else 0.0
    return idle & (gaps > 0) if np.any(idle & (gaps > CLEAR_GAP * touching + rounding)) else None
