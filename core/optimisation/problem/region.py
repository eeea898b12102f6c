"""The settings that ranges, scales, steps and constraints allow, as a map from the unit cube."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.optimisation.problem.constraints import Constraint
from core.tables.dataset import Variable
from core.tables.scales import digits_for, off_scale, on_scale, to_digits

SLACK = 1e-9
FLOATING_POINT = 1e-13
"""All that a curved inequality is forgiven, so that 0.1 * 3 is at most 0.3."""
INSIDE = 1e-8
"""A repair aims this far inside a curved inequality, since Newton's method would never quite reach its edge."""
REPAIR_ROUNDS = 25
PATIENCE = 4
"""Under curved constraints, a point is given up after so many rounds that bring it no nearer."""
NUDGE = 1e-7
"""The step of a numerical slope, as a share of a factor's range."""
FINER = 1e8
"""How much more finely a factor is set where a constraint needs it."""
MOST_NUDGED = 3
"""So many factors are each tried a step up and down, in search of a round setting beside an edge."""


class Region:
    """The cube has a dimension for each factor that is free to move. Settings are in the user's units."""

    def __init__(
        self,
        factors: Sequence[Variable],
        *,
        low: Floats,
        high: Floats,
        levels: Mapping[int, Floats],
        constraints: Sequence[Constraint],
        fineness: float,
        stepped: Collection[int] = (),
    ) -> None:
        """`levels` are, by a factor's place, the only values that it takes. They share its dimension equally, unless
        they are `stepped` along a logarithmic scale. Others get the fewest digits that give `fineness` steps.
        """
        self.factors, self.levels, self.constraints = tuple(factors), dict(levels), list(constraints)
        self.low, self.high = low.astype(float), high.astype(float)
        for index, values in levels.items():
            self.low[index], self.high[index] = values[0], values[-1]
        self.span = self.high - self.low
        self.free = np.flatnonzero(self.span > 0)
        self.log = np.array([factor.log for factor in factors]) & (self.low > 0) & (self.span > 0)
        self._start, self._length = on_scale(self.low, self.log), np.ptp(on_scale([self.low, self.high], self.log), 0)
        self._ranked = {index: values for index, values in levels.items() if not (index in stepped and self.log[index])}
        self._smooth = np.array([index not in levels for index in range(len(factors))]) & (self.span > 0)
        self._grain = 10.0 ** np.ceil(np.log10(fineness / np.where(self._smooth, self.span, 1)))
        self._digits = digits_for(self.low[self.log], self.high[self.log], fineness)

        # On a logarithmic scale, a linear constraint is curved too.
        self._curved = np.array([one.weights is None or self.log[one.places].any() for one in constraints], bool)
        self._equalities = np.array([one.equality for one in constraints], bool)
        self._inside = np.where(self._curved & ~self._equalities, INSIDE, 0)
        self._slack = np.where(self._inside > 0, FLOATING_POINT, SLACK)
        self._weights, self._limits = np.zeros((len(constraints), len(factors))), np.zeros(len(constraints))
        self._sizes: dict[int, float] = {}
        for line, one in enumerate(constraints):
            if one.weights is None or self._curved[line]:
                self._sizes[line] = self._typical_size(one)
            else:
                size = np.linalg.norm([one.weights * self.span], axis=1)[0] or 1
                self._weights[line], self._limits[line] = one.weights / size, one.limit / size

    @property
    def dimensions(self) -> int:
        """One even if every factor is fixed, so that searches need no special case."""
        return max(len(self.free), 1)

    def settings(self, unit: Floats) -> Floats:
        """(points, factors): always within the bounds and on the steps, and within the constraints if that is near."""
        shares = np.zeros((len(unit), len(self.factors)))
        shares[:, self.free] = unit[:, : len(self.free)]
        x = self._at(shares)
        for index, levels in self._ranked.items():
            x[:, index] = levels[np.minimum(shares[:, index] * len(levels), len(levels) - 1).astype(int)]
        if self.constraints:
            x = self.repaired(x, self.span > 0)
        for index, levels in self.levels.items():
            x[:, index] = levels[_nearest(levels, x[:, index])]
        x = self._rounded_inwards(x) if self._curved.any() else self._rounded(x, self._inner(x))
        return self._settled(x) if self.constraints else x

    def unit(self, x: Floats) -> Floats:
        """(points, dimensions): the nearest points of the cube."""
        shares = self._shares(np.where(np.isnan(x), self.low, x))
        for index, levels in self._ranked.items():
            shares[:, index] = (_nearest(levels, x[:, index]) + 0.5) / len(levels)
        return np.clip(shares[:, self.free if len(self.free) else [0]], 0, 1)

    def breaches(self, x: Floats) -> Floats:
        """(points, constraints): how far each is broken, in spans of its factors or, if curved, about as a ratio."""
        gaps = self.gaps(x)
        gaps = np.where(self._equalities, np.abs(gaps), gaps)
        return np.where(gaps > self._slack, gaps, 0)

    def _shares(self, x: Floats) -> Floats:
        return (on_scale(x, self.log) - self._start) / np.where(self.span > 0, self._length, 1)

    def _at(self, shares: Floats) -> Floats:
        inner = off_scale(self._start + shares * self._length, self.log)
        return np.where(shares == 0, self.low, np.where(shares < 1, inner, self.high))

    def _typical_size(self, constraint: Constraint) -> float:
        sides = constraint.sides(self._at(np.random.default_rng(0).random((64, len(self.factors)))))
        return min((float(np.median(side[side > 0])) for side in np.abs(sides) if (side > 0).any()), default=1.0)

    def gaps(self, x: Floats) -> Floats:
        """(points, constraints): as `breaches`, but with a sign, so below 0 where an inequality holds."""
        gaps = x @ self._weights.T - self._limits
        for line in self._sizes:
            gaps[:, line] = self._curved_gap(line, x)
        return gaps

    def _curved_gap(self, line: int, x: Floats) -> Floats:
        """The inverse sine makes a product of powers nearly straight. A setting without a value is not allowed."""
        smaller, larger = np.arcsinh(self.constraints[line].sides(x) / self._sizes[line])
        return np.nan_to_num(smaller - larger, nan=1.0)

    def _slopes(self, x: Floats) -> Floats:
        """(points, constraints, factors): of the gaps, along the cube's edges."""
        slopes = np.tile(self._weights * self.span, (len(x), 1, 1))
        for line in self._sizes:
            places = self.constraints[line].places
            nudges = np.eye(1 + len(self.factors), len(self.factors), -1)[[0, *np.add(places, 1)]] * NUDGE
            near = self._moved(x, nudges[:, None] * self._length)
            gaps = self._curved_gap(line, near.reshape(-1, x.shape[1])).reshape(len(near), -1)
            slopes[:, line, places] = (gaps[1:] - gaps[0]).T / NUDGE
        return slopes

    def _moved(self, x: Floats, steps: Floats) -> Floats:
        """On a logarithmic scale, by the more timid of two equal first orders: it neither overshoots nor reaches 0."""
        return np.where(self.log, x * np.where(steps > 0, 1 + steps, np.exp(np.minimum(steps, 0))), x + steps)

    def repaired(self, x: Floats, movable: Bools, rounds: int = REPAIR_ROUNDS) -> Floats:
        """Moves points the shortest way onto the constraints that they break. A factor that meets its bound stays."""
        x, moving = x.copy(), np.broadcast_to(movable, x.shape).copy()
        active = np.tile(self._equalities, (len(x), 1))
        least, idle = np.full(len(x), np.inf), np.zeros(len(x), int)
        for _ in range(rounds):
            breaches = self.breaches(x)
            broken, total = breaches > 0, breaches.sum(axis=1)
            if self._curved.any():
                idle, least = idle + (total >= 0.99 * least), np.minimum(least, total)
                moving[idle >= PATIENCE] = False
            # Two curved edges need not meet, so one that holds again is let go.
            active = (active & (self._inside == 0)) | broken | (active & (self.gaps(x) > -2 * INSIDE))
            if not len(at := np.flatnonzero(broken.any(axis=1) & moving.any(axis=1))):
                break
            rows = self._slopes(x[at]) * active[at, :, None] * moving[at, None, :]
            gaps = (self.gaps(x[at]) + self._inside) * active[at]
            lengths = np.where(self._curved, np.maximum(np.linalg.norm(rows, axis=2), SLACK), 1)
            rows, gaps = rows / lengths[:, :, None], gaps / lengths
            shares = np.linalg.solve(rows @ rows.mT + 1e-14 * np.eye(len(self._limits)), gaps[:, :, None])
            moved = self._moved(x[at], -(shares * rows).sum(axis=1) * self._length)
            x[at] = np.clip(moved, self.low, self.high)
            moving[at] &= moved == x[at]
        return x

    def _inner(self, x: Floats) -> Bools:
        return self._smooth & (x > self.low) & (x < self.high)

    def _rounded(self, x: Floats, where: Bools, finer: float = 1, rounding: np.ufunc = np.rint) -> Floats:
        scale = self._grain * finer
        # A power of ten below 1 is not exact: dividing by it would give 24699999.999999996.
        near = rounding(x * scale) * np.rint(np.maximum(1 / scale, 1)) / np.maximum(scale, 1)
        near[:, self.log] = to_digits(x[:, self.log], self._digits + np.log10(finer), rounding)
        return np.clip(np.where(where, near, x), self.low, self.high)

    def _rounded_inwards(self, x: Floats) -> Floats:
        """Round numbers next to an edge, on its allowed side."""
        x = self.repaired(x, self._smooth) if self.levels else x
        near = self._rounded(x, self._inner(x))
        broken = (self.breaches(near) > 0) & ~self._equalities
        if len(at := np.flatnonzero(broken.any(axis=1))):
            outwards = (self._slopes(near[at]) * broken[at, :, None]).sum(axis=1)
            down, up = (self._rounded(x[at], self._inner(x[at]), rounding=way) for way in (np.floor, np.ceil))
            near[at] = np.where(outwards > 0, down, np.where(outwards < 0, up, near[at]))
        return near

    def _settled(self, x: Floats) -> Floats:
        """Rounding has moved the points off their constraints again, and a repair leaves 2.9999999999997 for 3.

        One factor makes up for the rest where it can, so that a recipe stays in round numbers.
        """
        if curved := self._curved.any():
            shares = self._shares(x)
            room = np.minimum(shares, 1 - shares) * np.abs(self._slopes(x)[:, self._equalities]).sum(axis=1)
        else:
            room = np.minimum(x - self.low, self.high - x) * np.abs(self._weights[self._equalities]).sum(axis=0)
        room = room * self._smooth
        one = (np.arange(x.shape[1]) == room.argmax(axis=1)[:, None]) & (room > 0)
        alone = self.repaired(x, one, rounds=REPAIR_ROUNDS if curved else 1)
        repaired = self.repaired(np.where(self.breaches(alone).sum(axis=1, keepdims=True) > 0, x, alone), self._smooth)
        tidy = self._rounded(repaired, repaired != x, FINER)
        tidy = np.where(self.breaches(tidy)[:, self._curved].any(axis=1, keepdims=True), repaired, tidy)
        if not self._equalities.all() and len(at := np.flatnonzero(~self._is_round(tidy))):
            tidy[at] = self._round_neighbours(tidy[at], x[at], one[at])
        return tidy

    def _is_round(self, x: Floats) -> Bools:
        """(points,): no factor has more decimals than the finest is set in."""
        steps = x * self._grain[self._smooth].max(initial=1)
        return ~((np.abs(steps - np.rint(steps)) > 1e-6) & self._inner(x) & ~self.log).any(axis=1)

    def _round_neighbours(self, x: Floats, before: Floats, making_up: Bools) -> Floats:
        """For points that a repair left on an edge in long digits: a round setting beside each, if one is allowed."""
        count, factors = x.shape
        most_moved = np.argsort(-np.abs(x - before) * self._grain, axis=1)[:, :MOST_NUDGED]
        axes = np.eye(factors)[most_moved] * self._smooth / self._grain
        nudges = np.concatenate([np.zeros((count, 1, factors)), axes, -axes], axis=1)
        near = (x[:, None] + nudges).reshape(-1, factors)
        near = self._rounded(near, self._inner(near))
        made_up = self.repaired(near, np.repeat(making_up, nudges.shape[1], axis=0), rounds=1)
        near = self._rounded(made_up, made_up != near, FINER)
        allowed = (self._is_round(near) & ~self.breaches(near).any(axis=1)).reshape(count, -1)
        first = near.reshape(nudges.shape)[np.arange(count), allowed.argmax(axis=1)]
        return np.where(allowed.any(axis=1, keepdims=True), first, x)


def _nearest(levels: Floats, values: Floats) -> Ints:
    return np.searchsorted((levels[1:] + levels[:-1]) / 2, values)
