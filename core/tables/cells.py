"""What the text of one cell means."""

import math
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from core.errors import InputError

DASHES = frozenset(["-", "--", "---", "–", "—", "−"])
ABBREVIATIONS = frozenset(["na", "n/a", "n.a.", "n.a", "nd", "n.d.", "n/d"])
"""Among words they may be a level: no additive, not applicable, or a name such as NA."""
NO_VALUE = DASHES | ABBREVIATIONS | {"", "?", ".", "nan", "-nan", "-nan(ind)", "null", "<na>", "missing", "k.a."}
NO_VALUE |= {"nodata", "notavailable", "notmeasured", "#n/a", "#na", "#nv", "#div/0!", "#value!", "#ref!", "#name?"}
NO_VALUE |= {"#num!", "#null!", "#wert!", "#zahl!"}
# In a column of words these are levels: a binder of "none", a status of "failed".
NO_NUMBER = frozenset(
    ["none", "nil", "failed", "fail", "error", "err", "crashed", "crash", "aborted", "timeout", "tbd", "pending", "x"]
)
FAILURE = re.compile(
    r"(?i)\b(?<!no )(?<!not )(fail|jam|crash|diverg|abort|error|time[d -]*out|lost|blocked|clog|chok|stall|unstable"
    r"|plugged|bridged|blinded|stuck|no flow"
    r"|bl[eo]w|kill|invalid|(not|non|un|no)[ _-]?(converg|ok|success)|nok\b|fehl|abbruch|abgebrochen|échec)"
)
NOT_YET = re.compile(
    r"(?i)tb[adc]|to ?(do|be|run|come)|pend|plan|queue|wait|running|started|submitted|in progress|open|offen|later"
    r"|next|new|skip|cancel|schedul|none|x$|not (yet|run|done|start|test|measur|avail|record|determ|weigh|analy)"
    r"|await|ready|outstanding|ausstehend|(at|in|sent to) (the )?lab|n\.?[ /]?m\.?$"
)
ABSENT = frozenset(["none", "nil", "no", "off", "without", "zero", "ohne", "kein", "keine", "aus", "sans", "sin"])
"""Among the numbers of a setting, these say that there was none of it."""
LARGEST = 1e100
"""Beyond this a number comes from a solver that blew up, and its square would overflow."""
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
CODE = re.compile(r"0\d+|\d{16,}")
"""Digits that would change if they were kept as a number."""

_SIGNS = str.maketrans({"−": "-", "–": "-", "‐": "-", "’": "'", "\u200b": None, "\ufeff": None})
_NUMBER = re.compile(
    r"(?P<digits>[+-]?(?:\d{1,3}(?:[ ']\d{3})+(?:[.,]\d+)?|\d[\d.,]*|[.,]\d+))"
    r"(?:(?:[eEdD]| ?[x×*] ?10\^)(?P<exponent>[+-]?\d+))? ?(?P<unit>(?:[^\W\d_]|[%°‰]).{0,11})?"
)
_ACCOUNTING = re.compile(r"\((\d[\d., ]*)\)|(\d[\d., ]*)-")
_WITH_POINT = re.compile(r"[+-]?(?:\d*|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d*)?")
_WITH_COMMA = re.compile(r"[+-]?(?:\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d*)?")


class Reading(NamedTuple):
    """A cell's value if the decimal mark is a point, and if it is a comma. NaN where that spelling is impossible."""

    with_point: float
    with_comma: float
    unit: str
    repeated_marks: bool
    """As in 1.412.698, where the marks can only separate thousands."""

    @property
    def ambiguous(self) -> bool:
        return abs(self.with_point - self.with_comma) > 0

    @property
    def decimal(self) -> str:
        """The decimal mark that this cell proves, if any."""
        if self.repeated_marks or math.isnan(self.with_point) == math.isnan(self.with_comma):
            return ""
        return "." if math.isnan(self.with_comma) else ","


@lru_cache(maxsize=4096)
def read_number(text: str) -> Reading | None:
    text = text.strip() if text.isascii() else _plain_characters(text)
    if text.endswith((")", "-")) and (negative := _ACCOUNTING.fullmatch(text)):
        text = f"-{negative[1] or negative[2]}"
    match = _NUMBER.fullmatch(text)
    if not match:
        return None
    digits = match["digits"].replace(" ", "").replace("'", "")
    exponent = f"e{match['exponent'] or 0}"
    with_point = float(digits.replace(",", "") + exponent) if _WITH_POINT.fullmatch(digits) else math.nan
    with_comma = math.nan
    if _WITH_COMMA.fullmatch(digits):
        with_comma = float(digits.replace(".", "").replace(",", ".") + exponent)
    if match["exponent"] and abs(with_point - with_comma) > 0:
        with_point, with_comma = (with_point, math.nan) if "." in digits else (math.nan, with_comma)
    repeated_marks = ("." in digits) != ("," in digits) and digits.count(".") + digits.count(",") > 1
    return Reading(with_point, with_comma, match["unit"] or "", repeated_marks)


def typed_number(text: str) -> float:
    """A number in a field, with a decimal point or comma. NaN if the text is no number."""
    reading = read_number(text)
    if reading is None or reading.unit or reading.repeated_marks:
        return math.nan
    if reading.ambiguous and "," in text:
        raise InputError(f"'{text}' could have a decimal comma or a thousands separator. Use a point, or leave it out.")
    value = reading.with_comma if math.isnan(reading.with_point) else reading.with_point
    return value if abs(value) <= LARGEST else math.nan


def _plain_characters(text: str) -> str:
    """Full-width digits, no-break spaces and the like as ASCII. Superscripts stay, or 10³ would become 103."""
    plain = (part if part in "⁰¹²³⁴⁵⁶⁷⁸⁹µº" else unicodedata.normalize("NFKC", part) for part in text)
    return "".join(plain).translate(_SIGNS).strip()


def fold(text: str) -> str:
    """What is left of a name without its case and spacing."""
    return "".join(unicodedata.normalize("NFKC", text).split()).casefold()


def category_key(text: str) -> str:
    """The same for 'PVP', ' pvp' and 'PVP.'."""
    return "-" if text.strip() in ("–", "—", "−") else fold(text).rstrip(".,;") or text


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).replace("\ufeff", "").split())


def is_missing(text: str, among_words: bool = False) -> bool:
    folded = fold(text)
    if among_words:
        return folded in NO_VALUE and text.strip() not in ("Na", "Nd")  # sodium and neodymium
    return folded in NO_VALUE or folded in NO_NUMBER


def is_word(text: str) -> bool:
    """Among numbers: something that was said, and no number that was mistyped."""
    return text.lstrip("([*!")[:1].isalpha() or bool(FAILURE.search(text))


def explains_a_gap(text: str) -> bool:
    """Among numbers: the cell is marked as missing, or says how its run failed."""
    return is_missing(text) or (text.lstrip()[:1].isalpha() and bool(FAILURE.search(text)))


def number_text(value: float) -> str:
    return "" if math.isnan(value) else f"{value + 0.0:.15g}"


def guarded(text: str) -> str:
    """With the apostrophe that stops a spreadsheet from taking a CSV cell for a formula. A lone sign is none."""
    if text in ("+", "-"):
        return text
    return f"'{text}" if text.lstrip("'").startswith(FORMULA_STARTS) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and text.lstrip("'").startswith(FORMULA_STARTS) else text
