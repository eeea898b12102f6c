"""What the confirmation runs at one setting show, taken together."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.benchmark.scores import COVERAGE, SIGNIFICANCE
from core.numbers import as_measured
from core.optimisation.confirmation import Confirmation
from core.optimisation.results import Optimum
from core.wording import joined

MOST_NAMED = 4


@dataclass(frozen=True)
class ConfirmationVerdict:
    confirmed: bool
    """The runs are as predicted, meet every goal, and show each gain that was promised."""
    headline: str
    advice: str


def judge_runs(runs: Sequence[Confirmation], optimum: Optimum | None, added: bool, chosen: bool) -> ConfirmationVerdict:
    """`runs` share their settings. Those are the `chosen` proposal's, or others, which no goal applies to."""
    measured = np.array([run.measured for run in runs])
    mean = Confirmation(runs[0].expected, np.ma.masked_invalid(measured).mean(axis=0).filled(np.nan))
    missed = mean.missed | _miss_too_often(runs)
    one = len(runs) == 1
    is_, gives = ("is", "does not give") if one else ("are", "do not give")
    optimum = optimum if chosen else None
    unmet, row = mean.unmet(optimum.goals if optimum else ()), mean.as_row()
    confirmed, shortfall = False, _shortfall(mean, optimum) if optimum else ""
    if missed.any():
        names = joined(each.name for each, off in zip(mean.expected.responses, missed, strict=True) if off)
        finding = f"{is_} outside the interval for {names}"
    elif broken := [f"{goal.response} {goal.demand}" for goal in unmet if goal.response in row]:
        finding = f"{is_} as predicted, but {gives} {joined(broken)}"
    elif unmet:
        finding = (
            f"{is_} as predicted, but {'has' if one else 'have'} no result for {joined(g.response for g in unmet)}"
        )
    elif shortfall:
        finding = f"{is_} within the interval, but {shortfall}"
    else:
        confirmed, finding = chosen, "confirms its prediction" if one else "confirm their prediction"
    subject = ("The run" if chosen else "A run") if one else f"The {len(runs)} runs"
    results = f"{'In it' if one else 'On average'}, {_results(mean)}"
    headline = f"{subject}{'' if chosen else ' at other settings'} {finding}. {results}."
    return ConfirmationVerdict(confirmed, headline, _advice(runs, bool(missed.any()), confirmed, added, chosen))


def _miss_too_often(runs: Sequence[Confirmation]) -> np.ndarray:
    """For each response: runs on both sides of the interval can have a mean inside it."""
    misses, counts = np.sum([[run.missed, ~np.isnan(run.measured)] for run in runs], axis=0).tolist()
    chances = [
        sum(math.comb(count, k) * (1 - COVERAGE) ** k * COVERAGE ** (count - k) for k in range(missed, count + 1))
        for missed, count in zip(misses, counts, strict=True)
    ]
    return np.array(chances) < SIGNIFICANCE


def _shortfall(mean: Confirmation, optimum: Optimum) -> str:
    """Empty if the runs match or beat the best earlier one wherever that was promised, and in one goal at least."""
    if optimum.best_run is None or not optimum.best_run_allowed:
        return ""
    row, behind, promised = mean.as_row(), [], False
    for index in optimum.traded:
        goal, best = optimum.goals[index], optimum.runs.y[optimum.best_run, index]
        if goal.sign * (float(row.get(goal.response, np.nan)) - best) > 0:
            place = [each.header for each in mean.expected.responses].index(goal.response)
            promised |= goal.sign * (mean.expected.predicted[0, place] - best) < 0
            behind.append(as_measured(best, optimum.proposals.responses[index].unit))
    if not behind or not (promised or len(behind) == len(optimum.traded)):
        return ""
    return f"short of the best earlier run's {joined(behind)} (row {optimum.runs.rows[optimum.best_run] + 1})"


def _results(mean: Confirmation) -> str:
    results = []
    for index in np.flatnonzero(~np.isnan(mean.measured))[:MOST_NAMED]:
        prediction = mean.expected.prediction(0, index)
        measured = as_measured(mean.measured[index], prediction.target.unit)
        results.append(f"{prediction.target.name} was {measured} (predicted: {prediction.value_text})")
    return joined(results)


def _advice(runs: Sequence[Confirmation], missed: bool, confirmed: bool, added: bool, chosen: bool) -> str:
    it, it_is = ("the run", "It is") if len(runs) == 1 else ("the runs", "They are")
    if added and not chosen:
        return f"{it_is} in the data. The models now propose the settings below, which need a run of their own."
    if added:
        return f"{it_is} in the data, and the models and their proposals take {it} into account."
    if any(run.is_far_off for run in runs):
        return f"That is too far off for chance. Check your typing, then add {it} to the data."
    if missed and len(runs) == 1:
        return "One run in ten misses by chance. Repeat it, or add it to the data so that the model learns from it."
    if confirmed:
        return f"{it_is} within the 90% interval, and the report says so. Adding {it} may lead to new settings."
    if chosen:
        return f"These settings are not confirmed. Add {it} to the data, and the models will propose again."
    return f"Add {it} to the data to sharpen the model there."
