"""Linear relations between factors, read from what the user typed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.errors import InputError
from core.tables.dataset import Variable
from core.tables.table import quoted

RELATION = re.compile(r"(<=|>=|==|=|<|>|≤|≥)")
NUMBER = r"(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
FACTOR = r"\x00(?P<factor>\d+)\x00"
TERM = re.compile(
    rf"\s*(?P<sign>[-+−]?)\s*(?P<number>{NUMBER})?\s*(?:(?(number)[*×]?)\s*{FACTOR})?\s*"
    rf"(?:(?P<operator>[*×/])\s*(?P<operand>{NUMBER})\s*)?"
)
EXAMPLE = "Write sums of factors times numbers on each side of <=, >= or =, such as: {0} + 2 * {1} <= 10."


@dataclass(frozen=True, eq=False)
class Constraint:
    """`weights @ x <= limit`, or equal to it."""

    text: str
    weights: Floats
    limit: float
    equality: bool


def read_constraints(text: str, factors: Sequence[Variable]) -> list[Constraint]:
    """One constraint for each relation in the text, so two for `1 <= a - b <= 3`."""
    parts = RELATION.split(_with_factors_marked(text, factors))
    sides = [_read_side(side) for side in parts[::2]]
    if len(sides) < 2 or None in sides:
        example = EXAMPLE.format(factors[0].name, factors[-1].name)
        names = quoted([factor.name for factor in factors], 12)
        raise InputError(f"The constraint '{text}' cannot be read. {example} The factors are {names}.")
    totals = np.zeros((len(sides), len(factors) + 1))
    for total, side in zip(totals, sides, strict=True):
        for index, weight in side or ():
            total[index] += weight
    constraints = []
    for relation, left, right in zip(parts[1::2], totals, totals[1:], strict=False):
        difference = right - left if relation[0] in ">≥" else left - right
        if not difference[:-1].any() or not np.isfinite(difference).all():
            raise InputError(f"The constraint '{text}' does not depend on any factor. Name one in it, or remove it.")
        if named := [
            factor.name for factor, used in zip(factors, difference, strict=False) if used and factor.categories
        ]:
            raise InputError(f"The constraint '{text}' does sums with {quoted(named)}, which holds categories.")
        constraints.append(Constraint(text, difference[:-1], -float(difference[-1]), relation[0] == "="))
    return constraints


def _with_factors_marked(text: str, factors: Sequence[Variable]) -> str:
    """Names may hold spaces and signs, so they are found first, the longest first."""
    names = [factor.name.lower() for factor in factors]
    index_of = {name: index for index, name in enumerate(names) if name and names.count(name) == 1}
    index_of |= {factor.header.lower(): index for index, factor in enumerate(factors)}
    exact = {factor.header: index for index, factor in enumerate(factors)}
    spellings = "|".join(map(re.escape, sorted(index_of, key=len, reverse=True)))
    # The first alternative steps over numbers such as 1e3, whose e could be a factor's name.
    pattern = re.compile(rf"\d[eE][-+]?\d+|[\"'`]?(?P<name>{spellings})[\"'`]?(?!\w)", re.IGNORECASE)

    def mark(found: re.Match[str]) -> str:
        index = exact.get(found["name"], index_of.get((found["name"] or "").lower()))
        return found[0] if index is None else f"\x00{index}\x00"

    return pattern.sub(mark, text.replace("\x00", ""))


def _read_side(side: str) -> list[tuple[int, float]] | None:
    """Each term's factor and weight, with -1 for a plain number. None if the side is no sum of such terms."""
    terms: list[tuple[int, float]] = []
    position = 0
    while position < len(side):
        term = TERM.match(side, position)
        if not term or not (term["number"] or term["factor"]) or (terms and not term["sign"]):
            return None
        operand = float(term["operand"] or 1)
        if term["operator"] == "/" and not operand:
            return None
        weight = float(term["number"] or 1) * (1 / operand if term["operator"] == "/" else operand)
        terms.append((int(term["factor"] or -1), -weight if term["sign"] in ("-", "−") else weight))
        position = term.end()
    return terms or None
