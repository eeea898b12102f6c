"""One setting of every input: as the user's study keeps it, and as the models take it."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.models.surrogate import Surrogate
from core.numbers import and_unit, rounded, rounded_alike
from core.prediction.columns import Values, inputs_of, matrix_for, predicted_columns
from core.prediction.failing import where_runs_fail
from core.tables.cells import number_text
from core.tables.dataset import Variable
from core.tables.mixtures import balanced
from core.tables.scales import digits_for

FINE_STEPS, LONGEST_LIST = 100, 200
SETTING_DIGITS = 7
"""A proposal is rounded before it is predicted, so showing it must not round it again."""
Point = dict[str, float]
"""By the input's header. A category is its index."""
Settings = dict[str, float | str]
"""The same with a category's label, which still means the same after the table has changed."""


@dataclass(frozen=True)
class Prediction:
    target: Variable
    value: float
    low: float
    high: float
    outside: bool

    def texts(self) -> tuple[str, str, str]:
        value, low, high = rounded_alike(self.value, self.low, self.high)
        return value, low, high

    @property
    def value_text(self) -> str:
        return and_unit(self.texts()[0], self.target.unit)

    @property
    def interval_text(self) -> str:
        return range_text(self.target, self.low, self.high)


def range_text(variable: Variable, low: float, high: float) -> str:
    return and_unit(" to ".join(rounded_alike(low, high)), variable.unit)


def point_of(surrogates: Sequence[Surrogate], settings: Mapping[str, float | str]) -> Point:
    """An input that has no setting, or one that no longer suits it, gets its typical value."""
    point = {
        each.header: _shortened(float(value), low, high)
        for model in reversed(surrogates)
        for each, value, low, high in zip(
            model.inputs, model.domain.typical, model.domain.low, model.domain.high, strict=True
        )
    }
    for each in inputs_of(surrogates):
        setting = settings.get(each.header)
        if setting in each.categories:
            point[each.header] = float(each.categories.index(setting))
        elif not each.categories and isinstance(setting, int | float):
            point[each.header] = float(setting)
    return point if point.keys() <= settings.keys() else rebalanced(surrogates, point, settings)


def rebalanced(surrogates: Sequence[Surrogate], point: Point, held: Collection[str]) -> Point:
    """With the inputs that are not `held` moved so that the runs' relations hold, such as a recipe's total."""
    values = keeping_relations(surrogates, {header: np.array([value]) for header, value in point.items()}, held)
    return {
        header: old if math.isclose(new := values[header][0], old) else rounded(new, 12)
        for header, old in point.items()
    }


def keeping_relations(surrogates: Sequence[Surrogate], values: Values, held: Collection[str]) -> Values:
    """The same for many points."""
    model = surrogates[0]
    if not model.relations:
        return values
    headers = [each.header for each in model.inputs]
    places = [place for place, header in enumerate(headers) if header in held]
    x = balanced(matrix_for(model, values), model.relations, places, model.domain.high - model.domain.low)
    return {**values, **dict(zip(headers, x.T, strict=True))}


def _shortened(value: float, low: float, high: float) -> float:
    """With four digits, if that hardly moves it."""
    short = rounded(value, 4)
    return short if low <= short <= high and abs(short - value) <= (high - low) / 1000 else value


def settings_of(inputs: Sequence[Variable], point: Point) -> Settings:
    values = ((each, float(point[each.header])) for each in inputs)
    return {each.header: each.categories[round(value)] if each.categories else value for each, value in values}


def setting_text(variable: Variable, value: float) -> str:
    return variable.categories[round(value)] if variable.categories else number_text(rounded(value, SETTING_DIGITS))


def settings_text(inputs: Sequence[Variable], point: Point, name: str) -> str:
    """The `name` of the settings, and then the settings themselves unless they would run on for lines."""
    listed = ", ".join(
        and_unit(f"{each.name} = {setting_text(each, point[each.header])}", each.unit) for each in inputs
    )
    return f"{name}: {listed}" if len(listed) <= LONGEST_LIST else name


def data_range(surrogates: Sequence[Surrogate], variable: Variable) -> tuple[float, float]:
    if variable.categories:
        return 0, len(variable.categories) - 1
    ends = [
        (surrogate.domain.low[place], surrogate.domain.high[place])
        for surrogate in surrogates
        for place, each in enumerate(surrogate.inputs)
        if each.header == variable.header
    ]
    return float(np.min(ends)), float(np.max(ends))


def pointed_at(variable: Variable, value: float, limits: tuple[float, float]) -> float:
    """The round setting nearest to where the mouse points, within the limits."""
    if variable.categories:
        return float(np.clip(round(value), 0, len(variable.categories) - 1))
    return float(np.clip(stepped(value, limits, FINE_STEPS, log=variable.log), *limits))


def stepped(value: float, limits: tuple[float, float], fewest_steps: int, steps: int = 0, log: bool = False) -> float:
    """Rounded to the largest power of ten that fits so many times between the limits, and moved by `steps` of it.

    On a logarithmic scale it is rounded to significant digits, and a step is one in the last of them.
    """
    if log and value > 0 and 0 < limits[0] < limits[1]:
        # Down from 1000 is 900, not 0.
        decade = math.floor(math.log10(value) + math.copysign(1e-9, steps))
        step = 10.0 ** (decade + 1 - float(digits_for(*limits, fewest_steps / 2)))
        return rounded((round(value / step) + steps) * step, 12)
    step = 10 ** np.floor(np.log10((limits[1] - limits[0] or 1) / fewest_steps))
    return rounded((round(value / step) + steps) * step, 12)


def predict_point(surrogate: Surrogate, point: Point) -> Prediction:
    x = matrix_for(surrogate, {header: np.array([value]) for header, value in point.items()})
    value, low, high = (float(each[0]) for each in surrogate.interval(x))
    return Prediction(surrogate.target, value, low, high, bool(surrogate.outside(x)[0]))


def predict_settings(surrogates: Sequence[Surrogate], rows: Sequence[Settings]) -> dict[str, list[Any]]:
    """Columns: the inputs, then those of `predicted_columns`."""
    inputs, points = inputs_of(surrogates), [point_of(surrogates, row) for row in rows]
    settings = [settings_of(inputs, point) for point in points]
    values = {each.header: np.array([point[each.header] for point in points]) for each in inputs}
    own = {each.header: [row[each.header] for row in settings] for each in inputs}
    return own | {name: column.tolist() for name, column in predicted_columns(surrogates, values).items()}


def why_outside(surrogates: Sequence[Surrogate], point: Point) -> str:
    """For a point that is outside the data."""
    if surrogates[0].fails(np.array([[point[each.header] for each in surrogates[0].inputs]]))[0]:
        return f"{where_runs_fail(surrogates)}, and a run at these settings may fail too."
    for each in inputs_of(surrogates):
        low, high = data_range(surrogates, each)
        if not low <= point[each.header] <= high:
            span = and_unit(f"{rounded(low, 4):g} to {rounded(high, 4):g}", each.unit)
            return f"Outside the data: the runs have {each.name} from {span}."
    return "Outside the data: no run combines settings like these."
