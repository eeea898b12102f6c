"""Lines and spheres in space, drawn with NumPy alone so that no graphics card is needed.

Each pixel holds a number with the nearness in its high bits, and the light and the shade in its low ones. The greatest
number wins, so nothing has to be sorted.
"""

import itertools
import math

import numpy as np
from PySide6.QtGui import QColor, QImage

from app.plots.theme import SHADES
from core.arrays import Floats, Ints

SHADE_BITS, LIGHT_BITS, HAZE_BITS, NEARNESS_BITS = 6, 4, 4, 16
COLOUR_BITS = SHADE_BITS + LIGHT_BITS + HAZE_BITS
FULL_LIGHT = (1 << LIGHT_BITS) - 1
# The furthest marks are mixed with so much of the paper's colour, and the side away from the lamp is so bright.
HAZE, SHADOW = 0.45, 0.4
LAMP = np.array([-0.4, -0.5, 0.77])
# Sizes of spheres that differ by less share a stamp, or in large ones by less than this share.
RADIUS_STEP, RADIUS_SHARE = 0.25, 0.02
PIXELS_AT_ONCE = 1 << 15


class DepthBuffer:
    """Points are (3, rows): pixels right and down, and nearness in pixels from `-reach` to `reach`."""

    def __init__(self, width: int, height: int, reach: float, margin: int) -> None:
        """A mark may stick out by `margin` pixels."""
        self._size, self._margin, self._stride = (width, height), margin, width + 2 * margin
        self._keys = np.zeros((height + 2 * margin) * self._stride, np.int32)
        self._levels = float((1 << NEARNESS_BITS) / 2 / reach)

    def draw_lines(self, starts: Floats, ends: Floats, widths: Ints, shades: Ints) -> None:
        """The widest go in first, one pixel thin, and the whole picture is thickened before each narrower kind."""
        corners = itertools.cycle([(1, 1), (-1, -1), (1, -1), (-1, 1)])
        seen = np.ones(len(widths), bool)
        for axis, size in enumerate(self._size):
            seen &= (np.maximum(starts[axis], ends[axis]) >= 0) & (np.minimum(starts[axis], ends[axis]) < size)
        for width in range(widths.max(initial=0), 0, -1):
            if len(rows := np.flatnonzero(seen & (widths == width))):
                self._draw_thin(starts.take(rows, axis=1), ends.take(rows, axis=1), shades[rows])
            if width > 1:
                self._thicken(*next(corners))

    def draw_spheres(self, centres: Floats, radii: Floats, shades: Ints) -> None:
        seen = radii <= self._margin / 2 - 1
        for axis, size in enumerate(self._size):
            seen &= (centres[axis] > -radii) & (centres[axis] < size + radii)
        sizes = np.rint(np.log1p(radii * (RADIUS_SHARE / RADIUS_STEP)) / RADIUS_SHARE).astype(np.intp)
        places, keys = self._places(centres[0], centres[1]), self._key(centres[2], shades)
        for size in np.flatnonzero(np.bincount(sizes[seen])).tolist():
            rows = np.flatnonzero(seen & (sizes == size))
            offsets, bulges = self._stamp(max(math.expm1(size * RADIUS_SHARE) * RADIUS_STEP / RADIUS_SHARE, 0.5))
            for some in np.array_split(rows, math.ceil(len(rows) * len(offsets) / PIXELS_AT_ONCE)):
                np.maximum.at(self._keys, (places[some, None] + offsets).ravel(), (keys[some, None] + bulges).ravel())

    def picture(self, colours: np.ndarray) -> QImage:
        """`colours` is from `colour_table`."""
        (width, height), margin = self._size, self._margin
        keys = self._keys.reshape(-1, self._stride)[margin : margin + height, margin : margin + width]
        pixels = colours.take(keys & ((1 << COLOUR_BITS) - 1))
        return QImage(pixels.data, width, height, QImage.Format.Format_ARGB32_Premultiplied).copy()

    def _places(self, x: Floats, y: Floats) -> Ints:
        """What lies outside goes to the margin's outer edge, which is not shown."""
        (width, height), margin = self._size, self._margin
        right = (x + margin).clip(0, width + 2 * margin - 1).astype(np.int32)
        return (y + margin).clip(0, height + 2 * margin - 1).astype(np.int32) * self._stride + right

    def _key(self, nearness: Floats, shades: Ints) -> Ints:
        """No mark has the furthest haze, so 0 is an empty pixel."""
        top = (1 << NEARNESS_BITS) - 1
        levels = (nearness * self._levels + top / 2).clip(0, top).astype(np.int32)
        haze = np.maximum(levels >> (NEARNESS_BITS - HAZE_BITS), 1)
        return levels << COLOUR_BITS | haze << (SHADE_BITS + LIGHT_BITS) | shades.astype(np.int32)

    def _draw_thin(self, starts: Floats, ends: Floats, shades: Ints) -> None:
        spans = ends - starts
        steps = np.ceil(np.abs(spans[:2]).max(axis=0)).clip(1, 2 * max(self._size)).astype(np.intp)
        keys = self._key(starts[2], shades) | FULL_LIGHT << SHADE_BITS
        # Lines of about one length are sampled together, so that a few long ones do not slow the rest.
        classes = np.ceil(2 * np.log2(steps, dtype=np.float32)).astype(np.uint8)
        for number in np.flatnonzero(np.bincount(classes)):
            rows = np.flatnonzero(classes == number)
            along = np.linspace(0, 1, steps[rows].max() + 1, dtype=np.float32)[:, None]
            for some in np.array_split(rows, math.ceil(len(rows) * len(along) / PIXELS_AT_ONCE)):
                start, span = starts.take(some, axis=1), spans.take(some, axis=1)
                x, y = (start[axis] + along * span[axis] for axis in (0, 1))
                rise = (along * (span[2] * self._levels)).astype(np.int32) << COLOUR_BITS
                np.maximum.at(self._keys, self._places(x, y).ravel(), (keys[some] + rise).ravel())

    def _thicken(self, right: int, down: int) -> None:
        """By one pixel towards a corner. Four corners in turn make an octagon, so width does not depend on slope."""
        before, keys = self._keys.copy(), self._keys
        for shift in (right, down * self._stride):
            to, source = (keys[shift:], before[:-shift]) if shift > 0 else (keys[:shift], before[-shift:])
            np.maximum(to, source, out=to)

    def _stamp(self, radius: float) -> tuple[Ints, Ints]:
        down, right = np.mgrid[-int(radius) : int(radius) + 1, -int(radius) : int(radius) + 1].reshape(2, -1)
        inside = right**2 + down**2 <= radius**2
        right, down = right[inside], down[inside]
        heights = np.sqrt(radius**2 - right**2 - down**2)
        light = np.rint((LAMP @ np.array([right, down, heights]) / radius).clip(0, 1) * FULL_LIGHT).astype(np.int32)
        return down * self._stride + right, (heights * self._levels).astype(
            np.int32
        ) << COLOUR_BITS | light << SHADE_BITS


def colour_table(shades: list[QColor], paper: str) -> np.ndarray:
    """A pixel for each haze, light and shade."""
    assert len(shades) == SHADES == 1 << SHADE_BITS
    lit = np.linspace(SHADOW, 1, FULL_LIGHT + 1)[:, None, None] * [shade.getRgb()[:3] for shade in shades]  # type: ignore[index]
    haze = np.linspace(HAZE, 0, 1 << HAZE_BITS)[:, None, None, None]
    channels = np.rint(lit + haze * (QColor(paper).getRgb()[:3] - lit)).astype(np.uint32)  # type: ignore[index]
    table = 0xFF000000 | channels[..., 0] << 16 | channels[..., 1] << 8 | channels[..., 2]
    table[0] = 0
    return table.ravel()
