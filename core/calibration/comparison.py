"""One test's measurements beside its emulators: how likely they are at given parameters.

Four errors add up: the measurement's, the emulator's, the scatter between runs, and what the simulation cannot match.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from core.arrays import Bools, Floats
from core.calibration.emulator import Emulator, Features
from core.calibration.parameters import Parameters
from core.calibration.simulated import SimulatedTest
from core.calibration.summaries import Summary, along_the_curve
from core.models.success import Failures
from core.models.success_fitting import fit_failures

FREEDOM = 12
"""The errors' sizes are estimates, so large misfits have the tails of Student's t. Small ones do not shrink them."""
ACROSS_CONDITIONS = 0.5
"""How much of their correlation two errors keep when the conditions differ."""
CURVES_FACTOR, CURVES_WEIGHT = 2, 0.55
"""Another packing moves a curve in ways that look like other parameters, and that one measurement cannot reveal. So a
curve's discrepancy is so many times a number's, and its likelihood is tempered."""
LEAST_SPREAD = 0.25
"""A stretch that the parameters hardly move can be off as well: by this share of what its curve's others are."""


@dataclass(frozen=True, eq=False)
class Observed:
    label: str
    summary: Summary
    emulator: Emulator
    held: dict[int, float]
    """The conditions and the finest level, by the input's place."""


class Comparison:
    """Arrays have a column for each part of each measurement. `values` are (points, parameters)."""

    def __init__(
        self,
        test: SimulatedTest,
        features: Features,
        observed: Sequence[Observed],
        parameters: Parameters,
        prior: Floats,
    ) -> None:
        """`prior` are values all over the parameters' ranges."""
        from scipy.linalg import block_diag

        self.test, self.features, self.observed, self._parameters = test, features, tuple(observed), parameters
        sizes = [len(each.summary.measured) for each in observed]
        self.columns = [slice(*ends) for ends in pairwise([0, *accumulate(sizes)])]
        self.measured = np.concatenate([each.summary.measured for each in observed])
        self.scatter = np.concatenate([each.emulator.scatter for each in observed])
        self.errors = block_diag(*(each.summary.covariance for each in observed))
        self.failures = _failures(test)
        conditions = np.repeat([[each.held for each in observed].index(each.held) for each in observed], sizes)
        alike = np.where(conditions[:, None] == conditions, 1, ACROSS_CONDITIONS)
        self._together = alike * self._correlation_of_errors()
        means = self.predict(prior)[0]
        spread = np.sqrt(means.var(axis=0) + self.scatter)
        for columns in self.columns:
            spread[columns] = np.maximum(spread[columns], LEAST_SPREAD * spread[columns].mean())
        # Half of a discrepancy looks like a change of parameters, and so goes unseen. The rest shows as a misfit.
        unseen = alike * np.atleast_2d(np.cov(means.T))
        seen = np.outer(spread, spread) * block_diag(*map(along_the_curve, sizes))
        of_curves = np.repeat([each.summary.output.along is not None for each in observed], sizes)
        times = np.where(of_curves, CURVES_FACTOR, 1)
        self.discrepancy = np.outer(times, times) * (unseen + seen) / 2
        self._weight = float(np.where(of_curves, CURVES_WEIGHT, 1).mean())

    def points(self, values: Floats, held: dict[int, float]) -> Floats:
        return self.features(self._parameters.settings(self.test, values, held))

    def predict(self, values: Floats) -> tuple[Floats, Floats]:
        """The means, and their variances."""
        parts = [each.emulator.predict(self.points(values, each.held)) for each in self.observed]
        return np.hstack([mean for mean, _ in parts]), np.hstack([variance for _, variance in parts])

    def covariance(self, variances: Floats, discrepancies: Floats) -> Floats:
        """(points, columns, columns). A discrepancy is a share of what the parameters' ranges do to the result."""
        sizes = np.sqrt(variances + self.scatter)
        simulation = sizes[:, :, None] * sizes[:, None, :] * self._together
        return np.asarray(self.errors + simulation + discrepancies[:, None, None] ** 2 * self.discrepancy)

    def misfit(self, values: Floats, discrepancies: Floats, kept: Bools | None = None) -> tuple[Floats, Floats]:
        """Chi-squared of the columns that are `kept`, and the logarithm of their covariance's determinant."""
        means, variances = self.predict(values)
        covariance, gaps = self.covariance(variances, discrepancies), self.measured - means
        if kept is not None:
            covariance, gaps = covariance[:, kept][:, :, kept], gaps[:, kept]
        diagonal = np.arange(gaps.shape[1])
        covariance[:, diagonal, diagonal] *= 1 + 1e-9
        root = np.linalg.cholesky(covariance)
        for column in diagonal:
            gaps[:, column] /= root[:, column, column]
            gaps[:, column + 1 :] -= root[:, column + 1 :, column] * gaps[:, [column]]
        return (gaps**2).sum(axis=1), 2 * np.log(root[:, diagonal, diagonal]).sum(axis=1)

    def log_likelihood(self, values: Floats, discrepancies: Floats) -> Floats:
        squares, volume = self.misfit(values, discrepancies)
        parts = len(self.measured)
        beyond = np.log((FREEDOM + np.maximum(squares, parts)) / (FREEDOM + parts))
        logs = -self._weight * (np.minimum(squares, parts) + (FREEDOM + parts) * beyond + volume) / 2
        if region := self.failures and self.failures.region:
            settings = (self._parameters.settings(self.test, values, each.held) for each in self.observed)
            logs += np.log(np.min([region.chance(x) for x in settings], axis=0) + 1e-12)
        return np.asarray(logs)

    def _correlation_of_errors(self) -> Floats:
        """That of the left-out runs, drawn towards a simple chain along each curve as far as the runs are few."""
        from scipy.linalg import block_diag

        lines: dict[tuple[bytes, int], int] = {}
        places = [[lines.setdefault(run, len(lines)) for run in _numbered(o.summary.output.x)] for o in self.observed]
        errors = np.zeros((len(lines), len(self.measured)))
        for rows, columns, each in zip(places, self.columns, self.observed, strict=True):
            errors[rows, columns] = each.emulator.left_out
        errors /= np.maximum(np.linalg.norm(errors, axis=0), 1e-12)
        found = errors.T @ errors
        np.fill_diagonal(found, 1)
        neighbours = [np.diagonal(found[columns, columns], 1) for columns in self.columns]
        chains = [
            along_the_curve(len(each) + 1, np.clip(each.sum() / max(len(each), 1), 0, 0.9)) for each in neighbours
        ]
        doubt = (len(found) + 4) / (len(found) + 4 + len(lines))
        return np.asarray((1 - doubt) * found + doubt * block_diag(*chains))


def _numbered(x: Floats) -> list[tuple[bytes, int]]:
    """Each run's settings, and which repeat of them it is."""
    seen: dict[bytes, int] = {}
    runs = []
    for setting in map(np.ndarray.tobytes, x):
        seen[setting] = seen.get(setting, 0) + 1
        runs.append((setting, seen[setting]))
    return runs


def _failures(test: SimulatedTest) -> Failures | None:
    if test.failed is None or not len(test.failed):
        return None
    x = np.vstack([test.failed, max((output.x for output in test.outputs), key=len)])
    counts = np.array([len(variable.categories) for variable in test.inputs])
    logged = tuple(place for place, variable in enumerate(test.inputs) if variable.log)
    return fit_failures(x, np.arange(len(x)) < len(test.failed), np.arange(len(x)), counts, logged)
