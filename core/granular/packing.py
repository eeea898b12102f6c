"""Packing fraction from counted spheres, and the spheres that fill a vessel. Lengths are in mm and volumes in cm³."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from core.errors import InputError
from core.granular.walls import Space, drum_share, is_single_file, solid_held
from core.numbers import significant

CUBIC_MM_PER_CUBIC_CM = 1000
CUBIC_CM_PER_CUBIC_M = 1e6
WALL_DOUBT = 0.5
"""Walls cost up to this share more or less than the law says: smooth beads line up along them, and sticky ones hang."""
VESSEL_DOUBT = 0.25
"""The part of that doubt that differs between two vessels of one powder, and so stays when the runs had walls too."""
SLENDER_WALLS = 1.5
"""A cylinder ten times as tall as wide has this many times the surface of a squat one of the same volume."""
SAME_SOLID = 1e-3
"""If no packing away from walls gives the runs' solid to within this share, their cylinder cannot tell it."""
SMALLEST, LARGEST = 1e-30, 1e30
"""Far beyond any real size, and near enough to 1 that cubes and their ratios do not overflow."""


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
    shape: Literal["cylinder", "box", "drum", "volume"] = "cylinder"
    width: float | None = None
    """Of a cylinder or a drum, its diameter."""
    length: float | None = None
    level: float | None = None
    volume: float | None = None
    """For any other shape: the volume up to the level."""
    density: float | None = None
    """Of the particles' material, in kg/m³."""
    classes: tuple[SizeClass, ...] = ()
    """Each amount is a share, in any unit. With none, the size is taken from the model's inputs if it is one."""
    shares: Literal["mass", "number"] = "mass"
    per_cent: float | None = None
    """Of a drum: how much of its volume the bed takes up."""
    runs_walled: bool = False
    """Whether the packing fraction was measured over a whole upright cylinder, and so includes that one's walls."""
    runs_width: float | None = None
    runs_level: float | None = None


@dataclass(frozen=True)
class Filling:
    particles: float
    per_class: tuple[float, ...]
    mass: float | None
    """In kg. None without a density."""
    fraction: float
    """The packing fraction of the whole bed, walls included."""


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


def filled_space(vessel: Vessel) -> Space:
    """A vessel known only by its volume is taken as a cylinder filled as deep as it is wide."""
    if vessel.shape == "volume":
        side = (4 / math.pi * _positive(vessel.volume, "volume to fill") * CUBIC_MM_PER_CUBIC_CM) ** (1 / 3)
        return Space("cylinder", side, side, side)
    width = _positive(vessel.width, "vessel's width" if vessel.shape == "box" else "vessel's diameter")
    length = width if vessel.shape == "cylinder" else _positive(vessel.length, "vessel's length")
    if vessel.shape != "drum":
        return Space(vessel.shape, width, length, _positive(vessel.level, "fill level"))
    if (per_cent := _positive(vessel.per_cent, "per cent fill")) > 100:
        raise InputError(f"A drum cannot be {per_cent:g}% full. Enter up to 100.")
    return Space("drum", width, length, width * _share_that_gives(per_cent / 100, drum_share))


def filled_volume(vessel: Vessel) -> float:
    return filled_space(vessel).volume / CUBIC_MM_PER_CUBIC_CM


def fill(vessel: Vessel, fraction: float) -> Filling:
    """What fills the vessel. `fraction` is as the runs measured it: away from walls, or in their own cylinder."""
    bulk, sizes = _bulk(vessel, fraction), _coarsest_first(vessel)
    if vessel.runs_walled:
        runs = _runs_space(vessel)
        single_file = is_single_file(runs, sizes[0].diameter)
        if single_file or not math.isclose(_solid(sizes, runs, bulk), fraction * runs.volume, rel_tol=SAME_SOLID):
            raise InputError(
                "The runs' cylinder is too small beside the particles to tell how they pack in another vessel. "
                "Check that its sizes are in mm."
            )
    return _filling(vessel, _solid(sizes, filled_space(vessel), bulk))


