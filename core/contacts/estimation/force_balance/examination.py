"""A first look at a run: whether it is a bed, how well it was measured, and whether it has lost contacts."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median

import numpy as np

from core.arrays import Floats
from core.contacts.estimation.force_balance.boundary import find_boundary
from core.contacts.estimation.force_balance.skeleton import as_scanned, skeleton_of
from core.contacts.estimation.force_balance.spoiling import bodies, piece
from core.contacts.estimation.results import BalanceNetwork, Gravity
from core.contacts.estimation.stages import Stage
from core.contacts.frames import Frame
from core.contacts.measuring_error import ContactPeak, contact_peak, surface_gaps
from core.contacts.run import Run
from core.errors import InputError
from core.workers.tasks import Task

PROBED_FRAMES, PROBED_PARTICLES = 3, 5_000
COORDINATION_MARGIN = 0.2
# Particles with friction need three contacts each to stand at all in 2D, and four in 3D.
BARELY_RIGID = {2: 3.4, 3: 4.4}
# Of the lowest coordination in training. A run below both this and BARELY_RIGID has lost contacts.
SPARSE = 0.9
# Of the contacts. In a sample that stands, nearly all bear a load.
LEAST_HELD = 0.5
# In mean diameters. Less is rounding.
LEAST_GAP = 0.002
# This quantile of the gaps at a scan's contacts is taken for the gap that it was read with.
WIDEST_GAPS = 0.99


@dataclass(frozen=True, eq=False)
class Findings:
    """Lengths are in mean diameters."""

    down: Floats | None
    coordination: float
    held_share: float
    gap: float
    """The widest that counts as a contact."""
    peak: ContactPeak


def examine(run: Run, gravity: Gravity, stage: Stage) -> Findings:
    if gravity[1:] in tuple("xyz") and gravity[1:] not in run.axes:
        raise InputError(f"{run.name} lies in the {'-'.join(run.axes)} plane, so gravity cannot be along {gravity[1]}.")
    probes = _spread([frame for frame in run.frames if not frame.contacts.at_wall.all()])
    found = stage.map([Task(_examine_frame, (frame, gravity == "auto")) for frame in probes])
    downs = [each.down for each in found if each.down is not None]
    down = downs[-1] if 2 * len(downs) > len(found) else None
    if gravity not in ("auto", "none"):
        down = np.eye(run.dimensions)[run.axes.index(gravity[1])] * (1 if gravity[0] == "+" else -1)
    peaks = [each.peak for each in found]
    return Findings(
        down=down,
        coordination=median(each.coordination for each in found),
        held_share=median(each.held_share for each in found),
        gap=median(each.gap for each in found),
        peak=ContactPeak(fmean(peak.spread for peak in peaks), median(peak.gap for peak in peaks)),
    )


def contact_notes(model: BalanceNetwork, run: Run, findings: Findings) -> tuple[tuple[str, ...], bool]:
    """Says if the run's contacts are unlike those in training, and whether it has plainly lost many.

    A scan that has is refused where its contacts came from the positions, as a wider gap then finds them.
    """
    (low, high), found = model.coordination_range, findings.coordination
    if not found:
        return (), True
    is_sparse = found < min(SPARSE * low, BARELY_RIGID[run.dimensions]) or findings.held_share < LEAST_HELD
    is_scan = not (run.lists_contacts or run.has_forces)
    if is_scan and (
        is_sparse or (findings.peak.gap > LEAST_GAP and not findings.gap and found < BARELY_RIGID[run.dimensions])
    ):
        raise InputError(
            f"A loaded particle of {run.name} has only {found:.1f} contacts, so the forces would be wrong. If the "
            "centres and radii are measured, load it again with a contact gap (--gap) of about three times their error."
        )
    if not is_sparse and low - COORDINATION_MARGIN <= found <= high + COORDINATION_MARGIN:
        return (), False
    facts = f"A loaded particle of {run.name} has {found:.1f} contacts, against {low:.1f} to {high:.1f} in training."
    if run.lists_contacts:
        advice = "The list may lack the weak contacts." if is_sparse else "Train on runs that are more like it."
    else:
        advice = "Check the contact gap, or train on runs that are more like it."
    return (f"{facts} Expect a poorer estimate. {advice}",), is_sparse


def _spread(frames: Sequence[Frame]) -> list[Frame]:
    """From the middle of each equal part."""
    middles = (np.arange(PROBED_FRAMES) + 0.5) * len(frames) / PROBED_FRAMES
    return [frames[index] for index in np.unique(middles.astype(int))]


def _examine_frame(frame: Frame, seeks_floor: bool) -> Findings:
    down = find_boundary(frame).down if seeks_floor else None
    if len(bodies(frame)[1]) > PROBED_PARTICLES:
        frame = piece(frame, PROBED_PARTICLES)
    skeleton, contacts, (centres, radii) = (
        skeleton_of(as_scanned(frame)),
        frame.contacts.between_particles(),
        bodies(frame),
    )
    has_gaps = contacts.lengths is not None and len(contacts)
    gap = float(np.quantile(surface_gaps(contacts, radii), WIDEST_GAPS)) if has_gaps else 0.0
    return Findings(
        down=down,
        coordination=skeleton.coordination if skeleton else 0.0,
        held_share=float(skeleton.is_held[skeleton.inner].mean()) if skeleton else 0.0,
        gap=gap if gap > LEAST_GAP else 0.0,
        peak=contact_peak(centres, radii, frame.cell),
    )
