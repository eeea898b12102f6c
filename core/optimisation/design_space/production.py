"""The chance that a run keeps every limit, given the wander of its settings, the models' error and the noise."""

import functools
import math
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats
from core.models.surrogate import Surrogate
from core.optimisation.design_space.errors import TINY, Localised
from core.swarms import scattered
from core.tables.mixtures import balanced

ROUGH, FAIR, FINE = 16, 192, 4096
"""Draws of the wander: to search with, to decide with, and for a chance that is stated."""
PLAIN_DRAWS = 8
"""So few draws tell only a mean and a covariance. More of them tell more of the shape."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Odds:
    chance: Floats
    """(setpoints,): that a run succeeds and keeps every limit."""
    each: Floats
    """(setpoints, limited responses): that it keeps that response's."""
    margin: Floats
    """(setpoints,): to the nearest limit, in standard deviations. It still has a slope where a chance is 0 or 1."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Production:
    """Setpoints `x` are (setpoints, factors), in the user's units."""

    surrogates: tuple[Localised, ...]
    """Of the responses that have limits."""
    bands: Floats
    """(responses, 2): each floor and ceiling, infinite where there is none."""
    wander: Floats
    """(factors,): standard deviations."""
    correlation: Floats
    """(responses, responses): of their errors."""
    models_known: bool = False
    """As if the models had no error, which leaves the noise."""
    scatter: Floats | float = 0.0
    """(responses, responses): a further covariance, in the forms' units."""

    def only(self, response: int) -> "Production":
        kept = (self.surrogates[response],)
        return replace(self, surrogates=kept, bands=self.bands[[response]], correlation=np.ones((1, 1)))

    def frozen_at(self, setpoint: Floats) -> "Production":
        """A quick stand-in near this setpoint: the wander scatters the responses everywhere as it does there."""
        values = self._values(wandered(self.surrogates[0], setpoint[None], self.wander, FAIR))[0]
        return replace(self, wander=0 * self.wander, scatter=np.atleast_2d(np.cov(values.T, bias=True)))

    def odds(self, x: Floats, draws: int = ROUGH) -> Odds:
        """Each draw of the wander is the centre of a normal distribution, whose share within the limits is Genz's."""
        from scipy.special import ndtr

        runs = wandered(self.surrogates[0], x, self.wander, draws)
        flat, count = runs.reshape(-1, x.shape[1]), runs.shape[1]
        values = self._values(runs)
        # The error changes little within the wander, and costs far more than a prediction.
        errors = self._errors(flat if draws >= FINE else x).reshape(len(x), -1, len(self.surrogates))
        centre = values.mean(axis=1, keepdims=True)
        passed_on = (values - centre).mT @ (values - centre) / count + self.scatter
        # Part of the wander's covariance moves from the draws into their normals, which smooths without widening.
        smoothed = min(math.sqrt(PLAIN_DRAWS / count), 1)
        values = centre + math.sqrt(1 - smoothed) * (values - centre)
        covariance = errors[..., None] * self.correlation * errors[..., None, :] + smoothed * passed_on[:, None]
        sizes = np.sqrt(covariance.diagonal(axis1=-2, axis2=-1))
        low, high = ((end - values) / sizes for end in self._ends)
        kept = _within(low, high, covariance / (sizes[..., None] * sizes[..., None, :]), max(count, draws))
        whole = np.sqrt((errors**2).mean(axis=1) + passed_on.diagonal(axis1=1, axis2=2))
        margins = np.minimum(centre[:, 0] - self._ends[0], self._ends[1] - centre[:, 0]) / whole
        return Odds(
            chance=(kept * self.surrogates[0].chance(flat).reshape(len(x), count)).mean(axis=1),
            each=np.maximum(ndtr(high) - ndtr(low), 0).mean(axis=1),
            margin=np.clip(margins.min(axis=1), -1 / TINY, 1 / TINY),
        )

    def _values(self, runs: Floats) -> Floats:
        """(setpoints, draws, responses): the predictions, in the forms' units."""
        flat = runs.reshape(-1, runs.shape[-1])
        values = np.stack([each.predictor.form(each.predictor.encoder(flat)) for each in self.surrogates], axis=-1)
        return np.nan_to_num(values).reshape(*runs.shape[:2], -1)

    def _errors(self, x: Floats) -> Floats:
        """(rows, responses): standard deviations in the forms' units."""
        return np.maximum(
            np.column_stack([each.errors(x)[2 if self.models_known else 1] for each in self.surrogates]), TINY
        )

    @functools.cached_property
    def _ends(self) -> Floats:
        """(2, responses): the limits in the forms' units. One at or past a physical limit always holds, or never."""
        ends = []
        for each, (floor, ceiling) in zip(self.surrogates, self.bands.tolist(), strict=True):
            decoder = each.predictor.decoder
            least, most = decoder.limits
            floor = -math.inf if floor <= least else math.inf if floor > most else floor
            ceiling = math.inf if ceiling >= most else -math.inf if ceiling < least else ceiling
            with np.errstate(divide="ignore"):
                ends.append(decoder.inverse(np.maximum([floor, ceiling], 0 if decoder.logged else -math.inf)))
        return np.array(ends).T


