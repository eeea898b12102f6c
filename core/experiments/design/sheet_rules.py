"""What a run sheet's `Constraints` column says: relations between the factors, and what the machine can be set to."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from core.errors import InputError
from core.experiments.design.factors import Factor
from core.experiments.plan import FactorRow
from core.optimisation.problem.constraints import read_constraints, split_constraints
from core.tables.cells import fold, number_text
from core.tables.dataset import Variable
from core.tables.roles.plan import CONSTRAINTS, run_sheet_plan
from core.tables.table import Table
from core.tables.units import split_header

_STEPS = re.compile(r"(.+) from (\S+) to (\S+) in steps of (\S+)")
_LEVELS = re.compile(r"(.+) only at (\S+(?: or \S+)+)")


class SheetRules(NamedTuple):
    constraints: tuple[str, ...]
    factors: tuple[FactorRow, ...]
    """Those that have steps or listed levels."""


def balancing_part(factors: Iterable[Factor]) -> Factor | None:
    """One part of a mixture is left off its steps, so that it can make up for the others."""
    widest = max((f for f in factors if f.part), key=lambda part: part.levels[-1] - part.levels[0], default=None)
    return widest if widest and widest.continuous else None


def machine_settings(factors: Sequence[Factor]) -> list[str]:
    texts, rest = [], balancing_part(factors)
    for factor in factors:
        name, values = factor.variable.name, factor.only_values
        if values is None or factor.variable.categories or factor is rest or ";" in name:
            continue
        if factor.continuous:
            step = float(f"{(values[-1] - values[0]) / (len(values) - 1):.12g}")
            texts.append(f"{name} from {number_text(values[0])} to {number_text(values[-1])} in steps of {step:.12g}")
        else:
            texts.append(f"{name} only at {' or '.join(map(number_text, values))}")
    return texts


def rules_on(table: Table | None, inputs: Sequence[str]) -> SheetRules:
    """Without those about a column that is not among the headers of the `inputs`, and so is not set."""
    if table is None or not (own := [c for c in table.columns if fold(c.header) == fold(CONSTRAINTS)]):
        return SheetRules((), ())
    cells = dict.fromkeys(own[0].cells())
    texts = dict.fromkeys(text for cell in cells if isinstance(cell, str) for text in split_constraints(cell))
    variables = [Variable(column.header, column.name, column.unit) for column in table.columns if column not in own]
    units = {each.name: each.unit for each in variables if each.header in inputs}

    def binds(text: str) -> bool:
        try:
            places = {place for one in read_constraints(text, variables) for place in one.places}
        except InputError:
            # The optimiser says what is wrong with it, which is safer than to search the forbidden region. But in
            # a table that is no run sheet, the column may hold mere remarks.
            return bool(run_sheet_plan(table).factors)
        return all(variables[place].header in inputs for place in places)

    constraints, rows = [], {}
    for text in texts:
        if found := _STEPS.fullmatch(text):
            rows[found[1]] = FactorRow(found[1], units.get(found[1], ""), found[2], found[3], step=found[4])
        elif found := _LEVELS.fullmatch(text):
            rows[found[1]] = FactorRow(found[1], units.get(found[1], ""), levels=found[2].replace(" or", ";"))
        elif binds(text):
            constraints.append(text)
    return SheetRules(tuple(constraints), tuple(row for name, row in rows.items() if name in units))


def constraints_to_keep(table: Table, rows: Sequence[FactorRow]) -> tuple[str, ...]:
    """Those of the table that concern these factors alone, for runs that are added to it."""
    names = {fold(split_header(row.name)[0]) for row in rows} | {fold(row.name) for row in rows}
    return rules_on(table, [column.header for column in table.columns if fold(column.name) in names]).constraints
