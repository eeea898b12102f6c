"""The parameters that the tests share, what is known of them beforehand, and how they set each test's inputs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.calibration.question import Fidelity, Known, Question
from core.calibration.simulated import SimulatedTest
from core.errors import InputError
from core.optimisation.problem.constraints import Constraint, read_constraints, relations_as_constraints
from core.optimisation.problem.region import Region
from core.optimisation.problem.space import allowed_values, default_bound
from core.optimisation.request import Bound, Request, as_spelt
from core.tables.dataset import Variable
from core.tables.mixtures import find_relations
from core.wording import is_among, quoted

MOST_PARAMETERS = 20
FINENESS = 1e7


class Parameters:
    """Points are in the unit cube of `region`, and values are (points, parameters) in the user's units."""

    def __init__(self, tests: Sequence[SimulatedTest], question: Question, fidelity: Fidelity | None) -> None:
        self.fidelity = fidelity
        self.variables: list[Variable] = []
        self._places = {test.name: self._join(test, question) for test in tests}
        if not self.variables:
            raise InputError("There is nothing to calibrate: every input is a condition of the test.")
        runs = [self._values_in(test, output.x) for test in tests for output in test.outputs if len(output.x)]
        self.run_ranges = np.column_stack(
            [
                np.fmax.reduce([np.fmin.reduce(x) for x in runs]),
                np.fmin.reduce([np.fmax.reduce(x) for x in runs]),
            ]
        )
        planned = [self._renamed(bound) for test in tests for bound in test.planned_bounds]
        ends = zip(self.variables, np.sort(self.run_ranges).tolist(), strict=True)
        defaults = [default_bound(variable, low, high, planned) for variable, (low, high) in ends]
        request = Request(bounds=tuple(map(self._renamed, question.bounds)))
        everywhere = [np.vstack(runs)]
        self._low, self._high, self._levels, self._stepped = allowed_values(
            self.variables, defaults, request, everywhere
        )
        texts = dict.fromkeys([*(text for test in tests for text in test.planned_constraints), *question.constraints])
        self._constraints = [one for text in texts for one in read_constraints(text, self.variables)]
        numbers = np.where([bool(variable.categories) for variable in self.variables], np.nan, everywhere[0])
        self._constraints += relations_as_constraints(find_relations(numbers), self.variables)
        # Moving a point onto an inequality would heap the prior up along it, so those only refuse points.
        self.region = self._region(FINENESS, [one for one in self._constraints if one.equality])
        self._whole = self._region(FINENESS, self._constraints)
        if len(self.region.free) > MOST_PARAMETERS:
            raise InputError(f"At most {MOST_PARAMETERS} parameters can be calibrated at once. Fix the others.")
        self.known = [(self.place(each.parameter), each) for each in question.known if self._is_free(each)]

    def place(self, name: str) -> int | None:
        found = (at for at, each in enumerate(self.variables) if is_among(name, [each.header, each.name]))
        return next(found, None)

    def surprises(self, values: Floats) -> Floats:
        """(points, known parameters): how many errors each lies from its known value."""
        columns = [(values[:, place] - known.value) / known.error for place, known in self.known]
        return np.array(columns).reshape(len(columns), len(values)).T

    def breach(self, values: Floats) -> Floats:
        return self._whole.breaches(values).sum(axis=1) if self._constraints else np.zeros(len(values))

    def rounded(self, points: Floats, fineness: float) -> Floats:
        """Values with the fewest digits that give each range so many steps."""
        return self._region(fineness, self._constraints).settings(points)

    def settings(self, test: SimulatedTest, values: Floats, held: Mapping[int, float]) -> Floats:
        """(points, the test's inputs), with those that are no parameters `held` by their place."""
        x = np.empty((len(values), len(test.inputs)))
        for at, place in self._places[test.name].items():
            x[:, at] = _recoded(values[:, place], self.variables[place], test.inputs[at])
        x[:, list(held)] = list(held.values())
        return x

    def guessed_settings(
        self, test: SimulatedTest, values: Floats, runs: Floats, random: np.random.Generator
    ) -> Floats:
        """For a test that has no measurement. Inputs that it does not share are unknown, and drawn from its runs."""
        x = runs[random.integers(len(runs), size=len(values))]
        for at, variable in enumerate(test.inputs):
            place = self.place(variable.name)
            if place is not None and set(self.variables[place].categories) == set(variable.categories):
                x[:, at] = _recoded(values[:, place], self.variables[place], variable)
        if finest := self.finest(test):
            x[:, finest[0]] = finest[1]
        return x

    def finest(self, test: SimulatedTest) -> tuple[int, float] | None:
        """The place of the fidelity among the test's inputs, if it has one, and the level that answers are for."""
        for at, variable in enumerate(test.inputs):
            if self.fidelity and is_among(self.fidelity.column, [variable.header, variable.name]):
                return at, _level(variable, self.fidelity.finest)
        return None

    def held(self, test: SimulatedTest, conditions: Mapping[str, float | str]) -> dict[int, float]:
        """A measurement's conditions and the finest level, by the input's place."""
        stated = dict(conditions) | ({self.fidelity.column: self.fidelity.finest} if self.fidelity else {})
        held = {}
        for at, variable in enumerate(test.inputs):
            if at not in self._places[test.name]:
                found = [value for name, value in stated.items() if is_among(name, [variable.header, variable.name])]
                if not found:
                    raise InputError(f"Give '{variable.name}' for every measurement of '{test.name}', or for none.")
                held[at] = _level(variable, found[0])
        return held

    def _join(self, test: SimulatedTest, question: Question) -> dict[int, int]:
        """For each of the test's inputs that is a parameter, its place among them."""
        conditions = {name for each in question.measurements if each.test == test.name for name in each.conditions}
        names = [name for variable in test.inputs for name in (variable.header, variable.name)]
        if unknown := sorted(name for name in conditions if not is_among(name, names)):
            raise InputError(f"The runs of '{test.name}' have no input {quoted(unknown)}.")
        others, places = [*conditions, *([self.fidelity.column] if self.fidelity else [])], {}
        shared = list(self.variables)
        for at, variable in enumerate(test.inputs):
            if is_among(variable.header, others) or is_among(variable.name, others):
                continue
            place = next((i for i, each in enumerate(shared) if is_among(variable.name, [each.name])), None)
            if place is None:
                self.variables.append(variable)
            elif (first := shared[place]).unit != variable.unit and first.unit and variable.unit:
                raise InputError(f"'{first.name}' is in {first.unit} in one test and in {variable.unit} in another.")
            elif set(first.categories) != set(variable.categories):
                raise InputError(f"'{first.name}' must take the same categories in every test that shares it.")
            places[at] = len(self.variables) - 1 if place is None else place
        return places

    def _values_in(self, test: SimulatedTest, x: Floats) -> Floats:
        values = np.full((len(x), len(self.variables)), np.nan)
        for at, place in self._places[test.name].items():
            values[:, place] = _recoded(x[:, at], test.inputs[at], self.variables[place])
        return values

    def _renamed(self, bound: Bound) -> Bound:
        place = self.place(bound.factor)
        return bound if place is None else replace(bound, factor=self.variables[place].header)

    def _is_free(self, known: Known) -> bool:
        if (place := self.place(known.parameter)) is None or place not in self.region.free:
            return False
        if self.variables[place].categories or not (math.isfinite(known.value) and 0 < known.error < math.inf):
            raise InputError(f"What is known of '{known.parameter}' must be a number with an error above 0.")
        return True

    def _region(self, fineness: float, constraints: Sequence[Constraint]) -> Region:
        return Region(
            self.variables,
            low=self._low,
            high=self._high,
            levels=self._levels,
            constraints=constraints,
            fineness=fineness,
            stepped=self._stepped,
        )


def _recoded(values: Floats, source: Variable, target: Variable) -> Floats:
    if source.categories == target.categories:
        return values
    return np.array([float(target.categories.index(name)) for name in source.categories])[values.astype(int)]


def _level(variable: Variable, value: float | str) -> float:
    if not variable.categories:
        if isinstance(value, str) or not math.isfinite(value):
            raise InputError(f"'{variable.name}' must be a number, not '{value}'.")
        return float(value)
    [name] = as_spelt(variable, [value if isinstance(value, str) else f"{value:g}"])
    if name not in variable.categories:
        raise InputError(f"No run has '{name}' as '{variable.name}'. Use {quoted(variable.categories)}.")
    return float(variable.categories.index(name))
