"""The settings that a request allows, as a map from the unit cube that the searches work in."""

import math
from collections.abc import Sequence

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.errors import InputError
from core.levels import is_counted
from core.models.surrogate import Surrogate
from core.optimisation.problem.constraints import read_constraints, relations_as_constraints
from core.optimisation.request import Bound, Request
from core.tables.dataset import Variable
from core.tables.scales import digits_for, off_scale, on_scale, to_digits
from core.wording import quoted

MOST_STEPS = 100_000
SLACK = 1e-9
REPAIR_ROUNDS = 25


def data_ranges(surrogates: Sequence[Surrogate]) -> Floats:
    """(factors, 2): the range over which every model has data."""
    low = np.max([surrogate.domain.low for surrogate in surrogates], axis=0)
    high = np.min([surrogate.domain.high for surrogate in surrogates], axis=0)
    return np.sort(np.column_stack([low, high]), axis=1)


class Space:
    """The cube has a dimension for each factor that is free to move."""

    def __init__(self, surrogates: Sequence[Surrogate], request: Request, fineness: float) -> None:
        """A factor without steps gets the fewest decimals that divide its span into `fineness` parts."""
        self.factors = surrogates[0].inputs
        self.low, self.high = data_ranges(surrogates).T.copy()
        self.levels: dict[int, Floats] = {}
        for index, factor in enumerate(self.factors):
            bound = request.bound(factor.header)
            seen = [surrogate.domain.x[:, index] for surrogate in surrogates]
            if factor.categories:
                self.levels[index] = _categories(factor, bound, seen)
            elif bound.values:
                self.levels[index] = _listed(factor, bound)
            else:
                self.low[index], self.high[index] = _ends(factor, bound, self.low[index], self.high[index])
                ends = self.low[index], self.high[index]
                counted = not factor.unit and is_counted(np.concatenate(seen)) and not np.mod(ends, 1).any()
                step = 1.0 if bound.step is None and counted else bound.step
                if step is not None and self.low[index] < self.high[index]:
                    self.levels[index] = _steps(factor, bound, step, *ends)
        for index, levels in self.levels.items():
            self.low[index], self.high[index] = levels[0], levels[-1]
        self.span = self.high - self.low
        self.log = np.array([factor.log for factor in self.factors]) & (self.low > 0) & (self.span > 0)
        self._start, self._length = on_scale(self.low, self.log), np.ptp(on_scale([self.low, self.high], self.log), 0)
        self._digits = digits_for(self.low[self.log], self.high[self.log], fineness)
        self.free = np.flatnonzero(self.span > 0)
        self.constraints = [one for text in request.constraints for one in read_constraints(text, self.factors)]
        self._typed = len(self.constraints)
        self.constraints += relations_as_constraints(surrogates[0].relations, self.factors)
        weights = np.array([one.weights for one in self.constraints]).reshape(-1, len(self.factors))
        size = np.linalg.norm(weights * self.span, axis=1)
        size[size == 0] = 1
        self._weights = weights / size[:, None]
        self._limits = np.array([one.limit for one in self.constraints]) / size
        self._equalities = np.array([one.equality for one in self.constraints], dtype=bool)
        self._smooth = np.array([index not in self.levels for index in range(len(self.factors))]) & (self.span > 0)
        self._grain = 10.0 ** np.ceil(np.log10(fineness / np.where(self._smooth, self.span, 1)))

    @property
    def dimensions(self) -> int:
        """One even if every factor is fixed, so that searches need no special case."""
        return max(len(self.free), 1)

    def settings(self, unit: Floats) -> Floats:
        """(points, factors): always within the bounds and on the steps, and within the constraints if that is near."""
        shares = np.zeros((len(unit), len(self.factors)))
        shares[:, self.free] = unit[:, : len(self.free)]
        x = np.where(shares < 1, off_scale(self._start + shares * self._length, self.log), self.high)
        x = np.where(shares == 0, self.low, x)
        for index, levels in self.levels.items():
            x[:, index] = levels[np.minimum(shares[:, index] * len(levels), len(levels) - 1).astype(int)]
        if self.constraints:
            x = self._repaired(x, self.span > 0)
            for index, levels in self.levels.items():
                x[:, index] = levels[_nearest(levels, x[:, index])]
        inner = self._smooth & (x > self.low) & (x < self.high)
        x = self._rounded(x, inner, 1)
        if not self.constraints:
            return x
        # Rounding has moved the points off their constraints again, and a repair leaves 2.9999999999997 for 3.
        # One factor makes up for the rest where it can, so that a recipe stays in round numbers.
        room = (
            np.minimum(x - self.low, self.high - x) * self._smooth * np.abs(self._weights[self._equalities]).sum(axis=0)
        )
        alone = self._repaired(x, (np.arange(x.shape[1]) == room.argmax(axis=1)[:, None]) & (room > 0), rounds=1)
        repaired = self._repaired(np.where(self.breaches(alone).sum(axis=1, keepdims=True) > 0, x, alone), self._smooth)
        return self._rounded(repaired, repaired != x, 1e8)

    def unit(self, x: Floats) -> Floats:
        """The nearest points of the cube."""
        shares = on_scale(np.where(np.isnan(x), self.low, x), self.log) - self._start
        shares /= np.where(self.span > 0, self._length, 1)
        for index, levels in self.levels.items():
            shares[:, index] = (_nearest(levels, x[:, index]) + 0.5) / len(levels)
        return np.clip(shares[:, self.free if len(self.free) else [0]], 0, 1)

    def breaches(self, x: Floats) -> Floats:
        """(points, constraints): how far each constraint is broken, in spans of its factors."""
        gaps = x @ self._weights.T - self._limits
        gaps = np.where(self._equalities, np.abs(gaps), gaps)
        return np.where(gaps > SLACK, gaps, 0)

    def holds(self, x: Floats) -> Bools:
        """Whether settings keep the bounds, the categories and the user's constraints. Steps do not count."""
        inside = (x >= self.low) & (x <= self.high)
        for index, levels in self.levels.items():
            if self.factors[index].categories:
                inside[:, index] = np.isin(x[:, index], levels)
        return inside.all(axis=1) & ~self.breaches(x)[:, : self._typed].any(axis=1)

    def _rounded(self, x: Floats, where: Bools, finer: float) -> Floats:
        near = np.round(x * (self._grain * finer)) / (self._grain * finer)
        near[:, self.log] = to_digits(x[:, self.log], self._digits + np.log10(finer))
        return np.clip(np.where(where, near, x), self.low, self.high)

    def _repaired(self, x: Floats, movable: Bools, rounds: int = REPAIR_ROUNDS) -> Floats:
        """Moves points the shortest way onto the constraints that they break. A factor that meets its bound stays."""
        x, moving = x.copy(), np.broadcast_to(movable, x.shape).copy()
        active = np.tile(self._equalities, (len(x), 1))
        for _ in range(rounds):
            broken = self.breaches(x) > 0
            active |= broken
            if not len(at := np.flatnonzero(broken.any(axis=1) & moving.any(axis=1))):
                break
            rows = self._weights * self.span * active[at, :, None] * moving[at, None, :]
            gaps = (x[at] @ self._weights.T - self._limits) * active[at]
            shares = np.linalg.solve(rows @ rows.mT + 1e-14 * np.eye(len(self._limits)), gaps[:, :, None])
            moved = x[at] - (shares * rows).sum(axis=1) * self.span
            x[at] = np.clip(moved, self.low, self.high)
            moving[at] &= moved == x[at]
        return x


