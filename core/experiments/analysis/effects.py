"""Which factors matter: range analysis and tests, from one least-squares model of all the runs."""

from dataclasses import dataclass, replace

from core.arrays import Floats
from core.experiments.analysis.anova import Anova, analyse_variance
from core.experiments.analysis.findings import cautions, how_analysed, summarise
from core.experiments.analysis.means import FactorEffect, Interaction, factor_effect, pair_means
from core.experiments.analysis.runs import Runs, usable_runs
from core.experiments.analysis.settings import EffectsSettings
from core.models.regression.model import Model
from core.models.regression.selection import Selection, select_model
from core.numbers import rounded
from core.tables.choices import Choices
from core.tables.dataset import Variable
from core.tables.table import Table


@dataclass(frozen=True, eq=False)
class Effects:
    runs: Runs
    factors: tuple[FactorEffect, ...]
    """Largest range of means first."""
    model: Model
    """The one that is tested: without the pooled factors."""
    anova: Anova
    unpooled: Selection
    summary: str
    notes: tuple[str, ...]

    @property
    def target(self) -> Variable:
        return self.runs.target

    @property
    def y(self) -> Floats:
        return self.runs.y

    @property
    def balanced(self) -> bool:
        """Whether the level means are plain means."""
        return self.runs.layout.balanced is not None

    @property
    def runs_are_adjusted(self) -> bool:
        return bool(self.unpooled.model.freedom) and len(self.runs.layout.factors) > 1

    @property
    def tested_pairs(self) -> list[tuple[int, int]]:
        """The pairs of `anova.pairs`, as positions in `factors`."""
        position = {effect.factor: index for index, effect in enumerate(self.factors)}
        return [(min(pair), max(pair)) for pair in ((position[a], position[b]) for a, b in self.anova.pairs)]

    @property
    def leading_pair(self) -> tuple[int, int]:
        """The strongest interaction that can be drawn, or else the two strongest factors."""
        mixtures = [effect.factor.mixture for effect in self.factors]
        return next(((a, b) for a, b in self.tested_pairs if not mixtures[a] or mixtures[a] != mixtures[b]), (0, 1))


def analyse_effects(table: Table, choices: Choices, target: str, settings: EffectsSettings) -> Effects:
    runs = usable_runs(table, choices, target)
    layout = runs.layout
    selection = unpooled = select_model(layout, layout.settings, runs.y)
    effects = [factor_effect(unpooled.model, unpooled.model, factor) for factor in layout.settings]
    order = [effect.factor for effect in sorted(effects, key=lambda effect: -rounded(effect.range, 10))]
    tested = [factor for factor in order if factor.mixture or factor.variable.header not in settings.pooled]
    if len(tested := tested or order[:1]) < len(order):
        selection = select_model(layout, tested, runs.y)
        effects = [factor_effect(unpooled.model, selection.model, factor) for factor in layout.settings]
    anova = analyse_variance(selection, tested)
    factors = tuple(replace(effects[factor.position], test=anova.factors.get(factor)) for factor in order)
    return Effects(
        runs=runs,
        factors=factors,
        model=selection.model,
        anova=anova,
        unpooled=unpooled,
        summary=summarise(runs, factors, anova),
        notes=(*runs.notes, *cautions(selection, factors, anova), *how_analysed(selection, factors, anova)),
    )


def interaction(effects: Effects, first: int, second: int) -> Interaction:
    """`first` and `second` are positions in `effects.factors`."""
    return pair_means(effects.unpooled, effects.factors[first], effects.factors[second])
