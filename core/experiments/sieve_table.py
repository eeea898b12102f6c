"""What the columns of a sieve analysis hold, by their names and their numbers."""

import re
from collections.abc import Sequence

import numpy as np

from core.arrays import Floats
from core.errors import InputError
from core.granular.sieving import Form, possible_forms
from core.tables.cells import fold
from core.tables.table import Column

_PAN = re.compile(r".*\bpan\b.*|<.*|bottom|base|receiver|fines|boden|schale|fond|fondo|fundo|дно|поддон|底盘?|筛底")
_PASSING = re.compile(r"pass|finer|through|undersize|durchgang|tamisat|pasa|проход|通过|\bq3\b")
_RETAINED = re.compile(r"retain|\bret\b|coarser|residue|rückstand|refus|reten|retid|остат|筛余")
_CUMULATIVE = re.compile(r"\b(?:a|ac)?[ck]um|summe|累计")
_MASS_UNITS = ("g", "kg", "mg", "t", "lb", "lbs", "oz")


def sieve_sizes(column: Column) -> Floats:
    """The pan has the size 0. It may be written as what passes the last sieve: '<1' or '-1'."""
    if column.unit.casefold() == "mesh":
        raise InputError(f"'{column.header}' counts meshes. Give the sieves' apertures as lengths.")
    pans = [bool(_PAN.fullmatch(column.text(row).casefold())) for row in range(len(column.numbers))]
    return np.where(np.array(pans) | (column.numbers < 0), 0.0, column.numbers)


def in_per_cent(column: Column) -> bool:
    return bool(re.search("%|percent", fold(column.header + column.unit)))


def forms_of(sieves: Floats, samples: Sequence[Column]) -> list[Form]:
    """A sample that could be read in two ways is taken to be in the same form as the others."""
    options = [_options(sieves, sample) for sample in samples]
    shared = set.intersection(*options)
    if len(shared) > 1 and all(map(_reaches_whole, samples)):
        shared -= {"retained"}
    forms = []
    for sample, own in zip(samples, options, strict=True):
        if len(settled := shared or own) > 1:
            raise InputError(
                f"'{sample.header}' could be what is {' or what is '.join(sorted(settled))}. "
                "Put 'retained', 'cumulative retained' or 'passing' in its name."
            )
        forms.append(next(iter(settled)))
    return forms


def _options(sieves: Floats, sample: Column) -> set[Form]:
    name = sample.header.casefold().replace("_", " ")
    possible = possible_forms(sieves, sample.numbers, in_per_cent(sample))
    has_pan = np.isfinite(sample.numbers[sieves == 0]).any()
    is_mass = sample.unit.casefold() in _MASS_UNITS
    if is_mass:
        # Only the pan says how much the whole sample weighed.
        possible = possible - {"passing"} if has_pan else set()
    rule = (
        "Each sieve and the pan need a retained mass of 0 or more, or per cents that add up to 100. "
        "Give the pan the size 0, or call it 'pan'. If it is 'passing' or 'cumulative', put that in its name."
    )
    named: set[Form]
    if _PASSING.search(name) and not _RETAINED.search(name):
        named, rule = {"passing"}, "Per cent passing falls from sieve to sieve, from at most 100 to 0 in the pan."
    elif _CUMULATIVE.search(name):
        named = {"cumulative retained"} if _RETAINED.search(name) else {"cumulative retained", "passing"}
        rule = "What is retained cumulatively rises from sieve to sieve, to 100% or to the whole mass in the pan."
    elif is_mass:
        named = {"retained"}
    elif _RETAINED.search(name):
        # Per cents that end at 100 in the pan are a running total, whatever they are called.
        running = has_pan and (in_per_cent(sample) or _reaches_whole(sample))
        named = {"retained", "cumulative retained"} if running else {"retained"}
    else:
        # Bare numbers with no pan may be masses that lack it.
        named = possible if has_pan or in_per_cent(sample) or _reaches_whole(sample) else set()
    if not named & possible:
        raise InputError(f"'{sample.header}' does not fit a sieve analysis. {rule}")
    return named & possible


def _reaches_whole(sample: Column) -> bool:
    return np.nanmax(sample.numbers) in (1, 100)
