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
# In typical overlaps: the limit to the gap where that is wider than WIDE_GAP.
WIDE_OVERLAPS = 1.5
# Of a radius. Particles that miss each other by more do not touch.
LARGEST_BIAS = 0.12
BINS = 40
# Shares: of all near pairs that lie beyond the peak, and of the contacts that the radii as written must find.
LEAST_NEAR_MISSES, LEAST_FOUND = 0.02, 0.9
# In diameters. Gaps in this range take in few near misses, so a narrow peak is taken whole.
CHEAP_GAPS = (0.003, 0.025)
# In standard deviations. The overlaps of soft particles reach all the way to touching, so their peak is nearer.
CLEARLY_INSIDE = 3.0
# In median overlaps: about the deviation with no real overlap at all, so a wider bell is chance.
WIDEST_BELL = 1.4
# The few deeper overlaps are left out of its fit.
BELL_QUANTILE = 0.98


@dataclass(frozen=True)
class ContactPeak:
    """The pairs that touch make a peak among the gaps. Lengths are in mean diameters."""

    spread: float = 0.0
    gap: float = 0.0
    """What wins back the contacts that errors hide. It is 0 where the peak ends sharply, as in a simulation."""
    radius_scale: float = 1.0
    """What the radii must be multiplied by, for the peak to lie at touching."""
    is_sharp: bool = False
    """The peak plainly ends at touching."""


def surface_gaps(contacts: ContactList, radii: Floats) -> Floats:
    """In mean diameters, and negative for an overlap."""
    assert contacts.lengths is not None
    return (contacts.lengths - radii[contacts.first] - radii[contacts.second]) / (2 * radii.mean())


def contact_peak(centres: Floats, radii: Floats, cell: Cell | None) -> ContactPeak:
    """`centres` is (particles, axes), and `radii` (particles,) in the same unit."""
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
    gap = np.clip((DEVIATIONS * spread - overlap) * typical, typical, max(WIDE_GAP, WIDE_OVERLAPS * typical))
    gap = round(float(gap), 3) if spills and typical <= LARGEST_ERROR else 0.0
    return ContactPeak(spread * typical, gap, is_sharp=bool(just_outside <= BLURRED_EDGE * just_inside))


def measured_peak(centres: Floats, radii: Floats, cell: Cell | None) -> ContactPeak:
    """Also allows for radii that are all too small or too large, as the threshold of an image makes them."""
    as_given = contact_peak(centres, radii, cell)
    if len(radii) < FEWEST_PARTICLES:
        return as_given
    near = find_contacts(centres, radii * (1 + 2 * LARGEST_BIAS), cell)
    assert near.lengths is not None
    misses = np.sort(near.lengths / (radii[near.first] + radii[near.second]) - 1)
    if len(misses) <= len(radii):
        return as_given
    middle, deviation, touching = _fitted_peak(misses)
    # A lattice has a peak wherever its spacing puts it, but no near misses. A gas has no peak.
    has_tail = np.mean(misses > middle + min(CLEARLY_INSIDE * deviation, LARGEST_BIAS)) > LEAST_NEAR_MISSES
    if not (has_tail and touching > len(radii) / 2 and abs(middle) < LARGEST_BIAS):
        return as_given
    found = np.searchsorted(misses, as_given.gap)
    too_small = found < (1 if middle > 0 else LEAST_FOUND) * touching
    if not (too_small or middle < -CLEARLY_INSIDE * deviation):
        return as_given
    # The near misses that a gap takes in make up for the contacts that it leaves out.
    even = misses[round(touching)]
    reach, scale = max(even, middle + np.clip(2 * deviation, *CHEAP_GAPS)), round(1 + middle, 3)
    return ContactPeak(deviation, round(float((1 + reach) / scale - 1), 3), scale)


def _fitted_peak(misses: Floats) -> tuple[float, float, float]:
    """Middle, deviation and number of the contacts among sorted gaps.

    They make a normal peak. Beyond it the near misses of a packing thin out as one over the root of their gap, and
    are blurred by the same errors.
    """
    from scipy.special import ndtr, ndtri

    edges = np.quantile(misses, np.linspace(0, 1, BINS + 1))
    middles = np.interp(np.linspace(0.5, 0.7 * BINS, 3 * BINS), np.arange(BINS + 1), edges)
    edges[0] = -1
    errors, best = ndtri((np.arange(25) + 0.5) / 25), (np.inf, 0.0, 0.0, 0.0)
    for deviation in np.geomspace(1e-4, 0.07, 36):
        beyond = edges - middles[:, None]
        peak = np.diff(ndtr(beyond / deviation))
        tail = np.diff(np.sqrt((beyond[..., None] + deviation * errors).clip(0)).mean(axis=2))
        tail /= tail.sum(axis=1, keepdims=True)
        # Each bin holds the same share of the gaps, so this is their likelihood.
        shares = np.linspace(0.02, 0.98, 33)[:, None, None]
        misfits = -np.log(shares * peak + (1 - shares) * tail + 0.05 / BINS).sum(axis=2)
        share, middle = np.unravel_index(misfits.argmin(), misfits.shape)
        best = min(best, (misfits.min(), float(middles[middle]), float(deviation), shares[share].item() * len(misses)))
    return best[1:]


def _bell(overlaps: Floats) -> tuple[float, float]:
    """Middle and deviation, in median overlaps. Near misses spoil the other side, so it is fitted to this one."""
    counts, edges = np.histogram(overlaps, 8, (0, float(np.quantile(overlaps, BELL_QUANTILE))))
    weights = np.sqrt(counts + 0.5)
    square, slope, _ = np.polyfit((edges[1:] + edges[:-1]) / 2, 2 * np.log(weights), 2, w=weights)
    variance = 1 / max(-2 * square, WIDEST_BELL**-2)
    return float(np.clip(slope * variance, 0, math.sqrt(variance))), math.sqrt(variance)
