"""The optimiser's charts, for the window and the report. A proposal's points carry its line."""

from collections.abc import Sequence

import numpy as np

from app.plots.chart import Axis, Chart, Grid
from app.plots.layers import Band, ErrorBars, Layer, Line, Points, Reference, Span
from core.arrays import Ints
from core.optimisation.confirmation import Confirmation
from core.optimisation.results import Contest, Optimum
from core.tables.dataset import Variable

FEW_RUNS = 150


def optimum_chart(optimum: Optimum, chosen: int, axes: tuple[int, int] | None = None) -> Chart:
    """`axes` are among `plotted_variables`."""
    if len(optimum.traded) <= 1:
        return _proposals_chart(optimum, chosen)
    axes = axes or default_axes(optimum)
    proposals, runs = optimum.proposals, optimum.runs
    x, y = np.hstack([proposals.x, proposals.predicted])[:, axes].T
    run_x, run_y = np.hstack([runs.x, runs.y])[:, axes].T

    def marks(lines: Ints, name: str, **look: object) -> Points:
        notes = tuple(optimum.name(line) for line in lines)
        return Points(x[lines], y[lines], name, rows=lines, notes=notes, **look)  # type: ignore[arg-type]

    cross, rows = 8 if len(run_x) < FEW_RUNS else 5, tuple(f"Row {row + 1}" for row in runs.rows)
    others, outside = optimum.others, proposals.outside[optimum.others]
    layers: list[Layer] = [
        Points(run_x, run_y, "Runs", "muted", symbol="cross", size=cross, notes=rows),
        marks(others[~outside], "Best trade-offs", size=6),
    ]
    if outside.any():
        layers.append(marks(others[outside], "Outside the data", size=6, hollow=True))
    for axis, (column, across) in enumerate(zip(axes, (y, x), strict=True)):
        if (response := column - len(proposals.factors)) >= 0:
            ends = proposals.low[[chosen], response], proposals.high[[chosen], response]
            layers.append(ErrorBars(across[[chosen]], *ends, horizontal=axis == 0))
    layers.append(marks(np.array([0]), "Recommended", colour=1, symbol="star", size=15))
    if chosen:
        layers.append(marks(np.array([chosen]), "Chosen", colour=2, symbol="diamond", size=13))
    return Chart(_axis(optimum, axes[0]), _axis(optimum, axes[1]), tuple(layers), "Pareto front")


def plotted_variables(optimum: Optimum) -> tuple[Variable, ...]:
    return optimum.proposals.factors + optimum.proposals.responses


def default_axes(optimum: Optimum) -> tuple[int, int]:
    """The first two goals of a trade-off."""
    count, traded = len(optimum.proposals.factors), optimum.traded or [0]
    return count + traded[-1], count + traded[0]


def _axis(optimum: Optimum, column: int) -> Axis:
    """A response's axis closes in on the front: the worst runs would squeeze it into a corner."""
    variable, response = plotted_variables(optimum)[column], column - len(optimum.proposals.factors)
    if response not in optimum.traded:
        return Axis.of(variable)
    recommended = optimum.proposals.prediction(0, response)
    shown = [*optimum.proposals.predicted[:, response], recommended.low, recommended.high]
    low, high = min(shown), max(shown)
    margin = 0.25 * (high - low)
    return Axis(variable.label, limits=(low - margin, high + margin) if margin else None)


def _proposals_chart(optimum: Optimum, chosen: int) -> Chart:
    response, *_ = optimum.traded or [at for at, goal in enumerate(optimum.goals) if goal.aim == "match"]
    proposals, lines = optimum.proposals, np.arange(len(optimum.names))
    predicted = proposals.predicted[:, response]
    layers: list[Layer] = [
        ErrorBars(lines, proposals.low[:, response], proposals.high[:, response], "90% interval", horizontal=True),
        Points(predicted, lines, "Predicted", rows=lines, size=9, notes=optimum.names),
        Points(
            predicted[[chosen]],
            lines[[chosen]],
            "",
            1,
            lines[[chosen]],
            symbol="star",
            size=15,
            notes=(optimum.name(chosen),),
        ),
    ]
    if optimum.best_run is not None:
        layers.insert(0, Reference(x=optimum.runs.y[optimum.best_run, response], name="Best run so far"))
    return Chart(Axis(proposals.responses[response].label), Axis(categories=optimum.names), tuple(layers), "Proposals")


def contest_grid(contests: Sequence[Contest]) -> Grid:
    """The median over the seeds, in a band from the worst to the best."""
    charts = []
    for contest in contests:
        layers: list[Layer] = []
        for colour, search in enumerate(contest.searches):
            lowest, median, highest = search.summary
            steps = np.arange(1, len(median) + 1)
            if len(median) > 1:
                layers += [
                    Band(steps, lowest, highest, colour=colour),
                    Line(steps, median, search.method.capitalize(), colour),
                ]
            elif np.isfinite(median[0]):
                layers.append(Reference(y=median[0], name="Automatic search", colour="ink"))
        charts.append(Chart(Axis("Iteration", log=True, counts=True), Axis(contest.label), tuple(layers)))
    return Grid(tuple(charts), cell_height=150)


def confirmation_grid(runs: Sequence[Confirmation], optimum: Optimum | None) -> Grid:
    """For each response, every run's measurement against the interval that was predicted for it."""
    charts = []
    for response in dict.fromkeys(response for run in runs for response in run.expected.responses):
        lines = [
            (place, run.expected.low[0, i], run.expected.predicted[0, i], run.expected.high[0, i], run.measured[i])
            for place, run in enumerate(runs)
            for i, its in enumerate(run.expected.responses)
            if its == response
        ]
        places, low, predicted, high, measured = np.array(lines).T
        notes = tuple(f"Run {place + 1:.0f}" for place in places)
        layers: list[Layer] = [
            ErrorBars(places, low, high, "90% interval"),
            Points(places, predicted, "Predicted", size=8, hollow=True, notes=notes),
            Points(places, measured, "Measured", 1, symbol="diamond", size=11, notes=notes),
        ]
        for goal in optimum.goals if optimum else ():
            if goal.response == response.header and goal.aim == "match":
                layers.insert(0, Span(*goal.band, "To match", horizontal=True))
        names = tuple(str(number) for number in range(1, len(runs) + 1))
        charts.append(Chart(Axis("Confirmation run", names), Axis(response.label), tuple(layers)))
    return Grid(tuple(charts), cell_height=140)
