"""A block's columns, looked up by what they mean."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.contacts.reading.formats.blocks import Block
from core.contacts.reading.meanings import AXES, Kind, Reading

DIRECTIONS = ("{}1", "n{}", "d{}", "a{}", "fn{}")
# Of the widest spread. An axis with no more varies only by rounding.
FLAT = 1e-9


@dataclass(frozen=True)
class Columns:
    block: Block
    reading: Reading
    axes: str
    label: str

    @property
    def where(self) -> str:
        return f"{self.label}, step {self.block.step:.10g}"

    def scalar(self, meaning: str) -> Floats | None:
        meanings = self.reading.meanings
        return self.block.columns[meanings.index(meaning)] if meaning in meanings else None

    def vector(self, pattern: str) -> Floats | None:
        """(rows, axes), or None unless the file has a column for each axis."""
        positions = self.reading.positions(pattern, self.axes)
        return self.block.columns.take(positions, axis=0).T if positions else None


def sample_axes(samples: dict[Kind, tuple[Reading, Block]]) -> str:
    """The sample's axes: two where a third is not written, or where everything lies in one plane."""
    kind: Kind = "particles" if "particles" in samples else "contacts"
    reading, block = samples[kind]
    pattern = max(("{}", "{}s") if kind == "particles" else DIRECTIONS, key=lambda one: len(reading.axes_of(one)) > 1)
    axes = reading.axes_of(pattern)
    if axes != AXES or not block.rows:
        return axes
    vectors = Columns(block, reading, axes, "").vector(pattern)
    assert vectors is not None
    if pattern == "{}1" and (ends := Columns(block, reading, axes, "").vector("{}2")) is not None:
        vectors = np.vstack([vectors, ends])
    spreads = np.ptp(vectors, axis=0) if pattern in ("{}", "{}s", "{}1") else np.abs(vectors).max(axis=0)
    flat = [axis for axis, spread in zip(AXES, spreads, strict=True) if spread <= FLAT * spreads.max()]
    return axes.replace(flat[-1], "") if flat and spreads.any() else axes
