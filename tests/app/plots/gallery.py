"""A chart of every kind, from made-up numbers."""

import numpy as np

from app.plots import layers
from app.plots.chart import Axis, Chart, ColourScale, Grid
from core.prediction.ternary import HEIGHT, Triangle
from core.tables.dataset import Variable


def network(count, seed=0):
    """Discs on a jittered square lattice, with two contacts each."""
    random, side = np.random.default_rng(seed), round(count**0.5)
    centres = np.indices((side, side)).reshape(2, -1).T + random.uniform(-0.15, 0.15, (side**2, 2))
    number = np.arange(side**2).reshape(side, side)
    first = np.concatenate([number[:-1].ravel(), number[:, :-1].ravel()])
    second = np.concatenate([number[1:].ravel(), number[:, 1:].ravel()])
    drawn = (
        layers.Discs(*centres.T, random.uniform(0.38, 0.52, side**2)),
        layers.Segments(centres[first], centres[second], random.exponential(1, len(first)), heaviest=5),
    )
    return Chart(Axis("x [mm]"), Axis("y [mm]"), drawn, "Force chains", equal=True)


def ternary():
    triangle = Triangle(tuple(Variable(name, name, "%") for name in ("fine", "medium", "coarse")), (10, 20, 0), 70)
    right, top = np.meshgrid(*[np.linspace(0, 1, 21)] * 2)
    field = layers.Contours(right + top / 2, top * HEIGHT, np.where(right + top < 1.001, right * (1 + top), np.nan))
    drawn = (field, layers.Ternary(triangle), layers.Points(*triangle.place(np.array([[30.0, 50, 20]])), "Runs"))
    return Chart(*[Axis(limits=(-0.14, 1.14), ticks=False)] * 2, drawn, scale=ColourScale("Density"), equal=True)


def gallery():
    random = np.random.default_rng(0)
    x, sweep = random.uniform(0, 1, 120), np.linspace(0, 1, 41)
    y = x + random.normal(0, 0.06, len(x))
    names = ("d50 [mm]", "restitution", "sliding friction", "μ <b>rolling</b>", "=cohesion [J/m³]")
    places, angles = np.arange(len(names)), np.arange(0.0, 180, 2)
    correlations = np.corrcoef(random.normal(size=(5, 8)))
    texts = tuple(tuple(f"{value:.2f}" for value in row) for row in correlations)
    hill = np.sin(3 * sweep)[:, None] * np.cos(2 * sweep)
    curve = (layers.Band(sweep, sweep**2 - 0.1, sweep**2 + 0.1, "Model"), layers.Line(sweep, sweep**2, "Model"))
    effects = random.normal(0, 1, (5, 300)) / (places[:, None] + 1)
    return {
        "scatter": Chart(
            Axis("Measured [%]"),
            Axis("Predicted [%]"),
            (
                layers.Reference(name="Perfect"),
                layers.Points(x, y, "Runs", rows=np.arange(len(x))),
                layers.Points(x[:3] / 2, y[:3], "Excluded", "warning", symbol="cross"),
            ),
            "Parity",
        ),
        "curve": Chart(
            Axis("Cohesion [J/m³]"),
            Axis("Time [s]"),
            (layers.Span(0.8, np.inf, "Outside"), *curve, layers.Reference(0.5, 0.25)),
        ),
        "log": Chart(
            Axis("Rows", log=True),
            Axis("RMSE", log=True),
            (
                layers.Line(np.array([30, 100, 900]), np.array([3e-5, 1e-6, 4e-7]), markers=True),
                layers.ErrorBars(np.array([30, 100]), np.array([2e-5, 6e-7]), np.array([5e-5, 3e-6])),
            ),
        ),
        "bars": Chart(
            Axis("Importance"),
            Axis(categories=names),
            (layers.Bars(places, 5.0 - places, horizontal=True, labels=tuple("54321")),),
        ),
        "histogram": Chart(Axis("Force [N]"), Axis("Runs"), (layers.Histogram(y * 2e7, rows=np.arange(len(y))),)),
        "boxes": Chart(Axis(categories=names), Axis("Effect"), tuple(map(layers.Box, effects, places))),
        "heat map": Chart(
            Axis(categories=names),
            Axis(categories=names),
            (layers.HeatMap(correlations, texts),),
            scale=ColourScale("Correlation", (-1, 1), diverging=True),
        ),
        "contours": Chart(
            Axis("a"),
            Axis("b"),
            (
                layers.Contours(sweep, sweep, hill, np.add.outer(sweep, sweep) / 1.4, "Outside the data"),
                layers.Points(x[:20], x[20:40], "Runs", "ink"),
            ),
            scale=ColourScale("Height [m]"),
        ),
        "beeswarm": Chart(
            Axis("SHAP value"),
            Axis(categories=names),
            (layers.Points(effects.ravel(), np.repeat(places, 300), values=np.tanh(effects.ravel()), swarm=True),),
            scale=ColourScale("Input", diverging=True, ends=("low", "high")),
        ),
        "rose": Chart(
            Axis(),
            Axis("Normal force [N]"),
            (
                layers.Rose(3 - np.cos(np.radians(np.arange(5, 180, 10) * 2)) + random.normal(0, 0.2, 18), "Contacts"),
                layers.PolarLine(angles, 3 - np.cos(np.radians(2 * angles)), "Fit"),
            ),
        ),
        "network": network(400),
        "ternary": ternary(),
        "grid": Grid(
            tuple(Chart(Axis(name), Axis("Time [s]"), curve) for name in names), share_y=True, cell_height=130
        ),
    }
