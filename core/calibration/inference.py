"""The posterior of the parameters, given every test."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from core.arrays import Floats
from core.calibration.comparison import Comparison, Observed
from core.calibration.emulator import Features, emulate
from core.calibration.fidelity import fidelity_of
from core.calibration.parameters import Parameters
from core.calibration.question import Measurement, Question
from core.calibration.sampling import PARTICLES, Draws, sample
from core.calibration.simulated import Output, SimulatedTest
from core.calibration.summaries import summarise
from core.errors import InputError
from core.swarms import scattered
from core.wording import is_among, joined, quoted

DISCREPANCY, DISCREPANCY_SPREAD = 0.05, 0.75
"""Its median beforehand, and the standard deviation of its logarithm. Each test's misfit then tells its own."""
TO_THE_MIDDLE = 0.5
"""Of the sets that match about equally well, the one in their middle is recommended."""
MOST_PARTS = 150
BEYOND = 0.05
"""Of the runs' range: how far outside it a test's condition may lie."""


class Inference:
    """A point has the cube's coordinates of the parameters, and then one for each test's discrepancy."""

    def __init__(self, tests: Sequence[SimulatedTest], question: Question) -> None:
        self.tests, self.question, self.random = tuple(tests), question, np.random.default_rng(question.seed)
        self.measurements = [each for each in question.measurements if each.is_given]
        if not self.measurements:
            raise InputError("Give at least one measured value or curve.")
        outputs = [_output(tests, each) for each in self.measurements]
        measured = [test for test in tests if any(each.test == test.name for each in self.measurements)]
        self.parameters = Parameters(measured, question, fidelity_of(measured, question))
        self.dimensions = self.parameters.region.dimensions
        self.prior = self._allowed_points(len(measured))
        labels = _labels(self.measurements, outputs)
        summaries = list(map(summarise, self.measurements, outputs, labels))
        if sum(len(summary.measured) for summary in summaries) > MOST_PARTS:
            raise InputError(
                f"That is too much to match at once: at most {MOST_PARTS} numbers, and a curve counts as 7."
            )
        self.comparisons, observed = [], {}
        for test in measured:
            features, own = (
                Features(test, self.parameters.finest(test)),
                [at for at, each in enumerate(self.measurements) if each.test == test.name],
            )
            for at in own:
                held = self.parameters.held(test, self.measurements[at].conditions)
                _check_conditions(test, features, held)
                observed[at] = Observed(labels[at], summaries[at], emulate(summaries[at], features), held)
            prior = self.values(self.prior[:256])
            self.comparisons.append(Comparison(test, features, [observed[at] for at in own], self.parameters, prior))
        self.observed = [observed[at] for at in range(len(labels))]

    def values(self, points: Floats) -> Floats:
        return self.parameters.region.settings(points[:, : self.dimensions])

    def discrepancies(self, points: Floats) -> Floats:
        """(points, tests)"""
        from scipy.special import ndtri

        return np.asarray(DISCREPANCY * np.exp(DISCREPANCY_SPREAD * ndtri(points[:, self.dimensions :])))

    def log_density(self, points: Floats) -> Floats:
        values = self.values(points)
        logs = -(self.parameters.surprises(values) ** 2).sum(axis=1) / 2
        for comparison, discrepancies in zip(self.comparisons, self.discrepancies(points).T, strict=True):
            logs += comparison.log_likelihood(values, discrepancies)
        return np.where(self.parameters.breach(values) > 0, -np.inf, logs)

    @cached_property
    def draws(self) -> Draws:
        return sample(self.log_density, self.prior, self.random)

    @cached_property
    def best(self) -> Floats:
        """(1, coordinates)"""
        points = self.draws.points
        middle, spread = np.median(points, axis=0), points.std(axis=0) + 1e-9

        def held(points: Floats) -> Floats:
            return np.where(np.arange(len(middle)) < self.dimensions, points, middle)

        def cost(points: Floats) -> Floats:
            away = (((held(points) - middle) / spread) ** 2).sum(axis=1)
            return TO_THE_MIDDLE * away / 2 - self.log_density(held(points))

        return held(self.lowest(cost, points[:200])[None])

    def lowest(self, cost: Callable[[Floats], Floats], points: Floats) -> Floats:
        """The best point after a few generations of differential evolution among the best of these."""
        costs = cost(points)
        points, costs = (each[np.argsort(costs)[:48]] for each in (points, costs))
        for _ in range(20):
            first, second = points[self.random.integers(len(points), size=(2, len(points)))]
            leaders = points[np.argsort(costs)[self.random.integers(6, size=len(points))]]
            tried = np.clip(points + 0.6 * (leaders - points + first - second), 1e-9, 1 - 1e-9)
            better = (found := cost(tried)) < costs
            points[better], costs[better] = tried[better], found[better]
        return np.asarray(points[costs.argmin()])

    def _allowed_points(self, tests: int) -> Floats:
        for count in (PARTICLES, 100 * PARTICLES):
            points = scattered(count, self.dimensions + tests, self.random)
            points = points[self.parameters.breach(self.values(points)) == 0]
            if len(points) >= PARTICLES:
                break
        if len(points) < 20:
            raise InputError("The constraints leave no room within the parameters' ranges. Loosen one of them.")
        return points


def _output(tests: Sequence[SimulatedTest], measurement: Measurement) -> Output:
    outputs = [output for test in tests if test.name == measurement.test for output in test.outputs]
    exact = [output for output in outputs if output.variable.header == measurement.response]
    for output in exact or (each for each in outputs if is_among(measurement.response, [each.variable.name])):
        return output
    others = f" Its results are {quoted(each.variable.name for each in outputs)}." if outputs else ""
    raise InputError(f"'{measurement.test}' has no simulated '{measurement.response}'.{others}")


def _labels(measurements: Sequence[Measurement], outputs: Sequence[Output]) -> list[str]:
    tests = Counter(name for name, _ in {(o.variable.name, m.test) for m, o in zip(measurements, outputs, strict=True)})
    labels = []
    for each, output in zip(measurements, outputs, strict=True):
        said = [
            f"{name} {value if isinstance(value, str) else f'{value:g}'}" for name, value in each.conditions.items()
        ]
        test = f" in {each.test}" if tests[output.variable.name] > 1 else ""
        labels.append(output.variable.name + test + (f" at {joined(said)}" if said else ""))
    return labels


def _check_conditions(test: SimulatedTest, features: Features, held: dict[int, float]) -> None:
    for at, value in held.items():
        low, high, variable = features.low[at], features.high[at], test.inputs[at]
        if not variable.categories and abs(value - np.clip(value, low, high)) > BEYOND * (high - low) + 1e-9 * abs(low):
            runs = f"{low:g} to {high:g}" if low < high else f"only {low:g}"
            raise InputError(f"'{test.name}' was not simulated at '{variable.name}' = {value:g}: its runs have {runs}.")
