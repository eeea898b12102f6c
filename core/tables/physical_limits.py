"""The values that a target cannot pass. A wrong limit falsifies predictions, so each needs evidence of its own."""

import math

import numpy as np

from core.arrays import Floats
from core.tables.names import words_of
from core.tables.units import canonical

_SHARES = {"fraction", "porosity", "voidage", "efficiency", "recovery", "purity", "probability", "share"}
_SHARES_IN_PER_CENT = _SHARES | {"yield", "passing", "retained", "undersize", "oversize", "fines", "conversion"}
_SHARES_IN_PER_CENT |= {"selectivity", "friability", "coverage", "availability", "grade", "rh"}
_COMPARED = {"relative", "ratio", "index", "factor", "normalised", "normalized", "vs", "versus", "nominal", "rated"}
_SIGNED = {"change", "delta", "difference", "diff", "error", "deviation", "bias", "drift", "offset", "gain", "growth"}
_SIGNED |= {"strain", "log", "ln", "log10", "net", "residual", "position", "displacement", "increase", "decrease"}
_SIGNED |= {"slope", "x", "y", "z", "δ", "shift", "lag", "balance", "margin", "saving", "savings", "improvement"}
_SIGNED |= {"reduction", "swelling", "shrinkage", "expansion", "dilation", "dilatancy", "excess", "skewness"}
_POSITIVE = {"time", "duration", "mass", "weight", "density", "size", "diameter", "radius", "length", "thickness"}
_POSITIVE |= {"repose", "aor", "volume", "area", "strength", "hardness", "viscosity", "throughput", "count"}
_POSITIVE |= {"d10", "d50", "d90", "wear", "erosion", "abrasion", "attrition", "breakage", "roughness", "capacity"}
_POSITIVE |= {"concentration", "content", "moisture", "dust", "consumption", "conductivity", "permeability", "modulus"}
_POSITIVE |= {"stiffness", "width", "distance", "frequency", "variance", "rsd", "rms", "yield", "lifetime", "defects"}
_POSITIVE_UNITS = {"s", "ms", "min", "h", "mg", "g", "kg", "t", "kg/m3", "g/cm3", "um", "m3", "m2", "K", "t/h", "kg/h"}
_POSITIVE_UNITS |= {"ppm", "mg/m3", "mg/L", "g/L", "kWh", "kWh/t"}
_PER_CENT = {"percent", "pct", "percentage"}
_QUALIFIERS = _PER_CENT | {"mean", "avg", "average", "final", "max", "min"}
_PREPOSITIONS = {"of", "in", "at", "after", "for", "on"}
NEAR_LIMIT, PILED_SHARE, FEWEST_PILED = 0.02, 0.2, 5
"""Ten times as many values as an even spread would put next to a limit, and none beyond it, show the limit."""


def guess_limits(name: str, unit: str, values: Floats) -> tuple[float, float]:
    """The limits that the name and unit imply, or that the values pile up against. No value lies outside them."""
    if not len(values) or values.min() < 0:
        return -math.inf, math.inf
    words = words_of(name)
    signed, compared = (bool(kind.intersection(words)) for kind in (_SIGNED, _COMPARED))
    per_cent = unit.strip().endswith("%") or unit.startswith("%") or bool(_PER_CENT.intersection(words))
    bare = unit.strip() in ("", "-", "1")
    share = bool(_SHARES_IN_PER_CENT.intersection(words)) if per_cent else bare and _quantity(words) in _SHARES
    whole = 100.0 if per_cent or values.max() > 1 else 1.0
    capped = (share and not signed and not compared) or ((per_cent or bare) and _pile_up(values, whole))
    positive = per_cent or bool((_POSITIVE | _SHARES).intersection(words)) or canonical(unit) in _POSITIVE_UNITS
    return (
        0.0 if (positive and not signed) or _pile_up(values, 0) else -math.inf,
        whole if capped and values.max() <= whole else math.inf,
    )


def _quantity(words: list[str]) -> str:
    """'fraction' in 'mean fraction of fines', but 'time' in 'recovery time'."""
    head = words[: next((at for at, word in enumerate(words) if word in _PREPOSITIONS), None)]
    return next((word for word in reversed(head) if word not in _QUALIFIERS and not word.isdecimal()), "")


def _pile_up(values: Floats, limit: float) -> bool:
    near = np.count_nonzero(abs(values - limit) <= NEAR_LIMIT * np.ptp(values))
    return bool(near >= max(FEWEST_PILED, PILED_SHARE * len(values)))
