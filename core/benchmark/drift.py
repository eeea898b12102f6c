"""A result that drifts with time. Runs left out at random have neighbours on both sides; the next runs will not."""

import numpy as np

from core.arrays import Floats, Ints
from core.benchmark.extremes import nine_in_ten
from core.benchmark.results import Benchmark, Entry, LatestRuns
from core.benchmark.scores import score
from core.levels import has_levels
from core.models.predictor import Predictor
from core.tables.dataset import Dataset
from core.tables.groups import IN_BLOCKS
from core.tables.patterns import is_sorted, ranks
from core.tables.run_order import swept_inputs

FEWEST_RUNS = 12
FALSE_ALARM = 0.01
WAVES = (1, 3, 9)
"""How many of the slowest cosines are tried: a trend, a swell, and wandering."""
LEAST_SHARE = 0.15
"""Of the errors' variance. In a long table, a drift can be certain and yet not matter."""
LATEST_SHARE = 0.25
WORSE = 1.1


def earlier_and_latest(dataset: Dataset, benchmark: Benchmark, entry: Entry) -> tuple[Ints, Ints] | None:
    """Positions in the dataset, if it is a log or the model's errors drift along the run order."""
    times = dataset.rows if dataset.times is None else dataset.times
    order = np.argsort(times, kind="stable")
    order = order[~dataset.excluded[order]]
    if IN_BLOCKS not in dataset.grouping:
        if np.isnan(times).all() or was_sorted(dataset.x[order], dataset.y[order]):
            return None
        in_turn = np.argsort(times[benchmark.train], kind="stable")
        errors = (dataset.y[benchmark.train] - entry.predicted.mean(axis=0))[in_turn]
        # Replicates that were run one after another share their error.
        runs = np.append(0, np.cumsum(np.diff(dataset.groups[benchmark.train][in_turn]) != 0))
        if not drifts(np.bincount(runs, errors) / np.bincount(runs)):
            return None
    earlier = round((1 - LATEST_SHARE) * len(order))
    return np.sort(order[:earlier]), order[earlier:]


def was_sorted(x: Floats, y: Floats) -> bool:
    """Then the model's own misses follow the order, and cannot be told from a drift."""
    measured = [values for values in x.T if not has_levels(values)]
    return bool(len(swept_inputs(x)[0])) or any(map(is_sorted, (y, *measured)))


def drifts(errors: Floats) -> bool:
    """An F test of whether slow waves explain the ranks of errors that are in run order."""
    from scipy.special import fdtrc

    count = len(errors)
    if count < FEWEST_RUNS or not np.ptp(errors):
        return False
    values, waves = ranks(errors), np.array([each for each in WAVES if 4 * each <= count])
    cosines = np.cos(np.pi * np.outer(np.arange(1, waves[-1] + 1), np.arange(count) + 0.5) / count)
    shares = (np.cumsum((cosines @ values) ** 2)[waves - 1] * 2 / count / (values @ values)).clip(max=1 - 1e-12)
    left = count - 1 - waves
    chances = fdtrc(waves, left, shares / waves / ((1 - shares) / left))
    return bool(((chances < FALSE_ALARM / len(waves)) & (shares > LEAST_SHARE)).any())


def latest_runs(dataset: Dataset, rows: Ints, earlier: Predictor, usual_rmse: float) -> LatestRuns | None:
    """None unless the model that was fitted to the earlier runs does worse on these than it usually does."""
    actual, predicted = dataset.y[rows], earlier(dataset.x[rows])
    scored = score(actual, predicted, float(dataset.y[~dataset.excluded].var()))
    if not scored.rmse > WORSE * usual_rmse:
        return None
    return LatestRuns(len(rows), scored, nine_in_ten(actual - predicted), float(np.mean(actual - predicted)))
