"""A Gaussian process for each part of a summary, with errors as large as those of runs that were left out."""

import math
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats
from core.calibration.simulated import SimulatedTest
from core.calibration.summaries import Summary
from core.models.posterior import Posterior, Priors, fit_posterior
from core.tables.scales import on_scale

LENGTH, LENGTH_SPREAD = 0.6, 1.0
"""Length scales over the root of the number of inputs."""
MOST_RUNS = 400
"""A prediction's time grows with the square of the runs. Of more, those nearest to the measurement count most."""
FITTED = 1.0
"""Left-out errors flatter, as the length scales were fitted to them: by about so many runs for each input."""


class Features:
    """Each number as a share of the range of the test's runs and plan, on its own scale, and a mark a category."""

    def __init__(self, test: SimulatedTest) -> None:
        self._inputs, runs = test.inputs, np.vstack([output.x for output in test.outputs])
        low, high = runs.min(axis=0), runs.max(axis=0)
        for bound in test.planned_bounds:
            for at in (
                at for at, each in enumerate(test.inputs) if each.header == bound.factor and not each.categories
            ):
                planned = [end for end in (bound.low, bound.high, *bound.values) if end is not None]
                low[at], high[at] = min([low[at], *planned]), max([high[at], *planned])
        self.low, self.high = low, high
        self._log = np.array([variable.log for variable in test.inputs]) & (low > 0)
        self._start, self._span = on_scale(low, self._log), np.ptp(on_scale([low, high], self._log), axis=0)
        self._numbers = np.array([not variable.categories for variable in test.inputs]) & (self._span > 0)

    def __call__(self, x: Floats) -> Floats:
        shares = (on_scale(x, self._log) - self._start)[:, self._numbers] / self._span[self._numbers]
        marks = [x[:, [at]] == np.arange(len(variable.categories)) for at, variable in enumerate(self._inputs)]
        return np.hstack([shares, np.hstack(marks) / math.sqrt(2)])


@dataclass(frozen=True, eq=False)
class Emulator:
    processes: tuple[Posterior, ...]
    left_out: Floats
    """(runs, parts): each run's error when it is left out, in standard deviations, and 0 where it has no value."""

    @property
    def scatter(self) -> Floats:
        """(parts): the variance between runs with the same settings."""
        return np.array([process.noise for process in self.processes])

    def predict(self, points: Floats) -> tuple[Floats, Floats]:
        """The means and their variances, (points, parts) each."""
        both = np.array([process.predict(points) for process in self.processes])
        return both[:, 0].T, both[:, 1].T


def emulate(summary: Summary, features: Features) -> Emulator:
    points, processes, left_out = features(summary.output.x), [], np.zeros(summary.runs.shape)
    priors, held = Priors(length=LENGTH * math.sqrt(points.shape[1]), length_spread=LENGTH_SPREAD), _held(summary)
    for part, values in enumerate(summary.runs.T):
        rows = held[np.isfinite(values[held])]
        process = fit_posterior(points[rows], values[rows], priors=priors, start=processes[-1] if processes else None)
        errors = process.weights / np.linalg.norm(process.whitening, axis=0)
        left_out[rows, part] = errors / (math.sqrt(np.mean(errors**2)) or 1)
        widening = max(1.0, np.mean(errors**2)) * (1 + FITTED * (points.shape[1] + 2) / len(rows))
        processes.append(_widened(process, widening if np.ptp(values[rows]) else 1e-24))
    return Emulator(tuple(processes), left_out)


def _held(summary: Summary) -> np.ndarray:
    order = np.random.default_rng(0).permutation(len(summary.runs))
    if len(order) <= MOST_RUNS:
        return np.sort(order)
    distances = np.nan_to_num((summary.runs - summary.measured) / np.nanstd(summary.runs, axis=0), nan=1) ** 2
    nearest = np.argsort(distances.sum(axis=1))[: MOST_RUNS // 2]
    return np.array(list(dict.fromkeys([*nearest, *order[:MOST_RUNS]]))[:MOST_RUNS])


def _widened(process: Posterior, times: float) -> Posterior:
    """The same mean, with every variance so many times as large."""
    return replace(
        process,
        signal=process.signal * times,
        noise=process.noise * times,
        whitening=process.whitening / math.sqrt(times),
        weights=process.weights / times,
    )
