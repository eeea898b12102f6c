"""How far the runs have come, and what more of them should bring, from campaigns played out on the posterior."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from core.arrays import Floats
from core.experiments.next_runs.choosing import near
from core.experiments.next_runs.front import reference_point
from core.experiments.next_runs.situation import Situation
from core.experiments.next_runs.worth import Worth
from core.tables.dataset import Variable

Measure = Literal["highest", "lowest", "miss", "hypervolume"]

FALLING = ("lowest", "miss")
MORE_RUNS = 10
CAMPAIGNS, CAMPAIGNS_FOR_A_FRONT = 100, 30
"""A front gains by many runs, so its gain varies less."""
PLAYED_SETTINGS = 300
OPTIMISM = 1.0
"""A played campaign runs the setting that would be best if it came out this many standard deviations better."""
DOUBT = 0.5
"""The standard deviation of the logarithm of a factor on the posterior's own, whose scales are only estimates."""
QUANTILES, WIDENING = (0.05, 0.5, 0.95), (0.25, 0.8, 1.5)
"""Real responses are not drawn from the posterior. The played range held seven true gains in ten on the benchmark's
seen responses, so its three points are multiplied by these."""
DIRECTIONS = 24
NEGLIGIBLE = {"highest": 0.01, "lowest": 0.01, "miss": 0.1, "hypervolume": 1.0}
"""As a share of the way from the median run to the best; in tolerances; in per cent."""
FEWEST_TO_STOP, RUNS_A_FACTOR = 20, 5
"""Fewer runs may have missed a whole hill, which no posterior can know."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Outlook:
    measure: Measure
    """One goal's response, the largest miss of a match in tolerances, or several goals' hypervolume in per cent of
    what the runs have reached."""
    response: Variable | None
    """Of a single goal."""
    best: Floats
    """After each run that has ended, in the table's order and as measured. NaN until a run keeps the limits."""
    gain: tuple[float, float, float] | None
    """By how much `MORE_RUNS` should truly better the best run: a low, a typical and a high figure. None while no
    run keeps the limits."""
    settled: bool
    """More runs are unlikely to gain."""
    going: int
    """The runs without a result yet. They are among the `MORE_RUNS`."""
    best_row: int | None = None
    """The table's row of the best run. Several goals have a trade-off instead."""

    @property
    def ahead(self) -> Floats | None:
        """The best so far plus each gain, in rising order."""
        if self.gain is None:
            return None
        return np.sort(self.best[-1] + (-1 if self.measure in FALLING else 1) * np.array(self.gain))


def look_ahead(situation: Situation) -> Outlook | None:
    """None without a goal, or with too few results."""
    if not situation.has_aim:
        return None
    history, merit = situation.history, _Merit(situation)
    ended = history.measured | history.failed
    measured = np.where(situation.eligible[:, None], merit(history.y[:, list(situation.goals)]), -np.inf)[ended]
    best = np.maximum.accumulate(measured).mean(axis=1)
    reached = np.isfinite(best[-1]) and (merit.measure != "hypervolume" or best[-1] > 0)
    scale = 100 / best[-1] if merit.measure == "hypervolume" and reached else 1.0
    sign, gain, settled = -1 if merit.measure in FALLING else 1, None, False
    if reached:
        possible = history.limits[merit.traded[0]] if merit.response else np.array([0, np.inf])
        room = (sign * possible).max() - best[-1]
        played = np.quantile(_played_gains(situation, merit), QUANTILES)
        low, middle, high = (scale * np.minimum(played * WIDENING, room)).tolist()
        gain, negligible = (low, middle, high), NEGLIGIBLE[merit.measure]
        if merit.response:
            (index,) = merit.traded
            belief, value = situation.belief(index), -situation.goals[index].sign * best[-1]
            # A gain of less than half a run's scatter could hardly be told from luck.
            scatter = belief.around(value, math.sqrt(belief.posterior.noise))
            negligible = max(negligible * abs(value - np.nanmedian(history.y[:, index])), scatter / 2)
        enough = history.measured.sum() >= max(FEWEST_TO_STOP, RUNS_A_FACTOR * situation.space.dimensions)
        settled = bool(enough and high <= negligible) or (merit.measure == "miss" and bool(best[-1] >= -1))
    return Outlook(
        measure=merit.measure,
        response=merit.response,
        best=np.where(np.isfinite(best) & reached, sign * scale * best, np.nan),
        gain=gain,
        settled=settled,
        going=int(history.going.sum()),
        best_row=int(history.rows[ended][best.argmax()]) if reached and merit.measure != "hypervolume" else None,
    )


