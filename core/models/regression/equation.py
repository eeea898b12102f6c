"""A regression written out, for an average block."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from core.models.regression.layout import Factor, Layout
from core.models.regression.model import Model
from core.models.regression.polynomial import NUMBER, Atom, Monomial, multiplied_out
from core.models.regression.terms import power_mark
from core.numbers import rounded
from core.tables.patterns import sample_rows

FEWEST_DIGITS, MOST_DIGITS = 4, 15
ROUNDING_ERROR = 0.01
"""Of the runs' scatter. In real units large terms cancel, so more digits may be needed to stay within it."""


def equation_terms(model: Model, coded: bool) -> list[tuple[str, float]]:
    """Each product's name and coefficient. The constant has no name, and every level of a category has a term."""
    return [(_name(model.layout, monomial), value) for monomial, value in _coefficients(model, coded).items()]


def equation(model: Model, coded: bool) -> str:
    """Its right-hand side. A level in brackets is 1 in that category, and 0 in the others."""
    coefficients = _coefficients(model, coded)
    digits = _digits(model, coefficients, coded)
    parts = (
        f"{'−' if value < 0 else '+'} {abs(value):.{digits}g} {_name(model.layout, monomial, coded)}".strip()
        for monomial, value in coefficients.items()
    )
    text = " ".join(parts).removeprefix("+ ")
    return f"−{text[2:]}" if text.startswith("−") else text


def coding(factors: Sequence[Factor]) -> list[str]:
    """How each number is coded."""
    texts = []
    for factor in (factor for factor in factors if not factor.is_category):
        if factor.mixture:
            texts.append(f"{factor.name} / {factor.total:.6g}")
        else:
            middle, half_span = factor.coding
            name = f"ln({factor.name})" if factor.variable.log else factor.name
            texts.append(f"({name} {'+' if middle < 0 else '−'} {abs(middle):.7g}) / {half_span:.7g}")
    return texts


def _coefficients(model: Model, coded: bool) -> dict[Monomial, float]:
    factors = model.layout.factors
    found = {}
    for monomial, share in multiplied_out(model, coded).items():
        totals = 1 if coded else np.prod([factors[atom.position].total for atom in monomial])
        found[monomial] = float(share @ model.coefficients / totals)
    # Taking a setting out of its coding leaves terms, such as a constant, that a blend's parts take up.
    mixture = next((factor.mixture for factor in factors if factor.mixture), ())
    for monomial in list(found) if mixture else ():
        crossed = {part: tuple(sorted((*monomial, Atom(part)))) for part in mixture}
        if found.keys() >= set(crossed.values()) and not any(atom.position in mixture for atom in monomial):
            value = found.pop(monomial)
            for part, product in crossed.items():
                found[product] += value / (1 if coded else factors[part].total)
    return dict(sorted(found.items(), key=lambda item: (len(item[0]), len(set(item[0])))))


def _name(layout: Layout, monomial: Monomial, coded: bool = False) -> str:
    def name(atom: Atom) -> str:
        factor = layout.factors[atom.position]
        if atom.level != NUMBER:
            return f"[{factor.name} = {factor.variable.categories[atom.level]}]"
        return f"ln({factor.name})" if factor.variable.log and not coded else factor.name

    return " × ".join(name(atom) + power_mark(degree) for atom, degree in Counter(monomial).items())


def _digits(model: Model, coefficients: dict[Monomial, float], coded: bool) -> int:
    some = sample_rows(len(model.y), 200)

    def values(atom: Atom) -> np.ndarray:
        factor = model.layout.factors[atom.position]
        own = factor.values[some]
        if atom.level != NUMBER:
            return own == atom.level
        return (
            own * (1 if coded else factor.total)
            if factor.mixture or not coded
            else (own - factor.coding[0]) / factor.coding[1]
        )

    columns = np.array([np.prod([np.ones(len(some)), *map(values, monomial)], axis=0) for monomial in coefficients])
    allowed = ROUNDING_ERROR * max(np.sqrt(np.nan_to_num(model.variance)), ROUNDING_ERROR * model.y.std())
    for digits in range(FEWEST_DIGITS, MOST_DIGITS):
        if np.abs([rounded(value, digits) - value for value in coefficients.values()] @ columns).max() <= allowed:
            return digits
    return MOST_DIGITS
