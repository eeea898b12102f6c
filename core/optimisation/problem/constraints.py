"""Relations between factors, linear or not, read from what the user typed."""

import ast
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.errors import InputError
from core.tables.dataset import Variable
from core.tables.derived import translate
from core.tables.formula import evaluate
from core.tables.mixtures import Relation
from core.tables.table import Column, Table

AS_IN_EVERY_RUN = ", as in every run"


@dataclass(frozen=True, eq=False, kw_only=True)
class Constraint:
    """`smaller <= larger`, or the two are equal. They are formulae in x0, x1, ...: the factors, in the user's units."""

    text: str
    smaller: str
    larger: str
    equality: bool
    weights: Floats | None = None
    """(factors,) if the constraint is linear. It then says `weights @ x <= limit`."""
    limit: float = 0.0

    @property
    def places(self) -> list[int]:
        """Of the factors that it names."""
        return sorted({int(place) for place in re.findall(r"\bx(\d+)", f"{self.smaller} {self.larger}")})

    def sides(self, x: Floats) -> Floats:
        """(2, points) for `x` (points, factors). NaN where a side has no value."""
        return np.array([evaluate(self.smaller, x), evaluate(self.larger, x)])


def split_constraints(text: str) -> tuple[str, ...]:
    """At the semicolons, but for those in brackets, as in max(a; b)."""
    return tuple(filter(None, map(str.strip, re.split(r";(?![^<>=≤≥(]*\))", text))))


def read_constraints(text: str, factors: Sequence[Variable]) -> list[Constraint]:
    """One constraint for each relation in the text, so two for `1 <= a - b <= 3`."""
    # A name such as "fines <75 µm" holds no relation.
    names = sorted((name for factor in factors for name in (factor.header, factor.name) if name), key=len, reverse=True)
    found = re.finditer(rf"{'|'.join(map(re.escape, names))}|([<>=]=?|[≤≥])", text, re.IGNORECASE)
    relations = [match for match in found if match[1]]
    starts, ends = [0, *(match.end() for match in relations)], [*(match.start() for match in relations), len(text)]
    sides = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    if not relations or not all(map(str.strip, sides)):
        raise InputError(f"The constraint '{text}' needs <=, >= or = between two sides, as in a * b^2 <= 10.")
    constraints = []
    for relation, left, right in zip(relations, sides, sides[1:], strict=False):
        smaller, larger = (right, left) if relation[0][0] in ">≥" else (left, right)
        constraints.append(_constraint(text, f"({smaller}) - ({larger})", relation[0][0] == "=", factors))
    return constraints


def relations_as_constraints(relations: Sequence[Relation], factors: Sequence[Variable]) -> list[Constraint]:
    constraints = []
    for relation in relations:
        text = f"{relation.text([factor.name for factor in factors])}{AS_IN_EVERY_RUN}"
        terms = list(zip(relation.places, relation.weights, strict=True))
        weights, total = None, math.exp(relation.total) if relation.log else relation.total
        if relation.log:
            formula = " * ".join(f"x{place} ** {weight}" for place, weight in terms)
        else:
            formula = " + ".join(f"{weight} * x{place}" for place, weight in terms)
            weights = np.bincount(relation.places, relation.weights, len(factors)).astype(float)
        constraints.append(
            Constraint(text=text, smaller=formula, larger=str(total), equality=True, weights=weights, limit=total)
        )
    return constraints


def _constraint(text: str, difference: str, equality: bool, factors: Sequence[Variable]) -> Constraint:
    columns = (Column(f.header, f.name, f.unit, "category" if f.categories else "number", np.ones(1)) for f in factors)
    try:
        expression, used = translate(difference, Table(tuple(columns)))
    except InputError as error:
        reason = str(error).replace(f"'{difference}'", "It")
        raise InputError(f"The constraint '{text}' cannot be read. {reason}") from None
    headers = [factor.header for factor in factors]
    expression = re.sub(r"\bx(\d+)", lambda match: f"x{headers.index(used[int(match[1])])}", expression)
    tree = ast.parse(expression, mode="eval").body
    if not (isinstance(tree, ast.BinOp) and isinstance(tree.op, ast.Sub)):
        raise InputError(f"The constraint '{text}' cannot be read. Check its brackets.")
    weights, limit = _linear_form(expression, len(factors), text) if _degree(tree) <= 1 else (None, 0.0)
    smaller, larger = (ast.get_source_segment(expression, side) or "" for side in (tree.left, tree.right))
    return Constraint(text=text, smaller=smaller, larger=larger, equality=equality, weights=weights, limit=limit)


def _degree(node: ast.expr) -> float:
    """0 for a constant, 1 for a linear formula, and more for any other."""
    match node:
        case ast.Name(name):
            return name != "pi"
        case ast.UnaryOp(_, operand):
            return _degree(operand)
        case ast.BinOp(left, ast.Add() | ast.Sub(), right):
            return max(_degree(left), _degree(right))
        case ast.BinOp(left, ast.Mult(), right):
            return _degree(left) + _degree(right)
        case ast.BinOp(left, ast.Div(), right):
            return _degree(left) + 2 * _degree(right)
        case ast.BinOp(left, _, right):
            return 2 * max(_degree(left), _degree(right))
        case ast.Call(_, arguments):
            return 2 * max(map(_degree, arguments))
    return 0


def _linear_form(expression: str, count: int, text: str) -> tuple[Floats, float]:
    """A weight for each factor, and the limit."""
    constant = float(evaluate(expression, np.zeros((1, count)))[0])
    # A long stride keeps a large constant from swallowing the digits of a small weight.
    stride = 2.0 ** np.frexp(max(abs(np.nan_to_num(constant)), 1))[1]
    weights = (evaluate(expression, stride * np.eye(count)) - constant) / stride
    if np.isnan(weights).any():
        raise InputError(f"The constraint '{text}' has no value. Look for a division by 0.")
    if not weights.any():
        raise InputError(f"The constraint '{text}' does not depend on any factor. Correct it, or remove it.")
    return weights, -constant
