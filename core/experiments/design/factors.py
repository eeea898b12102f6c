"""From factors as people type them to ranges and levels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats
from core.errors import InputError
from core.experiments.plan import FactorRow
from core.numbers import rounded
from core.tables.cells import category_key, typed_number
from core.tables.dataset import Variable
from core.tables.scales import digits_for
from core.tables.units import split_header
from core.wording import labelled

MOST_FACTORS, MOST_LEVELS, DEFAULT_LEVELS = 60, 100, 3
MOST_STEPS = 100_000
FEWEST_DIGITS = 3
"""On a logarithmic scale. With fewer, the levels' ratios would be visibly uneven."""


@dataclass(frozen=True, eq=False)
class Factor:
    variable: Variable
    levels: Floats
    """Rising. For a category, the indices of its names."""
    continuous: bool
    """Whether it may be set between its levels."""
    steps: Floats | None = None
    """Rising: all the values that it can be set to between its levels, if the machine has steps."""
    hard: bool = False
    part: bool = False

    @property
    def only_values(self) -> Floats | None:
        """None if it can be set to anything in its range."""
        return self.steps if self.continuous else self.levels

    def snapped(self, values: Floats) -> Floats:
        return values if self.only_values is None else nearest(self.only_values, values)


def nearest(allowed: Floats, values: Floats) -> Floats:
    """`allowed` is rising."""
    return allowed[np.searchsorted((allowed[1:] + allowed[:-1]) / 2, values)]


def parse_factors(rows: Sequence[FactorRow]) -> tuple[Factor, ...]:
    filled = [(number, row) for number, row in enumerate(rows, start=1) if row != FactorRow()]
    if not filled:
        raise InputError("There are no factors yet. Give each a name, and a low and high value or its levels.")
    check_count(len(filled))
    for number, row in filled:
        if not row.name.strip():
            raise InputError(f"Factor {number} needs a name.")
    return tuple(_parse(row) for _, row in filled)


def check_count(count: int) -> None:
    if count > MOST_FACTORS:
        raise InputError(f"There are {count:,} factors, and a design can have at most {MOST_FACTORS}.")


def _parse(row: FactorRow) -> Factor:
    factor = _levels_of(row)
    if row.log and factor.variable.categories:
        raise InputError(f"The levels of '{factor.variable.name}' are names, so it cannot have a log scale.")
    if row.log:
        _check_above_zero(factor.variable.name, factor.levels[0])
    if row.part and (row.log or factor.variable.categories or factor.levels[0] < 0):
        raise InputError(
            f"'{factor.variable.name}' is part of a mixture, so it needs amounts from 0 up, on no log scale."
        )
    factor = replace(factor, variable=replace(factor.variable, log=row.log), hard=row.hard, part=row.part)
    return _stepped(factor, row.step) if row.step.strip() else factor


def _stepped(factor: Factor, text: str) -> Factor:
    name, step, (low, high) = factor.variable.name, typed_number(text), factor.levels[[0, -1]]
    if not factor.continuous:
        raise InputError(f"'{name}' has both a list of levels and a step. Clear one of them.")
    if not (high - low) / MOST_STEPS <= step <= (high - low) * (1 + 1e-9):
        raise InputError(
            f"The step of '{name}' is '{text}'. Give one from {(high - low) / MOST_STEPS:g} to {high - low:g}."
        )
    steps = tidy(low + step * np.arange(math.floor((high - low) / step + 1e-9) + 1), step)
    return replace(factor, levels=np.unique(nearest(steps, factor.levels)), steps=steps)


def tidy(values: Floats, step: float) -> Floats:
    """Without the floating-point dust that sums of such steps leave."""
    return np.round(values, 7 - math.floor(math.log10(step))) + 0.0


