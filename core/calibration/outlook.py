"""What more runs would do for the answer."""

import math

import numpy as np

from core.arrays import Floats
from core.calibration.comparison import Comparison
from core.calibration.inference import Inference

DRAWS = 400
SETTLED_GAIN = 0.08
RUNS_A_PARAMETER = 6
"""With fewer, the emulator's own idea of its error is no ground for stopping."""
FEWEST_FINE = 3
"""It takes so many of the finest runs to see how far the coarse ones are off."""
FINER = 1 / 3
"""Of the discrepancy counts here. The match still improves after the intervals have stopped narrowing."""
EVEN_PRECISION = 12
"""One over the variance of an even spread from 0 to 1."""


def fine_runs(inference: Inference, comparison: Comparison) -> float:
    """How many runs have the finest level. Endless, if the test has no levels."""
    if not (finest := inference.parameters.finest(comparison.test)):
        return math.inf
    return min(int((each.summary.output.x[:, finest[0]] == finest[1]).sum()) for each in comparison.observed)


def never_varied(inference: Inference) -> list[str]:
    """The free parameters that are the same in every run, as when one was fixed while the runs were made."""
    parameters = inference.parameters
    return [parameters.variables[at].name for at in parameters.region.free if not np.ptp(parameters.run_ranges[at])]


def gain_from_runs(inference: Inference) -> float:
    """The share by which an exact emulator would narrow the posterior, in the direction that has most to gain."""
    if never_varied(inference) or any(fine_runs(inference, each) < FEWEST_FINE for each in inference.comparisons):
        return 1.0
    points = inference.draws.points[:DRAWS]
    values, unit = inference.values(points), points[:, : inference.dimensions]
    known = _slopes(unit, inference.parameters.surprises(values))
    precisions = np.array([EVEN_PRECISION * np.eye(unit.shape[1]) + known @ known.T] * 2)
    discrepancies = np.median(inference.discrepancies(points), axis=0)
    for comparison, discrepancy in zip(inference.comparisons, discrepancies, strict=True):
        means, variances = comparison.predict(values)
        slopes = _slopes(unit, means)
        covariances = comparison.covariance(np.outer([1, 0], variances.mean(axis=0)), np.full(2, FINER * discrepancy))
        precisions += slopes @ np.linalg.solve(covariances, slopes.T[None])
    return float(1 - 1 / np.sqrt(np.linalg.eigvals(np.linalg.solve(*precisions)).real.max()))


def _slopes(unit: Floats, results: Floats) -> Floats:
    """(dimensions, results), by least squares."""
    return np.linalg.lstsq(unit - unit.mean(axis=0), results - results.mean(axis=0), rcond=None)[0]
