"""How runs fall into blocks and whole plots, and what that does to least squares."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.arrays import Bools, Floats, Ints

PLOT_VARIANCE = 1.0
"""Of the error that the runs of a whole plot share, over that from run to run. Designs hardly depend on it."""


@dataclass(frozen=True, eq=False)
class Strata:
    """Labels count from 0, for the earlier runs and then the new ones."""

    blocks: Ints
    """Each has a shift of its own, which is fitted."""
    plots: Ints | None
    """Each has a random error."""

    @cached_property
    def shifts(self) -> Floats:
        """(runs, blocks - 1): they add up to 0 over the blocks, so that predictions are for the average block."""
        marks = _marks(self.blocks)
        return marks[:, :-1] - marks[:, -1:]

    @cached_property
    def weights(self) -> Floats:
        """(runs, runs): Q such that X'QX is the information in the columns X, by generalised least squares."""
        weights = np.eye(len(self.blocks))
        if self.plots is not None:
            shared = PLOT_VARIANCE / (1 + PLOT_VARIANCE * np.bincount(self.plots)[self.plots])
            weights -= (self.plots[:, None] == self.plots) * shared
        weighted = weights @ self.shifts
        return weights - weighted @ np.linalg.solve(self.shifts.T @ weighted, weighted.T)

    def spare(self, columns: Floats) -> tuple[int, int]:
        """The degrees of freedom that these columns leave for the error within whole plots, and between them."""
        fitted = np.hstack([columns, self.shifts])
        rank = within = int(np.linalg.matrix_rank(fitted))
        if self.plots is None:
            return len(columns) - rank, 0
        within = int(np.linalg.matrix_rank(np.hstack([fitted, _marks(self.plots)])))
        alone = int(self.alone.sum() - np.linalg.matrix_rank(fitted[self.alone])) if self.alone.any() else 0
        return max(len(columns) - within, alone), within - rank

    @property
    def alone(self) -> Bools:
        """The runs that are a whole plot each, as those of a plain table are. Their scatter can judge any term."""
        return np.zeros(len(self.blocks), bool) if self.plots is None else np.bincount(self.plots)[self.plots] == 1

    def taking(self, runs: Ints) -> "Strata":
        return replace(self, blocks=self.blocks[runs], plots=None if self.plots is None else self.plots[runs])


def divided(runs: int, blocks: int, plots: int | None) -> tuple[Ints, Ints | None]:
    """Each run's block and whole plot. They are as even as can be, and no whole plot spans two blocks."""
    block = np.sort(np.arange(runs) % blocks)
    if plots is None:
        return block, None
    counts = np.bincount(np.arange(plots) % blocks)
    within = [np.sort(np.arange(size) % count) for size, count in zip(np.bincount(block), counts, strict=True)]
    return block, np.concatenate(within) + (counts.cumsum() - counts)[block]


def _marks(labels: Ints) -> Floats:
    return (labels[:, None] == np.unique(labels)).astype(float)
