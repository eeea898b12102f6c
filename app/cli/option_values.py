"""Values that are typed after an option."""

import math

from core.errors import InputError


def number_in(option: str, text: str) -> float:
    try:
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise InputError(f"{option} needs a number where it has '{text}'. Write decimals with a point.")
