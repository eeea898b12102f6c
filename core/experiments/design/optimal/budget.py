"""Spending a budget: the runs, their blocks and whole plots, and how much of the model they can hold."""

import math
from collections.abc import Iterator

import numpy as np

from core.arrays import Bools, Ints
from core.errors import InputError
from core.experiments.design.earlier import Made
from core.experiments.design.optimal.strata import Strata, divided
from core.experiments.design.optimal.terms import MAIN, PAIR, SQUARE, Terms
from core.experiments.plan import DesignSettings, Model
from core.numbers import counted
from core.wording import joined

MOST_RUNS = 500
SPARE_RUNS = 3
"""Degrees of freedom for the noise. With fewer, an effect must be many times the noise to be found."""
SPARE_PLOTS = 2
USUAL_PLOT = 6
"""The most runs in a whole plot, unless the user gives their number."""
MOST_USUAL_COLUMNS = 70
"""A quadratic in ten factors has 66. With neither a model nor a budget given, more factors are only screened."""


def wanted_columns(terms: Terms, settings: DesignSettings) -> Bools:
    model: Model = settings.model or ("quadratic" if settings.runs or len(terms) <= MOST_USUAL_COLUMNS else "linear")
    squares = np.array([len(places) > len(set(places)) for places in terms.places])
    return {"linear": terms.kinds == MAIN, "interactions": ~squares, "quadratic": np.ones(len(terms), bool)}[model]


def usual_runs(terms: Terms, wanted: Bools, settings: DesignSettings, made: Made) -> int:
    """Enough to fit the model and to judge chance, in equal blocks."""
    hard, blocks = terms.hard[wanted], settings.blocks
    known = int(np.linalg.matrix_rank(terms.columns(made.x)[:, wanted])) if len(made.x) else 0
    runs = max(int(wanted.sum()) + blocks - (made.blocks is None) - known, 1) + SPARE_RUNS
    if any(factor.hard for factor in terms.factors) and not len(made.x):
        while runs < (plots := settings.whole_plots or _usual_plots(hard, runs, blocks)) + (~hard).sum() + SPARE_RUNS:
            runs += 1
        runs = max(runs, plots)
    # Two levels are balanced against each other only in fours.
    multiple = blocks if blocks > 1 else 2 if (terms.kinds[wanted] == SQUARE).any() else 4
    return min(multiple * math.ceil(max(runs, 2 * blocks) / multiple), MOST_RUNS)


def _usual_plots(hard: Bools, runs: int, blocks: int) -> int:
    """Enough to test the hard-to-change factors, with at least two runs each, and equal if that costs little."""
    least = blocks * math.ceil(max(hard.sum() + blocks - 1 + SPARE_PLOTS, runs / USUAL_PLOT) / blocks)
    plots = next((count for count in range(least, least + 3, blocks) if runs % count == 0), least)
    return max(min(plots, runs // 2), blocks)


def new_labels(terms: Terms, wanted: Bools, settings: DesignSettings, runs: int) -> tuple[Ints, Ints | None]:
    """Each new run's block and whole plot, from 0."""
    blocks, plots = settings.blocks, settings.whole_plots
    if runs > MOST_RUNS:
        raise InputError(f"An optimal design can have at most {MOST_RUNS} runs. Take fewer, or a Latin hypercube.")
    if not 1 <= blocks <= runs // 2:
        raise InputError(f"{runs} runs can be made in 1 to {runs // 2} blocks, not {blocks}: a block needs two runs.")
    if not any(factor.hard for factor in terms.factors):
        return divided(runs, blocks, None)
    if plots is None:
        fewest = int((terms.hard & (terms.kinds == MAIN)).sum()) + blocks - 1
        plots = min(max(_usual_plots(terms.hard[wanted], runs, blocks), fewest), runs)
        plots = runs if all(factor.hard for factor in terms.factors) else plots
    if not blocks <= plots <= runs:
        raise InputError(f"These runs and blocks can have {blocks} to {runs} whole plots, not {plots}.")
    return divided(runs, blocks, plots)


def all_strata(made: Made, blocks: Ints, plots: Ints | None) -> Strata:
    """Of the earlier runs and the new. Where either has blocks, the new runs lie in blocks of their own."""
    earlier = np.zeros(len(made.x), int) if made.blocks is None else made.blocks
    if len(earlier) and (made.blocks is not None or blocks.any()):
        blocks = blocks + earlier.max() + 1
    blocks = np.append(earlier, blocks)
    if plots is None and made.plots is None:
        return Strata(blocks, None)
    first = np.arange(len(earlier)) if made.plots is None else made.plots
    plots = np.append(
        first, first.max(initial=-1) + 1 + (np.arange(len(blocks) - len(first)) if plots is None else plots)
    )
    # Where each block is one whole plot, fitting its shift would leave nothing of the hard-to-change factors.
    return Strata(blocks * (plots.max() > blocks.max()), plots)


def affordable(terms: Terms, wanted: Bools, strata: Strata, made: Made, insisted: bool) -> Iterator[Bools]:
    """The sets of columns that the runs may hold, largest first.

    Each leaves runs to judge chance by, but for the main effects alone, and for a model that the user `insisted` on.
    """
    runs, shifts, hard, main = len(strata.blocks), strata.shifts.shape[1], terms.hard, terms.kinds == MAIN
    plots = runs if strata.plots is None else int(strata.plots.max()) + 1
    of_categories = np.array([any(terms.factors[p].variable.categories for p in places) for places in terms.places])
    unpaired, earlier = terms.kinds != PAIR, terms.columns(made.x)
    if (fewest := int(main.sum()) + shifts) > runs:
        raise InputError(
            f"These factors{' and blocks' * (shifts > 0)} need at least {fewest - len(made.x)} runs, "
            f"and {fewest - len(made.x) + SPARE_RUNS} to tell their effects from chance."
        )
    if (fewest := int((main & hard).sum()) + shifts) > plots:
        raise InputError(
            f"The hard-to-change factors{' and blocks' * (shifts > 0)} need at least {fewest} whole plots."
        )
    for tier in wanted, wanted & (unpaired | ~of_categories), wanted & unpaired, main:
        columns = next(
            each
            for each in (tier, tier & (unpaired | ~hard), tier & (main | ~hard))
            if (each & hard).sum() + shifts <= plots
        )
        spare = runs - columns.sum() - shifts
        known = (
            np.linalg.matrix_rank(np.hstack([earlier[:, columns], strata.shifts[: len(made.x)]])) if len(made.x) else 0
        )
        if spare < len(made.x) - known:
            continue
        if plots < runs:
            within = runs - plots - (columns & ~hard).sum()
            spare = min(spare, max(within, strata.alone.sum() - columns.sum()))
        if spare >= SPARE_RUNS or (insisted and tier is wanted) or (columns == main).all():
            yield columns


def in_words(terms: Terms, columns: Bools, among: Bools) -> str:
    """What these columns show, as a part of those `among` which they were chosen."""
    parts = []
    for kind, noun in (MAIN, "main effect"), (SQUARE, "curve"), (PAIR, "interaction"):
        names = [
            {p for p, at in zip(terms.places, each & (terms.kinds == kind), strict=True) if at}
            for each in (columns, among)
        ]
        if names[0]:
            some = f"{len(names[0])} of the {counted(len(names[1]), noun)}"
            parts.append(f"the {noun}s" if len(names[0]) == len(names[1]) else some)
    return joined(parts)
