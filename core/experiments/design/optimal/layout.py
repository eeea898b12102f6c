"""From the user's problem to an optimal design and its assessment."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.arrays import Bools, Ints
from core.errors import InputError
from core.experiments.design.earlier import Made, runs_to_build_on
from core.experiments.design.factors import Factor
from core.experiments.design.layouts import Layout
from core.experiments.design.optimal import budget
from core.experiments.design.optimal.assessment import Assessor
from core.experiments.design.optimal.candidates import find_candidates
from core.experiments.design.optimal.exchange import ALL_TRIED, Problem, Search, random_starts
from core.experiments.design.optimal.terms import MAIN, SQUARE, Terms, find_terms, independent
from core.experiments.design.orthogonal import MOST_RUNS, orthogonal_array
from core.experiments.plan import Assessment, Budget, DesignSettings
from core.numbers import counted
from core.optimisation.problem.region import Region

HOPED_FOR = 9.0
"""The prior precision of a term that the runs cannot hold (DuMouchel and Jones, 1994): its coefficient is about a third
of the noise. A vaguer prior spends the runs on such terms, and a tighter one lets them bias the others."""
MOST_HOPED_FOR = 120
MOST_DESIGNS, FEWEST_SWEEPS, MOST_SWEEPS = 24, 6, 50
MOST_VISITS, GATHERING = 4000, 30
"""Each visit to a run has a fixed cost, and making a column costs as much as so many multiplications."""
WORK = 4e9
"""Multiplications, for about two seconds. The search counts work and not time, so that it can be repeated."""


def optimal(factors: Sequence[Factor], region: Region, settings: DesignSettings) -> Layout:
    candidates = find_candidates(factors, region, curved=settings.model in (None, "quadratic"))
    terms, made = find_terms(candidates), runs_to_build_on(settings.earlier, factors)
    if len(terms) == 1:
        raise InputError("The constraints leave the factors no room to vary.")
    wanted = budget.wanted_columns(terms, settings)
    runs = settings.runs or budget.usual_runs(terms, wanted, settings, made)
    blocks, plots = budget.new_labels(terms, wanted, settings, runs)
    strata = budget.all_strata(made, blocks, plots)
    for fitted in budget.affordable(terms, wanted, strata, made, insisted=settings.model is not None):
        used = wanted if wanted.sum() <= MOST_HOPED_FOR else fitted
        problem = Problem(
            candidates=candidates,
            terms=replace(terms, moments=terms.moments * np.outer(fitted, fitted)).only(used),
            prior=HOPED_FOR * ~fitted[used],
            predicting=settings.model in (None, "quadratic") and (terms.kinds[fitted] == SQUARE).any().item(),
            strata=strata,
            fixed=made.x,
        )
        if (lines := _orthogonal(problem, runs)) is None:
            lines = _searched(problem, runs)
        columns = terms.columns(np.vstack([made.x, candidates.values(lines)]))[:, fitted]
        if independent(columns.T @ strata.weights @ columns).all():
            break
    else:
        raise InputError(f"{runs} runs cannot tell these factors' effects apart. Take more runs, or more whole plots.")

    copies = np.repeat(np.arange(runs), settings.replicates)
    problem = replace(problem, strata=strata.taking(np.append(np.arange(len(made.x)), len(made.x) + copies)))
    x, assessor = candidates.values(lines[copies]), Assessor(candidates, terms, fitted)
    enough = budget.usual_runs(terms, wanted, settings, made)
    assessment = Assessment(
        model=budget.in_words(terms, fitted, wanted),
        terms=assessor.powers(np.vstack([made.x, x]), problem.strata),
        budgets=_budgets(problem, lines[copies], assessor),
        pairs_seen=not terms.too_many,
        shortfall=_shortfall(terms, wanted, fitted, settings, runs, enough),
        runs_for_all=enough if enough > runs and (wanted & ~fitted).any() else None,
    )
    return Layout(
        f"{'I' if problem.predicting else 'D'}-optimal design",
        x[:: settings.replicates],
        _notes(settings, made, plots),
        blocks=blocks if blocks.any() or made.blocks is not None else None,
        whole_plots=np.arange(runs) if plots is None and made.plots is not None else plots,
        assessment=assessment,
    )


def _orthogonal(problem: Problem, runs: int) -> Ints | None:
    """For main effects alone, nothing beats an orthogonal array of the budget's size, and exchanges seldom find one."""
    candidates, blocks = problem.candidates, int(problem.strata.blocks.max()) + 1
    plain = not (candidates.tied or len(problem.fixed)) and problem.strata.plots is None
    if not plain or runs > MOST_RUNS or (problem.terms.kinds != MAIN).any():
        return None
    sizes = np.array([len(each.settings) for each in candidates.coordinates])
    counts = np.where([bool(factor.variable.categories) for factor in candidates.factors], sizes, 2)
    array = orthogonal_array([*counts.tolist(), *[blocks] * (blocks > 1)], runs)
    return None if array is None else array[array[:, -1].argsort(), : len(sizes)] * (sizes - 1) // (counts - 1)


