"""A wide table: a row a run, and a column for each point of a curve, with its x in the header."""

import re
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats
from core.errors import InputError
from core.tables.curve_column import CurveColumn
from core.tables.folding.long import unread_points
from core.tables.table import UNNAMED, Column, Table
from core.tables.units import is_unit, split_header, unbracketed
from core.tables.variable import Variable
from core.wording import labelled

FEWEST_COLUMNS, UNNAMED_X, UNNAMED_Y = 5, "x", "y"
NUMBER = re.compile(r"(?:(?<![^\s_=(@\[])-)?\d+(?:[.,]\d+)?(?:[eE][+-]?\d+)?")
JOINT = re.compile(r"(?i)(?:[\s_(\[,@-]+(?:at|after))?[\s_(\[,@-]*$")
X_NAME = re.compile(r"(?:^|[\s_(\[,@])(?:at )?([^\W\d_]+) ?= ?$")
ALIKE = 0.8
"""The correlation of neighbouring points over the runs. Inputs that are called x1, x2, ... have next to none."""


@dataclass(frozen=True, eq=False)
class Series:
    """Columns whose headers differ only in one number."""

    before: str
    after: str
    unit: str
    columns: tuple[Column, ...]
    x: Floats

    @property
    def values(self) -> Floats:
        return np.column_stack([column.numbers for column in self.columns])

    @property
    def is_smooth(self) -> bool:
        values = self.values
        both = ~np.isnan(values[:, 1:] + values[:, :-1])
        sides = [np.where(both, side, 0) for side in (values[:, 1:], values[:, :-1])]
        a, b = (both * (side - side.sum(axis=0) / np.maximum(both.sum(axis=0), 1)) for side in sides)
        return bool((a * b).sum() > ALIKE * np.sqrt((a * a).sum(axis=0) * (b * b).sum(axis=0)).sum())

    def variables(self, along: str) -> tuple[Variable, Variable]:
        """The curve's y and x. `along` names the x, unless it is UNNAMED_X."""
        before, unit, (x_name, x_unit) = self.before, self.unit, split_header(along)
        if named := X_NAME.search(before):
            before, x_name = before[: named.start()], named[1] if along == UNNAMED_X else x_name
        after = unbracketed(self.after.strip(" _")).strip(")]")
        name = JOINT.sub("", before).strip() or ("" if is_unit(after) else after)
        if not name and not after:
            after, unit = unit, ""
        name, x_unit = name or UNNAMED_Y, x_unit or (after if is_unit(after) else "")
        name, unit = (name, unit) if unit else split_header(name)
        return Variable(labelled(name, unit), name, unit), Variable(labelled(x_name, x_unit), x_name, x_unit)


def find_series(table: Table) -> list[Series]:
    found: dict[tuple[str, str, str], list[tuple[Column, float]]] = {}
    for column in table.columns:
        # What was taken for the unit of 'q (t=5)' is none.
        name, unit = (column.header, "") if "=" in column.unit else (column.name, column.unit)
        name = re.sub(r" #\d+$", "", name)
        if (column.statistics[0] or not column.filled) and not name.startswith(UNNAMED):
            for match in NUMBER.finditer(name):
                key = name[: match.start()], name[match.end() :], unit
                found.setdefault(key, []).append((column, float(match[0].replace(",", "."))))
    series, taken = [], set[Column]()
    for (before, after, unit), members in sorted(found.items(), key=lambda item: -len({x for _, x in item[1]})):
        columns, x = zip(*members, strict=True)
        if len(set(x)) >= FEWEST_COLUMNS and taken.isdisjoint(columns):
            series.append(Series(before, after, unit, columns, np.array(x)))
            taken.update(columns)
    return sorted(series, key=lambda each: table.columns.index(each.columns[0]))


def curve_series(table: Table) -> list[Series]:
    """Those that are smooth, or failing any, the last."""
    series = find_series(table)
    return [each for each in series if each.is_smooth] or series[-1:]


def fold_wide(table: Table, series: list[Series], along: str) -> Table:
    points = [column for each in series for column in each.columns]
    if not (columns := tuple(column for column in table.columns if column not in points)):
        raise InputError(f"{table.name} holds only the points of curves. Add a column for each input.")
    curves, notes = list[CurveColumn](), []
    for each in series:
        y, x = each.variables(along)
        if y.header in (curve.header for curve in curves):
            y = Variable(header := f"{y.name} #{len(curves) + 1}", header, y.unit)
        order = _test_order(each)
        curves.append(CurveColumn.of(y, x, [(each.x[order], row[order]) for row in each.values]))
        ends = each.columns[0].header, each.columns[-1].header
        notes.append(f"The {len(each.x)} columns from '{ends[0]}' to '{ends[1]}' are the curve '{y.header}'.")
    return replace(table, columns=columns, curves=tuple(curves), notes=(*table.notes, *notes, *unread_points(points)))


def _test_order(series: Series) -> np.ndarray:
    """Headers that were sorted as text, 1, 10, 2, do not double back."""
    names = [column.name for column in series.columns]
    return np.argsort(series.x, kind="stable") if names == sorted(names) else np.arange(len(names))
