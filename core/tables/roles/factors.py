"""Finding the columns that were set, by the marks of each kind of plan. `columns` are in the table's order."""

from collections.abc import Collection, Mapping

import numpy as np

from core.arrays import Floats
from core.levels import has_levels, is_balanced
from core.tables.patterns import (
    drift,
    explained,
    follows_several,
    holds_recipe,
    is_clustered,
    is_explained,
    is_latin,
    is_recipe,
    is_regular,
    is_spread_evenly,
    is_stratified,
    is_swept,
    present,
    row_labels,
)

FEWEST_SAMPLED_ROWS = 10
FEWEST_OBSERVED_ROWS = 24
MOST_INGREDIENTS = 12
MOST_OBSERVED_FACTORS = 30


def planned_factors(
    columns: Mapping[str, Floats], candidates: list[str], stepped: list[str], categories: Collection[str]
) -> list[str]:
    """`candidates` could be factors, and `stepped` are those of them that have levels."""
    factors = (
        _designed(columns, stepped, categories) or _sampled(columns, candidates, stepped) or _swept(columns, candidates)
    )
    return _with_scattered_factors(columns, factors, candidates, stepped)


def inferred_factors(columns: Mapping[str, Floats], measured: Collection[str]) -> list[str]:
    """Columns that are independent of each other, or make up a recipe, if several others follow them jointly."""
    order = list(columns)
    if any(header in measured for header in order[: len(order) // 2]):
        order.reverse()
    unknown = next((at for at, header in enumerate(order) if header in measured), len(order))
    leading = [columns[header] for header in order[: min(unknown, MOST_OBSERVED_FACTORS)]]
    if len(leading) < 3 or len(leading[0]) < FEWEST_OBSERVED_ROWS:
        return []
    # The last but one would be a result, which settles most tables at once.
    if not is_explained(columns[order[-2]], leading[: len(order) - 2]):
        return []
    recipe = next((n for n in range(3, min(len(leading), MOST_INGREDIENTS) + 1) if is_recipe(leading[:n])), 0)
    if not recipe and holds_recipe(leading):
        return []
    count = max(recipe, 1)
    while count < len(leading) and not is_explained(leading[count], leading[:count]):
        count += 1
    by, rest = leading[:count], order[count:]
    if count < 3 or len(rest) < 2 or not all(is_explained(columns[header], by) for header in rest):
        return []
    if drift(by) or not (recipe or all(map(is_clustered, by)) or follows_several(columns[rest[0]], by)):
        return []
    return order[:count]


def _designed(columns: Mapping[str, Floats], stepped: list[str], categories: Collection[str]) -> list[str]:
    """The columns on levels, if those alone tell most runs apart."""
    order, factors = list(columns), list[str]()
    regular = [header for header in stepped if header not in categories and is_regular(columns[header])]
    for header in stepped:
        values = columns[header]
        after_response = bool(factors) and any(
            h not in stepped for h in order[order.index(factors[0]) : order.index(header)]
        )
        by = [columns[h] for h in factors]
        # A rounded response also has few values, but they follow the factors, or are not balanced.
        if not factors or header in regular or _repeats_with(values, by):
            planned = True
        elif header in categories:
            planned = not after_response or is_balanced(values) or not is_explained(values, by)
        elif after_response or header == order[-1]:
            planned = is_balanced(values) and not is_explained(values, by)
        else:
            complete = 2 * (row_labels(np.column_stack(by)).max() + 1) > len(values) and all(map(is_balanced, by))
            # Two values may be a factor's, or a result's such as 'jammed', however evenly they split the runs.
            flag = len(np.unique(present(values))) == 2
            planned = not complete or (not is_explained(values, by) if flag else is_balanced(values))
        if planned:
            factors.append(header)
    if not any(header not in categories or is_balanced(columns[header]) for header in factors):
        return []
    x = np.column_stack([columns[header] for header in factors])
    settings = row_labels(x).max() + 1
    rest = [columns[header] for header in order[: order.index(factors[-1]) + 2] if header not in factors]
    if 2 * settings > len(x) and len(factors) > 1:
        return factors
    replicated = len(factors) > 1 and is_balanced(row_labels(x).astype(float))
    # In a log, slow and coarse readings look like levels too, and so do laboratory results copied into many rows.
    copied = any(header not in stepped and has_levels(columns[header]) for header in order)
    many = settings >= 8 and not copied and bool(regular or not drift(list(x.T)))
    return factors if (replicated or many) and all(explained(values, list(x.T)) > 0.5 for values in rest) else []


def _repeats_with(values: Floats, factors: list[Floats]) -> bool:
    """As in a hypercube whose runs were repeated: every setting has a value of its own in each column."""
    labels = row_labels(values[:, None])
    alike = [factor for factor in factors if (row_labels(factor[:, None]) == labels).all()]
    return bool(labels.max() >= 7 and len(alike) > 1)


def _sampled(columns: Mapping[str, Floats], candidates: list[str], stepped: list[str]) -> list[str]:
    """The leading columns that fill their ranges evenly and independently, if a response follows."""
    order, factors = list(columns), list[str]()
    stratified = False
    if not columns or len(columns[order[0]]) < FEWEST_SAMPLED_ROWS:
        return []
    for header in order:
        values = columns[header]
        if header not in candidates:
            if factors:
                break
            continue
        even = is_spread_evenly(values)
        if stratified and header not in stepped and not is_stratified(values):
            # Deleting the failed runs spoils a hypercube's evenness, in some columns more than in others.
            even = even and header != order[-1] and _helps(values, [columns[h] for h in factors], columns[order[-1]])
        by = [columns[h] for h in factors[-30:]]
        # In a short hypercube, a column may follow the others loosely by chance.
        latin = bool(factors) and header != order[-1] and all(map(is_latin, [values, *by]))
        if not (even or header in stepped) or (explained(values, by) > 0.65 if latin else is_explained(values, by)):
            break
        factors.append(header)
        continuous = [columns[h] for h in factors if h not in stepped]
        stratified = len(continuous) > 1 and all(map(is_stratified, continuous))
    rest = [header for header in order[order.index(factors[-1]) + 1 :] if header not in stepped] if factors else []
    if len(factors) < 2 or all(header in stepped for header in factors):
        return []
    by = [columns[header] for header in factors]
    if not rest:
        return factors if stratified or len(candidates) < len(order) else []
    first = columns[rest[0]]
    if stratified or rest[0] not in candidates:
        return factors
    if drift(by):
        return []
    # An input can be skewed, or follow one other input. A response follows several, and no free column comes after it.
    free = [h for h in rest[1:] if h in candidates and is_stratified(columns[h])]
    return factors if is_explained(first, by) and (len(rest) == 1 or follows_several(first, by)) and not free else []


def _helps(values: Floats, factors: list[Floats], response: Floats) -> bool:
    """Nothing in the factors explains the values, and with them the response is explained better."""
    if len(values) < FEWEST_OBSERVED_ROWS or len(factors) > MOST_OBSERVED_FACTORS or explained(values, factors) > 0.05:
        return False
    return explained(response, [*factors, values]) > explained(response, factors)


def _swept(columns: Mapping[str, Floats], candidates: list[str]) -> list[str]:
    """The first column, if it was raised step by step and all the others follow it."""
    order = list(columns)
    if len(order) < 3 or order[0] not in candidates or not is_swept(columns[order[0]]):
        return []
    return order[:1] if all(explained(columns[header], [columns[order[0]]]) > 0.7 for header in order[1:]) else []


def _with_scattered_factors(
    columns: Mapping[str, Floats], factors: list[str], candidates: list[str], stepped: list[str]
) -> list[str]:
    """Adds the columns of a Latin hypercube wherever they stand, and the ingredient that makes up a blend."""
    order, found = list(columns), list(factors)
    if factors and (following := order[order.index(factors[-1]) + 1 :][:1]):
        total = np.sum([columns[header] for header in (*factors, *following)], axis=0)
        found += following * bool(following[0] in candidates and np.ptp(total) < 0.05 * np.ptp(columns[following[0]]))
    # In fewer rows, results are too often even by chance.
    long = [h for h in candidates if h not in stepped and len(present(columns[h])) >= FEWEST_OBSERVED_ROWS]
    stratified = [header for header in long if is_stratified(columns[header])]
    added = list[str]()
    for header in stratified if len(stratified) > 1 else ():
        if header not in found and not is_explained(columns[header], [columns[h] for h in (found + added)[-30:]]):
            added.append(header)
    if len(added) + len(set(found) & set(stratified)) < 2:
        return found
    by = [columns[header] for header in found + added]
    levels = [] if factors else [header for header in stepped if not is_explained(columns[header], by)]
    return [header for header in order if header in found + added + levels]
