"""The mean result along one factor, and across a pair, with the others averaged."""

import math
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.experiments.analysis.anova import Source, own_rows, own_terms, points_for
from core.experiments.design.factors import settable
from core.models.regression.layout import Factor
from core.models.regression.model import SIGNIFICANCE, Estimates, Model
from core.models.regression.selection import Selection, extended
from core.tables.dataset import Variable
from core.tables.scales import on_scale

LINE_POINTS = 41
MOST_DRAWN_RUNS = 1000
LEAST_OVERSHOOT = 0.01
"""Of a curve's range. A turn that passes the levels by less is as good as at one of them."""


@dataclass(frozen=True, eq=False)
class Curve:
    x: Floats
    means: Estimates
    doubtful_turns: dict[int, int]
    """For a level where it is highest or lowest, an end level whose mean is not clearly different."""


@dataclass(frozen=True, eq=False)
class FactorEffect:
    """Settings are in the user's units, and a category's are indices."""

    factor: Factor
    levels: Floats
    """The values that it was set at, or else even steps over its range; and where its curve turns between them."""
    means: Estimates
    """k, at each level. In an unbalanced table, what the means would be if it were balanced."""
    is_skewed: bool
    """Whether a plain mean lies outside the limits of the model's own."""
    centre: int | None
    """Which level is that of the centre runs. Its mean is the same for every factor, so it is no part of the range."""
    level_sums: Floats | None
    """K, which only a balanced table has."""
    level_runs: Ints | None
    """None if `levels` are only steps."""
    curve: Curve | None
    """Where the means lie on a fitted line or curve, and are not each level's own."""
    drawn_runs: Ints
    """All runs, or an even sample of very many."""
    adjusted_runs: Floats
    """Those runs' results, less what the model puts down to all else. As measured, if it must fit every run."""
    sum_of_squares: float
    test: Source | None
    """None if the factor is pooled into the error."""

    @property
    def variable(self) -> Variable:
        return self.factor.variable

    @property
    def level_means(self) -> Floats:
        return self.means.values

    @property
    def own_levels(self) -> Ints:
        """The indices of the levels, but for the centre."""
        return np.flatnonzero(np.arange(len(self.levels)) != self.centre)

    @property
    def range(self) -> float:
        return float(np.ptp(self.level_means[self.own_levels]))

    @property
    def level_names(self) -> tuple[str, ...]:
        if self.variable.categories:
            return tuple(self.variable.cells(self.levels))
        levels = self.levels
        if self.level_runs is None:
            low, high = levels[[0, -1]]
            # A part's ends are worked out, and want rounding as much as its steps do.
            beyond = (high - low) / 1000 if self.factor.mixture else 0
            low, high = low - beyond, high + beyond
            places, (start, end) = (on_scale(each, self.variable.log) for each in (levels, (low, high)))
            levels = settable((places - start) / (end - start), low, high, steps=2, log=self.variable.log)
            # The ends are a run's own settings, with all the digits of the file.
            digits = 4 + max(0, int(np.log10(max(abs(low), abs(high)) / (high - low))))
            levels = np.array([float(f"{level:.{digits}g}") for level in levels])
        return tuple(f"{level:.10g}" for level in levels)

    @property
    def highest_at(self) -> str:
        return self.level_names[self.own_levels[self.level_means[self.own_levels].argmax()]]

    @property
    def lowest_at(self) -> str:
        return self.level_names[self.own_levels[self.level_means[self.own_levels].argmin()]]


def factor_effect(model: Model, tested: Model, factor: Factor) -> FactorEffect:
    """The means come from `model`, and their limits from the error of `tested`, in which factors may be pooled."""
    layout, y = model.layout, model.y

    def along(values: Floats) -> Floats:
        return model.rows(layout.moving(factor, values))

    levels = points_for(model, factor)
    at_levels = levels is factor.levels
    bends = sum(term.width for term in own_terms(model, factor) if term.kind == "shape")
    is_centred = bool(layout.centre and layout.is_centred(factor))
    curve = None
    if (
        layout.balanced is None
        and not (is_centred or factor.is_category)
        and (not at_levels or bends < len(levels) - 2)
    ):
        x = np.linspace(levels[0], levels[-1], LINE_POINTS)
        levels = _with_turns(model, factor, levels, x)
        curve = Curve(factor.in_units(x), _estimates(model, tested, along(x)), _doubtful_turns(model, along(levels)))
    rows, centre = along(levels), None
    drawn = np.unique(np.linspace(0, len(y) - 1, MOST_DRAWN_RUNS).round().astype(int))
    fitted = along(factor.values[drawn]) @ model.coefficients
    members = factor.values == levels[:, None]
    if layout.centre and is_centred:
        centre, at_centre = 1, model.rows(layout.at_centre)
        levels = np.insert(levels, centre, layout.at_centre[factor.position])
        rows = np.insert(rows, centre, at_centre, axis=0)
        members = np.insert(members, centre, layout.centre.runs, axis=0)
        fitted[layout.centre.runs[drawn]] = at_centre @ model.coefficients
    means = adjusted = _estimates(model, tested, rows)
    sums = None
    if layout.balanced is not None:
        members &= layout.balanced
        sums = np.array([y[level].sum() for level in members])
        counts = members.sum(axis=1)
        plain = adjusted if model.plots else tested.around(sums / counts, 1 / counts, np.array(tested.freedom))
        # In a small array a plain mean holds part of other factors' interactions, which its limits must allow for.
        means = Estimates(sums / counts, np.minimum(plain.low, adjusted.low), np.maximum(plain.high, adjusted.high))
    return FactorEffect(
        factor=factor,
        levels=factor.in_units(levels),
        means=means,
        is_skewed=bool(model.error and ((means.values < adjusted.low) | (means.values > adjusted.high)).any()),
        centre=centre,
        level_sums=sums,
        level_runs=members.sum(axis=1) if at_levels else None,
        curve=curve,
        drawn_runs=drawn,
        adjusted_runs=fitted + model.residuals[drawn] if model.freedom else y[drawn],
        sum_of_squares=model.ordinary.squares(own_rows(model, factor))[1],
        test=None,
    )


