"""Three parts of a mixture as a triangle with sides of 1. The corners are in the order right, top, left."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from core.arrays import Floats
from core.tables.dataset import Variable

HEIGHT = math.sqrt(3) / 2
CORNERS = np.array([[1, 0], [0.5, HEIGHT], [0, 0]])


@dataclass(frozen=True)
class Triangle:
    parts: tuple[Variable, ...]
    lows: tuple[float, ...]
    """Each part's amount along the side that faces its corner."""
    size: float
    """How much more there is of it in its corner."""

    def place(self, amounts: Floats) -> Floats:
        """x and y, (2, ...), of `amounts` (..., 3). Those with another sum are drawn by their proportions."""
        total = amounts.sum(axis=-1, keepdims=True)
        scaled = amounts * (sum(self.lows) + self.size) / np.where(total > 0, total, np.nan)
        return np.moveaxis((scaled - self.lows) / self.size @ CORNERS, -1, 0)

    def amounts(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """(..., 3), in the parts' units. Beyond the triangle, one is below its low."""
        top = np.divide(y, HEIGHT)
        right = np.subtract(x, top / 2)
        above = self.size * np.stack([right, top, 1 - right - top], axis=-1)
        return self.lows + np.round(above, 11 - math.ceil(math.log10(self.size))) + 0.0

    def holds(self, x: float, y: float) -> bool:
        return bool((self.amounts(x, y) >= self.lows).all())

    def outline(self, low: Floats, high: Floats) -> Floats:
        """x and y, (2, corners + 1), round the blends that keep each of the three parts between its ends."""
        total, corners = sum(self.lows) + self.size, []
        for free, ends in np.ndindex(3, 4):
            corner = np.insert(np.where(divmod(ends, 2), np.delete(high, free), np.delete(low, free)), free, 0)
            corner[free] = total - corner.sum()
            if low[free] - 1e-9 * total <= corner[free] <= high[free] + 1e-9 * total:
                corners.append(corner)
        if not corners:
            return np.empty((2, 0))
        x, y = places = self.place(np.array(corners))
        order = np.argsort(np.arctan2(y - y.mean(), x - x.mean()))
        return places[:, [*order, order[0]]]
