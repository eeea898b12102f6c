"""Main-effect, contribution and interaction plots, for the Effects page and the report."""

import numpy as np

from app.plots.chart import Axis, Chart, Grid
from app.plots.layers import Bars, Line, Reference
from core.arrays import Floats
from core.experiments.analysis.effects import Effects, FactorEffect
from core.numbers import and_unit

MOST_BARS = 12


def main_effect_grid(effects: Effects, columns: int | None = None) -> Grid:
    y = Axis(effects.target.label)
    mean = Reference(y=float(effects.y.mean()), name="Mean of all runs")
    name = "Level mean" if effects.balanced else "Adjusted level mean"
    charts = [
        Chart(_axis(factor), y, (mean, Line(_positions(factor), factor.level_means, name, markers=True)))
        for factor in effects.factors
    ]
    return Grid(tuple(charts), columns, share_y=True, cell_height=160)


def contribution_chart(effects: Effects) -> Chart:
    *explained, error, _ = effects.anova.lines
    sources = [*sorted(explained, key=lambda source: -source.contribution)[:MOST_BARS], error]
    shares = np.array([source.contribution for source in sources])
    labels = tuple(f"{share:.1f}%" for share in shares)
    positions = np.arange(len(sources))
    bars = (
        Bars(positions[:-1], shares[:-1], horizontal=True, labels=labels[:-1]),
        Bars(positions[-1:], shares[-1:], colour="muted", horizontal=True, labels=labels[-1:]),
    )
    return Chart(Axis("Contribution [%]"), Axis(categories=tuple(source.name for source in sources)), bars)


def interaction_chart(effects: Effects, first: int, second: int, means: Floats) -> Chart:
    across, lines = effects.factors[first], effects.factors[second]
    names = [f"{lines.variable.name} = {and_unit(name, lines.variable.unit)}" for name in lines.level_names]
    layers = [Line(_positions(across), means[:, k], name, k, markers=True) for k, name in enumerate(names)]
    return Chart(_axis(across), Axis(effects.target.label), tuple(layers))


def _axis(factor: FactorEffect) -> Axis:
    return Axis(factor.variable.label, factor.level_names if factor.variable.categories else ())


def _positions(factor: FactorEffect) -> Floats:
    return np.arange(len(factor.term.levels), dtype=float) if factor.variable.categories else factor.term.levels
