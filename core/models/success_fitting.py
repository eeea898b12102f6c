"""Learning where runs fail: probit Gaussian processes on a few inputs each, weighed against mere scatter.

Inference is by expectation propagation (Rasmussen and Williams, 2006, section 3.6).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.models.forms import similarity
from core.models.predictor import Encoder
from core.models.success import FailureRegion, Failures, Neighbourhoods, distance_to_nearest
from core.tables.cleaning.typos import find_typos

MOST_RUNS = 200
MOST_CANDIDATES, MOST_INPUTS = 8, 5
SHAPES = ((1.5, 8.0), (4.0, 60.0), (1.5, 25.0), (0.6, 8.0), (1.0, 2.0))
"""Length scale, in ranges of an input, and signal: from a straight and sharp edge to a blurred pocket."""
ODDS = 1.5
"""A region must explain the failures this many times better than scatter does."""
SAFE_SHARE = 0.9
"""A setting is safe while its chance of success is this share of the usual one among the runs that succeeded."""
ODDS_OF_SCATTER, FEWEST_SCATTERED = 0.3, 3
"""Failures are shown to be scattered below these odds of a region. Fewer settings give low odds wherever they lie."""
WELL_INSIDE = 0.5
"""A region accounts for a failure if the chance of success there is under this share of that at its edge."""
SAME_SETTING = 1e-6
"""In ranges of an input. Files round their numbers."""
REACH, REACH_OF_SCATTER = 0.75, 0.5
"""How far a failure counts, as a share of the way to the nearest run that succeeded."""
MOST_SUCCESSES = 2000
"""Of a larger table, those nearest to a failure are kept."""
SPREAD_IN_DECADES = 10
"""An input is judged by its logarithm if its median is this many times nearer its lowest value than its highest."""
SWEEPS, DAMPING, SETTLED = 40, 0.7, 0.02
_EncoderOf = Callable[[tuple[int, ...], float], Encoder]
"""From some inputs' places and a length scale."""


@dataclass(frozen=True, eq=False)
class _Hypothesis:
    inputs: tuple[int, ...]
    region: FailureRegion
    log_odds: float
    """Against scatter, with the prior chance of these inputs counted."""


