"""Strains from a history table beside the dumps."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from core.arrays import Floats
from core.contacts.reading.spellings import plain
from core.contacts.run import Run
from core.errors import InputError
from core.tables.reading.files import read_table

STEP_NAMES = ("step", "timestep", "cycle", "iter", "iteration", "frame", "scan")
TIME_NAMES = ("time", "t")
STRAIN_NAMES = ("axialstrain", "strain", "shearstrain", "ea", "epsa", "eps", "gamma")
UNMATCHED = "do not match the frames, so its strains are not used."


def strain_column(names: tuple[str, ...]) -> int | None:
    words = [plain(name) for name in names]
    others = [word for word in words if "strain" in word and "vol" not in word and "rate" not in word]
    return next((words.index(word) for word in (*STRAIN_NAMES, *others) if word in words), None)


@dataclass(frozen=True, eq=False)
class History:
    label: str
    strains: Floats
    clocks: tuple[Floats, ...]
    """The table's steps, and its times."""

    def strains_at(self, steps: Floats) -> Floats | None:
        """By step or time where the table has them, and otherwise a row a frame. None if neither fits."""
        for clock in self.clocks:
            if np.array_equal(clock, steps):
                return self.strains
        strains = max((self._along(clock, steps) for clock in self.clocks), key=_known, default=None)
        if strains is None and len(self.strains) == len(steps):
            return self.strains
        return strains if strains is not None and _known(strains) else None

    def _along(self, clock: Floats, steps: Floats) -> Floats:
        # Where the count started again, the last stage is the test itself.
        start = np.flatnonzero(np.diff(clock, prepend=np.inf) < 0)[-1]
        return np.interp(steps, clock[start:], self.strains[start:], left=np.nan, right=np.nan)


def read_history(path: Path) -> History:
    table = read_table(path)
    names = tuple(column.name for column in table.columns)
    if (position := strain_column(names)) is None:
        raise InputError(f"{path.name} has no column of strains. Name one 'strain' or 'axial strain'.")
    strain = table.columns[position]
    clocks = [
        column.numbers for word in STEP_NAMES + TIME_NAMES for column in table.columns if plain(column.name) == word
    ]
    rows = np.isfinite([strain.numbers, *clocks]).all(axis=0)
    strains = strain.numbers[rows] / (100 if strain.unit == "%" or "%" in strain.header else 1)
    return History(path.name, strains.round(12) + 0, tuple(clock[rows] for clock in clocks if rows.any()))


def with_history(run: Run, path: Path) -> Run:
    """For a run that has been read already."""
    assert run.measures is not None
    if (strains := read_history(path).strains_at(run.measures.step)) is None:
        raise InputError(
            f"The rows of {path.name} do not match the frames of {run.name}. Give it a 'step' or 'time' column with "
            f"the run's own values, or a row for each of its {len(run.measures):,} frames."
        )
    return replace(run.with_strains(strains), notes=tuple(note for note in run.notes if not note.endswith(UNMATCHED)))


def _known(strains: Floats) -> int:
    return int(np.isfinite(strains).sum())
