"""Numbers as people read them."""

import math
import re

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
    unit = "point" if unit == "points" and number.lstrip("-") == "1" else unit
    return f"{number}{'' if unit == '°' else ' '}{unit}".strip()


def with_unit(value: float, unit: str, digits: int = 3) -> str:
    return and_unit(significant(value, digits), unit)


def as_known(number: float, width: float, size: float | None = None) -> str:
    """Rounded where the `width` of its interval has its second digit. `size` is the largest number beside it."""
    size = max(abs(number), width) if size is None else size
    if not width > size * 1e-7:
        return significant(number, 4)
    decimals = 1 - math.floor(math.log10(width))
    if not 10 * SMALLEST_PLAIN <= size < LARGEST_PLAIN:
        short = round(number, decimals)
        return significant(short, max(math.floor(math.log10(abs(short))) + decimals + 1, 2)) if short else "0"
    return f"{round(number, decimals):z,.{max(decimals, 0)}f}"


def rounded_alike(*numbers: float) -> list[str]:
    """A value and the ends of its interval, or the ends alone, with the digits that their spread leaves."""
    width, size = max(numbers) - min(numbers), max(map(abs, numbers))
    return [as_known(number, width, size) for number in numbers]


def with_interval(value: float, low: float, high: float, unit: str = "") -> str:
    """94 % (88 to 99)"""
    middle, *ends = rounded_alike(value, low, high)
    return f"{and_unit(middle, unit)} ({' to '.join(ends)})"


def as_measured(value: float, unit: str = "") -> str:
    """A result, or the mean of a few, in at most four digits and with no zeros added."""
    return and_unit(f"{rounded(value, 4):.7g}", unit)


def difference(value: float, unit: str, digits: int = 3) -> str:
    """An error, a gap or a scatter of something that is measured in `unit`."""
    return with_unit(value, difference_unit(unit), digits)


def difference_unit(unit: str) -> str:
    """Between per cents it is points, since "3 %" would read as a share of the value."""
    return "points" if is_per_cent(unit) else unit


def is_per_cent(unit: str) -> bool:
    """Also by weight or volume, as in "% w/w", but not a rate such as "%/h"."""
    return bool(re.search(r"%|\bper ?cent\b|\bpct\b", unit, re.I)) and "/" not in re.sub(r"\b[wvm]/[wvm]\b", "", unit)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
