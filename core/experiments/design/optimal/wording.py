"""A design's assessment in sentences and tables, for the window, the command line and the report alike."""

import math

from core.experiments.design.optimal.assessment import EFFECT, POWER, SIGNIFICANCE
from core.experiments.plan import Assessment, Budget, TermPower
from core.numbers import significant
from core.tabulation import Tabulation

MILD, WHOLE = 0.5, 0.99
"""Correlations. Below the first, a term's variance grows by a third at most."""
UNSEEN = " That leaves out the interactions, which are too many to look at, and may bias any effect."
LEAST, CHANCE = "Least effect", f"Power at {EFFECT:g} × noise"


def findings(assessment: Assessment) -> list[str]:
    """What it fits and detects, what is confounded, and what more runs would buy."""
    return [
        f"The runs can fit {assessment.model}. {_detected(assessment)}",
        _confounded(assessment.terms) + UNSEEN * (not assessment.pairs_seen),
        _bought(*assessment.budgets[::2]),
    ]


def all_findings(assessment: Assessment) -> list[str]:
    """With what the budget cannot hold, which the window shows apart."""
    first, *others = findings(assessment)
    return [first, *filter(None, [assessment.shortfall]), *others]


def _detected(assessment: Assessment) -> str:
    own, mains = assessment.budgets[0], [term for term in assessment.terms if term.main]
    if own.detectable is None:
        return "None is left to judge chance by, so no effect can be tested."
    text = f"A factor's effect should show from {_size(own.detectable)} times the noise"
    if not (hard := [term.detectable for term in mains if term.hard]) or len(hard) == len(mains):
        return f"{text}."
    if None in hard:
        return f"{text}. To test a hard-to-change one takes more whole plots."
    return f"{text}, and a hard-to-change one's from {_size(max(filter(None, hard)))}."


def _confounded(terms: tuple[TermPower, ...]) -> str:
    main, worst = (max(some, key=lambda t: t.correlation) for some in ([t for t in terms if t.main], terms))
    term = main if main.correlation >= MILD else worst
    if not term.correlation:
        return "Nothing that they fit is confounded."
    if term.correlation < MILD:
        return f"Little is confounded: no fitted term correlates with any other by more than {term.correlation:.2f}."
    how = "cannot be told from" if term.correlation >= WHOLE else "is partly confounded with"
    which = "Of the main effects" if term.main else "The main effects are fairly clear. Of the other terms"
    return f"{which}, '{term.name}' {how} '{term.partner}' (correlation {term.correlation:.2f})."


def _bought(own: Budget, more: Budget) -> str:
    cut = 1 - math.sqrt(more.variance / own.variance)
    text = f"{more.runs - own.runs} more runs would cut the model's error by {cut:.0%}"
    return f"{text}." if more.detectable is None else f"{text}, and show effects from {_size(more.detectable)}."


def _size(value: float) -> str:
    return significant(value, 2)


def power_table(assessment: Assessment) -> Tabulation:
    legend = (
        "Effects are from low to high, in standard deviations of the noise between repeated runs. "
        f"The least is found with a chance of {POWER:.0%}, at p below {SIGNIFICANCE:g}. "
        "A correlation of 1 means that two terms cannot be told apart"
    )
    rows: list[list[str | int | float]] = [
        [t.name, t.detectable or math.nan, t.power or math.nan, t.partner, t.correlation] for t in assessment.terms
    ]
    hard = ". Whole plots are taken to scatter as much as runs." if any(t.hard for t in assessment.terms) else "."
    return Tabulation(
        "Power and confounding",
        legend + hard,
        ("Term", LEAST, CHANCE, "Most confounded with", "Correlation"),
        rows,
        formats={LEAST: "{:.1f}".format, CHANCE: "{:.0%}".format, "Correlation": "{:.2f}".format},
    )


def budget_table(assessment: Assessment) -> Tabulation:
    return Tabulation(
        "More runs",
        "For the same terms, blocks and whole plots. The model's error is averaged over the allowed settings. "
        "It and the least effect are in standard deviations of the noise.",
        ("Runs", "Model's error", LEAST, "Spare runs"),
        [[b.runs, math.sqrt(b.variance), b.detectable or math.nan, b.spare] for b in assessment.budgets],
        formats={"Model's error": "{:.2f}".format, LEAST: "{:.1f}".format},
        bold_rows=(0,),
    )
