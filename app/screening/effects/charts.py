"""Main-effect, contribution and interaction plots, for the Effects page and the report."""

import numpy as np

from app.plots.chart import Axis, Chart, Grid
from app.plots.layers import Band, Bars, ErrorBars, Layer, Line, Points, Reference
from core.arrays import Floats
from core.experiments.analysis.effects import Effects
from core.experiments.analysis.means import FactorEffect
from core.models.regression.model import Estimates
from core.numbers import and_unit
from core.study.report_options import pair_among

MOST_BARS = 12
LIMITS = "95% limits"
FEW_RUNS = 100
"""So many are drawn as rings, which show around the error bars. More are dots."""


def main_effect_grid(effects: Effects, columns: int | None = None) -> Grid:
    y = Axis(effects.target.label)
    mean = Reference(y=float(effects.y.mean()), name="Mean of all runs")
    charts = [Chart(_axis(f), y, (mean, _runs(effects, f), *_means(effects, f))) for f in effects.factors]
    return Grid(tuple(charts), columns, share_y=True, cell_height=160)


def _runs(effects: Effects, effect: FactorEffect) -> Points:
    values = effect.factor.in_units(effect.factor.values[effect.drawn_runs])
    name = "Run, adjusted" if effects.runs_are_adjusted else "Run"
    if len(values) < len(effects.y):
        name += f" ({len(values):,} of {len(effects.y):,})"
    notes = tuple(f"Row {row + 1}" for row in effects.runs.rows[effect.drawn_runs])
    x, few = _positions(effect, values), len(values) <= FEW_RUNS
    return Points(x, effect.adjusted_runs, name, "muted", size=8 if few else 3, hollow=few, notes=notes)


def _means(effects: Effects, effect: FactorEffect) -> list[Layer]:
    layers: list[Layer]
    if curve := effect.curve:
        band = [Band(curve.x, curve.means.low, curve.means.high, f"Its {LIMITS}")] if effects.model.freedom else []
        return [Line(curve.x, curve.means.values, "Fitted curve"), *band]
    x, means, own = _positions(effect, effect.levels), effect.means, effect.own_levels
    layers = [Line(x[own], means.values[own], "Level mean" if effects.balanced else "Adjusted mean", markers=True)]
    if effect.centre is not None:
        layers.append(Points(x[[effect.centre]], means.values[[effect.centre]], "Centre", 1, symbol="diamond", size=9))
    if effects.model.freedom:
        layers.append(ErrorBars(x, means.low, means.high, LIMITS))
    return layers


def contribution_chart(effects: Effects) -> Chart:
    explained, errors = effects.anova.explained, [*filter(None, [effects.anova.plots]), effects.anova.error]
    sources = [*sorted(explained, key=lambda source: -source.contribution)[:MOST_BARS], *errors]
    shares = np.array([source.contribution for source in sources])
    labels = tuple(f"{share:.1f}%" for share in shares)
    positions, last = np.arange(len(sources)), -len(errors)
    bars = (
        Bars(positions[:last], shares[:last], horizontal=True, labels=labels[:last]),
        Bars(positions[last:], shares[last:], colour="muted", horizontal=True, labels=labels[last:]),
    )
    return Chart(
        Axis("Contribution [%]"),
        Axis(categories=tuple(source.name for source in sources)),
        bars,
        subject=effects.target.name,
    )


def interaction_chart(effects: Effects, first: int, second: int, means: Estimates) -> Chart:
    across, lines = effects.factors[first], effects.factors[second]
    x = _positions(across, across.levels[across.own_levels])
    # Steps along a curve are no levels, and its ends and middle show it as well as all would.
    shown = list(enumerate(lines.own_levels))[:: 2 if lines.level_runs is None else 1]
    layers: list[Layer] = []
    for colour, (k, level) in enumerate(shown):
        name = f"{lines.variable.name} = {and_unit(lines.level_names[level], lines.variable.unit)}"
        layers.append(Line(x, means.values[:, k], name, colour, markers=across.level_runs is not None))
        if np.isfinite(means.low).all():
            layers.append(ErrorBars(x, means.low[:, k], means.high[:, k], colour=colour))
    return Chart(_axis(across), Axis(effects.target.label), tuple(layers))


def _axis(effect: FactorEffect) -> Axis:
    return Axis(effect.variable.label, effect.level_names if effect.variable.categories else (), effect.variable.log)


def _positions(effect: FactorEffect, values: Floats) -> Floats:
    return np.searchsorted(effect.levels, values).astype(float) if effect.variable.categories else values


def shown_pair(effects: Effects, headers: tuple[str, ...]) -> tuple[int, int]:
    """The factors of the interaction plot: those that the user chose, if the table still has them."""
    return pair_among(headers, [factor.variable.header for factor in effects.factors]) or effects.leading_pair
