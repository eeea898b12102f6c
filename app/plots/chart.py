"""A chart as a value. All text is plain text."""

from dataclasses import dataclass

import numpy as np

from app.plots.layers import Layer, PolarLine, Rose, Ternary
from core.arrays import Floats
from core.prediction.ternary import Triangle
from core.tables.dataset import Variable


@dataclass(frozen=True)
class Axis:
    label: str = ""
    """The name with its unit, as in `Variable.label`."""
    categories: tuple[str, ...] = ()
    """Names for the positions 0, 1, 2, ... On a y axis the first is at the top."""
    log: bool = False
    limits: tuple[float, float] | None = None
    """By default, whatever shows all the data."""
    ticks: bool = True
    counts: bool = False
    """Of runs, rows or steps, so that only whole numbers get a tick."""

    @staticmethod
    def of(variable: Variable, limits: tuple[float, float] | None = None) -> "Axis":
        return Axis(variable.label, variable.categories, variable.log, None if variable.categories else limits)


@dataclass(frozen=True)
class ColourScale:
    label: str = ""
    limits: tuple[float, float] | None = None
    diverging: bool = False
    """Blue through pale to red, and centred on 0 unless `limits` are given."""
    ends: tuple[str, str] | None = None
    """Words for the ends of the colour bar in place of numbers, such as "low" and "high"."""
    heat: bool = False
    """From faint to strong against the paper, for forces."""


@dataclass(frozen=True)
class Camera:
    """Looks at the origin from afar, with z upwards. In degrees: from x towards y, and above the x-y plane."""

    azimuth: float
    elevation: float

    @property
    def axes(self) -> Floats:
        """The rows point right, up and towards the eye."""
        (cos, rise_cos), (sin, rise_sin) = (
            each(np.radians([self.azimuth, self.elevation])) for each in (np.cos, np.sin)
        )
        return np.array(
            [[-sin, cos, 0], [-rise_sin * cos, -rise_sin * sin, rise_cos], [rise_cos * cos, rise_cos * sin, rise_sin]]
        )


@dataclass(frozen=True, eq=False)
class Chart:
    """Layers are drawn in order. For a rose, `y` is the radius: its label names it, and its limits fix the scale."""

    x: Axis
    y: Axis
    layers: tuple[Layer, ...]
    title: str = ""
    scale: ColourScale | None = None
    """Adds a colour bar."""
    equal: bool = False
    """A unit is as long on one axis as on the other."""
    camera: Camera | None = None
    """For layers in space. The axes' limits then say how much is in view, across and up."""
    scale_bar: str | None = None
    """The unit of length. Adds a scale bar and a key to the widths of lines that are named or on a colour scale."""
    subject: str = ""
    """Never drawn. It keeps the user's edits from a chart of something else that has the same words."""

    @property
    def polar(self) -> bool:
        return any(isinstance(layer, Rose | PolarLine) for layer in self.layers)

    @property
    def triangle(self) -> Triangle | None:
        return next((layer.triangle for layer in self.layers if isinstance(layer, Ternary)), None)


@dataclass(frozen=True, eq=False)
class Grid:
    """Small charts in rows, under one legend. On screen it scrolls, and in the report it runs on over pages."""

    charts: tuple[Chart, ...]
    columns: int | None = None
    """By default, as many as fit."""
    share_y: bool = False
    """All have the same y range, and only the first of each row names it."""
    cell_height: int = 190
    """In pixels: the least on screen, and the height in the report."""
    corner: bool = False
    """Rows of 1, 2, 3 and more charts, whose columns line up. Only the first of a row names its y axis."""
    title: str = ""


Drawing = Chart | Grid


def charts_of(drawing: Drawing) -> tuple[Chart, ...]:
    return drawing.charts if isinstance(drawing, Grid) else (drawing,)
