"""The exported script's own code for curves. Needs NumPy alone."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from core.curves.model import CurveModel
from core.export.python.script_runtime import MODELS, Input, Models
from core.models.forms import Array


@dataclass(frozen=True, eq=False)
class CurveTarget:
    header: str
    along: str
    columns: tuple[str, ...]
    model: CurveModel


@dataclass(frozen=True, eq=False)
class CurveModels(Models):
    """`inputs` end with each curve's x. Rows that lack those get only the `targets`, which are numbers."""

    curves: tuple[CurveTarget, ...] = ()

    @property
    def settings(self) -> tuple[Input, ...]:
        return self.inputs[: len(self.curves[0].model.domain.low)]

    def matrix(self, rows: Any) -> Array:
        rows = rows if hasattr(rows, "__len__") else list(rows)
        try:
            return super().matrix(rows)
        except ValueError as problem:
            # Only the lack of a column is excused, and not a bad value in it.
            if not self.targets or not str(problem).startswith(("The rows have no column", "Each row needs")):
                raise
            return Models(self.settings, ()).matrix(rows)

    def predict(self, x: Array) -> Array:
        columns = list(self.table(x).values())[:-1:3]
        return columns[0] if len(columns) == 1 else np.column_stack(columns)

    def table(self, x: Array) -> dict[str, Array]:
        count, headers = len(self.settings), [each.header for each in self.inputs]
        columns = super().table(x[:, :count])
        outside = columns.pop("outside data")
        for curve in self.curves if x.shape[1] > count else ():
            ends, beyond = curve.model.at(x[:, :count], x[:, headers.index(curve.along)])
            columns.update(zip(curve.columns, ends, strict=True))
            outside |= beyond
        return {**columns, "outside data": outside}


def curve_x(target: str = "") -> Array:
    """The x at which a curve was modelled, in the order of the test. By default the first curve's."""
    assert isinstance(MODELS, CurveModels)
    return {curve.header: curve.model.grid for curve in MODELS.curves}[target or MODELS.curves[0].header].copy()
