"""The user's titles, ranges, log axes and limit lines, laid over a drawing."""

import json
import math
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from app.plots import layers
from app.plots.chart import Axis, Chart, Drawing, Grid, charts_of
from app.plots.geometry import extents
from core.errors import InputError
from core.study.chart_edits import AxisEdit, ChartEdits, LimitLine
from core.tables.cells import number_text

Side = Literal["x", "y"]
CROPPED = layers.Note("Some data lie outside the chosen range")
LINE_COLOURS: tuple[layers.Colour, ...] = ("warning", "ink", 6, 2)
SMALLEST, NARROWEST_RANGE = 1e-100, 1e-9
"""Of a typed number, and of a range beside its ends: beyond these, ticks cannot be worked out."""


@dataclass(frozen=True)
class SharedAxis:
    """Axes that change together, since one set of ticks speaks for them all. Most often there is just one."""

    key: str
    members: tuple[tuple[int, Side], ...]
    """Each chart's place in the drawing, and its side."""
    axis: Axis
    """The one that is named."""
    has_range: bool
    has_log: bool


def title_key(chart: Drawing) -> str:
    if isinstance(chart, Grid):
        return _key("grid", *map(title_key, (*chart.charts[:1], *chart.charts[-1:])))
    parts = [part.label for part in chart.triangle.parts] if chart.triangle else []
    return _key_in(chart, chart.title, chart.x.label, chart.y.label, chart.scale.label if chart.scale else "", *parts)


def scale_key(chart: Chart) -> str:
    return _key_in(chart, "colours", chart.scale.label if chart.scale else "", chart.x.label, chart.y.label)


def _key_in(chart: Chart, *words: str) -> str:
    return _key(*words, chart.subject) if chart.subject else _key(*words)


def _key(*words: str) -> str:
    return json.dumps(words, ensure_ascii=False)


def axes_of(drawing: Drawing) -> list[SharedAxis]:
    """Those that can be edited."""
    charts, groups = charts_of(drawing), dict[str, list[tuple[int, Side]]]()
    for place, chart in enumerate(charts):
        for side in ("y",) if chart.polar else ("x", "y"):
            groups.setdefault(_axis_key(drawing, place, side), []).append((place, side))  # type: ignore[arg-type]
    found = []
    for key, members in groups.items():
        chart, shown = charts[members[0][0]], [getattr(charts[place], side) for place, side in members]
        if axis := next((each for each in shown if each.ticks), None):
            has_range = not axis.categories
            found.append(
                SharedAxis(key, tuple(members), axis, has_range, has_range and not (chart.equal or chart.polar))
            )
    return found


def _axis_key(drawing: Drawing, place: int, side: Side) -> str:
    charts = charts_of(drawing)
    chart = charts[place]
    if isinstance(drawing, Grid) and drawing.corner:
        row, count = (math.isqrt(8 * place + 1) - 1) // 2, math.isqrt(2 * len(charts))
        column = place - row * (row + 1) // 2
        if side == "y" and column == row:
            return _key("corner", "density", str(row))
        return _key("corner", charts[(column if side == "x" else row) - count].x.label)
    if isinstance(drawing, Grid) and drawing.share_y and side == "y":
        first = next(other for other in charts if other.y.label == chart.y.label)
        return _key_in(chart, "shared", chart.y.label, first.x.label)
    words = side, "" if chart.polar else chart.title, chart.x.label, chart.y.label
    # Roses are on one scale, whatever their frame and their run.
    return _key(*words) if chart.polar else _key_in(chart, *words)


def edited(drawing: Drawing, edits: ChartEdits, note_cropping: bool = True) -> Drawing:
    """A range or a log axis that the data have outgrown is left out. The legend says if a range hides data."""
    if not edits.titles and not edits.axes:
        return drawing
    charts = [_titled(chart, edits.titles) for chart in charts_of(drawing)]
    for shared in axes_of(drawing):
        if (edit := edits.axes.get(shared.key)) is None:
            continue
        for kept in (edit, replace(edit, log=None), replace(edit, log=None, low=None, high=None)):
            with suppress(InputError):
                charts = _with_axis(charts, shared, kept, note_cropping)
                break
    if isinstance(drawing, Chart):
        return charts[0]
    return replace(drawing, charts=tuple(charts), title=edits.titles.get(title_key(drawing), drawing.title))


