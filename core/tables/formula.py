"""Evaluates arithmetic in x0, x1, ... on the columns of an array. Needs NumPy alone, and runs no code."""

import ast
from functools import lru_cache
from typing import Any

import numpy as np

FUNCTIONS: dict[str, Any] = {
    "abs": np.abs,
    "sqrt": np.sqrt,
    "cbrt": np.cbrt,
    "square": np.square,
    "exp": np.exp,
    "log": np.log,
    "log10": np.log10,
    "log1p": np.log1p,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
    "radians": np.radians,
    "degrees": np.degrees,
    "min": np.minimum,
    "max": np.maximum,
}
OPERATORS: dict[type, Any] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}


def evaluate(text: str, x: np.ndarray) -> np.ndarray:
    """One value for each row of `x`, and NaN where the formula has no finite value."""
    with np.errstate(all="ignore"):
        values = _value(_parsed(text), x) + np.zeros(len(x))
    return np.where(np.isfinite(values), values, np.nan)


@lru_cache(maxsize=256)
def _parsed(text: str) -> ast.expr:
    return ast.parse(text.strip(), mode="eval").body


def _value(node: ast.expr, x: np.ndarray) -> Any:
    match node:
        case ast.Constant(int() | float() as number):
            return float(number)
        case ast.Name("pi"):
            return np.pi
        case ast.Name(name) if name[0] == "x" and name[1:].isdecimal():
            return x[:, int(name[1:])]
        case ast.UnaryOp(operator, operand) if type(operator) in OPERATORS:
            return OPERATORS[type(operator)](_value(operand, x))
        case ast.BinOp(left, operator, right) if type(operator) in OPERATORS:
            return OPERATORS[type(operator)](_value(left, x), _value(right, x))
        case ast.Call(ast.Name(name), arguments, []) if name in FUNCTIONS and len(arguments) == FUNCTIONS[name].nin:
            return FUNCTIONS[name](*(_value(argument, x) for argument in arguments))
    raise ValueError(f"not arithmetic: {ast.unparse(node)}")
