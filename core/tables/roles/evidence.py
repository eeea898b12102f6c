"""Weighing what speaks for each column's having been set, and what for its having been measured.

A weight is a log odds: above 0 for an input, and below 0 for a result.
"""

from collections.abc import Collection, Sequence
from enum import Enum
from itertools import takewhile

from core.levels import MOST_LEVELS
from core.tables import names
from core.tables.roles.dependence import CLOSELY, CLOSER, acts_on, chance, explained, is_function
from core.tables.roles.marks import FLAT, LATIN, Sample, change_together, find_recipe

SPARE_ROWS = 16
"""With so many rows beyond two for each input, a result would show that it follows them."""
FEWEST_SPARE_ROWS = 6
"""With more than these, a strong effect on the result still shows."""
FAINTLY = 3
"""A second measurement of a result follows the inputs at least a little: by what chance explains, over this."""
ORTHOGONAL = 1e-6
"""A smaller product of two columns' ranks is rounding."""
NEAREST_INPUTS, NEAREST_COLUMNS = 10, 3
"""A column is compared singly with only so many before it: inputs that it may go with, and results that it may echo."""


class Sign(Enum):
    PLANNED = 7.0, "Its values were planned."
    COPIED = 4.0, "It repeats with the lot or recipe."
    ACTS = 4.0, "It is free of the other inputs, and acts on the result."
    SETTING = 2.5, "Its name suggests a setting."
    STEPPED = 2.5, "It has a few levels, or fills its range evenly."
    RECIPE = 2.0, "It seems to be part of a recipe."
    WORDS = 2.0, "It holds words, as results seldom do."
    FREE = 1.0, "It does not follow the inputs."
    RELATED = -1.6, "It partly follows the inputs."
    REMEASURED = -2.0, "It is no part of the lots or the recipe."
    RESULT = -2.8, "Its name suggests a result."
    FOLLOWS = -2.8, "It follows the inputs, as a result does."
    ECHOES = -3.5, "It gives a result by itself, as a second measurement of it would."
    SAMPLED = -5.0, "It repeats with the result, as laboratory results do in a log."
    STATISTIC = -5.0, "It is a scatter, a minimum or a maximum of something measured."
    UNPLANNED = -5.5, "It is no factor of the design, so it is a response."

    def __init__(self, weight: float, reason: str) -> None:
        self.weight, self.reason = weight, reason


def weigh(
    order: Sequence[Sample], factors: Sequence[Sample], results: Collection[Sample], lots: Sequence[Sample]
) -> dict[Sample, list[Sign]]:
    """In `order` the inputs come first. `results` are those that are known, if any."""
    result = next((column for column in order if column in results), order[-1])
    copied = [] if factors[1:] or result in lots else lots
    recipe = [] if factors[1:] or copied else find_recipe(order[:-1])
    marked = {Sign.RECIPE: recipe, Sign.COPIED: copied, Sign.PLANNED: factors}
    signs = {column: [sign] for sign, columns in marked.items() for column in columns}
    inputs, tangle = list(signs), 0.0
    for neighbours in (order[order.index(result) :: -1], order[order.index(result) :]):
        signs |= {column: [Sign.SAMPLED] for column in takewhile(lots.__contains__, neighbours) if column not in inputs}
    # Runs that were deleted or drawn at random leave some factors less even than others.
    whole = bool(factors) and all(c.stepped or c.unevenness < LATIN / c.count**0.5 for c in factors)
    statistics, scattered = names.find_statistics([column.column.name for column in order])
    for column in [column for column in order if column not in signs and column not in results]:
        share, before = explained(column, inputs), order[: order.index(column)]
        found = _dependence(column, inputs, factors, result, share, tangle)
        found[Sign.ECHOES] |= any(
            other not in inputs and is_function(column, other) for other in before[-NEAREST_COLUMNS:]
        )
        found[Sign.ACTS] &= found[Sign.FREE] or {*before} <= {*inputs}
        found[Sign.STATISTIC] = column.column.name in statistics
        found[Sign.RESULT] = column.sound == "result" or column.column.name in scattered
        measured = column is result or found[Sign.FOLLOWS] or found[Sign.ECHOES] or found[Sign.STATISTIC]
        flat = column.unevenness < FLAT and share < chance(column) and not (whole or column.drifts or column is result)
        # Among lots, a coarse column that follows them is a rounded result.
        levels = column.stepped and not (copied and share > chance(column))
        found[Sign.STEPPED] = (levels or (flat and column.count > SPARE_ROWS)) and not (measured or found[Sign.RESULT])
        found[Sign.SETTING] = column.sound == "setting" and not measured
        found[Sign.WORDS] = column.category and not (column.sound or measured)
        found[Sign.REMEASURED] = bool(copied or recipe) and (column.stepped or not found[Sign.FREE])
        excused = flat or (levels and column.levels <= MOST_LEVELS and not found[Sign.FOLLOWS])
        excused |= (found[Sign.FREE] or found[Sign.SETTING]) and not found[Sign.FOLLOWS]
        # Results wait for their runs together, so an emptier column is rather an additive that most runs lack.
        full = 2 * column.count >= result.count
        found[Sign.UNPLANNED] = len(factors) > 1 and full and (column.counts or not excused)
        signs[column] = [sign for sign, shown in found.items() if shown]
        if sum(sign.weight for sign in signs[column]) >= Sign.RELATED.weight:
            inputs, tangle = [*inputs, column], max(tangle, share)
    return signs


