"""Charts of the data itself, before any model."""

import numpy as np

from app.plots.chart import Axis, Chart, ColourScale, Grid
from app.plots.layers import Box, HeatMap, Histogram, Layer, Points
from core.arrays import Bools, Floats
from core.tables.dataset import Dataset, Variable

MOST_POINTS_ON_A_BOX = 150
MOST_LABELLED_CELLS = 30


def box_plots(dataset: Dataset, flagged: Bools) -> Grid:
    """The target comes first. `flagged` has a column for each of `dataset.columns`."""
    charts = []
    for (variable, values), unusual in zip(dataset.columns, flagged.T, strict=True):
        if not variable.categories:
            shown = unusual | dataset.excluded | (len(values) <= MOST_POINTS_ON_A_BOX)
            across = (dataset.rows * 0.618 % 1 - 0.5) * 0.4
            layers = (
                Box(values[~dataset.excluded], horizontal=True),
                *_points(dataset, values, across, unusual, shown),
            )
            charts.append(Chart(Axis(variable.label), Axis(limits=(-0.6, 0.6), ticks=False), layers))
    return Grid((charts[-1], *charts[:-1]), cell_height=110)


def histograms(dataset: Dataset) -> Grid:
    kept = ~dataset.excluded
    charts = [
        Chart(_axis(variable), Axis("Rows"), (Histogram(values[kept], rows=dataset.rows[kept]),))
        for variable, values in dataset.columns
    ]
    return Grid((charts[-1], *charts[:-1]), cell_height=150)


def scatter_plots(dataset: Dataset, flagged: Bools, across: int | None, up: int) -> Grid:
    """One of `dataset.columns` against another, or against all others."""
    columns = dataset.columns
    y_variable, y = columns[up]
    charts = tuple(
        Chart(_axis(variable), _axis(y_variable), _points(dataset, x, y, flagged[:, index] | flagged[:, up]))
        for index, (variable, x) in enumerate(columns)
        if index == across or (across is None and index != up)
    )
    return Grid(charts, share_y=True)


def correlation_map(dataset: Dataset, correlations: Floats) -> Chart:
    axis = Axis(categories=tuple(variable.name for variable, _ in dataset.columns if not variable.categories))
    labelled = np.nan_to_num(correlations).round(2) + 0.0 if len(correlations) <= MOST_LABELLED_CELLS else ()
    layer = HeatMap(correlations, tuple(tuple(f"{value:.2f}" for value in line) for line in labelled))
    return Chart(axis, axis, (layer,), scale=ColourScale("Rank correlation", (-1, 1), diverging=True))


def _axis(variable: Variable) -> Axis:
    return Axis(variable.label, variable.categories)


def _points(dataset: Dataset, x: Floats, y: Floats, unusual: Bools, shown: Bools | bool = True) -> tuple[Layer, ...]:
    kept, rows = ~dataset.excluded & shown, dataset.rows
    plain, flagged, gone = kept & ~unusual, kept & unusual, dataset.excluded
    layers = (
        Points(x[plain], y[plain], rows=rows[plain]),
        Points(x[flagged], y[flagged], "Flagged", "warning", rows[flagged], symbol="diamond"),
        Points(x[gone], y[gone], "Excluded", "muted", rows[gone], symbol="cross"),
    )
    return tuple(layer for layer in layers if len(layer.x))
