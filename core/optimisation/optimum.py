"""From models and a request to proposed settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from core.arrays import Floats
from core.errors import InputError
from core.models.surrogate import Surrogate
from core.optimisation.evidence import Referee
from core.optimisation.failed_runs import beside_failures, failed_neighbours
from core.optimisation.problem.costs import INFEASIBLE, Problem
from core.optimisation.problem.infeasible import why_infeasible
from core.optimisation.problem.space import data_ranges
from core.optimisation.request import Request
from core.optimisation.results import Optimum, forecast
from core.optimisation.rounding import round_proposals
from core.optimisation.runs import Runs
from core.optimisation.search.automatic import NEGLIGIBLE, apart, first_look, minimise
from core.optimisation.search.pareto import beaten_by, pareto_front, without_poor_bargains
from core.prediction.failing import where_runs_fail
from core.swarms import SWARMS, Cost, Found, scattered
from core.tables.scales import on_scale
from core.wording import joined, quoted

SWARM_SIZE, SWARM_ITERATIONS = 30, 500
ALTERNATIVES = 3
ALTERNATIVE_DISTANCE = 0.15
NEAR_THE_END = 0.05
RECOMMENDED = "Recommended"


@dataclass(frozen=True, eq=False)
class Compromise:
    """The weighted distance from the best of every objective at once, in lengths of the Pareto front."""

    ideal: Floats
    scale: Floats

    def __call__(self, objectives: Floats) -> Floats:
        gaps = (objectives - self.ideal) * self.scale
        return np.linalg.norm(np.maximum(gaps, 0), axis=-1) + 0.01 * gaps.sum(axis=-1)


def find_optimum(
    surrogates: Sequence[Surrogate], runs: Runs, request: Request, referees: Sequence[Referee] = ()
) -> Optimum:
    if not request.has_aim:
        raise InputError("No response has a goal. Choose one to maximise, to minimise or to match to a value.")
    return propose(Problem(surrogates, runs, request, referees), np.random.default_rng(request.seed))


def propose(problem: Problem, random: np.random.Generator) -> Optimum:
    surrogates, runs = problem.surrogates, problem.runs
    best = best_alone(problem, random)
    if len(problem.traded) > 1:
        front, compromise = trade_off(problem, best, random)
        objectives = problem.costs(front)
        named = front[[compromise(objectives).argmin(), *objectives.argmin(axis=0)]]
        names = [RECOMMENDED, *(f"Best {surrogates[index].target.name}" for index in problem.traded)]
        points = np.vstack([named, front])
    else:
        points = round_proposals(problem, _with_alternatives(problem, best[0], random))
        names = [RECOMMENDED, *(f"Alternative {number}" for number in range(1, len(points)))]
    proposals = forecast(surrogates, problem.space.settings(points))
    best_run, allowed = nearest_run(problem, proposals.predicted)
    ranges = np.column_stack([problem.space.low, problem.space.high])
    notes = notes_on(problem, proposals.x[0])
    return Optimum(
        goals=problem.goals,
        proposals=proposals,
        names=tuple(names),
        runs=runs,
        best_run=best_run,
        best_run_allowed=allowed,
        factor_ranges=ranges,
        notes=notes,
        beside_failures=tuple(np.flatnonzero(beside_failures(surrogates[0], proposals.x)).tolist()),
    )


def best_alone(problem: Problem, random: np.random.Generator) -> Floats:
    """(objectives, dimensions): the best point for each objective by itself. Raises if no point keeps the limits."""
    known = problem.known
    for objective in range(max(len(problem.traded), 1)):
        found = _search(problem, objective_cost(problem, objective), known, random)
        if found.cost >= INFEASIBLE and not problem.shortfalls.any() and _give_up_margins(problem, random):
            return best_alone(problem, random)
        if found.cost >= INFEASIBLE:
            raise InputError(why_infeasible(problem, found.point))
        known = np.vstack([known, found.point])
    return known[len(problem.known) :]


def _give_up_margins(problem: Problem, random: np.random.Generator) -> bool:
    """Lets an interval break a limit as far as it must at the safest setting. False if none must.

    Each response is judged on its own. If one could loosen another, making it stricter would promise more.
    """
    if not problem.request.cautious:
        return False
    for response in np.flatnonzero(problem.limited).tolist():
        safest = minimise(partial(problem.margin_breach, response=response), problem.known, random)
        if 0 < safest.cost < INFEASIBLE:
            problem.give_up_margin(response, safest.point, safest.cost + NEGLIGIBLE)
    return bool(problem.shortfalls.any())


def objective_cost(problem: Problem, objective: int) -> Cost:
    return lambda unit: problem.costs(unit, objective)[:, 0]


def trade_off(problem: Problem, ends: Floats, random: np.random.Generator) -> tuple[Floats, Compromise]:
    """The Pareto front as points of the unit cube, and the measure of a compromise on it."""
    front, _ = pareto_front(problem.costs, np.vstack([ends, problem.known]), random)
    front = round_proposals(problem, front)
    front = front[np.sort(np.unique(problem.space.settings(front), axis=0, return_index=True)[1])]
    # A cautious front is one of cautious values. What the user sees must also be a front of predictions.
    predicted = problem.objectives(forecast(problem.surrogates, problem.space.settings(front)).predicted)
    kept = beaten_by(without_poor_bargains(predicted) if problem.request.cautious else predicted) == 0
    return front[kept], _compromise(problem, problem.costs(front[kept]))


def _compromise(problem: Problem, front: Floats) -> Compromise:
    lengths = np.ptp(front, axis=0)
    return Compromise(front.min(axis=0), problem.weights[problem.traded] / np.where(lengths > 0, lengths, 1))


def _search(problem: Problem, cost: Cost, known: Floats, random: np.random.Generator) -> Found:
    if problem.request.method == "automatic":
        return minimise(cost, known, random)
    start = scattered(SWARM_SIZE, problem.space.dimensions, random)
    found = SWARMS[problem.request.method](cost, start, SWARM_ITERATIONS, random)
    # That a swarm found nothing is no proof that there is nothing.
    return found if found.cost < INFEASIBLE else minimise(cost, known, random)


def _with_alternatives(problem: Problem, best: Floats, random: np.random.Generator) -> Floats:
    """The best point, then good ones that are clearly different, for when the best is awkward to run."""
    look = first_look(1500, len(best), random)
    points = np.vstack([best, problem.known, np.where(random.random(look.shape) < 0.5, best, look)])
    costs = problem.costs(points)[:, 0]
    order = np.argsort(np.maximum(costs, costs[0]), kind="stable")
    points = problem.space.unit(problem.space.settings(points[order[costs[order] < min(costs[0] + 1, INFEASIBLE)]]))
    return np.vstack([best, points[apart(points, 1 + ALTERNATIVES, ALTERNATIVE_DISTANCE)[1:]]])


def nearest_run(problem: Problem, predicted: Floats) -> tuple[int | None, bool]:
    """Measurements are set against the front's predictions: its cautious values may lie behind every run."""
    y = problem.runs.y
    objectives = problem.objectives(y)
    compromise = len(problem.traded) > 1
    costs = _compromise(problem, problem.objectives(predicted))(objectives) if compromise else objectives[:, 0]
    allowed = problem.space.holds(problem.runs.x) & (problem.response_breach(y) == 0)
    for among in (allowed & ~np.isnan(costs), ~np.isnan(costs)):
        if among.any():
            line = int(np.where(among, costs, np.inf).argmin())
            return line, bool(allowed[line])
    return None, False


