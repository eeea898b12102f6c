"""Joint draws from any model: as wide as its intervals say, and correlated as its own errors are, if it knows."""

import numpy as np

from core.arrays import Floats
from core.models.domain import Domain
from core.models.forms import in_chunks, similarity
from core.models.intervals import Z_90, Intervals
from core.models.joint_normal import joint_normal
from core.models.predictor import Predictor

USUAL_DISTANCE = 5.0
"""Across the whole domain, in the kernel's units. A model's errors then keep their sign over about a third of it."""


def draw(
    predictor: Predictor,
    intervals: Intervals,
    domain: Domain,
    x: Floats,
    count: int,
    random: np.random.Generator,
    noisy: bool,
) -> Floats:
    """(count, rows) at `x` (rows, inputs), in the user's units."""
    x = np.asarray(x, dtype=float)
    features = predictor.encoder(x)
    value, width = intervals.half_widths(predictor, domain, x)
    noise = np.minimum(intervals.noise_widths(predictor, x), width)
    if process := intervals.uncertainty:
        variances = in_chunks(process.unexplained, features, len(process.points))
        errors = joint_normal(process.covariance, features, np.maximum(variances, 1e-14), count, random)
    else:
        points = domain.unit(np.where(np.isnan(x), domain.typical, x)) * USUAL_DISTANCE / np.sqrt(x.shape[1])
        errors = joint_normal(similarity, points, np.ones(len(x)), count, random)
    unsure = width**2 - noise**2
    if intervals.coefficients:
        loadings = intervals.margin * intervals.coefficients.loadings(features)
        own = np.sum(loadings**2, axis=1)
        loadings *= np.sqrt(np.minimum(unsure / own.clip(1e-300), 1))[:, None]
        # What is left is for the shape that the equation may have missed.
        errors *= np.sqrt(np.maximum(unsure - own, 0))
        errors += random.standard_normal((count, loadings.shape[1])) @ loadings.T
    else:
        errors *= np.sqrt(unsure)
    if noisy:
        errors += noise * random.standard_normal(errors.shape)
    return predictor.decoder(value + errors / Z_90)
