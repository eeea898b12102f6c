"""The geometry that layers imply. Layers are immutable, so each is worked out once."""

from dataclasses import dataclass

import numpy as np

from app.plots.layers import HALF_TURN, Box, Contours, Histogram, Points, PolarLine, Rose
from core.arrays import Bools, Floats, Ints
from core.remembering import once_each
from core.tables.scales import off_scale

SWARM_BINS, SWARM_REACH, SWARM_STEP = 80, 0.38, 0.09


def finite(values: Floats | Ints) -> Floats:
    numbers = np.asarray(values, float)
    return numbers[np.isfinite(numbers)]


@once_each
def bins(layer: Histogram) -> tuple[Ints, Floats]:
    """Counts and edges."""
    values = _on_its_scale(layer)
    count = int(np.clip(np.sqrt(len(values)), 5, 40))
    low, high = (values.min(), values.max()) if len(values) else (0, 1)
    slack = max(abs(low), 1) * 0.05 if high - low <= abs(low) * 1e-12 else 0
    counts, edges = np.histogram(values, count, (low - slack, high + slack))
    if layer.log and len(values) and not slack:
        # The ends exactly, so that a click on the outer bars finds the outer rows.
        shown = finite(layer.values)
        return counts, np.geomspace(shown[shown > 0].min(), shown.max(), count + 1)
    return counts, off_scale(edges, layer.log)


def _on_its_scale(layer: Histogram | Box) -> Floats:
    values = finite(layer.values)
    return np.log(values[values > 0]) if layer.log else values


@dataclass(frozen=True)
class Quartiles:
    low_whisker: float
    lower_quartile: float
    median: float
    upper_quartile: float
    high_whisker: float


@once_each
def quartiles(layer: Box) -> Quartiles:
    values = _on_its_scale(layer)
    if not len(values):
        return Quartiles(*[np.nan] * 5)
    lower, median, upper = np.quantile(values, [0.25, 0.5, 0.75])
    near = values[(values >= lower - 1.5 * (upper - lower)) & (values <= upper + 1.5 * (upper - lower))]
    return Quartiles(*off_scale([near.min(initial=lower), lower, median, upper, near.max(initial=upper)], layer.log))


def beyond_whiskers(layer: Box, values: Floats) -> Bools:
    summary = quartiles(layer)
    slack = 1 + 1e-12 * layer.log
    return (values < summary.low_whisker / slack) | (values > summary.high_whisker * slack)


@once_each
def swarm_offsets(layer: Points) -> tuple[Floats, Floats]:
    """How far each point moves in x and in y. The category is on y, unless only x holds whole numbers."""
    x, y = np.nan_to_num(np.asarray(layer.x, float)), np.nan_to_num(np.asarray(layer.y, float))
    upright = bool(np.any(y % 1) or (not np.any(x % 1) and len(np.unique(x)) < len(np.unique(y))))
    category, value = (x, y) if upright else (y, x)
    offsets = np.zeros(len(x))
    if len(x):
        slot = np.round((value - value.min()) / (np.ptp(value) or 1) * SWARM_BINS)
        for level in np.unique(category):
            members = np.random.default_rng(0).permutation(np.flatnonzero(category == level))
            members = members[np.argsort(slot[members], kind="stable")]
            rank = np.arange(len(members)) - np.searchsorted(slot[members], slot[members])
            steps = (rank + 1) // 2 * np.where(rank % 2, 1, -1)
            offsets[members] = steps * min(SWARM_STEP, SWARM_REACH / max(steps.max(), 1))
    return (offsets, np.zeros(len(x))) if upright else (np.zeros(len(x)), offsets)


def drawn_positions(layer: Points) -> tuple[Floats, Floats]:
    right, up = swarm_offsets(layer) if layer.swarm else (0.0, 0.0)
    return np.asarray(layer.x, float) + right, np.asarray(layer.y, float) + up


def rim(layer: Rose | PolarLine) -> tuple[Floats, Floats]:
    """The closed outline, as x and y."""
    values = np.nan_to_num(np.asarray(layer.values, float))
    if isinstance(layer, Rose):
        steps = np.linspace(0, 1, 2 + int(HALF_TURN / max(len(values), 1) / 3))
        angles = (np.arange(len(values))[:, None] + steps).ravel() * HALF_TURN / max(len(values), 1)
        values = np.repeat(values, len(steps))
    else:
        angles = np.asarray(layer.angles, float)
    angles, values = np.concatenate([angles, angles + HALF_TURN]), np.tile(values, 2)
    angles, values = np.radians(np.append(angles, angles[:1])), np.abs(np.append(values, values[:1]))
    return values * np.cos(angles), values * np.sin(angles)


def grid_of(layer: Contours) -> tuple[Floats, ...]:
    """x and y, each in the shape of the values."""
    return tuple(np.meshgrid(layer.x, layer.y)) if layer.x.ndim == 1 else (layer.x, layer.y)