def without_exact_responses(planned: Sequence[Sample]) -> list[Sample]:
    """A simulation has no noise, so its results repeat as regularly as its factors do, but on more levels."""
    stepped = [column for column in planned if column.stepped]
    # A pure interaction has as few levels as a column of an orthogonal array, so only its name can tell.
    coarser = {c: [other for other in stepped if other.levels < c.levels + (c.sound == "result")] for c in stepped}
    return [c for c in planned if c.category or len(coarser.get(c, ())) < 2 or explained(c, coarser[c]) < CLOSELY]


def find_factors(order: Sequence[Sample], planned: Sequence[Sample], mixtures: list[list[Sample]]) -> list[Sample]:
    """Of the columns with the mark of a design, not the results that have it by chance, nor a product's fractions."""
    factors = list[Sample]()
    for column in (column for column in order if column in planned):
        between = order[order.index(factors[-1]) : order.index(column)] if factors else ()
        apart = any(not other.stepped and other not in planned for other in between)
        if column.stepped:
            # A column of an orthogonal array can be the product of two others, but is correlated with none.
            sure = all(abs(column.ranks @ other.ranks) < ORTHOGONAL for other in factors)
            sure = sure or column.category or (not apart and any(other.stepped for other in factors))
        else:
            usual = [max(c.unevenness / CLOSER, CLOSER * LATIN / c.count**0.5) for c in factors if not c.stepped]
            sure = not apart and column.unevenness < max(usual, default=0)
            sure = sure and explained(column, factors[-1:]) < CLOSELY
        lone = apart and not column.stepped and column is order[-1]
        if sure or (not lone and explained(column, factors) <= chance(column)):
            factors += [c for c in between[1:] if c.stepped and not apart and c not in planned] + [column]
    for parts in mixtures:
        others = [c for at, c in enumerate(order) if c not in parts and (c in factors or at < order.index(parts[0]))]
        if {*parts} & {*factors} or all(explained(part, others) <= chance(part) for part in parts):
            factors += [part for part in parts if part not in factors]
    if change_together(factors):
        return []
    return factors if factors[1:] else [column for column in factors if column.category or not column.stepped]


def _dependence(
    column: Sample, inputs: Sequence[Sample], factors: Sequence[Sample], result: Sample, share: float, tangle: float
) -> dict[Sign, bool]:
    """The inputs explain `share` of the column, and at most `tangle` of each other."""
    found, numeric = dict.fromkeys(Sign, False), sum(not other.category for other in inputs)
    spare = column.count >= SPARE_ROWS + 2 * len(inputs) and column is not result
    alone = explained(result, [column])
    jointly = explained(result, [*inputs, column]) if alone > CLOSELY or share <= chance(column) else 0
    helps = 1 - jointly < CLOSER * (1 - alone)
    if spare and numeric > 1 and alone > CLOSELY and not helps and share > chance(column) / FAINTLY:
        found[Sign.ECHOES] = True
    elif share > chance(column):
        levelled = numeric > 1 and not column.stepped and all(c.stepped and not c.drifts for c in inputs)
        designed = len(factors) > 1 or any(not factor.category for factor in factors)
        found[Sign.FOLLOWS] = levelled or (designed and explained(column, factors) > chance(column))
        if not found[Sign.FOLLOWS] and numeric > 1 and 1 - share < CLOSER**0.5 * (1 - tangle) and not result.stepped:
            # Inputs often go with one other input. A result follows several.
            left = (1 - share) / (1 - max(explained(column, [other]) for other in inputs[-NEAREST_INPUTS:]) + 1e-9)
            apart = len(inputs) > 2 and tangle < chance(column)
            found[Sign.FOLLOWS] = left < CLOSER and (apart or 1 - share < CLOSER**2 * (1 - tangle))
            found[Sign.RELATED] = not found[Sign.FOLLOWS] and (apart or left < CLOSER**0.5)
    elif spare and not column.drifts:
        found[Sign.FREE] = share < chance(column) / 2 and column.sound != "result" and (helps or alone < CLOSELY)
        found[Sign.ACTS] = helps and acts_on(result, column, inputs)
    elif column is not result and column.count > 2 * len(inputs) + FEWEST_SPARE_ROWS and share < chance(column) / 2:
        found[Sign.ACTS] = 1 - jointly < CLOSER**2 * (1 - max(explained(result, inputs), alone))
    return found
