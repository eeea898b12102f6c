"""A target over two inputs, or three parts of a mixture, with the others held at a point."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats
from core.models.success import Failures
from core.models.surrogate import Surrogate
from core.numbers import rounded
from core.prediction.columns import matrix_for
from core.prediction.point import (
    FINE_STEPS,
    Point,
    Settings,
    keeping_relations,
    pointed_at,
    settings_of,
    settings_text,
    stepped,
)
from core.prediction.profile import Limits, profile, sweep_limits
from core.prediction.ternary import HEIGHT, Triangle
from core.tables.dataset import Variable
from core.tables.scales import spread
from core.wording import joined

POINTS_A_SIDE = 71
CELL_EDGE = 0.499


@dataclass(frozen=True, eq=False)
class Surface:
    target: Variable
    inputs: tuple[Variable, ...]
    """All of the model's."""
    across: Variable
    up: Variable
    triangle: Triangle | None
    """For three parts of a mixture. `across` and `up` then have the right and the top corner."""
    point: Point
    x: Floats
    y: Floats
    """The grid's lines or, in a triangle, each of its points."""
    settings: Floats
    """(y, x, inputs)"""
    predicted: Floats
    """(y, x), NaN where the parts of a mixture cannot add up."""
    remoteness: Floats
    failure_depth: Floats
    failures: Failures | None

    @property
    def mapped(self) -> tuple[Variable, ...]:
        return self.triangle.parts if self.triangle else (self.across, self.up)

    @property
    def columns(self) -> list[int]:
        """The places of the mapped inputs among all."""
        return [self.inputs.index(each) for each in self.mapped]

    @property
    def outside(self) -> Bools:
        return (self.remoteness > 1) | (self.failure_depth > 0) | np.isnan(self.predicted)

    @property
    def here(self) -> Floats:
        """The `place` of the point."""
        return self.place(np.array([[self.point[each.header] for each in self.inputs]]))

    def place(self, settings: Floats) -> Floats:
        """x and y, (2, rows), of `settings` (rows, inputs)."""
        return self.triangle.place(settings[:, self.columns]) if self.triangle else settings[:, self.columns].T

    def settings_at(self, x: float, y: float) -> Settings:
        """Of the mapped inputs, rounded as a click deserves. Empty beside a triangle."""
        if not (triangle := self.triangle):
            places = ((self.across, x, self.x), (self.up, y, self.y))
            point = {each.header: pointed_at(each, value, (sweep[0], sweep[-1])) for each, value, sweep in places}
            return settings_of(self.mapped, point)
        if not triangle.holds(x, y):
            return {}
        exact = triangle.amounts(x, y)
        amounts = np.maximum([stepped(each, (0, triangle.size), FINE_STEPS) for each in exact], triangle.lows)
        amounts[(exact - triangle.lows).argmax()] += exact.sum() - amounts.sum()
        return {part.header: rounded(each, 10) for part, each in zip(triangle.parts, amounts, strict=True)}


def map_model(surrogates: Sequence[Surrogate], target: str) -> Surrogate:
    return next((each for each in surrogates if each.target.header == target), surrogates[0])


def map_inputs(surrogate: Surrogate, point: Point, wanted: Sequence[str] = ()) -> tuple[Variable, ...]:
    """The wanted inputs that the model has, made up with those that move the target most.

    They are two or, where both are parts of one mixture, three. A mixture's parts come first unless others are wanted.
    """
    by_header = {each.header: each for each in surrogate.inputs}
    chosen = [by_header[header] for header in dict.fromkeys(wanted) if header in by_header]
    curves = profile([surrogate], point).strongest(len(by_header)).targets[0].curves
    ranked = [curve.input for curve in curves]
    if not chosen and (blends := mixtures_of(surrogate)):
        chosen = sorted(sorted(blends[0], key=ranked.index)[:3], key=blends[0].index)
    others = [each for each in ranked if each not in chosen]
    if len(chosen) < 2:
        chosen += others
        # Two inputs that follow from each other would make a line of the map.
        chosen[1:] = sorted(chosen[1:], key=_following(surrogate, chosen[:1], most_members=2).__contains__)
    parts = next((parts for parts in mixtures_of(surrogate) if set(chosen[:2]) <= set(parts)), ())
    third = [each for each in (*chosen[2:], *others) if each in parts and each not in chosen[:2]]
    return (*chosen[:2], *third[:1])


