"""Which runs a table's campaign is asked for next."""

import math

from core.arrays import Floats
from core.campaigns.campaign import MOST_RUNS, Values
from core.campaigns.plan import check_count, identity, seeded
from core.campaigns.session import Session
from core.campaigns.sheet import sheet_runs
from core.experiments.design.constrained import allowed_region, allowed_sequence
from core.experiments.design.factors import parse_factors
from core.experiments.design.run_sheet import current_sheet
from core.experiments.plan import DesignSettings, RunSheet
from core.study.experiment import Planning
from core.tables.dataset import Variable
from core.tables.making import make_table


def planned_sheet(planning: Planning) -> RunSheet | None:
    """A design that was made before the deck came, and still fits its parameters."""
    return current_sheet(planning.design, planning.sheet)


def ask_for_runs(session: Session, planning: Planning, count: int, instead: bool = False) -> list[int]:
    """A planned design's, if there are none yet. Otherwise so many more, spread over what the constraints allow."""
    design, runs = planning.design, session.snapshot().runs
    if not runs and (sheet := planned_sheet(planning)):
        return session.add(_settings(session, sheet.factors, sheet.x))
    if not design.constraints:
        return session.extend(count, instead)
    names = [factor.name for factor in session.campaign.factors]
    known = {tuple(map(run.values.get, names)) for run in runs if not (instead and run.state == "waiting")}
    wanted = math.ceil(count / session.campaign.replicates)
    settings = _allowed_settings(session, design, min(len(known) + wanted, MOST_RUNS))
    return session.add([each for each in settings if tuple(map(each.get, names)) not in known][:wanted], instead)


def plan_in_all(session: Session, planning: Planning, count: int) -> int:
    """The plan's first `count` runs, in the place of those that wait. Returns how many the parameters allow."""
    if not planning.design.constraints:
        return len(session.plan(count))
    check_count(count)
    settings = _allowed_settings(session, planning.design, math.ceil(count / session.campaign.replicates))
    return len(session.add(seeded(session.campaign, settings)[:count], instead=True))


def _allowed_settings(session: Session, design: DesignSettings, count: int) -> list[Values]:
    factors = parse_factors(design.factors)
    x = allowed_sequence(factors, allowed_region(factors, design.constraints), count, design.seed)
    settings = _settings(session, tuple(factor.variable for factor in factors), x)
    return list({identity(setting): setting for setting in settings}.values())


def _settings(session: Session, factors: tuple[Variable, ...], x: Floats) -> list[Values]:
    columns = {factor.header: factor.cells(values) for factor, values in zip(factors, x.T, strict=True)}
    return sheet_runs(session.campaign, make_table("the design", columns))
