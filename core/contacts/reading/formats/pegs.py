"""The text files of PeGS, the photoelastic grain solver. They have no header, so their names and shapes tell them.

Lengths are pixels, with y running down the photograph, and forces are newtons. Each contact is listed from both of its
discs, and a wall has the id -1. A positive tangential force turns its disc from x towards y (`StressEngine.m`).
"""

import glob
import re
from collections.abc import Iterator
from pathlib import Path

from core.contacts.reading.formats.blocks import Block, Log, number_in_name, split
from core.contacts.reading.formats.text import chunks, head, parse_rows, whole_rows
from core.contacts.reading.meanings import Kind

CONTACTS = ("frame", "id1", "id2", "ft_ccw", "fn")
TRACKED, UNTRACKED = ("frame", "id", "x", "y", "radius", "edge"), ("x", "y", "radius", "edge")
NUMBER, EDGE = r"[-+.\deE]+", "-?[012]"
LAYOUTS = {
    CONTACTS: (r"adjacency(_list)?[^a-z]*\.txt", rf"\d+,\d+,-?\d+(,{NUMBER}){{2}}"),
    TRACKED: (r"particle_positions[^a-z]*\.txt", rf"\d+,\d+(,{NUMBER}){{3}},{EDGE}"),
    UNTRACKED: (r"centers\.txt", rf"({NUMBER},){{3}}{EDGE}"),
}
WHOLE_RUN = {"_Adjacency.txt": "Adjacency_list.txt", "_centers.txt": "particle_positions.txt"}


def kind_of(path: Path, start: bytes) -> Kind | None:
    names = _layout(path, start)
    return None if not names else "contacts" if names is CONTACTS else "particles"


def names_if_resaved(path: Path, first_row: list[float]) -> tuple[str, ...]:
    """For a table with no header, as a spreadsheet saves it with other separators. Empty if it is not PeGS's."""
    return _layout(path, ",".join(f"{value:.15g}" for value in first_row).encode())


def is_repeated(path: Path, files: set[Path]) -> bool:
    """PeGS writes each frame into a subfolder, and all of them again into one file above."""
    return any(path.name.endswith(end) and path.parent.parent / whole in files for end, whole in WHOLE_RUN.items())


def blocks(path: Path, log: Log) -> Iterator[Block]:
    names, text = _layout(path, head(path)), b"".join(chunks(path, log)).replace(b",", b" ").strip() + b"\n"
    text = re.sub(rb"\n\s*\n", b"\n", text)
    columns = parse_rows(text, whole_rows(text, len(names)), len(names), path.name)
    block = Block(_frame_of(path) if names is UNTRACKED else 0.0, names, columns.shape[1], lambda: columns)
    yield from [block] if names is UNTRACKED else split(block, 0)


def _layout(path: Path, start: bytes) -> tuple[str, ...]:
    for names, (file_name, row) in LAYOUTS.items():
        if re.search(file_name, path.name.lower()) and re.match(rf"\s*{row}\s*$".encode(), start, re.MULTILINE):
            return names
    return ()


def _frame_of(centres: Path) -> float:
    """The contacts of the same photograph state it. It need not be the number in the name."""
    pattern = f"*/{glob.escape(centres.name.removesuffix('centers.txt'))}Adjacency.txt"
    stated = (head(path) for path in centres.parent.parent.glob(pattern) if _layout(path, head(path)))
    return next((float(start.partition(b",")[0]) for start in stated), number_in_name(centres))