class _Merit:
    """From results (..., goals) to merits (..., directions). Runs score the mean, over directions, of their best.

    Several goals have many directions, and that mean is then their hypervolume (Zhang and Golovin, 2020).
    """

    def __init__(self, situation: Situation) -> None:
        goals, history = list(situation.goals.values()), situation.history
        self.traded = [index for index, goal in situation.goals.items() if goal.sign]
        self._signs = np.array([-goal.sign for goal in goals])
        self._matched = np.array([goal.aim == "match" and not self.traded for goal in goals])
        bands = np.array([goal.band for goal in goals])
        self._wanted = np.array([goal.value if goal.aim == "match" else 0 for goal in goals], dtype=float)
        self._tolerances = np.array([goal.tolerance or 1 for goal in goals])
        self._low, self._high = np.where(self._matched[:, None], [-np.inf, np.inf], bands).T
        self._possible = history.limits[list(situation.goals)].T
        self.response = history.responses[self.traded[0]] if len(self.traded) == 1 else None
        self.measure: Measure = "hypervolume" if self.traded else "miss"
        if self.response:
            self.measure = "highest" if self._signs.sum() > 0 else "lowest"
        elif self.traded:
            y = history.y[:, list(situation.goals)]
            kept = situation.eligible & ((y >= self._low) & (y <= self._high)).all(axis=1)
            gains = (y * self._signs)[:, self._signs != 0]
            self._reference = reference_point(gains[kept], np.nanquantile(gains, [0, 0.5, 1], axis=0))
            rays = np.abs(np.random.default_rng(0).standard_normal((DIRECTIONS, len(self.traded))))
            if len(self.traded) == 2:
                angles = (np.arange(DIRECTIONS) + 0.5) * np.pi / 2 / DIRECTIONS
                rays = np.column_stack([np.cos(angles), np.sin(angles)])
            extent = np.nanmax(gains, axis=0) - self._reference
            self._rays = rays / np.linalg.norm(rays, axis=1, keepdims=True) * np.where(extent > 0, extent, 1)

    def __call__(self, values: Floats) -> Floats:
        values = np.clip(values, *self._possible)
        kept = ((values >= self._low) & (values <= self._high)).all(axis=-1, keepdims=True)
        gains = (values * self._signs)[..., self._signs != 0]
        if self.measure == "hypervolume":
            sides = np.maximum(gains - self._reference, 0)
            reach = np.minimum.reduce([sides[..., [goal]] / ray for goal, ray in enumerate(self._rays.T)])
            return np.where(kept, reach ** len(self.traded), 0)
        if self.measure == "miss":
            gains = -np.abs((values - self._wanted) / self._tolerances)[..., self._matched].max(axis=-1, keepdims=True)
        return np.where(kept, gains, -np.inf)

    def hoped(self, low: Floats, middle: Floats, high: Floats) -> Floats:
        """The most welcome results between `low` and `high`."""
        welcome = np.where(self._matched, self._wanted, np.clip(middle, self._low, self._high))
        welcome = np.where(self._signs > 0, self._high, np.where(self._signs < 0, self._low, welcome))
        return np.clip(welcome, low, high)


def _played_gains(situation: Situation, merit: _Merit) -> Floats:
    """Each campaign draws its own truth from the posterior, and learns it run by run."""
    count = CAMPAIGNS_FOR_A_FRONT if merit.measure == "hypervolume" else CAMPAIGNS
    random, campaigns = situation.random, np.arange(count)
    x, made = _played_settings(situation)
    points, beliefs = situation.features(x), [situation.belief(index) for index in situation.goals]
    doubts = np.exp(DOUBT * random.standard_normal((count, 1)))
    means = [np.tile(belief.predict(points)[0], (count, 1)) for belief in beliefs]
    draws = [belief.posterior.samples(points, count, random) for belief in beliefs]
    truths = [mean + doubts * (draw - mean) for mean, draw in zip(means, draws, strict=True)]
    covariances = [belief.posterior.covariance(points) for belief in beliefs]
    variances = [np.tile(covariance.diagonal(), (count, 1)) for covariance in covariances]
    learnt = np.zeros((len(beliefs), count, MORE_RUNS, len(x)))

    def results(warped: Iterable[Floats]) -> Floats:
        return np.stack([belief.warp.inverse(each) for belief, each in zip(beliefs, warped, strict=True)], axis=-1)

    true = merit(results(truths))
    before = true[:, :made].max(axis=1)
    before = np.where(np.isfinite(before), before, merit(results(means))[:, :made].max(axis=1))
    after, run = before, np.tile(np.arange(len(x)) < made, (count, 1))
    for step in range(MORE_RUNS):
        deviations = OPTIMISM * np.sqrt(np.maximum(variances, 0))
        hoped = merit(merit.hoped(*(results(means + side * deviations) for side in (-1, 0, 1))))
        if merit.measure == "hypervolume":
            hoped = np.maximum(hoped - after[:, None], 0)
        line = np.where(run, -np.inf, hoped.mean(axis=2)).argmax(axis=1)
        run[campaigns, line] = True
        after = np.maximum(after, true[campaigns, line])
        for index, belief in enumerate(beliefs):
            noise = belief.posterior.noise + 1e-8 * belief.posterior.signal
            shared = covariances[index][line] - np.einsum(
                "cs,csp->cp", learnt[index, campaigns, :, line], learnt[index]
            )
            deviation = np.sqrt(np.abs(shared[campaigns, line]) + noise)[:, None]
            surprise = (truths[index] - means[index])[campaigns, line] + random.normal(0, math.sqrt(noise), count)
            learnt[index, :, step] = shared / deviation
            means[index] += shared * surprise[:, None] / deviation**2
            variances[index] -= learnt[index, :, step] ** 2
    known = np.isfinite(before).all(axis=1)
    return (after[known] - before[known]).mean(axis=1) if known.any() else np.zeros(1)


def _played_settings(situation: Situation) -> tuple[Floats, int]:
    """The best runs so far, then the settings that are most worth a run; and how many the first are."""
    worth = Worth(situation, counting_going=False)
    parts = [worth.leaders]
    for pool in (situation.anywhere(5 * PLAYED_SETTINGS), near(situation, worth.leaders, 3 * PLAYED_SETTINGS)):
        pool = np.unique(pool[situation.allows(pool)], axis=0)
        parts.append(pool[np.argsort(-worth(pool))[: PLAYED_SETTINGS // 2]] if len(pool) else pool)
    return np.vstack(parts), len(worth.leaders)
