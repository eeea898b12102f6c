"""The Pareto front against pymoo's NSGA-II (100 points, 200 generations). Target: no worse, in half the time."""

import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.problem import Problem
from pymoo.indicators.hv import HV
from pymoo.optimize import minimize

from core.optimisation.optimum import find_optimum
from core.optimisation.request import Request
from tests.benchmarks.screening.example import GOALS, timed, verdict

SEEDS = range(3)
SIGNS = np.array([goal.sign for goal in GOALS])


class Surrogates(Problem):
    """The peer gets a whole generation predicted at once."""

    def __init__(self, surrogates):
        domain = surrogates[0].domain
        super().__init__(n_var=len(domain.low), n_obj=2, xl=domain.low, xu=domain.high)
        self._surrogates = surrogates

    def _evaluate(self, x, out):
        out["F"] = SIGNS * np.column_stack([surrogate.predict(x) for surrogate in self._surrogates])


def measure(example):
    surrogates = example.fitted.surrogates

    def front(seed):
        optimum = find_optimum(surrogates, example.runs, Request(GOALS, cautious=False, seed=seed))
        return SIGNS * optimum.proposals.predicted[optimum.others]

    def peer(seed):
        return minimize(Surrogates(surrogates), NSGA2(pop_size=100), ("n_gen", 200), seed=seed).F

    ours, seconds = zip(*(timed(front, seed) for seed in SEEDS), strict=True)
    theirs, their_seconds = zip(*(timed(peer, seed) for seed in SEEDS), strict=True)
    everything = np.vstack([*ours, *theirs])
    volume = HV(ref_point=everything.max(axis=0) + 0.1 * np.ptp(everything, axis=0))
    ratios = np.array([volume(own) / volume(other) for own, other in zip(ours, theirs, strict=True)])
    share = np.mean(seconds) / np.mean(their_seconds)
    print(
        f"  {np.mean(seconds):.2f} s against {np.mean(their_seconds):.2f} s ({share:.0%}), "
        f"hypervolume {ratios.round(4)} of the peer's: {verdict(share <= 0.5 and ratios.min() >= 1)}"
    )
