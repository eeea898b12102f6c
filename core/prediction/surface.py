"""A target over two inputs, with the others held at a point."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats
from core.models.success import Failures
from core.models.surrogate import Surrogate
from core.prediction.columns import matrix_for
from core.prediction.point import Point, Settings, keeping_relations, pointed_at, settings_of, settings_text
from core.prediction.profile import Limits, profile, sweep_limits
from core.tables.dataset import Variable
from core.tables.scales import spread
from core.wording import joined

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
    """(y, x), NaN where the parts of a mixture cannot add up."""
    remoteness: Floats
    failure_depth: Floats
    failures: Failures | None

    @property
    def outside(self) -> Bools:
        return (self.remoteness > 1) | (self.failure_depth > 0) | np.isnan(self.predicted)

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
        curves = profile([surrogate], point).strongest(len(by_header)).targets[0].curves
        chosen += [curve.input for curve in curves if curve.input not in chosen]
        # Two inputs that follow from each other would make a line of the map.
        chosen[1:] = sorted(chosen[1:], key=_following(surrogate, chosen[:1], most_members=2).__contains__)
    return tuple(chosen[:2])


def surface(surrogate: Surrogate, point: Point, across: Variable, up: Variable) -> Surface:
    limits = sweep_limits([surrogate], point)
    x, y = _places(across, limits[across.header]), _places(up, limits[up.header])
    values = {header: np.full(len(x) * len(y), value) for header, value in point.items()}
    for each, grid in zip((across, up), np.meshgrid(x, y), strict=True):
        values[each.header] = grid.ravel().round() if each.categories else grid.ravel()
    rows = matrix_for(surrogate, keeping_relations([surrogate], values, (across.header, up.header)))
    parts = [place for relation in surrogate.relations if relation.is_mixture for place in relation.places]
    possible = (rows[:, parts] > -1e-9).all(axis=1)
    fields = surrogate.predict(rows), surrogate.domain.remoteness(rows), surrogate.failure_depth(rows)
    predicted, remoteness, depth = np.where(possible, fields, np.nan).reshape(3, len(y), len(x))
    return Surface(
        target=surrogate.target,
        across=across,
        up=up,
        point=point,
        x=x,
        y=y,
        predicted=predicted,
        remoteness=remoteness,
        failure_depth=depth,
        failures=surrogate.failures,
    )


def held_text(surrogate: Surrogate, mapped: Surface, settings_name: str) -> str:
    others = [each for each in surrogate.inputs if each not in (mapped.across, mapped.up)]
    following = _following(surrogate, (mapped.across, mapped.up))
    held, names = [each for each in others if each not in following], [each.name for each in surrogate.inputs]
    sentences = [f"Other inputs are held at {settings_text(held, mapped.point, settings_name)}."] if held else []
    if moving := joined(each.name for each in others if each in following):
        sentences.append(f"{joined(each.text(names) for each in surrogate.relations)} is kept by moving {moving}.")
    return " ".join(sentences)


def _following(surrogate: Surrogate, moved: Sequence[Variable], most_members: float = math.inf) -> set[Variable]:
    """The members of the relations that these inputs are in."""
    groups = [{surrogate.inputs[place] for place in relation.places} for relation in surrogate.relations]
    return {each for group in groups if group.intersection(moved) and len(group) <= most_members for each in group}


def _places(variable: Variable, limits: Limits) -> Floats:
    """A category is a strip, with the same prediction at both of its edges."""
    if variable.categories:
        return np.add.outer(np.arange(len(variable.categories)), [-CELL_EDGE, CELL_EDGE]).ravel()
    return spread(*limits, POINTS_A_SIDE, variable.log)
