"""Matching each frame of contacts with the particles of the same step."""

import math
from collections.abc import Iterator

import numpy as np

from core.contacts.reading.formats.blocks import Block

# Times are written with six digits in one file and ten in another.
SAME_TIME = 6e-6
# Of the longest edge. Cells that differ by more are of different moments, though the step repeats.
SAME_CELL = 1e-3


def paired(contacts: Iterator[Block], particles: Iterator[Block]) -> Iterator[tuple[Block, Block | None]]:
    """The two may be saved at different intervals, repeat a step, or start counting again."""
    upcoming = _in_rounds(particles)
    waiting, last = next(upcoming, None), None
    for round_, block in _in_rounds(contacts):
        while waiting and not same_moment(block, waiting[1]) and (waiting[0], waiting[1].step) < (round_, block.step):
            waiting = next(upcoming, None)
        if waiting and same_moment(block, waiting[1]):
            last, waiting = waiting[1], next(upcoming, None)
        yield block, last if last and same_moment(block, last) else None


def _in_rounds(blocks: Iterator[Block]) -> Iterator[tuple[int, Block]]:
    """A new round starts whenever the step goes back."""
    round_, previous = 0, -math.inf
    for block in blocks:
        round_, previous = round_ + (block.step < previous), block.step
        yield round_, block


def same_moment(one: Block, other: Block) -> bool:
    tolerance = 0 if one.step.is_integer() and other.step.is_integer() else SAME_TIME
    if not math.isclose(one.step, other.step, rel_tol=tolerance):
        return False
    if one.cell is None or other.cell is None or one.cell is other.cell:
        return True
    # A 2D Mercury file has no z.
    sizes, other_sizes = one.cell.edges[:2, :2], other.cell.edges[:2, :2]
    return bool(np.abs(sizes - other_sizes).max() <= SAME_CELL * np.abs(sizes).max())
