"""The charts of an evaluated model, for the window and the report. Points carry their table rows."""

from dataclasses import replace

import numpy as np

from app.plots.chart import Axis, Chart, ColourScale, Grid
from app.plots.layers import Band, Bars, Histogram, Layer, Line, Points, Reference
from core.arrays import Floats, Ints
from core.benchmark.results import LearningCurve
from core.benchmark.shapley import Shapley
from core.benchmark.sobol import Sobol
from core.models.surrogate import Surrogate
from core.numbers import and_unit, difference_unit, significant
from core.study.modelling import Evaluation
from core.tables.dataset import Variable
from core.tables.scales import on_scale
from core.wording import labelled

MOST_COLOURS, LONGEST_AXIS_NAME = 6, 30
MOST_INPUTS = 12
"""A chart with a line for each input shows this many, the most important, unless it is told how many fit."""


def parity_chart(evaluation: Evaluation) -> Chart:
    target, predicted = evaluation.final.surrogate.target, evaluation.final.predicted
    layers = (Reference(), Points(evaluation.actual, predicted, rows=evaluation.rows))
    both = np.concatenate([evaluation.actual, predicted])
    margin = 0.05 * float(np.ptp(both)) or 1.0
    limits = (float(both.min()) - margin, float(both.max()) + margin)
    x, y = (Axis(_of_target(side, target), limits=limits) for side in ("Actual", "Predicted"))
    return Chart(x, y, layers, "Predicted against actual")


def residual_chart(evaluation: Evaluation) -> Chart:
    target, predicted = evaluation.final.surrogate.target, evaluation.final.predicted
    layers = (Reference(y=0), Points(predicted, evaluation.actual - predicted, rows=evaluation.rows))
    return Chart(
        Axis(_of_target("Predicted", target)), Axis(_of_gap("Actual − predicted", target)), layers, "Residuals"
    )


def residual_histogram(evaluation: Evaluation) -> Chart:
    residuals = Histogram(evaluation.actual - evaluation.final.predicted, rows=evaluation.rows)
    label = _of_gap("Actual − predicted", evaluation.final.surrogate.target)
    return Chart(
        Axis(label),
        Axis("Runs"),
        (residuals, Reference(x=0)),
        "Spread of the residuals",
        subject=evaluation.final.surrogate.target.name,
    )


def learning_chart(curve: LearningCurve, target: Variable, noise_floor: float | None) -> Chart:
    layers: list[Layer] = [
        Band(curve.rows, np.maximum(curve.rmse - curve.spread, 0), curve.rmse + curve.spread),
        Line(curve.rows, curve.rmse, "Error on unseen runs", markers=True),
    ]
    if noise_floor:
        layers.append(Reference(y=noise_floor, name="Scatter of repeated runs"))
    highest = max(float(np.max(curve.rmse + curve.spread, initial=0)), noise_floor or 0)
    errors = Axis(_of_gap("RMSE", target), limits=(0, 1.05 * highest) if highest > 0 else None)
    return Chart(
        Axis("Runs used for fitting", counts=True), errors, tuple(layers), "Learning curve", subject=target.name
    )


def importance_chart(shapley: Shapley, surrogate: Surrogate, most: int = MOST_INPUTS) -> Chart:
    shown = _leading(shapley.importance, most)
    sizes = shapley.importance[shown]
    bars = Bars(
        np.arange(len(shown)), sizes, colour=2, horizontal=True, labels=tuple(significant(size, 2) for size in sizes)
    )
    label = _of_gap("Mean size of the effect", surrogate.target)
    return Chart(
        Axis(label),
        _names(shown, surrogate),
        (bars,),
        _titled("Importance (SHAP)", shown, surrogate),
        subject=surrogate.target.name,
    )


def beeswarm_chart(shapley: Shapley, surrogate: Surrogate, most: int = MOST_INPUTS) -> Chart:
    shown = _leading(shapley.importance, most)
    layers: list[Layer] = [Reference(x=0)]
    for place, index in enumerate(shown):
        variable, x = surrogate.inputs[index], shapley.x[:, index]
        layers.append(
            Points(
                shapley.values[:, index],
                np.full(len(x), place),
                colour="muted",
                rows=shapley.rows,
                values=None if variable.categories else _low_to_high(x),
                notes=tuple(_setting(variable, row, value) for row, value in zip(shapley.rows, x, strict=True)),
                swarm=True,
            )
        )
    return Chart(
        Axis(_effect_label(surrogate)),
        _names(shown, surrogate),
        tuple(layers),
        _titled("Effect in each run (SHAP)", shown, surrogate),
        ColourScale("Input", (0, 1), ends=("low", "high")),
    )


