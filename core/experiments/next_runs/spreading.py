"""Runs that teach most about the responses everywhere, and runs that keep their distance."""

import numpy as np

from core.arrays import Floats
from core.experiments.next_runs.situation import MOST_HELD, Situation
from core.models.forms import in_chunks, squared_distances

SAME = 1e-13
"""A squared distance that is only rounding."""


def nearest_squared(points: Floats, others: Floats) -> Floats:
    if not (len(others) and len(points)):
        return np.full(len(points), np.inf)
    return in_chunks(lambda part: squared_distances(part, others).min(axis=1), points, len(others))


def crowding(points: Floats, others: Floats, distance: float) -> Floats:
    """The logarithm of the share of its worth that a run keeps beside the `others`."""
    return np.log(-np.expm1(-(nearest_squared(points, others) + SAME) / distance**2))


def best_apart(points: Floats, worth: Floats, others: Floats, count: int, distance: float) -> list[int]:
    """Lines of `points`, by their logarithmic worth less their crowding. With equal worth, each is the most remote."""
    nearest, chosen = nearest_squared(points, others), list[int]()
    for _ in range(min(count, len(points))):
        score = worth + np.log(-np.expm1(-(nearest + SAME) / distance**2))
        score[chosen] = -np.inf
        chosen.append(int(score.argmax()))
        nearest = np.minimum(nearest, ((points - points[chosen[-1]]) ** 2).sum(axis=1))
    return chosen


def most_telling(situation: Situation, x: Floats, count: int) -> list[int]:
    """Lines of the settings `x`, by the variance that a run there takes away from all of them (Cohn, 1996).

    That is weighed by the distance from the nearest run, which holds even where the posterior is too sure of itself.
    """
    history, points = situation.history, situation.features(x)
    going = situation.points[history.going][-MOST_HELD:]
    covariances, noises = [], []
    for response in filter(situation.is_told, range(len(history.responses))):
        posterior = situation.belief(response).knowing(going, exact=False).posterior
        variance = posterior.y.var()
        covariances.append(posterior.covariance(points) / variance)
        noises.append((posterior.noise + 1e-6 * posterior.signal) / variance)
    nearest, chance, chosen = nearest_squared(points, situation.points), situation.chance(x), list[int]()
    for _ in range(min(count, len(x))):
        removed = np.full(len(x), 1e-30)
        for covariance, noise in zip(covariances, noises, strict=True):
            removed += np.einsum("ij,ij->i", covariance, covariance) / (np.abs(covariance.diagonal()) + noise)
        score = removed * chance * np.sqrt(nearest)
        score[chosen] = -1
        chosen.append(line := int(score.argmax()))
        nearest = np.minimum(nearest, ((points - points[line]) ** 2).sum(axis=1))
        for covariance, noise in zip(covariances, noises, strict=True):
            covariance -= np.outer(covariance[line], covariance[line] / (abs(covariance[line, line]) + noise))
    return chosen