def fit_failures(x: Floats, failed: Bools, rows: Ints, category_counts: Ints, logged: tuple[int, ...] = ()) -> Failures:
    """`x` is (runs, inputs) of every run that has ended, and `rows` are their places in the table.

    `logged` are the places of the inputs that have a logarithmic scale.
    """
    random = np.random.default_rng(0)
    bad = random.permutation(np.flatnonzero(failed))[: MOST_RUNS // 2]
    good = random.permutation(np.flatnonzero(~failed))[: MOST_RUNS - len(bad)]
    sample, region = np.sort(np.concatenate([bad, good])), None
    found, odds = _best_hypothesis(x[sample], failed[sample], partial(_encoder, x[sample], category_counts, logged))
    strays = x[failed & ~np.isnan(x).all(axis=1)]
    if odds >= ODDS:
        shift = math.log(len(bad) / failed.sum() * (~failed).sum() / len(good))
        least = SAFE_SHARE * float(np.median(found.region.chance(x[good])))
        least_chance = 1 / (1 + (1 / least - 1) * math.exp(-shift))
        region = replace(found.region, shift=shift, least_chance=least_chance)
        # What the best region leaves over shares no other.
        strays, odds = strays[region.chance(strays) > WELL_INSIDE * least_chance], 0.0
    nearby = None
    if len(strays) and len(good):
        encoder = _encoder(x, category_counts, logged, tuple(range(x.shape[1])), 1.0)
        nearby = _neighbourhoods(encoder, strays, x[~failed], odds)
    return Failures(rows=rows[failed], x=x[failed], share=float(failed.mean()), region=region, neighbourhoods=nearby)


def _neighbourhoods(encoder: Encoder, failed: Floats, succeeded: Floats, odds: float) -> Neighbourhoods | None:
    """`failed` and `succeeded` are (runs, inputs). None if every setting that failed has succeeded too.

    `odds` are those of a region that these failures would share, against scatter.
    """
    bad, good = (np.unique(encoder(x), axis=0) for x in (failed, succeeded))
    gaps = distance_to_nearest(bad, good)
    if not (alone := gaps > SAME_SETTING).any():
        return None
    bad, gaps = bad[alone], gaps[alone]
    if odds < ODDS_OF_SCATTER and len(bad) >= FEWEST_SCATTERED:
        return Neighbourhoods(encoder, bad, REACH_OF_SCATTER * gaps, None)
    closest = np.argsort(distance_to_nearest(good, bad), kind="stable")[:MOST_SUCCESSES]
    return Neighbourhoods(encoder, bad, REACH * gaps, good[closest])


def _best_hypothesis(x: Floats, failed: Bools, encoder_of: _EncoderOf) -> tuple[_Hypothesis, float]:
    """Adds one input at a time for as long as that helps. With it come the odds of any region against scatter."""
    candidates = np.argsort([-_separation(values, failed) for values in x.T], kind="stable")[:MOST_CANDIDATES].tolist()
    tried: list[_Hypothesis] = []
    inputs: tuple[int, ...] = ()
    while len(inputs) < min(MOST_INPUTS, len(candidates)):
        wider = [_fitted(x, failed, encoder_of, (*inputs, new), SHAPES[0]) for new in candidates if new not in inputs]
        leader = max(wider, key=lambda each: each.log_odds)
        shapes = [_fitted(x, failed, encoder_of, leader.inputs, shape) for shape in SHAPES[1:]]
        # A corner shows only in two inputs at once, so the second is always tried.
        gains = len(inputs) < 2 or max(each.log_odds for each in (leader, *shapes)) > max(e.log_odds for e in tried)
        tried += [*wider, *shapes]
        if not gains:
            break
        inputs = leader.inputs
    return max(tried, key=lambda each: each.log_odds), math.exp(np.logaddexp.reduce([e.log_odds for e in tried]))


def _separation(values: Floats, failed: Bools) -> float:
    """The Kolmogorov-Smirnov distance between the failed runs and the others."""
    shares = [np.searchsorted(np.sort(values[part]), values, "right") / part.sum() for part in (failed, ~failed)]
    return float(np.abs(shares[0] - shares[1]).max())


def _fitted(
    x: Floats, failed: Bools, encoder_of: _EncoderOf, inputs: tuple[int, ...], shape: tuple[float, float]
) -> _Hypothesis:
    length, signal = shape
    encoder = encoder_of(inputs, length)
    points = encoder(x)
    covariance = signal**2 * similarity(points, points)
    evidence, weights, whitening = _propagate(covariance, np.where(failed, -1.0, 1.0))
    scatter = math.lgamma(failed.sum() + 1) + math.lgamma((~failed).sum() + 1) - math.lgamma(len(x) + 2)
    prior = -math.log(min(x.shape[1], MOST_INPUTS) * math.comb(x.shape[1], len(inputs)) * len(SHAPES))
    region = FailureRegion(encoder, points, weights, whitening, signal=signal, shift=0.0, least_chance=0.0)
    return _Hypothesis(inputs, region, evidence - scatter + prior)


def _encoder(
    x: Floats, category_counts: Ints, stated: tuple[int, ...], inputs: tuple[int, ...], length: float
) -> Encoder:
    features = [(place, mark) for place in inputs for mark in range(category_counts[place]) or [-1]]
    sources, marks = np.array(features).T
    known = np.ma.masked_invalid(x[:, sources])
    known[np.column_stack([find_typos(values) for values in x[:, sources].T])] = np.ma.masked
    low, middle, high = (each(known, axis=0).filled(0) for each in (np.ma.min, np.ma.median, np.ma.max))
    skewed = high - middle > SPREAD_IN_DECADES * (middle - low)
    logged = (marks < 0) & (low > 0) & (skewed | np.isin(sources, stated))
    floors = np.where(logged, low, 0)
    low, middle, high = (np.where(logged, np.log(np.where(logged, each, 1)), each) for each in (low, middle, high))
    spans = np.where((marks < 0) & (high > low), high - low, 1)
    fills = np.where(marks < 0, middle, 0)
    return Encoder((), sources, marks, log_floors=floors, fills=fills, centres=fills, spreads=spans * length)


def _propagate(covariance: Floats, signs: Floats) -> tuple[float, Floats, Floats]:
    """The log evidence, and the weights and whitening that give the posterior's mean and variance."""
    from scipy.linalg import solve_triangular
    from scipy.special import log_ndtr

    precisions, pulls = np.zeros((2, len(signs)))
    for _ in range(SWEEPS):
        roots = np.sqrt(precisions)
        factor = np.linalg.cholesky(np.eye(len(signs)) + roots[:, None] * covariance * roots)
        explained = solve_triangular(factor, roots[:, None] * covariance, lower=True, check_finite=False)
        variances = covariance.diagonal() - (explained**2).sum(axis=0)
        means = covariance @ pulls - explained.T @ (explained @ pulls)
        cavity_variances = 1 / (1 / variances - precisions)
        cavity_means = cavity_variances * (means / variances - pulls)
        scale = np.sqrt(1 + cavity_variances)
        z = signs * cavity_means / scale
        hazard = np.exp(-(z**2) / 2 - log_ndtr(z)) / math.sqrt(2 * math.pi)
        new_means = cavity_means + signs * cavity_variances * hazard / scale
        new_variances = cavity_variances * (1 - cavity_variances * hazard * (z + hazard) / scale**2)
        used = precisions, pulls
        if (np.abs(new_means - means) / np.sqrt(variances)).max() < SETTLED:
            break
        precisions = np.maximum(precisions + DAMPING * (1 / new_variances - 1 / variances), 0)
        pulls = pulls + DAMPING * (new_means / new_variances - means / variances)
    precisions, pulls = used
    sites = log_ndtr(z) + np.log(cavity_variances / variances) / 2
    sites += (cavity_means**2 / cavity_variances - means**2 / variances) / 2
    evidence = sites.sum() + pulls @ means / 2 - np.log(factor.diagonal()).sum()
    whitening = solve_triangular(factor, np.diag(roots), lower=True, check_finite=False).T
    return float(evidence), pulls - precisions * means, whitening
