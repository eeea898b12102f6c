"""Models as one Python file: the source of Grainfit's own evaluator, and then the fitted numbers."""

import ast
import base64
import dataclasses
import io
import math
import textwrap
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from core.curves.predicting import with_curves
from core.curves.results import CurveResult
from core.export.python.curve_runtime import CurveModels, CurveTarget
from core.export.python.script_runtime import Input, Models, Target
from core.models.surrogate import Surrogate
from core.prediction.columns import column_names
from core.version import VERSION

ROOT = Path(__file__).parents[3]
SOURCE_FILES = (
    "core/tables/formula.py",
    "core/models/forms.py",
    "core/models/predictor.py",
    "core/models/domain.py",
    "core/models/success.py",
    "core/models/intervals.py",
    "core/export/python/script_runtime.py",
)
CURVE_FILES = "core/curves/legs.py", "core/curves/model.py", "core/export/python/curve_runtime.py"
MOST_WRITTEN_OUT = 64
OPENING = f'''"""Models fitted by Grainfit {VERSION}. Needs Python 3.10 or later and NumPy.

predict(rows)        The predictions: one value a row, or (rows, targets) if there are several targets.
predict_table(rows)  A dict of columns: each target's prediction and 90% interval, and the mark for outside the data.

`rows` is a list of dicts, a dict of columns or a DataFrame, with the names in INPUTS, or lists of values in that order.
Give values in the units of the names, categories by name, and None for a missing value.
"""

from typing import Any

# Defined below. With postponed annotations, dataclasses fail in a file that is loaded by its path.
Form = Any
'''


ABOUT_CURVES = """
INPUTS end with the curves' x: a row is one point of a curve. Rows without it get only the targets that are numbers.
Where x doubles back, as in loading and unloading, give each test's rows together and in its order.
curve_x(target)      The x at which a curve was modelled.
"""


def script_text(surrogates: Sequence[Surrogate], curves: Sequence[CurveResult] = ()) -> str:
    """For models that share their inputs, as those of one table do."""
    among = with_curves(surrogates, curves)
    inputs = (*among[0].inputs, *{curve.along.header: curve.along for curve in curves}.values())
    targets = [
        Target(
            header=surrogate.target.header,
            model=surrogate.model,
            columns=column_names(surrogate.target, among),
            predictor=surrogate.predictor,
            intervals=surrogate.intervals,
            domain=surrogate.domain,
            failing=surrogate.failures.region if surrogate.failures else None,
        )
        for surrogate in surrogates
    ]
    models = Models(tuple(Input(each.header, each.name, each.categories) for each in inputs), tuple(targets))
    opening, files = OPENING, SOURCE_FILES + CURVE_FILES * bool(curves)
    if curves:
        own = (CurveTarget(c.target.header, c.along.header, column_names(c.target, among), c.model) for c in curves)
        models = CurveModels(models.inputs, models.targets, tuple(own))
        opening = OPENING.replace('\n"""\n', f'\n{ABOUT_CURVES}"""\n', 1)
    names = f"INPUTS = {[each.header for each in inputs]!r}\nTARGETS = {[each.target.header for each in among]!r}"
    return "\n".join([opening, *map(source_of, files), names, f"MODELS = {_expression(models)}\n"])


def source_of(name: str) -> str:
    """A file of Grainfit's, without its docstring and its imports of the others."""
    text = (ROOT / name).read_text(encoding="utf-8")
    tree = ast.parse(text)
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    own = [node for node in imports if (node.module or "").split(".")[0] in ("core", "__future__")]
    dropped = {line for node in (tree.body[0], *own) for line in range(node.lineno, (node.end_lineno or 0) + 1)}
    return "".join(line for number, line in enumerate(text.splitlines(keepends=True), 1) if number not in dropped)


def _expression(value: Any) -> str:
    """Python that rebuilds a stored value exactly. Users' text only ever appears through `repr`."""
    if dataclasses.is_dataclass(value):
        fields = [f"{field.name}={_expression(getattr(value, field.name))}" for field in dataclasses.fields(value)]
        return _bracketed(f"{type(value).__name__}(", fields)
    if isinstance(value, np.ndarray):
        if 0 < value.size <= MOST_WRITTEN_OUT:
            return f"np.array({_expression(value.tolist())}, {value.dtype.name!r})"
        content = io.BytesIO()
        np.save(content, value, allow_pickle=False)
        return f"unpack({base64.b64encode(zlib.compress(content.getvalue(), 1))!r})"
    if isinstance(value, tuple | list):
        return _bracketed("(", [_expression(item) for item in value])
    value = value.item() if isinstance(value, np.generic) else value
    return f"float('{value}')" if isinstance(value, float) and not math.isfinite(value) else repr(value)


def _bracketed(opening: str, items: list[str]) -> str:
    if sum(map(len, items)) < 80:
        return f"{opening}{', '.join(items)}{',' * (len(items) == 1)})"
    lines = "".join(f"{item},\n" for item in items)
    return f"{opening}\n{textwrap.indent(lines, '    ')})"
