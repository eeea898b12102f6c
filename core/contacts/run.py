"""A DEM simulation or a series of scans, as it was read."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from core.arrays import Floats
from core.contacts.frames import Frame
from core.contacts.measures import Measures
from core.contacts.reading.meanings import Reading


@dataclass(frozen=True)
class Origin:
    """One file, or one file a frame."""

    label: str
    sha256: str
    """Of the files' bytes, one file after another."""
    reading: Reading


@dataclass(frozen=True, eq=False)
class Run:
    name: str
    frames: tuple[Frame, ...]
    """All of them, or an even selection from a run that is too large to hold."""
    key: str = ""
    """A digest of what the frames were made from. Fingerprint this, not the run."""
    axes: str = "xy"
    """The names of the vectors' columns."""
    measures: Measures | None = None
    """Of every frame in the files, whether or not it was kept."""
    in_si_units: bool = False
    """False where the files do not say."""
    origins: tuple[Origin, ...] = ()
    notes: tuple[str, ...] = ()
    """What the reader left out, assumed or missed."""
    stride: int = 1
    """One in so many of the files' frames was kept, and the last."""
    estimated: Literal["", "N", "N/m", "over mean"] = ""
    """Set where the normal forces stand for estimated ones, to be shown or written out. Never stored."""

    @property
    def dimensions(self) -> int:
        return len(self.axes)

    @cached_property
    def fullest(self) -> Frame:
        """The frame that best shows what the files hold."""
        return max(
            self.frames,
            key=lambda frame: (
                frame.contacts.tangential_forces is not None and len(frame.contacts) > 0,
                len(frame.contacts),
            ),
        )

    @property
    def has_forces(self) -> bool:
        return any(frame.contacts.normal_forces is not None for frame in self.frames)

    @property
    def lists_contacts(self) -> bool:
        """They came from a file, and not from centres and radii."""
        return any(origin.reading.kind == "contacts" for origin in self.origins)

    @property
    def has_strain(self) -> bool:
        return any(not math.isnan(frame.strain) for frame in self.frames)

    @property
    def force_unit(self) -> str:
        """Empty where it is unknown, or where forces are relative."""
        if self.estimated:
            return "" if self.estimated == "over mean" else self.estimated
        return "N" if self.in_si_units else ""

    def with_estimate(self, forces: Sequence[Floats], unit: Literal["N", "N/m", "over mean"]) -> "Run":
        """With these sizes in place of its own forces: for each frame, one for each contact between particles."""
        frames = []
        for frame, sizes in zip(self.frames, forces, strict=True):
            pairs = frame.contacts.between_particles()
            bare = replace(pairs, tangential_forces=None, tangential_sizes=None, xy_forces=None)
            frames.append(replace(frame, contacts=replace(bare, normal_forces=np.asarray(sizes, np.float32))))
        return replace(
            self,
            name=f"{self.name} (estimated)",
            frames=tuple(frames),
            key=f"{self.key} estimated",
            estimated=unit,
        )

    def with_strains(self, strains: Floats) -> "Run":
        """A fraction for every frame in the files. They only label the frames, so the key stays."""
        assert self.measures is not None
        kept = [*strains[: -1 : self.stride].tolist(), float(strains[-1])]
        frames = tuple(replace(frame, strain=strain) for frame, strain in zip(self.frames, kept, strict=True))
        return replace(self, frames=frames, measures=replace(self.measures, strain=strains))

    def frame_like(self, other: "Run", index: int) -> int:
        """The frame at the strain of another run's frame or, without strains, as far through the run."""
        if other.key == self.key:
            return index
        misses = np.abs(np.array([frame.strain for frame in self.frames]) - other.frames[index].strain)
        if np.isfinite(misses).any():
            return int(np.nanargmin(misses))
        return round((len(self.frames) - 1) * (index / (len(other.frames) - 1) if len(other.frames) > 1 else 1))
