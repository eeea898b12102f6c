"""What the columns of a sieve analysis hold, by their names and their numbers."""

import math
import re
import unicodedata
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
MILLIMETRES = {"mm": 1.0, "µm": 1e-3, "cm": 10.0, "m": 1e3, "in": 25.4}
_LENGTHS = {"um": "µm", "μm": "µm", "micron": "µm", "microns": "µm", "мм": "mm", "мкм": "µm", "inch": "in", '"': "in"}
_NUMBER = r"(\d+(?:[.,]\d+)?|[.,]\d+) ?(mm|μm|um|microns?|cm|inch|in|мм|мкм|\")?"
_SIZE = re.compile(rf"(?:sieve|size|on)? ?([-+<>≥≤]=?)? ?{_NUMBER}(?: ?/? ?(?:[-+/<>]|to|\.\.+) ?\+?{_NUMBER})?")


def sieve_sizes(column: Column) -> Floats:
    """The pan has the size 0. It may be written as what passes the last sieve: '<1' or '-1'."""
    if column.unit.casefold() == "mesh":
        raise InputError(f"'{column.header}' counts meshes. Give the sieves' apertures as lengths.")
    written = (size_in(column.text(row), number, column.unit) for row, number in enumerate(column.numbers))
    return sizes_in_one_unit([size or (math.nan, "") for size in written])[0]


def length_unit(text: str) -> str:
    """One of `MILLIMETRES`, or nothing."""
    plain = unicodedata.normalize("NFKC", text).casefold()
    return _LENGTHS.get(plain) or (plain if plain in MILLIMETRES else "")


def converted(sizes: Floats, unit: str, wanted: str) -> Floats:
    """As they are, unless both units are known."""
    if not (length_unit(unit) and length_unit(wanted)):
        return sizes
    return np.round(sizes * MILLIMETRES[length_unit(unit)] / MILLIMETRES[length_unit(wanted)], 9)


def size_in(text: str, number: float = math.nan, unit: str = "") -> tuple[float, str] | None:
    """The sieve that a class lies on, and its unit: in '500 µm', '+4', '2-4 mm' or '-4+2'. The pan's size is 0.

    `number` and `unit` are what the table's reader made of the cell, which knows the decimal mark.
    """
    plain = unicodedata.normalize("NFKC", text).casefold().replace("–", "-").replace("−", "-")
    plain = " ".join(re.sub(r"[\[(] ?(?:k?g)? ?[\])]|[\[\]()]", " ", plain).split())
    if match := _SIZE.fullmatch(plain):
        sign, first, first_unit, second, second_unit = match.groups("")
        ends = [(first, first_unit or second_unit), (second, second_unit or first_unit)][: 2 if second else 1]
        sizes = [(float(end.replace(",", ".")), length_unit(own or unit)) for end, own in ends]
        if second:
            return min(sizes, key=lambda end: end[0] * MILLIMETRES.get(end[1], 1))
        if sign[:1] in ("-", "<", "≤"):
            return 0.0, ""
        return sizes[0] if math.isnan(number) or first_unit else (number, sizes[0][1])
    if _PAN.fullmatch(plain):
        return 0.0, ""
    return None if math.isnan(number) else (max(number, 0.0), length_unit(unit))


def sizes_in_one_unit(written: Sequence[tuple[float, str]]) -> tuple[Floats, str]:
    unit = next((own for _, own in written if own), "")
    return np.array([converted(np.array(size), own, unit) for size, own in written]), unit


def is_mass(column: Column) -> bool:
    return column.unit.casefold() in _MASS_UNITS


def in_per_cent(column: Column) -> bool:
    return bool(re.search("%|percent", fold(column.header + column.unit)))


def settled_forms(analyses: Sequence[tuple[Floats, Column]]) -> list[Form]:
    """Of samples with their sieves. One that could be read in two ways is taken to be in the form of the others."""
    options, samples = [_options(*each) for each in analyses], [sample for _, sample in analyses]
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
    if is_mass(sample):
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
    elif is_mass(sample):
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
