"""All that a choice of runs goes by: where runs may be made, what is wanted, and what the runs so far say."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.errors import InputError
from core.experiments.next_runs.belief import Belief, fit_belief
from core.experiments.next_runs.history import History
from core.models.domain_fitting import fit_domain
from core.models.forms import Formula
from core.models.intervals import Intervals
from core.models.predictor import Decoder, Encoder, Predictor
from core.models.success import Failures
from core.models.success_fitting import fit_failures
from core.models.surrogate import Surrogate
from core.optimisation.problem.costs import STEPS_IN_A_BAND, Problem
from core.optimisation.problem.infeasible import why_infeasible
from core.optimisation.problem.space import Space
from core.optimisation.request import Goal, Request
from core.optimisation.runs import Runs
from core.optimisation.search.automatic import first_look

FEWEST_RESULTS = 4
"""With fewer, a posterior is little but its prior, and runs are better spread evenly."""
MOST_HELD = 1000
"""A posterior's time grows with the cube of its runs, so a larger table is represented by this many."""
ROUGH_RUNS = 200
FINENESS = 1000
LEAST_COMPLETE = 0.8
"""While this share of the runs has every setting, the others are left out. Below it, their gaps are filled."""
LOOKS = (1, 20)
"""Where constraints leave little room, a second and wider look is taken."""


