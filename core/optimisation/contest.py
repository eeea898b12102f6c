"""Grey wolf against particle swarm on the same models, at the same budget, over several seeds."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.models.surrogate import Surrogate
from core.optimisation.optimum import SWARM_ITERATIONS, SWARM_SIZE
from core.optimisation.problem.costs import INFEASIBLE, Problem
from core.optimisation.request import Request
from core.optimisation.results import Contest, Convergence
from core.optimisation.runs import Runs
from core.optimisation.search.automatic import minimise
from core.swarms import SWARMS, scattered
from core.workers.tasks import Runner, Task

SEEDS = 5
METHODS = (*SWARMS, "automatic")


def hold_contests(surrogates: Sequence[Surrogate], runs: Runs, request: Request, runner: Runner) -> tuple[Contest, ...]:
    """A contest for each objective alone. As in the paper, it is about the plain prediction, without caution."""
    problem = Problem(surrogates, runs, replace(request, cautious=False))
    labels = [f"Best predicted {surrogates[index].target.label}" for index in problem.traded] or ["Miss, in tolerances"]
    keys = [
        (objective, method, seed) for objective in range(len(labels)) for method in METHODS for seed in range(SEEDS)
    ]
    results = {}
    for outcome in runner.run((Task(_search, key, key) for key in keys), common=(problem,)):
        results[outcome.key] = outcome.result()
        runner.report(len(results) / len(keys), f"Search {len(results)} of {len(keys)}")

    def search(objective: int, method: str) -> Convergence:
        curves, evaluations = zip(*(results[objective, method, seed] for seed in range(SEEDS)), strict=True)
        return Convergence(method, np.array(curves), round(np.mean(evaluations)))

    maximised = [bool(problem.signs[index] < 0) for index in problem.traded] or [False]
    return tuple(
        Contest(label, maximised[index], tuple(search(index, method) for method in METHODS))
        for index, label in enumerate(labels)
    )


def _search(problem: Problem, objective: int, method: str, seed: int) -> tuple[Floats, int]:
    random, evaluations = np.random.default_rng([problem.request.seed, seed]), 0

    def cost(unit: Floats) -> Floats:
        nonlocal evaluations
        evaluations += len(unit)
        return problem.costs(unit, objective)[:, 0]

    if method in SWARMS:
        curve = SWARMS[method](
            cost, scattered(SWARM_SIZE, problem.space.dimensions, random), SWARM_ITERATIONS, random
        ).curve
    else:
        curve = np.array([minimise(cost, problem.known, random).cost])
    curve = np.where(curve < INFEASIBLE, curve, np.nan)
    if not problem.traded:
        return np.sqrt(curve), evaluations
    index = problem.traded[objective]
    return problem.centres[index] + problem.signs[index] * problem.spreads[index] * curve, evaluations
