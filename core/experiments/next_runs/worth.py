"""What a further run is worth to the goals, given the runs that are made and those that are going."""

import math

import numpy as np

from core.arrays import Bools, Floats
from core.experiments.next_runs.front import open_boxes, reference_point, unbeaten
from core.experiments.next_runs.normal import log_difference, log_excess, log_within
from core.experiments.next_runs.situation import MOST_HELD, Situation
from core.experiments.next_runs.spreading import crowding
from core.optimisation.request import Goal

LEADERS = 4
"""So many of the best runs have their neighbourhoods searched closely."""
MOST_ON_FRONT = 40
LEAST_GAIN = 0.002
"""As a share of the results' range. Without it, a whole batch would crowd onto a peak that is known well enough."""
GREED = 0.3
"""The share of the goals' uncertainty that a greedy run counts."""
MATCHES_APART = 0.12
FAILURES_APART = 0.03
"""Distances, as root mean squares over the factors' ranges, within which a run would only repeat another."""


class Worth:
    """The expected gain in hypervolume, which for one goal is the expected improvement, times the chance of keeping
    the limits and tolerances. Results count as the posterior has them, so that a lucky run is none to beat.
    """

    def __init__(self, situation: Situation, counting_going: bool = True) -> None:
        self._situation, self._goals, history = situation, situation.goals, situation.history
        self._beliefs = {index: situation.belief(index) for index in self._goals}
        self._traded = [index for index, goal in self._goals.items() if goal.sign]
        self._signs = np.array([-self._goals[index].sign for index in self._traded])
        self._failed = situation.points[history.failed & history.complete][-MOST_HELD:]
        held = np.unique(np.concatenate([situation.held(index) for index in self._goals]))
        lines = held[situation.eligible[held]]
        gains, breach = self._judged(situation.points[lines])
        self._gains, self._matches = gains[breach == 0], situation.points[lines[breach == 0][-MOST_HELD:]]
        leaders = np.lexsort([-gains.sum(axis=1), breach])[:LEADERS]
        if self._traded:
            measured = np.nanquantile(history.y[:, self._traded], [0, 0.5, 1], axis=0) * self._signs
            self._reference = np.maximum(reference_point(self._gains, measured), self._least_wanted())
            front = np.flatnonzero(breach == 0)[unbeaten(self._gains)][:MOST_ON_FRONT]
            leaders = np.union1d(leaders, front)
            # What a run must beat is no better known than the run's own result, and the two go together.
            self._know(situation.points[lines[front]])
        self.leaders = situation.x[lines[leaders]]
        self._know(self._failed)
        going = situation.x[history.going & counting_going][-MOST_HELD:]
        made = self._gains[unbeaten(self._gains)]
        self.count_on(going, situation.space.holds(going))
        self.awaits_a_gain = len(self._traded) == 1 and not np.array_equal(made, self._gains)
        """A run that is going is expected to be the best yet."""

    def count_on(self, x: Floats, eligible: Bools | bool = True) -> None:
        """Take runs at these settings as made, with the results that are expected of them."""
        points = self._situation.features(x)
        gains, breach = self._judged(points)
        self._gains = np.vstack([self._gains, gains[(breach == 0) & eligible]])
        self._matches = np.vstack([self._matches, points[breach == 0]])
        self._know(points)
        if self._traded:
            self._gains = self._gains[unbeaten(self._gains)]
            corners = np.array(open_boxes(self._stretched(self._gains), self._stretched(self._reference)))
            # For each goal, its distinct levels up to infinity, and each box's two ends among them.
            self._sides = [np.unique(ends, return_inverse=True) for ends in corners.transpose(2, 0, 1)]

    def __call__(self, x: Floats, greedy: bool = False) -> Floats:
        """Logarithms, for settings (points, factors). A greedy run goes almost where the best result is expected."""
        situation = self._situation
        points, factors = situation.features(x), x.shape[1]
        predicted = {index: belief.predict(points) for index, belief in self._beliefs.items()}
        worth = np.log(np.maximum(situation.chance(x), 1e-12))
        worth += crowding(points, self._failed, FAILURES_APART * math.sqrt(factors))
        for index, goal in self._goals.items():
            if np.isfinite(band := _band_beside_the_gain(goal)).any():
                worth += log_within(*predicted[index], *self._beliefs[index].warp(np.array(band)))
        if not self._traded:
            # One match is as good as another, so each should show another way to match.
            return worth + crowding(points, self._matches, MATCHES_APART * math.sqrt(factors))
        mean, deviation = np.stack([predicted[index] for index in self._traded], axis=-1)
        if greedy:
            return worth + self._log_gain(mean, GREED * deviation)
        return worth + self._log_gain(mean - LEAST_GAIN * self._signs, deviation)

    def _log_gain(self, mean: Floats, deviation: Floats) -> Floats:
        """Both are (points, goals), on the warped scales."""
        if len(self._traded) == 1:
            sign, warp = self._signs[0], self._beliefs[self._traded[0]].warp
            to_beat = self._sides[0][0][0]
            return log_excess(sign * mean[:, 0], deviation[:, 0], sign * warp(sign * to_beat))
        # A volume is in the user's units, in which the posterior is taken for normal.
        middle, low, high = (self._stretched(self._as_gains(mean + side * deviation)) for side in (0, -1, 1))
        deviation, volumes = np.maximum(np.abs(high - low) / 2, 1e-9 * self._spans), np.zeros((len(mean), 1))
        for goal, (levels, ends) in enumerate(self._sides):
            excess = np.full((len(mean), len(levels)), -np.inf)
            excess[:, :-1] = log_excess(middle[:, [goal]], deviation[:, [goal]], levels[:-1])
            volumes = volumes + log_difference(excess[:, ends[0]], excess[:, ends[1]])
        largest = volumes.max(axis=1)
        return largest + np.log(np.exp(volumes - largest[:, None]).sum(axis=1))

    @property
    def _spans(self) -> Floats:
        return np.array([self._beliefs[index].warp.span for index in self._traded])

    def _stretched(self, gains: Floats) -> Floats:
        """A goal's weight is the power that its side of a volume is raised to."""
        weights = np.array([self._goals[index].weight for index in self._traded])
        if not np.ptp(weights):
            return gains
        shares = (gains - self._reference) / self._spans
        return np.where(shares > 0, np.abs(shares) ** (weights / weights.mean()), shares) * self._spans

    def _as_gains(self, warped: Floats) -> Floats:
        warps = (self._beliefs[index].warp for index in self._traded)
        return self._signs * np.column_stack([warp.inverse(each) for warp, each in zip(warps, warped.T, strict=True)])

    def _judged(self, points: Floats) -> tuple[Floats, Floats]:
        """The expected values (points, goals) with higher for better, and how far the limits should be broken."""
        gains, breach = np.empty((len(points), 0)), np.zeros(len(points))
        for index, goal in self._goals.items() if len(points) else ():
            values, (low, high) = self._beliefs[index].expected(points), goal.band
            breach += np.maximum(np.maximum(low - values, values - high), 0) / self._beliefs[index].warp.span
            gains = np.column_stack([gains, -goal.sign * values]) if goal.sign else gains
        return gains.reshape(len(points), len(self._traded)), breach

    def _least_wanted(self) -> Floats:
        goals = (self._goals[index] for index in self._traded)
        return np.array([goal.band[0] if goal.sign < 0 else -goal.band[1] for goal in goals])

    def _know(self, points: Floats) -> None:
        points = np.unique(points, axis=0)
        self._beliefs = {index: belief.knowing(points) for index, belief in self._beliefs.items()}


def _band_beside_the_gain(goal: Goal) -> tuple[float, float]:
    """A floor under what is maximised is part of the gain already, as is a ceiling over what is minimised."""
    low, high = goal.band
    return -math.inf if goal.sign < 0 else low, math.inf if goal.sign > 0 else high
