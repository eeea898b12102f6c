"""A Gaussian process for each part of a summary, with errors as large as those of runs that were left out."""

import math
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Ints
from core.calibration.simulated import SimulatedTest
from core.calibration.summaries import Summary
from core.experiments.next_runs.belief import Warp
from core.models.forms import bend
from core.models.posterior import Posterior, Priors, fit_posterior
from core.tables.scales import on_scale

LENGTH, LENGTH_SPREAD = 0.6, 1.0
"""Length scales over the root of the number of inputs."""
FIDELITY_DISTANCE = 0.25
"""Between the levels, where an input's range is 1: an offset apart, they are expected to have the same trends."""
MOST_RUNS = 400
"""A prediction's time grows with the square of the runs. Of more, those nearest to the measurement count most."""
WARP_RUNS, WARP_STEPS = 150, 40
FITTED = 2.5
"""Left-out errors flatter, as the length scales were fitted to them: by about so many runs for each input."""


class Features:
    """Each number as a share of the range of the test's runs and plan, on its own scale, and a mark a category."""

    def __init__(self, test: SimulatedTest, finest: tuple[int, float] | None = None) -> None:
        """`finest` is the place of the fidelity among the inputs, and the level that answers are for."""
        self._finest, self._sizes = finest, np.ones(len(test.inputs))
        if finest:
            self._sizes[finest[0]] = FIDELITY_DISTANCE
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
        shares = ((on_scale(x, self._log) - self._start) * self._sizes)[:, self._numbers] / self._span[self._numbers]
        marks = [(x[:, [at]] == np.arange(len(v.categories))) * self._sizes[at] for at, v in enumerate(self._inputs)]
        return np.hstack([shares, np.hstack(marks) / math.sqrt(2)])

    def coarser(self, x: Floats) -> Floats:
        """(runs, coarser levels): marks. There are none until a finest run shows how far those levels are off."""
        if not self._finest or self._finest[1] not in x[:, self._finest[0]]:
            return np.empty((len(x), 0))
        levels = x[:, self._finest[0]]
        return (levels[:, None] == np.setdiff1d(levels, self._finest[1:])).astype(float)


@dataclass(frozen=True)
class Stretching:
    """A warp of a result that leaves the measured value, and small distances from it, as they are."""

    warp: Warp
    measured: float

    @property
    def _slope(self) -> float:
        return self.warp.span / math.exp(self.warp.log_stretch(np.clip([self.measured], *self._ends)))

    @property
    def _ends(self) -> tuple[float, float]:
        return self.warp.low, self.warp.low + self.warp.span

    def __call__(self, values: Floats) -> Floats:
        return self.measured + (self.warp(values) - self.warp(self.measured)) * self._slope

    def inverse(self, stretched: Floats) -> Floats:
        return self.warp.inverse(self.warp(self.measured) + (stretched - self.measured) / self._slope)


@dataclass(frozen=True, eq=False)
class Process:
    """Friction saturates, and a cohesive heap's angle leaps, so both the inputs and the result are warped."""

    posterior: Posterior
    strengths: Floats
    stretching: Stretching

    def predict(self, points: Floats) -> tuple[Floats, Floats]:
        return self.posterior.predict(bend(points, self.strengths))

    def covariance(self, points: Floats) -> Floats:
        return self.posterior.covariance(bend(points, self.strengths))


@dataclass(frozen=True, eq=False)
class Emulator:
    """Its values are stretched. `natural` takes them back to the user's unit."""

    processes: tuple[Process, ...]
    left_out: Floats
    """(runs, parts): each run's error when it is left out, in standard deviations, and 0 where it has no value."""

    @property
    def scatter(self) -> Floats:
        """(parts): the variance between runs with the same settings."""
        return np.array([process.posterior.noise for process in self.processes])

    def predict(self, points: Floats) -> tuple[Floats, Floats]:
        """The means and their variances, (points, parts) each."""
        both = np.array([process.predict(points) for process in self.processes])
        return both[:, 0].T, both[:, 1].T

    def natural(self, parts: Floats) -> Floats:
        return np.column_stack([each.stretching.inverse(y) for each, y in zip(self.processes, parts.T, strict=True)])


def emulate(summary: Summary, features: Features) -> Emulator:
    from core.models.marginal_likelihood import Hyperparameters, most_probable

    points, processes, left_out = features(summary.output.x), [], np.zeros(summary.runs.shape)
    priors, held = (
        Priors(length=LENGTH * math.sqrt(points.shape[1]), length_spread=LENGTH_SPREAD, additive=False),
        _held(summary),
    )

    warps, posterior = Hyperparameters.initial(points, curves=False), None
    for part, measured in enumerate(summary.measured):
        rows = held[np.isfinite(summary.runs[held, part])]
        x, y, coarser = points[rows], summary.runs[rows, part], features.coarser(summary.output.x[rows])
        if coarser.size:
            y = y - coarser @ _offsets(fit_posterior(x, y, priors=priors), coarser)
        warp = Warp(float(y.min()), float(np.ptp(y)) or 1.0)
        warps = most_probable(warps, x[:WARP_RUNS], warp(y[:WARP_RUNS]), WARP_STEPS)
        stretching = Stretching(replace(warp, strength=float(warps.strengths[-1])), float(measured))
        posterior = fit_posterior(bend(x, warps.strengths[:-1]), stretching(y), priors=priors, start=posterior)
        errors = posterior.weights / np.linalg.norm(posterior.whitening, axis=0)
        left_out[rows, part] = errors / (math.sqrt(np.mean(errors**2)) or 1)
        widening = max(1.0, np.mean(errors**2)) * (1 + FITTED * (points.shape[1] + 2) / len(rows))
        widened = _widened(posterior, widening if np.ptp(y) else 1e-24)
        processes.append(Process(widened, warps.strengths[:-1], stretching))
    return Emulator(tuple(processes), left_out)


def _offsets(posterior: Posterior, marks: Floats) -> Floats:
    """How far each marked level lies above the rest, by generalised least squares."""
    white = posterior.whitening @ np.column_stack([marks, np.ones(len(marks)), posterior.y])
    return np.linalg.lstsq(white[:, :-1], white[:, -1], rcond=None)[0][:-1]


def _held(summary: Summary) -> Ints:
    order = np.random.default_rng(0).permutation(len(summary.runs))
    if len(order) <= MOST_RUNS:
        return order
    distances = np.nan_to_num((summary.runs - summary.measured) / np.nanstd(summary.runs, axis=0), nan=1) ** 2
    nearest = np.argsort(distances.sum(axis=1))[: MOST_RUNS // 2]
    return np.random.default_rng(0).permutation(list(dict.fromkeys([*nearest, *order[:MOST_RUNS]]))[:MOST_RUNS])


def _widened(process: Posterior, times: float) -> Posterior:
    """The same mean, with every variance so many times as large."""
    return replace(
        process,
        signal=process.signal * times,
        noise=process.noise * times,
        whitening=process.whitening / math.sqrt(times),
        weights=process.weights / times,
    )
