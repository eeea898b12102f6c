"""A calibration's first runs: spread evenly, but only over the values that the user still allows."""

import math
from dataclasses import replace

from core.calibration.question import Question
from core.campaigns.campaign import MOST_RUNS, Parameter, value_text
from core.campaigns.plan import identity, planned_runs
from core.campaigns.session import Session
from core.optimisation.request import Bound, Request
from core.study.campaign_factors import design_with
from core.study.closed_loop import spread_runs
from core.study.experiment import Experiment


def spread_within(session: Session, experiment: Experiment, question: Question, count: int) -> None:
    """So many more."""
    campaign, design, bound = session.campaign, experiment.planning.design, Request(bounds=question.bounds).bound
    narrowed = {factor.name: _narrowed(factor, bound(factor.header)) for factor in campaign.factors}
    is_constrained = bool(question.constraints or design.constraints or any(row.part for row in design.factors))
    if is_constrained:
        # A design has no factor of one level.
        narrowed = {name: factor for name, factor in narrowed.items() if len(factor.values) != 1}
    within = replace(campaign, parameters=tuple(narrowed.get(each.name, each) for each in campaign.parameters))
    if is_constrained or within == campaign:
        planning = replace(experiment.planning, design=design if within == campaign else design_with(design, within))
        spread_runs(session, replace(experiment, planning=planning), question.constraints, count)
    elif count > 0:
        known = {identity(run.values) for run in session.snapshot().runs}
        planned = planned_runs(within, min(len(known) + count, MOST_RUNS), session.store.root)
        session.add([values for values in planned if identity(values) not in known][:count])


def _narrowed(factor: Parameter, bound: Bound) -> Parameter:
    """As it is, if the bound leaves it no value."""
    low, high = -math.inf if bound.low is None else bound.low, math.inf if bound.high is None else bound.high
    if bound.categories:
        return replace(
            factor, values=tuple(v for v in factor.values if value_text(v) in bound.categories) or factor.values
        )
    if bound.values or low == high:
        return Parameter(name=factor.name, unit=factor.unit, values=tuple(map(float, bound.values or (low,))))
    if factor.low is None or factor.high is None:
        return replace(
            factor, values=tuple(v for v in factor.values if isinstance(v, str) or low <= v <= high) or factor.values
        )
    low, high = factor.low if bound.low is None else low, factor.high if bound.high is None else high
    if factor.whole:
        low, high = float(math.ceil(low)), float(math.floor(high))
    return replace(factor, low=low, high=high) if low < high and (low > 0 or not factor.log) else factor
