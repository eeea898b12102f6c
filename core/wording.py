"""Names and lists as people read and type them."""

import re
from collections.abc import Iterable
from itertools import accumulate

USUAL_NAME_LENGTH = 30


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


def labelled(name: str, unit: str) -> str:
    return f"{name} [{unit}]" if unit else name


def is_among(text: str, names: Iterable[str]) -> bool:
    """Whatever its case, spaces and hyphens."""
    return _letters(text) in map(_letters, names)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()
