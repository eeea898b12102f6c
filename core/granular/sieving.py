"""A sieve analysis, in each of the forms that laboratories report it."""

from typing import Literal

import numpy as np

from core.arrays import Floats
from core.errors import InputError

Form = Literal["retained", "passing", "cumulative retained"]
ROUNDING = 3.0
"""Per cents retained add up to 100 within this, what with rounding and the dust that is lost."""


def possible_forms(sieves: Floats, amounts: Floats, in_per_cent: bool) -> set[Form]:
    """What the numbers allow. The pan has the size 0, and `in_per_cent` says that the amounts are known to be so."""
    sizes, amounts = _rising(sieves, amounts)
    forms = set[Form]()
    if not (amounts >= 0).all():
        return forms
    has_pan, steps = sizes[0] == 0, np.diff(amounts)
    if has_pan and len(sizes) == len(sieves) and (not in_per_cent or abs(amounts.sum() - 100) <= ROUNDING):
        forms.add("retained")
    if (steps >= 0).all() and amounts[-1] <= 100 and not (has_pan and amounts[0]):
        forms.add("passing")
    reaches_whole = not in_per_cent or abs(amounts[0] - 100) <= ROUNDING
    if (steps <= 0).all() and (reaches_whole if has_pan else amounts[0] <= 100):
        forms.add("cumulative retained")
    return forms


def undersize(
    sieves: Floats, amounts: Floats, aperture: float, form: Form = "retained", in_per_cent: bool = False
) -> float:
    """The per cent of a sample that is finer than the aperture, interpolated in the logarithm of the size."""
    sizes, shares = passing(sieves, amounts, form, in_per_cent)
    if not sizes[0] <= aperture <= sizes[-1]:
        raise InputError(f"The aperture must lie within the sieves, from {sizes[0]:g} to {sizes[-1]:g}, in their unit.")
    return min(100.0, 100 * float(np.interp(np.log(aperture), np.log(sizes), shares)))


def passing(sieves: Floats, amounts: Floats, form: Form, in_per_cent: bool) -> tuple[Floats, Floats]:
    """The sieves, rising and without the pan, and the share of the sample, from 0 to 1, that passes each.

    What is retained may be in any unit, and so may its running total if that reaches the pan, whose size is 0. Other
    amounts are per cents, or fractions if none is above 1.
    """
    if form == "retained" and (np.isnan(amounts).any() or (amounts < 0).any() or not np.sum(amounts) > 0):
        raise InputError("Each sieve needs a retained mass of 0 or more, and some must be above 0.")
    sizes, amounts = _rising(sieves, amounts)
    has_pan = sizes[0] == 0
    whole = 100 if in_per_cent or amounts.max() > 1 else 1
    if form == "retained":
        if not has_pan:
            raise InputError("The analysis needs its sieves and the pan. Give the pan the size 0, or call it 'pan'.")
        shares = (np.cumsum(amounts) - amounts) / amounts.sum()
    elif form == "passing":
        shares = amounts / whole
    else:
        shares = 1 - amounts / (amounts[0] if has_pan else whole)
    return sizes[int(has_pan) :], shares[int(has_pan) :]


def _rising(sieves: Floats, amounts: Floats) -> tuple[Floats, Floats]:
    """From the pan up, without the sieves that have no amount."""
    if not (sieves >= 0).all() or len(np.unique(sieves)) < len(sieves):
        raise InputError("Each sieve needs a size of its own. Give the pan the size 0, or call it 'pan'.")
    order = np.argsort(sieves)
    order = order[~np.isnan(amounts[order])]
    if len(order) < 2 or not amounts[order].any():
        raise InputError("A sieve analysis needs at least two amounts, and some must be above 0.")
    return sieves[order], amounts[order]
