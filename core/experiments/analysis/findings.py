"""What an analysis of effects found, and how it went about it, in sentences."""

import math
from collections.abc import Sequence

from core.experiments.analysis.anova import Anova
from core.experiments.analysis.means import FactorEffect
from core.experiments.analysis.runs import Runs
from core.models.regression.model import SIGNIFICANCE
from core.models.regression.selection import Selection
from core.numbers import and_unit, as_known, difference_unit, significant
from core.tables.blocks import names_whole_plot
from core.tables.cleaning.typos import find_typos
from core.tables.dataset import Variable
from core.wording import joined, quoted

CLOSE = 0.85
"""Of the largest range."""


def summarise(runs: Runs, factors: Sequence[FactorEffect], anova: Anova) -> str:
    finding = _finding(runs.target, factors, anova)
    if len(mistyped := runs.rows[find_typos(runs.y, are_results=True)]):
        return f"Check row {mistyped[0] + 1} first: its result looks mistyped, and sways all that follows. {finding}"
    return finding


def _finding(target: Variable, factors: Sequence[FactorEffect], anova: Anova) -> str:
    first = factors[0]
    span = and_unit(range_text(first.range, anova), difference_unit(target.unit))
    lowest, highest = (_where(first, level) for level in (first.lowest_at, first.highest_at))
    finding = (
        f"What moves {target.name} most is {first.variable.name}: by {span}, from lowest {lowest} to highest {highest}."
    )
    if not anova.error.freedom:
        return f"{finding} No run is left to tell effects from chance."
    joint = [*_interaction(anova), *_curvature(target, factors, anova)]
    clear = sum(source.p < SIGNIFICANCE for source in anova.factors.values())
    if not clear and joint:
        return " ".join([*joint, f"On average, no single factor moves {target.name} clearly."])
    if not clear:
        return f"No factor moves {target.name} clearly more than chance would. {finding}"
    if not (first.test and first.test.p < SIGNIFICANCE):
        verdict = "But that could be chance."
    elif len(anova.factors) < len(factors):
        verdict = "With factors pooled, the tests of chance are only a rough guide."
    elif len(factors) == 1:
        verdict = "That is more than chance would give."
    elif clear == len(factors):
        verdict = "Every factor has a clear effect."
    else:
        verdict = f"Of the {len(factors)} factors, {clear} {'have' if clear > 1 else 'has'} a clear effect."
    return " ".join([finding, verdict, *_close_second(factors), *joint])


def range_text(size: float, anova: Anova) -> str:
    """A factor's range, with the digits that a run's scatter leaves."""
    return as_known(size, 2 * math.sqrt(anova.error.mean_square)) if anova.error.freedom else significant(size)


def _close_second(factors: Sequence[FactorEffect]) -> list[str]:
    """Another measure of what matters, such as the models', may well put it first."""
    rivals = (each for each in factors[1:2] if each.test and each.test.p < SIGNIFICANCE)
    return [f"Close behind is {each.variable.name}." for each in rivals if each.range > CLOSE * factors[0].range]


def _where(effect: FactorEffect, name: str) -> str:
    names, unit = effect.level_names, effect.variable.unit
    level = names.index(name)
    if effect.curve and (end := effect.curve.doubtful_turns.get(level)) is not None:
        return f"between {names[min(level, end)]} and {and_unit(names[max(level, end)], unit)}"
    return f"at {and_unit(name, unit)}"


def _interaction(anova: Anova) -> list[str]:
    return [
        f"Blending {a.name} with {b.name} has an effect of its own."
        if a.mixture and a.mixture == b.mixture
        else f"The effect of {a.name} depends on {b.name}."
        for a, b in anova.clear_pairs[:1]
    ]


def _curvature(target: Variable, factors: Sequence[FactorEffect], anova: Anova) -> list[str]:
    effect = next((effect for effect in factors if effect.centre is not None), None)
    if effect is None or not (anova.centre and anova.centre.p < SIGNIFICANCE):
        return []
    means = effect.level_means[effect.centre], effect.level_means[effect.own_levels].mean()
    digits = next((n for n in range(3, 12) if abs(means[0] - means[1]) > abs(means[0]) * 10.0 ** (2 - n)), 12)
    centre, corners = (and_unit(significant(float(mean), digits), target.unit) for mean in means)
    return [f"There is curvature: {centre} at the centre, against {corners} at the corners."]


