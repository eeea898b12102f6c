"""Goals and limits as costs for the searches."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.errors import InputError
from core.models.surrogate import Surrogate
from core.optimisation.evidence import Referee
from core.optimisation.problem.caution import Caution, typical_error
from core.optimisation.problem.space import Space
from core.optimisation.request import Goal, Request
from core.optimisation.runs import Runs
from core.optimisation.search.automatic import first_look

INFEASIBLE = 1e6
"""Added to the breach of a point that breaks a limit, so that it loses to every point that breaks none."""
EDGE_OF_DATA = 0.98
STRAYING = 20.0
"""The cost of a unit of remoteness beyond the edge, in standard deviations of the response."""
FINENESS, STEPS_IN_A_BAND = 300, 100
"""Settings are round numbers, unless a narrow tolerance needs more digits."""
MIDWAY = 0.2
"""The share of a band, around its middle, that counts as midway."""
MOST_KNOWN = 300


class Problem:
    """Its objectives are the responses to maximise or minimise. If there are none, the one objective is the miss."""

    def __init__(
        self, surrogates: Sequence[Surrogate], runs: Runs, request: Request, referees: Sequence[Referee] = ()
    ) -> None:
        self.surrogates, self.runs, self.request = tuple(surrogates), runs, request
        self.goals = tuple(_checked(request.goal(surrogate.target.header), surrogate) for surrogate in surrogates)
        self.centres = np.nanmean(runs.y, axis=0)
        self.spreads = np.where(np.nanstd(runs.y, axis=0) > 0, np.nanstd(runs.y, axis=0), 1)
        bands = np.ptp([goal.band for goal in self.goals], axis=1) / self.spreads
        self.space = Space(surrogates, request, max(FINENESS, STEPS_IN_A_BAND / max(bands.min(), 1e-6)))
        self.signs = np.array([goal.sign for goal in self.goals])
        self.traded = [index for index, goal in enumerate(self.goals) if goal.sign]
        self.matched = np.array([index for index, goal in enumerate(self.goals) if goal.aim == "match"], dtype=int)
        self.weights = np.array([goal.weight for goal in self.goals])
        self._values = np.array([self.goals[index].value for index in self.matched], dtype=float)
        self._tolerances = np.array([self.goals[index].tolerance for index in self.matched], dtype=float)
        floors = [-math.inf if goal.low is None else goal.low for goal in self.goals]
        self.limits = np.array([floors, [math.inf if goal.high is None else goal.high for goal in self.goals]])
        """(2, responses): each floor and each ceiling, infinite where there is none."""
        self.limited = np.isfinite(self.limits).any(axis=0)
        self.banded = [index for index, goal in enumerate(self.goals) if goal.has_band]
        self.shortfalls = np.zeros(len(self.goals))
        """How far a cautious search's interval may break each response's, in standard deviations of the runs."""
        self.referees = tuple(referees)
        by_response = {referee.surrogate.target.header: referee for referee in referees}
        self._cautions = [
            Caution(surrogate, sign, measured, by_response.get(surrogate.target.header), limited)
            for surrogate, sign, measured, limited in zip(surrogates, self.signs, runs.y.T, self.limited, strict=True)
        ]
        # Responses that were measured in the same runs share a domain.
        self._domains = list({surrogate.domain.x.tobytes(): surrogate.domain for surrogate in surrogates}.values())
        self.known = self._promising_runs()
        self.keep_inside = request.cautious and self._reaches_the_data()

    def costs(self, unit: Floats, alone: int | None = None) -> Floats:
        """(points, objectives), or (points, 1) for one objective `alone`, which spares predicting the others."""
        x, wanted = self.space.settings(unit), slice(None) if alone is None else slice(alone, alone + 1)
        predicted, low, high, counted_on = self._responses(x, self.traded[wanted])
        objectives = self.objectives(counted_on)[:, wanted]
        if self.keep_inside:
            objectives += STRAYING * np.maximum(self.remoteness(x) - EDGE_OF_DATA, 0)[:, None]
        breach = self._breach(x, predicted, low, high)[:, None]
        return np.where(breach > 0, INFEASIBLE + breach, objectives)

    def breach(self, unit: Floats) -> Floats:
        return self.breach_at(self.space.settings(unit))

    def breach_at(self, x: Floats) -> Floats:
        return self._breach(x, *self._responses(x)[:3])

    def objectives(self, values: Floats) -> Floats:
        """From (..., responses) to (..., objectives), in standard deviations of the runs or in tolerances squared."""
        if self.traded:
            return ((values - self.centres) * self.signs / self.spreads)[..., self.traded]
        return (self._misses(values) ** 2 * self.weights[self.matched]).mean(axis=-1, keepdims=True)

    def response_breach(self, values: Floats) -> Floats:
        """How far (..., responses) are beyond their limits and tolerances."""
        return self._beyond_limits(values, values).sum(axis=-1) + self._beyond_tolerances(values)

    def remoteness(self, x: Floats) -> Floats:
        return np.max([domain.remoteness(x) for domain in self._domains], axis=0)

    def margin_breach(self, unit: Floats, response: int) -> Floats:
        """How far the interval breaks one response's limits, as a cost. No other limit or tolerance counts."""
        x = self.space.settings(unit)
        predicted, low, high, _ = self._responses(x)
        # A lopsided interval is best centred with its prediction outside a narrow band.
        breach = self.setting_breach(x) + self._beyond_limits(predicted, predicted)[:, response]
        return np.where(breach > 0, INFEASIBLE + breach, self._beyond_limits(low, high)[:, response])

    def give_up_margin(self, response: int, safest: Floats, shortfall: float) -> None:
        """An interval that spans both limits is about as unsafe anywhere, so the prediction is only held midway."""
        predicted, low, high = (each[0, response] for each in self._responses(self.space.settings(safest[None]))[:3])
        floor, ceiling = self.limits[:, response]
        if low < floor and high > ceiling:
            middle, reach = (floor + ceiling) / 2, MIDWAY * (ceiling - floor) / 2
            self.limits[:, response] = min(middle - reach, predicted), max(middle + reach, predicted)
            shortfall = math.inf
        self.shortfalls[response] = shortfall
        self.known = np.vstack([self.known, safest])

    def setting_breach(self, x: Floats) -> Floats:
        """Of the factors' constraints, and by lying where runs fail. No gain in a response may buy either."""
        return 1e3 * (self.space.breaches(x).sum(axis=1) + self.failure_breach(x))

    def failure_breach(self, x: Floats) -> Floats:
        """How far settings lie in the region where runs fail, or beside a failed run."""
        failures = self.surrogates[0].failures
        return np.maximum(failures.depth(x), 0) if failures else np.zeros(len(x))

    def _breach(self, x: Floats, predicted: Floats, low: Floats, high: Floats) -> Floats:
        margins = np.maximum(self._beyond_limits(low, high) - self.shortfalls, 0).sum(axis=-1)
        return self.setting_breach(x) + self.response_breach(predicted) + margins

    def _beyond_limits(self, low: Floats, high: Floats) -> Floats:
        """(..., responses), in standard deviations of the runs."""
        # As a length, so that an interval too wide for its two limits is best placed midway.
        beyond = np.hypot(np.maximum(self.limits[0] - low, 0), np.maximum(high - self.limits[1], 0))
        return np.where(self.limited, beyond / self.spreads, 0)

    def _beyond_tolerances(self, values: Floats) -> Floats:
        return np.maximum(np.abs(self._misses(values)) - 1, 0).sum(axis=-1)

    def _responses(self, x: Floats, traded: Sequence[int] = ()) -> Floats:
        """The prediction, the two ends that must keep the limits, and the value to count on: (4, points, responses).

        They are 0 for a response that has no band and is not among `traded`.
        """
        responses = np.zeros((4, len(x), len(self.goals)))
        for index in {*self.banded, *traded}:
            if self.request.cautious and (self.signs[index] or self.limited[index]):
                responses[:, :, index] = self._cautions[index](x)
            else:
                responses[:, :, index] = self.surrogates[index].predict(x)
        return responses

    def _misses(self, values: Floats) -> Floats:
        return (values[..., self.matched] - self._values) / self._tolerances

    def _promising_runs(self) -> Floats:
        if len(self.runs.x) <= MOST_KNOWN or not self.request.has_aim:
            return self.space.unit(self.runs.x[:MOST_KNOWN])
        ranks = np.argsort(np.argsort(self.objectives(self.runs.y), axis=0), axis=0).min(axis=1)
        return self.space.unit(self.runs.x[np.argsort(ranks, kind="stable")[:MOST_KNOWN]])

    def _reaches_the_data(self) -> bool:
        """Bounds may put every setting outside the data. Keeping near it would then drown the goal."""
        points = np.vstack([self.known, first_look(100, self.space.dimensions, np.random.default_rng(0))])
        return bool((self.remoteness(self.space.settings(points)) <= EDGE_OF_DATA).any())


def _checked(goal: Goal, surrogate: Surrogate) -> Goal:
    name = surrogate.target.name
    if not all(math.isfinite(number or 0) for number in (goal.value, goal.tolerance, goal.low, goal.high, goal.weight)):
        raise InputError(f"The goal for '{name}' holds something that is not a finite number.")
    if goal.low is not None and goal.high is not None and goal.low > goal.high:
        raise InputError(f"'{name}' cannot be at least {goal.low:g} and at most {goal.high:g}. Change one of the two.")
    if goal.weight <= 0:
        raise InputError(f"The weight of '{name}' must be above 0.")
    if goal.aim != "match":
        return goal
    if goal.value is None:
        raise InputError(f"Enter the measured value that '{name}' should match.")
    if goal.tolerance is not None and goal.tolerance <= 0:
        raise InputError(f"The tolerance of '{name}' must be above 0. Without one, the model's own error is used.")
    return replace(goal, tolerance=goal.tolerance or typical_error(surrogate))
