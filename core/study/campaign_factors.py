"""A campaign's parameters are its table's factors, so that they are described once."""

import contextlib
from dataclasses import replace

from core.campaigns.campaign import Campaign, Parameter, Value, value_text
from core.errors import InputError
from core.experiments.design.factors import MOST_LEVELS, parse_factors
from core.experiments.plan import DesignSettings, FactorRow
from core.tables.cells import fold
from core.tables.choices import Choices
from core.tables.table import Table


def design_with(design: DesignSettings, campaign: Campaign) -> DesignSettings:
    """A row that says the same as its parameter stays as it was typed, so a run sheet made from it stays current."""
    by_name = {fold(factor.name): factor for factor in campaign.factors}
    rows = {}
    for row in design.factors:
        if (planned := _parameter_of(row)) and (factor := by_name.get(fold(planned.name))):
            rows[factor.name] = row if planned == factor else _row_of(factor)
    rows |= {factor.name: _row_of(factor) for factor in campaign.factors if factor.name not in rows}
    if (factors := tuple(rows.values())) == design.factors:
        return design
    return replace(design, factors=factors)


def with_planned_factors(campaign: Campaign, names: list[str], design: DesignSettings) -> Campaign:
    """Of the deck's parameters, those `names` that the plan describes vary as it says, and the others do not."""
    described = {fold(planned.name): planned for planned in map(_parameter_of, design.factors) if planned}
    factors = {name: replace(described[fold(name)], name=name) for name in names if fold(name) in described}
    if not factors:
        return campaign
    others = [p for p in campaign.parameters if p.name not in factors and p.low is None]
    return replace(campaign, parameters=(*factors.values(), *others))


def with_scales(choices: Choices, table: Table, campaign: Campaign, before: Campaign | None = None) -> Choices:
    """Of the ranges whose scale is not as it was `before`. Earlier runs at 0 or below have no logarithm."""
    known = {(p.header, p.log) for p in before.factors} if before else set()
    ranges = [p for p in campaign.factors if not p.values and p.header in table.headers]
    logs = {
        p.header: p.log and table.column(p.header).statistics[2] > 0 for p in ranges if (p.header, p.log) not in known
    }
    return replace(choices, logs=choices.logs | logs) if logs else choices


def _row_of(p: Parameter) -> FactorRow:
    low, high = ("" if end is None else value_text(end) for end in (p.low, p.high))
    levels: tuple[Value, ...] = p.values
    if p.whole and p.low is not None and p.high is not None and p.high - p.low < MOST_LEVELS:
        low, high, levels = "", "", tuple(map(float, range(int(p.low), int(p.high) + 1)))
    listed = "; ".join(map(value_text, levels)) if len(levels) > 1 else ""
    return FactorRow(name=p.name, unit=p.unit, low=low, high=high, levels=listed, log=p.log)


def _parameter_of(row: FactorRow) -> Parameter | None:
    with contextlib.suppress(InputError):
        (factor,) = parse_factors([row])
        variable, levels = factor.variable, factor.levels.tolist()
        named = Parameter(name=variable.name, unit=variable.unit)
        if factor.steps is not None and len(factor.steps) <= MOST_LEVELS:
            return replace(named, values=tuple(factor.steps.tolist()))
        if factor.continuous:
            return replace(named, low=levels[0], high=levels[-1], log=variable.log)
        return replace(named, values=variable.categories or tuple(levels))
    return None