def mixtures_of(surrogate: Surrogate) -> list[tuple[Variable, ...]]:
    """The parts of each mixture that has enough for a triangle."""
    blends = (each for each in surrogate.relations if each.is_mixture and len(each.places) > 2)
    return [tuple(surrogate.inputs[place] for place in blend.places) for blend in blends]


def surface(
    surrogate: Surrogate,
    point: Point,
    across: Variable,
    up: Variable,
    third: Variable | None = None,
    *,
    limits: Mapping[str, Limits] | None = None,
    points_a_side: int = POINTS_A_SIDE,
) -> Surface:
    """With a `third` part of their mixture, the map is a triangle. `limits` are the data's, unless they are given."""
    limits = limits or sweep_limits([surrogate], point)
    triangle = _triangle((across, up, third), point, limits) if third else None
    x: Floats
    y: Floats
    if triangle:
        right, top = np.meshgrid(*[np.linspace(0, 1, points_a_side)] * 2)
        x, y = right + top / 2, top * HEIGHT
        grids, within = np.moveaxis(triangle.amounts(x, y), -1, 0), right + top < 1 + 1e-9
    else:
        x, y = (_places(each, limits[each.header], points_a_side) for each in (across, up))
        grids, within = np.array(np.meshgrid(x, y)), np.ones((len(y), len(x)), bool)
    values = {header: np.full(within.size, value) for header, value in point.items()}
    mapped = triangle.parts if triangle else (across, up)
    for each, grid in zip(mapped, grids, strict=True):
        values[each.header] = grid.ravel().round() if each.categories else grid.ravel()
    rows = matrix_for(surrogate, keeping_relations([surrogate], values, [each.header for each in mapped]))
    parts = [place for relation in surrogate.relations if relation.is_mixture for place in relation.places]
    possible = within.ravel() & (rows[:, parts] > -1e-9).all(axis=1)
    fields = surrogate.predict(rows), surrogate.domain.remoteness(rows), surrogate.failure_depth(rows)
    predicted, remoteness, depth = np.where(possible, fields, np.nan).reshape(3, *within.shape)
    return Surface(
        target=surrogate.target,
        inputs=surrogate.inputs,
        across=across,
        up=up,
        triangle=triangle,
        point=point,
        x=x,
        y=y,
        settings=rows.reshape(*within.shape, -1),
        predicted=predicted,
        remoteness=remoteness,
        failure_depth=depth,
        failures=surrogate.failures,
    )


def _triangle(parts: tuple[Variable, ...], point: Point, limits: Mapping[str, Limits]) -> Triangle | None:
    """Above each part's least amount, as in pseudo-components. None if the other parts leave these no room."""
    total, lows = sum(point[part.header] for part in parts), tuple(limits[part.header][0] for part in parts)
    return Triangle(parts, lows, total - sum(lows)) if total - sum(lows) > 1e-6 * total else None


def held_text(surrogate: Surrogate, mapped: Surface, settings_name: str) -> str:
    others = [each for each in surrogate.inputs if each not in mapped.mapped]
    following = set() if mapped.triangle else _following(surrogate, mapped.mapped)
    held, names = [each for each in others if each not in following], [each.name for each in surrogate.inputs]
    sentences = [f"Other inputs are held at {settings_text(held, mapped.point, settings_name)}."] if held else []
    if moving := joined(each.name for each in others if each in following):
        sentences.append(f"{joined(each.text(names) for each in surrogate.relations)} is kept by moving {moving}.")
    return " ".join(sentences)


def _following(surrogate: Surrogate, moved: Sequence[Variable], most_members: float = math.inf) -> set[Variable]:
    """The members of the relations that these inputs are in."""
    groups = [{surrogate.inputs[place] for place in relation.places} for relation in surrogate.relations]
    return {each for group in groups if group.intersection(moved) and len(group) <= most_members for each in group}


def _places(variable: Variable, limits: Limits, count: int) -> Floats:
    """A category is a strip, with the same prediction at both of its edges."""
    if variable.categories:
        return np.add.outer(np.arange(len(variable.categories)), [-CELL_EDGE, CELL_EDGE]).ravel()
    return spread(*limits, count, variable.log)
