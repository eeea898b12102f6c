"""Which simulated result, if it were measured, would narrow the parameters most. By linear Bayes over the draws."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.calibration.emulator import Features, emulate
from core.calibration.inference import DISCREPANCY, Inference
from core.calibration.simulated import SimulatedTest
from core.calibration.summaries import FEWEST_RUNS, along_the_curve, imagined
from core.errors import InputError
from core.levels import few_levels

DRAWS = 400
MOST_TRIED = 20


@dataclass(frozen=True)
class FurtherTest:
    label: str
    narrowing: Floats
    """(dimensions): the share by which each interval would shrink."""


def further_tests(inference: Inference) -> list[FurtherTest]:
    """The most telling first."""
    unit = inference.draws.points[:DRAWS, : inference.dimensions]
    unit = (unit - unit.mean(axis=0)) / (unit.std(axis=0) + 1e-12)
    found = []
    for _, (label, means, errors) in zip(range(MOST_TRIED), _unmeasured(inference), strict=False):
        means = means - means.mean(axis=0)
        together = unit.T @ means / len(unit)
        told = np.diag(together @ np.linalg.solve(means.T @ means / len(unit) + errors, together.T))
        found.append(FurtherTest(label, 1 - np.sqrt(np.clip(1 - told, 0, 1))))
    return sorted(found, key=lambda each: float(np.log1p(1e-9 - each.narrowing).sum()))


def _unmeasured(inference: Inference) -> Iterator[tuple[str, Floats, Floats]]:
    """A label, the predictions at the draws, and the covariance of their errors."""
    values = inference.values(inference.draws.points[:DRAWS])
    for test in inference.tests:
        measured = [o for each in inference.comparisons if each.test is test for o in each.observed]
        for output in (each for each in test.outputs if len(each.x) >= FEWEST_RUNS):
            features, own = (
                Features(test, inference.parameters.finest(test)),
                [each for each in measured if each.summary.output is output],
            )
            ways = [way for way in _ways(inference, test, values) if way[1] not in [each.held for each in own]]
            if not ways:
                continue
            try:
                summary = own[0].summary if own else imagined(output)
            except InputError:
                continue
            emulator = own[0].emulator if own else emulate(summary, features)
            spread = np.nanstd(summary.runs, axis=0)
            discrepancy = DISCREPANCY**2 * np.outer(spread, spread) * along_the_curve(len(spread))
            for said, _, x in ways:
                means, variances = emulator.predict(features(x))
                errors = summary.covariance + discrepancy + np.diag(variances.mean(axis=0) + emulator.scatter)
                where = f" in {test.name}" if len(inference.tests) > 1 else ""
                yield f"'{output.variable.name}'{where}{said}", means, errors


def _ways(inference: Inference, test: SimulatedTest, values: Floats) -> list[tuple[str, dict[int, float], Floats]]:
    """The conditions under which the test could be made, in words, by place, and as settings at the draws."""
    parameters, runs = inference.parameters, np.vstack([output.x for output in test.outputs])
    comparison = next((each for each in inference.comparisons if each.test is test), None)
    if comparison is None:
        x = parameters.guessed_settings(test, values, runs, inference.random)
        return [("", {}, x)]
    usual = comparison.observed[0].held
    ways = [("", usual)]
    for at in usual:
        variable = test.inputs[at]
        if (at, usual[at]) != parameters.finest(test):
            levels = few_levels(runs[:, at]) if len(few_levels(runs[:, at])) else np.quantile(runs[:, at], [0, 1])
            for level, cell in zip(levels.tolist(), variable.cells(levels), strict=True):
                ways.append(
                    (f" at {variable.name} {cell if variable.categories else f'{cell:.3g}'}", usual | {at: level})
                )
    return [(said, held, parameters.settings(test, values, held)) for said, held in ways]
