"""Which factors matter: range analysis, and the effects of pairs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.errors import InputError
from core.experiments.analysis.anova import Anova, Source, analyse_variance, crossable, least_squares, products
from core.experiments.analysis.strays import runs_of_the_design
from core.experiments.analysis.terms import Term, choose_terms, entangled, is_orthogonal
from core.experiments.design.factors import settable
from core.experiments.plan import EffectsSettings
from core.numbers import and_unit, counted, rounded, with_unit
from core.tables.building import build_dataset
from core.tables.choices import Choices
from core.tables.dataset import Dataset, Variable
from core.tables.table import Table
from core.wording import quoted

SIGNIFICANCE = 0.05


@dataclass(frozen=True, eq=False)
class FactorEffect:
    term: Term
    level_means: Floats
    """k. In an unbalanced table, what the means would be if it were balanced."""
    level_sums: Floats | None
    """K, which only a balanced table has."""
    level_runs: Ints | None
    sum_of_squares: float
    test: Source | None
    """None if the factor is pooled into the error."""

    @property
    def variable(self) -> Variable:
        return self.term.variable

    @property
    def range(self) -> float:
        return float(np.ptp(self.level_means))

    @property
    def level_names(self) -> tuple[str, ...]:
        if self.variable.categories:
            return tuple(self.variable.categories[int(level)] for level in self.term.levels)
        levels = self.term.levels
        if self.term.level_of_run is None:
            levels = settable(np.linspace(0, 1, len(levels)), levels[0], levels[-1], steps=2)
        return tuple(f"{level:.10g}" for level in levels)

    @property
    def highest_at(self) -> str:
        return self.level_names[self.level_means.argmax()]

    @property
    def lowest_at(self) -> str:
        return self.level_names[self.level_means.argmin()]


@dataclass(frozen=True, eq=False)
class Effects:
    target: Variable
    y: Floats
    balanced: bool
    factors: tuple[FactorEffect, ...]
    """Largest range of means first."""
    anova: Anova
    notes: tuple[str, ...]

    @property
    def summary(self) -> str:
        first = self.factors[0]
        span = with_unit(first.range, "points" if self.target.unit == "%" else self.target.unit)
        lowest, highest = (and_unit(level, first.variable.unit) for level in (first.lowest_at, first.highest_at))
        finding = (
            f"What moves {self.target.name} most is {first.variable.name}: by {span}, "
            f"from lowest at {lowest} to highest at {highest}."
        )
        clear = sum(source.p < SIGNIFICANCE for source in self.anova.factors)
        if not self.anova.error.freedom:
            return f"{finding} No run is left to tell effects from chance."
        if not clear:
            return f"No factor moves {self.target.name} clearly more than chance would. {finding}"
        if not (first.test and first.test.p < SIGNIFICANCE):
            return f"{finding} But that could be chance."
        if len(self.anova.factors) < len(self.factors):
            return f"{finding} With factors pooled, the tests of chance are only a rough guide."
        if len(self.factors) == 1:
            return f"{finding} That is more than chance would give."
        if clear == len(self.factors):
            return f"{finding} Every factor has a clear effect."
        return f"{finding} Of the {len(self.factors)} factors, {clear} {'have' if clear > 1 else 'has'} a clear effect."

    @property
    def tested_pairs(self) -> list[tuple[int, int]]:
        """The pairs of `anova.pairs`, as positions in `factors`."""
        tested = [position for position, factor in enumerate(self.factors) if factor.test]
        return [(tested[first], tested[second]) for first, second in self.anova.pairs]

    @property
    def leading_pair(self) -> tuple[int, int]:
        """The strongest interaction, or else the two strongest factors."""
        return next(iter(self.tested_pairs), (0, 1))


def analyse_effects(table: Table, choices: Choices, target: str, settings: EffectsSettings) -> Effects:
    dataset = build_dataset(table, choices, target)
    variables, x, y, notes = _usable_runs(dataset, table.row_count)
    balanced = is_orthogonal(variables, x)
    terms = choose_terms(variables, x)
    fit = least_squares([term.at_runs for term in terms], y)
    means = [fit.constant + term.at_levels @ slopes for term, slopes in zip(terms, fit.coefficients, strict=True)]
    order = sorted(range(len(terms)), key=lambda index: -rounded(np.ptp(means[index]), 10))
    tested = [index for index in order if variables[index].header not in settings.pooled] or order[:1]
    anova = analyse_variance([terms[index] for index in tested], y)
    tests = dict(zip(tested, anova.factors, strict=True))
    factors = []
    for index in order:
        level = terms[index].level_of_run
        runs = None if level is None else np.bincount(level)
        sums = np.bincount(level, y).astype(float) if balanced and level is not None else None
        level_means = means[index] if sums is None or runs is None else sums / runs
        factors.append(
            FactorEffect(terms[index], level_means, sums, runs, fit.sums_of_squares[index], tests.get(index))
        )
    notes += _how_analysed(factors, balanced)
    return Effects(dataset.target, y, balanced, tuple(factors), anova, tuple(notes))


def _how_analysed(factors: Sequence[FactorEffect], balanced: bool) -> list[str]:
    terms, notes = [factor.term for factor in factors], []
    if not balanced:
        notes.append(
            "The runs are not balanced, so each factor's means are adjusted for the other factors, "
            "and the contributions need not add up to 100%."
        )
    for bends, shape in ((True, "a curve"), (False, "a straight line, which would miss a peak")):
        if names := [t.variable.name for t in terms if t.is_curve and (t.at_runs.shape[1] > 1) == bends]:
            which = "every factor" if len(names) == len(terms) > 1 else quoted(names, 3)
            verb = "are each" if 1 < len(names) < len(terms) else "is"
            notes.append(f"With too few runs for a mean at each value, {which} {verb} fitted as {shape}.")
    if close := [term.variable.name for term, flag in zip(terms, entangled(terms), strict=True) if flag]:
        notes.append(f"Other factors move almost in step with {quoted(close, 4)}, so those ranges are rough.")
    if pooled := [factor.variable.name for factor in factors if factor.test is None]:
        notes.append(
            f"The error includes {quoted(pooled)}. Pooling the weakest makes the rest look surer than they are."
        )
    return notes


def _usable_runs(dataset: Dataset, table_rows: int) -> tuple[Sequence[Variable], Floats, Floats, list[str]]:
    kept = ~dataset.excluded
    complete = kept & ~np.isnan(dataset.x).any(axis=1)
    x, y = dataset.x[complete], dataset.y[complete]
    if len(y) < 2 or not np.ptp(y):
        raise InputError(
            f"'{dataset.target.header}' needs at least two different results, in runs that have every factor's value."
        )
    varies = np.ptp(x, axis=0) > 0
    if not varies.any():
        raise InputError("No factor changes between the runs that have a result. Choose other inputs, or add runs.")
    variables = [variable for variable, changes in zip(dataset.inputs, varies, strict=True) if changes]
    designed = runs_of_the_design(variables, x[:, varies])
    if not np.ptp(y[designed]):
        designed[:] = True
    left_out = {
        "without a result": table_rows - len(dataset.y),
        "that you excluded": int(dataset.excluded.sum()),
        "with a factor's value missing": int((kept & ~complete).sum()),
        "off the levels of the design": int((~designed).sum()),
    }
    notes = [f"Left out: {counted(count, 'run')} {reason}." for reason, count in left_out.items() if count]
    if not varies.all():
        fixed = [variable.name for variable in dataset.inputs if variable not in variables]
        notes.append(f"Left out for never changing: {quoted(fixed)}.")
    return variables, x[designed][:, varies], y[designed], notes


@dataclass(frozen=True, eq=False)
class Interaction:
    means: Floats | None
    """(levels of the first factor, levels of the second), adjusted for the others. None if the runs cannot tell."""
    note: str


def interaction(effects: Effects, first: int, second: int) -> Interaction:
    terms = [factor.term for factor in effects.factors]
    parts = crossable(terms, [(first, second)])
    if parts is None:
        return Interaction(None, "These runs cannot tell this pair's interaction from the factors' own effects.")
    a, b = parts[first], parts[second]
    fit = least_squares([*(term.at_runs for term in terms), products(a.at_runs, b.at_runs)], effects.y)
    own = [terms[index].at_levels @ fit.coefficients[index] for index in (first, second)]
    joint = a.at_levels @ fit.coefficients[-1].reshape(a.at_levels.shape[1], -1) @ b.at_levels.T
    note = "Lines that are not parallel mean that one factor's effect depends on the other."
    if fit.coefficients[-1].size < terms[first].at_runs.shape[1] * terms[second].at_runs.shape[1]:
        note += " These runs can show only the straight-line part of that."
    if not effects.anova.pairs and len(terms) > 2:
        note += " In these runs, it may be another pair's doing."
    return Interaction(fit.constant + own[0][:, None] + own[1] + joint, note)
