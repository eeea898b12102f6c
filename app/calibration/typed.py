"""Measurements as they are typed or pasted into a cell."""

import re

from app.widgets.typed import number_or_none
from core.calibration.wording import as_typed
from core.errors import InputError
from core.optimisation.request import as_spelt
from core.tables.dataset import Variable
from core.wording import quoted

BETWEEN_REPEATS, BEFORE_AN_ERROR = re.compile(r"[;\t\r\n]|,\s"), re.compile(r"±|\+/?-")


def typed_values(text: str, what: str) -> tuple[tuple[float, ...], float | None]:
    """Repeats, as in '23.1; 22.8', and the error in '23.1 ± 1.5'."""
    values, *error = BEFORE_AN_ERROR.split(text, maxsplit=1)
    numbers = (number_or_none(word.strip(), what) for word in BETWEEN_REPEATS.split(values))
    return tuple(number for number in numbers if number is not None), typed_error("".join(error), what)


def typed_error(text: str, what: str) -> float | None:
    if (error := number_or_none(text.strip().removeprefix("±"), f"the error of {what}")) is not None and error <= 0:
        raise InputError(f"The error of {what} must be more than 0. Leave it empty if you do not know it.")
    return error


def typed_level(text: str, variable: Variable) -> float | str:
    """Empty for empty text."""
    if not (variable.categories and text.strip()):
        return "" if (number := number_or_none(text, f"'{variable.name}'")) is None else number
    if (name := as_spelt(variable, [text.strip()])[0]) not in variable.categories:
        raise InputError(f"'{variable.name}' is one of {quoted(variable.categories)}.")
    return name


def level_text(value: float | str | None) -> str:
    return "" if value is None else as_typed(value)
