"""The best evidence of which columns are forces: on a particle at rest, the real ones cancel."""

import numpy as np

from core.arrays import Floats, Ints
from core.contacts.frames import WALL, norm

LEAST_PARTICLES = 10


class Imbalance:
    def __init__(self, first: Ints, second: Ints) -> None:
        self._first, self._second = first + 1, second + 1
        self._size = max(first.max(), second.max()) + 2
        self._held = self._add(np.ones(len(first)), sign=1) >= 2
        self._held[WALL + 1] = False

    @property
    def is_telling(self) -> bool:
        return bool(self._held.sum() >= LEAST_PARTICLES)

    def of(self, forces: Floats) -> float:
        """The typical net force over the typical load: 0 at rest, and about a half for unrelated vectors.

        It is the median, since the particles at a wall that is not listed cannot balance.
        """
        loads = self._add(norm(forces), sign=1)[self._held]
        if not self.is_telling or not loads.any():
            return 1.0
        net = np.column_stack([self._add(part, sign=-1) for part in forces.T])[self._held]
        return float(np.median(norm(net)[loads > 0] / loads[loads > 0]))

    def over_sizes(self, forces: Floats, sizes: Floats) -> float:
        """The typical net force over what vectors of these sizes would add up to: about 1 if they are what it lacks."""
        expected = np.sqrt(self._add(sizes**2, sign=1)[self._held])
        if not self.is_telling or not expected.any():
            return np.inf
        net = np.column_stack([self._add(part, sign=-1) for part in forces.T])[self._held]
        return float(np.median(norm(net)[expected > 0] / expected[expected > 0]))

    def _add(self, values: Floats, sign: int) -> Floats:
        first, second = (np.bincount(rows, values, self._size).astype(float) for rows in (self._first, self._second))
        return first + sign * second
