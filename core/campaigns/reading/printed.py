"""Numbers in printed text, found by the words before them."""

import math
import re
from collections.abc import Iterator

from core.errors import InputError
from core.tables.cells import LARGEST, read_number

FIGURES = r"[+-]?(?:\d+,\d+(?![.,]?\d)|\d+(?:\.\d*)?|\.\d+)(?:[eEdD][+-]?\d+)?"
BLOWN_UP = r"[+-]?1\.\#\w+|[+-]?(?i:nan|inf|infinity|none|null|failed|n/a)\b|\*{3,}"
VALUE = rf"(?:{BLOWN_UP}|{FIGURES})"
NEXT_VALUE = re.compile(rf"[ \t]*(?:\[[^\W\d][^\]\n]*\]|\([^\W\d][^)\n]*\))?[ \t\"']*[=:,;]?[ \t\"'(\[]*({VALUE})")
"""What may stand between words and their number: a unit in brackets, and a sign such as =."""
VALUE_BELOW = re.compile(rf"[ \t=:]*\r?\n[ \t]*({VALUE})[ \t]*(?:\r?\n|\Z)")
ANY_VALUE = re.compile(rf"(?<![\w.])(?<!\w\[){VALUE}")


def number_after(text: str, words: str, which: int = 1) -> float | None:
    """The last time that the words are printed with a value. None if they never are.

    The words stand whole, so 'rho' is not found in 'rho0', and any run of spaces is as good as one.
    """
    words = words.strip()
    end = r"(?!\w)" if re.match(r"\w", words[-1]) else ""
    pattern = r"[ \t]*".join(
        r"[ \t]+".join(map(re.escape, part.split())) for part in re.split(r"([=:])", words) if part
    )
    for match in reversed(list(re.finditer(pattern.removeprefix(r"[ \t]*").removesuffix(r"[ \t]*") + end, text))):
        if match.start() and re.fullmatch(r"\w\w", text[match.start() - 1] + words[0]):
            continue
        if first := NEXT_VALUE.match(text, match.end()) or VALUE_BELOW.match(text, match.end()):
            line_end = text.find("\n", first.end(1))
            values = [first[1], *ANY_VALUE.findall(text, first.end(1), len(text) if line_end < 0 else line_end)]
            if len(values) < which:
                raise InputError(f"there are not {which} numbers after '{words}'")
            return _number(values[which - 1], words)
    return None


def labelled_numbers(line: str) -> Iterator[tuple[str, int, re.Match[str]]]:
    """For each value in a line that has words before it: the words, which number after them it is, and where."""
    words, which, at = "", 0, 0
    for match in ANY_VALUE.finditer(line):
        between, at = line[at : match.start()], match.end()
        if re.search(r"[^\W\d_]", between):
            words, which = " ".join(between.split()).lstrip(",;)] ").rstrip("([ "), 0
        which += 1
        if words:
            yield words, which, match


def _number(text: str, words: str) -> float:
    if not re.fullmatch(FIGURES, text):
        raise InputError(f"'{words}' is followed by {text}")
    if "," in text and (reading := read_number(text)) and reading.ambiguous and not re.match(r"[+-]?0,", text):
        raise InputError(f"the {text} after '{words}' could have a decimal comma or a thousands separator")
    value = float(re.sub("[dD]", "e", text).replace(",", "."))
    if not (math.isfinite(value) and abs(value) <= LARGEST):
        raise InputError(f"'{words}' is followed by {text}")
    return value
