"""The runs that have a curve, as a model sees them."""

import math
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.curves.curve import Curve
from core.errors import InputError
from core.tables.building import input_values, kept_together
from core.tables.choices import Choices
from core.tables.dataset import Variable
from core.tables.outcomes import failed_rows
from core.tables.physical_limits import guess_limits
from core.tables.table import Table


@dataclass(frozen=True, eq=False, kw_only=True)
class CurveRuns:
    """Without the runs that are excluded or have failed. There may be none."""

    inputs: tuple[Variable, ...]
    target: Variable
    along: Variable
    x: Floats
    """(runs, inputs) in the user's units, with categories as indices and NaN for missing."""
    rows: Ints
    """Each run's index in the table."""
    curves: tuple[Curve, ...]
    groups: Ints
    """Runs with the same number, such as replicates, are left out together when the model is scored."""
    derived: tuple[str, ...] = ()
    """As in `Dataset`."""
    limits: tuple[float, float] = (-math.inf, math.inf)
    """The target's physical limits."""


def curve_runs(table: Table, choices: Choices, header: str) -> CurveRuns:
    column = table.curve(header)
    usable = ~choices.excluded(table.row_count) & ~failed_rows(table, choices)
    rows = np.flatnonzero(usable & (column.counts(table.row_count) > 0))
    inputs, x, derived = input_values(table, choices, header, rows)
    curves = tuple(Curve(*column.points(row)) for row in rows.tolist())
    means = np.array([curve.y.mean() for curve in curves])
    groups = kept_together(table, choices, rows, x, means)[0] if len(rows) > 1 else np.arange(len(rows))
    limits = guess_limits(column.target.name, column.target.unit, column.y) if len(rows) else (-math.inf, math.inf)
    limits = choices.limits.get(header, limits)
    if any(curve.y.min() < limits[0] or curve.y.max() > limits[1] for curve in curves):
        raise InputError(
            f"'{header}' has values outside its limits, {limits[0]:g} to {limits[1]:g}. Change the limits."
        )
    return CurveRuns(
        inputs=inputs,
        target=column.target,
        along=column.along,
        x=x,
        rows=rows,
        curves=curves,
        groups=groups,
        derived=derived,
        limits=limits,
    )
