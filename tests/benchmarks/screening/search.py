"""The search against mealpy's GWO (30 wolves, 500 iterations) on one surrogate. Target: 10x faster, no worse."""

import numpy as np
from mealpy import GWO, FloatVar

from core.optimisation.optimum import find_optimum
from core.optimisation.problem.costs import FINENESS
from core.optimisation.problem.space import Space
from core.optimisation.request import Request
from core.workers.tasks import Runner
from tests.benchmarks.screening.example import GOALS, timed, verdict

SEEDS = range(3)


def peer(surrogate, space, sign, seed):
    """Its optimum is rounded as Grainfit's settings are, which moves the prediction in the seventh digit."""
    problem = {
        "bounds": FloatVar(lb=surrogate.domain.low, ub=surrogate.domain.high),
        "obj_func": lambda x: sign * surrogate.predict(x[None])[0],
        "minmax": "min",
        "log_to": None,
    }
    found = GWO.OriginalGWO(epoch=500, pop_size=30).solve(problem, seed=seed).solution
    return surrogate.predict(space.settings(space.unit(found[None])))[0]


def measure(example):
    """Both follow the plain prediction. Grainfit's time includes its intervals and alternatives."""
    surrogates = example.fitted.surrogates
    space = Space(surrogates, Request(), FINENESS)
    for index, goal in enumerate(GOALS):

        def search(seed, goal=goal, index=index):
            request = Request((goal,), cautious=False, seed=seed)
            return find_optimum(surrogates, example.runs, request).proposals.predicted[0, index]

        ours, seconds = np.array([timed(search, seed) for seed in SEEDS]).T
        theirs, their_seconds = np.array([timed(peer, surrogates[index], space, goal.sign, seed) for seed in SEEDS]).T
        _, cautious_seconds = timed(example.optimising(goal).work_out, "optimum", Runner())
        ratio = their_seconds.mean() / seconds.mean()
        print(
            f"  {goal.response}, {surrogates[index].model}: "
            f"{seconds.mean():.3f} s against {their_seconds.mean():.2f} s "
            f"({ratio:.0f}x), optima {ours.round(4)} against {theirs.round(4)}: "
            f"{verdict(ratio >= 10 and (goal.sign * (ours - theirs) <= 1e-9).all())}. "
            f"The cautious default takes {cautious_seconds:.3f} s.",
            flush=True,
        )
