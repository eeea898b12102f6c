"""How a 3D sample is looked at, and which of its contacts and particles are then in view."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.contacts.frames import Frame, gather
from core.contacts.network import branch_ends
from core.contacts.roses import RoseSettings, is_strong

# More lines than this hide each other, so by default only so many of the strongest are shown.
CLEAR_LINES = 3000


@dataclass(frozen=True)
class Viewpoint:
    azimuth: float = 300.0
    """Where the eye is, in degrees from x towards y."""
    elevation: float = 20.0
    """In degrees above the x-y plane."""
    slice_axis: str = ""
    """The axis that a slice lies across. Empty for the whole sample."""
    slice_range: tuple[float, float] = (0.425, 0.575)
    """In fractions of the sample's length along that axis."""
    above: float | None = None
    """Only forces over so many times the frame's mean are shown. None leaves it to the size of the sample."""
    spheres: bool = False
    """Particles in place of lines."""


@dataclass(frozen=True, eq=False)
class Chains:
    """What is in view. Points are (rows, 3), in the files' unit of length."""

    starts: Floats
    ends: Floats
    weights: Floats
    centres: Floats
    radii: Floats
    loads: Floats
    """The greatest weight on each of those particles."""
    above: float
    """The threshold that was used, in mean forces."""


def chains_in_view(frame: Frame, weights: Floats, view: Viewpoint, settings: RoseSettings, box: Floats) -> Chains:
    """`weights` has a value for each contact, and `box` is the sample's lowest and highest corner, (2, 3)."""
    contacts, particles, (starts, ends) = frame.contacts, frame.particles, branch_ends(frame)
    pairs = ~contacts.at_wall
    mean = float(weights[pairs].mean()) if pairs.any() else 0.0
    wanted = np.ones(len(contacts), bool)
    if settings.network in ("strong", "weak"):
        wanted = is_strong(contacts) == (settings.network == "strong")
    sliced = wanted & _within((starts + ends) / 2, view, box)
    above = 0.0 if mean <= 0 or np.ptp(weights) == 0 else view.above
    if above is None:
        above = 0.0 if settings.network in ("weak", "both") else _clear_threshold(weights[sliced], mean)
    if above:
        wanted &= weights > above * mean
    rows = np.flatnonzero(wanted & sliced)
    centres, radii, loads = starts[:0], weights[:0], weights[:0]
    if view.spheres and particles is not None and particles.radii is not None:
        loads = greatest_loads(frame, np.where(wanted, weights, 0))
        kept: Ints = np.flatnonzero(_within(particles.centres, view, box) & ((loads > 0) | wanted.all()))
        centres, radii, loads = gather(particles.centres, kept), particles.radii[kept], loads[kept]
    return Chains(
        starts=gather(starts, rows),
        ends=gather(ends, rows),
        weights=weights[rows],
        centres=centres,
        radii=radii,
        loads=loads,
        above=above,
    )


def greatest_loads(frame: Frame, weights: Floats) -> Floats:
    """(particles,): the greatest of each particle's contacts' `weights`."""
    assert frame.particles is not None
    # A wall's row is -1, which is the spare one at the end.
    loads = np.zeros(len(frame.particles) + 1, weights.dtype)
    for rows in (frame.contacts.first, frame.contacts.second):
        if rows is not None:
            np.maximum.at(loads, rows, weights)
    return loads[:-1]


def _clear_threshold(weights: Floats, mean: float) -> float:
    """The strong network, or as much of it as can be told apart, to a tenth of the mean."""
    if len(weights) <= CLEAR_LINES:
        return 1.0
    return max(1.0, round(float(np.partition(weights, -CLEAR_LINES)[-CLEAR_LINES]) / mean, 1))


def _within(points: Floats, view: Viewpoint, box: Floats) -> Bools:
    if not view.slice_axis:
        return np.isfinite(points[:, 0])
    axis = "xyz".index(view.slice_axis)
    low, high = box[0, axis] + np.array(view.slice_range) * np.ptp(box[:, axis])
    return (points[:, axis] >= low) & (points[:, axis] <= high)
