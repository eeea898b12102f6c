"""A predictor as spreadsheet formulae, in functions that Excel 2010 and LibreOffice have.

Each function takes the addresses of its inputs' cells. An error in a cell stands for NaN.
"""

import ast
import math

import numpy as np

from core.export.excel.working_cells import NoFormulae, Working, number, span
from core.models import forms
from core.models.predictor import Decoder, Encoder, Predictor

OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^", ast.USub: "-", ast.UAdd: "+"}
SPELT_DIFFERENTLY = {"log": "LN({0})", "log1p": "LN(1+{0})", "square": "{0}^2", "cbrt": "SIGN({0})*ABS({0})^(1/3)"}
LONGEST_EXPRESSION = 500


def predictor_cell(working: Working, predictor: Predictor, inputs: list[str]) -> str:
    features = _encoded(working, predictor.encoder, inputs)
    return _decoded(working, predictor.decoder, _form(working, predictor.form, features))


def expression(working: Working, text: str, x: list[str]) -> str:
    """For a formula in x0, x1, ..."""

    def translated(node: ast.expr) -> str:
        match node:
            case ast.Constant(int() | float() as value):
                return number(value)
            case ast.Name(name):
                return "PI()" if name == "pi" else x[int(name[1:])]
            case ast.UnaryOp(operator, operand):
                return f"({OPERATORS[type(operator)]}{translated(operand)})"
            case ast.BinOp(left, operator, right):
                formula = f"({translated(left)}{OPERATORS[type(operator)]}{translated(right)})"
                return formula if len(formula) < LONGEST_EXPRESSION else working.add("part of a formula", formula)
            case ast.Call(ast.Name(name), arguments):
                call = SPELT_DIFFERENTLY.get(name, f"{name.upper()}({{0}})")
                return working.add(name, call.format(",".join(map(translated, arguments))))
        raise ValueError(f"not arithmetic: {ast.unparse(node)}")

    return translated(ast.parse(text.strip(), mode="eval").body)


def _encoded(working: Working, encoder: Encoder, inputs: list[str]) -> list[str]:
    derived = [working.add("derived column", expression(working, each.text, inputs)) for each in encoder.derived]
    columns, features = [*inputs, *derived], []
    for index, source in enumerate(encoder.sources):
        value = columns[source]
        if encoder.categories[index] >= 0:
            value = f"IF({value}={encoder.categories[index]},1,0)"
        if encoder.log_floors[index] > 0:
            value = f"LN(MAX({value},{number(encoder.log_floors[index])}))"
        filled = f"IFERROR({value},{number(encoder.fills[index])})"
        scaled = f"({filled}-{number(encoder.centres[index])})/{number(encoder.spreads[index])}"
        features.append(working.add("scaled feature", scaled))
    if encoder.rotation is None:
        return features
    return _layer(working, "principal component", features, encoder.rotation, np.zeros(encoder.rotation.shape[1]))


def _decoded(working: Working, decoder: Decoder, value: str) -> str:
    target = f"{number(decoder.centre)}+{number(decoder.spread)}*{value}"
    if decoder.logged:
        target = f"EXP(MIN({target},700))"
    for function, limit in zip(("MAX", "MIN"), decoder.limits, strict=True):
        if math.isfinite(limit):
            target = f"{function}({target},{number(limit)})"
    return working.add("prediction", target)


def _form(working: Working, form: forms.Form, x: list[str]) -> str:
    """`x` lies side by side."""
    match form:
        case forms.Linear():
            return _linear(working, form, x)
        case forms.KernelSum():
            return _kernel_sum(working, form, x)
        case forms.Network():
            for weights, biases in zip(form.weights[:-1], form.biases[:-1], strict=True):
                x = _layer(working, "hidden unit", x, weights, biases, "TANH")
            return _layer(working, "output unit", x, form.weights[-1], form.biases[-1])[0]
        case forms.Formula():
            return _formula(working, form, x)
        case forms.Warped():
            return _warped(working, form, x)
        case forms.Blend():
            members = zip(form.members, form.weights, strict=True)
            return working.total("blend", [f"{number(w)}*{_form(working, member, x)}" for member, w in members if w])
    raise NoFormulae(form.why_no_formulae)


