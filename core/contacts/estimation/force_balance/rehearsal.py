"""How far to trust the estimate of a scan: a few frames with known forces are spoilt as the scan is, and estimated."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from core.arrays import Floats
from core.contacts.estimation.force_balance.boundary import find_boundary
from core.contacts.estimation.force_balance.estimator import estimate
from core.contacts.estimation.force_balance.persistence import ContactHistory, pair_keys
from core.contacts.estimation.results import BalanceModel, Flaws, Rehearsal
from core.contacts.estimation.scores import correlations, true_forces
from core.contacts.estimation.stages import Stage
from core.contacts.frames import Frame, Particles
from core.contacts.measuring_error import contact_peak, surface_gaps
from core.contacts.neighbours import find_contacts
from core.workers.tasks import Task

MOST_FRAMES, MOST_PARTICLES = 4, 10_000
# In mean diameters. Less is rounding.
LEAST_GAP = 0.002
CALIBRATIONS = 2
# This quantile of the gaps at a scan's contacts is taken for the gap that it was read with.
WIDEST_GAPS = 0.999


def frames_to_keep(test: Sequence[Frame]) -> tuple[Frame, ...]:
    loaded = [frame for frame in test if true_forces(frame).any()]
    return tuple(_piece(frame, MOST_PARTICLES, cut=False) for frame in _spread(loaded))


def rehearse(model: BalanceModel, known: Sequence[Frame], scan: Sequence[Frame], stage: Stage) -> Rehearsal | None:
    probes = _spread([frame for frame in scan if not frame.contacts.at_wall.all()])
    if not known or not probes:
        return None
    (flaws,) = stage.part(0, 0).map([Task(_flaws, (probes, known))])
    truths = [_piece(frame, flaws.particles, cut=True) if flaws.has_edges else frame for frame in known]
    random = np.random.default_rng(0)
    spoilt = [_blurred(frame, flaws, random) for frame in truths]
    forces = estimate(model, spoilt, stage, flaws.followed)[1]
    pairs = [_side_by_side(truth, spoilt[index], forces.of_frame(index)) for index, truth in enumerate(truths)]
    return Rehearsal(flaws, float(correlations(*np.hstack(pairs))))


def _spread(frames: Sequence[Frame]) -> list[Frame]:
    """From the middle of each quarter."""
    middles = (np.arange(MOST_FRAMES) + 0.5) * len(frames) / MOST_FRAMES
    return [frames[index] for index in np.unique(middles.astype(int))] if frames else []


def _flaws(scan: Sequence[Frame], known: Sequence[Frame]) -> Flaws:
    last, (centres, radii) = scan[-1], _discs(scan[-1])
    contacts = last.contacts.between_particles()
    gap = 0.0 if contacts.lengths is None else float(np.quantile(surface_gaps(contacts, radii), WIDEST_GAPS))
    gap = gap if gap > LEAST_GAP else 0.0
    peaks = [contact_peak(*_discs(frame), frame.cell) for frame in scan]
    blurred = gap or any(peak.gap for peak in peaks)
    return Flaws(
        error=_error_for(fmean(peak.spread for peak in peaks), known) if blurred else 0.0,
        gap=gap,
        has_edges=len(find_boundary(centres, radii, last.cell).particles) > 0,
        particles=len(radii),
        followed=len(scan) >= len(known) and bool(ContactHistory(scan).persistence(len(scan) - 1).std() > 0),
    )


def _error_for(spread: float, known: Sequence[Frame]) -> float:
    """The error that spreads the known frames' gaps this much. Four errors add up in a gap, with the real overlap."""
    error, random = spread / 2, np.random.default_rng(0)
    for _ in range(CALIBRATIONS):
        found = fmean(contact_peak(*_measured(frame, error, random), frame.cell).spread for frame in known)
        error = math.sqrt(max(error**2 + (spread**2 - found**2) / 4, 0)) if found else error
    return error


def _discs(frame: Frame) -> tuple[Floats, Floats]:
    assert frame.particles is not None and frame.particles.radii is not None
    return frame.particles.centres, frame.particles.radii


def _measured(frame: Frame, error: float, random: np.random.Generator) -> tuple[Floats, Floats]:
    centres, radii = _discs(frame)
    deviation = error * 2 * radii.mean()
    return random.normal(centres, deviation), np.maximum(random.normal(radii, deviation), radii / 2)


def _piece(frame: Frame, count: int, cut: bool) -> Frame:
    """A square from the middle with at most so many particles. With `cut`, even a whole sample loses its cell."""
    particles, contacts = frame.particles, frame.contacts.between_particles()
    assert particles is not None and particles.radii is not None
    assert contacts.first is not None and contacts.second is not None
    if len(particles) <= count and not cut:
        return replace(frame, contacts=contacts)
    cell, centres = frame.cell, particles.centres
    if cell is not None:
        centres = cell.origin + cell.fractions(centres) @ cell.edges
    kept = np.sort(np.argsort(np.abs(centres - centres.mean(axis=0)).max(axis=1))[:count])
    rows = np.full(len(particles), -1)
    rows[kept] = np.arange(len(kept))
    # A contact across a periodic edge is cut too.
    reaches = particles.radii[contacts.first] + particles.radii[contacts.second]
    near = np.abs(centres[contacts.first] - centres[contacts.second]).max(axis=1) < 2 * reaches
    contacts = replace(contacts, first=rows[contacts.first], second=rows[contacts.second])
    inside = (np.minimum(contacts.first, contacts.second) >= 0) & near  # type: ignore[arg-type]
    ids = kept if particles.ids is None else particles.ids[kept]
    return Frame(frame.step, contacts.select(inside), Particles(centres[kept], particles.radii[kept], ids=ids))


def _blurred(frame: Frame, flaws: Flaws, random: np.random.Generator) -> Frame:
    if frame.particles is None or not (flaws.error or flaws.gap):
        return frame
    centres, radii = _measured(frame, flaws.error, random)
    contacts = find_contacts(centres, radii, frame.cell, flaws.gap * 2 * radii.mean())
    return replace(frame, contacts=contacts, particles=Particles(centres, radii, ids=frame.particles.ids))


def _side_by_side(truth: Frame, spoilt: Frame, estimated: Floats) -> Floats:
    """(2, contacts): true and estimated forces. A false contact truly bears nothing, and a missed one gets nothing."""
    real, found = pair_keys(truth), pair_keys(spoilt)
    pairs, places = np.unique(np.concatenate([real, found]), return_inverse=True)
    forces = np.zeros((2, len(pairs)))
    forces[0, places[: len(real)]], forces[1, places[len(real) :]] = true_forces(truth), estimated
    return forces
