"""A block's columns, looked up by what they mean."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Floats, Ints
from core.contacts.frames import WALL, Cell, Particles, gather
from core.contacts.reading.blocks import Block
from core.contacts.reading.meanings import Reading, components
from core.errors import InputError

# Ids up to this many times the number of particles are looked up in a table, and sparser ones by searching.
DENSE_IDS = 20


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
        if not self.reading.has_vector(pattern, self.axes):
            return None
        return self.block.columns[[self.reading.meanings.index(name) for name in components(pattern, self.axes)]].T


class ParticleRows:
    def __init__(self, columns: Columns, cell: Cell | None) -> None:
        self.columns = columns
        centres, scaled = columns.vector("{}"), columns.vector("{}s")
        if centres is None and scaled is not None and cell is not None:
            centres = cell.origin + scaled @ cell.edges
        if centres is None:
            raise InputError(f"{columns.label} has no columns for the particles' centres. Say which they are.")
        self.centres = centres
        radii, diameters = columns.scalar("radius"), columns.scalar("diameter")
        self.radii = diameters / 2 if radii is None and diameters is not None else radii
        self._ids = columns.scalar("id")
        self._check()

    def particles(self) -> Particles:
        columns, ids = self.columns, None if self._ids is None else self._ids.astype(np.int64)
        if ids is not None and np.abs(ids).max(initial=0) < 2**31:
            ids = ids.astype(np.int32)  # type: ignore[assignment]
        if len(columns.axes) == 3:
            return Particles(self.centres, self.radii, ids=ids)
        out_of_plane, sign = {"xy": ("wz", 1), "yz": ("wx", 1), "xz": ("wy", -1)}[columns.axes]
        spins = columns.scalar(out_of_plane)
        return Particles(self.centres, self.radii, columns.vector("v{}"), None if spins is None else sign * spins, ids)

    def find(self, ids: Floats) -> Ints:
        """The row of each id, or `WALL` for what is not a particle of this frame."""
        count = len(self.centres)
        if not count:
            return np.full(len(ids), WALL)
        if self._table is not None:
            # The table's two ends catch the ids below and above its range, and `fmax` sends NaN to the lower one.
            return self._table[np.minimum(np.fmax(ids + 1, 0), len(self._table) - 1).astype(np.intp)]
        order = np.argsort(self._known)
        rows = order[np.minimum(np.searchsorted(self._known, ids, sorter=order), count - 1)]
        return np.where(self._known[rows] == ids, rows, WALL)

    def branches(self, first: Ints, second: Ints, cell: Cell | None) -> Floats:
        branches = gather(self.centres, first) - gather(self.centres, second)
        return branches if cell is None else cell.nearest_image(branches)

    @cached_property
    def _known(self) -> Floats:
        return (
            np.arange(len(self.centres), dtype=float) + self.columns.reading.first_id
            if self._ids is None
            else self._ids
        )

    @cached_property
    def _table(self) -> Ints | None:
        if self._known.min() < 0 or self._known.max() > DENSE_IDS * len(self._known):
            return None
        table = np.full(int(self._known.max()) + 3, WALL)
        table[self._known.astype(np.intp) + 1] = np.arange(len(self._known))
        return table

    def _check(self) -> None:
        checks = [("centre", np.isfinite(self.centres.T).all(axis=0))]
        if self.radii is not None:
            checks.append(("radius above 0", (self.radii > 0) & np.isfinite(self.radii)))
        if self._ids is not None:
            checks.append(("id", np.isfinite(self._ids)))
        for what, sound in checks:
            if not sound.all():
                raise InputError(
                    f"{self.columns.where}: particle row {sound.argmin() + 1} has no {what}. Mend or remove that row."
                )
        if self._ids is not None and not np.diff(ordered := np.sort(self._ids)).all():
            raise InputError(
                f"{self.columns.where}: id {ordered[np.diff(ordered).argmin()]:.0f} stands twice. If the file holds "
                "several frames, say which column is the frame."
            )
