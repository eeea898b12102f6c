"""Linear relations between factors, read from what the user typed."""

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


@dataclass(frozen=True, eq=False)
class Constraint:
    """`weights @ x <= limit`, or equal to it."""

    text: str
    weights: Floats
    limit: float
    equality: bool


def read_constraints(text: str, factors: Sequence[Variable]) -> list[Constraint]:
    """One constraint for each relation in the text, so two for `1 <= a - b <= 3`."""
    # A name such as "fines <75 µm" holds no relation.
    names = sorted((name for factor in factors for name in (factor.header, factor.name) if name), key=len, reverse=True)
    found = re.finditer(rf"{'|'.join(map(re.escape, names))}|([<>=]=?|[≤≥])", text, re.IGNORECASE)
    relations = [match for match in found if match[1]]
    starts, ends = [0, *(match.end() for match in relations)], [*(match.start() for match in relations), len(text)]
    sides = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    if not relations or not all(map(str.strip, sides)):
        raise InputError(f"The constraint '{text}' needs <=, >= or = between two sides, as in 2 * a + b <= 10.")
    constraints = []
    for relation, left, right in zip(relations, sides, sides[1:], strict=False):
        smaller, larger = (right, left) if relation[0][0] in ">≥" else (left, right)
        weights, constant = _linear_form(f"({smaller}) - ({larger})", factors, text)
        constraints.append(Constraint(text, weights, -constant, relation[0][0] == "="))
    return constraints


def relations_as_constraints(relations: Sequence[Relation], factors: Sequence[Variable]) -> list[Constraint]:
    constraints = []
    for relation in relations:
        weights = np.zeros(len(factors))
        weights[list(relation.places)] = relation.weights
        text = f"{relation.text([factor.name for factor in factors])}, as in every run"
        constraints.append(Constraint(text, weights, relation.total, equality=True))
    return constraints


def _linear_form(formula: str, factors: Sequence[Variable], text: str) -> tuple[Floats, float]:
    """A weight for each factor, and the constant."""
    columns = (Column(f.header, f.name, f.unit, "category" if f.categories else "number", np.ones(1)) for f in factors)
    try:
        expression, headers = translate(formula, Table(tuple(columns)))
    except InputError as error:
        raise InputError(f"The constraint '{text}' cannot be read. {error}") from None
    constant = float(evaluate(expression, np.zeros((1, len(headers))))[0])
    # A long stride keeps a large constant from swallowing the digits of a small weight.
    stride = 2.0 ** np.frexp(max(abs(np.nan_to_num(constant)), 1))[1]
    slopes = (evaluate(expression, stride * np.eye(len(headers))) - constant) / stride
    probes = stride * np.random.default_rng(0).uniform(-3, 3, (8, len(headers)))
    if not np.allclose(evaluate(expression, probes), probes @ slopes + constant, rtol=1e-9, atol=1e-12 * stride):
        raise InputError(
            f"The constraint '{text}' is not linear. Factors may be added, and multiplied by numbers. "
            "Write a ratio such as a / b <= 2 as a <= 2 * b."
        )
    if not slopes.any():
        raise InputError(f"The constraint '{text}' does not depend on any factor. Correct it, or remove it.")
    weight_of = dict(zip(headers, slopes, strict=True))
    return np.array([weight_of.get(factor.header, 0.0) for factor in factors]), constant
