"""A vibrating screen's efficiency, screening time and throw."""

import numpy as np
from numpy.typing import ArrayLike

from core.arrays import Floats
from core.errors import InputError
from core.numbers import significant

GRAVITY = 9.80665
CLEARED_SHARE = 0.05


def efficiency(feed_undersize: float, product_undersize: float) -> float:
    """The per cent of the fed undersize that passed, from its per cent in the feed and in the oversize product."""
    a, b = feed_undersize, product_undersize
    if not 0 < a <= 100:
        raise InputError("The undersize in the feed must be above 0 and at most 100%.")
    if not 0 <= b < 100:
        raise InputError("The undersize in the oversize product must be at least 0 and below 100%.")
    if b > a:
        raise InputError(
            "The oversize product cannot hold a larger share of undersize than the feed. Are they swapped?"
        )
    return 100 * 100 * (a - b) / (a * (100 - b))


def screening_time(times: Floats, on_screen: Floats, fed_mass: float, feed_start: float, feed_end: float) -> float:
    """From the start of feeding until, feeding over, 5% of the fed mass is left on the screen.

    `times` and `on_screen` are (rows,). All times share one unit, which is the result's, and both masses another.
    """
    known = ~np.isnan(times) & ~np.isnan(on_screen)
    times, on_screen = times[known], on_screen[known]
    if len(times) < 2 or not (np.diff(times) > 0).all():
        raise InputError("The history needs at least two rows, with the times rising from row to row.")
    if not fed_mass >= on_screen.max() * (1 - CLEARED_SHARE) or not fed_mass > 0:
        raise InputError(
            f"The screen holds up to {significant(on_screen.max())}, which is more than was fed. "
            "Give the fed mass in the history's unit."
        )
    if not feed_start <= feed_end or not times[0] <= feed_end <= times[-1]:
        raise InputError(f"Feeding must end after it starts, and within the history ({times[0]:g} to {times[-1]:g}).")
    later = times > feed_end
    masses = np.append(np.interp(feed_end, times, on_screen), on_screen[later])
    times = np.append(feed_end, times[later])
    cleared = np.flatnonzero(masses <= CLEARED_SHARE * fed_mass)
    if not len(cleared):
        raise InputError(
            f"The screen has not cleared: {masses[-1] / fed_mass:.1%} of the feed is still on it when the history "
            "ends. Record for longer."
        )
    crossing = [cleared[0], max(cleared[0] - 1, 0)]
    return float(np.interp(CLEARED_SHARE * fed_mass, masses[crossing], times[crossing])) - feed_start


def throw_index(
    amplitude: ArrayLike, frequency: ArrayLike, direction: ArrayLike, inclination: ArrayLike, axis_ratio: ArrayLike
) -> Floats:
    """The deck's peak acceleration across itself, over gravity's. Above 1 the bed leaves the deck.

    The amplitude is the long half-axis in mm, the frequency is in Hz, the direction (from the deck) and the inclination
    are in degrees, and the axis ratio is short over long: 0 for a straight stroke, 1 for a circle.
    """
    angle = np.radians(direction)
    across = np.multiply(amplitude, 1e-3) * np.hypot(np.sin(angle), np.multiply(axis_ratio, np.cos(angle)))
    return across * np.multiply(frequency, 2 * np.pi) ** 2 / (GRAVITY * np.cos(np.radians(inclination)))
