"""The map of a design space, for the window and the report."""

from app.plots.chart import Axis, Chart, ColourScale
from app.plots.layers import Layer, Line, Points, Reference, Span, Zone
from app.surrogate.use.map_chart import map_chart
from core.optimisation.design_space.chance_map import ChanceMap

SAFE_RANGES = "Safe ranges"


def chance_chart(mapped: ChanceMap, name: str) -> Chart:
    """`name` is the proposal's."""
    surface, outline = mapped.surface, mapped.outline
    x, y = surface.here
    marks: list[Layer] = []
    if surface.across == surface.up:
        if outline is not None:
            marks.append(Span(outline[0, 0], outline[0, 1], SAFE_RANGES, 0))
        marks += [Line(surface.y, surface.predicted[:, 0]), Reference(x=x[0], name=name, colour=1)]
        return Chart(Axis.of(surface.up), Axis(surface.target.label, limits=(-2, 102)), tuple(marks))
    if (mapped.forbidden > 0).any():
        marks.append(Zone(surface.x, surface.y, mapped.forbidden, "Not allowed", "muted"))
    if outline is not None:
        marks.append(Line(outline[0], outline[1], SAFE_RANGES, 0, width=2.4))
    marks.append(Points(x, y, name, 1, symbol="star", size=15, notes=(name,)))
    return map_chart(surface, marks, ColourScale(surface.target.label, (0, 100)))
