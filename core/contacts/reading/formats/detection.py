"""Telling a file's format from its first bytes. Extensions mean nothing to the solvers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from core.contacts.reading.blocks import Block, Log
from core.contacts.reading.formats import edem, lammps, mercury, table, vtk, yade
from core.contacts.reading.meanings import Kind
from core.contacts.reading.text import head


@dataclass(frozen=True)
class Format:
    solver: str
    blocks: Callable[[Path, Log], Iterator[Block]]
    kind: Kind | None = None
    """None where only the columns can tell."""
    states_steps: bool = True


LAMMPS = {kind: Format("LAMMPS or LIGGGHTS", lammps.blocks, kind) for kind in ("contacts", "particles")}
FSTAT = Format("MercuryDPM", mercury.fstat_blocks, "contacts")
MERCURY_DATA = Format("MercuryDPM", mercury.data_blocks, "particles")
EDEM = [Format("EDEM", partial(edem.blocks, kind), kind) for kind in ("contacts", "particles")]
VTK = Format("VTK", vtk.blocks, states_steps=False)
YADE = Format("YADE", yade.blocks, "particles", states_steps=False)
TABLE = Format("Table", table.blocks, states_steps=False)


def solver_formats(path: Path) -> list[Format]:
    """Empty for a table, and for anything that is no dump."""
    start = head(path)
    if kind := lammps.kind_of(start):
        return [LAMMPS[kind]]
    if mercury.is_fstat(start):
        return [FSTAT]
    if mercury.is_data(path, start):
        return [MERCURY_DATA]
    marks = {edem.FIRST_LINE: EDEM, vtk.FIRST_LINE: [VTK], yade.FIRST_LINE: [YADE]}
    return next((formats for mark, formats in marks.items() if start.startswith(mark)), [])
