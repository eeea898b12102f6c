"""A plan's description of its factors, carried over to the table of its results and to the optimiser."""

import contextlib
from dataclasses import replace

from core.errors import InputError
from core.experiments.design.constrained import with_mixture_sum
from core.experiments.design.factors import Factor, parse_factors
from core.experiments.design.sheet_rules import balancing_part, rules_on
from core.experiments.plan import DesignSettings
from core.optimisation.request import Bound, Request
from core.tables.choices import Choices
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
    """What the plan does not say is left to the table, if that is a run sheet."""
    factors, sheet = _planned(design, choices), rules_on(table, choices.inputs)
    rest, planned = balancing_part(factors), {factor.variable.header for factor in factors}
    others = [f for f in _planned(DesignSettings(sheet.factors), choices) if f.variable.header not in planned]
    bounds = tuple(
        Bound(
            f.variable.header,
            float(f.levels[0]),
            float(f.levels[-1]),
            values=() if f.only_values is None or f is rest else tuple(f.only_values.tolist()),
        )
        for f in factors + others
        if not f.variable.categories
    )
    constraints = design.constraints if factors else ()
    if sum(factor.part for factor in factors) == sum(row.part for row in design.factors):
        with contextlib.suppress(InputError):
            constraints = with_mixture_sum(factors, constraints) if factors else ()
    return replace(request, planned_bounds=bounds, planned_constraints=constraints or sheet.constraints)


def _planned(design: DesignSettings, choices: Choices) -> list[Factor]:
    """The plan's factors that the table has. One that is half typed takes nothing from the others."""
    factors: list[Factor] = []
    for row in design.factors:
        try:
            factors += parse_factors([row])
        except InputError:
            continue
    return [factor for factor in factors if factor.variable.header in choices.roles]
