"""Telling the columns that were set (factors) from those that were measured (responses)."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.tables.cells import fold
from core.tables.patterns import (
    explained,
    has_levels,
    is_balanced,
    is_explained,
    is_spread_evenly,
    is_stratified,
    present,
    row_labels,
)
from core.tables.table import Table

RUN, STANDARD_ORDER = "Run", "Std order"
FEWEST_SAMPLED_ROWS = 10


@dataclass(frozen=True)
class Plan:
    """Both are empty where the table shows no plan, as in a plant log."""

    factors: tuple[str, ...] = ()
    responses: tuple[str, ...] = ()


def run_sheet_plan(table: Table) -> Plan:
    """In a run sheet of Grainfit's own, the factors stand between the two columns that number the runs."""
    names = [fold(header) for header in table.headers]
    if names[0] != fold(RUN) or fold(STANDARD_ORDER) not in names[2:-1]:
        return Plan()
    divider = names.index(fold(STANDARD_ORDER))
    return Plan(table.headers[1:divider], table.headers[divider + 1 :])


def find_plan(columns: Mapping[str, Floats], categories: Collection[str], measured: Collection[str]) -> Plan:
    """`columns` are in the table's order, and `measured` are those already known to be responses."""
    fullest = max((len(present(values)) for values in columns.values()), default=0)
    # In a run sheet that is filled in part, the factors are the complete columns.
    candidates = [h for h, values in columns.items() if h not in measured and len(present(values)) >= 0.8 * fullest]
    stepped = [header for header in candidates if header in categories or has_levels(columns[header])]
    factors = _designed(columns, stepped, categories) or _sampled(columns, candidates, stepped)
    if not factors:
        return Plan()
    order, by = list(columns), [columns[header] for header in factors]
    span = [order.index(header) for header in factors if header not in categories] or [order.index(factors[0])]
    others = [header for header in order if header not in factors and header not in categories]
    responses = [header for header in others if header in measured or is_explained(columns[header], by)]
    trailing = [header for header in others if order.index(header) > max(span)]
    first = next((at for at, header in enumerate(trailing) if header in responses), None)
    if any(header not in responses + trailing for header in others):
        # Some inputs have no levels, so more of them may follow the last factor.
        trailing = trailing[first:] if first is not None else [] if responses else trailing[-1:]
    elif first:
        trailing = [h for at, h in enumerate(trailing) if at >= first or not _is_free(columns[h], by)]
    found = [header for header in others if header in responses + trailing]
    later = order[order.index(found[0]) :] if found else []
    verdicts = [h for h in later if h in categories and h not in factors and is_explained(columns[h], by)]
    return Plan(tuple(factors), (*found, *verdicts))


def _is_free(values: Floats, factors: list[Floats]) -> bool:
    """With so many rows, a response would show some effect of the factors."""
    return len(present(values)) >= 40 and explained(values, factors) < 0.04


def _designed(columns: Mapping[str, Floats], stepped: list[str], categories: Collection[str]) -> list[str]:
    """The columns on levels, if those alone tell most runs apart."""
    order, factors = list(columns), list[str]()
    for header in stepped:
        values = columns[header]
        after_response = bool(factors) and any(
            h not in stepped for h in order[order.index(factors[0]) : order.index(header)]
        )
        by = [columns[h] for h in factors]
        # A rounded response also has few values, but they follow the factors, or are not balanced.
        if not factors:
            planned = True
        elif header in categories:
            planned = not after_response or is_balanced(values) or not is_explained(values, by)
        elif after_response or header == order[-1]:
            planned = is_balanced(values) and not is_explained(values, by)
        else:
            complete = 2 * (row_labels(np.column_stack(by)).max() + 1) > len(values) and all(map(is_balanced, by))
            planned = not complete or is_balanced(values) or not is_explained(values, by)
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
    return (
        factors if (replicated or settings >= 8) and all(explained(values, list(x.T)) > 0.5 for values in rest) else []
    )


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
        even = is_stratified(values) if stratified and header not in stepped else is_spread_evenly(values)
        if not (even or header in stepped) or is_explained(values, [columns[h] for h in factors[-30:]]):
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
    # An input can be skewed, or follow one other input. A response follows several, and no free column comes after it.
    together, alone = explained(first, by), max(explained(first, [values]) for values in by)
    free = [h for h in rest[1:] if h in candidates and is_stratified(columns[h])]
    return (
        factors if is_explained(first, by) and (len(rest) == 1 or 1 - together < 0.7 * (1 - alone)) and not free else []
    )
