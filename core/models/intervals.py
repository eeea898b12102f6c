"""90% prediction intervals. Needs NumPy alone, as the exported script contains it."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from core.models.domain import Domain
from core.models.forms import Array, Linear, Warped, in_chunks, similarity
from core.models.predictor import Predictor

Z_90 = 1.645
"""Half of a 90% interval, in standard deviations."""


@dataclass(frozen=True, eq=False)
class PredictiveDeviation:
    """A Gaussian process's standard deviation for a new run. `points` are bent and scaled, and may be a sample."""

    warps: Warped
    scales: Array
    points: Array
    signal: float
    noise: float
    """As a share of the signal's variance."""

    @cached_property
    def _whitening(self) -> Array:
        covariance = similarity(self.points, self.points)
        return np.linalg.inv(np.linalg.cholesky(covariance + self.noise * np.eye(len(covariance)))).T

    def _placed(self, features: Array) -> Array:
        return self.warps.features(features) * self.scales

    def _white(self, features: Array) -> Array:
        return similarity(self._placed(features), self.points) @ self._whitening

    def unexplained(self, features: Array) -> Array:
        """The true response's variance, as a share of the signal's."""
        return np.maximum(1 - (self._white(features) ** 2).sum(axis=1), 0)

    def covariance(self, a: Array, b: Array) -> Array:
        """Likewise its covariance, between two sets of features."""
        return similarity(self._placed(a), self._placed(b)) - self._white(a) @ self._white(b).T

    def _deviation(self, features: Array) -> Array:
        return self.signal * np.sqrt(self.unexplained(features) + self.noise)

    def left_out(self) -> Array:
        """At each distinct point, as if that point had not been run. In the bent target's units."""
        distinct = replace(self, points=np.unique(self.points, axis=0))
        return self.signal / np.linalg.norm(distinct._whitening, axis=1)

    def with_scatter(self, deviation: float) -> "PredictiveDeviation":
        """With noise of at least this standard deviation, in the bent target's units."""
        return replace(self, noise=max(self.noise, (deviation / self.signal) ** 2))

    def __call__(self, features: Array, value: Array) -> Array:
        """In the units of `value`, the prediction there."""
        return self.unbent(in_chunks(self._deviation, features, len(self.points) // 2), value)

    def unbent(self, deviation: Array, value: Array) -> Array:
        """A deviation of the bent target, as it is near this prediction."""
        middle = self.warps.bent_target(value)
        return (self.warps.target(middle + deviation) - self.warps.target(middle - deviation)) / 2


@dataclass(frozen=True, eq=False)
class CoefficientErrors:
    """Of a regression. `root @ root.T` is the covariance of the form's weights, over the variance of a run."""

    form: Linear
    root: Array

    def loadings(self, features: Array) -> Array:
        """(rows, independent errors)"""
        return self.form.basis(features) @ self.root

    def __call__(self, features: Array) -> Array:
        """How many times wider a new run's interval is than if the coefficients were known."""
        return np.sqrt(1 + in_chunks(lambda part: (self.loadings(part) ** 2).sum(axis=1), features, len(self.root)))


@dataclass(frozen=True, eq=False)
class Scatter:
    """How the errors' size varies: the product of a curve in each of some inputs. The prediction is one more column."""

    columns: tuple[int, ...]
    knots: tuple[Array, ...]
    logs: tuple[Array, ...]
    """The logarithm of each curve at its knots. It is level beyond them."""

    def __call__(self, x: Array, predicted: Array) -> Array:
        total = np.zeros(len(x))
        for column, knots, logs in zip(self.columns, self.knots, self.logs, strict=True):
            total += np.nan_to_num(np.interp(x[:, column] if column < x.shape[1] else predicted, knots, logs))
        return np.exp(total)


@dataclass(frozen=True, eq=False)
class Curvature:
    """What centre runs show. It may belong to any of these inputs, so it is unsure wherever only some are central."""

    inputs: Array
    size: float

    def __call__(self, domain: Domain, x: Array) -> Array:
        low, high = domain.scaled(domain.low)[self.inputs], domain.scaled(domain.high)[self.inputs]
        coded = np.nan_to_num((2 * domain.scaled(x)[:, self.inputs] - low - high) / (high - low))
        return self.size * np.ptp(coded**2, axis=1)


@dataclass(frozen=True, eq=False)
class Intervals:
    """Conformal margins: multiples of the model's own uncertainty, or of 1 where it has none, in the form's units."""

    margin: float
    between_margin: float
    """For points midway between a design's levels."""
    uncertainty: PredictiveDeviation | None = None
    gap_widths: tuple[Array, ...] = field(default=(), compare=False)
    """For each input, a further half-width midway between each two of its levels. Of the uncertainty's bent target."""
    scatter: Scatter | None = field(default=None, compare=False)
    """None where the errors are of one size throughout."""
    curvature: Curvature | None = field(default=None, compare=False)
    noise_share: float = field(default=0.5, compare=False)
    """How much of the errors' variance is noise, for a model with no uncertainty of its own."""
    coefficients: CoefficientErrors | None = field(default=None, compare=False)
    block_width: float = field(default=0.0, compare=False)
    """A further half-width, for a run in a new block. The prediction is for an average one."""

    def __call__(self, predictor: Predictor, domain: Domain, x: Array) -> tuple[Array, Array, Array]:
        value, width = self.half_widths(predictor, domain, np.asarray(x, dtype=float))
        return predictor.decoder(value), predictor.decoder(value - width), predictor.decoder(value + width)

    def half_widths(self, predictor: Predictor, domain: Domain, x: Array) -> tuple[Array, Array]:
        """The prediction and the half-width, in the form's units."""
        features = predictor.encoder(x)
        value = predictor.form(features)
        width = self.margin + (self.between_margin - self.margin) * domain.between_levels(x)
        remoteness = domain.remoteness(x) if self.scatter or not self.uncertainty else np.zeros(len(x))
        # A model with no uncertainty of its own would be as sure outside the data as inside it.
        width *= self.uncertainty(features, value) if self.uncertainty else np.maximum(remoteness, 1) ** 2
        if self.coefficients:
            width *= self.coefficients(features)
        if self.scatter:
            # Quiet runs at the edge of the data say little of what lies beyond it.
            width *= np.maximum(self.scatter(x, predictor.decoder(value)), np.minimum(remoteness - 1, 1))
        in_gaps = self._in_gaps(domain, x)
        width = np.hypot(width, self.uncertainty.unbent(in_gaps, value) if self.uncertainty else in_gaps)
        if self.curvature:
            width = np.hypot(width, self.curvature(domain, x))
        return value, np.hypot(width, self.block_width)

    def noise_widths(self, predictor: Predictor, x: Array) -> Array:
        """The half-width that would be left if the true response were known."""
        value, process = predictor.form(predictor.encoder(x)), self.uncertainty
        width = np.full(len(x), process.signal * np.sqrt(process.noise) if process else np.sqrt(self.noise_share))
        width = self.margin * (process.unbent(width, value) if process else width)
        return np.hypot(width * self.scatter(x, predictor.decoder(value)) if self.scatter else width, self.block_width)

    def as_on_levels(self) -> "Intervals":
        """No wider between a design's levels than on them."""
        return replace(self, between_margin=self.margin, gap_widths=(), curvature=None)

    def _in_gaps(self, domain: Domain, x: Array) -> Array:
        width = np.zeros(len(x))
        for values, levels, widths in zip(domain.scaled(x).T, domain.scaled_levels, self.gap_widths, strict=False):
            if len(levels):
                gap, across = np.divmod(np.nan_to_num(np.interp(values, levels, np.arange(len(levels)))), 1)
                width = np.hypot(width, widths.take(gap.astype(int), mode="clip") * 4 * across * (1 - across))
        return width
