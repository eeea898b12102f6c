"""Choosing an axis's ticks and their labels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from PySide6.QtCore import QSizeF

from app.plots.chart import Axis
from app.plots.geometry.extents import Limits
from app.plots.theme import TICK_SIZE, Theme

LINE_HEIGHT, TICK_ROOM = 14, 9
NAME_PITCH = TICK_SIZE
SLANT, LONGEST_SLANTED, WIDE_SLOT = 40, 110, 100


@dataclass(frozen=True)
class Ticks:
    values: Sequence[float] = ()
    """As the axis spaces them: on a log axis, logarithms."""
    labels: Sequence[str] = ()
    depth: float = 0
    """The room they need beside the plotting area."""
    slant: float = 0
    """Of the labels, in degrees."""
    thinned: bool = False
    """Some categories have no room for their names."""


def round_steps(low: float, high: float, least: float) -> list[float]:
    """Multiples of the largest step of 1, 2 or 5 times a power of ten that fits `least` times."""
    power = 10.0 ** math.floor(math.log10((high - low) / least))
    step = power * max(factor for factor in (1, 2, 5) if factor == 1 or factor * power * least <= (high - low) * 1.001)
    return [step * multiple for multiple in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


def number_labels(values: Sequence[float]) -> list[str]:
    """Round numbers, all with as many digits as the longest needs."""
    largest = max(map(abs, values), default=0) or 1
    last_digit = min(
        (int(Decimal(f"{value:.14g}").normalize().as_tuple().exponent) for value in values if value), default=0
    )
    if 1e-3 <= largest < 1e6:
        return [f"{value:z,.{max(0, -last_digit)}f}".replace("-", "−") for value in values]
    # As Excel writes it, since the bundled font has no raised minus sign.
    power = math.floor(math.log10(largest) + 1e-9)
    texts = [f"{value / 10**power:.{max(0, power - last_digit)}f}e{power}" if value else "0" for value in values]
    return [text.replace("-", "−") for text in texts]


def _numbered(low: float, high: float, least: float, log: bool) -> tuple[list[float], list[str]]:
    if not log:
        values = round_steps(low, high, least)
        return values, number_labels(values)
    # A lone tick gives no scale, and over a wider range 1, 2 and 5 may give two.
    if high - low < 0.8 and (len(values := round_steps(10**low, 10**high, least)) > 1 or high - low < 0.4):
        return np.log10(values).tolist(), number_labels(values)
    factors = (1, 2, 5) if high - low < max(2, least / 1.5) else (1,)
    powers = range(math.floor(low), math.ceil(high) + 1, math.ceil((high - low) / least / 2.5))
    ticks = {
        power + math.log10(factor): f"{factor * 10.0**power:,g}"
        if -4.5 < low < high < 5.5
        else f"{factor}e{power}".replace("-", "−")
        for power in powers
        for factor in factors
        if low <= power + math.log10(factor) <= high
    }
    return list(ticks), list(ticks.values())


def _counted(low: float, high: float, least: float, log: bool) -> tuple[list[float], list[str]]:
    values = np.array(_numbered(low, high, least, log)[0])
    numbers = 10**values if log else values
    whole = np.isclose(numbers, numbers.round(), rtol=1e-12, atol=1e-9)
    return values[whole].tolist(), [f"{number:z,.0f}".replace("-", "−") for number in numbers[whole]]


def choose_ticks(axis: Axis, limits: Limits, length: float, room: QSizeF, theme: Theme, upright: bool) -> Ticks:
    """Ticks whose labels do not touch. Names reach no further left of the area, nor below it, than `room`."""
    if not axis.ticks:
        return Ticks()
    if axis.categories:
        return _category_ticks(axis, limits, length, room, theme, upright)
    for least in np.linspace(max(2.2, length / (75 if upright else 120)), 1.2, 4):
        values, labels = (_counted if axis.counts else _numbered)(*limits, least, axis.log)
        widest = max((theme.width(label, TICK_SIZE) for label in labels), default=0)
        gap = np.diff(values).min(initial=np.inf) / (limits[1] - limits[0]) * length
        if gap >= (LINE_HEIGHT if upright else widest + 8):
            break
    every = max(1, math.ceil((TICK_SIZE if upright else widest + 4) / max(gap, 1)))
    return Ticks(values[::every], labels[::every], TICK_ROOM + (widest if upright else LINE_HEIGHT))


def _category_ticks(axis: Axis, limits: Limits, length: float, room: QSizeF, theme: Theme, upright: bool) -> Ticks:
    slot = length / (limits[1] - limits[0])
    places = range(max(0, math.ceil(limits[0])), min(len(axis.categories), math.floor(limits[1]) + 1))
    crowded = slot <= WIDE_SLOT and any(theme.width(axis.categories[place], TICK_SIZE) > slot - 5 for place in places)
    slanted, named = crowded and not upright, len(places)
    # Slanted names lie closer together than their ticks do. Where they would touch, they stand on end.
    slant = slanted * (SLANT if slot * math.sin(math.radians(SLANT)) >= NAME_PITCH else 90)
    if upright or slanted:
        places = places[:: math.ceil(NAME_PITCH / slot)]
    sine, cosine = math.sin(math.radians(slant)), math.cos(math.radians(slant))

    def longest(place: int) -> float:
        if not slanted:
            return room.width() if upright else slot - 5
        return min(LONGEST_SLANTED, room.height() / sine, (room.width() + (place - limits[0]) * slot) / cosine)

    labels = [theme.elide(axis.categories[place], longest(place), TICK_SIZE) for place in places]
    widest = max((theme.width(label, TICK_SIZE) for label in labels), default=0)
    depth = widest if upright else widest * sine + 8 if slanted else LINE_HEIGHT
    return Ticks(list(places), labels, TICK_ROOM + depth, slant, len(places) < named)