def check(drawing: Drawing, shared: SharedAxis, edit: AxisEdit) -> bool:
    """Whether the edit hides some data. Raises `InputError` if it cannot be drawn."""
    charts = _with_axis(list(charts_of(drawing)), shared, edit, note_cropping=True)
    return any(layer is CROPPED for chart in charts for layer in chart.layers)


def _titled(chart: Chart, titles: dict[str, str]) -> Chart:
    scale = chart.scale and replace(chart.scale, label=titles.get(scale_key(chart), chart.scale.label))
    return replace(chart, title=titles.get(title_key(chart), chart.title), scale=scale)


def _with_axis(charts: list[Chart], shared: SharedAxis, edit: AxisEdit, note_cropping: bool) -> list[Chart]:
    charts = list(charts)
    edit = edit if shared.has_range else AxisEdit(label=edit.label)
    log = edit.log if edit.log is not None and shared.has_log else shared.axis.log
    spans = [span for place, side in shared.members if (span := extents.data_span(charts[place], side == "x"))]
    least, most = min((low for low, _ in spans), default=math.inf), max((high for _, high in spans), default=-math.inf)
    _check_numbers(shared.axis, edit, log, least)
    for place, side in shared.members:
        charts[place] = _redrawn(charts[place], side, edit, log)
    if edit.low is None and edit.high is None:
        return charts
    limits = _limits(charts, shared, edit)
    notes = (CROPPED,) * (note_cropping and (least < limits[0] or most > limits[1]))
    for place, side in shared.members:
        chart = charts[place]
        chart = replace(chart, layers=(*chart.layers, *notes))
        charts[place] = _with_side(chart, side, replace(getattr(chart, side), limits=limits))
    return charts


def _check_numbers(axis: Axis, edit: AxisEdit, log: bool, least: float) -> None:
    name = f"'{axis.label}'" if axis.label else "This axis"
    if log and not axis.log and least <= 0:
        raise InputError(f"A log axis needs values above 0. {name} goes down to {least:.3g}.")
    for number in (edit.low, edit.high, *(line.value for line in edit.lines)):
        if number is not None and log and number <= 0:
            raise InputError(f"A log axis needs values above 0, so it cannot show {number_text(number)}.")
        if number and abs(number) < SMALLEST:
            raise InputError(f"{number:g} is too small to draw.")


def _redrawn(chart: Chart, side: Side, edit: AxisEdit, log: bool) -> Chart:
    axis: Axis = getattr(chart, side)
    drawn = [
        replace(layer, log=log) if isinstance(layer, layers.Histogram) and side == "x" and log != axis.log else layer
        for layer in chart.layers
    ]
    drawn += [_limit_layer(chart, side, line, number) for number, line in enumerate(edit.lines)]
    reach = [*(axis.limits or ()), *(line.value for line in edit.lines)]
    limits = (min(reach), max(reach)) if axis.limits else None
    label = edit.label if edit.label is not None and axis.ticks else axis.label
    return _with_side(replace(chart, layers=tuple(drawn)), side, replace(axis, label=label, log=log, limits=limits))


def _limit_layer(chart: Chart, side: Side, line: LimitLine, number: int) -> layers.Layer:
    # Lines across and up take the colours from opposite ends, so that the legend tells them apart.
    colour = LINE_COLOURS[(number if side == "y" else -1 - number) % len(LINE_COLOURS)]
    if chart.polar:
        angles = np.arange(0.0, layers.HALF_TURN, 2)
        return layers.PolarLine(angles, np.full(len(angles), line.value), line.name, colour, dashed=True)
    x, y = (line.value, None) if side == "x" else (None, line.value)
    return layers.Reference(x, y, line.name, colour)


def _limits(charts: list[Chart], shared: SharedAxis, edit: AxisEdit) -> extents.Limits:
    """An end that was not typed stays where it was."""
    homes = [extents.ranges([charts[place]])[side == "y"] for place, side in shared.members]
    place, side = shared.members[0]
    low, high = (10**end if getattr(charts[place], side).log else end for end in (np.min(homes), np.max(homes)))
    low = 0.0 if charts[place].polar else float(low) if edit.low is None else edit.low
    high = float(high) if edit.high is None else edit.high
    if high - low <= abs(low) * NARROWEST_RANGE:
        raise InputError(f"The range must rise, but it would run from {low:.4g} to {high:.4g}.")
    return low, high


def _with_side(chart: Chart, side: Side, axis: Axis) -> Chart:
    return replace(chart, x=axis) if side == "x" else replace(chart, y=axis)
