"""Numbers as people read them."""

import math

SMALLEST_PLAIN, LARGEST_PLAIN = 1e-4, 1e7
"""Beyond these an exponent is easier to read than a row of zeros."""


def rounded(value: float, digits: int) -> float:
    """To so many significant digits."""
    return float(f"{value:.{digits}g}")


def significant(value: float | None, digits: int = 3) -> str:
    """Rounded to `digits` significant digits, but never in the whole part, and empty for a missing value."""
    if value is None or math.isnan(value):
        return ""
    if value == 0 or math.isinf(value):
        return f"{abs(value) if value == 0 else value:g}"
    if not SMALLEST_PLAIN <= abs(value) < LARGEST_PLAIN:
        return f"{value:.{digits - 1}e}"
    magnitude = math.floor(math.log10(abs(rounded(value, digits))))
    return f"{value:.{max(0, digits - 1 - magnitude)}f}"


def and_unit(number: str, unit: str) -> str:
    return f"{number}{'' if unit == '°' else ' '}{unit}".strip()


def with_unit(value: float, unit: str, digits: int = 3) -> str:
    return and_unit(significant(value, digits), unit)


def difference(value: float, unit: str, digits: int = 3) -> str:
    """An error or a gap. Between per cents it is in points, since "3 %" would read as a share of the value."""
    return with_unit(value, "points" if is_per_cent(unit) else unit, digits)


def is_per_cent(unit: str) -> bool:
    return "%" in unit and "/" not in unit.replace("w/w", "").replace("v/v", "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