def _estimates(model: Model, tested: Model, rows: Floats) -> Estimates:
    """Pooling changes the ratio of a split plot's two errors, so there it is left aside."""
    if model.plots:
        return model.estimates(rows)
    return tested.around(rows @ model.coefficients, model.leverage(rows), np.array(tested.freedom))


def _with_turns(model: Model, factor: Factor, levels: Floats, x: Floats) -> Floats:
    """A clear peak or trough along `x` joins the levels. Of mere steps, it takes the nearest one's place."""
    rows, at_levels = (model.rows(model.layout.moving(factor, values)) for values in (x, levels))
    line, means, settings = rows @ model.coefficients, at_levels @ model.coefficients, factor.in_units(x)
    beyond = {int(line.argmax()): line.max() - means.max(), int(line.argmin()): means.min() - line.min()}
    are_steps, turns, replaced = levels is not factor.levels, [], []
    for turn in beyond.keys() - _doubtful_turns(model, rows).keys() - {0, len(x) - 1}:
        if beyond[turn] > LEAST_OVERSHOOT * np.ptp(line):
            decimals = -math.floor(math.log10(settings[turn + 1] - settings[turn]) + 1e-9)
            turns.append(settings[turn].round(decimals))
            replaced += [1 + np.abs(levels[1:-1] - x[turn]).argmin()] * are_steps
    return np.union1d(np.delete(levels, replaced), factor.from_units(np.array(turns)))


def _doubtful_turns(model: Model, rows: Floats) -> dict[int, int]:
    means, ends = rows @ model.coefficients, [0, len(rows) - 1]
    turns = {int(level) for level in (means.argmin(), means.argmax()) if level not in ends}
    nearest = {level: ends[np.abs(means[ends] - means[level]).argmin()] for level in turns}
    return {level: end for level, end in nearest.items() if model.p(rows[[level]] - rows[end]) >= SIGNIFICANCE}


@dataclass(frozen=True, eq=False)
class Interaction:
    means: Estimates | None
    """(own levels of the first factor, of the second), adjusted for the others. None if the runs cannot tell."""
    note: str


def pair_means(selection: Selection, first: FactorEffect, second: FactorEffect) -> Interaction:
    """From the model with this pair in it: whole if both are set at levels and the runs allow, or else as lines."""
    a, b, words = first.factor, second.factor, selection.vocabulary
    if a.mixture and a.mixture == b.mixture:
        return Interaction(None, "Parts of one blend cannot be set apart. Their main effects bend where they interact.")
    whole, straight = (words.pair(a, b, whole) for whole in (True, False))
    model = None if first.curve or second.curve else extended(selection.model, whole)
    note = "Lines that are not parallel mean that one factor's effect depends on the other."
    if model is None and len(whole) > 1 and not (first.curve or second.curve):
        note += " These runs can show only the straight-line part of that."
    if not (model := model or extended(selection.model, straight)):
        return Interaction(None, "These runs cannot tell this pair's interaction from the other effects.")
    if selection.twins.get(straight[0].key):
        note += " In these runs, it may be another pair's doing."
    if model.freedom:
        note += " The bars are 95% limits."
    down, across = (effect.factor.from_units(effect.levels[effect.own_levels]) for effect in (first, second))
    rows = model.rows(model.layout.crossing(a, down, b, across))
    shape = len(down), len(across)
    means = model.estimates(rows)
    return Interaction(Estimates(*(each.reshape(shape) for each in (means.values, means.low, means.high))), note)
