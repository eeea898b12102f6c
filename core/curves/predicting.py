"""Predicting curves: whole at one setting, or for rows of inputs and x."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from core.arrays import Floats
from core.curves.results import CurveResult
from core.errors import InputError
from core.models.surrogate import Surrogate
from core.numbers import rounded
from core.prediction.columns import OUTSIDE, PredictedTable, column_names, inputs_of, predict_table
from core.prediction.failing import where_runs_fail
from core.prediction.point import Point, Settings, point_of, settings_of
from core.tables.folding.long import fold_long
from core.tables.limits import check_size
from core.tables.making import make_table, rows_of
from core.tables.matching import has_columns, input_matrix
from core.tables.mixtures import with_absent_parts
from core.tables.table import Table, find_column
from core.wording import quoted


@dataclass(frozen=True, eq=False)
class PredictedCurve:
    result: CurveResult
    legs: tuple[Floats, ...]
    """(4, points) each: x, the prediction, and the low and high ends of its 90% band."""
    outside: bool


def predict_curve(result: CurveResult, point: Point) -> PredictedCurve:
    """As far as runs like it went, and turning where it is expected to."""
    model, x = result.model, np.array([[point[each.header] for each in result.inputs]])
    ends, reach = np.vstack([model.grid, model.band(x)[:, 0]]), model.reach(x)[0]
    if model.turns:
        reach = np.where(np.isnan(reach), np.nan, model.turns(model.emulator.encoder(x)).reshape(-1, 2))
    legs = []
    for leg, (first, last) in zip(result.grid.legs, reach, strict=True):
        if last > first:
            index = np.unique(np.clip(np.arange(leg.start, leg.stop), first, last).clip(leg.start, leg.stop - 1))
            legs.append(np.array([np.interp(index, np.arange(len(values)), values) for values in ends]))
    return PredictedCurve(result, tuple(legs), bool(model.outside(x)[0]))


def with_curves(surrogates: Sequence[Surrogate], curves: Sequence[CurveResult]) -> tuple[Surrogate, ...]:
    """For whatever needs only the models' targets, inputs and ranges."""
    return (*surrogates, *(curve.ground for curve in curves))


def predict_rows(surrogates: Sequence[Surrogate], curves: Sequence[CurveResult], table: Table) -> PredictedTable:
    """A curve is predicted at each row's x. Without any x or number to predict, each row becomes a whole curve."""
    placed = [curve for curve in curves if has_columns(table, [curve.along.header])]
    if not (placed or surrogates):
        placed = [curve for curve in curves if curve.along == curves[0].along]
        table = _whole_curves(table, placed[0])
    if left := [curve for curve in curves if curve not in placed]:
        names, axes = quoted(c.target.name for c in left), quoted(dict.fromkeys(c.along.header for c in left))
        table = replace(table, notes=(*table.notes, f"To predict {names} too, add a column {axes}."))
    if not placed:
        return predict_table(surrogates, table)
    among, ground = with_curves(surrogates, curves), placed[0].ground
    x = with_absent_parts(input_matrix(table, ground.inputs), [each for each in ground.relations if each.is_mixture])
    numbers: dict[str, Any] = (
        predict_table(surrogates, table).columns if surrogates else {OUTSIDE: np.zeros(len(x), bool)}
    )
    outside = numbers.pop(OUTSIDE)
    for curve in placed:
        along = input_matrix(table, [curve.along])[:, 0]
        if len(empty := np.flatnonzero(np.isnan(along))):
            raise InputError(f"Row {empty[0] + 1} has no '{curve.along.header}'. Fill it in, or delete the row.")
        ends, beyond = curve.model.at(x, along)
        numbers.update(zip(column_names(curve.target, among), ends, strict=True))
        outside = outside | beyond
    return PredictedTable(
        table, numbers | {OUTSIDE: outside}, np.isnan(x).sum(axis=1) > 0, ground.fails(x), where_runs_fail([ground])
    )


def a_row_a_run(table: Table, curves: Sequence[CurveResult]) -> Table:
    """For the check of measured numbers, which a long table repeats at every point."""
    for curve in curves:
        with suppress(InputError):
            return fold_long(table, find_column(table, curve.along.name))
    return table


def _whole_curves(table: Table, result: CurveResult) -> Table:
    check_size("The table of whole curves", rows=table.row_count * len(result.model.grid))
    points = (dict(zip((each.header for each in result.inputs), x, strict=True)) for x in _filled(table, result))
    paths = [np.hstack(predict_curve(result, point).legs)[0] for point in points]
    rows = np.repeat(np.arange(table.row_count), [len(path) for path in paths])
    along = make_table("", {result.along.header: np.concatenate(paths)}).columns
    note = f"There is no column '{result.along.header}', so each row became a whole curve."
    columns = (*(rows_of(column, rows) for column in table.columns), *along)
    return replace(table, columns=columns, notes=(*table.notes, note), hidden_rows=())


def _filled(table: Table, result: CurveResult) -> Floats:
    x = input_matrix(table, result.inputs)
    return np.where(np.isnan(x), result.model.domain.typical, x)


def predict_typed(
    surrogates: Sequence[Surrogate], curves: Sequence[CurveResult], rows: Sequence[Settings]
) -> dict[str, list[Any]]:
    """Columns: the inputs, each curve's x, and the predictions. A row without an x gets one midway."""
    models = with_curves(surrogates, curves)
    settings = [settings_of(inputs_of(models), point_of(models, row)) for row in rows]
    own: dict[str, list[Any]] = {each.header: [row[each.header] for row in settings] for each in inputs_of(models)}
    for curve in curves:
        midway = rounded(float(np.median(curve.model.grid)), 2)
        own.setdefault(curve.along.header, [row.get(curve.along.header, midway) for row in rows])
    predicted = predict_rows(surrogates, curves, make_table("", own)).columns
    return own | {name: column.tolist() for name, column in predicted.items()}
