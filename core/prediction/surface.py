"""A target over two inputs, with the others held at a point."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats
from core.models.surrogate import Surrogate
from core.prediction.columns import matrix_for
from core.prediction.point import Point, Settings, pointed_at, settings_of, settings_text
from core.prediction.profile import Limits, profile, sweep_limits
from core.tables.dataset import Variable

POINTS_A_SIDE = 71
CELL_EDGE = 0.499


@dataclass(frozen=True, eq=False)
class Surface:
    target: Variable
    across: Variable
    up: Variable
    point: Point
    x: Floats
    y: Floats
    predicted: Floats
    """(y, x)"""
    remoteness: Floats

    @property
    def outside(self) -> Bools:
        return self.remoteness > 1

    def settings_at(self, x: float, y: float) -> Settings:
        """Of the two inputs, rounded as a click deserves."""
        places = ((self.across, x, self.x), (self.up, y, self.y))
        point = {each.header: pointed_at(each, value, (sweep[0], sweep[-1])) for each, value, sweep in places}
        return settings_of((self.across, self.up), point)


def map_model(surrogates: Sequence[Surrogate], target: str) -> Surrogate:
    return next((each for each in surrogates if each.target.header == target), surrogates[0])


def map_inputs(surrogate: Surrogate, point: Point, wanted: Sequence[str] = ()) -> tuple[Variable, ...]:
    """The wanted inputs that the model has, made up to two with those that move the target most."""
    by_header = {each.header: each for each in surrogate.inputs}
    chosen = [by_header[header] for header in dict.fromkeys(wanted) if header in by_header]
    if len(chosen) < 2:
        curves = profile([surrogate], point).strongest(2).targets[0].curves
        chosen += [curve.input for curve in curves if curve.input not in chosen]
    return tuple(chosen[:2])


def surface(surrogate: Surrogate, point: Point, across: Variable, up: Variable) -> Surface:
    limits = sweep_limits([surrogate], point)
    x, y = _places(across, limits[across.header]), _places(up, limits[up.header])
    values = {header: np.full(len(x) * len(y), value) for header, value in point.items()}
    for each, grid in zip((across, up), np.meshgrid(x, y), strict=True):
        values[each.header] = grid.ravel().round() if each.categories else grid.ravel()
    rows, shape = matrix_for(surrogate, values), (len(y), len(x))
    predicted, remoteness = surrogate.predict(rows).reshape(shape), surrogate.domain.remoteness(rows).reshape(shape)
    return Surface(surrogate.target, across, up, point, x, y, predicted, remoteness)


def held_text(surrogate: Surrogate, mapped: Surface, settings_name: str) -> str:
    held = [each for each in surrogate.inputs if each not in (mapped.across, mapped.up)]
    return f"Other inputs are held at {settings_text(held, mapped.point, settings_name)}." if held else ""


def _places(variable: Variable, limits: Limits) -> Floats:
    """A category is a strip, with the same prediction at both of its edges."""
    if variable.categories:
        return np.add.outer(np.arange(len(variable.categories)), [-CELL_EDGE, CELL_EDGE]).ravel()
    return np.linspace(*limits, POINTS_A_SIDE)