def _formula(working: Working, form: forms.Formula, x: list[str]) -> str:
    value = working.add("formula", expression(working, form.text, x))
    if form.box is None:
        return value
    nearest = [
        working.add("feature within its range", f"MEDIAN({number(low)},{cell},{number(high)})")
        for cell, low, high in zip(x, *form.box, strict=True)
    ]
    return working.add("formula where it has a value", f"IFERROR({value},{expression(working, form.text, nearest)})")


def _layer(
    working: Working, label: str, x: list[str], weights: forms.Array, biases: forms.Array, function: str = ""
) -> list[str]:
    block = working.store(f"A row for each {label}: its weights", weights.T)
    return [
        working.add(label, f"{function}(SUMPRODUCT({span(x)},{block.row(unit, 0, len(x) - 1)})+{number(bias)})")
        for unit, bias in enumerate(biases)
    ]


def _shifted(working: Working, label: str, x: list[str], middles: forms.Array, spans: forms.Array) -> list[str]:
    return [
        working.add(label, f"({cell}-{number(middle)})/{number(width)}")
        for cell, middle, width in zip(x, middles, spans, strict=True)
    ]


def _linear(working: Working, form: forms.Linear, x: list[str]) -> str:
    if form.middle is not None and form.half_span is not None:
        x = _shifted(working, "centred feature", x, form.middle, form.half_span)
    terms = [
        "*".join([number(weight), *(x[factor] for factor in factors if factor >= 0)])
        for factors, weight in zip(form.factors, form.weights, strict=True)
        if weight
    ]
    return working.total("sum of terms", [number(form.offset), *terms])


def _kernel_sum(working: Working, form: forms.KernelSum, x: list[str]) -> str:
    if not len(form.centres):
        return working.add("kernel sum", number(form.offset))
    by_distance = form.kernel in ("matern", "gaussian")
    middle = form.centres.mean(axis=0) if by_distance else np.zeros(len(x))
    centres = form.centres - middle
    scales = np.broadcast_to(form.scales, len(x))
    point = span(
        [
            working.add("kernel feature", f"{cell}*{number(scale)}-{number(shift)}")
            for cell, scale, shift in zip(x, scales, middle, strict=True)
        ]
    )
    block = working.store(
        "A row for each centre of a kernel: its weight, its squared length, and its coordinates",
        np.column_stack([form.weights, (centres**2).sum(axis=1), centres]),
    )
    product = f"MMULT({block.columns(2, len(x) + 1)},TRANSPOSE({point}))"
    square = f"ABS({block.column(1)}+SUMSQ({point})-2*{product})"
    kernel = {
        "matern": f"(1+SQRT({square})+{square}/3)*EXP(-SQRT({square}))",
        "gaussian": f"EXP(-{square})",
        "linear": product,
        "polynomial": f"({product}+{number(form.shift)})^{form.degree}",
        "sigmoid": f"TANH({product}+{number(form.shift)})",
    }[form.kernel]
    return working.add("kernel sum", f"SUM({block.column(0)}*{kernel})+{number(form.offset)}", array=True)


def _warped(working: Working, form: forms.Warped, x: list[str]) -> str:
    bent = []
    for unit, strength in zip(
        _shifted(working, "feature from 0 to 1", x, form.low, form.span), form.strengths, strict=True
    ):
        inside = f"MEDIAN(0,{unit},1)"
        logarithm = f"LN(1+{number(math.expm1(strength))}*{inside})/{number(strength)}"
        bent.append(working.add("bent feature", f"{logarithm}+{unit}-{inside}"))
    value, strength = _form(working, form.inner, bent), form.target_strength
    inside = f"MIN({value},1)" if strength > 0 else f"MAX({value},0)"
    straight = f"(EXP({number(strength)}*{inside})*(1+{number(strength)}*({value}-{inside}))-1)"
    return working.add(
        "straightened", f"{number(form.target_low)}+{number(form.target_span / math.expm1(strength))}*{straight}"
    )
