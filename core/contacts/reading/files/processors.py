"""Dumps that LAMMPS and LIGGGHTS split into one file a processor, when the dump command's file name has a `%`.

Such files are named like separate runs, `a.0.dump` and `a.1.dump`, so only what they hold tells the two apart.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from core.arrays import Floats
from core.contacts.reading.files.pairing import paired, same_moment
from core.contacts.reading.formats.blocks import Block, Log
from core.errors import InputError

PROBED_FRAMES = 50
# Fewer ids in common than this can be chance.
TELLING = 10
MOST_CONTACTS_EACH = 30
LACKING = "Frames that some processor's file lacks are left out."


def are_pieces(streams: Sequence[Iterator[Block]]) -> bool | None:
    """Pieces have the same steps and cell, but hold different particles. None if the files cannot show which."""
    for blocks in itertools.islice(zip(*streams, strict=False), PROBED_FRAMES):
        if not all(same_moment(blocks[0], block) for block in blocks):
            return False
        one, other = (_ids(block) for block in sorted(blocks, key=lambda block: block.rows)[-2:])
        if not (len(one) and len(other)):
            continue
        common = len(np.intersect1d(one, other))
        by_chance = len(one) * len(other) / max(one[-1], other[-1])
        if "id" in blocks[0].names:
            return not common
        if by_chance >= TELLING or common == min(len(one), len(other)):
            return bool(common < by_chance / 2)
    return None


def joined(streams: Sequence[Iterator[Block]], log: Log) -> Iterator[Block]:
    """The frames that every piece has."""
    if len(streams) == 1:
        yield from streams[0]
        return
    half = len(streams) // 2
    for one, other in paired(joined(streams[:half], log), joined(streams[half:], log)):
        if other is None:
            log.note(LACKING)
        else:
            yield stacked(one, other)


def stacked(one: Block, other: Block) -> Block:
    if not (one.rows and other.rows):
        return one if one.rows else other
    return replace(one, rows=one.rows + other.rows, parse=lambda: np.hstack([one.parse(), other.parse()]))


def missing_piece(first: Path, last: Path, numbers: set[int]) -> InputError:
    return InputError(
        f"{first.name} to {last.name} hold different parts of one sample, as when each processor writes a file, but "
        f"number {min(set(range(max(numbers))) - numbers)} is missing. Add it, or write the dump again as one file."
    )


def _ids(block: Block) -> Floats:
    """Sorted. A contact file's are in its first column of whole numbers that is no row number, type or flag."""
    if "id" in block.names:
        return np.unique(block.columns[block.names.index("id")])
    for values in block.columns if block.rows else ():
        if np.all(values == np.rint(values)) and not np.all(np.diff(values) == 1):
            distinct = np.unique(values)
            if distinct[0] > 0 and len(distinct) > max(TELLING, block.rows / MOST_CONTACTS_EACH):
                return distinct
    return np.empty(0)
