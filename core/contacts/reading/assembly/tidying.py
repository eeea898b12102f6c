"""Leaves each real contact in a list once, and says what it took out."""

import math

import numpy as np

from core.arrays import Bools
from core.contacts.frames import WALL, ContactList, finite_rows
from core.contacts.reading.assembly.particle_rows import ParticleRows
from core.contacts.reading.formats.blocks import Log

# A gap this wide, as a share of the distance at touching, is no rounding error.
CLEAR_GAP = 0.01


def tidy(contacts: ContactList, particles: ParticleRows | None, log: Log) -> ContactList:
    for find, note in (
        (_incomplete, "Rows left out since a value is missing, or a particle is not in the particle file: {count}."),
        (_repeated, "Contacts listed twice, and counted once: {count}."),
        (_apart, "Pairs left out since they neither touch nor carry force: {count}."),
    ):
        if len(contacts) and (unwanted := find(contacts, particles)) is not None and unwanted.any():
            log.note(note, int(unwanted.sum()))
            contacts = contacts.select(~unwanted)
    return contacts


def _incomplete(contacts: ContactList, _: ParticleRows | None) -> Bools:
    sound = np.ones(len(contacts), bool) if contacts.first is None else contacts.first != WALL
    for column in vars(contacts).values():
        if column is not None and column.dtype.kind == "f" and not math.isfinite(column.sum()):
            sound &= finite_rows(column)
    return ~sound


def _repeated(contacts: ContactList, _: ParticleRows | None) -> Bools | None:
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
        keys = np.rint(contacts.points / (1e-7 * np.abs(contacts.points).max() or 1)).astype(np.int64)
    else:
        return None
    repeated = np.ones(len(contacts), bool)
    repeated[np.unique(keys, axis=0 if keys.ndim == 2 else None, return_index=True)[1]] = False
    return repeated


def _apart(contacts: ContactList, particles: ParticleRows | None) -> Bools | None:
    """Without `cutoff radius`, LAMMPS lists neighbours too."""
    forces, lengths, radii = contacts.normal_forces, contacts.lengths, particles.radii if particles else None
    if forces is None or radii is None or lengths is None or contacts.first is None or contacts.second is None:
        return None
    if forces.all():
        return None
    idle = np.flatnonzero((forces == 0) & ~contacts.at_wall)
    gaps = lengths[idle] / (radii[contacts.first[idle]] + radii[contacts.second[idle]]) - 1
    if not np.any(gaps > CLEAR_GAP):
        return None
    apart = np.zeros(len(contacts), bool)
    apart[idle[gaps > 0]] = True
    return apart
