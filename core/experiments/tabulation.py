"""Range analysis and ANOVA laid out as tables, for the window, the command line and the report alike."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from core.experiments.anova import Source
from core.experiments.effects import Effects
from core.numbers import significant

SMALLEST_P = 0.0001


@dataclass(frozen=True)
class Tabulation:
    title: str
    legend: str
    headers: tuple[str, ...]
    rows: Sequence[Sequence[str | int | float]]
    digits: int = 4

    def text(self, row: int, column: int) -> str:
        value = self.rows[row][column]
        if not isinstance(value, float) or math.isnan(value):
            return "" if isinstance(value, float) else str(value)
        if self.headers[column] == "p":
            return f"< {SMALLEST_P}" if value < SMALLEST_P else f"{value:.4f}"
        return f"{value:.1f}" if self.headers[column] == "Contribution [%]" else significant(value, self.digits)

    @property
    def texts(self) -> list[list[str]]:
        return [[self.text(row, column) for column in range(len(self.headers))] for row in range(len(self.rows))]


def range_table(effects: Effects) -> Tabulation:
    return Tabulation(
        "Range analysis",
        "R is the range of a factor's level means: the larger, the more it matters.",
        ("Order", "Factor", "R", "Best level for high", "Best level for low"),
        [
            (order, factor.variable.label, factor.range, factor.highest_at, factor.lowest_at)
            for order, factor in enumerate(effects.factors, start=1)
        ],
    )


def level_table(effects: Effects) -> Tabulation:
    rows = [
        (
            factor.variable.label,
            name,
            "" if factor.level_runs is None else int(factor.level_runs[level]),
            *(() if factor.level_sums is None else [float(factor.level_sums[level])]),
            float(factor.level_means[level]),
        )
        for factor in effects.factors
        for level, name in enumerate(factor.level_names)
    ]
    if effects.balanced:
        legend, results = "K is the sum of the results at a level, and k is their mean.", ("Sum K", "Mean k")
        return Tabulation("Levels", legend, ("Factor", "Level", "Runs", *results), rows, 5)
    legend = "k is the mean at a level, adjusted for the other factors."
    return Tabulation("Levels", legend, ("Factor", "Level", "Runs", "Adjusted mean k"), rows, 5)


def anova_table(effects: Effects) -> Tabulation:
    legend = "Contribution is the share of the variation. With p below 0.05, chance alone seldom gives such an effect."
    factors = [
        factor.test or Source(f"{factor.variable.label} (in the error)", 0, math.nan, math.nan)
        for factor in effects.factors
    ]
    return _sources("Analysis of variance", legend, [*factors, *effects.anova.lines[len(effects.anova.factors) :]])


def pair_table(effects: Effects, most: int | None = None) -> Tabulation:
    legend = (
        "With p below 0.05, one factor's effect probably depends on the other. Of twenty pairs, one passes by chance."
    )
    return _sources("Interactions", legend, list(effects.anova.pairs.values())[:most])


def _sources(title: str, legend: str, sources: Iterable[Source]) -> Tabulation:
    headers = ("Source", "Contribution [%]", "p", "F", "Sum of squares", "Degrees of freedom", "Mean square")
    rows = [(s.name, s.contribution, s.p, s.f, s.sum_of_squares, s.freedom, s.mean_square) for s in sources]
    return Tabulation(title, legend, headers, rows)
