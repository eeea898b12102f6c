"""A calibration in plain words, with digits that follow the uncertainty."""

import math
import re
from collections.abc import Callable, Sequence

from core.calibration.results import Calibration, Estimate
from core.numbers import and_unit, significant
from core.wording import quoted

HEADLINE_LENGTH = 140
MOST_TRADE_OFFS, MOST_NAMED = 2, 3
PLAIN_POWERS = 6
STEPS_IN_AN_INTERVAL = 10
"""The last digit shown is at most this fine a part of the interval."""


def as_typed(value: float | str, digits: int = 15) -> str:
    """With no zeros added, and from a million on with an exponent, as in a deck: 2.5e7."""
    if isinstance(value, str):
        return value
    plain, (mantissa, power) = f"{value + 0.0:.{digits}g}", f"{value:.{digits - 1}e}".split("e")
    short = f"{mantissa.rstrip('0').rstrip('.')}e{int(power)}"
    if 0 < int(power) < PLAIN_POWERS:
        return f"{float(plain):.15g}"
    return short if "e" in plain or (int(power) > 0 and len(short) < len(plain)) else plain


def estimate_texts(estimate: Estimate) -> tuple[str, str]:
    """The value and its interval, without the unit. The interval is rounded outwards, and empty if it is fixed."""
    variable, low, high = estimate.variable, estimate.low, estimate.high
    if variable.categories:
        return variable.categories[int(estimate.best)], " or ".join(estimate.likely) * (estimate.standing != "fixed")
    if low == high:
        return as_typed(estimate.best, 7), "" if estimate.standing == "fixed" else f"{as_typed(low, 7)} only"

    def text(value: float, rounding: Callable[[float], int] = round) -> str:
        width = min(high - low, value) if variable.log and value > 0 else high - low
        power = math.floor(math.log10(width / STEPS_IN_AN_INTERVAL))
        steps = rounding(round(value / 10**power, 6))
        return re.sub(r"e\+?(-?)0*", r"e\1", significant(steps * 10.0**power, len(str(abs(steps)))))

    return text(estimate.best), f"{text(low, math.floor)} to {text(high, math.ceil)}"


def headline(calibration: Calibration, length: int = HEADLINE_LENGTH) -> str:
    """One line: as many parameters as fit on it, those that are best known first."""
    order = ("pinned down", "narrowed", "trades off", "not seen", "fixed")
    free = [each for each in calibration.parameters if each.standing != "fixed"] or list(calibration.parameters)
    parts = []
    for estimate in sorted(free, key=lambda each: order.index(each.standing)):
        best, interval = estimate_texts(estimate)
        parts.append(
            f"{estimate.variable.name} {and_unit(best, estimate.variable.unit)}{f' ({interval})' * bool(interval)}"
        )
    start = "No match. Nearest: " if calibration.conflict else ""
    lines = (
        start + ", ".join(parts[:count]) + f" and {len(parts) - count} more" * (count < len(parts))
        for count in range(len(parts), 0, -1)
    )
    return next((line for line in lines if len(line) <= length), start + parts[0])


def findings(estimates: Sequence[Estimate], trade_offs: Sequence[tuple[int, int, float]]) -> tuple[str, ...]:
    def named(standing: str) -> list[str]:
        return [each.variable.name for each in estimates if each.standing == standing]

    def listed(names: list[str]) -> str:
        """The table beside these sentences says which."""
        return quoted(names) if len(names) <= MOST_NAMED else f"{len(names)} of the {len(estimates)} parameters"

    sentences = []
    if pinned := named("pinned down"):
        sentences.append(f"The measurements pin down {listed(pinned)}.")
    if narrowed := named("narrowed"):
        sentences.append(f"{'They' if pinned else 'The measurements'} narrow {listed(narrowed)}.")
    trading = {place for place, each in enumerate(estimates) if each.standing == "trades off"}
    pairs = [pair for pair in trade_offs if trading & set(pair[:2])]
    paired = {place for pair in pairs for place in pair[:2]}
    if len(pairs) > MOST_TRADE_OFFS or trading - paired:
        names = [estimates[place].variable.name for place in sorted(trading)]
        verb = "trade off" if len(names) > 1 else "trades off with the others"
        sentences.append(f"{listed(names)} {verb}, so use the values together, as one set.")
    else:
        for first, second, correlation in pairs:
            a, b = estimates[first].variable.name, estimates[second].variable.name
            other = "more" if correlation > 0 else "less"
            sentences.append(f"'{a}' and '{b}' trade off: more of one matches with {other} of the other.")
    if unseen := named("not seen"):
        sentences.append(f"The data cannot see {listed(unseen)}: almost any value in the range matches.")
    return tuple(sentences)
