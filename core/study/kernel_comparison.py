"""The screening paper's kernel comparison: swarm-tuned SVR with each kernel, on the leaderboard's own folds."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats
from core.benchmark.plan import fold_plan
from core.benchmark.results import Score
from core.benchmark.scores import score
from core.benchmark.splits import split_rows
from core.models.catalogue.swarm_svr import SPANS, model_name
from core.models.fitting import FittedModel, fit
from core.study.modelling import Modelling
from core.swarms import SWARMS
from core.tables.dataset import Variable
from core.tabulation import Tabulation
from core.workers.tasks import Runner, Task

SETTLED = 1.01
"""A swarm has settled once its error is within this factor of its last."""


@dataclass(frozen=True, eq=False)
class KernelResult:
    swarm: str
    kernel: str
    score: Score
    """On rows that played no part in the tuning."""
    seconds: float
    """For one fold, tuning included."""
    convergence: Floats
    """The tuning's error after each iteration, as a share of the response's spread. The mean over the folds."""

    @property
    def settled_after(self) -> int:
        return int((self.convergence <= SETTLED * self.convergence[-1]).argmax())


@dataclass(frozen=True, eq=False)
class KernelComparison:
    response: Variable
    made_from: str
    """`Modelling.basis` at the time."""
    results: tuple[KernelResult, ...]

    @property
    def best(self) -> KernelResult:
        return min(self.results, key=lambda result: result.score.rmse)


def compare_kernels(modelling: Modelling, target: str, runner: Runner) -> KernelComparison:
    """Only training rows are used, so the test rows stay unseen."""
    dataset = modelling.dataset(target)
    split = split_rows(dataset, modelling.settings)
    plan, folds = fold_plan(dataset, modelling.settings, split), split.repeats[0]
    recipes = {(swarm, kernel): plan.light(model_name(swarm, kernel)) for kernel in SPANS for swarm in SWARMS}
    tasks = [
        Task(fit, (fold.train, replace(recipe, seed=fold.seed)), (pair, index))
        for pair, recipe in recipes.items()
        for index, fold in enumerate(folds)
    ]
    fits: dict[tuple[tuple[str, str], int], FittedModel] = {}
    for outcome in runner.run(tasks, (dataset,)):
        fits[outcome.key] = outcome.result()
        runner.report(len(fits) / len(tasks), recipes[outcome.key[0]].model)

    actual = np.concatenate([dataset.y[fold.held] for fold in folds])
    results = []
    for pair in recipes:
        own = [fits[pair, index] for index in range(len(folds))]
        predicted = np.concatenate(
            [each.predictor(dataset.x[fold.held]) for each, fold in zip(own, folds, strict=True)]
        )
        seconds = float(np.mean([each.seconds for each in own]))
        convergence = np.mean([each.details["convergence"] for each in own], axis=0)
        results.append(KernelResult(*pair, score(actual, predicted), seconds, convergence))
    return KernelComparison(dataset.target, modelling.basis, tuple(results))


def current_kernels(kernels: dict[str, KernelComparison], modelling: Modelling, target: str) -> KernelComparison | None:
    comparison = kernels.get(target)
    return comparison if comparison and comparison.made_from == modelling.basis else None


def kernels_table(comparison: KernelComparison) -> Tabulation:
    best = comparison.best
    return Tabulation(
        f"Kernels for {comparison.response.label}",
        f"The {best.kernel.replace('gau', 'Gau')} kernel has the lowest error. A kernel is the family of curves "
        "that the SVR is built from. Scores are from cross-validation, with the tuning inside each fold.",
        ("Kernel", "Tuned by", "RMSE", "MAE", "R²", "Time [s]", "Iterations"),
        [
            (r.kernel.capitalize(), r.swarm, r.score.rmse, r.score.mae, r.score.r2, r.seconds, r.settled_after)
            for r in comparison.results
        ],
        digits=3,
    )
