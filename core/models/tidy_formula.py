"""Makes an evolved formula readable: constants gathered, like terms joined, and digits cut to those that matter."""

import ast
from collections import Counter, defaultdict

import numpy as np

from core.arrays import Floats
from core.tables.formula import evaluate

Product = tuple[tuple[str, int], ...]
"""Factors' texts with their powers."""
Sum = dict[Product, float]


def tidy(text: str, x: Floats, tolerance: float) -> str:
    """With the fewest digits that keep its values at `x` within `tolerance`."""
    exact, tree = evaluate(text, x), ast.parse(text, mode="eval").body
    for digits in range(3, 17):
        short = _Writer(digits).text_of(tree)
        if "inf" not in short and "nan" not in short and (abs(evaluate(short, x) - exact) <= tolerance).all():
            return short
    return text


class _Writer:
    def __init__(self, digits: int) -> None:
        self.digits = digits

    def text_of(self, node: ast.expr) -> str:
        return self._written(self._sum(node))

    def _sum(self, node: ast.expr) -> Sum:
        if not any(isinstance(part, ast.Name) and part.id[0] == "x" for part in ast.walk(node)):
            return {(): float(evaluate(ast.unparse(node), np.zeros((1, 0)))[0])}
        match node:
            case ast.BinOp(left, ast.Add() | ast.Sub() as operator, right):
                total = defaultdict(float, self._sum(left))
                for product, weight in self._sum(right).items():
                    total[product] += weight if isinstance(operator, ast.Add) else -weight
                return total
            case ast.BinOp(left, ast.Mult(), right):
                return self._times(self._sum(left), self._sum(right))
            case ast.BinOp(left, ast.Div(), right):
                return self._times(self._sum(left), self._power(self._sum(right), -1))
            case ast.BinOp(left, ast.Pow(), ast.Constant(int() as power)):
                return self._power(self._sum(left), power)
            case ast.UnaryOp(ast.USub(), operand):
                return self._times({(): -1.0}, self._sum(operand))
            case ast.Call(ast.Name("abs" | "sqrt" as name), [argument]) if self._has_size(name, argument):
                product, weight = self._single(self._sum(argument))
                if name == "abs" and all(factor.startswith(("sqrt(", "exp(")) for factor, _ in product):
                    return {product: abs(weight)}
                inside = self._written({product: 1.0})
                return {((f"{name}({inside})", 1),): abs(weight) ** (1 if name == "abs" else 0.5)}
            case ast.Call(ast.Name(name), [argument]):
                return {((f"{name}({self.text_of(argument)})", 1),): 1.0}
        return {((node.id if isinstance(node, ast.Name) else f"({ast.unparse(node)})", 1),): 1.0}

    def _has_size(self, function: str, argument: ast.expr) -> bool:
        """Whether the argument is one term, whose weight can move out of the function."""
        weights = list(self._sum(argument).values())
        return len(weights) == 1 and (function == "abs" or weights[0] > 0)

    def _single(self, terms: Sum) -> tuple[Product, float]:
        """As one term. A sum goes in brackets, with its first weight taken out."""
        product, weight = next(iter(terms.items()))
        if len(terms) == 1:
            return product, weight
        weight = weight or 1.0
        return ((f"({self._written({key: value / weight for key, value in terms.items()})})", 1),), weight

    def _power(self, terms: Sum, power: int) -> Sum:
        product, weight = self._single(terms)
        with np.errstate(all="ignore"):
            return {tuple((factor, own * power) for factor, own in product): float(np.float64(weight) ** power)}

    def _times(self, left: Sum, right: Sum) -> Sum:
        for number, other in ((left, right), (right, left)):
            if list(number) == [()]:
                return {product: weight * number[()] for product, weight in other.items()}
        (first, first_weight), (second, second_weight) = self._single(left), self._single(right)
        powers = Counter(dict(first))
        powers.update(dict(second))
        return {tuple(sorted(item for item in powers.items() if item[1])): first_weight * second_weight}

    def _written(self, terms: Sum) -> str:
        text = ""
        for product, weight in terms.items():
            term = f"{abs(weight):.{self.digits}g}"
            for factor, power in sorted(product, key=lambda item: item[1] < 0):
                term += f" {'*' if power > 0 else '/'} {factor}" + (f" ** {abs(power)}" if abs(power) > 1 else "")
            text += (" - " if weight < 0 else " + ") + term.removeprefix("1 * ")
        return text[3:] if text[1] == "+" else "-" + text[3:]