def kept_to(surrogates: Sequence[Surrogate]) -> list[str]:
    """What all proposals keep to, though nobody asked."""
    failing = where_runs_fail(surrogates)
    texts = failing and f"{failing}, so the proposals keep away from there.", relations_kept(surrogates)
    return list(filter(None, texts))


def relations_kept(surrogates: Sequence[Surrogate]) -> str:
    names = [each.name for each in surrogates[0].inputs]
    relations = joined(relation.text(names) for relation in surrogates[0].relations)
    return relations and f"As in every run, {relations}."


def notes_on(problem: Problem, recommended: Floats) -> tuple[str, ...]:
    notes = [*kept_to(problem.surrogates), *(referee.reason for referee in problem.referees if referee.reason)]
    if (row := failed_neighbours(problem.surrogates[0], recommended[None])[0]) >= 0:
        notes.append(
            f"The run in row {row + 1} failed, not far from the recommended settings, so they may fail too. "
            "If its settings were not the cause, exclude that row."
        )
    if len(short := np.flatnonzero(problem.shortfalls)):
        names = quoted(problem.surrogates[index].target.name for index in short)
        notes.append(
            f"No setting keeps the limits on {names} with a margin for the model's error. These are the "
            "safest, but a run may break them."
        )
    if problem.request.cautious and problem.traded and (held := _held_back(problem, recommended)):
        notes.append(
            f"Your bounds let {quoted(held)} go further than the runs did, but the model is only guessing there, so "
            "the recommendation stops short. To go further, make runs there first."
        )
    return tuple(notes)


def _held_back(problem: Problem, x: Floats) -> list[str]:
    """The factors that stop near or past the end of the data, well short of a bound beyond it."""
    space, ends = problem.space, data_ranges(problem.surrogates).T
    x, low, high, lowest, highest = on_scale([x, *ends, space.low, space.high], space.log)
    near = NEAR_THE_END * (high - low)
    up = (x > high - near) & (highest > np.maximum(x, high) + near)
    down = (x < low + near) & (lowest < np.minimum(x, low) - near)
    return [space.factors[index].name for index in np.flatnonzero(up | down) if not space.factors[index].categories]