def _nearest(levels: Floats, values: Floats) -> Ints:
    return np.searchsorted((levels[1:] + levels[:-1]) / 2, values)


def _ends(factor: Variable, bound: Bound, data_low: float, data_high: float) -> tuple[float, float]:
    low, high = data_low if bound.low is None else bound.low, data_high if bound.high is None else bound.high
    if not (math.isfinite(low) and math.isfinite(high)):
        raise InputError(f"The bounds of '{factor.name}' must be finite numbers.")
    if low > high:
        raise InputError(
            f"No value of '{factor.name}' is at least {low:g} and at most {high:g}. Change one of the two: "
            f"the data runs from {data_low:g} to {data_high:g}, and an end that is not given is the data's."
        )
    return low, high


def _steps(factor: Variable, bound: Bound, step: float, low: float, high: float) -> Floats:
    if not 0 < step < math.inf or (high - low) / step > MOST_STEPS:
        raise InputError(f"The step of '{factor.name}' must be at least {(high - low) / MOST_STEPS:g}, or left empty.")
    origin = bound.low or 0.0
    counts = np.arange(math.ceil((low - origin) / step - SLACK), math.floor((high - origin) / step + SLACK) + 1)
    if not len(counts):
        raise InputError(
            f"No multiple of {step:g} lies between {low:g} and {high:g} for '{factor.name}'. Change the step."
        )
    return np.clip(np.round(origin + counts * step, 9 - math.floor(math.log10(step))), low, high)


def _listed(factor: Variable, bound: Bound) -> Floats:
    low, high = -math.inf if bound.low is None else bound.low, math.inf if bound.high is None else bound.high
    if not (values := [value for value in bound.values if low <= value <= high and math.isfinite(value)]):
        raise InputError(f"None of the values listed for '{factor.name}' is within its bounds. Change either.")
    return np.unique(values)


def _categories(factor: Variable, bound: Bound, seen: Sequence[Floats]) -> Floats:
    known = [name for index, name in enumerate(factor.categories) if all(index in column for column in seen)]
    if unknown := [name for name in bound.categories if name not in known]:
        raise InputError(f"The models have no runs with {quoted(unknown)} as '{factor.name}'. Use {quoted(known, 12)}.")
    if not known:
        raise InputError(f"No category of '{factor.name}' has runs for every response. Measure them all for one.")
    return np.unique([float(factor.categories.index(name)) for name in bound.categories or known])
