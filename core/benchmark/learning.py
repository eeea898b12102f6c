"""The learning curve: would more runs help?"""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.benchmark.final import fixed_recipes
from core.benchmark.folds import FoldResult, run_fold
from core.benchmark.plan import Plan
from core.benchmark.results import Benchmark, FinalModel, LearningCurve
from core.benchmark.scores import score
from core.benchmark.settings import BenchmarkSettings
from core.benchmark.splits import Fold, split_rows
from core.tables.dataset import Dataset
from core.workers.tasks import Runner, Task

SHARES = (0.15, 0.3, 0.55)
LEAST_GROUPS = 4
# The error falls as a power of the number of runs. These were fitted to tables that were really doubled.
USUAL_POWER, STEEPEST_POWER, HALF_TRUSTED_ROWS = 0.3, 1.5, 35


def learning_curve(
    dataset: Dataset, settings: BenchmarkSettings, benchmark: Benchmark, final: FinalModel, runner: Runner
) -> LearningCurve:
    """The cross-validation's folds with part of their training rows. The last point is the leaderboard's own."""
    # Folds of one run each tell little unless all are used.
    count = benchmark.folds if benchmark.folds > settings.folds else 5 if len(benchmark.train) < 5000 else 2
    folds = split_rows(dataset, settings).repeats[0][: min(count, benchmark.folds)]
    parts = final.used_parts
    plan = Plan(dataset, replace(settings, models=(final.surrogate.model,)), len(folds[0].train))
    recipes = fixed_recipes(plan, parts)
    thinned = [row for share in SHARES if all(row := [_thinned(dataset, fold, share) for fold in folds])]
    tasks = [
        Task(run_fold, (fold, recipe), (size, index, name), plan.timeout(recipe))
        for size, row in reversed(list(enumerate(thinned)))
        for index, fold in enumerate(row)
        for name, recipe in recipes.items()
    ]
    results: dict[tuple[int, int], dict[str, FoldResult]] = defaultdict(dict)
    for done, outcome in enumerate(runner.run(tasks, (dataset,)), start=1):
        if outcome.error is None:
            results[outcome.key[:2]][outcome.key[2]] = outcome.value
        runner.report(done / len(tasks), "Learning curve")

    def rmse(members: dict[str, FoldResult], fold: Fold) -> float:
        values = np.sum([part.weight * members[part.model].values for part in parts], axis=0)
        return score(dataset.y[fold.held], members[parts[0].model].decoder(values)).rmse

    places = range(len(folds))
    finished = [size for size in range(len(thinned)) if all(len(results[size, i]) == len(parts) for i in places)]
    fold_rmse = [[rmse(results[size, i], folds[i]) for i in places] for size in finished]
    errors = np.array([*fold_rmse, benchmark.entry(final.surrogate.model).fold_rmse[: len(folds)]])
    sets = [*(thinned[size] for size in finished), folds]
    rows = np.array([np.mean([len(fold.train) for fold in row if fold]) for row in sets])
    pooled = np.sqrt((errors**2).mean(axis=1))
    return LearningCurve(
        rows.round().astype(int), pooled, errors.std(axis=1, ddof=1), _gain_from_doubling(rows, pooled)
    )


def _thinned(dataset: Dataset, fold: Fold, share: float) -> Fold | None:
    groups = np.random.default_rng(fold.seed).permutation(np.unique(dataset.groups[fold.train]))
    kept = groups[: round(share * len(groups))]
    return (
        replace(fold, train=fold.train[np.isin(dataset.groups[fold.train], kept)])
        if len(kept) >= LEAST_GROUPS
        else None
    )


def _gain_from_doubling(rows: Floats, rmse: Floats) -> float:
    """From a power law. The fewer the rows, the less the curve's end counts, and the more the usual power does."""
    if len(rows) < 2 or not rmse.all():
        return 0.0
    whole, *ends = (-np.polyfit(np.log(rows[-count:]), np.log(rmse[-count:]), 1)[0] for count in (0, 2, 3))
    trust = rows[-1] / (rows[-1] + HALF_TRUSTED_ROWS)
    own = trust * np.clip(min(ends), 0, 1) + (1 - trust) * np.clip(whole, 0, STEEPEST_POWER)
    return float(1 - 2 ** -(trust * own + (1 - trust) * USUAL_POWER))
