"""Filling a vessel at the packing fraction that a model predicts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.errors import InputError
from core.granular.packing import (
    Filling,
    SizeClass,
    Vessel,
    fill,
    fill_interval,
    filled_space,
    filled_volume,
    stacks_in_single_file,
)
from core.models.surrogate import Surrogate
from core.numbers import significant
from core.prediction.point import Point, Prediction, predict_point, why_outside
from core.tables.dataset import Variable
from core.tables.units import canonical

SOLID = re.compile(
    r"(?i)pack(?!.*time)|solids?[ _-]?(volume[ _-]?)?frac|volume[ _-]?frac|relative[ _-]?dens|^(phi|[φϕΦ])$"
)
VOID_RATIO = re.compile(r"(?i)voids?[ _-]?ratio")
VOIDS = re.compile(r"(?i)porosity|(?<![a-z])void")
SIZE = re.compile(r"(?i)d_?(50|p)?|((mean|median|particle|grain)[ _-])*(diameter|size|(?P<radius>radius))")
MM_PER_UNIT = {"m": 1000, "cm": 10, "mm": 1, "um": 0.001, "micron": 0.001, "microns": 0.001}
SIZE_TOLERANCE = 0.15
WIDE_SPREAD = 2
"""Largest over smallest diameter. From about here, small particles settle into the gaps between large ones."""


@dataclass(frozen=True)
class FillEstimate:
    model: Surrogate
    predicted: Prediction
    """The packing fraction as the runs measured it."""
    fraction: Prediction
    """The packing fraction in this vessel, walls included."""
    volume: float
    """Up to the level, in cm³."""
    classes: tuple[SizeClass, ...]
    expected: Filling
    low: Filling
    high: Filling
    """At the ends of the 90% interval, which counts the model's error and the doubt about the walls."""
    notes: tuple[str, ...]
    warnings: tuple[str, ...]


def packing_model(surrogates: Sequence[Surrogate], wanted: str = "") -> Surrogate | None:
    """The model of the wanted target, or else the first whose target is named like a packing fraction or porosity."""
    named = (each for each in surrogates if SOLID.search(each.target.name) or VOIDS.search(each.target.name))
    return next((each for each in surrogates if each.target.header == wanted), next(named, None))


def estimate_fill(surrogate: Surrogate, point: Point, vessel: Vessel) -> FillEstimate:
    volume, predicted = filled_volume(vessel), predict_point(surrogate, point)
    fraction, notes = _as_packing_fraction(predicted)
    warnings = [why_outside([surrogate], point)] if predicted.outside else []
    size = _modelled_size(surrogate, point)
    if size and not vessel.classes:
        vessel = replace(vessel, classes=(SizeClass(size[1], 1),))
        notes.append(
            f"Every particle is taken as a sphere {significant(size[1])} mm across, from '{size[0].header}'. "
            "Enter size classes for a spread of sizes."
        )
    expected = fill(vessel, fraction.value)
    low, high = fill_interval(vessel, fraction.value, fraction.low, fraction.high)
    diameters = [each.diameter for each in vessel.classes if each.amount]
    if size and not min(diameters) * (1 - SIZE_TOLERANCE) <= size[1] <= max(diameters) * (1 + SIZE_TOLERANCE):
        raise InputError(
            f"The model is set to particles of {significant(size[1])} mm, which these size classes are not. "
            f"Change them, or change '{size[0].header}' in the profiler."
        )
    if max(diameters) >= WIDE_SPREAD * min(diameters):
        warnings.append(
            "So wide a spread of sizes packs denser than a narrow one. The result holds only if the runs had it too."
        )
    return FillEstimate(
        model=surrogate,
        predicted=fraction,
        fraction=replace(fraction, value=expected.fraction, low=low.fraction, high=high.fraction),
        volume=volume,
        classes=vessel.classes,
        expected=expected,
        low=low,
        high=high,
        notes=(*_about_walls(vessel, fraction, expected), *notes),
        warnings=tuple(warnings),
    )


def _about_walls(vessel: Vessel, predicted: Prediction, expected: Filling) -> list[str]:
    notes = []
    if vessel.shape == "drum":
        notes.append(f"At rest and level, the bed is {significant(filled_space(vessel).level)} mm deep.")
    if stacks_in_single_file(vessel):
        return [
            *notes,
            "The particles stack in single file, so their number comes from geometry and not from the model. "
            "It is that of a tight zigzag. Friction and cohesion leave fewer, down to a straight stack.",
        ]
    measured = "in the runs' cylinder" if vessel.runs_walled else "away from walls"
    change = 100 * (expected.fraction / predicted.value - 1)
    effect = f"{abs(change):.1f}% {'higher' if change > 0 else 'lower'}" if round(change, 1) else "the same"
    notes.append(
        f"The model's packing fraction is {predicted.value_text} {measured}. "
        f"With this vessel's walls, floor and free surface it is {effect}."
    )
    if vessel.shape == "volume":
        notes.append("The volume is taken as a cylinder filled as deep as it is wide.")
    return notes


def _as_packing_fraction(predicted: Prediction) -> tuple[Prediction, list[str]]:
    target, notes = predicted.target, []
    values = np.array([predicted.value, predicted.low, predicted.high]) / (100 if "%" in target.unit else 1)
    if VOID_RATIO.search(target.name):
        values, notes = 1 / (1 + values.clip(0)), [f"The packing fraction is 1 / (1 + {target.name})."]
    elif VOIDS.search(target.name):
        values, notes = 1 - values, [f"The packing fraction is 1 minus the {target.name}."]
    if not _is_share(target.unit) or not 0 < values[0] < 1:
        raise InputError(
            f"'{target.header}' is predicted as {predicted.value_text}, so it is no packing fraction. "
            "Choose a target that runs from 0 to 1, or has the unit %."
        )
    low, high = np.sort(values[1:]).clip(0, 1).tolist()
    return Prediction(Variable("", "packing fraction"), float(values[0]), low, high, predicted.outside), notes


def _is_share(unit: str) -> bool:
    """True of m³/m³, but not of g/cm³, in which a bulk density also lies between 0 and 1."""
    part, per, whole = canonical(unit).partition("/")
    return unit in ("", "1") or "%" in unit or bool(per and part == whole)


def _modelled_size(surrogate: Surrogate, point: Point) -> tuple[Variable, float] | None:
    """The input that is the particles' size, and their diameter in mm."""
    for each in surrogate.inputs:
        if not each.categories and canonical(each.unit) in MM_PER_UNIT and (name := SIZE.fullmatch(each.name)):
            return each, point[each.header] * MM_PER_UNIT[canonical(each.unit)] * (2 if name["radius"] else 1)
    return None