def dependence_chart(shapley: Shapley, surrogate: Surrogate, index: int, alone: bool = True) -> Chart:
    """One input's effect against its value. Shown alone, it is coloured by the input that it interacts with most."""
    variable, partner = surrogate.inputs[index], shapley.partner(index) if alone else None
    x, effects = shapley.x[:, index], shapley.values[:, index]
    layers: list[Layer] = [Reference(y=0)]
    if not variable.categories and len(levels := surrogate.domain.levels[index]):
        seen = levels[np.isin(levels, x)]
        layers.append(Line(seen, np.array([effects[x == level].mean() for level in seen]), colour="muted"))
    scale = None
    if partner is None or len(surrogate.inputs[partner].categories) > MOST_COLOURS:
        layers.append(Points(x, effects, rows=shapley.rows))
    elif categories := surrogate.inputs[partner].categories:
        for code, category in enumerate(categories):
            if (runs := shapley.x[:, partner] == code).any():
                name = f"{surrogate.inputs[partner].name}: {category}"
                layers.append(Points(x[runs], effects[runs], name, code, shapley.rows[runs]))
    else:
        other, values = surrogate.inputs[partner], shapley.x[:, partner]
        layers.append(Points(x, effects, rows=shapley.rows, values=on_scale(values, other.log)))
        low, high = (significant(float(end(values))) for end in (np.nanmin, np.nanmax))
        scale = ColourScale(other.label, ends=(low, high) if other.log else None)
    title = f"Dependence on {variable.name}" if alone else ""
    effect = Axis(_effect_label(surrogate) if alone else _of_gap("Effect", surrogate.target))
    return Chart(Axis.of(variable), effect, tuple(layers), title, scale, subject=surrogate.target.name)


def dependence_grid(shapley: Shapley, surrogate: Surrogate) -> Grid:
    charts = [dependence_chart(shapley, surrogate, index, alone=False) for index in _leading(shapley.importance)]
    return Grid(tuple(charts), share_y=True)


def sobol_chart(sobol: Sobol, surrogate: Surrogate, most: int = MOST_INPUTS) -> Chart:
    shown = _leading(sobol.total, most)
    places, first, total = np.arange(len(shown)), sobol.first[shown], sobol.total[shown]
    labels = tuple(f"{alone:.0%} / {in_all:.0%}" for alone, in_all in zip(first, total, strict=True))
    layers = (
        Bars(places, 100 * total, "With its interactions (total)", 1, horizontal=True, labels=labels),
        Bars(places, 100 * first, "Alone (first order)", 0, horizontal=True),
    )
    shares = Axis("Share of the variation [%]", limits=(0, 145 * float(total.max()) or 100))
    return Chart(
        shares,
        _names(shown, surrogate),
        layers,
        _titled("Sobol indices", shown, surrogate),
        subject=surrogate.target.name,
    )


def _leading(sizes: Floats, most: int = MOST_INPUTS) -> Ints:
    """The inputs to show, largest first. Of many, those that the model does not use are left out."""
    count = len(sizes) if len(sizes) <= MOST_INPUTS else max(np.count_nonzero(sizes), 1)
    return np.argsort(-sizes, kind="stable")[: min(count, most)]


def _names(shown: Ints, surrogate: Surrogate) -> Axis:
    return Axis(categories=tuple(surrogate.inputs[index].name for index in shown))


def _of_target(quantity: str, target: Variable, link: str = " ") -> str:
    """A long name would crowd the points out, and the heading has given it."""
    return labelled(quantity + link + target.name if len(target.name) <= LONGEST_AXIS_NAME else quantity, target.unit)


def _of_gap(quantity: str, target: Variable) -> str:
    return labelled(quantity, difference_unit(target.unit))


def _effect_label(surrogate: Surrogate) -> str:
    return _of_target("Effect", replace(surrogate.target, unit=difference_unit(surrogate.target.unit)), " on ")


def _titled(title: str, shown: Ints, surrogate: Surrogate) -> str:
    count = len(surrogate.inputs)
    return title if len(shown) == count else f"{title}: top {len(shown)} of {count} inputs"


def _low_to_high(x: Floats) -> Floats:
    """By rank, so that one extreme value does not take all the colour."""
    levels = np.unique(x[~np.isnan(x)])
    return np.where(np.isnan(x), np.nan, np.searchsorted(levels, x) / max(len(levels) - 1, 1))


def _setting(variable: Variable, row: int, value: float) -> str:
    if np.isnan(value):
        return f"Row {row + 1}: {variable.name} is missing"
    text = variable.categories[int(value)] if variable.categories else and_unit(f"{value:g}", variable.unit)
    return f"Row {row + 1}: {variable.name} = {text}"
