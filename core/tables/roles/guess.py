"""A guessed role, and the columns that it is guessed from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.tables.choices import Role
from core.tables.patterns import first_rows, row_labels, sample_rows
from core.tables.table import Kind, Table


@dataclass(frozen=True)
class Guess:
    role: Role
    reason: str = ""
    doubtful: bool = False


def sampled_columns(
    table: Table, kinds: dict[str, Kind], headers: Sequence[str], rows: Ints | None = None
) -> dict[str, Floats]:
    """The columns' values on distinct rows: among those given, or else among few enough to judge at once."""
    if not headers:
        return {}
    rows = sample_rows(table.row_count) if rows is None else rows
    x = np.column_stack([table.column(header).values(kinds[header])[rows] for header in headers])
    return dict(zip(headers, x[first_rows(row_labels(x))].T.copy(), strict=True))
