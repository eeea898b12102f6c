"""The runs that would improve a calibration most for their cost."""

from collections.abc import Sequence

import numpy as np

from core.arrays import Floats
from core.calibration.calibrating import answer, with_further_test
from core.calibration.comparison import Comparison
from core.calibration.fidelity import costs_of
from core.calibration.inference import Inference
from core.calibration.outlook import FEWEST_FINE, RUNS_A_PARAMETER, SETTLED_GAIN, fine_runs
from core.calibration.question import Question
from core.calibration.results import Calibration, NextRun
from core.calibration.simulated import SimulatedTest

CANDIDATES, MOST_POINTS = 96, 600
AT_THE_BEST = 3
"""Every so many runs, one is made at the best set so far."""
FINENESS = 2000


def first_runs(inputs: int) -> int:
    return 2 * inputs + 4


def is_settled(calibration: Calibration) -> bool:
    free = sum(each.standing != "fixed" for each in calibration.parameters)
    return calibration.gain < SETTLED_GAIN and calibration.runs >= RUNS_A_PARAMETER * free


def choose_runs(tests: Sequence[SimulatedTest], question: Question, count: int) -> tuple[Calibration, list[NextRun]]:
    """A turn of the closed loop. The answer names a further test only if it is settled, and so may be the last."""
    inference = Inference(tests, question)
    so_far = answer(inference)
    return with_further_test(so_far, inference) if is_settled(so_far) else so_far, runs_for(inference, count)


def calibrate_with_runs(
    tests: Sequence[SimulatedTest], question: Question, count: int, known: Calibration | None
) -> tuple[Calibration, list[NextRun]]:
    """The whole answer, unless that is `known`, and the next runs, from one sampling."""
    inference = Inference(tests, question)
    return known or with_further_test(answer(inference), inference), runs_for(inference, count)


def runs_for(inference: Inference, count: int) -> list[NextRun]:
    """Among the tests that a campaign can run, or among all if none can."""
    if count <= 0:
        return []
    comparisons = [each for each in inference.comparisons if each.test.can_run] or inference.comparisons
    offers, runs = [_Offers(inference, each, count) for each in comparisons], list[NextRun]()
    timed = [each.test.timed for each in comparisons]
    seconds = [float(np.median(times[1])) for times in timed if times] if all(timed) else [1.0] * len(offers)
    while len(runs) < count:
        worths = [offer.worth() / max(time, 1e-9) for offer, time in zip(offers, seconds, strict=True)]
        which = int(np.argmax([worth.max() for worth in worths]))
        if worths[which].max() < 0:
            break
        runs.append(offers[which].take(worths[which]))
    return runs


class _Offers:
    """Candidates for one test: draws of the parameters, under each condition and at each fidelity."""

    def __init__(self, inference: Inference, comparison: Comparison, count: int) -> None:
        test, parameters = comparison.test, inference.parameters
        self._test, conditions = test, list({str(each.held): each.held for each in comparison.observed}.values())
        ways = [(held, 1.0) for held in conditions]
        made = max((output.x for output in test.outputs), key=len)
        going = np.empty((0, made.shape[1])) if test.going is None else test.going
        self._fine_runs, self._runs = fine_runs(inference, comparison), len(made) + len(going)
        if parameters.fidelity and (found := parameters.finest(test)):
            place, finest = found
            costs = costs_of(test, place, parameters.fidelity, finest)
            ways += [(held | {place: level}, costs[level]) for level in costs if level != finest for held in conditions]
            self._fine_runs += int((going[:, place] == finest).sum())
        each_way = max(min(CANDIDATES, MOST_POINTS // len(ways)), 16, count)
        values = parameters.rounded(np.vstack([inference.best, inference.draws.points[: each_way - 1]]), FINENESS)
        self._x = np.vstack([parameters.settings(test, values, held) for held, _ in ways])
        self._costs = np.repeat([cost for _, cost in ways], len(values))
        self._is_fine = np.arange(len(self._x)) < len(conditions) * len(values)
        self._is_best = self._is_fine & (np.arange(len(self._x)) % len(values) == 0)
        self._open = ~(self._x[:, None] == np.vstack([made, going])).all(axis=2).any(axis=1)
        if comparison.failures and (safe := self._open & (comparison.failures.depth(self._x) <= 0)).any():
            self._open = safe
        points = comparison.features(np.vstack([self._x, going]))
        processes = [process for each in comparison.observed for process in each.emulator.processes]
        self._covariances = np.array([process.covariance(points) for process in processes], dtype=float)
        self._scatter = comparison.scatter[:, None]
        way_of = [conditions.index(each.held) for each in comparison.observed for _ in each.emulator.processes]
        self._judged = np.add.outer(len(values) * np.array(way_of), np.arange(len(values)))
        discrepancy = np.median(
            inference.discrepancies(inference.draws.points)[:, inference.comparisons.index(comparison)]
        )
        self._floor = np.diag(comparison.errors + discrepancy**2 * comparison.discrepancy)[:, None] + self._scatter
        for at in range(len(self._x), len(points)):
            self._learn(at)

    def worth(self) -> Floats:
        """For each candidate, the share of the error at the draws that it would remove, over its cost. -1 if made."""
        parts = np.arange(len(self._judged))[:, None]
        variances = np.maximum(np.diagonal(self._covariances, axis1=1, axis2=2), 0)
        whole = variances[parts, self._judged] + self._floor
        removed = (self._covariances[parts, self._judged] ** 2 / whole[:, :, None]).mean(axis=1)
        shares = (removed / (variances + self._scatter)).sum(axis=0)[: len(self._x)]
        return np.where(self._open, shares / self._costs, -1)

    def take(self, worth: Floats) -> NextRun:
        wanted = self._open
        if self._fine_runs < FEWEST_FINE:
            wanted = wanted & self._is_fine
        elif self._is_fine[worth.argmax()] and self._runs % AT_THE_BEST == 0:
            wanted = wanted & self._is_best
        at = int(np.argmax(np.where(wanted, worth, -1) if wanted.any() else worth))
        self._learn(at)
        self._open = self._open & (self._x != self._x[at]).any(axis=1)
        self._runs, self._fine_runs = self._runs + 1, self._fine_runs + self._is_fine[at]
        cells = zip(self._test.inputs, self._x[[at]].T, strict=True)
        return NextRun(self._test.name, {variable.header: variable.cells(value)[0] for variable, value in cells})

    def _learn(self, at: int) -> None:
        column = self._covariances[:, at] / np.sqrt(np.abs(self._covariances[:, [at], at]) + self._scatter)
        self._covariances -= column[:, :, None] * column[:, None, :]
