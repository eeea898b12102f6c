"""The settings that a request allows, as a map from the unit cube that the searches work in."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.arrays import Bools, Floats
from core.errors import InputError
from core.levels import is_counted
from core.models.surrogate import Surrogate
from core.numbers import rounded
from core.optimisation.problem.constraints import read_constraints, relations_as_constraints
from core.optimisation.problem.region import SLACK, Region
from core.optimisation.request import Bound, Request
from core.tables.dataset import Variable
from core.wording import quoted

MOST_STEPS = 100_000
TYPED_DIGITS = 4


def data_ranges(surrogates: Sequence[Surrogate]) -> Floats:
    """(factors, 2): the range over which every model has data."""
    low = np.max([surrogate.domain.low for surrogate in surrogates], axis=0)
    high = np.min([surrogate.domain.high for surrogate in surrogates], axis=0)
    return np.sort(np.column_stack([low, high]), axis=1)


def default_bounds(surrogates: Sequence[Surrogate], request: Request) -> list[Bound]:
    """For each factor: as planned if the runs kept to the plan's range, and otherwise the data's range."""
    ranges = zip(surrogates[0].inputs, data_ranges(surrogates).tolist(), strict=True)
    return [default_bound(factor, low, high, request.planned_bounds) for factor, (low, high) in ranges]


def default_bound(factor: Variable, low: float, high: float, planned: Sequence[Bound]) -> Bound:
    """`low` and `high` are the data's."""
    plan = next((bound for bound in planned if bound.factor == factor.header), None)
    kept = plan and plan.low is not None and plan.high is not None and plan.low <= low <= high <= plan.high
    return plan if plan and kept else Bound(factor.header, low, high)


def allowed_values(
    factors: Sequence[Variable], defaults: Sequence[Bound], request: Request, runs: Sequence[Floats]
) -> tuple[Floats, Floats, dict[int, Floats], list[int]]:
    """The `low`, `high`, `levels` and `stepped` of a `Region`. `runs` has each response's (runs, factors)."""
    low, high = np.array([(bound.low, bound.high) for bound in defaults], float).T
    levels: dict[int, Floats] = {}
    stepped = []
    for index, (factor, default) in enumerate(zip(factors, defaults, strict=True)):
        bound = request.bound(factor.header)
        seen = [x[:, index] for x in runs]
        fixed = bound.low is not None and bound.low == bound.high
        if factor.categories:
            levels[index] = _categories(factor, bound, seen)
        elif bound.values or (default.values and bound.step is None and not fixed):
            levels[index] = _listed(factor, replace(bound, values=bound.values or default.values))
        else:
            ends = low[index], high[index] = _ends(factor, bound, low[index], high[index])
            counted = not factor.unit and is_counted(np.concatenate(seen)) and not np.mod(ends, 1).any()
            step = 1.0 if bound.step is None and counted else bound.step
            if step is not None and low[index] < high[index]:
                levels[index] = _steps(factor, bound, step, *ends)
                stepped.append(index)
        if factor.log:
            factor.check_logarithm(levels.get(index, low[[index]]))
    return low, high, levels, stepped


class Space(Region):
    def __init__(self, surrogates: Sequence[Surrogate], request: Request, fineness: float) -> None:
        factors, runs = surrogates[0].inputs, [surrogate.domain.x for surrogate in surrogates]
        low, high, levels, stepped = allowed_values(factors, default_bounds(surrogates, request), request, runs)
        self._ends = np.array([low, high])
        for index, values in levels.items():
            self._ends[:, index] = values[[0, -1]]
        for index, factor in enumerate(factors):
            if index not in levels and low[index] < high[index]:
                low[index], high[index] = _in_round_numbers(low[index], high[index], factor.log, fineness)
        typed = [one for text in request.all_constraints for one in read_constraints(text, factors)]
        self._typed = len(typed)
        constraints = typed + relations_as_constraints(surrogates[0].relations, factors)
        super().__init__(
            factors, low=low, high=high, levels=levels, constraints=constraints, fineness=fineness, stepped=stepped
        )

    def holds(self, x: Floats) -> Bools:
        """Whether settings keep the bounds, the categories and the user's constraints. Steps do not count."""
        inside = (x >= self._ends[0]) & (x <= self._ends[1])
        for index, levels in self.levels.items():
            if self.factors[index].categories:
                inside[:, index] = np.isin(x[:, index], levels)
        return np.asarray(inside.all(axis=1) & ~self.breaches(x)[:, : self._typed].any(axis=1))


def _in_round_numbers(low: float, high: float, log: bool, fineness: float) -> list[float]:
    """An end such as 42.7047 is where a run fell. A search that stops there would propose all its digits."""
    ends = []
    for end, inwards in ((low, math.ceil), (high, math.floor)):
        step = 10 ** math.floor(math.log10((end * math.log(high / low) if log and low > 0 else high - low) / fineness))
        ends.append(end if rounded(end, TYPED_DIGITS) == end else rounded(inwards(round(end / step, 6)) * step, 12))
    return np.clip(ends, low, high).tolist()


def _ends(factor: Variable, bound: Bound, data_low: float, data_high: float) -> tuple[float, float]:
    low, high = data_low if bound.low is None else bound.low, data_high if bound.high is None else bound.high
    if not (math.isfinite(low) and math.isfinite(high)):
        raise InputError(f"The bounds of '{factor.name}' must be finite numbers.")
    if factor.log and low <= 0 < high:
        # A logarithmic scale never reaches 0, so that is no bound at all.
        low = min(data_low, high)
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
