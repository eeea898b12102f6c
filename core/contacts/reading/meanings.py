"""What a column can mean. The keys are what the command line takes and what a study stores."""

import functools
import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Kind = Literal["contacts", "particles"]
AXES = "xyz"
IGNORED = "-"
YOUR_CHOICE = "your choice"


def _vector(pattern: str, label: str) -> dict[str, str]:
    return {pattern.format(axis): f"{label}, {axis}" for axis in AXES}


FRAME = {IGNORED: "Not used", "frame": "Frame, step or time"}
MEANINGS: dict[Kind, dict[str, str]] = {
    "particles": {
        **FRAME,
        "id": "Particle id",
        **_vector("{}", "Centre"),
        "radius": "Radius",
        "diameter": "Diameter",
        "volume": "Volume of the sphere",
        "area": "Area of the disc",
        **_vector("v{}", "Velocity"),
        **_vector("w{}", "Spin"),
        **_vector("{}s", "Centre as a fraction of the cell"),
    },
    "contacts": {
        **FRAME,
        "id1": "Id of particle 1",
        "id2": "Id of particle 2",
        "fn": "Normal force, compression positive",
        "tension": "Normal force, tension positive",
        **_vector("f{}", "Total force"),
        **_vector("fn{}", "Normal force"),
        **_vector("ft{}", "Tangential force"),
        "ft": "Size of the tangential force",
        "ft_ccw": "Tangential force, turning x towards y",
        "ft_cw": "Tangential force, turning y towards x",
        **_vector("{}1", "Centre of particle 1"),
        **_vector("{}2", "Centre of particle 2"),
        **_vector("n{}", "Contact normal"),
        **_vector("t{}", "Direction of the tangential force"),
        **_vector("d{}", "Centre 1 minus centre 2"),
        **_vector("p{}", "Contact point"),
        **_vector("a{}", "From centre 1 to the contact"),
        **_vector("b{}", "From centre 2 to the contact"),
        "distance": "Distance between centres",
        "overlap": "Overlap",
        "r1": "Radius of particle 1",
        "r2": "Radius of particle 2",
        "fn/distance": "Normal force over distance",
        "wall": "Id of a wall",
    },
}
FORCE_VECTORS = ("f{}", "fn{}", "ft{}")
SIZES = ("radius", "diameter", "volume", "area")
SENSES = {"ft_ccw": 1, "ft_cw": -1}
NORMAL_SCALARS = ("fn", "tension", "fn/distance")


def components(pattern: str, axes: Iterable[str] = AXES) -> list[str]:
    return [pattern.format(axis) for axis in axes]


@functools.lru_cache(maxsize=256)
def _positions(meanings: tuple[str, ...], pattern: str, axes: str) -> tuple[int, ...]:
    wanted = components(pattern, axes)
    return tuple(map(meanings.index, wanted)) if set(wanted) <= set(meanings) else ()


@dataclass(frozen=True)
class Reading:
    """How a file's columns are understood."""

    kind: Kind
    names: tuple[str, ...]
    meanings: tuple[str, ...]
    basis: str
    """What it rests on, to follow "from": the column names, the numbers, a deck."""
    doubts: tuple[str, ...] = ()
    """Questions for the user. The files are not read until there are none."""
    on_second: bool = False
    """The force vectors act on particle 2."""
    branch_reversed_at: int = 0
    """In older LAMMPS the sign of `dx dy dz` follows the ids. It is reversed where id 1 minus id 2 has this sign."""
    first_id: int = 0
    """What the contacts call the first row of a particle file that has no ids."""

    def has(self, *meanings: str) -> bool:
        return all(meaning in self.meanings for meaning in meanings)

    def axes_of(self, pattern: str) -> str:
        return "".join(axis for axis in AXES if pattern.format(axis) in self.meanings)

    def has_vector(self, pattern: str, axes: str) -> bool:
        return bool(self.positions(pattern, axes))

    def positions(self, pattern: str, axes: str) -> tuple[int, ...]:
        """Of a vector's columns. Empty unless it has them all."""
        return _positions(self.meanings, pattern, axes)

    def has_forces(self, axes: str) -> bool:
        scalar = any(map(self.has, NORMAL_SCALARS))
        return scalar or self.has_vector("f{}", axes) or self.has_vector("fn{}", axes)

    @property
    def has_sizes(self) -> bool:
        return any(map(self.has, SIZES))

    @property
    def used(self) -> list[tuple[str, str]]:
        """Each column in use, with its meaning in words."""
        pairs = zip(self.names, self.meanings, strict=True)
        return [(name, MEANINGS[self.kind][meaning]) for name, meaning in pairs if meaning != IGNORED]

    @property
    def summary(self) -> str:
        """The columns of a vector are named together."""
        groups = itertools.groupby(self.used, lambda column: re.sub(", [xyz]$", "", column[1]))
        return "; ".join(f"{', '.join(name for name, _ in columns)} = {label.lower()}" for label, columns in groups)
