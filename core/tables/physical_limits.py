"""The values that a target cannot pass, as its name and unit suggest."""

import math

from core.arrays import Floats
from core.tables.names import words_of
from core.tables.units import canonical

_SHARES = {"fraction", "porosity", "voidage", "efficiency", "recovery", "purity", "probability", "share"}
_SIGNED = {"change", "delta", "difference", "diff", "error", "deviation", "bias", "drift", "offset", "gain", "growth"}
_SIGNED |= {"strain", "log", "ln", "net", "residual", "position", "displacement", "increase", "slope", "x", "y", "z"}
_POSITIVE = {"time", "duration", "mass", "weight", "density", "size", "diameter", "radius", "length", "thickness"}
_POSITIVE |= {"repose", "aor", "volume", "area", "strength", "hardness", "viscosity", "throughput", "count"}
_POSITIVE |= {"d10", "d50", "d90"}
_POSITIVE_UNITS = {"s", "ms", "min", "h", "mg", "g", "kg", "t", "kg/m3", "g/cm3", "um", "m3", "m2", "K", "t/h", "kg/h"}


def names_positive(name: str, unit: str) -> bool:
    words = set(words_of(name))
    return not words & _SIGNED and bool(words & _POSITIVE or canonical(unit) in _POSITIVE_UNITS)


def guess_limits(name: str, unit: str, values: Floats) -> tuple[float, float]:
    """The physical limits that the name and unit suggest, as far as the values agree."""
    words = set(words_of(name))
    if not len(values) or values.min() < 0 or words & _SIGNED:
        return -math.inf, math.inf
    per_cent = unit.strip().endswith("%") or unit.startswith("%") or bool(words & {"percent", "pct", "percentage"})
    share = bool(words & _SHARES) and not unit
    if share and not per_cent and values.max() <= 1:
        return 0.0, 1.0
    if (per_cent or share) and values.max() <= 100:
        return 0.0, 100.0
    return (0.0, math.inf) if per_cent or share or names_positive(name, unit) else (-math.inf, math.inf)
