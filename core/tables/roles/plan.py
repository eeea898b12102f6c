"""Telling the columns that were set (factors) from those that were measured (responses)."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.levels import has_levels, is_balanced, on_level
from core.tables.cells import fold
from core.tables.patterns import (
    is_explained,
    is_free,
    is_regular,
    is_spread_evenly,
    is_stratified,
    is_swept,
    present,
    row_labels,
)
from core.tables.roles.factors import inferred_factors, planned_factors
from core.tables.roles.independence import reconsidered, varied_in_turn
from core.tables.table import Table

RUN, STANDARD_ORDER = "Run", "Std order"
ROWS_TO_SHOW_EVENNESS = 100


@dataclass(frozen=True)
class Plan:
    """All are empty where the table shows no plan, as in a plant log."""

    factors: tuple[str, ...] = ()
    responses: tuple[str, ...] = ()
    extras: tuple[str, ...] = ()
    """Columns with no levels beside a design that is complete without them. The rows are too few to say more."""
    inferred: bool = False
    """No column bears the marks of a design. The factors show only by what follows them, which is less sure."""

    @property
    def certain_factors(self) -> tuple[str, ...]:
        return () if self.inferred else self.factors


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
    factors = _by_place(columns, candidates, stepped, categories, measured)
    if in_turn := varied_in_turn(columns, candidates):
        factors = [header for header in columns if header in in_turn or (header in factors and header in stepped)]
    factors = reconsidered(columns, factors, candidates, [*stepped, *in_turn])
    numeric = {header: values for header, values in columns.items() if header not in categories}
    if not factors:
        factors = inferred_factors(numeric, measured)
        return Plan(tuple(factors), tuple(h for h in numeric if h not in factors), inferred=True) if factors else Plan()
    responses = _responses(columns, factors, categories, measured)
    by = [columns[header] for header in factors]
    # In a short table almost any column looks evenly spread.
    marks = [is_stratified, is_regular, _has_balanced_levels, is_swept]
    marks += [is_spread_evenly] * (fullest >= ROWS_TO_SHOW_EVENNESS)
    marked = bool(in_turn) or any(mark(values) for values in by for mark in marks)
    if not marked and sum(h not in measured and not is_explained(columns[h], by) for h in responses) >= len(factors):
        return Plan()
    regular = bool(in_turn) or all(is_regular(values) or is_balanced(values) for values in by)
    complete = regular and 3 * (row_labels(np.column_stack(by)).max() + 1) > 2 * fullest
    extras = [h for h in numeric if complete and h not in (*factors, *responses) and not is_free(columns[h], by)]
    return Plan(tuple(factors), tuple(responses), tuple(extras), inferred=not marked)


def _has_balanced_levels(values: Floats) -> bool:
    """Whatever runs were added between them."""
    return is_balanced(values[on_level(values)])


def _by_place(
    columns: Mapping[str, Floats],
    candidates: list[str],
    stepped: list[str],
    categories: Collection[str],
    measured: Collection[str],
) -> list[str]:
    """The factors usually come first. A response at the start of the table says that they come last."""
    order = list(columns)
    steps = [1, -1] if any(header in measured for header in order[: len(order) // 2]) else [1]
    found = []
    for step in steps[::-1] if order and order[0] in measured else steps:
        turned = {header: columns[header] for header in order[::step]}
        found.append(planned_factors(turned, candidates[::step], stepped[::step], categories)[::step])
    sure = {header for header in candidates if is_balanced(columns[header]) or is_stratified(columns[header])}
    return max(found, key=lambda factors: (bool(factors), len(sure.intersection(factors))))


def _responses(
    columns: Mapping[str, Floats], factors: list[str], categories: Collection[str], measured: Collection[str]
) -> list[str]:
    """The columns that follow the factors, and those that stand with them on the far side of the table."""
    order, by = list(columns), [columns[header] for header in factors]
    if (known := [h for h in order if h in measured]) and order.index(known[-1]) < order.index(factors[0]):
        order.reverse()
    last = max(map(order.index, [header for header in factors if header not in categories] or factors[:1]))
    others = [header for header in order if header not in factors and header not in categories]
    following = [header for header in others if header in measured or is_explained(columns[header], by)]
    trailing = [header for header in others if order.index(header) > last]
    first = next((at for at, header in enumerate(trailing) if header in following), None)
    if any(header not in following + trailing for header in others):
        # Some inputs have no levels, so more of them may follow the last factor.
        trailing = trailing[first:] if first is not None else [] if following else trailing[-1:]
    elif first:
        trailing = [h for at, h in enumerate(trailing) if at >= first or not is_free(columns[h], by)]
    found = [header for header in others if header in following + trailing]
    later = order[order.index(found[0]) :] if found else []
    return found + [h for h in later if h in categories and h not in factors and is_explained(columns[h], by)]
