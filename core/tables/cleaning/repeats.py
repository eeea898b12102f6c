"""Rows with the same inputs: exact copies, and replicates, whose scatter is the noise that no model can beat."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Ints
from core.tables.dataset import Dataset
from core.tables.patterns import first_rows, row_labels

LEAST_FREEDOM = 3


@dataclass(frozen=True, eq=False)
class Repeats:
    """Rows are the table's. Excluded ones do not count."""

    copies: Ints
    replicates: Ints
    settings: int
    """How many settings were replicated."""
    freedom: int
    scatter: float | None
    """The replicates' pooled standard deviation in the target's unit, with `freedom` degrees of freedom."""

    @property
    def floor(self) -> float | None:
        """The scatter, unless it rests on so few runs that the true one could be many times as large."""
        return self.scatter if self.freedom >= LEAST_FREEDOM else None


def without_copies(dataset: Dataset, rows: Ints) -> Ints:
    """Positions in `rows`, without those that repeat an earlier one exactly: a copy is no new evidence."""
    if len(np.unique(dataset.groups[rows])) == len(rows):
        return np.arange(len(rows))
    others = [] if dataset.other_values is None else [dataset.other_values[dataset.rows[rows]]]
    return first_rows(row_labels(np.column_stack([row_labels(dataset.x[rows]), dataset.y[rows], *others])))


def find_repeats(dataset: Dataset) -> Repeats:
    kept = ~dataset.excluded
    settings, y, rows = row_labels(dataset.x)[kept], dataset.y[kept], dataset.rows[kept]
    distinct = without_copies(dataset, np.flatnonzero(kept))
    settings, y = settings[distinct], y[distinct]
    counts = np.bincount(settings)
    freedom = len(y) - int(np.count_nonzero(counts))
    deviations = y - np.bincount(settings, y)[settings] / counts[settings]
    scatter = float(np.sqrt(deviations @ deviations / freedom)) if freedom else None
    replicates = rows[distinct][counts[settings] > 1]
    return Repeats(np.delete(rows, distinct), replicates, int((counts > 1).sum()), freedom, scatter)
