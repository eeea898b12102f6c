"""Packing fraction from counted spheres, and the spheres that fill a vessel. Lengths are in mm and volumes in cm³."""

import math
from dataclasses import dataclass
from typing import Literal

from core.errors import InputError
from core.numbers import significant

CUBIC_MM_PER_CUBIC_CM = 1000
CUBIC_CM_PER_CUBIC_M = 1e6


@dataclass(frozen=True)
class SizeClass:
    """NaN stands for a value that has not been entered."""

    diameter: float = math.nan
    amount: float = math.nan

    @property
    def sphere_volume(self) -> float:
        return math.pi / 6 * self.diameter**3 / CUBIC_MM_PER_CUBIC_CM


@dataclass(frozen=True)
class Bed:
    classes: tuple[SizeClass, ...] = ()
    """Each amount is a number of particles."""
    volume: float | None = None


@dataclass(frozen=True)
class Vessel:
    shape: Literal["cylinder", "box", "volume"] = "cylinder"
    width: float | None = None
    """Of a cylinder, its diameter."""
    length: float | None = None
    level: float | None = None
    volume: float | None = None
    """For any other shape: the volume up to the level."""
    density: float | None = None
    """Of the particles' material, in kg/m³."""
    classes: tuple[SizeClass, ...] = ()
    """Each amount is a share, in any unit. With none, the size is taken from the model's inputs if it is one."""
    shares: Literal["mass", "number"] = "mass"


@dataclass(frozen=True)
class Filling:
    particles: float
    per_class: tuple[float, ...]
    mass: float | None
    """In kg. None without a density."""


def particle_volume(classes: tuple[SizeClass, ...]) -> float:
    """Eq. 4 of the regression benchmark paper."""
    _check(classes, "number of particles")
    return math.fsum(size.amount * size.sphere_volume for size in classes)


def packing_fraction(bed: Bed) -> float:
    """Eq. 5 of the regression benchmark paper."""
    solid, total = particle_volume(bed.classes), _positive(bed.volume, "volume that the particles occupy")
    if solid > total:
        raise InputError(
            f"The particles alone take up {significant(solid)} cm³, more than the {significant(total)} cm³ that hold "
            "them. Check that the sizes are diameters in mm and that the volume is in cm³."
        )
    return solid / total


def filled_volume(vessel: Vessel) -> float:
    match vessel.shape:
        case "volume":
            return _positive(vessel.volume, "volume to fill")
        case "cylinder":
            floor = math.pi / 4 * _positive(vessel.width, "vessel's diameter") ** 2
        case "box":
            floor = _positive(vessel.width, "vessel's width") * _positive(vessel.length, "vessel's length")
    return floor * _positive(vessel.level, "fill level") / CUBIC_MM_PER_CUBIC_CM


def fill(vessel: Vessel, fraction: float) -> Filling:
    """What fills the vessel at this packing fraction."""
    solid = fraction * filled_volume(vessel)
    _check(vessel.classes, "share")
    volumes = [size.amount * (size.sphere_volume if vessel.shares == "number" else 1) for size in vessel.classes]
    counts = tuple(
        solid * volume / sum(volumes) / size.sphere_volume for size, volume in zip(vessel.classes, volumes, strict=True)
    )
    if vessel.density is None:
        return Filling(sum(counts), counts, None)
    return Filling(sum(counts), counts, solid / CUBIC_CM_PER_CUBIC_M * _positive(vessel.density, "particle density"))


def _check(classes: tuple[SizeClass, ...], amount: str) -> None:
    for number, size in enumerate(classes, 1):
        _positive(size.diameter, f"diameter of size class {number}")
        if size.amount != 0:
            _positive(size.amount, f"{amount} of size class {number}")
    if not any(size.amount for size in classes):
        raise InputError(f"Enter the diameter and the {amount} of at least one size class.")


def _positive(value: float | None, what: str) -> float:
    if value is None or math.isnan(value):
        raise InputError(f"Enter the {what}.")
    if not 1e-30 < value < 1e30:
        raise InputError(f"The {what} cannot be {value:g}. Enter a realistic number above 0.")
    return value
