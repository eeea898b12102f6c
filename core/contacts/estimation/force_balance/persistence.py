"""How long contacts last. One that has just closed, or is about to open, bears little."""

from collections.abc import Sequence

import numpy as np

from core.arrays import Floats, Ints
from core.contacts.frames import Frame

OFFSETS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128)
# Frames that share fewer contacts than this number their particles differently, or are different samples.
LEAST_SHARED = 0.2


class ContactHistory:
    def __init__(self, frames: Sequence[Frame]) -> None:
        self._pairs = [pair_keys(frame) for frame in frames]
        self._sorted = [np.sort(pairs) for pairs in self._pairs]

    def persistence(self, index: int, stride: int = 1) -> Floats:
        """(2, contacts): how each contact ranks, from 0 to 1, for being there in earlier and in later frames.

        Ranks mean the same however far apart the frames are, and are all 0.5 where there is nothing to compare with.
        A `stride` looks at fewer frames, as if the run had been scanned less often.
        """
        return np.array([_ranks(self._sightings(index, sign * stride)) for sign in (-1, 1)])

    def _sightings(self, index: int, stride: int) -> Ints:
        order = np.argsort(self._pairs[index])
        pairs = self._sorted[index]
        sightings = np.zeros(len(pairs), int)
        for other in (index + offset * stride for offset in OFFSETS):
            if 0 <= other < len(self._pairs) and len(known := self._sorted[other]):
                there = known.take(np.searchsorted(known, pairs), mode="clip") == pairs
                if there.sum() >= LEAST_SHARED * len(pairs):
                    sightings[order] += there
        return sightings


def pair_keys(frame: Frame) -> Ints:
    """For each contact between particles, a number that it has in every frame."""
    contacts = frame.contacts.between_particles()
    if not len(contacts) or frame.particles is None:
        return np.zeros(len(contacts), np.int64)
    ids = np.arange(len(frame.particles)) if frame.particles.ids is None else frame.particles.ids
    first, second = ids[contacts.first].astype(np.int64), ids[contacts.second].astype(np.int64)
    return (np.minimum(first, second) << 32) + np.maximum(first, second)


def _ranks(scores: Ints) -> Floats:
    ties = np.bincount(scores)
    return (np.cumsum(ties) - ties / 2)[scores] / len(scores)
