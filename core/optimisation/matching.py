"""Calibration: not one setting that matches the measurements, but a sample of all that do."""

import numpy as np

from core.arrays import Floats
from core.optimisation.search import first_look
from core.optimisation.swarms import Cost

FIRST_LOOK = 3000
WALKERS = 240
MIXING_STEPS = 30
SCOUTS_AN_END = 3
SCOUTING_STEPS = 40


def matching_points(breach: Cost, found: Floats, random: np.random.Generator) -> Floats:
    """Points of the unit cube whose breach is 0: spread over that whole region, and out to its ends on every axis.

    `found` is one such point. The walkers start all over the cube, so separate regions are each found.
    """
    points = np.vstack([found, first_look(FIRST_LOOK, len(found), random)])
    breaches = breach(points)
    nearest = np.argsort(breaches, kind="stable")[:WALKERS]
    walkers, breaches = points[nearest], breaches[nearest]
    for _ in range(MIXING_STEPS):
        moved = _stepped(walkers, walkers, random)
        moved_breaches = breach(moved)
        # Beyond the cube's faces steps are refused, not clipped, or the walkers would gather there.
        accepted = (moved_breaches <= breaches) & ((moved > 0) & (moved < 1) | (moved == walkers)).all(axis=1)
        walkers[accepted], breaches[accepted] = moved[accepted], moved_breaches[accepted]
    matches = walkers[breaches == 0]
    return np.vstack([matches, _scouted(breach, matches, random)])


def _stepped(points: Floats, crowd: Floats, random: np.random.Generator) -> Floats:
    """Differences within the crowd run along the region, however thin it is."""
    first, second = crowd[random.integers(len(crowd), size=(2, len(points)))]
    stride = 10 ** random.uniform(-1.5, 0, (len(points), 1))
    noise = 10 ** random.uniform(-3, -1, (len(points), 1)) * random.normal(size=points.shape)
    return np.clip(points + stride * (first - second) + noise, 0, 1)


def _scouted(breach: Cost, matches: Floats, random: np.random.Generator) -> Floats:
    """The matching points that lie farthest down and up each axis."""
    directions = np.vstack([np.eye(matches.shape[1]), -np.eye(matches.shape[1])])
    ends = matches[(matches @ directions.T).argmax(axis=0)]
    each = np.arange(len(ends))
    for _ in range(SCOUTING_STEPS):
        starts = np.repeat(ends, SCOUTS_AN_END, axis=0)
        moved = _stepped(starts, matches, random)
        pair = np.stack([moved, np.clip(2 * starts - moved, 0, 1)], axis=1).reshape(len(ends), 2 * SCOUTS_AN_END, -1)
        gain = ((pair - ends[:, None]) * directions[:, None]).sum(axis=2)
        gain[breach(pair.reshape(-1, matches.shape[1])).reshape(gain.shape) > 0] = 0
        best = gain.argmax(axis=1)
        ends = np.where(gain[each, best, None] > 0, pair[each, best], ends)
    return ends