def cautions(selection: Selection, factors: Sequence[FactorEffect], anova: Anova) -> list[str]:
    notes = []
    if tied := [factor.name for factor in selection.tied_to_blocks]:
        notes.append(f"A change of {quoted(tied)} is also a change of block, so its effect cannot be tested.")
    if anova.centre and anova.centre.p < SIGNIFICANCE:
        notes.append("Centre runs cannot tell which factor bends the result: a composite design would.")
    if close := [factor.name for factor in selection.entangled]:
        notes.append(f"Other factors move almost in step with {quoted(close, 4)}, so those ranges are rough.")
    notes += _aliases(selection, anova)
    if anova.lack_of_fit_p < SIGNIFICANCE and anova.pure_error and anova.pure_error.sum_of_squares:
        notes.append("The runs stray further from the model than repeated runs do from each other (lack of fit).")
    if pooled := [effect.variable.name for effect in factors if effect.test is None]:
        notes.append(
            f"The error includes {quoted(pooled)}. Pooling the weakest makes the rest look surer than they are."
        )
    return notes


def how_analysed(selection: Selection, factors: Sequence[FactorEffect], anova: Anova) -> list[str]:
    layout, notes = selection.model.layout, []
    if parts := [factor.name for factor in layout.factors if factor.mixture]:
        notes.append(
            f"{quoted(parts)} are parts of a blend. As one rises from the mean blend, the others fall in proportion."
        )
    elif layout.balanced is None:
        notes += [
            "The runs are not balanced, so each factor's means are adjusted for the other factors, "
            "and the contributions need not add up to 100%."
        ] * (len(layout.settings) > 1)
    elif not layout.balanced.all():
        notes.append(
            f"The range analysis is of the {layout.balanced.sum():,} runs that are balanced. "
            f"The tests use all {len(layout.balanced):,}."
        )
    if logged := [factor.name for factor in layout.factors if factor.variable.log]:
        notes.append(f"{quoted(logged, 4)} {'is' if len(logged) == 1 else 'are'} analysed on a log scale.")
    if skewed := [effect.variable.name for effect in factors if effect.is_skewed]:
        notes.append(f"The level means of {quoted(skewed, 3)} hold part of an interaction. The tests allow for it.")
    if anova.blocks:
        notes.append(f"Shifts that go with {quoted(block.name for block in layout.blocks)} are taken out.")
    if layout.plots and anova.plots:
        hard = [factor.name for factor in layout.settings if layout.is_hard_to_change(factor)]
        judged = f" {quoted(hard)} {'is' if len(hard) == 1 else 'are'} judged by the scatter between them." * bool(hard)
        column = "" if names_whole_plot(layout.plots.name) else f" ('{layout.plots.name}')"
        notes.append(f"A split plot: the runs lie in {layout.plots.count} whole plots{column}.{judged}")
    curves = [effect for effect in factors if effect.curve]
    for straight, shape in ((False, "a curve"), (True, "a straight line, since these runs show no clear bend")):
        if names := [effect.variable.name for effect in curves if _is_straight(selection, effect) == straight]:
            which = "Every factor" if len(names) == len(factors) > 1 else quoted(names, 3)
            notes.append(f"{which} {'are each' if 1 < len(names) < len(factors) else 'is'} fitted as {shape}.")
    return notes


def _is_straight(selection: Selection, effect: FactorEffect) -> bool:
    bends = (term for term in selection.model.terms if term.kind in ("shape", "blending"))
    return not any(effect.factor.position in term.positions for term in bends)


def _aliases(selection: Selection, anova: Anova) -> list[str]:
    """The clear terms that could be others' doing."""
    notes: list[str] = []
    clear = {line.name for line in selection.model.table() if line.p < SIGNIFICANCE}
    for term in selection.model.terms:
        if clear.intersection(term.names) and (twins := selection.twins.get(term.key)) and len(notes) < 3:
            notes.append(f"These runs cannot tell {term.names[0]} from {joined(t.names[0] for t in twins[:3])}.")
    if selection.hidden and anova.error.freedom:
        pairs = (term.factor_names for term in selection.hidden)
        notes.append(f"These runs cannot tell {quoted(pairs, 3)} from the effects of single factors or blocks.")
    return notes
