"""A regression's coefficients, residuals and half-normal plot, for the Effects page and the report."""

import numpy as np

from app.plots.chart import Axis, Chart, Grid
from app.plots.layers import Bars, ErrorBars, Layer, Line, Points, Reference
from core.arrays import Floats
from core.experiments.analysis.diagnostics import MOST_SWAY, Residuals
from core.experiments.analysis.regression import Regression
from core.models.regression.half_normal import HalfNormal

MOST_JOINED, MOST_NAMED, MOST_BARS = 60, 6, 10


def coefficient_chart(regression: Regression) -> Chart | None:
    """The largest. None for a blend, whose coefficients say little of its parts' effects."""
    model, terms = regression.model, regression.terms
    if not terms or any(factor.mixture for factor in model.layout.settings):
        return None
    names = [name for term in model.terms if term in terms for name in term.names]
    found = model.estimates(model.rows_of(terms))
    shown = np.argsort(-np.abs(found.values), kind="stable")[:MOST_BARS]
    places = np.arange(len(shown), dtype=float)
    layers: list[Layer] = [Bars(places, found.values[shown], horizontal=True)]
    if model.freedom:
        layers.append(ErrorBars(places, found.low[shown], found.high[shown], horizontal=True))
    label = f"{'Largest coefficients' if len(shown) < len(names) else 'Coefficient'} in coded units"
    x = Axis(label + ", with 95% limits" * bool(model.freedom))
    return Chart(
        x, Axis(categories=tuple(names[index] for index in shown)), tuple(layers), subject=regression.fitted_name
    )


def residual_grid(regression: Regression, residuals: Residuals, columns: int = 2) -> Grid:
    rows, misses = regression.effects.runs.rows, residuals.studentised
    far = np.isin(np.arange(len(rows)), residuals.outliers)

    def points(x: Floats, y: Floats) -> list[Layer]:
        known = np.isfinite(x) & np.isfinite(y)
        usual, odd = known & ~far, known & far
        marked = [Points(x[odd], y[odd], "Further off than chance", "warning", rows[odd], symbol="diamond", size=9)]
        return [Points(x[usual], y[usual], rows=rows[usual]), *marked * bool(odd.any())]

    residual, zero = Axis("Residual [SD]"), Reference(y=0)
    ends = np.array([np.nanmin(residuals.scores[~np.isnan(misses)]), np.nanmax(residuals.scores[~np.isnan(misses)])])
    normal = Line(ends, ends, colour="muted", dashed=True, width=1)
    charts = [
        Chart(
            Axis("Normal score"),
            residual,
            (normal, *points(residuals.scores, misses)),
            "Normal plot",
            subject=regression.fitted_name,
        ),
        Chart(
            Axis(f"Fitted {regression.fitted_name}"),
            residual,
            (zero, *points(residuals.fitted, misses)),
            "Against the fit",
            subject=regression.fitted_name,
        ),
    ]
    if (order := residuals.order) is not None:
        places = np.argsort(order) + 1.0
        path = [Line(places[order], misses[order], colour="muted", width=0.8)] * (len(order) <= MOST_JOINED)
        charts.append(
            Chart(
                Axis("Run order", counts=True),
                residual,
                (zero, *path, *points(places, misses)),
                "In run order",
                subject=regression.fitted_name,
            )
        )
    bar = [Reference(y=MOST_SWAY)] * bool(np.nanmax(residuals.cook) > MOST_SWAY / 2)
    # Rounding would otherwise spread equal leverages over the whole axis.
    leverage = Axis("Leverage", limits=(0, min(1.02, 1.2 * float(residuals.leverage.max()))))
    charts.append(
        Chart(
            leverage,
            Axis("Cook's distance"),
            (*bar, *points(residuals.leverage, residuals.cook)),
            "Influence",
            subject=regression.fitted_name,
        )
    )
    return Grid(tuple(charts), columns, cell_height=160)


def half_normal_chart(regression: Regression, plot: HalfNormal) -> Chart:
    x, y, clear = plot.sizes, plot.quantiles, np.flatnonzero(plot.sizes > plot.margin)
    named = clear[::-1][:MOST_NAMED]
    rest = np.setdiff1d(np.arange(len(x)), named)
    layers: list[Layer] = [
        Line(np.array([0, plot.scatter * y[-1]]), np.array([0, y[-1]]), "Chance alone", "muted", width=1),
        Reference(x=plot.margin, name="Clear beyond this"),
        Points(x[rest], y[rest], colour="muted", notes=tuple(plot.names[index] for index in rest)),
    ]
    for colour, index in enumerate(named):
        layers.append(Points(x[[index]], y[[index]], plot.names[index], colour, size=10, notes=(plot.names[index],)))
    return Chart(Axis(f"Size of the effect on {regression.fitted_name}"), Axis("Half-normal score"), tuple(layers))
