"""Roses as the paper scales them, and how closely two series of them agree."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.contacts.binning import bin_numbers, bin_sums, orientations
from core.contacts.estimation.results import Check, ContactForces
from core.contacts.frames import Frame
from core.contacts.measures import total_sizes

# The correlation of fewer is mostly chance.
FEWEST_SCORED_FRAMES = 5
# Less is the rounding of a constant.
NO_SPREAD = 1e-12


@dataclass(frozen=True)
class Spread:
    """Of R over the bins that have one."""

    median: float
    worst: float
    best: float
    deviation: float

    @staticmethod
    def of(bin_r: Floats) -> "Spread":
        known = bin_r[np.isfinite(bin_r)] if np.isfinite(bin_r).any() else bin_r
        return Spread(*(float(summary(known)) for summary in (np.median, np.min, np.max, np.std)))


def bins_of(frame: Frame) -> Ints:
    """In 3D, as seen in the plane of the first and the last axis."""
    return bin_numbers(orientations(frame.contacts.between_particles().normals, (0, frame.dimensions - 1)))


def scaled_rose(bins: Ints, values: Floats | None = None) -> Floats:
    """(180,): the sums of the contacts' `values`, or their number, over the largest. `bins` is from `bins_of`."""
    sums = bin_sums(bins, values)
    return sums / (sums.max() or 1)


def true_forces(frame: Frame) -> Floats:
    """Each contact's force over the frame's mean. All 0 in a frame without forces."""
    contacts = frame.contacts.between_particles()
    sizes = total_sizes(contacts)
    return np.zeros(len(contacts)) if sizes is None else over_mean(sizes)


def over_mean(sizes: Floats) -> Floats:
    return sizes / sizes.mean(dtype=float) if sizes.any() else sizes.astype(float)


def true_roses(frames: Sequence[Frame]) -> Floats:
    """(frames, bins)"""
    return np.array([scaled_rose(bins_of(frame), true_forces(frame)) for frame in frames])


def correlations(a: Floats, b: Floats) -> Floats:
    """Pearson's R down each column. NaN where either is constant."""
    a, b = a - a.mean(axis=0), b - b.mean(axis=0)
    scale = np.sqrt((a * a).sum(axis=0) * (b * b).sum(axis=0))
    return (a * b).sum(axis=0) / np.where(scale > NO_SPREAD, scale, np.nan)


def r_per_bin(true: Floats, estimated: Floats) -> Floats:
    """(bins,), from two (frames, bins). Any estimate gets a frame without load right, so those are left out."""
    loaded = true.any(axis=1)
    if loaded.sum() < FEWEST_SCORED_FRAMES:
        return np.full(true.shape[1], np.nan)
    return correlations(true[loaded], estimated[loaded])


def check_against(frames: Sequence[Frame], roses: Floats, forces: ContactForces | None) -> Check | None:
    """None if the frames hold no forces."""
    true = true_roses(frames)
    loaded = np.flatnonzero(true.any(axis=1)).tolist()
    if not loaded:
        return None
    counts = np.array([scaled_rose(bins_of(frame)) for frame in frames])
    contact_r = None
    if forces is not None:
        measured = np.concatenate([true_forces(frames[index]) for index in loaded])
        contact_r = float(correlations(measured, np.concatenate([forces.of_frame(index) for index in loaded])))
    return Check(true, r_per_bin(true, roses), r_per_bin(true, counts), contact_r)


def train_test_gaps(training_r: Floats, test_r: Floats) -> Floats:
    """The paper's DDT."""
    return np.abs(training_r - test_r)


def middling_bin(bin_r: Floats) -> int:
    """The bin whose R is the median: a fair one to show."""
    return int(np.argsort(bin_r)[np.isfinite(bin_r).sum() // 2])


def cumulative(bin_r: Floats) -> tuple[Floats, Floats]:
    """Each R in rising order, and the percentage of bins at or below it."""
    ordered = np.sort(bin_r[np.isfinite(bin_r)])
    return ordered, 100 * np.arange(1, len(ordered) + 1) / max(len(ordered), 1)
