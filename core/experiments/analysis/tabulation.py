"""Range analysis and ANOVA laid out as tables, for the window, the command line and the report alike."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from core.experiments.analysis.anova import Source
from core.experiments.analysis.effects import Effects
from core.experiments.analysis.findings import range_text
from core.models.regression.model import SIGNIFICANCE
from core.tabulation import Tabulation

SMALLEST_P = 0.0001
MOST_LEVELS_ACROSS = 6


def range_table(effects: Effects) -> Tabulation:
    but = ", without the centre" if effects.runs.layout.centre else ""
    return Tabulation(
        "Range analysis",
        f"R is the range of a factor's level means{but}. The best level is where the result is highest, or lowest.",
        ("Order", "Factor", "Range R", "Highest at", "Lowest at"),
        [
            (order, factor.variable.label, factor.range, factor.highest_at, factor.lowest_at)
            for order, factor in enumerate(effects.factors, start=1)
        ],
        formats={"Range R": lambda size: range_text(size, effects.anova)},
    )


def level_table(effects: Effects) -> Tabulation:
    """A row for each factor, or for each level where there are too many to lie side by side."""
    width = max(len(factor.level_means) for factor in effects.factors)
    if effects.balanced:
        symbols, legend = "Kk", "K is the sum of the results at each level in turn, and k is their mean."
    else:
        symbols, legend = "k", "k is the mean at each level in turn, adjusted for the other factors."
    if any(factor.curve for factor in effects.factors):
        legend = "k is the fitted result at each value in turn, adjusted for the other factors."
    rows: list[list[str | int | float]] = []
    for factor in effects.factors:
        runs = [] if factor.level_runs is None else factor.level_runs.tolist()
        results = [values.tolist() for values in (factor.level_sums, factor.level_means) if values is not None]
        if width > MOST_LEVELS_ACROSS:
            rows += [
                [factor.variable.label, *level]
                for level in zip_longest(factor.level_names, runs, *results, fillvalue="")
            ]
        else:
            counts = f"{runs[0]} each" if len(set(runs)) == 1 else "; ".join(map(str, runs))
            padded = [value for values in results for value in [*values, *[math.nan] * (width - len(values))]]
            rows.append([factor.variable.label, "; ".join(factor.level_names), counts, *padded])
    numbers = [""] if width > MOST_LEVELS_ACROSS else range(1, width + 1)
    headers = ("Factor", "Levels", "Runs", *(f"{symbol}{number}" for symbol in symbols for number in numbers))
    return Tabulation("Levels", legend, headers, rows, _digits(effects))


def _digits(effects: Effects) -> int:
    """Enough to show the differences between means, however large their common part."""
    return 4 + min(max(int(math.log10(1 + abs(effects.y.mean()) / effects.y.std())) - 1, 0), 8)


def anova_table(effects: Effects) -> Tabulation:
    legend = (
        "Contribution is the share of the variation. With p below 0.05, chance alone seldom gives such an effect. "
        "DF is the degrees of freedom."
    )
    if effects.anova.plots:
        legend += " F and p allow for both errors (REML)."
    if effects.anova.pure_error:
        legend += " The error is made of lack of fit and pure error, which is the scatter of repeated runs."
    factors = [
        factor.test or Source(f"{factor.variable.label} (in the error)", 0, math.nan, math.nan)
        for factor in effects.factors
    ]
    return source_table("Analysis of variance", legend, [*factors, *effects.anova.lines[len(effects.anova.factors) :]])


def pair_table(effects: Effects, most: int | None = None) -> Tabulation:
    legend = (
        "With p below 0.05, one factor's effect probably depends on the other. Of twenty pairs, one passes by chance."
    )
    pairs = list(effects.anova.pairs.items())[:most]
    outside = {line for line, (pair, _) in enumerate(pairs) if pair not in effects.anova.pairs_in_model}
    if outside:
        legend = "A pair in bold is clear: one factor's effect depends on the other. One in the error may be chance."
    sources = [replace(s, name=f"{s.name} (in the error)") if n in outside else s for n, (_, s) in enumerate(pairs)]
    table = source_table("Interactions", legend, sources)
    return replace(table, bold_rows=[line for line in table.bold_rows if line not in outside])


def source_table(title: str, legend: str, sources: Sequence[Source]) -> Tabulation:
    headers = ("Source", "Contribution [%]", "p", "F", "Sum of squares", "DF", "Mean square")
    rows = [(s.name, s.contribution, s.p, s.f, s.sum_of_squares, s.freedom, s.mean_square) for s in sources]
    formats = {"Contribution [%]": "{:.1f}".format, "p": p_text}
    clear = [line for line, source in enumerate(sources) if source.p < SIGNIFICANCE]
    return Tabulation(title, legend, headers, rows, formats=formats, bold_rows=clear)


def p_text(p: float) -> str:
    return f"< {SMALLEST_P}" if p < SMALLEST_P else f"{p:.4f}"