def _searched(problem: Problem, runs: int) -> Ints:
    size, plots = len(problem.terms), problem.strata.plots
    moves = sum(min(len(each.settings) - 1, ALL_TRIED) for each in problem.candidates.coordinates)
    longest = 0 if plots is None else int(np.bincount(plots[-runs:]).max())
    passes = WORK / (runs * (moves * (size * (size + GATHERING) + 8 * longest**2) + size * len(problem.strata.blocks)))
    # A small model has few local optima, unless it is on two levels.
    needed = min(size - 2, MOST_SWEEPS) if problem.predicting else MOST_SWEEPS
    sweeps = max(int(min(needed, passes, MOST_VISITS / runs)), FEWEST_SWEEPS)
    rng, designs = np.random.default_rng(0), int(np.clip(passes / sweeps, 1, min(size + 3, MOST_DESIGNS)))
    return Search(problem, random_starts(problem, designs, rng), rng).best(sweeps)


def _budgets(problem: Problem, lines: Ints, assessor: Assessor) -> tuple[Budget, ...]:
    """The design's own, and with about 10, 20 and 40% more runs, each the best addition to a block and whole plot."""
    earlier, strata, step = len(problem.fixed), problem.strata, max(2, round(len(lines) / 10))
    groups = (strata.blocks if strata.plots is None else strata.plots)[earlier:].tolist()
    x = np.vstack([problem.fixed, problem.candidates.values(lines)])
    budgets, members = [assessor.budget(x, strata, earlier)], list(groups)
    for count in step, step, 2 * step:
        for _ in range(count):
            members.append(min(dict.fromkeys(groups), key=members.count))
        copied = np.array([groups.index(group) for group in members[-count:]])
        strata = strata.taking(np.append(np.arange(len(x)), earlier + copied))
        added = Search(replace(problem, strata=strata, fixed=x), lines[None, copied], np.random.default_rng(0)).best(0)
        x = np.vstack([x, problem.candidates.values(added)])
        budgets.append(assessor.budget(x, strata, earlier))
    return tuple(budgets)


def _shortfall(terms: Terms, wanted: Bools, fitted: Bools, settings: DesignSettings, runs: int, enough: int) -> str:
    if settings.model not in (None, "linear") and terms.too_many:
        return "There are too many factors to plan for more than their main effects. Screen them first."
    if (wanted == fitted).all():
        return ""
    if enough <= runs or not (wanted & ~fitted & ~terms.hard).any():
        remedy = "More whole plots would hold them." if (terms.hard & (terms.kinds != MAIN)).any() else ""
    else:
        remedy = f"{enough} runs would hold them."
    hoped = ", though the plan limits the bias from them" if wanted.sum() <= MOST_HOPED_FOR else ""
    return f"This budget is too small for {budget.in_words(terms, wanted & ~fitted, wanted)}{hoped}. {remedy}".strip()


def _notes(settings: DesignSettings, made: Made, plots: Ints | None) -> tuple[str, ...]:
    notes = []
    if settings.earlier:
        notes.append(f"The runs complete the {counted(len(made.x), 'run')} of {settings.earlier.name}.")
    if plots is not None:
        notes.append("Set the hard-to-change factors afresh for each whole plot, even where they stay the same.")
    return tuple(notes)
