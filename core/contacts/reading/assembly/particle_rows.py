"""A particle file's rows, checked, and looked up by id."""

import math
from functools import cached_property

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.contacts.frames import WALL, Cell, Particles, finite_rows, gather
from core.contacts.reading.assembly.columns import Columns
from core.contacts.reading.meanings import SIZES
from core.errors import InputError

# Ids up to this many times the number of particles are looked up in a table, and sparser ones by searching.
DENSE_IDS = 20


class ParticleRows:
    def __init__(self, columns: Columns, cell: Cell | None, radius_scale: float = 1.0) -> None:
        self.columns = columns
        centres, scaled = columns.vector("{}"), columns.vector("{}s")
        if centres is None and scaled is not None and cell is not None:
            centres = cell.origin + scaled @ cell.edges
        if centres is None:
            raise InputError(f"{columns.label} has no columns for the particles' centres. Say which they are.")
        self.centres = centres
        self.radii = _radii(columns)
        if self.radii is not None and radius_scale != 1:
            self.radii = self.radii * radius_scale
        self._ids = columns.scalar("id")
        self._check()

    def particles(self) -> Particles:
        columns = self.columns
        ids: Ints | None = None
        if self._ids is not None:
            ids = self._ids.astype(np.int64) if self._table is None else self._ids.astype(np.int32)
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
            # The table's two ends catch the ids below and above its range, and NaN, which casts to any extreme.
            with np.errstate(invalid="ignore"):
                return self._table.take((ids + 1).astype(np.intp), mode="clip")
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
        known = self._known
        if not len(known) or known.min() < 0 or (largest := int(known.max())) > DENSE_IDS * len(known):
            return None
        table = np.full(largest + 3, WALL)
        table[1:][known.astype(np.intp)] = np.arange(len(known))
        return table

    def _check(self) -> None:
        for what, values in (("centre", self.centres), ("radius", self.radii), ("id", self._ids)):
            if values is not None and not math.isfinite(values.sum()):
                self._refuse(finite_rows(values), what)
        if self.radii is not None and self.radii.min(initial=1) <= 0:
            self._refuse(self.radii > 0, "radius above 0")
        distinct = len(np.unique(self._known)) if self._table is None else np.count_nonzero(self._table != WALL)
        if distinct < len(self._known):
            ordered = np.sort(self._known)
            raise InputError(
                f"{self.columns.where}: id {ordered[np.diff(ordered).argmin()]:.0f} stands twice. If the file holds "
                "several frames, say which column is the frame."
            )

    def _refuse(self, sound: Bools, what: str) -> None:
        raise InputError(
            f"{self.columns.where}: particle row {sound.argmin() + 1} has no {what}. Mend or remove that row."
        )


def _radii(columns: Columns) -> Floats | None:
    radii, diameters, volumes, areas = map(columns.scalar, SIZES)
    if radii is not None:
        return radii
    if diameters is not None:
        return diameters / 2
    if volumes is not None:
        return np.cbrt(volumes * (3 / (4 * np.pi)))
    return None if areas is None else np.sqrt(areas.clip(0) / np.pi)