def round_values(low: float, high: float, most: int, log: bool = False) -> Floats:
    """The two ends and the round numbers between them, in at most about so many steps."""
    if log:
        return settable(np.linspace(0, 1, most // 4 * 2 + 1), low, high, most // 2, log)
    decade = 10.0 ** math.floor(math.log10((high - low) / most))
    step = next(size * decade for size in (1, 2, 5, 10) if (high - low) / (size * decade) <= most + 1e-9)
    inside = tidy(step * np.arange(math.ceil(low / step), math.floor(high / step) + 1), step)
    return np.unique([low, *np.clip(inside, low, high), high])


def _check_above_zero(name: str, low: float) -> None:
    if low <= 0:
        raise InputError(f"'{name}' goes down to {low:g}, but a log scale needs values above 0. Change either.")


def _levels_of(row: FactorRow) -> Factor:
    name, unit = " ".join(row.name.split()), row.unit.strip()
    header = labelled(name, unit)
    if not unit:
        name, unit = split_header(header)
    low, high = (_bound(name, side, text) for side, text in (("low", row.low), ("high", row.high)))
    words = _split(row.levels)
    if len(words) > 1:
        return _listed(header, name, unit, words, low, high)
    count = typed_number(words[0]) if words else DEFAULT_LEVELS
    if count not in range(2, MOST_LEVELS + 1):
        raise InputError(
            f"The levels of '{name}' are '{row.levels}'. Give how many (2 to {MOST_LEVELS}), or list them: 2; 4; 8."
        )
    if math.isnan(low) or math.isnan(high):
        raise InputError(
            f"'{name}' needs a low and a high value, or a list of levels such as 2; 4; 8 or steel; rubber."
        )
    if low >= high:
        raise InputError(f"The low value of '{name}' ({low:g}) must be below its high value ({high:g}).")
    if high - low < 1e-9 * max(abs(low), abs(high)):
        raise InputError(f"The low and high values of '{name}' are too close to set levels between them.")
    if row.log:
        _check_above_zero(name, low)
    levels = settable(np.linspace(0, 1, int(count)), low, high, int(count), row.log)
    return Factor(Variable(header, name, unit), levels, continuous=True)


def _listed(header: str, name: str, unit: str, words: list[str], low: float, high: float) -> Factor:
    if len(words) > MOST_LEVELS:
        raise InputError(f"'{name}' has {len(words):,} levels, and can have at most {MOST_LEVELS}.")
    values = np.sort([typed_number(word) for word in words])
    named = np.isnan(values).any()
    if len(set(map(category_key, words)) if named else set(values)) < len(words):
        raise InputError(f"'{name}' lists a level twice. Put a semicolon between levels.")
    if named and np.isfinite(values).sum() > len(words) / 2:
        raise InputError(f"The levels of '{name}' mix numbers and names. Correct them, or give each a name.")
    if named:
        return Factor(Variable(header, name, unit, tuple(words)), np.arange(len(words), dtype=float), continuous=False)
    if values[0] < low or values[-1] > high:
        raise InputError(f"A level of '{name}' lies outside its low and high values. Correct or clear those.")
    return Factor(Variable(header, name, unit), values, continuous=(low, high) == (values[0], values[-1]))


def _split(text: str) -> list[str]:
    """At the first kind of separator that occurs, so that names may hold spaces, and numbers decimal commas."""
    if len(spaced := text.split()) > 1 and not any(
        math.isnan(typed_number(word)) or word[-1] == "," for word in spaced
    ):
        return spaced
    separator = next((mark for mark in (";", "|", "\n", ", ", ",") if mark in text), None)
    return [" ".join(word.split()) for word in (text.split(separator) if separator else spaced) if word.strip()]


def _bound(name: str, side: str, text: str) -> float:
    if math.isnan(value := typed_number(text)) and text.strip():
        raise InputError(f"The {side} value of '{name}' is '{text}', which is not a number.")
    return value


def settable(shares: Floats, low: float, high: float, steps: int, log: bool = False) -> Floats:
    """Values at these shares of the range on its scale, with no more digits than keep so many steps well apart."""
    if log:
        digits = max(int(digits_for(low, high, 10 * steps)), FEWEST_DIGITS)
        inside = [rounded(low * (high / low) ** share, digits) for share in shares.tolist()]
    else:
        decimals = math.ceil(-math.log10((high - low) / steps)) + 2
        inside = [rounded(round(low + share * (high - low), decimals), 15) for share in shares.tolist()]
    return np.where(shares <= 0, low, np.where(shares >= 1, high, np.clip(inside, low, high))) + 0.0
