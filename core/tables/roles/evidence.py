"""Weighing what speaks for each column's having been set, and what for its having been measured.

A weight is a log odds: above 0 for an input, and below 0 for a result.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from enum import Enum
from itertools import takewhile

from core.levels import MOST_LEVELS
from core.tables import names
from core.tables.roles.dependence import CLOSELY, CLOSER, acts_on, chance, explained, is_function
from core.tables.roles.marks import FLAT, LATIN, Sample, change_together, find_recipe

SPARE_ROWS = 16
"""With so many rows beyond two for each input, a result would show that it follows them."""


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
    quantities = Counter(names.quantity_of(column.column.name) for column in order)
    scattered = {names.quantity_of(c.column.name) for c in order if names.names_scatter(c.column.name)}
    signs = (
        {c: [Sign.RECIPE] for c in recipe} | {c: [Sign.COPIED] for c in copied} | {c: [Sign.PLANNED] for c in factors}
    )
    inputs, tangle = list(signs), 0.0
    for neighbours in (order[order.index(result) :: -1], order[order.index(result) :]):
        signs |= {column: [Sign.SAMPLED] for column in takewhile(lots.__contains__, neighbours) if column not in inputs}
    # Runs that were deleted or drawn at random leave some factors less even than others.
    latin = all(factor.stepped or factor.unevenness < LATIN / factor.count**0.5 for factor in factors)
    for column in [column for column in order if column not in signs and column not in results]:
        name, share = column.column.name, explained(column, inputs)
        found = signs[column] = [*_dependence(column, inputs, factors, result, share, tangle)]
        flat = column.unevenness < FLAT and share < chance(column) and not (factors and latin) and not column.drifts
        if names.names_scatter(name) or (names.names_statistic(name) and quantities[names.quantity_of(name)] > 1):
            found.append(Sign.STATISTIC)
        if any(c not in inputs and is_function(column, c) for c in order[: order.index(column)][-3:]):
            found.append(Sign.ECHOES)
        # Among lots, a coarse column that follows them is a rounded result.
        rounded = copied and column.stepped and share > chance(column)
        if column is not result and not rounded and not {Sign.FOLLOWS, Sign.ECHOES, Sign.STATISTIC} & {*found}:
            found += [Sign.STEPPED] * (
                (column.stepped or (flat and column.count > SPARE_ROWS)) and column.sound != "result"
            )
            found += [Sign.SETTING] * (column.sound == "setting") + [Sign.WORDS] * (
                column.category and not column.sound
            )
        # Results wait for their runs together, so an emptier column is rather an additive that most runs lack.
        excused = (
            (column.stepped and not column.counts and column.levels <= MOST_LEVELS)
            or (flat and column is not result)
            or 2 * column.count < result.count
        )
        if (
            factors[1:]
            and not excused
            and (column.counts or Sign.FOLLOWS in found or not {Sign.FREE, Sign.SETTING} & {*found})
        ):
            found.append(Sign.UNPLANNED)
        found += [Sign.RESULT] * (column.sound == "result" or names.quantity_of(name) in scattered) + [
            Sign.REMEASURED
        ] * bool((copied or recipe) and Sign.FREE not in found)
        if sum(sign.weight for sign in found) > Sign.RELATED.weight - 0.1:
            inputs.append(column)
        tangle = max(tangle, share * (column in inputs))
    return signs


def find_factors(order: Sequence[Sample], planned: Sequence[Sample], mixtures: list[list[Sample]]) -> list[Sample]:
    """Of the columns with the mark of a design, not the results that have it by chance, nor a product's fractions."""
    factors = list[Sample]()
    for column in (column for column in order if column in planned):
        between = order[order.index(factors[-1]) : order.index(column)] if factors else ()
        apart = any(not other.stepped and other not in planned for other in between)
        if column.stepped:
            # A column of an orthogonal array can be the product of two others, but is correlated with none.
            sure = all(abs(column.ranks @ other.ranks) < 1e-6 for other in factors)
            sure = sure or column.category or (not apart and any(other.stepped for other in factors))
        else:
            sure = not apart and any(column.unevenness * CLOSER < c.unevenness for c in factors if not c.stepped)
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
) -> Iterator[Sign]:
    """The inputs explain `share` of the column, and at most `tangle` of each other."""
    spare = column.count >= SPARE_ROWS + 2 * len(inputs) and column is not result
    alone = explained(result, [column]) if spare else 0
    jointly = explained(result, [*inputs, column]) if spare and (alone > CLOSELY or share <= chance(column)) else 0
    helps, numeric = 1 - jointly < CLOSER * (1 - alone), [other for other in inputs if not other.category]
    if numeric[1:] and alone > CLOSELY and not helps and share > chance(column) / 3:
        yield Sign.ECHOES
    elif share > chance(column):
        levelled = len(numeric) > 1 and not column.stepped and all(c.stepped and not c.drifts for c in inputs)
        apart = len(inputs) > 2 and tangle < chance(column)
        closer = apart or 1 - share < CLOSER**2 * (1 - tangle)
        if levelled or (
            factors and (factors[1:] or not factors[0].category) and explained(column, factors) > chance(column)
        ):
            yield Sign.FOLLOWS
        elif numeric[1:] and 1 - share < CLOSER**0.5 * (1 - tangle) and not result.stepped:
            # Inputs often go with one other input. A result follows several.
            left = (1 - share) / (1 - max(explained(column, [other]) for other in inputs[-10:]) + 1e-9)
            yield from [Sign.FOLLOWS] if closer and left < CLOSER else [Sign.RELATED] * (left < CLOSER**0.5 or apart)
    elif spare and not column.drifts:
        yield from [Sign.FREE] * (
            share < chance(column) / 2 and column.sound != "result" and (helps or alone < CLOSELY)
        )
        yield from [Sign.ACTS] * (helps and acts_on(result, column, inputs))
    elif column is not result and column.count > 2 * len(inputs) + 6 and share < chance(column) / 2:
        unexplained = 1 - max(explained(result, inputs), explained(result, [column]))
        yield from [Sign.ACTS] * (1 - explained(result, [*inputs, column]) < CLOSER**2 * unexplained)
