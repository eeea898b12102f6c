"""The next runs to make: where they would most improve the optimum, or the model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from core.arrays import Floats
from core.errors import InputError
from core.models.between_levels import Z_90
from core.models.forms import in_chunks, squared_distances
from core.models.surrogate import Surrogate
from core.optimisation.evidence import Referee
from core.optimisation.optimum import best_alone, trade_off
from core.optimisation.problem.costs import Problem
from core.optimisation.problem.infeasible import why_infeasible
from core.optimisation.problem.space import Space
from core.optimisation.request import Request
from core.optimisation.results import Proposals, forecast
from core.optimisation.runs import Runs
from core.optimisation.search.automatic import first_look

Purpose = Literal["optimum", "model"]

MOST_RUNS = 500
CANDIDATES = 3000
DRAWS = 64
CROWDED = 0.12
"""The distance, as a root mean square over the factors' spans, within which two runs teach much the same."""


def suggest_runs(
    surrogates: Sequence[Surrogate],
    runs: Runs,
    request: Request,
    count: int,
    purpose: Purpose,
    referees: Sequence[Referee] = (),
) -> Proposals:
    """Distinct new settings within the request's bounds, steps and constraints, the most useful first."""
    if not 1 <= count <= MOST_RUNS:
        raise InputError(f"Ask for 1 to {MOST_RUNS} runs. For more than that, make a new design.")
    if purpose == "optimum" and not request.has_aim:
        raise InputError("To improve the optimum, a response needs a goal. Give it one, or improve the model instead.")
    goals = request.goals if purpose == "optimum" else ()
    better = {referee.surrogate.target: referee.surrogate for referee in referees if purpose == "optimum"}
    judges = [better.get(surrogate.target, surrogate) for surrogate in surrogates]
    problem = Problem(judges, runs, replace(request, goals=goals, cautious=False, method="automatic"))
    random = np.random.default_rng(request.seed)
    candidates, worth = (_for_optimum if purpose == "optimum" else _for_model)(problem, random)
    worth = worth * surrogates[0].chance(candidates.x)
    places = _places(problem.space, candidates.x)
    tried = np.vstack([runs.x, failures.x]) if (failures := surrogates[0].failures) else runs.x
    made = _places(problem.space, np.where(np.isnan(tried), surrogates[0].domain.typical, tried))
    nearest = in_chunks(lambda part: squared_distances(part, made).min(axis=1), places, len(made))
    chosen: list[int] = []
    while len(chosen) < count:
        novelty = np.sqrt(nearest) if purpose == "model" else -np.expm1(-nearest / CROWDED**2)
        if not (new := nearest > 1e-12).any():
            raise InputError(
                f"The bounds and steps leave only {len(chosen)} settings that have not been run. "
                "Ask for fewer runs, widen the bounds or use finer steps."
            )
        chosen.append(int(np.where(new, worth * novelty, -1).argmax()))
        nearest = np.minimum(nearest, ((places - places[chosen[-1]]) ** 2).sum(axis=1))
    return forecast(surrogates, candidates.x[chosen])


def _for_model(problem: Problem, random: np.random.Generator) -> tuple[Proposals, Floats]:
    """A run is worth as much as the models' intervals are wide there."""
    candidates = _allowed(problem, first_look(CANDIDATES, problem.space.dimensions, random))
    widths = ((candidates.high - candidates.low) / problem.spreads).mean(axis=1)
    # Without the root, a skewed response would draw every run to the corner where it is large.
    return candidates, np.sqrt(widths) + 1e-9


def _for_optimum(problem: Problem, random: np.random.Generator) -> tuple[Proposals, Floats]:
    """A run is worth its expected improvement on the best setting that has been run, as the models judge that."""
    best = best_alone(problem, random)
    compromise = None
    if len(problem.traded) > 1:
        best, compromise = trade_off(problem, best, random)
    look = first_look(CANDIDATES, problem.space.dimensions, random)
    anchors = best[random.integers(len(best), size=CANDIDATES)]
    near = anchors + random.random((CANDIDATES, 1)) * (look - anchors) * (random.random(look.shape) < 0.5)
    candidates = _allowed(problem, np.vstack([best, near, look[: CANDIDATES // 2]]))

    def cost(values: Floats) -> Floats:
        objectives = problem.objectives(values)
        costs = compromise(objectives) if compromise else objectives[..., 0]
        return np.where(problem.response_breach(values) > 0, np.inf, costs)

    normal = random.normal(size=(DRAWS // 2, 1, len(problem.goals))) / Z_90
    normal = np.concatenate([normal, -normal])
    reach = np.where(normal < 0, candidates.predicted - candidates.low, candidates.high - candidates.predicted)
    drawn = cost(candidates.predicted + normal * reach)
    possible = np.isfinite(drawn)
    if not problem.traded:
        # Every match is as good as another, so a run is worth its chance of being one.
        return candidates, possible.mean(axis=0) + 1e-9
    made = problem.runs.x[problem.space.holds(problem.runs.x)]
    values = np.column_stack([surrogate.predict(made) for surrogate in problem.surrogates]) if len(made) else None
    to_beat = min(np.inf if values is None else cost(values).min(), np.quantile(drawn[possible], 0.5))
    gain = np.maximum(to_beat - drawn, 0).mean(axis=0)
    # Where no gain is in sight, the better prediction still comes first.
    return candidates, gain + 1e-6 / (1 + np.argsort(np.argsort(cost(candidates.predicted))))


def _allowed(problem: Problem, unit: Floats) -> Proposals:
    x = problem.space.settings(unit)
    breach = problem.setting_breach(x)
    if breach.min() > 0:
        raise InputError(why_infeasible(problem, unit[breach.argmin()]))
    return forecast(problem.surrogates, np.unique(x[breach == 0], axis=0))


def _places(space: Space, x: Floats) -> Floats:
    """Coordinates in which distances are root mean squares over the spans, and all categories are equally far apart."""
    span = np.where(space.span > 0, space.span, np.abs(space.low) + 1)
    columns = [
        (x[:, [index]] == np.arange(len(factor.categories))) / np.sqrt(2)
        if factor.categories
        else x[:, [index]] / span[index]
        for index, factor in enumerate(space.factors)
    ]
    return np.hstack(columns) / np.sqrt(space.dimensions)