def fill_interval(vessel: Vessel, fraction: float, low: float, high: float) -> tuple[Filling, Filling]:
    """From the interval of the packing fraction and the doubt about the walls, which are independent."""
    space, sizes = filled_space(vessel), _coarsest_first(vessel)

    def solid(measured: float, here: float = 0, in_runs: float = 0) -> float:
        return _solid(sizes, space, _bulk(vessel, measured, in_runs), here)

    loosest = (1 + WALL_DOUBT) * (SLENDER_WALLS if vessel.shape == "volume" else 1) - 1
    loosenings = ((0, 0), (loosest, WALL_DOUBT), (-WALL_DOUBT, -WALL_DOUBT), (VESSEL_DOUBT, 0), (-VESSEL_DOUBT, 0))
    expected, by_walls = solid(fraction), [solid(fraction, *pair) for pair in loosenings]
    least = expected - math.hypot(expected - solid(low), expected - min(by_walls))
    most = expected + math.hypot(solid(high) - expected, max(by_walls) - expected)
    return _filling(vessel, max(least, 0)), _filling(vessel, min(most, space.volume))


def stacks_in_single_file(vessel: Vessel) -> bool:
    sauter_diameter = 1 / sum(size.amount / size.diameter for size in _solid_shares(vessel))
    return is_single_file(filled_space(vessel), sauter_diameter)


def _filling(vessel: Vessel, cubic_mm: float) -> Filling:
    solid = cubic_mm / CUBIC_MM_PER_CUBIC_CM
    counts = tuple(solid * size.amount / size.sphere_volume for size in _solid_shares(vessel))
    mass = None
    if vessel.density is not None:
        mass = solid / CUBIC_CM_PER_CUBIC_M * _positive(vessel.density, "particle density")
    return Filling(particles=sum(counts), per_class=counts, mass=mass, fraction=solid / filled_volume(vessel))


def _solid(coarsest_first: list[SizeClass], space: Space, bulk: float, loosening: float = 0) -> float:
    """In mm³. Fines fill the gaps along a wall, but let in no more of the coarser classes than fit without them."""
    most, share, surface = math.inf, 0.0, 0.0
    for size in coarsest_first:
        share, surface = share + size.amount, surface + size.amount / size.diameter
        most = min(most, solid_held(space, share / surface, bulk, loosening) / share if bulk else 0)
    return most


def _bulk(vessel: Vessel, measured: float, loosening: float = 0) -> float:
    """The packing fraction away from walls."""
    _check_fit(vessel, filled_space(vessel), "this volume" if vessel.shape == "volume" else "the vessel")
    if not vessel.runs_walled:
        return measured
    _check_fit(vessel, runs := _runs_space(vessel), "the runs' cylinder")
    sizes = _coarsest_first(vessel)
    return _share_that_gives(measured * runs.volume, lambda bulk: _solid(sizes, runs, bulk, loosening))


def _runs_space(vessel: Vessel) -> Space:
    width = _positive(vessel.runs_width, "diameter of the runs' cylinder")
    return Space("cylinder", width, width, _positive(vessel.runs_level, "fill level of the runs' cylinder"))


def _coarsest_first(vessel: Vessel) -> list[SizeClass]:
    return sorted((size for size in _solid_shares(vessel) if size.amount), key=lambda size: -size.diameter)


def _solid_shares(vessel: Vessel) -> list[SizeClass]:
    """Each amount is the class's share of the solid volume."""
    _check(vessel.classes, "share")
    volumes = [size.amount * (size.sphere_volume if vessel.shares == "number" else 1) for size in vessel.classes]
    total = sum(volumes)
    return [SizeClass(size.diameter, volume / total) for size, volume in zip(vessel.classes, volumes, strict=True)]


def _share_that_gives(wanted: float, rising: Callable[[float], float]) -> float:
    """By bisection from 0 to 1 and a last straight line, since importing SciPy would pause the window."""
    low, high = 0.0, 1.0
    for _ in range(12):
        middle = (low + high) / 2
        low, high = (middle, high) if rising(middle) < wanted else (low, middle)
    below, above = rising(low), rising(high)
    return low + (high - low) * min(max((wanted - below) / (above - below), 0), 1) if above > below else high


def _check_fit(vessel: Vessel, space: Space, where: str) -> None:
    diameter = _coarsest_first(vessel)[0].diameter
    particle, units = f"A particle of {diameter:g} mm does not fit", "Check that all sizes are in mm."
    if diameter > (narrowest := min(space.width, space.length)):
        raise InputError(f"{particle} in {where}, which is {significant(narrowest)} mm across. {units}")
    if diameter > space.level:
        raise InputError(f"{particle} in a bed {significant(space.level)} mm deep. Raise the level in {where}. {units}")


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
    if not SMALLEST < value < LARGEST:
        raise InputError(f"The {what} cannot be {value:g}. Enter a realistic number above 0.")
    return value
