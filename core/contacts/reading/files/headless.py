"""When `dump local` writes one file a processor, only the first has a header. The others are bare rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from core.contacts.reading.files.numbering import name_with, numbers_in
from core.contacts.reading.files.processors import LACKING, missing_piece, stacked
from core.contacts.reading.formats.blocks import Block, Log
from core.contacts.reading.formats.detection import LAMMPS, solver_formats
from core.contacts.reading.formats.text import chunks, head, parse_rows, whole_rows
from core.errors import InputError

BARE_ROWS = re.compile(rb"\s*([-+.\d]|\Z)")
# So many numbers in a row must be absent before the search for further pieces ends.
LOOKED_PAST = 3


def first_piece(path: Path) -> Path:
    """The file with this one's header, or else itself."""
    for place, number in enumerate(numbers_in(path)):
        first = path.with_name(name_with(path, place, "0"))
        if number and _is_bare(path) and first.is_file() and solver_formats(first) == [LAMMPS["contacts"]]:
            return first
    return path


def all_pieces(first: Path) -> tuple[Path, ...]:
    for place in (place for place, number in enumerate(numbers_in(first)) if number == 0):
        found, number = {0: first}, 0
        while (number := number + 1) <= max(found) + LOOKED_PAST:
            if _is_bare(other := first.with_name(name_with(first, place, str(number)))):
                found[number] = other
        if any(head(found[number]) for number in found if number) and max(found) >= len(found):
            raise missing_piece(first, found[max(found)], set(found))
        if len(found) > 1:
            return tuple(found.values())
    return (first,)


def stitched(frames: Sequence[tuple[Path, ...]], log: Log) -> Iterator[Block]:
    """Of each frame's pieces."""
    processors = max(map(len, frames))
    for first, *others in frames:
        blocks = LAMMPS["contacts"].blocks(first, log)
        block = next(blocks, None)
        if next(blocks, None):
            raise InputError(
                f"{first.name} holds one processor's contacts only, and the other processors' files do not mark their "
                "steps. Write the dump again without % in its name, or with both % and *."
            )
        texts = [b"".join(chunks(path, log)) for path in others]
        if block is None or 1 + len(others) < processors or any(text and text[-1:] != b"\n" for text in texts):
            log.note(LACKING)
        else:
            yield stacked(block, _bare_block(block, b"".join(texts), f"A piece of {first.name}"))


def _bare_block(header: Block, text: bytes, where: str) -> Block:
    rows = whole_rows(text, len(header.names))
    return replace(header, rows=rows, parse=lambda: parse_rows(text, rows, len(header.names), where))


def _is_bare(path: Path) -> bool:
    return path.is_file() and bool(BARE_ROWS.match(head(path))) and not solver_formats(path)
