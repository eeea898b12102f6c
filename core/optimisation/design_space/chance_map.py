"""The chance that all limits hold, over two factors or a blend, with the other factors at a proposal."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats
from core.models.surrogate import Surrogate
from core.optimisation.design_space.setpoint import production_of
from core.optimisation.problem.costs import FINENESS
from core.optimisation.problem.space import Space
from core.optimisation.request import Request
from core.optimisation.results import DesignSpace, Optimum
from core.prediction.profile import sweep_limits
from core.prediction.surface import CELL_EDGE, Surface, map_inputs, mixtures_of, surface
from core.tables.dataset import Variable
from core.tables.scales import on_scale

CHANCE = Variable("chance", "Chance that all limits hold", "%")
POINTS_A_SIDE, DRAWS = 45, 24


@dataclass(frozen=True, eq=False)
class ChanceMap:
    surface: Surface
    """Its predictions are the chance, in per cent. With one factor, that is on both axes, and only `y` counts."""
    forbidden: Floats
    """(y, x): above 0 beyond the user's bounds and constraints."""
    outline: Floats | None
    """x and y, (2, corners), round the safe ranges."""


def chance_map(
    surrogates: Sequence[Surrogate], request: Request, optimum: Optimum, line: int, wanted: Sequence[str] = ()
) -> ChanceMap:
    """Around that line of the proposals. The `wanted` factors are mapped, or else those that have least room."""
    space = optimum.design_space
    assert space
    model, point = surrogates[int(space.each[line].argmin())], optimum.proposals.point(line)
    limits = sweep_limits([model], point)
    for factor, (low, high) in zip(model.inputs, optimum.factor_ranges.tolist(), strict=True):
        limits[factor.header] = (low, high) if low < high else limits[factor.header]
    axes = map_inputs(model, point, wanted or _tightest(model, optimum, space))
    mapped = surface(model, point, *(axes * 2 if len(axes) == 1 else axes), limits=limits, points_a_side=POINTS_A_SIDE)
    possible, chance = ~np.isnan(mapped.predicted), np.full(mapped.predicted.shape, np.nan)
    x = mapped.settings[possible]
    chance[possible] = 100 * production_of(surrogates, request, space.errors).odds(x, DRAWS).chance
    forbidden = np.full(chance.shape, np.nan)
    forbidden[possible] = _forbidden(Space(surrogates, request, FINENESS), model, x)
    outline = _outline(mapped, model, space.box, space.categories) if space.box is not None and not line else None
    return ChanceMap(replace(mapped, target=CHANCE, predicted=chance), forbidden, outline)


def _tightest(model: Surrogate, optimum: Optimum, space: DesignSpace) -> list[str]:
    """Empty where the model's own choice will do, as its blend does."""
    if space.box is None or mixtures_of(model):
        return []
    log = [factor.log for factor in model.inputs]
    room, whole = (np.ptp(on_scale(ranges.T, log), axis=0) for ranges in (space.box, optimum.factor_ranges))
    free = [place for place, factor in enumerate(model.inputs) if whole[place] and not factor.categories]
    tightest = sorted(free, key=lambda place: room[place] / whole[place])[: 1 if model.relations else 2]
    return [model.inputs[place].header for place in sorted(tightest)]


def _forbidden(space: Space, model: Surrogate, x: Floats) -> Floats:
    """Where the data ends anyway, the map says that instead."""
    low, high = model.domain.low, model.domain.high
    spans = np.where(high > low, high - low, 1)
    below, above = ((space.low - x) / spans)[:, space.low > low], ((x - space.high) / spans)[:, space.high < high]
    gaps = space.gaps(x)[:, [not each.equality for each in space.constraints]]
    return np.hstack([below, above, gaps]).max(axis=1, initial=-1) - 1e-6


def _outline(mapped: Surface, model: Surrogate, box: Floats, categories: dict[str, tuple[str, ...]]) -> Floats | None:
    low, high = box[mapped.columns].T
    if mapped.triangle:
        return mapped.triangle.outline(low, high)
    if any(set(parts) & set(mapped.mapped) for parts in mixtures_of(model)):
        # The other parts move too, and may leave their own ranges.
        return None
    stretches = [
        [(code - CELL_EDGE, code + CELL_EDGE) for code in map(each.categories.index, categories[each.header])]
        if each.categories
        else [ends]
        for each, ends in zip(mapped.mapped, zip(low, high, strict=True), strict=True)
    ]
    return np.hstack(
        [
            [[left, right, right, left, left, np.nan], [bottom, bottom, top, top, bottom, np.nan]]
            for (left, right), (bottom, top) in itertools.product(*stretches)
        ]
    )
