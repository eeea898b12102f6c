"""A file's cells under their headers, before their meaning is worked out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from core.arrays import Bools, Ints
from core.tables.reading.layout import Layout
from core.tables.table import ReadOptions, SkippedLine


class Markers(NamedTuple):
    """Words for a missing number, such as 'failed', in a column that otherwise holds plain numbers."""

    rows: Ints
    words: list[str]


@dataclass(frozen=True, eq=False)
class Grid:
    name: str
    layout: Layout
    columns: list[np.ndarray]
    """Floats where every cell is a number or empty. Otherwise objects: text, floats, and NaN for empty."""
    detected: ReadOptions
    """`decimal` is None here if the first lines do not prove it."""
    comments: list[SkippedLine] = field(default_factory=list)
    markers: dict[int, Markers] = field(default_factory=dict)
    """By position in `columns`, where those cells are NaN."""
    per_cent: Sequence[int] = ()
    """The positions of the columns that a workbook shows as per cents, and that were scaled to match."""
    hidden_rows: Sequence[int] = ()
    """As indices into the columns."""
    notes: Sequence[str] = ()


def columns_of(rows: Sequence[Sequence[Any]]) -> list[np.ndarray]:
    return [np.array(cells, dtype=object) for cells in zip_longest(*rows, fillvalue="")]


def is_filled(cells: np.ndarray) -> Bools:
    """Neither NaN, None nor empty text."""
    return (cells == cells) & (cells != "") & (cells != np.array(None))
