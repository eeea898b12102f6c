"""Names and lists as people read and type them."""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate

AMOUNT = re.compile(r"(?:(?<=about )|(?<=scatter by ))\d[\d.e+-]*\d?(?: ?[^\s,.\d][^\s,.]*)?(?=[,.](?: |$))")
"""A size with its unit, at the end of a clause."""
USUAL_NAME_LENGTH = 30
PRINTED_LINE = 110
"""The letters of a headline that a line of the report holds."""


def joined(parts: Iterable[str]) -> str:
    """a, b and c"""
    words = list(parts)
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def quoted(names: Iterable[str], at_most: int = 6) -> str:
    """'a', 'b' and 'c', or 'a', 'b' and 5 more. Of long names it gives fewer."""
    words = [f"'{name}'" for name in names]
    fitting = sum(length <= at_most * USUAL_NAME_LENGTH for length in accumulate(map(len, words)))
    if len(words) > max(2, min(at_most, fitting)) or len(words) > at_most:
        shown = max(1, min(at_most - 1, fitting))
        words[shown:] = [f"{len(words) - shown:,} more"]
    return joined(words)


def on_one_line(start: str, parts: Sequence[str], end: str = ".") -> str:
    """A headline with as many of the parts as it has room for. A second sentence counts those that it has not."""
    counts = range(len(parts), 0, -1)
    count = next((count for count in counts if len(start + joined(parts[:count]) + end) <= PRINTED_LINE), 1)
    rest = parts[count:]
    more = f" Expect {joined(rest)} too." if len(rest) <= 2 else f" The table gives {len(rest)} more."
    return start + joined(parts[:count]) + end + more * bool(rest)


def said_once(remarks: Iterable[tuple[str, str]]) -> list[str]:
    """Of (name, text): texts that are the same but for a number become one, which names whose each number is."""
    alike: dict[str, list[tuple[str, str]]] = {}
    for name, text in remarks:
        numbers = AMOUNT.findall(text)
        frame, amount = (AMOUNT.sub("\0", text), numbers[0]) if len(numbers) == 1 else (text, "")
        alike.setdefault(frame, []).append((name, amount))
    return [
        frame.replace("\0", joined(f"{amount} for {name}" for name, amount in each))
        if "\0" in frame
        else f"{joined(name for name, _ in each)}: {frame}"
        for frame, each in alike.items()
    ]


def labelled(name: str, unit: str) -> str:
    return f"{name} [{unit}]" if unit else name


def is_among(text: str, names: Iterable[str]) -> bool:
    """Whatever its case, spaces and hyphens."""
    return _letters(text) in map(_letters, names)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()
