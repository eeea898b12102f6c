"""How each target changes along each input, with the other inputs held at a point."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats
from core.models.surrogate import Surrogate
from core.prediction.columns import inputs_of, matrix_for
from core.prediction.point import Point, Prediction, data_range, keeping_relations
from core.tables.dataset import Variable
from core.tables.scales import spread
from core.wording import joined

# Many inputs get coarser curves, so that a drag stays fluent.
POINTS_IN_ALL, FEWEST_POINTS, MOST_POINTS = 220, 11, 41
ROWS_FOR_REACH = 200
Limits = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Curve:
    input: Variable
    x: Floats
    predicted: Floats
    low: Floats
    high: Floats
    outside: Bools
    fails: Bools
    """Outside the data because runs fail there."""


@dataclass(frozen=True, eq=False)
class TargetProfile:
    prediction: Prediction
    curves: tuple[Curve, ...]


@dataclass(frozen=True, eq=False)
class Profile:
    point: Point
    targets: tuple[TargetProfile, ...]

    @property
    def outside(self) -> bool:
        return any(target.prediction.outside for target in self.targets)

    @property
    def by_strength(self) -> list[int]:
        """The inputs' places, starting with the one that moves the targets most."""
        swings = np.array([[np.ptp(curve.predicted) for curve in target.curves] for target in self.targets])
        shares = swings / np.maximum(swings.max(axis=1, keepdims=True), np.finfo(float).tiny)
        return np.argsort(-shares.sum(axis=0), kind="stable").tolist()

    def strongest(self, count: int) -> "Profile":
        return self.only(self.by_strength[:count])

    def only(self, places: Sequence[int]) -> "Profile":
        kept = (TargetProfile(each.prediction, tuple(each.curves[place] for place in places)) for each in self.targets)
        return Profile(self.point, tuple(kept))


def sweep_limits(surrogates: Sequence[Surrogate], point: Point) -> dict[str, Limits]:
    """Each input's range in the data, stretched to take in the point."""
    ranges = {each.header: data_range(surrogates, each) for each in inputs_of(surrogates)}
    return {header: (min(low, point[header]), max(high, point[header])) for header, (low, high) in ranges.items()}


def profile(surrogates: Sequence[Surrogate], point: Point, limits: Mapping[str, Limits] | None = None) -> Profile:
    """A model that does not have an input is level along it. The other parts of a mixture make room."""
    inputs, limits = inputs_of(surrogates), limits or sweep_limits(surrogates, point)
    count = int(np.clip(POINTS_IN_ALL / len(inputs), FEWEST_POINTS, MOST_POINTS))
    sweeps = [
        np.arange(len(each.categories), dtype=float)
        if each.categories
        else np.union1d(spread(*limits[each.header], count, each.log), [point[each.header]])
        for each in inputs
    ]
    # One call a model: the first row is the point itself, and each input's sweep follows.
    starts = np.cumsum([1, *map(len, sweeps)])
    parts = [slice(start, start + len(sweep)) for start, sweep in zip(starts, sweeps, strict=False)]
    values = {each.header: np.full(starts[-1], float(point[each.header])) for each in inputs}
    related = {surrogates[0].inputs[place].header for each in surrogates[0].relations for place in each.places}
    for each, part, sweep in zip(inputs, parts, sweeps, strict=True):
        values[each.header][part] = sweep
        if each.header in related:
            moved = keeping_relations(surrogates, {header: values[header][part] for header in values}, [each.header])
            for header in related:
                values[header][part] = moved[header]

    targets = []
    for surrogate in surrogates:
        x = matrix_for(surrogate, values)
        (predicted, low, high), outside, fails = surrogate.interval(x), surrogate.outside(x), surrogate.fails(x)
        curves = tuple(
            Curve(each, sweep, predicted[part], low[part], high[part], outside=outside[part], fails=fails[part])
            for each, part, sweep in zip(inputs, parts, sweeps, strict=True)
        )
        here = Prediction(surrogate.target, float(predicted[0]), float(low[0]), float(high[0]), bool(outside[0]))
        targets.append(TargetProfile(here, curves))
    return Profile(dict(point), tuple(targets))


def how_inputs_move(surrogates: Sequence[Surrogate]) -> str:
    names = [each.name for each in surrogates[0].inputs]
    if kept := joined(relation.text(names) for relation in surrogates[0].relations):
        return f"Each curve moves one input, and the others only so as to keep {kept}."
    return "Each curve moves one input and holds the others."


def reach(surrogate: Surrogate) -> Limits:
    """About the lowest and highest prediction within the data: a scale that need not move while an input is dragged."""
    runs = surrogate.domain.x
    predicted = surrogate.predict(runs[:: max(1, len(runs) // ROWS_FOR_REACH)])
    return float(predicted.min()), float(predicted.max())
