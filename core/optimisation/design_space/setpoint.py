"""The most robust setpoint or, with a goal, the best one that is safe."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.errors import InputError
from core.models.surrogate import Surrogate
from core.optimisation.design_space.box import BoxSearch
from core.optimisation.design_space.errors import Errors, localised
from core.optimisation.design_space.production import FAIR, FINE, ROUGH, Odds, Production, wandered
from core.optimisation.evidence import Referee
from core.optimisation.failed_runs import beside_failures
from core.optimisation.optimum import notes_on, propose, relations_kept
from core.optimisation.problem.constraints import AS_IN_EVERY_RUN
from core.optimisation.problem.costs import EDGE_OF_DATA, INFEASIBLE, STRAYING, Problem
from core.optimisation.problem.infeasible import why_infeasible
from core.optimisation.request import Request
from core.optimisation.results import MOST_ROBUST, DesignSpace, Optimum, Shortfall, forecast
from core.optimisation.rounding import UNNOTICED, is_outside, roundest
from core.optimisation.runs import Runs
from core.optimisation.search.ascent import ascend
from core.optimisation.search.automatic import apart, first_look

NO_LIMITS = "A goal counts by its average over the wander. For a chance and safe ranges, give a response a limit."
SURE = 1e-3
"""Nearer than this to 0 or 1, a chance is no guide, and the margin to the nearest limit decides."""
AMPLE_MARGIN = 6.0
"""In standard deviations. More buys nothing, so the setpoint may as well lie well inside the data."""
ELBOW_ROOM = 0.2
"""Among settings that are all but sure, those this share of each range from its ends leave room on both sides."""
UNNOTICED_CHANCE = 0.003
"""What rounding the settings may cost. A chance is stated in whole per cent."""
FIRST_LOOK, CLIMBERS = 600, 4


def find_design_space(
    surrogates: Sequence[Surrogate], runs: Runs, request: Request, errors: Errors, referees: Sequence[Referee] = ()
) -> Optimum:
    """Without any limit there is no chance to state, and the result has no design space."""
    surrogates = errors.applied(surrogates)
    problem, random = Problem(surrogates, runs, request, referees), np.random.default_rng(request.seed)
    wander = _wander(surrogates, request)
    if not problem.banded:
        found = propose(WanderingProblem(problem, wander), random)
        return replace(found, notes=(*found.notes, NO_LIMITS))
    production = production_of(surrogates, request, errors)
    safest = _rounded(problem, production, _safest(problem, production, random))
    x = problem.space.settings(safest[None])
    best = float(production.odds(x, FINE).chance[0])
    optimum = _as_optimum(problem, x)
    if problem.traded and best >= request.safe_chance:
        # On the very edge of what is safe, the settings would have no range around them.
        odds = production.odds(x).chance[0]
        needed = odds - (best - request.safe_chance) / 2
        found = propose(WanderingProblem(problem, wander, production, needed, safest), random)
        optimum = found if production.odds(found.proposals.x[:1], FINE).chance[0] >= request.safe_chance else optimum
    # The safe ranges name the relations that they keep.
    notes = tuple(note for note in optimum.notes if note != relations_kept(surrogates))
    return replace(
        optimum, notes=notes, design_space=_design_space(problem, production, errors, optimum.proposals.x, random)
    )


def production_of(surrogates: Sequence[Surrogate], request: Request, errors: Errors) -> Production:
    goals = [request.goal(each.target.header) for each in surrogates]
    if vague := [goal.response for goal in goals if goal.aim == "match" and goal.tolerance is None]:
        raise InputError(f"Say how far '{vague[0]}' may be from its value in production: give the match a tolerance.")
    banded = [each for each in surrogates if each.target.header in errors.krigings]
    return Production(
        surrogates=tuple(localised(each, errors.krigings[each.target.header]) for each in banded),
        bands=np.array([goal.band for goal in goals if goal.has_band]),
        wander=_wander(surrogates, request),
        correlation=errors.correlation,
    )


class WanderingProblem(Problem):
    """A goal counts by its mean over the wander, and the limits by the chance that all hold."""

    def __init__(
        self,
        still: Problem,
        wander: Floats,
        production: Production | None = None,
        needed: float = 0,
        safest: Floats | None = None,
    ) -> None:
        super().__init__(still.surrogates, still.runs, still.request, still.referees)
        self._wander, self._production, self._needed = wander, production, needed
        self.known = self.known if safest is None else np.vstack([safest, self.known])

    def _responses(self, x: Floats, traded: Sequence[int] = ()) -> Floats:
        responses, runs = super()._responses(x, traded), wandered(self.surrogates[0], x, self._wander, ROUGH)
        for index in traded:
            values = self.surrogates[index].predict(runs.reshape(-1, x.shape[1])).reshape(len(x), -1)
            responses[3, :, index] += values.mean(axis=1) - responses[0, :, index]
        return responses

    def _breach(self, x: Floats, predicted: Floats, low: Floats, high: Floats) -> Floats:
        short = np.maximum(self._needed - self._production.odds(x).chance, 0) if self._production else 0
        return self.setting_breach(x) + short + (short > 0) * self.response_breach(predicted)


def _wander(surrogates: Sequence[Surrogate], request: Request) -> Floats:
    factors, domain = surrogates[0].inputs, surrogates[0].domain
    wander = np.array([0 if factor.categories else request.wander.get(factor.header, 0) for factor in factors], float)
    for factor, size, span in zip(factors, wander, domain.high - domain.low, strict=True):
        if not size <= span:
            raise InputError(
                f"'{factor.name}' cannot wander by {size:g}: the runs cover a range of only {span:g}, and say nothing "
                f"of what lies beyond. Give a standard deviation{f' in {factor.unit}' if factor.unit else ''}."
            )
    return wander


def _robustness(odds: Odds) -> Floats:
    from scipy.special import ndtri

    margin = np.where(odds.margin > 0, AMPLE_MARGIN * np.tanh(odds.margin / AMPLE_MARGIN), np.arcsinh(odds.margin))
    return ndtri(np.clip(odds.chance, SURE, 1 - SURE)) + 0.1 * margin


def _safest(problem: Problem, production: Production, random: np.random.Generator) -> Floats:
    """A point of the unit cube. Raises if the factors' own constraints leave none."""
    numeric = [at for at, index in enumerate(problem.space.free) if not problem.space.factors[index].categories]

    def value(unit: Floats) -> Floats:
        x = problem.space.settings(unit)
        remoteness, breach = problem.remoteness(x), problem.setting_breach(x)
        straying = STRAYING * np.maximum(remoteness - EDGE_OF_DATA, 0) * problem.keep_inside
        odds, shares = production.odds(x), problem.space.unit(x)[:, numeric]
        cramped = (np.maximum(1 - np.minimum(shares, 1 - shares) / ELBOW_ROOM, 0) ** 2).sum(axis=1) + remoteness**2 / 2
        worth = _robustness(odds) - straying - 0.1 * cramped * odds.each.prod(axis=1) ** 20
        return np.where(breach > 0, -INFEASIBLE - breach, worth)

    points = np.vstack([problem.known, first_look(FIRST_LOOK, problem.space.dimensions, random)])
    points = points[np.argsort(-value(points), kind="stable")]
    points = ascend(value, points[apart(points[: len(points) // 8], CLIMBERS, 0.15)], random)
    best = ascend(value, points[[value(points).argmax()]], random)
    if value(best)[0] <= -INFEASIBLE:
        raise InputError(why_infeasible(problem, best[0]))
    return best[0]


def _rounded(problem: Problem, production: Production, point: Floats) -> Floats:
    def measure(x: Floats) -> Floats:
        odds = production.odds(x)
        changes = np.column_stack(
            [odds.chance / UNNOTICED_CHANCE, _robustness(odds) / UNNOTICED, is_outside(problem, x)]
        )
        return np.where(problem.setting_breach(x)[:, None] > 0, np.nan, changes)

    return roundest(problem.space, point[None], measure)[0]


def _as_optimum(problem: Problem, x: Floats) -> Optimum:
    return Optimum(
        goals=problem.goals,
        proposals=forecast(problem.surrogates, x),
        names=(MOST_ROBUST,),
        runs=problem.runs,
        best_run=None,
        best_run_allowed=False,
        factor_ranges=np.column_stack([problem.space.low, problem.space.high]),
        notes=notes_on(problem, x[0]),
        beside_failures=tuple(np.flatnonzero(beside_failures(problem.surrogates[0], x)).tolist()),
    )


def _design_space(
    problem: Problem, production: Production, errors: Errors, x: Floats, random: np.random.Generator
) -> DesignSpace:
    """Around the first of the proposals `x`."""
    odds = [production.odds(x[:1], FINE), *(production.odds(other[None], FAIR) for other in x[1:])]
    each = np.ones((len(x), len(problem.goals)))
    each[:, problem.banded] = np.vstack([one.each for one in odds])
    chances, safe = np.concatenate([one.chance for one in odds]), problem.request.safe_chance
    found = DesignSpace(chances=chances, each=each, wander=production.wander, safe_chance=safe, errors=errors)
    if chances[0] < safe:
        return replace(found, shortfall=_shortfall(problem, production, x[:1], each[0], random))
    box, categories = BoxSearch(problem, production, x[0], safe).largest()
    # A plan's total is also a relation that its runs obey.
    distinct = {tuple(each.places): each.text for each in problem.space.constraints if each.equality}
    equalities = tuple(text.removesuffix(AS_IN_EVERY_RUN) for text in distinct.values())
    return replace(found, box=box.T, categories=categories, equalities=equalities)


def _shortfall(
    problem: Problem, production: Production, x: Floats, each: Floats, random: np.random.Generator
) -> Shortfall:
    alone = each.copy()
    for place, index in enumerate(problem.banded):
        if each[index] < problem.request.safe_chance and len(problem.banded) > 1:
            single = production.only(place)
            its_best = problem.space.settings(_safest(problem, single, random)[None])
            alone[index] = max(single.odds(its_best, FINE).each[0, 0], each[index])
    return Shortfall(
        alone=alone,
        success=float(
            problem.surrogates[0].chance(wandered(problem.surrogates[0], x, production.wander, FAIR)[0]).mean()
        ),
        without_wander=float(replace(production, wander=0 * production.wander).odds(x, FAIR).chance[0]),
        without_model_error=float(replace(production, models_known=True).odds(x, FAIR).chance[0]),
    )
