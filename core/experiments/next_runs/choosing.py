"""A batch of runs, each chosen with the ones before it counted as going."""

import math

import numpy as np

from core.arrays import Bools, Floats
from core.errors import InputError
from core.experiments.next_runs import Purpose
from core.experiments.next_runs.situation import Situation
from core.experiments.next_runs.spreading import best_apart, most_telling
from core.experiments.next_runs.worth import MATCHES_APART, Worth
from core.optimisation.search.ascent import ascend

GREEDY_TURN = 4
"""A batch's first run is greedy, since expected improvement alone is slow to close in. Runs that are asked for one or
two at a time are greedy once in so many."""
CANDIDATES = 800
WIDE_LOOK, CLOSE_LOOK = 300, 150
CLOSENESS = (0.005, 0.25)
"""The least and the greatest scatter of the close look about the best runs, as shares of the factors' ranges."""
STARTS = 2
"""Climbs from each of the two looks."""
MOST_SEARCHED = 24
"""Runs beyond so many in a batch rest on so many guessed results that a close search adds nothing."""


class TooFewSettings(InputError):
    def __init__(self, left: int) -> None:
        super().__init__(left)
        self.left = left

    def __str__(self) -> str:
        return (
            f"The bounds and steps leave only {self.left} settings that have not been run. "
            "Ask for fewer runs, widen the bounds or use finer steps."
        )


def choose(situation: Situation, count: int, purpose: Purpose) -> Floats:
    """(count, factors): distinct settings that are allowed and have not been run, the most useful first."""
    batch = _Batch(situation)
    pool = situation.anywhere(CANDIDATES + 2 * count)
    pool = pool[batch.is_new(pool)]
    if len(pool) < count:
        pool = situation.anywhere(10 * CANDIDATES)
        pool = pool[batch.is_new(pool)][: CANDIDATES + 2 * count]
    if len(pool) < count:
        raise TooFewSettings(len(pool))
    if purpose == "model" or not situation.has_aim:
        return pool[most_telling(situation, pool, count)]
    worth = Worth(situation)
    greedy_place = -len(situation.x) % GREEDY_TURN if count <= 2 else 0
    for place in range(min(count, MOST_SEARCHED)):
        # A greedy run would only repeat the best of those that are going.
        best = _best_run(situation, worth, batch, pool, place == greedy_place and not worth.awaits_a_gain)
        batch.add(best)
        worth.count_on(best)
    if count > MOST_SEARCHED:
        pool = np.unique(np.vstack([pool, near(situation, batch.x, CANDIDATES)]), axis=0)
        pool = pool[batch.is_new(pool) & situation.allows(pool)]
        # By rank, since the logarithms differ by more than any crowding could make up for.
        ranks = -np.log1p(np.argsort(np.argsort(-worth(pool))))
        apart = MATCHES_APART * math.sqrt(pool.shape[1])
        points, others = situation.features(pool), situation.features(batch.x)
        batch.add(pool[best_apart(points, ranks, others, count - MOST_SEARCHED, apart)])
    return batch.x


class _Batch:
    def __init__(self, situation: Situation) -> None:
        self._situation, self.x = situation, situation.x[:0]
        self._taken = set(self._keys(situation.x))

    def is_new(self, x: Floats) -> Bools:
        return np.array([key not in self._taken for key in self._keys(x)], dtype=bool)

    def add(self, x: Floats) -> None:
        self.x = np.vstack([self.x, x])
        self._taken.update(self._keys(x))

    def _keys(self, x: Floats) -> list[bytes]:
        return [point.tobytes() for point in self._situation.features(x).round(9) + 0.0]


def _best_run(situation: Situation, worth: Worth, batch: _Batch, pool: Floats, greedy: bool) -> Floats:
    """(1, factors)"""
    space, pool = situation.space, pool[batch.is_new(pool)]

    def value(x: Floats) -> Floats:
        return np.where(situation.allows(x) & batch.is_new(x), worth(x, greedy), -np.inf)

    looks = [situation.random.permutation(pool)[:WIDE_LOOK]]
    if len(worth.leaders):
        looks.append(near(situation, worth.leaders, CLOSE_LOOK))
    starts = np.vstack([x[np.argsort(-value(x))[:STARTS]] for x in looks])
    tops = space.settings(ascend(lambda unit: value(space.settings(unit)), space.unit(starts), situation.random))
    finalists = np.vstack([starts, tops])
    return finalists[[value(finalists).argmax()]]


def near(situation: Situation, x: Floats, count: int) -> Floats:
    """So many settings scattered about those in `x`. Some may not be allowed."""
    space, random = situation.space, situation.random
    unit = space.unit(x)[random.integers(len(x), size=count)]
    least, greatest = np.log(CLOSENESS)
    scatter = np.exp(random.uniform(least, greatest, (count, 1)))
    return space.settings(np.clip(unit + scatter * random.standard_normal(unit.shape), 0, 1))
