"""The optimiser's findings in plain words, for the window, the command line and the report alike."""

import math

import numpy as np

from core.numbers import as_known, as_measured, significant, with_interval
from core.optimisation.contest import SEEDS
from core.optimisation.design_space.wording import safety_detail, safety_headline
from core.optimisation.request import Goal, Request
from core.optimisation.results import Contest, Optimum
from core.prediction.point import Prediction
from core.wording import joined, on_one_line

NEAR = 0.07
NO_GOAL = "no goal"


def _expectation(prediction: Prediction) -> str:
    return with_interval(prediction.value, prediction.low, prediction.high, prediction.target.unit)


def goal_text(goal: Goal) -> str:
    aim = {"maximise": "as high as possible", "minimise": "as low as possible"}.get(goal.aim)
    return ", ".join(filter(None, [aim, goal.demand.removeprefix("of ")])) or NO_GOAL


def request_facts(optimum: Optimum, request: Request) -> list[tuple[str, str]]:
    """All that was asked, as (name, text)."""
    facts = []
    for response, goal in zip(optimum.proposals.responses, optimum.goals, strict=True):
        weight = f", with weight {goal.weight:g}" if goal.weight != 1 and len(optimum.traded) > 1 else ""
        facts.append((response.label, goal_text(goal) + weight))
    for bound in request.bounds:
        words = (("from", bound.low), ("up to", bound.high), ("in steps of", bound.step))
        parts = [f"{word} {number:g}" for word, number in words if number is not None]
        if only := bound.categories or [f"{value:g}" for value in bound.values]:
            parts.append(f"only {'; '.join(only)}")
        facts.append((bound.factor, " ".join(parts)))
    facts += [("Constraint", text) for text in request.all_constraints]
    if request.wander and not optimum.design_space:
        facts.append(("Wander (SD)", "; ".join(f"{name}: {size:g}" for name, size in request.wander.items())))
    if optimum.is_most_robust:
        return facts
    judged = "the prediction less a margin for its uncertainty" if request.cautious else "the plain prediction"
    judged = f", judging settings by {judged}" if optimum.traded else ""
    return [*facts, ("Search", f"{request.method.capitalize()}{judged}. Seed {request.seed}.")]


def headline(optimum: Optimum, line: int = 0) -> str:
    if optimum.design_space:
        return safety_headline(optimum, optimum.design_space, line)
    proposals = optimum.proposals
    aimed = [index for index, goal in enumerate(optimum.goals) if goal.matters]
    expected = [f"{proposals.responses[i].name} {_expectation(proposals.prediction(line, i))}" for i in aimed]
    subject = f"The recommended {'compromise' if len(optimum.traded) > 1 else 'settings'}"
    return on_one_line(f"{optimum.name(line) if line else subject} should give ", expected)


def detail(optimum: Optimum, line: int = 0) -> str:
    if optimum.design_space:
        return safety_detail(optimum, optimum.design_space, line)
    return f"Nine runs in ten should fall in the range in brackets. {against_best_run(optimum, line)}".strip()


def against_best_run(optimum: Optimum, line: int) -> str:
    if optimum.best_run is None:
        return ""
    proposals, measured = optimum.proposals, optimum.runs.y[optimum.best_run]
    shown = optimum.traded or [index for index, goal in enumerate(optimum.goals) if goal.aim == "match"]
    values = joined([as_measured(measured[index], proposals.responses[index].unit) for index in shown[:4]])
    best = "best" if optimum.traded else "closest"
    sentence = f"The {best} run so far, row {optimum.runs.rows[optimum.best_run] + 1}, gave {values}"
    if not optimum.best_run_allowed:
        return f"{sentence}, but does not keep your bounds and limits."
    if (
        np.abs(proposals.x[line] - optimum.runs.x[optimum.best_run]) <= NEAR * np.ptp(optimum.factor_ranges, axis=1)
    ).all():
        return f"{sentence}, at much the same settings. The runs so far point to nothing clearly better."
    if len(optimum.traded) != 1:
        return f"{sentence}."
    (index,) = optimum.traded
    sign = -optimum.goals[index].sign
    ends = proposals.low[line, index], proposals.high[line, index]
    width = ends[1] - ends[0]
    if as_known(proposals.predicted[line, index], width) == as_known(measured[index], width):
        return f"{sentence}. These settings should do about as well."
    if line in optimum.beside_failures and sign * proposals.predicted[line, index] > sign * measured[index]:
        return f"{sentence}. These settings should do better if the run succeeds, but runs have failed near them."
    if min(sign * end for end in ends) > sign * measured[index]:
        return f"{sentence}, so these settings should clearly beat it."
    if sign * proposals.predicted[line, index] > sign * measured[index]:
        return f"{sentence}. These settings should do better, but the gain is within the model's error."
    return f"{sentence}. The model expects no more than that, and puts part of that run's result down to luck."


def contest_finding(contest: Contest) -> str:
    wolf, swarm, automatic = (float(search.summary[1, -1]) for search in contest.searches)
    if math.isnan(wolf + swarm):
        return f"{contest.label}: a swarm did not always find a setting that keeps the limits."
    texts = [significant(value, 4) for value in (wolf, swarm, automatic)]
    winner = "the grey wolves lead" if (wolf > swarm) == contest.maximised else "the particle swarm leads"
    return (
        f"{contest.label}, as the median of {SEEDS} seeds: grey wolf {texts[0]}, particle swarm {texts[1]}, so "
        f"{'they are level' if texts[0] == texts[1] else winner}. The automatic search reaches {texts[2]}."
    )
