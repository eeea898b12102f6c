"""A chart in its plotting area: from the chart's units to pixels, and back."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor

from app.plots.chart import Chart
from app.plots.geometry.extents import Limits, colour_limits, scaled
from app.plots.theme import Theme, heat_shades, shades
from core.arrays import Bools, Floats

FAR = 1e6


@dataclass(frozen=True, eq=False)
class Canvas:
    chart: Chart
    theme: Theme
    area: QRectF
    x_range: Limits
    y_range: Limits

    def x(self, values: ArrayLike) -> Floats:
        share = (scaled(values, self.chart.x) - self.x_range[0]) / (self.x_range[1] - self.x_range[0])
        return np.clip(self.area.left() + share * self.area.width(), -FAR, FAR)

    def y(self, values: ArrayLike) -> Floats:
        share = (scaled(values, self.chart.y) - self.y_range[0]) / (self.y_range[1] - self.y_range[0])
        return np.clip(
            self.area.top() + (share if self.chart.y.categories else 1 - share) * self.area.height(), -FAR, FAR
        )

    def oriented(self, across: ArrayLike, along: ArrayLike, horizontal: bool = False) -> tuple[Floats, Floats]:
        """Pixels for a layer whose positions may be on either axis."""
        return (self.x(along), self.y(across)) if horizontal else (self.x(across), self.y(along))

    def value_at(self, pixel: QPointF) -> tuple[float, float]:
        right, down = (
            (pixel.x() - self.area.left()) / self.area.width(),
            (pixel.y() - self.area.top()) / self.area.height(),
        )
        x = float(np.interp(right, (0, 1), self.x_range))
        y = float(np.interp(down if self.chart.y.categories else 1 - down, (0, 1), self.y_range))
        return 10**x if self.chart.x.log else x, 10**y if self.chart.y.log else y

    def shows(self, x: Floats, y: Floats, margin: float = 0) -> Bools:
        area = self.area.adjusted(-margin, -margin, margin, margin)
        return (x >= area.left()) & (x <= area.right()) & (y >= area.top()) & (y <= area.bottom())

    @cached_property
    def colour_limits(self) -> Limits:
        return colour_limits(self.chart)

    @property
    def shades(self) -> list[QColor]:
        scale = self.chart.scale
        return heat_shades(self.theme.dark) if scale and scale.heat else shades(bool(scale and scale.diverging))

    def shade_of(self, value: float) -> QColor:
        (low, high), count = self.colour_limits, len(self.shades)
        return QColor(self.shades[int(min(max(0, (value - low) / (high - low) * count), count - 1))])

    @property
    def pixels_a_unit(self) -> float:
        """Across."""
        return self.area.width() / (self.x_range[1] - self.x_range[0])
