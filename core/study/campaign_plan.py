"""Which runs a table's campaign is asked for next."""

import math

from core.arrays import Floats
from core.campaigns.campaign import MOST_RUNS, Values
from core.campaigns.plan import check_count, identity, planned_runs, seeded
from core.campaigns.session import Session
from core.campaigns.sheet import sheet_runs
from core.experiments.design.constrained import allowed_region, allowed_sequence, with_mixture_sum
from core.experiments.design.factors import parse_factors
from core.experiments.design.run_sheet import current_sheet
from core.experiments.plan import DesignSettings, RunSheet
from core.study.experiment import Planning
from core.tables.dataset import Variable
from core.tables.making import make_table


def planned_sheet(planning: Planning) -> RunSheet | None:
    """A design that was made before the deck came, and still fits its parameters.

    An optimal design with nothing asked of it is only what the Plan page begins with. Simulations fill the space.
    """
    design = planning.design
    unasked = design.kind == "optimal" and not (design.runs or design.model or design.earlier)
    return None if unasked else current_sheet(design, planning.sheet)


def ask_for_runs(session: Session, planning: Planning, count: int, instead: bool = False) -> list[int]:
    """A planned design's, if there are none yet. Otherwise the next `count` of those that fill the space."""
    runs = session.snapshot().runs
    if not runs and (sheet := planned_sheet(planning)):
        return session.add(_settings(session, sheet.factors, sheet.x))
    known = {identity(run.values) for run in runs if not (instead and run.state == "waiting")}
    planned = _first_runs(session, planning.design, min(len(known) + count, MOST_RUNS))
    return session.add([values for values in planned if identity(values) not in known][:count], instead)


def plan_in_all(session: Session, planning: Planning, count: int) -> int:
    """The plan's first `count` runs, in the place of those that wait. Returns how many the parameters allow."""
    return len(session.add(_first_runs(session, planning.design, count), instead=True))


def _first_runs(session: Session, design: DesignSettings, count: int) -> list[Values]:
    """They fill what the constraints and the mixture allow, replicates included. A larger count only adds runs."""
    campaign = session.campaign
    if not (design.constraints or any(row.part for row in design.factors)):
        return planned_runs(campaign, count, session.store.root)
    check_count(count)
    factors = parse_factors(design.factors)
    region = allowed_region(factors, with_mixture_sum(factors, design.constraints))
    x = allowed_sequence(factors, region, math.ceil(count / campaign.replicates), design.seed)
    settings = _settings(session, tuple(factor.variable for factor in factors), x)
    return seeded(campaign, {identity(setting): setting for setting in settings}.values())[:count]


def _settings(session: Session, factors: tuple[Variable, ...], x: Floats) -> list[Values]:
    columns = {factor.header: factor.cells(values) for factor, values in zip(factors, x.T, strict=True)}
    return sheet_runs(session.campaign, make_table("the design", columns))