class Situation:
    def __init__(self, history: History, request: Request, failures: Failures | None = None) -> None:
        """`failures` are worked out from the history unless they are given."""
        self.history, self.random = history, np.random.default_rng([request.seed, len(history.x)])
        self._ground = _bare_model(history, request, failures or _failures(history))
        models = [replace(self._ground, target=response) for response in history.responses]
        stand_ins = np.where(np.isnan(history.y).all(axis=0), 0, history.y)
        self._problem = Problem(models, Runs(history.rows, history.x, stand_ins), replace(request, cautious=False))
        self._asked = [request.goal(response.header) for response in history.responses]
        bands = np.ptp([goal.band for goal in self._asked], axis=1) / self._problem.spreads
        self.space = Space(models, request, max(FINENESS, STEPS_IN_A_BAND / max(bands.min(), 1e-6)))
        domain = self._ground.domain
        self._ends = np.array([np.minimum(self.space.low, domain.low), np.maximum(self.space.high, domain.high)])
        self.x = np.where(np.isnan(history.x), domain.typical, history.x)
        self.points = self.features(self.x)
        self._beliefs: dict[int, Belief] = {}
        self._held: dict[int, Ints] = {}

    def features(self, x: Floats) -> Floats:
        """(points, features): each number as a share of its range, on its own scale, and a mark for each category."""
        columns = []
        for factor, values, ends in zip(self.space.factors, x.T, self._ends.T, strict=True):
            if factor.categories:
                columns.append((values[:, None] == np.arange(len(factor.categories))) / math.sqrt(2))
            else:
                scale = np.log if factor.log and ends[0] > 0 else np.asarray
                columns.append((scale(np.maximum(values, ends[0])) - scale(ends[0])) / (np.ptp(scale(ends)) or 1))
        return np.column_stack(columns)

    def allows(self, x: Floats) -> Bools:
        """The settings keep the constraints, and lie neither where runs fail nor beside a failed run."""
        return self._breach(x) == 0

    def chance(self, x: Floats) -> Floats:
        """That a run succeeds."""
        return self._ground.chance(x)

    def anywhere(self, count: int) -> Floats:
        """About so many distinct settings that are allowed, all over the space."""
        for times in LOOKS:
            unit = first_look(times * count, self.space.dimensions, self.random)
            breach = self._breach(x := self.space.settings(unit))
            if (breach == 0).sum() >= count / 4:
                break
        if breach.min() > 0:
            raise InputError(why_infeasible(self._problem, unit[breach.argmin()]))
        return self.random.permutation(np.unique(x[breach == 0], axis=0))[:count]

    def is_told(self, response: int) -> bool:
        """There are results enough for a posterior."""
        values = self.history.y[:, response]
        values = values[~np.isnan(values)]
        return len(values) >= FEWEST_RESULTS and bool(np.ptp(values))

    @cached_property
    def involved(self) -> list[int]:
        """The responses that have a goal or a limit."""
        return [index for index, goal in enumerate(self._asked) if goal.matters]

    @cached_property
    def goals(self) -> dict[int, Goal]:
        """By response, for those that are involved and told. Every match has its tolerance."""
        goals = {index: self._asked[index] for index in self.involved if self.is_told(index)}
        for index, goal in goals.items():
            if goal.aim == "match" and goal.tolerance is None:
                belief = self.belief(index)
                goals[index] = replace(goal, tolerance=max(belief.typical_error(), 1e-3 * belief.warp.span))
        return goals

    @property
    def has_aim(self) -> bool:
        """A response with a goal has results enough to go by."""
        return any(goal.aim != "watch" for goal in self.goals.values())

    @cached_property
    def eligible(self) -> Bools:
        """The runs that count as the best so far: a run outside the bounds or constraints is none to beat."""
        return self.history.measured & self.space.holds(self.x)

    def belief(self, response: int) -> Belief:
        if response not in self._beliefs:
            self._beliefs[response] = self._fitted(response, self.held(response))
        return self._beliefs[response]

    def held(self, response: int) -> Ints:
        """The lines of the history that this response's posterior is made from."""
        if response not in self._held:
            y = self.history.y[:, response]
            known = ~np.isnan(y)
            whole = known & self.history.complete
            enough = whole.sum() >= LEAST_COMPLETE * known.sum() and np.ptp(y[whole])
            self._held[response] = self._thinned(response, np.flatnonzero(whole if enough else known))
        return self._held[response]

    def _fitted(self, response: int, lines: Ints) -> Belief:
        return fit_belief(self.points[lines], self.history.levelled[lines, response], len(self.space.factors))

    def _thinned(self, response: int, lines: Ints) -> Ints:
        """Half for their promise, and half at random. A rough fit tells promise, since lucky results would bias it."""
        if len(lines) <= MOST_HELD:
            return lines
        y, goal = self.history.y[:, response], self._asked[response]
        extremes = lines[[y[lines].argmin(), y[lines].argmax()]]
        lines = np.random.default_rng(0).permutation(lines)
        promising = lines[:0]
        if goal.aim != "watch":
            rough = self._fitted(response, np.union1d(extremes, lines[:ROUGH_RUNS]))
            parts = np.array_split(lines, len(lines) // MOST_HELD)
            expected = np.concatenate([rough.expected(self.points[part]) for part in parts])
            cost = goal.sign * expected if goal.sign else np.abs(expected - (goal.value or 0))
            promising = lines[np.lexsort([cost, ~self.eligible[lines]])[: MOST_HELD // 2]]
        return np.array(list(dict.fromkeys([*extremes, *promising, *lines[:MOST_HELD]]))[:MOST_HELD])

    def _breach(self, x: Floats) -> Floats:
        return self.space.breaches(x).sum(axis=1) + self._problem.failure_breach(x)


def _category_counts(history: History) -> Ints:
    return np.array([len(factor.categories) for factor in history.factors])


def _failures(history: History) -> Failures | None:
    if not (history.failed.any() and history.measured.any()):
        return None
    ended = history.failed | history.measured
    logged = tuple(place for place, factor in enumerate(history.factors) if factor.log)
    return fit_failures(history.x[ended], history.failed[ended], history.rows[ended], _category_counts(history), logged)


def _bare_model(history: History, request: Request, failures: Failures | None) -> Surrogate:
    """It predicts nothing, but tells the optimiser's `Space` where the runs lie and where they fail."""
    started = history.measured.sum() >= FEWEST_RESULTS
    x = history.x[history.measured] if started else history.x
    factors = []
    for factor in history.factors:
        low = request.bound(factor.header).low
        # Runs that gather at the low end of a range look logarithmic, but a range from 0 is not.
        linear = low is not None and low <= 0 and factor.header not in history.stated_scales
        factors.append(replace(factor, log=False) if linear else factor)
    zeros = np.zeros(len(factors))
    encoder = Encoder((), np.arange(len(factors)), np.full(len(factors), -1), zeros, zeros, zeros, zeros + 1)
    predictor = Predictor(encoder, Formula("0 * x0"), Decoder(0.0, 1.0, False, (-math.inf, math.inf)))
    domain = fit_domain(x if len(x) > 1 else np.vstack([x, x]), _category_counts(history))
    return Surrogate("", tuple(factors), history.responses[0], predictor, Intervals(1.0, 1.0), domain, failures)
