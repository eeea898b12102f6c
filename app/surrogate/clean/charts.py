"""Charts of the data itself, before any model."""

from collections.abc import Sequence

import numpy as np

from app.plots.chart import Axis, Chart, ColourScale, Grid
from app.plots.geometry.shapes import beyond_whiskers
from app.plots.layers import Box, HeatMap, Histogram, Layer, Points
from core.arrays import Bools, Floats
from core.tables.dataset import Dataset

MOST_POINTS_ON_A_BOX = 150
MOST_LABELLED_CELLS = 30
GOLDEN_RATIO = 0.618
"""Its multiples spread the points evenly across a box."""


def box_plots(dataset: Dataset, flagged: Bools, shown: Sequence[int]) -> Grid:
    """Here and below, `flagged` has a column for each of `dataset.columns`, and `shown` are indices of those."""
    charts, columns = [], dataset.columns
    across = (dataset.rows * GOLDEN_RATIO % 1 - 0.5) * 0.4
    for index in shown:
        variable, values = columns[index]
        if not variable.categories:
            box = Box(values[~dataset.excluded], horizontal=True, log=variable.log)
            # Flags spare a factor's planned levels, and are judged on all rows, so they do not cover the box's tails.
            marked = flagged[:, index] | beyond_whiskers(box, values) | (len(values) <= MOST_POINTS_ON_A_BOX)
            points = _points(dataset, values, across, flagged[:, index], marked)
            charts.append(Chart(Axis.of(variable), Axis(limits=(-0.6, 0.6), ticks=False), (box, *points)))
    return Grid(tuple(charts), cell_height=110)


def histograms(dataset: Dataset, shown: Sequence[int]) -> Grid:
    kept, columns = ~dataset.excluded, dataset.columns
    charts = tuple(
        Chart(Axis.of(variable), Axis("Rows"), (Histogram(values[kept], rows=dataset.rows[kept], log=variable.log),))
        for variable, values in (columns[index] for index in shown)
    )
    return Grid(charts, cell_height=150)


def scatter_plots(dataset: Dataset, flagged: Bools, shown: Sequence[int], up: int) -> Grid:
    """The column `up` against each of those shown."""
    charts, columns = [], dataset.columns
    y_variable, y = columns[up]
    for index in shown:
        variable, x = columns[index]
        points = _points(dataset, x, y, flagged[:, index] | flagged[:, up])
        charts.append(Chart(Axis.of(variable), Axis.of(y_variable), points))
    return Grid(tuple(charts), share_y=True, cell_height=150)


def correlation_map(dataset: Dataset, correlations: Floats, places: Sequence[int]) -> Chart:
    """`places` count among the numeric columns, as the lines of `correlations` do."""
    names = [variable.name for variable, _ in dataset.columns if not variable.categories]
    axis, correlations = Axis(categories=tuple(names[place] for place in places)), correlations[np.ix_(places, places)]
    labelled = np.nan_to_num(correlations).round(2) + 0.0 if len(correlations) <= MOST_LABELLED_CELLS else ()
    layer = HeatMap(correlations, tuple(tuple(f"{value:.2f}" for value in line) for line in labelled))
    return Chart(axis, axis, (layer,), scale=ColourScale("Rank correlation", (-1, 1), diverging=True))


def _points(dataset: Dataset, x: Floats, y: Floats, unusual: Bools, shown: Bools | bool = True) -> tuple[Layer, ...]:
    kept, rows = ~dataset.excluded & shown, dataset.rows
    plain, flagged, gone = kept & ~unusual, kept & unusual, dataset.excluded
    layers = (
        Points(x[plain], y[plain], rows=rows[plain]),
        Points(x[flagged], y[flagged], "Flagged", "warning", rows[flagged], symbol="diamond"),
        Points(x[gone], y[gone], "Excluded", "muted", rows[gone], symbol="cross"),
    )
    return tuple(layer for layer in layers if len(layer.x))
