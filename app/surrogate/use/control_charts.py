"""A model's record on new runs as charts, for the window and for the report."""

import numpy as np

from app.plots.chart import Axis, Chart, Grid
from app.plots.layers import Band, Colour, Layer, Line, Points, Reference, Span
from core.arrays import Bools
from core.numbers import difference_unit
from core.prediction.watch import Watch
from core.wording import labelled

HOW_TO_READ = "The evidence builds up while runs stay on one side of the model. Past a limit, it is a drift."
MOST_DRAWN = 2000
"""The latest runs."""


def control_charts(watch: Watch, cell_height: int = 150) -> Grid:
    runs = np.arange(1, len(watch.rows) + 1)
    label = f"New run (the first is {watch.place(0)})" if watch.rows[0] else "New run"
    across, errors = Axis(label, limits=(runs[-MOST_DRAWN:][0] - 0.5, len(runs) + 0.5), counts=True), watch.errors
    low, high = watch.low - watch.predicted, watch.high - watch.predicted

    def points(which: Bools, name: str, colour: Colour, hollow: bool = False) -> list[Layer]:
        which = which & (runs > len(runs) - MOST_DRAWN)
        notes = tuple(map(watch.place, np.flatnonzero(which).tolist()))
        return [Points(runs[which], errors[which], name, colour, hollow=hollow, notes=notes)] if notes else []

    layers: list[Layer] = [
        Band(runs[-MOST_DRAWN:], low[-MOST_DRAWN:], high[-MOST_DRAWN:], "90% interval"),
        Reference(y=0),
    ]
    layers += points(~watch.missed & ~watch.outside, "Inside", 0)
    layers += points(watch.missed & ~watch.outside, "Missed", 1)
    layers += points(watch.outside, "Well outside the data", "muted", hollow=True)
    if watch.since is not None:
        layers.append(Span(watch.since + 0.5, watch.until + 0.5, "Drift", "warning"))
    # Far outside the data an interval can be wide enough to flatten all else.
    shown = np.concatenate([errors, low[~watch.outside], high[~watch.outside], [0]])
    room = 0.06 * float(np.ptp(shown)) or 1
    label = labelled("Measured − predicted", difference_unit(watch.target.unit))
    up = Axis(label, limits=(shown.min() - room, shown.max() + room))
    charts = [Chart(across, up, tuple(layers))]
    if (counted := ~np.isnan(watch.levels)).any():
        reach = 1.15 * max(1.0, float(abs(watch.levels[counted]).max()))
        limits = (Reference(y=side, name="Control limit", colour="warning") for side in (-1, 1))
        evidence = Line(runs[counted], watch.levels[counted], colour="ink", markers=counted.sum() == 1)
        charts.append(Chart(across, Axis("Evidence of drift", limits=(-reach, reach)), (*limits, evidence)))
    return Grid(tuple(charts), columns=1, cell_height=cell_height)
