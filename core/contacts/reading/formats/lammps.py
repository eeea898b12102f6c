"""Text dumps of LAMMPS and LIGGGHTS: `dump custom`, `dump atom` and `dump local`."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from core.contacts.frames import Cell
from core.contacts.reading.formats.blocks import Block, Log, check_size
from core.contacts.reading.formats.text import Scanner, parse_rows, whole_rows
from core.contacts.reading.meanings import Kind
from core.errors import InputError

FIRST_LINE = re.compile(rb"\s*ITEM: (TIMESTEP|UNITS|TIME)\b")
ITEMS = ("TIMESTEP", "UNITS", "NUMBER OF", "BOX BOUNDS")
ROWS = "rows"
# `dump_modify label` can call a local dump's rows anything, even ATOMS. Its columns all come from computes or fixes.
ATOM_COLUMNS = re.compile(rb"ITEM: ATOMS(?!\S)(?!( +(index|[cf]_\S+))+[ \r]*\n)")


def kind_of(head: bytes) -> Kind | None:
    if not FIRST_LINE.match(head):
        return None
    # Old versions call the count of a local dump "NUMBER OF ATOMS" too, so it is the rows' heading that tells.
    return "particles" if ATOM_COLUMNS.search(head) else "contacts"


def blocks(path: Path, log: Log) -> Iterator[Block]:
    header: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {}
    in_si_units = False
    for heading, body in _sections(Scanner(path, log)):
        item, words = _title(heading, header["NUMBER OF"][0] if "NUMBER OF" in header else ())
        if item != ROWS or not heading.endswith(b"\n"):
            header[item] = words, tuple(body.decode(errors="replace").split())
            in_si_units |= item == "UNITS" and header[item][1] == ("si",)
            continue
        try:
            step, rows = float(header["TIMESTEP"][1][0]), int(header["NUMBER OF"][1][0])
            cell = _cell(*header["BOX BOUNDS"]) if "BOX BOUNDS" in header else None
        except (KeyError, IndexError, ValueError):
            title = heading.decode(errors="replace").removeprefix("ITEM:").strip()
            raise InputError(
                f"{path.name} has a damaged frame header before '{title[:40]}'. Mend or remove that frame."
            ) from None
        states_periodic = cell is not None and bool(header["BOX BOUNDS"][0])
        header = {}
        check_size(path, rows)
        names = words or _numbered(body)
        if whole_rows(body, len(names)) < rows:
            # Not only the last: a restart that appends to the file leaves such a frame in the middle.
            log.cut_off(path)
            continue
        parse = partial(parse_rows, body, rows, len(names), f"Step {step:.0f} of {path.name}")
        yield Block(
            step=step,
            names=names,
            rows=rows,
            parse=parse,
            cell=cell,
            in_si_units=in_si_units,
            states_periodic=states_periodic,
        )
    if header:
        log.cut_off(path)


def _sections(scanner: Scanner) -> Iterator[tuple[bytes, bytes]]:
    """Each `ITEM:` line, and the text under it. Searching for one rare letter is far quicker than for the word."""
    scanner.until(b"I")
    heading = scanner.line()
    while heading:
        body = [scanner.until(b"I")]
        while not b"ITEM:".startswith((line := scanner.line())[:5]):
            body += [line, scanner.until(b"I")]
        yield heading, b"".join(body)
        heading = line


@lru_cache(maxsize=32)
def _title(heading: bytes, label: tuple[str, ...]) -> tuple[str, tuple[str, ...]]:
    """The item that a heading names, if it is a known one, and the words after it. Every frame has the same few."""
    title = " ".join(heading.decode(errors="replace").removeprefix("ITEM:").split())
    words = tuple(title.split())
    for name in filter(None, (label, ("ATOMS",), ("ENTRIES",))):
        if words[: len(name)] == name and not title.startswith("BOX BOUNDS"):
            return ROWS, words[len(name) :]
    item = next((item for item in ITEMS if title.startswith(item)), "")
    return item, tuple(title.removeprefix(item).split())


def _numbered(body: bytes) -> tuple[str, ...]:
    return tuple(f"column {number + 1}" for number in range(len(body.partition(b"\n")[0].split())))


@lru_cache(maxsize=4)
def _cell(flags: tuple[str, ...], words: tuple[str, ...]) -> Cell:
    """The contacts and the particles of a step share one."""
    numbers = np.array(words, float).reshape(3, -1)
    periodic = np.array([flag == "pp" for flag in flags[-3:] or ("ff",) * 3])
    if "abc" in flags:
        return Cell(numbers[:, 3], numbers[:, :3], periodic)
    low, high = numbers[:, 0], numbers[:, 1]
    if numbers.shape[1] == 2:
        return Cell(low, np.diag(high - low), periodic)
    xy, xz, yz = numbers[:, 2].tolist()
    # The bounds are those of the upright box round a tilted cell.
    low = low - (min(0, xy, xz, xy + xz), min(0, yz), 0)
    x, y, z = (high - (max(0, xy, xz, xy + xz), max(0, yz), 0) - low).tolist()
    return Cell(low, np.array([[x, 0, 0], [xy, y, 0], [xz, yz, z]]), periodic)
