"""What rows made from the same materials have in common.

The properties of a lot, or the parts of a recipe, are copied into every row that used it. A result is measured anew
each time: it comes out similar, but not the same. A setting that was varied is not even similar.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from core.arrays import Floats, Ints
from core.tables.patterns import present, ranks, row_labels, sample_rows

FEWEST_ROWS = 40
FEWEST_LOTS = 5
ROWS_PAIRED = 150
MOST_COLUMNS_COMPARED = 12
COPIED = 0.7
"""How often, beyond chance, the most faithful columns must agree between twins."""
NEARLY_AS_OFTEN = 0.15
SIMILAR = 0.25
"""A rank correlation between twins."""


@dataclass(frozen=True)
class Repetition:
    """Both are empty if the rows share no lots."""

    copied: tuple[str, ...] = ()
    remeasured: tuple[str, ...] = ()


def find_repetition(columns: Mapping[str, Floats], targets: list[str]) -> Repetition:
    """Judged on twins: each row, and the other row with which it has most values in common."""
    others = {header: values for header, values in columns.items() if header not in targets}
    if len(others) < 3 or len(next(iter(others.values()))) < FEWEST_ROWS:
        return Repetition()
    rows, twins = _twins(list(others.values()))
    agreement = {header: _agreement(values, rows, twins) for header, values in columns.items()}
    best = sorted(agreement[header] for header in others)[-2]
    copied = [header for header in others if agreement[header] >= best - NEARLY_AS_OFTEN]
    # Where the target is copied too, as one laboratory result is into an hour of a log, what varies is no result.
    if best < COPIED or any(agreement[header] >= best - 0.05 for header in targets):
        return Repetition()
    if not _change_together([columns[header] for header in copied]):
        return Repetition()
    beyond_chance = max(SIMILAR, 3 / len(rows) ** 0.5)
    varied = {header: ranks(values) for header, values in others.items() if header not in copied}
    similar = [
        h for h, order in varied.items() if order[rows] @ order[twins] > beyond_chance * order[rows] @ order[rows]
    ]
    return Repetition(tuple(copied), tuple(similar))


def _twins(columns: list[Floats]) -> tuple[Ints, Ints]:
    rows = sample_rows(len(columns[0]), ROWS_PAIRED)
    shared = np.zeros((len(rows), len(columns[0])), np.int16)
    for values in columns:
        shared += values[rows, None] == values
    shared[np.arange(len(rows)), rows] = -1
    return rows, shared.argmax(axis=1)


def _agreement(values: Floats, rows: Ints, twins: Ints) -> float:
    """Cohen's kappa: 1 if twins always have the same value, and 0 if no more often than any two rows."""
    both = ~np.isnan(values[rows] + values[twins])
    shares = np.unique(present(values), return_counts=True)[1] / len(present(values))
    chance = float(shares @ shares)
    if not both.any() or chance == 1:
        return 0.0
    return (float(np.mean(values[rows][both] == values[twins][both])) - chance) / (1 - chance)


def _change_together(columns: list[Floats]) -> bool:
    """One column's value gives another's, as on a certificate. Slow sensors repeat too, but each in its own time."""
    counted = sorted(((len(np.unique(values)), values) for values in columns), key=lambda pair: -pair[0])
    varied = [pair for pair in counted[:MOST_COLUMNS_COMPARED] if pair[0] >= FEWEST_LOTS]
    return any(
        row_labels(np.column_stack([first, second])).max() < 1.2 * count
        for (count, first), (_, second) in combinations(varied, 2)
    )
