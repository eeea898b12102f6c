"""How much a scan's centres and radii are in error, told from the gaps between the particles' surfaces."""

import math
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.contacts.frames import Cell, ContactList
from core.contacts.neighbours import find_contacts

# In mean diameters. Typical overlaps above this are those of soft particles, and no measuring error.
LARGEST_ERROR = 0.05
FEWEST_PARTICLES = 50
# Beside a sharp edge the pairs that just miss are under a fifth of those that just overlap. Errors even them out.
BLURRED_EDGE, CLEAR_PEAK = 0.4, 0.4
# A gap this many standard deviations beyond the peak takes in 96% of the contacts.
DEVIATIONS = 1.8
# In mean diameters. Beyond this a gap takes in far more near misses than contacts, so it grows no faster than it must.
WIDE_GAP = 0.055


@dataclass(frozen=True)
class ContactPeak:
    """The pairs that touch make a peak among the gaps. Lengths are in mean diameters."""

    spread: float = 0.0
    gap: float = 0.0
    """What wins back the contacts that errors hide. It is 0 where the peak ends sharply, as in a simulation."""


def surface_gaps(contacts: ContactList, radii: Floats) -> Floats:
    """In mean diameters, and negative for an overlap."""
    assert contacts.lengths is not None
    return (contacts.lengths - radii[contacts.first] - radii[contacts.second]) / (2 * radii.mean())


def contact_peak(centres: Floats, radii: Floats, cell: Cell | None) -> ContactPeak:
    if len(radii) < FEWEST_PARTICLES:
        return ContactPeak()
    gaps = surface_gaps(find_contacts(centres, radii, cell, 4 * LARGEST_ERROR * 2 * radii.mean()), radii)
    overlaps = -gaps[gaps < 0]
    if len(overlaps) < len(radii) / 2:
        return ContactPeak()
    typical = float(np.median(overlaps))
    just_inside, just_outside, _, _, further = np.histogram(gaps, 5, (-typical, 4 * typical))[0]
    spills = just_outside > BLURRED_EDGE * just_inside and further < CLEAR_PEAK * just_outside
    overlap, spread = _bell(overlaps / typical)
    gap = np.clip((DEVIATIONS * spread - overlap) * typical, typical, max(WIDE_GAP, 1.5 * typical))
    return ContactPeak(spread * typical, round(float(gap), 3) if spills and typical <= LARGEST_ERROR else 0.0)


def _bell(overlaps: Floats) -> tuple[float, float]:
    """Middle and deviation, in median overlaps. Near misses spoil the other side, so it is fitted to this one."""
    counts, edges = np.histogram(overlaps, 8, (0, float(np.quantile(overlaps, 0.98))))
    weights = np.sqrt(counts + 0.5)
    square, slope, _ = np.polyfit((edges[1:] + edges[:-1]) / 2, 2 * np.log(weights), 2, w=weights)
    # With no real overlap at all the deviation is about 1.4 medians, so a wider bell is chance.
    variance = 1 / max(-2 * square, 1.4**-2)
    return float(np.clip(slope * variance, 0, math.sqrt(variance))), math.sqrt(variance)
