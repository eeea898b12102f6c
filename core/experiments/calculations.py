"""The screening calculators, from typed values and tables to an answer in words."""

import math
from collections.abc import Sequence

import numpy as np

from core.errors import InputError
from core.experiments.plan import Calculation
from core.experiments.sieve_table import in_per_cent, settled_forms, sieve_sizes
from core.granular.screening import CLEARED_SHARE, efficiency, screening_time, throw_index
from core.granular.sieving import undersize
from core.numbers import significant
from core.tables.table import Column, Table, find_column

SIEVE_COLUMNS = ("Sieve size", "Feed", "Oversize product")
HISTORY_COLUMNS = ("Time", "Mass on the screen")


def efficiency_from_shares(feed: float, product: float, source: str = "") -> Calculation:
    value = efficiency(feed, product)
    basis = (
        f"Undersize is {significant(feed)}% of the feed and {significant(product)}% of the oversize product{source}."
    )
    return Calculation("Screening efficiency", value, "%", basis)


def efficiency_from_sieves(table: Table, aperture: float, columns: Sequence[str] = ()) -> Calculation:
    sizes, *samples = _columns(table, columns, SIEVE_COLUMNS)
    sieves = sieve_sizes(sizes)
    read = list(zip(samples, settled_forms([(sieves, each) for each in samples]), strict=True))
    shares = [undersize(sieves, sample.numbers, aperture, form, in_per_cent(sample)) for sample, form in read]
    names = " and ".join(f"'{sample.header}' (read as {form})" for sample, form in read)
    source = f", at an aperture of {aperture:g}, from {names} in {table.name}"
    return efficiency_from_shares(shares[0], shares[1], source)


def time_from_history(
    table: Table, fed_mass: float, feed_start: float, feed_end: float, columns: Sequence[str] = ()
) -> Calculation:
    times, masses = _columns(table, columns, HISTORY_COLUMNS)
    value = screening_time(times.numbers, masses.numbers, fed_mass, feed_start, feed_end)
    basis = (
        f"From the start of feeding ({feed_start:g}) until, after its end ({feed_end:g}), '{masses.header}' in "
        f"{table.name} is down to {CLEARED_SHARE:.0%} of the fed mass ({fed_mass:g})."
    )
    return Calculation("Screening time", value, times.unit, basis)


def throw_of_setting(
    amplitude: float, frequency: float, direction: float, inclination: float, axis_ratio: float
) -> Calculation:
    if not (0 < amplitude < 1e6 and 0 < frequency < 1e6):
        raise InputError("The amplitude and the frequency must be above 0 and below a million.")
    if not (0 <= direction <= 180 and abs(inclination) < 90):
        raise InputError("The direction angle must lie from 0 to 180 degrees, and the inclination below 90.")
    if not 0 <= axis_ratio <= 1:
        raise InputError("The axis ratio is the short axis over the long one, so it must lie from 0 to 1.")
    index = float(throw_index(amplitude, frequency, direction, inclination, axis_ratio))
    verdict = "The bed is thrown clear of the deck" if index > 1 else "The bed stays on the deck"
    threshold = f" Throwing starts at {significant(frequency / math.sqrt(index))} Hz." if index > 1e-9 else ""
    basis = (
        f"{verdict} at {amplitude:g} mm and {frequency:g} Hz, with direction {direction:g}°, "
        f"inclination {inclination:g}° and axis ratio {axis_ratio:g}.{threshold}"
    )
    return Calculation("Throw index", index, "", basis)


def _columns(table: Table, chosen: Sequence[str], meanings: Sequence[str]) -> list[Column]:
    """Those chosen, or else the first."""
    columns = [find_column(table, text) for text in chosen] or list(table.columns[: len(meanings)])
    if not len({column.header for column in columns}) == len(columns) == len(meanings):
        raise InputError(f"{table.name} needs a column each for: {', '.join(meanings).lower()}.")
    for column in columns:
        if np.isnan(column.numbers).all():
            raise InputError(f"'{column.header}' in {table.name} holds no numbers. Choose another column.")
    return columns
