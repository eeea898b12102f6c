"""Charts of curves, for pages and for the report."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from app.plots.chart import Axis, Chart, Grid
from app.plots.layers import Band, Bars, Colour, Layer, Line, Points
from core.arrays import Floats
from core.curves.curve import Curve, quantity_of
from core.curves.predicting import PredictedCurve
from core.curves.results import CurveResult
from core.tables.curve_column import CurveColumn
from core.tables.dataset import Variable
from core.tables.scales import looks_logarithmic

BAND, RUN = "Prediction and 90% band", "The run itself"
MOST_POINTS_IN_ALL, FEWEST_POINTS, MOST_POINTS = 20_000, 30, 400
MOST_MARKED, MOST_RUNS_SHOWN, HEADROOM = 60, 60, 0.05
EXAMPLES = {"Best": 0.0, "Typical": 0.5, "Worse than 9 in 10": 0.9, "Worst": 1.0}


def x_axis(along: Variable, x: Floats) -> Axis:
    return Axis.of(replace(along, log=looks_logarithmic(np.unique(x))))


def _thinned(x: Floats, y: Floats, most: int) -> tuple[Floats, Floats]:
    kept = np.linspace(0, len(x) - 1, min(len(x), most)).round().astype(int)
    return x[kept], y[kept]


def runs_chart(column: CurveColumn, selected: Collection[int] = (), excluded: Collection[int] = ()) -> Chart:
    """Every run's curve. Those of the table's rows `selected` stand out."""
    rows = set(np.flatnonzero(np.diff(column.edges)).tolist())
    most = int(np.clip(MOST_POINTS_IN_ALL / max(len(rows), 1), FEWEST_POINTS, MOST_POINTS))
    others = rows.difference(selected)
    kinds: tuple[tuple[set[int], str, Colour, float], ...] = (
        (others.intersection(excluded), "Excluded", "muted", 1.0),
        (others.difference(excluded), "Runs" * bool(len(selected) or len(excluded)), 0, 1.0),
        (rows.intersection(selected), "Selected", 1, 2.6),
    )
    layers = []
    for some, name, colour, width in (kind for kind in kinds if kind[0]):
        parts = [np.append(_thinned(*column.points(row), most), [[np.nan]] * 2, axis=1) for row in sorted(some)]
        x, y = np.hstack(parts)
        layers.append(Line(x, y, name, colour, width=width))
    longest = column.points(int(np.diff(column.edges).argmax()))[0] if rows else column.x
    return Chart(x_axis(column.along, longest), Axis.of(column.target), tuple(layers))


def _band_layers(legs: Sequence[Floats], colour: Colour = 0) -> list[Layer]:
    """Each leg is (4, points): x, the prediction, and the ends of its band."""
    bands: list[Layer] = [Band(x, low, high, BAND, colour) for x, _, low, high in legs]
    return [*bands, *(Line(x, y, BAND, colour) for x, y, _, _ in legs)]


def reach_of(result: CurveResult) -> tuple[float, float]:
    """A scale that need not move while an input is dragged."""
    return float(result.held_out[0].min()), float(result.held_out[0].max())


def predicted_chart(predicted: PredictedCurve, reach: tuple[float, float] | None = None) -> Chart:
    result, limits = predicted.result, None
    if reach:
        room = HEADROOM * (reach[1] - reach[0])
        limits = reach[0] - room, reach[1] + room
    along = replace(x_axis(result.along, result.model.grid), limits=(result.model.grid.min(), result.model.grid.max()))
    layers = _band_layers(predicted.legs, "warning" if predicted.outside else 0)
    return Chart(along, Axis.of(result.target, limits), tuple(layers))


def left_out_chart(result: CurveResult, column: CurveColumn, run: int, title: str = "") -> Chart:
    """One of `result.rows`, by its place there, against what was predicted without it."""
    row, grid = int(result.rows[run]), result.grid
    x, y = column.points(row)
    ends, reached = np.vstack([grid.x, result.held_out[:, run]]), ~np.isnan(grid.resample(Curve(x, y)))
    legs = [ends[:, leg][:, reached[leg]] for leg in grid.legs if reached[leg].any()]
    own: Layer = Points(x, y, RUN, "ink", size=4)
    if np.diff(column.edges).max() > MOST_MARKED:
        own = Line(*_thinned(x, y, MOST_POINTS), RUN, "ink", width=1.1)
    title = f"{title}: row {row + 1}" if title else f"Row {row + 1}"
    return Chart(x_axis(result.along, grid.x), Axis.of(result.target), (*_band_layers(legs), own), title)


def examples_grid(result: CurveResult, column: CurveColumn, columns: int) -> Grid:
    order = np.argsort(result.errors)
    runs = {name: int(order[int(level * (len(order) - 1))]) for name, level in EXAMPLES.items()}
    return Grid(tuple(left_out_chart(result, column, run, name) for name, run in runs.items()), columns)


def every_run_grid(result: CurveResult, column: CurveColumn) -> Grid:
    """The worst first."""
    return Grid(tuple(left_out_chart(result, column, run) for run in np.argsort(-result.errors)[:MOST_RUNS_SHOWN]))


def shares_chart(result: CurveResult, most: int = 15) -> Chart:
    order = np.argsort(-result.shares)[:most]
    shares, names = 100 * result.shares[order], tuple(result.inputs[place].name for place in order)
    bars = Bars(np.arange(len(order)), shares, horizontal=True, labels=tuple(f"{share:.0f}%" for share in shares))
    label = f"Share of the change in the {quantity_of(result.target.name)} curve [%]"
    return Chart(Axis(label), Axis(categories=names), (bars,))
