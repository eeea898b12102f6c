"""A design space in words and tables, for the window, the command line and the report alike."""

import math

import numpy as np

from core.numbers import and_unit
from core.optimisation.results import DesignSpace, Optimum, Shortfall
from core.prediction.point import setting_text
from core.tabulation import Tabulation
from core.wording import joined, on_one_line, quoted

MOST_NAMED = 3
TELLING_SHARE = 0.2
"""A limit is named if it causes this share of the breaches."""


def chance_text(chance: float) -> str:
    """Rounded down, so that what falls short never reads as enough. No model can vouch for the last per cent."""
    return "over 99%" if chance > 0.995 else "under 1%" if chance < 0.01 else f"{math.floor(100 * chance + 1e-9)}%"


def safety_headline(optimum: Optimum, space: DesignSpace, line: int) -> str:
    chance, proposals = chance_text(space.chances[line]), optimum.proposals
    if space.shortfall:
        return f"No settings are safe: at best, {chance} of runs should keep the limits."
    if optimum.is_most_robust:
        return f"At the most robust settings, {chance} of runs should keep the limits."
    gains = [f"{proposals.responses[i].name} {proposals.prediction(line, i).value_text}" for i in optimum.traded]
    subject = optimum.name(line) if line else "The recommended settings"
    return on_one_line(f"{subject} should give ", gains, f", and keep the limits in {chance} of runs.")


def limits_text(optimum: Optimum) -> str:
    pairs = zip(optimum.proposals.responses, optimum.goals, strict=True)
    limits = [and_unit(f"{each.name} {goal.demand}", each.unit) for each, goal in pairs if goal.has_band]
    if len(limits) > MOST_NAMED:
        return f"There are limits on {len(limits)} responses."
    return f"Wanted: {'; '.join(limits)}."


def safety_detail(optimum: Optimum, space: DesignSpace, line: int) -> str:
    if space.shortfall:
        return f"{fault_text(optimum, space, space.shortfall)} {remedy(space, space.shortfall)}"
    ranges = "the recommended settings' safe ranges" if line else "the safe ranges"
    aside = " The limits leave the goal no room." if optimum.traded and optimum.is_most_robust else ""
    return f"Anywhere in {ranges}, the chance is at least {_safe(space)}. {what_counts(optimum, space)}{aside}"


def what_counts(optimum: Optimum, space: DesignSpace) -> str:
    names = [factor.name for factor, size in zip(optimum.proposals.factors, space.wander, strict=True) if size]
    if not names:
        return "The chance counts the noise and the models' error, but no wander of the settings: none is given."
    wandering = joined(names) if len(names) <= MOST_NAMED else f"{len(names)} settings"
    return f"The chance counts the noise, the models' error and the wander of {wandering}."


def at_fault(space: DesignSpace, shortfall: Shortfall) -> list[int]:
    """The responses whose limits are out of reach even alone, or else those that break most. The worst is first."""
    if shortfall.success < space.safe_chance:
        return []
    if len(hopeless := np.flatnonzero(shortfall.alone < space.safe_chance)):
        return sorted(hopeless.tolist(), key=lambda index: shortfall.alone[index])
    risks = 1 - space.each[0]
    telling = risks >= min(TELLING_SHARE * (risks.sum() + 1 - shortfall.success), risks.max())
    return sorted(np.flatnonzero(telling).tolist(), key=lambda index: -risks[index])


def fault_text(optimum: Optimum, space: DesignSpace, shortfall: Shortfall) -> str:
    if not (faulty := at_fault(space, shortfall)):
        return f"Failed runs are at fault: only {chance_text(shortfall.success)} of runs should give a result at all."
    first, names = faulty[0], [optimum.proposals.responses[index].name for index in faulty]
    if shortfall.alone[first] < space.safe_chance:
        others = f" That on {quoted(names[1:], MOST_NAMED)} is out of reach too." if names[1:] else ""
        return (
            f"The limit on '{names[0]}' ({optimum.goals[first].demand.removeprefix('of ')}) is at fault: even alone, "
            f"it holds in {chance_text(shortfall.alone[first])} of runs at best, not {_safe(space)}.{others}"
        )
    broken = f"those on {quoted(names, MOST_NAMED)} break" if names[1:] else f"that on '{names[0]}' breaks"
    return f"Each limit can be kept alone in {_safe(space)} of runs, but not all at once: {broken} most often."


def remedy(space: DesignSpace, shortfall: Shortfall) -> str:
    if shortfall.success < space.safe_chance:
        return "Exclude those rows if they failed for a reason that production does not have."
    steadier, surer = shortfall.without_wander, shortfall.without_model_error
    if surer >= space.safe_chance:
        return f"More runs at these settings could raise the chance to {chance_text(surer)}."
    if steadier >= space.safe_chance:
        return f"Without the wander, the chance would be {chance_text(steadier)}."
    return "Relax a limit, or widen the factors' ranges and make runs there."


def _safe(space: DesignSpace) -> str:
    return f"{100 * space.safe_chance:.4g}%"


def safe_ranges(optimum: Optimum, space: DesignSpace) -> list[str]:
    """One for each factor, and none without a box."""
    if space.box is None:
        return []
    return [
        ", ".join(space.categories[factor.header])
        if factor.categories
        else " to ".join(dict.fromkeys(setting_text(factor, end) for end in ends))
        for factor, ends in zip(optimum.proposals.factors, space.box, strict=True)
    ]


def ranges_table(optimum: Optimum, space: DesignSpace, line: int) -> Tabulation:
    factors, ranges = optimum.proposals.factors, [] if line else safe_ranges(optimum, space)
    columns = {
        "Factor": [factor.label for factor in factors],
        optimum.name(line): list(map(setting_text, factors, optimum.proposals.x[line])),
        "Safe range": ranges,
        "Wander (SD)": [f"{size:g}" if size else "" for size in space.wander] if space.wander.any() else [],
    }
    shown = {header: cells for header, cells in columns.items() if cells}
    legend = f"Within the ranges, keep {joined(space.equalities)}." if ranges and space.equalities else ""
    return Tabulation("Settings", legend, tuple(shown), list(zip(*shown.values(), strict=True)))
