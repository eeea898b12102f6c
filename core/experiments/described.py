"""A plan's description of its factors, carried over to the table of its results and to the optimiser."""

import contextlib
from dataclasses import replace

from core.errors import InputError
from core.experiments.design.constrained import with_mixture_sum
from core.experiments.design.factors import Factor, parse_factors
from core.experiments.plan import DesignSettings
from core.optimisation.problem.constraints import read_constraints, split_constraints
from core.optimisation.request import Bound, Request
from core.tables.choices import Choices
from core.tables.dataset import Variable
from core.tables.roles.plan import run_sheet_plan
from core.tables.table import Table


def with_planned_scales(choices: Choices, design: DesignSettings) -> Choices:
    """Listed levels that are not marked as logarithmic may still be plainly so, and are left to tell."""
    factors = [factor for factor in _planned(design, choices) if not factor.variable.categories]
    stated = {f.variable.header: f.variable.log for f in factors if f.continuous or f.variable.log}
    return replace(choices, logs=choices.logs | stated)


def with_changed_scales(choices: Choices, before: DesignSettings, after: DesignSettings) -> Choices:
    """A factor's scale that was changed in the plan changes in the table too. No other edit touches the models."""
    old = {row.name: row.log for row in before.factors}
    changed = replace(after, factors=tuple(row for row in after.factors if row.log != old.get(row.name, False)))
    return replace(choices, logs=choices.logs | {f.variable.header: f.variable.log for f in _planned(changed, choices)})


def with_planned_limits(
    request: Request, design: DesignSettings, choices: Choices, table: Table | None = None
) -> Request:
    """A plan without constraints leaves them to the table, if that is a run sheet."""
    factors = _planned(design, choices)
    # One part of a mixture is left off its steps, so that it can make up for the others.
    rest = max((f for f in factors if f.part), key=lambda part: part.levels[-1] - part.levels[0], default=None)
    bounds = tuple(
        Bound(
            f.variable.header,
            float(f.levels[0]),
            float(f.levels[-1]),
            values=() if f.only_values is None or (f is rest and f.continuous) else tuple(f.only_values.tolist()),
        )
        for f in factors
        if not f.variable.categories
    )
    constraints = design.constraints if factors else ()
    if sum(factor.part for factor in factors) == sum(row.part for row in design.factors):
        with contextlib.suppress(InputError):
            constraints = with_mixture_sum(factors, constraints) if factors else ()
    return replace(request, planned_bounds=bounds, planned_constraints=constraints or _on_the_sheet(table, choices))


def _on_the_sheet(table: Table | None, choices: Choices) -> tuple[str, ...]:
    """Without those about a column that is no longer an input, and so is not set."""
    if table is None or not (headers := run_sheet_plan(table).constraints):
        return ()
    cells = dict.fromkeys(table.column(headers[0]).cells())
    texts = dict.fromkeys(text for cell in cells if isinstance(cell, str) for text in split_constraints(cell))
    columns = [column for column in table.columns if column.header not in headers]
    variables = [Variable(column.header, column.name, column.unit) for column in columns]

    def binds(text: str) -> bool:
        try:
            places = {place for one in read_constraints(text, variables) for place in one.places}
        except InputError:
            # The optimiser says what is wrong with it, which is safer than to search the forbidden region.
            return True
        return all(variables[place].header in choices.inputs for place in places)

    return tuple(filter(binds, texts))


def _planned(design: DesignSettings, choices: Choices) -> list[Factor]:
    """The plan's factors that the table has. One that is half typed takes nothing from the others."""
    factors: list[Factor] = []
    for row in design.factors:
        try:
            factors += parse_factors([row])
        except InputError:
            continue
    return [factor for factor in factors if factor.variable.header in choices.roles]
