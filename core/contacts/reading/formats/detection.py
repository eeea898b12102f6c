"""Telling a file's format from its first bytes. Extensions mean nothing to the solvers."""

import html
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from core.contacts.reading.formats import edem, lammps, mercury, pegs, table, vtk, vtk_xml, yade
from core.contacts.reading.formats.blocks import Block, Log
from core.contacts.reading.formats.text import HEAD_BYTES, head
from core.contacts.reading.meanings import IGNORED, Kind
from core.contacts.reading.spellings import kind_by_name, meanings_by_name
from core.errors import InputError

SIGNS_OF_CONTACTS = ({"id1", "id2"}, {"nx", "ny"}, {"fn", "px", "py"})
SIGNS_OF_PARTICLES = ({"radius"}, {"z", "diameter"}, {"z", "volume"}, {"id", "diameter"}, {"id", "area"})
# Of the columns. Tables of runs have an x, a y and an area too, but among many others.
MOSTLY = 0.5
IMAGEJ_STARTS = (" ,", " \t")
MOST_PREAMBLE_LINES = 10
BINARY_DUMP = re.compile(rb".\xff{7}DUMP(ATOM|CUSTOM)", re.DOTALL)
BINARY_VTK = re.compile(rb"# vtk DataFile.*\n.*\n\s*BINARY", re.IGNORECASE)
ZSTANDARD = b"\x28\xb5\x2f\xfd"


@dataclass(frozen=True)
class Format:
    solver: str
    blocks: Callable[[Path, Log], Iterator[Block]]
    kind: Kind | None = None
    """None where only the columns can tell."""
    states_steps: bool = True
    is_measured: bool = False

    @property
    def is_simulated(self) -> bool:
        """Tables and VTK files may hold measurements."""
        return self.kind is not None and not self.is_measured


LAMMPS = {kind: Format("LAMMPS or LIGGGHTS", lammps.blocks, kind) for kind in ("contacts", "particles")}
FSTAT = Format("MercuryDPM", mercury.fstat_blocks, "contacts")
MERCURY_DATA = Format("MercuryDPM", mercury.data_blocks, "particles")
EDEM = [Format("EDEM", partial(edem.blocks, kind), kind) for kind in ("contacts", "particles")]
PEGS = {kind: Format("PeGS", pegs.blocks, kind, is_measured=True) for kind in ("contacts", "particles")}
VTK = Format("VTK", vtk.blocks, states_steps=False)
XML_VTK = Format("VTK", vtk_xml.blocks, states_steps=False)
YADE = Format("YADE", yade.blocks, "particles", states_steps=False)
TABLE = Format("Table", table.blocks, states_steps=False)


def solver_formats(path: Path) -> list[Format]:
    """Empty for a table, and for anything that is no dump."""
    start = head(path)
    if kind := lammps.kind_of(start):
        return [LAMMPS[kind]]
    if kind := pegs.kind_of(path, start):
        return [PEGS[kind]]
    if mercury.is_fstat(start):
        return [FSTAT]
    if mercury.is_data(path, start):
        return [MERCURY_DATA]
    if BINARY_VTK.match(start) or vtk_xml.INDEX_OF_PIECES.search(start):
        return []
    if vtk_xml.START.match(start):
        return [XML_VTK]
    marks = {edem.FIRST_LINE: EDEM, vtk.FIRST_LINE: [VTK], yade.FIRST_LINE: [YADE]}
    return next((formats for mark, formats in marks.items() if start.startswith(mark)), [])


def refusal(path: Path) -> str:
    """For a solver's file in a form that is not read: the cause and the remedy."""
    start = head(path)
    # Binary dumps from before 2020, and those of LIGGGHTS, start with no mark.
    if BINARY_DUMP.match(start) or (path.suffix.lower() in (".bin", ".lammpsbin") and b"\0" in start):
        return (
            f"{path.name} is a binary dump, and Grainfit reads text dumps. Convert it with binary2txt from the tools "
            "of LAMMPS, or write the dump again under a name that does not end in .bin."
        )
    if BINARY_VTK.match(start) or vtk_xml.INDEX_OF_PIECES.search(start):
        form = "a binary VTK file of the legacy kind" if BINARY_VTK.match(start) else "a VTK file in several pieces"
        return (
            f"{path.name} is {form}, which Grainfit does not read. Open it in ParaView and save its data as one "
            ".vtp or .vtu file, or have the solver write a text dump."
        )
    if start.startswith(ZSTANDARD):
        return f"{path.name} is packed with Zstandard. Unpack it, or write the dump as plain text or gzip."
    return ""


def is_dump(path: Path) -> bool:
    """True for a solver's file, and for a table that plainly lists contacts or sized particles. It reads little."""
    try:
        return bool(solver_formats(path) or refusal(path)) or any(map(_heads_a_sample, _first_lines(path)))
    except (OSError, InputError, KeyError, zipfile.BadZipFile):
        return False


def _first_lines(path: Path) -> list[str]:
    if (start := head(path)).startswith(b"PK"):
        # A workbook keeps its words apart from its numbers, so they can be had without reading a sheet.
        with zipfile.ZipFile(path) as book, book.open("xl/sharedStrings.xml") as words:
            found = re.findall(r"<t(?: [^>]*)?>([^<]*)", words.read(HEAD_BYTES).decode(errors="replace"))
        return ["\t".join(map(html.unescape, found))]
    # The names that count are ASCII, to which UTF-16 adds only zeros.
    return start.replace(b"\0", b"").decode("ascii", errors="ignore").splitlines()[:MOST_PREAMBLE_LINES]


def _heads_a_sample(line: str) -> bool:
    header = re.sub(r"[\[(].*?[\])]", "", line.replace('"', "")).lstrip("# ")
    names = re.split(r"\s*[,;\t]\s*", header.strip()) if re.search(r"[,;\t]", header) else header.split()
    # Ordinary tables of runs have columns called x1, x2, y1 and y2 too, so those prove nothing.
    if kind_by_name(names) != "particles":
        return any(signs <= set(meanings_by_name("contacts", names)) for signs in SIGNS_OF_CONTACTS)
    meanings = set(meanings_by_name("particles", names)) - {IGNORED}
    is_plain = len(meanings) > MOSTLY * len(names) or line.startswith(IMAGEJ_STARTS)
    signs = (*SIGNS_OF_PARTICLES, {"diameter"}, {"area"}) if is_plain else SIGNS_OF_PARTICLES
    return any({"x", "y", *each} <= meanings for each in signs)
