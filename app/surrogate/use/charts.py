"""The profile of a model, for pages and for the report."""

from collections.abc import Sequence

import numpy as np

from app.plots.chart import Axis, Chart, Grid
from app.plots.layers import Band, Colour, ErrorBars, Layer, Line, Points, Reference, Span
from core.arrays import Bools
from core.prediction.point import Prediction
from core.prediction.profile import Curve, Limits, Profile, TargetProfile

OUTSIDE, INTERVAL, SETTING = "Outside the data", "Prediction and 90% interval", "Current setting"
FAILING = "Where runs fail"
HEADROOM = 0.05


def curves_reach(target: TargetProfile) -> Limits:
    """The curves, and their intervals within the data. Outside it, those can be wide enough to flatten all else."""
    values = [np.array([target.prediction.low, target.prediction.high])]
    for curve in target.curves:
        values += [curve.predicted, curve.low[~curve.outside], curve.high[~curve.outside]]
    joined = np.concatenate(values)
    return float(joined.min()), float(joined.max())


def profile_order(profile: Profile, columns: int) -> list[tuple[int, int]]:
    """Each chart's target and input. All targets lie under each other for one row of inputs, then for the next."""
    inputs = range(len(profile.targets[0].curves))
    return [
        (target, place)
        for start in inputs[::columns]
        for target in range(len(profile.targets))
        for place in inputs[start : start + columns]
    ]


def profile_columns(profile: Profile, most: int) -> int:
    """So that the rows are about equally full."""
    inputs = len(profile.targets[0].curves)
    return -(-inputs // -(-inputs // max(most, 1)))


def profile_grid(profile: Profile, most_columns: int = 4, reaches: Sequence[Limits] = ()) -> Grid:
    columns, axes = profile_columns(profile, most_columns), []
    for target, (low, high) in zip(profile.targets, reaches or map(curves_reach, profile.targets), strict=True):
        room = (high - low) * HEADROOM
        axes.append(Axis.of(target.prediction.target, (low - room, high + room)))
    charts = []
    for number, place in profile_order(profile, columns):
        target = profile.targets[number]
        curve = target.curves[place]
        drawn = _curve_layers(curve, profile.point[curve.input.header], target.prediction)
        charts.append(Chart(Axis.of(curve.input), axes[number], drawn))
    return Grid(tuple(charts), columns, share_y=True, cell_height=155)


def _curve_layers(curve: Curve, setting: float, here: Prediction) -> tuple[Layer, ...]:
    edges = np.concatenate([[-np.inf], (curve.x[1:] + curve.x[:-1]) / 2, [np.inf]])
    zones: tuple[tuple[str, Colour, Bools], ...] = (
        (OUTSIDE, "warning", curve.outside & ~curve.fails),
        (FAILING, "ink", curve.fails),
    )
    spans = [
        Span(edges[part.start], edges[part.stop], name, shade)
        for name, shade, where in zones
        for part in np.ma.clump_masked(np.ma.masked_array(curve.x, where))
    ]
    colour: Colour = "warning" if here.outside else "ink"
    if curve.input.categories:
        shown: list[Layer] = [ErrorBars(curve.x, curve.low, curve.high, colour=0), Points(curve.x, curve.predicted)]
    else:
        shown = [Band(curve.x, curve.low, curve.high, INTERVAL), Line(curve.x, curve.predicted, INTERVAL)]
    marker = Points(np.array([setting]), np.array([here.value]), SETTING, colour, size=9)
    return (*shown, *spans, Reference(setting, here.value, colour="warning" if here.outside else "muted"), marker)
