"""Calibration: not one setting that matches the measurements, but a sample of all that do."""

from collections.abc import Callable

import numpy as np

from core.arrays import Bools, Floats
from core.optimisation.search.automatic import first_look
from core.swarms import Cost

Misses = Callable[[Floats], Floats]
"""Maps (points, dimensions) to (points, measurements): the prediction less the measurement, in tolerances."""

FIRST_LOOK = 3000
WALKERS = 240
NEWTON_STEPS, DIFFERENCE = 8, 0.02
MIXING_STEPS = 30
HALVINGS = 6
SCOUTS_AN_END, SCOUTING_STEPS = 6, 30


def matching_points(misses: Misses, breach: Cost, found: Floats, random: np.random.Generator) -> Floats:
    """Points of the unit cube whose breach is 0: spread over that whole region, and out to its ends on every axis.

    `found` is one such point. The walkers start all over the cube, so separate regions are each found. Newton's method
    reaches a thin region in many dimensions, and random steps cope with models that have no slope.
    """
    points = np.vstack([found, first_look(FIRST_LOOK, len(found), random)])
    walkers = points[np.argsort(breach(points), kind="stable")[:WALKERS]]
    walkers = _pulled(misses, walkers, np.ones(walkers.shape, bool))
    breaches = breach(walkers)
    for _ in range(MIXING_STEPS):
        moved = _stepped(walkers, walkers, random)
        moved_breaches = breach(moved)
        # Beyond the cube's faces steps are refused, not clipped, or the walkers would gather there.
        accepted = (moved_breaches <= breaches) & ((moved > 0) & (moved < 1) | (moved == walkers)).all(axis=1)
        walkers[accepted], breaches[accepted] = moved[accepted], moved_breaches[accepted]
    matches = np.vstack([found, walkers[breaches == 0]])
    directions = np.vstack([np.eye(len(found)), -np.eye(len(found))])
    ends = _pushed(misses, breach, matches[(matches @ directions.T).argmax(axis=0)], directions)
    return np.vstack([matches, _scouted(breach, ends, directions, matches, random)])


def _pulled(misses: Misses, points: Floats, movable: Bools) -> Floats:
    """Newton's method, by the shortest steps, for the points that miss. A step that does not help is halved."""
    points, missed, strides = points.copy(), misses(points), np.ones(len(points))
    for _ in range(NEWTON_STEPS):
        if not len(at := np.flatnonzero(np.abs(missed).max(axis=1) > 1)):
            break
        inward = np.where(points[at] < 0.5, DIFFERENCE, -DIFFERENCE)[:, :, None]
        probes = points[at, None] + inward * np.eye(points.shape[1])
        slopes = (
            misses(probes.reshape(-1, points.shape[1])).reshape(*probes.shape[:2], -1) - missed[at, None]
        ) / inward
        steps = strides[at, None] * _newton_step(points[at], missed[at], slopes, movable[at])
        moved = np.clip(points[at] + steps, 0, 1)
        now = misses(moved)
        better = (now**2).sum(axis=1) < (missed[at] ** 2).sum(axis=1)
        points[at[better]], missed[at[better]] = moved[better], now[better]
        strides[at] = np.where(better, 1, strides[at] / 2)
    return points


def _newton_step(points: Floats, missed: Floats, slopes: Floats, free: Bools) -> Floats:
    """A coordinate that meets a face of the cube stays there, and the others make up for it."""
    moved = points
    for _ in range(4):
        left = missed[:, None] + (moved - points)[:, None] @ slopes
        wanted = moved - (left @ np.linalg.pinv(slopes * free[:, :, None], rtol=1e-9))[:, 0] * free
        moved = np.clip(wanted, 0, 1)
        free = free & (moved == wanted)
    return moved - points


def _pushed(misses: Misses, breach: Cost, ends: Floats, directions: Floats) -> Floats:
    """Bisects each end's way to its face of the cube, while the other coordinates make up for the move."""
    others = directions == 0
    beyond = np.where(others, ends, directions > 0)
    for share in (1, *[0.5] * HALVINGS):
        tried = _pulled(misses, np.where(others, ends, ends + share * (beyond - ends)), others)
        matched = (breach(tried) == 0)[:, None]
        ends, beyond = np.where(matched, tried, ends), np.where(matched, beyond, tried)
    return ends


def _stepped(points: Floats, crowd: Floats, random: np.random.Generator) -> Floats:
    """Differences within the crowd run along the region, however thin it is."""
    first, second = crowd[random.integers(len(crowd), size=(2, len(points)))]
    stride = 10 ** random.uniform(-1.5, 0, (len(points), 1))
    noise = 10 ** random.uniform(-3, -1, (len(points), 1)) * random.normal(size=points.shape)
    return np.clip(points + stride * (first - second) + noise, 0, 1)


def _scouted(breach: Cost, ends: Floats, directions: Floats, crowd: Floats, random: np.random.Generator) -> Floats:
    """Takes each end further in its direction by random steps."""
    each = np.arange(len(ends))
    for _ in range(SCOUTING_STEPS):
        moved = _stepped(np.repeat(ends, SCOUTS_AN_END, axis=0), crowd, random)
        scouts = moved.reshape(len(ends), SCOUTS_AN_END, -1)
        gain = ((scouts - ends[:, None]) * directions[:, None]).sum(axis=2) * (breach(moved) == 0).reshape(
            len(ends), -1
        )
        best = gain.argmax(axis=1)
        ends = np.where(gain[each, best, None] > 0, scouts[each, best], ends)
    return ends
