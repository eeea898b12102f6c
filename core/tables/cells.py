"""What the text of one cell means."""

import math


def fold(text: str) -> str:
    return "".join(text.split()).casefold()


def is_missing(text: str, among_words: bool = False) -> bool:
    return fold(text) in ("", "nan", "-")


def number_text(value: float) -> str:
    return "" if math.isnan(value) else f"{value:.15g}"


def guarded(text: str) -> str:
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text