def wandered(model: Surrogate, x: Floats, wander: Floats, draws: int) -> Floats:
    """(setpoints, draws, factors): what the plant really runs at. Without wander, there is one draw.

    A mixture's parts are dosed one by one, and the blend is their proportions. In any other relation among the inputs,
    those that do not wander follow those that do.
    """
    if not len(moving := np.flatnonzero(wander)):
        return x[:, None]
    normal = _normal_draws(max(draws, 2 * len(moving) + 2), len(moving))
    runs = np.repeat(x[:, None], len(normal), axis=1).astype(float)
    runs[:, :, moving] += normal * wander[moving]
    for relation in model.relations:
        places = list(relation.places)
        if relation.is_mixture:
            parts = np.maximum(runs[..., places], 0)
            runs[..., places] = parts * relation.total / np.maximum(parts.sum(axis=-1, keepdims=True), TINY)
        elif wander[places].any():
            held = () if wander[places].all() else moving.tolist()
            spans = model.domain.high - model.domain.low
            runs = balanced(runs.reshape(-1, x.shape[1]), [relation], held, spans).reshape(runs.shape)
    return runs


def _within(low: Floats, high: Floats, correlation: Floats, draws: int) -> Floats:
    """(setpoints, draws): estimates of the chance that correlated standard normals all lie between their ends.

    Each is drawn within its ends, given those before it, and the chances of that are multiplied (Genz, 1992).
    """
    from scipy.special import ndtr, ndtri

    count = low.shape[-1]
    factor, shares = np.linalg.cholesky(correlation + 1e-9 * np.eye(count)), _even_draws(draws, count)
    drawn: list[Floats] = []
    chance = np.ones((len(low), draws))
    for at in range(count):
        shift = sum(factor[..., at, before] * value for before, value in enumerate(drawn))
        below, above = (ndtr((end[..., at] - shift) / factor[..., at, at]) for end in (low, high))
        chance *= np.maximum(above - below, 0)
        drawn.append(ndtri(np.clip(below + shares[:, at] * (above - below), TINY, 1 - TINY)))
    return chance


@functools.cache
def _even_draws(count: int, dimensions: int) -> Floats:
    """The same for every setpoint, so that a map is smooth and a search is repeatable."""
    return scattered(count, dimensions, np.random.default_rng(0))


@functools.cache
def _normal_draws(count: int, dimensions: int) -> Floats:
    """In opposite pairs, and with exactly the unit covariance."""
    from scipy.special import ndtri

    half = ndtri(scattered(count // 2, dimensions, np.random.default_rng(1)))
    left, _, right = np.linalg.svd(half, full_matrices=False)
    half = left @ right * math.sqrt(len(half))
    return np.vstack([half, -half])
