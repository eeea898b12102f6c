"""Finding the factors of a plan wherever they stand: they do not follow each other, and the responses follow them."""

from collections.abc import Collection, Mapping

import numpy as np

from core.arrays import Bools, Floats
from core.levels import has_levels, is_balanced
from core.tables.patterns import (
    drift,
    explained,
    follows_several,
    is_explained,
    is_spread_evenly,
    is_stratified,
    present,
    ranks,
    row_labels,
)

MOST_COLUMNS = 16
FEWEST_ROWS = 20
"""In fewer, a result too often looks like a factor by chance."""


def varied_in_turn(columns: Mapping[str, Floats], candidates: list[str]) -> list[str]:
    """One factor at a time: each run leaves a base setting in one column at most."""
    moved = dict[str, Bools]()
    for header in candidates[:MOST_COLUMNS]:
        levels, counts = np.unique(present(columns[header]), return_counts=True)
        if len(levels) > 2 and counts.max() >= max(3, len(columns[header]) / 4):
            moved[header] = columns[header] != levels[counts.argmax()]
    factors = list[str]()
    for header in sorted(moved, key=lambda header: moved[header].sum()):
        if not any((moved[header] & moved[other]).any() for other in factors):
            factors.append(header)
    if len(factors) < 2 or np.mean(np.any([moved[header] for header in factors], axis=0)) < 0.6:
        return []
    if row_labels(np.column_stack([columns[header] for header in factors])).max() < 2 * len(factors):
        return []
    return [header for header in columns if header in factors]


def reconsidered(
    columns: Mapping[str, Floats], factors: list[str], candidates: list[str], stepped: Collection[str]
) -> list[str]:
    """`factors` were found by their place in the table. They stay, unless the numbers clearly speak for others."""
    even = [header for header in candidates if header in stepped or is_spread_evenly(columns[header])]
    marked = [header for header in even if header in stepped or is_stratified(columns[header])]
    if not marked or len(columns) > MOST_COLUMNS or not {*factors} <= {*even}:
        return factors
    free = _independent(columns, even, marked, {*factors} & {*marked})
    responses = [header for header in columns if header not in free]
    found = [header for header in free if header in factors or _was_set(columns, header, free, responses)]
    if found != free or not {*factors} <= {*found}:
        # Where the picture is not complete, a column needs a mark of its own.
        found = [header for header in found if header in factors or header in marked]
    by = [columns[header] for header in found]
    if len(found) < 2 or not responses or (not factors and (drift(by) or 2 * len({*found} & {*marked}) < len(found))):
        return factors
    dropped = [header for header in factors or responses if header not in found]
    if not all(explained(columns[header], by) > 0.5 for header in dropped):
        return factors
    if factors and dropped and _entanglement(by) > 0.5 * _entanglement([columns[header] for header in factors]):
        return factors
    return found


def _squared_correlations(columns: list[Floats]) -> Floats:
    """Of the ranks, with 0 on the diagonal."""
    x = np.array([ranks(values) for values in columns])
    x /= np.maximum(np.linalg.norm(x, axis=1, keepdims=True), 1e-12)
    return (x @ x.T) ** 2 * (1 - np.eye(len(x)))


def _entanglement(columns: list[Floats]) -> float:
    return float(_squared_correlations(columns).max())


def _independent(
    columns: Mapping[str, Floats], headers: list[str], marked: Collection[str], sure: Collection[str]
) -> list[str]:
    """Drops the column that goes most with the others, until none follows the rest."""
    kept = list(headers)
    while len(kept) > 1:
        shared = _squared_correlations([columns[header] for header in kept]).sum(axis=1)
        # A column of an orthogonal array can be the product of two others, but is correlated with none.
        shared -= [0.3 * (header in marked) for header in kept]
        suspects = [kept[at] for at in np.argsort(-shared) if shared[at] >= 0 and kept[at] not in sure]
        followers = (h for h in suspects if is_explained(columns[h], [columns[other] for other in kept if other != h]))
        if (follower := next(followers, None)) is None:
            break
        kept.remove(follower)
    # A strong factor may have gone before the responses that it drives.
    by = [columns[header] for header in kept]
    return [header for header in headers if header in kept or not is_explained(columns[header], by)]


def _was_set(columns: Mapping[str, Floats], header: str, free: list[str], responses: list[str]) -> bool:
    """It is spread as only a plan does it, or a response is far better explained with it."""
    values, others = columns[header], [columns[other] for other in free if other != header]
    if is_balanced(values) and _squared_correlations([values, *others])[0].max() < 0.02:
        return True
    if len(present(values)) < max(FEWEST_ROWS, 3 * len(free)):
        return False
    if is_stratified(values) and any(is_stratified(other) and not has_levels(other) for other in others):
        return True
    # A second measurement of a response explains it too, but leaves nothing to the factors.
    return any(
        1 - explained(columns[header], [*others, values]) < 0.6 * (1 - explained(columns[header], others))
        and follows_several(columns[header], [*others, values])
        for header in responses
    )
