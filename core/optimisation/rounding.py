"""Proposals in round numbers: a setting keeps only the digits that a run could tell apart."""

import itertools
from collections.abc import Callable

import numpy as np

from core.arrays import Bools, Floats
from core.optimisation.problem.caution import typical_error
from core.optimisation.problem.costs import Problem
from core.optimisation.problem.region import Region
from core.tables.scales import digits_for, to_digits

Measure = Callable[[Floats], Floats]
"""From settings (points, factors) to what rounding may change by 1 at most (points, any). NaN forbids a setting."""
UNNOTICED = 0.1
"""The share of a run's standard deviation, or of a tolerance, by which rounding may move a prediction."""
STEPS_IN_A_RANGE = (1500, 150, 15)
"""Each is tried in turn. The last keeps a setting within a fifteenth of its range of where the search ended."""
MOST_LINKED = 6
"""So many factors of one constraint are tried up and down in every combination. Further ones go to the nearest."""
PLAIN_DIGITS = 3
"""An end of a range with so few digits is a level that was run, or a limit that was typed, and stays as it is."""


def round_proposals(problem: Problem, points: Floats) -> Floats:
    """Points of the unit cube (points, dimensions), moved so little that they keep the request and their promise."""
    involved = [(model, goal) for model, goal in zip(problem.surrogates, problem.goals, strict=True) if goal.matters]
    sizes = [UNNOTICED * min(typical_error(model), goal.tolerance or np.inf) for model, goal in involved]

    def measure(x: Floats) -> Floats:
        predicted = [model.predict(x) / size for (model, _), size in zip(involved, sizes, strict=True)]
        return np.where(
            problem.breach_at(x)[:, None] > 0, np.nan, np.column_stack([*predicted, is_outside(problem, x)])
        )

    return roundest(problem.space, points, measure)


def is_outside(problem: Problem, x: Floats) -> Floats:
    """A `Measure`'s column, which keeps rounding from crossing the edge of the data."""
    return 2.0 * (problem.remoteness(x) > 1)


def roundest(space: Region, points: Floats, measure: Measure) -> Floats:
    """Factors that constraints link are rounded together, which keeps a recipe's total, and then one by one."""
    points, x = points.copy(), space.settings(points)
    start, smooth = measure(x), set(space.free.tolist()) - space.levels.keys()
    linked = [tuple(place for place in each.places if place in smooth) for each in space.constraints]
    groups = [list(group) for group in dict.fromkeys([*linked, *((place,) for place in sorted(smooth))]) if group]
    for steps, group in itertools.product(STEPS_IN_A_RANGE, groups):
        tried = _round_neighbours(space, x, group, steps)
        lines, tried = np.repeat(np.arange(len(x)), tried.shape[1]), tried.reshape(-1, x.shape[1])
        possible = (tried != x[lines]).any(axis=1) & ((tried >= space.low) & (tried <= space.high)).all(axis=1)
        possible &= ~space.breaches(tried).any(axis=1)
        if not possible.any():
            continue
        lines, tried = lines[possible], tried[possible]
        good = (np.abs(measure(tried) - start[lines]) <= 1).all(axis=1) & _is_reached(space, tried)
        moved, first = np.unique(lines[good], return_index=True)
        x[moved], points[moved] = tried[good][first], space.unit(tried[good][first])
    return points


def _is_reached(space: Region, x: Floats) -> Bools:
    return np.asarray((space.settings(space.unit(x)) == x).all(axis=1))


def _round_neighbours(space: Region, x: Floats, group: list[int], steps: int) -> Floats:
    """(points, neighbours, factors): with the group's factors rounded up or down, the nearest first."""
    values, low, high, log = x[:, group], space.low[group], space.high[group], space.log[group]
    grains = 10.0 ** np.floor(np.log10((high - low) / steps))
    grains *= np.where(5 * grains <= (high - low) / steps, 5, 1)
    # Parts on different grains would seldom make their total.
    grain = grains.min(initial=np.inf, where=~log) if not log.all() else 1.0
    down, up = (_tidy(way(np.round(values / grain, 6)) * grain) for way in (np.floor, np.ceil))
    digits = digits_for(low[log], high[log], steps)
    down[:, log], up[:, log] = (
        to_digits(values[:, log] * (1 + nudge), digits, way) for way, nudge in ((np.floor, 1e-12), (np.ceil, -1e-12))
    )
    stays = ((values == low) | (values == high)) & (_tidy(values, PLAIN_DIGITS) == values)
    nearest, other = np.where(stays, values, np.where(values - down <= up - values, [down, up], [up, down]))
    # Those that are nearly midway are the ones to go the other way.
    ranks = np.argsort(np.argsort(np.where(nearest == other, np.inf, np.abs(other - values)), axis=1), axis=1)
    choices = np.array(sorted(range(2 ** min(len(group), MOST_LINKED)), key=int.bit_count))
    flipped = choices[:, None] >> np.minimum(ranks, MOST_LINKED)[:, None] & 1
    neighbours = np.repeat(x[:, None], len(choices), axis=1)
    neighbours[:, :, group] = np.where(flipped, other[:, None], nearest[:, None])
    return neighbours


def _tidy(values: Floats, digits: int = 12) -> Floats:
    """0.3, where 3 * 0.1 is not."""
    return np.sign(values) * to_digits(np.where(values == 0, 1, np.abs(values)), digits)
