"""Frames with known forces, made as poor as scans are."""

from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.contacts.estimation.force_balance.persistence import pair_keys
from core.contacts.frames import Frame, Particles
from core.contacts.neighbours import find_contacts


def bodies(frame: Frame) -> tuple[Floats, Floats]:
    assert frame.particles is not None and frame.particles.radii is not None
    return frame.particles.centres, frame.particles.radii


def piece(frame: Frame, count: int) -> Frame:
    """A square or cube from the middle with at most so many particles, and no cell."""
    (centres, radii), contacts, cell = bodies(frame), frame.contacts.between_particles(), frame.cell
    assert frame.particles is not None and contacts.first is not None and contacts.second is not None
    if cell is not None:
        centres = cell.origin + cell.fractions(centres) @ cell.edges
    kept = np.sort(np.argsort(np.abs(centres - centres.mean(axis=0)).max(axis=1))[:count])
    rows = np.full(len(radii), -1)
    rows[kept] = np.arange(len(kept))
    # A contact across a periodic edge is cut too.
    reaches = radii[contacts.first] + radii[contacts.second]
    near = np.abs(centres[contacts.first] - centres[contacts.second]).max(axis=1) < 2 * reaches
    first, second = rows[contacts.first], rows[contacts.second]
    inside = replace(contacts, first=first, second=second).select((np.minimum(first, second) >= 0) & near)
    ids = kept if frame.particles.ids is None else frame.particles.ids[kept]
    return Frame(frame.step, inside, Particles(centres[kept], radii[kept], ids=ids))


def measured(frame: Frame, error: float, random: np.random.Generator) -> tuple[Floats, Floats]:
    """Centres and radii with normal errors of so many mean diameters."""
    centres, radii = bodies(frame)
    deviation = error * 2 * radii.mean()
    return random.normal(centres, deviation), np.maximum(random.normal(radii, deviation), radii / 2)


def blurred(frame: Frame, error: float, gap: float, random: np.random.Generator) -> Frame:
    """With contacts found afresh from measured centres and radii. A false one bears nothing."""
    assert frame.particles is not None
    centres, radii = measured(frame, error, random)
    found = find_contacts(centres, radii, frame.cell, gap * 2 * radii.mean())
    scan = replace(frame, contacts=found, particles=Particles(centres, radii, ids=frame.particles.ids))
    real = frame.contacts.between_particles()
    assert real.normal_forces is not None
    _, here, there = np.intersect1d(pair_keys(scan), pair_keys(frame), return_indices=True)
    normal, tangential = np.zeros(len(found)), np.zeros(found.normals.shape)
    normal[here] = real.normal_forces[there]
    if real.tangential_forces is not None:
        signs = np.sign(np.sum(found.normals[here] * real.normals[there], axis=1, keepdims=True))
        tangential[here] = signs * real.tangential_forces[there]
    sizes = None
    if real.tangential_sizes is not None:
        sizes = np.zeros(len(found))
        sizes[here] = real.tangential_sizes[there]
    vectors = tangential if sizes is None else None
    return replace(
        scan, contacts=replace(found, normal_forces=normal, tangential_forces=vectors, tangential_sizes=sizes)
    )


def thinned(frame: Frame, limit: float, lost: float, random: np.random.Generator) -> Frame:
    """As an experiment lists contacts: without most of those under `limit` mean forces, and a `lost` share of any."""
    contacts = frame.contacts.between_particles()
    assert contacts.normal_forces is not None
    limits = limit * contacts.normal_forces.mean() * random.exponential(size=len(contacts))
    seen = (contacts.normal_forces >= limits) & (random.random(len(contacts)) >= lost)
    return replace(frame, contacts=contacts.select(seen))
