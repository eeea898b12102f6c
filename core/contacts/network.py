"""A frame flattened into a plane for drawing, and the scales that keep a run's frames comparable."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Ints
from core.contacts.fabric import Plane
from core.contacts.frames import Frame, gather
from core.contacts.region import bounds
from core.contacts.roses import Quantity, RoseSettings, available_settings, make_rose, sizes

SLICE_DIAMETERS = 3
# A sample no deeper than so many slices is drawn whole.
DEEP_SLICES = 2
WIDEST_FRAME = 4
HEAVIEST_QUANTILE = 0.998
SAMPLED_FRAMES, SAMPLED_CONTACTS = 21, 250_000


@dataclass(frozen=True, eq=False)
class Network:
    """`centres` is (particles, 2), and `starts` and `ends` are (lines, 2), in the files' unit of length."""

    centres: Floats
    radii: Floats
    starts: Floats
    ends: Floats
    rows: Ints
    """The contacts that the lines stand for."""
    sliced: bool
    """A deep sample would be a blur, so only a slice through its middle is drawn."""


@dataclass(frozen=True)
class Scale:
    heaviest: float
    """The force of the widest line."""
    radius: float
    """Of the rose."""
    extent: tuple[tuple[float, float], tuple[float, float]] | None
    """The ranges across and up, in the files' unit. None where one view would not suit all frames."""


def flatten(frame: Frame, plane: Plane) -> Network | None:
    """None where the files give no positions."""
    contacts, particles, midpoints = frame.contacts, frame.particles, frame.midpoints
    sized = particles is not None and particles.radii is not None
    if midpoints is None and (len(contacts) or not sized):
        return None
    nothing = np.empty((0, frame.dimensions))
    midpoints = nothing if midpoints is None else midpoints
    centres, radii = (particles.centres, particles.radii) if sized else (nothing, np.empty(0))  # type: ignore[union-attr]
    assert radii is not None
    lengths = np.full(len(contacts), _spacing(midpoints)) if contacts.lengths is None else contacts.lengths
    rows, sliced = np.arange(len(contacts)), False
    if frame.dimensions == 3 and len(contacts):
        depth, half = 3 - sum(plane), SLICE_DIAMETERS * lengths.mean() / 2
        if sliced := bool(np.ptp(midpoints[:, depth]) > DEEP_SLICES * 2 * half):
            middle = midpoints[:, depth].mean()
            rows = np.flatnonzero(np.abs(midpoints[:, depth] - middle) < half)
            near = np.flatnonzero(np.abs(centres[:, depth] - middle) < half)
            centres, radii = centres[near], radii[near]
    middles, arms = (gather(vectors[:, plane], rows) for vectors in (midpoints, contacts.normals))
    arms = arms * (lengths[rows, None] / 2)
    return Network(
        centres=centres[:, plane], radii=radii, starts=middles + arms, ends=middles - arms, rows=rows, sliced=sliced
    )


def branch_ends(frame: Frame) -> tuple[Floats, Floats]:
    """(contacts, axes) twice: the centre of particle 1, and of particle 2 or its image. NaN without positions."""
    contacts, midpoints = frame.contacts, frame.midpoints
    if midpoints is None:
        return contacts.normals * np.nan, contacts.normals * np.nan
    arms = contacts.normals * (_spacing(midpoints) / 2 if contacts.lengths is None else contacts.lengths[:, None] / 2)
    return midpoints + arms, midpoints - arms


def sample_box(frames: Sequence[Frame]) -> Floats | None:
    """(2, axes): the lowest and the highest corner of all these frames. None without positions."""
    outlines = [points for frame in frames if (points := _outline(frame)) is not None]
    return np.array([np.min(outlines, axis=(0, 1)), np.max(outlines, axis=(0, 1))]) if outlines else None


def spread_over(frames: Sequence[Frame]) -> list[Frame]:
    """Enough frames, evenly spaced, to set a scale for all of them without a wait."""
    most = np.clip(SAMPLED_CONTACTS // max(len(frames[-1].contacts), 1), 2, SAMPLED_FRAMES)
    return [frames[index] for index in np.unique(np.linspace(0, len(frames) - 1, most).astype(int))]


def common_scale(views: Sequence[tuple[Frame, Plane]], settings: RoseSettings) -> Scale:
    heaviest, radius, corners = 0.0, 0.0, []
    for frame, plane in views:
        for network in settings.networks:
            radius = max(radius, make_rose(frame, replace(settings, network=network), plane).values.max())
        if (weights := line_weights(frame, settings)).size:
            heaviest = max(heaviest, float(np.quantile(np.abs(weights), HEAVIEST_QUANTILE)))
        if (points := _outline(frame)) is not None:
            corners += [points[:, plane].min(axis=0), points[:, plane].max(axis=0)]
    # Samples of very different sizes, or far apart, would be specks in one frame.
    if not corners or np.ptp(corners, axis=0).max() > WIDEST_FRAME * np.diff(corners, axis=0)[::2].max(axis=1).min():
        return Scale(heaviest, float(radius), None)
    low, high = np.min(corners, axis=0), np.max(corners, axis=0)
    margin = 0.03 * (high - low).max()
    across, up = zip((low - margin).tolist(), (high + margin).tolist(), strict=True)
    return Scale(heaviest, float(radius), (across, up))


def line_quantity(frame: Frame, settings: RoseSettings) -> Quantity:
    """The rose's force. Beside a rose of counts it is the normal force, and without forces all lines are alike."""
    return available_settings(RoseSettings() if settings.quantity == "count" else settings, frame).quantity


def line_weights(frame: Frame, settings: RoseSettings) -> Floats:
    weights = sizes(frame.contacts, line_quantity(frame, settings))
    assert weights is not None
    return weights


def _outline(frame: Frame) -> Floats | None:
    cell = bounds(replace(frame, cell=None))
    return None if cell is None else np.array([cell.origin, cell.origin + cell.edges.sum(axis=0)])


def _spacing(points: Floats) -> float:
    """A length for contacts that come without one: about the distance between neighbours."""
    extents = [extent for extent in np.ptp(points, axis=0).tolist() if extent > 0] if len(points) else []
    return (math.prod(extents) / len(points)) ** (1 / len(extents)) if extents else 1.0
