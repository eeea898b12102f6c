"""Ranges around a setpoint, within which every combination of settings is safe."""

import math

import numpy as np

from core.arrays import Bools, Floats
from core.numbers import rounded
from core.optimisation.design_space.production import FAIR, Production
from core.optimisation.problem.costs import Problem
from core.optimisation.problem.region import Region
from core.optimisation.search.automatic import first_look
from core.tables.scales import off_scale, on_scale

MOST_CORNERS, INNER_PROBES, SUSPECTS, CLOSE_CALLS = 64, 40, 8, 2
LADDER = np.linspace(0, 1, 17)[1:] ** 2
"""The shares of the way to a bound at which one factor is tried alone."""
OPEN_REACH = 2.0
"""A factor that is safe right up to its bound could have gone further: say so many times as far."""
HALVINGS = 6
FIRST_PUSH, LEAST_PUSH = 0.15, 0.02
"""Of a side's distance from the setpoint, and of the factor's range."""
SHARED_BOX = 0.8
"""A box that just fits one category fits no other. It gives up this much to take in those that are nearly alike."""
STEPS_IN_A_RANGE = 10
DOWN_AND_UP = np.array([[-1.0], [1.0]])


class BoxSearch:
    """A box is (2, factors): the low ends, then the high ones. A `reach` is the same, in shares of each factor's range.

    Equalities, such as a mixture's total, cut through the box. Every other constraint holds in all of it.
    """

    def __init__(self, problem: Problem, production: Production, setpoint: Floats, safe: float) -> None:
        self._problem, self._production, self._setpoint, self._safe = problem, production, setpoint, safe
        self._space = space = problem.space
        self._numeric = np.array([index for index in space.free if not space.factors[index].categories], int)
        self._equalities = [each for each in space.constraints if each.equality]
        self._bounds = np.array([space.low, space.high])
        self._centre, ends = on_scale(setpoint, space.log), on_scale(self._bounds, space.log)
        self._length = np.where(space.span > 0, ends[1] - ends[0], 1)
        self._room = np.abs(ends - self._centre) / self._length * np.isin(np.arange(len(setpoint)), self._numeric)
        self._inside = problem.keep_inside and problem.remoteness(setpoint[None])[0] <= 1
        self._frozen = production.frozen_at(setpoint)
        self._pattern = self._probe_pattern()

    def largest(self) -> tuple[Floats, dict[str, tuple[str, ...]]]:
        """The box, and by header the categories with which it is safe."""
        reach = self._widest_reach()
        box = self._tidied(self._box(reach))
        if not (categories := self._categories(box)):
            return box, categories
        smaller = self._tidied(self._box(np.where(reach < self._room, SHARED_BOX * reach, reach)))
        more = self._categories(smaller)
        return (
            (smaller, more) if sum(map(len, more.values())) > sum(map(len, categories.values())) else (box, categories)
        )

    def _widest_reach(self) -> Floats:
        """All sides grow together, each by how far it could go alone. Then each is pushed as far as it still can."""
        direction = self._lone_reaches()
        low, high = 0.0, 1.0
        for halving in range(HALVINGS + 1):
            scale = (low + high) / 2 if halving else high
            low, high = (scale, high) if self._is_safe(self._box(scale * direction)) else (low, scale)
            if low == high:
                break
        reach = np.minimum(low * direction, self._room)
        pushes = np.maximum(FIRST_PUSH * reach, LEAST_PUSH) * (reach < self._room)
        while pushes.any():
            for side in zip(*np.nonzero(pushes), strict=True):
                further = reach.copy()
                further[side] = min(reach[side] + pushes[side], self._room[side])
                box = self._box(further)
                moved = (box == self._box(reach)).all() or self._is_safe(box)
                reach = further if moved else reach
                pushes[side] *= 2 * (moved and further[side] < self._room[side])
        # So far, a probe was passed over if it looked safe with the setpoint's own scatter.
        while reach.max() > LEAST_PUSH**2 and not self._all_safe(self._probes(self._box(reach))):
            reach = np.minimum(0.9 * reach, reach - LEAST_PUSH**2).clip(0)
        return reach

    def _categories(self, box: Floats) -> dict[str, tuple[str, ...]]:
        """They are safe in any combination. The setpoint's comes first."""
        probes, found = self._probes(box), {}
        for index, factor in enumerate(self._space.factors):
            if factor.categories:
                own = self._setpoint[index]
                codes, groups = [own], [probes]
                for code in self._space.levels[index][self._space.levels[index] != own]:
                    other = np.where(np.arange(len(self._setpoint)) == index, code, probes)
                    if self._all_safe(other):
                        codes, groups = [*codes, code], [*groups, other]
                probes = np.vstack(groups)
                if len(groups) > 1:
                    probes = probes[np.argsort(self._production.odds(probes).chance)[: 4 * MOST_CORNERS]]
                found[factor.header] = tuple(factor.cells(np.array(codes)))
        return found

    def _box(self, reach: Floats) -> Floats:
        """On the levels, for a factor that has them."""
        box = off_scale(self._centre + DOWN_AND_UP * reach * self._length, self._space.log)
        box = np.where(reach * self._room == 0, self._setpoint, np.where(reach >= self._room, self._bounds, box))
        for index, levels in self._space.levels.items():
            box[:, index] = levels[(levels >= box[0, index]) & (levels <= box[1, index])][[0, -1]]
        return box

    def _lone_reaches(self) -> Floats:
        reaches = np.zeros_like(self._room)
        for side, index in zip(*np.nonzero(self._room), strict=True):
            steps = LADDER * self._room[side, index]
            places = self._centre[index] + DOWN_AND_UP[side] * steps * self._length[index]
            x = np.tile(self._setpoint, (len(steps), 1))
            x[:, index] = np.clip(off_scale(places, self._space.log[index]), *self._bounds[:, index])
            x = self._on_equalities(x, self._bounds, np.arange(len(self._setpoint)) != index)
            unsafe = self._forbidden(x) | (self._frozen.odds(x).chance < self._safe)
            reaches[side, index] = np.append(0, steps)[unsafe.argmax()] if unsafe.any() else OPEN_REACH * steps[-1]
        return reaches

    def _is_safe(self, box: Floats) -> bool:
        return self._all_safe(self._probes(box), SUSPECTS)

    def _all_safe(self, x: Floats, suspects: int | None = None) -> bool:
        """Each look is closer and dearer than the last, and is at the settings that came off worst in that."""
        if self._forbidden(x).any():
            return False
        if suspects:
            x = x[np.argsort(self._frozen.odds(x).chance)[:suspects]]
        chances = self._production.odds(x).chance
        if not 0.5 < (1 - chances.min()) / (1 - self._safe) < 2:
            return bool(chances.min() >= self._safe)
        worst = np.argsort(chances)[:CLOSE_CALLS]
        return bool((self._production.odds(x[worst], FAIR).chance >= self._safe).all())

    def _forbidden(self, x: Floats) -> Bools:
        inequalities = [not each.equality for each in self._space.constraints]
        broken = self._space.breaches(x)[:, inequalities].any(axis=1) | (self._problem.failure_breach(x) > 0)
        return np.asarray(broken | (self._problem.remoteness(x) > 1) if self._inside else broken)

    def _probe_pattern(self) -> Floats:
        """(probes, factors), in shares of the box: corners, among them the likely worst, and points on and in it."""
        count, random = len(self._numeric), np.random.default_rng(0)
        if 2**count <= MOST_CORNERS:
            corners = np.arange(MOST_CORNERS)[:, None] >> np.arange(count) & 1
        else:
            corners = np.vstack([random.integers(2, size=(MOST_CORNERS, count)), *self._steepest_corners()])
        shares = np.vstack([corners, np.clip(1.5 * first_look(INNER_PROBES, count, random) - 0.25, 0, 1)])
        pattern = np.zeros((len(shares), len(self._setpoint)))
        pattern[:, self._numeric] = shares
        return pattern

    def _steepest_corners(self) -> tuple[Bools, Bools]:
        """Where each response and each constraint is highest, and where lowest, going by their slopes."""
        moved = np.eye(len(self._setpoint), dtype=bool)[self._numeric]
        down, up = (np.where(moved, end, self._setpoint) for end in self._box(np.full_like(self._room, 0.1)))
        rises = [each.predict(up) - each.predict(down) for each in self._production.surrogates]
        rises += [np.subtract(*(each.sides(up) - each.sides(down))) for each in self._space.constraints]
        return np.greater(rises, 0), np.less(rises, 0)

    def _probes(self, box: Floats) -> Floats:
        low, high = on_scale(box, self._space.log)
        x = np.clip(off_scale(low + self._pattern * (high - low), self._space.log), *box)
        if self._equalities:
            # At a corner of the cut, all but one of an equality's factors are at an end of their range.
            slack, lines = np.zeros(x.shape, bool), np.arange(len(x))
            turns = lines + lines // min(2 ** len(self._numeric), MOST_CORNERS)
            for number, places in enumerate(dict.fromkeys(tuple(each.places) for each in self._equalities)):
                slack[lines, np.take(places, turns + number, mode="wrap")] = True
            x = self._on_equalities(self._on_equalities(x, box, slack), box, np.ones_like(slack))
            x = x[~self._space.breaches(x)[:, [each.equality for each in self._space.constraints]].any(axis=1)]
        return np.unique(np.vstack([self._setpoint, x]), axis=0)

    def _on_equalities(self, x: Floats, box: Floats, movable: Bools) -> Floats:
        if not self._equalities:
            return x
        cut = Region(self._space.factors, low=box[0], high=box[1], levels={}, constraints=self._equalities, fineness=1)
        return cut.repaired(x, movable & (cut.span > 0))

    def _tidied(self, box: Floats) -> Floats:
        """No wider than the equalities let a factor go, and in round numbers: both only make it smaller."""
        probes = self._probes(box)
        box = np.array([probes.min(axis=0), probes.max(axis=0)])
        for index in self._numeric:
            (low, high), at = box[:, index], float(self._setpoint[index])
            if (levels := self._space.levels.get(index)) is not None:
                slack = 1e-9 * self._space.span[index]
                box[:, index] = levels[(levels >= low - slack) & (levels <= high + slack)][[0, -1]]
            elif high - low > 1e-9 * self._space.span[index]:
                widths = np.minimum(high - low, (low, high)) if self._space.log[index] else np.full(2, high - low)
                down, up = 10 ** np.floor(np.log10(widths / STEPS_IN_A_RANGE))
                ends = math.ceil(low / down - 1e-6) * down, math.floor(high / up + 1e-6) * up
                box[:, index] = min(rounded(ends[0], 12), at), max(rounded(ends[1], 12), at)
            else:
                box[:, index] = at
        return box
