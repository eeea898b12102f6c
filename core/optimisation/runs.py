"""The runs that were really made, with all their responses side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.tables.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Runs:
    """One line for each distinct setting. Replicates are averaged, so that luck does not make a best run."""

    rows: Ints
    """The setting's first row in the table."""
    x: Floats
    y: Floats
    """(settings, responses), NaN where a response was not measured."""

    def take(self, lines: Ints | Sequence[int]) -> "Runs":
        return Runs(self.rows[lines], self.x[lines], self.y[lines])


def measured_runs(datasets: Sequence[Dataset]) -> Runs:
    """The rows that are not excluded. The datasets have the same inputs."""
    x = np.vstack([dataset.x[~dataset.excluded] for dataset in datasets])
    y = np.concatenate([dataset.y[~dataset.excluded] for dataset in datasets])
    rows = np.concatenate([dataset.rows[~dataset.excluded] for dataset in datasets])
    response = np.repeat(np.arange(len(datasets)), [np.count_nonzero(~dataset.excluded) for dataset in datasets])
    order = np.argsort(rows, kind="stable")
    _, first, setting = np.unique(
        np.where(np.isnan(x), np.inf, x)[order], return_index=True, return_inverse=True, axis=0
    )
    sums, counts = np.zeros((2, len(first), len(datasets)))
    np.add.at(sums, (setting, response[order]), y[order])
    np.add.at(counts, (setting, response[order]), 1)
    means = np.divide(sums, counts, out=np.full_like(sums, np.nan), where=counts > 0)
    return Runs(rows[order][first], x[order][first], means).take(np.argsort(first))
