"""The report on a design space: its setpoint and its map."""

from app.report.blocks import Figure, KeyFigures
from app.screening.optimise.chance_chart import chance_chart
from core.optimisation.design_space.chance_map import chance_map
from core.optimisation.design_space.wording import safe_ranges
from core.optimisation.results import DesignSpace, Optimum
from core.prediction.point import setting_text
from core.prediction.surface import held_text
from core.study.optimising import Optimising

MAP_HEIGHT = 300


def setpoint_tiles(optimum: Optimum, space: DesignSpace, line: int) -> KeyFigures:
    factors, ranges = optimum.proposals.factors, [] if line else safe_ranges(optimum, space)
    labels = [f"{factor.label}, safe: {text}" for factor, text in zip(factors, ranges, strict=False)]
    values = map(setting_text, factors, optimum.proposals.x[line])
    return KeyFigures(list(zip(labels or [factor.label for factor in factors], values, strict=True)))


def chance_figure(optimising: Optimising, optimum: Optimum) -> Figure:
    line, surrogates = optimising.screening.chosen, optimising.surrogates
    mapped = chance_map(surrogates, optimising.request, optimum, line, optimising.screening.map_inputs)
    held = held_text(surrogates[0], mapped.surface, "the proposed settings")
    return Figure(
        chance_chart(mapped, optimum.name(line)), f"The chance that a run keeps every limit. {held}", MAP_HEIGHT
    )
