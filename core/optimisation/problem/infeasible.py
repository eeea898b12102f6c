"""Why no setting meets a request, and what would."""

from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.numbers import with_unit
from core.optimisation.failed_runs import failed_neighbours
from core.optimisation.problem.costs import INFEASIBLE, Problem
from core.optimisation.problem.space import Space
from core.optimisation.request import Aim, Goal
from core.optimisation.search.automatic import minimise
from core.prediction.failing import where_runs_fail
from core.wording import quoted


def why_infeasible(problem: Problem, nearest: Floats) -> str:
    """`nearest` is the point of the unit cube that breaks the request least."""
    x = problem.space.settings(nearest[None])
    if problem.setting_breach(x)[0]:
        # It may have strayed by a hair for a response's sake, though other settings are free.
        def breach(unit: Floats) -> Floats:
            by = problem.setting_breach(problem.space.settings(unit))
            return np.where(by > 0, INFEASIBLE + by, np.abs(unit - nearest).mean(axis=1))

        x = problem.space.settings(minimise(breach, nearest[None], np.random.default_rng(0)).point[None])
    if problem.space.breaches(x).any():
        return _why_no_setting(problem.space, x)
    if problem.surrogates[0].fails(x)[0]:
        failing = where_runs_fail(problem.surrogates)
        return (
            f"{failing}, and the bounds leave no other settings. "
            "Widen them, or exclude those rows if they failed for another reason."
        )
    row = failed_neighbours(problem.surrogates[0], x)[0]
    left_out = f"The run in row {row + 1} failed, so settings near it are left out"
    remedy = "exclude that row if it failed for another reason."
    if problem.failure_breach(x)[0]:
        cause = left_out if row >= 0 else "Settings near a failed run are left out"
        return f"{cause}, and the bounds leave no others. Widen them, or {remedy}"
    reason = _why_no_response(problem, x)
    return f"{reason} {left_out}: {remedy}" if row >= 0 else reason


def _why_no_response(problem: Problem, x: Floats) -> str:
    demands = [
        (index, goal) for index, goal in enumerate(problem.goals) if problem.limited[index] or goal.aim == "match"
    ]
    for index, goal in demands:
        target = problem.surrogates[index].target
        lowest, highest = _reach(problem, index, "minimise"), _reach(problem, index, "maximise")
        low, high = goal.band
        if low > highest or high < lowest:
            return (
                f"No setting gives '{target.name}' {goal.demand}. Within the bounds and constraints, "
                f"the model goes from {with_unit(lowest, target.unit, 4)} to {with_unit(highest, target.unit, 4)}. "
                "Ask for a value in that range, or widen the factors' bounds and make runs there."
            )
    wanted = " and ".join(f"'{problem.surrogates[index].target.name}' {goal.demand}" for index, goal in demands)
    models = [problem.surrogates[index] for index, _ in demands]
    reached = " and ".join(with_unit(model.predict(x)[0], model.target.unit, 4) for model in models)
    if not problem.response_breach(np.array([model.predict(x)[0] for model in problem.surrogates])):
        return (
            f"The models give {wanted} only where they are too unsure for a promise. Relax that, make more runs, or "
            "follow the plain prediction (--bold, or the Search method tab)."
        )
    if len(demands) == 1:
        return f"No setting gives {wanted}. The nearest is {reached}. Allow more room, or use finer steps."
    return (
        f"No setting gives {wanted} at once, though each is in reach. The nearest gives {reached}. Relax one of them."
    )


def _why_no_setting(space: Space, x: Floats) -> str:
    broken = [one for one, gap in zip(space.constraints, space.breaches(x)[0], strict=True) if gap]
    places = {place for one in broken for place in one.places}
    involved = dict.fromkeys(one.text for one in space.constraints if places.intersection(one.places))
    for constraint in space.constraints:
        if constraint.weights is None:
            hopeless = constraint in broken and len(involved) == 1 and not space.levels.keys() & places
        else:
            ends = np.sort([constraint.weights * space.low, constraint.weights * space.high], axis=0).sum(axis=1)
            hopeless = ends[0] > constraint.limit or (constraint.equality and ends[1] < constraint.limit)
        if hopeless:
            ranges = ", ".join(
                f"'{space.factors[index].name}' from {space.low[index]:g} to {space.high[index]:g}"
                for index in constraint.places
            )
            return f"The constraint '{constraint.text}' cannot hold with {ranges}. Change it, or those bounds."
    together = " together" if len(involved) > 1 else ""
    return f"No setting within the bounds and on the steps keeps {quoted(involved)}{together}. Relax one of these."


def _reach(problem: Problem, index: int, aim: Aim) -> float:
    """The extreme of one response, whatever the others do."""
    surrogate = problem.surrogates[index]
    goal = Goal(surrogate.target.header, aim)
    alone = Problem(problem.surrogates, problem.runs, replace(problem.request, goals=(goal,), cautious=False))
    found = minimise(lambda unit: alone.costs(unit)[:, 0], alone.known, np.random.default_rng(0))
    return float(surrogate.predict(alone.space.settings(found.point[None]))[0])
