"""The best evidence of which columns are forces: on a particle at rest, the real ones cancel."""

import numpy as np

from core.arrays import Floats, Ints
from core.contacts.frames import WALL, norm

LEAST_PARTICLES = 10
# One reading is clearly better than another if it leaves only this share of its imbalance.
CLEAR_GAIN = 0.8


class Imbalance:
    def __init__(self, first: Ints, second: Ints) -> None:
        self._first, self._second = first + 1, second + 1
        self._size = max(first.max(), second.max()) + 2
        self._held = self._add(np.ones(len(first)), sign=1) >= 2
        self._held[WALL + 1] = False

    def of(self, forces: Floats) -> float:
        """The typical net force over the typical load: 0 at rest, and about a half for unrelated vectors.

        It is the median, since the particles at a wall that is not listed cannot balance.
        """
        return self._net_over(forces, self._add(norm(forces), sign=1)[self._held], unknown=1.0)

    def over_sizes(self, forces: Floats, sizes: Floats) -> float:
        """The typical net force over what vectors of these sizes would add up to: about 1 if they are what it lacks."""
        return self._net_over(forces, np.sqrt(self._add(sizes**2, sign=1)[self._held]), unknown=np.inf)

    def _net_over(self, forces: Floats, scales: Floats, unknown: float) -> float:
        if self._held.sum() < LEAST_PARTICLES or not scales.any():
            return unknown
        net = np.column_stack([self._add(part, sign=-1) for part in forces.T])[self._held]
        return float(np.median(norm(net)[scales > 0] / scales[scales > 0]))

    def _add(self, values: Floats, sign: int) -> Floats:
        first, second = (np.bincount(rows, values, self._size).astype(float) for rows in (self._first, self._second))
        return first + sign * second
