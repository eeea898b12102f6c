"""The colours and type that charts are drawn in."""

from bisect import bisect
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPen

from app.plots.layers import Colour
from app.widgets.theme import LIGHT, load_font
from core.arrays import Floats, Ints

# After Okabe and Ito: these stay apart under the common kinds of colour blindness.
LIGHT_SERIES = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7b5ea7", "#8c6d31")
DARK_SERIES = ("#56b4e9", "#ff8a3d", "#2fc79b", "#e39ac4", "#f0c442", "#4a86d8", "#ad94d6", "#bd9e62")
LIGHT_ROLES = {"muted": "#7d858f", "warning": "#c2410c"}
DARK_ROLES = {"muted": "#959da8", "warning": "#ff9557"}
SHADES = 64
TEXT_SIZE, TICK_SIZE, TITLE_SIZE = 12, 11, 13


@dataclass(frozen=True)
class Theme:
    """By default, for paper."""

    paper: str = LIGHT.surface
    ink: str = LIGHT.text
    one_size: bool = False
    """All text is as large as the ticks', for a figure whose font size is prescribed."""

    @cached_property
    def dark(self) -> bool:
        return QColor(self.paper).lightnessF() < 0.5

    def colour(self, colour: Colour, opacity: float = 1) -> QColor:
        series, roles = (DARK_SERIES, DARK_ROLES) if self.dark else (LIGHT_SERIES, LIGHT_ROLES)
        shade = QColor(roles.get(colour, self.ink) if isinstance(colour, str) else series[colour % len(series)])
        shade.setAlphaF(opacity)
        return shade

    def pen(self, colour: Colour = "ink", width: float = 1, dashed: bool = False, opacity: float = 1) -> QPen:
        pen = QPen(self.colour(colour, opacity), width, c=Qt.PenCapStyle.FlatCap)
        if dashed:
            pen.setDashPattern([5 / width, 3.5 / width])
        return pen

    def font(self, size: int = TEXT_SIZE, bold: bool = False) -> QFont:
        return _font(TICK_SIZE if self.one_size else size, bold)

    def width(self, text: str, size: int = TEXT_SIZE, bold: bool = False) -> float:
        return _width(text, TICK_SIZE if self.one_size else size, bold)

    def elide(self, text: str, width: float, size: int = TEXT_SIZE, bold: bool = False) -> str:
        """On one line, and cut in the middle, since names differ at their ends and units come last."""
        metrics = QFontMetricsF(self.font(size, bold))
        return metrics.elidedText(" ".join(text.split()), Qt.TextElideMode.ElideMiddle, width + 1)

    def wrap(self, text: str, width: float, most_rows: int) -> list[str]:
        """On one line if it fits, else broken near its middle, at a space if it can be. The middle may be lost."""
        text = " ".join(text.split())
        if most_rows == 1 or self.width(text) <= width:
            return [self.elide(text, width)]
        middle = bisect(range(len(text)), self.width(text) / 2, key=lambda place: self.width(text[:place]))
        spaces = sorted((place for place, letter in enumerate(text) if letter == " "), key=lambda at: abs(at - middle))
        for cut in (*spaces[:2], middle):
            rows = [text[:cut].strip(), text[cut:].strip()]
            if max(map(self.width, rows)) <= width:
                return rows
        metrics, mode = QFontMetricsF(self.font()), Qt.TextElideMode
        return [metrics.elidedText(text, side, width) for side in (mode.ElideRight, mode.ElideLeft)]


@cache
def _font(size: int, bold: bool) -> QFont:
    font = QFont(load_font())
    font.setPixelSize(size)
    font.setBold(bold)
    # Unhinted text is as wide on paper as it was measured.
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    # A search in the PDF would not find a word with a ligature.
    font.setFeature(QFont.Tag("liga"), 0)
    return font


@lru_cache(4096)
def _width(text: str, size: int, bold: bool) -> float:
    return QFontMetricsF(_font(size, bold)).horizontalAdvance(text)


@cache
def shades(diverging: bool) -> list[QColor]:
    blue_to_red = pg.ColorMap(None, ["#1b5fa8", "#6fa8d6", "#dedede", "#ee9468", "#b8232f"])
    colour_map = blue_to_red if diverging else pg.colormap.get("viridis")
    return colour_map.getLookupTable(nPts=SHADES, mode="qcolor")


@cache
def heat_shades(dark: bool) -> list[QColor]:
    """Lightness changes one way, so that they read in grey print and under colour blindness."""
    stops = ["#6b4a9e", "#c2508c", "#f2803f", "#ffe08a"] if dark else ["#f6b042", "#e2542c", "#a11c5b", "#35105e"]
    return pg.ColorMap(None, stops).getLookupTable(nPts=SHADES, mode="qcolor")


def shade_indices(values: Floats, limits: tuple[float, float]) -> Ints:
    """Places in `shades`, and -1 for a missing value."""
    places = np.clip((values - limits[0]) / (limits[1] - limits[0]) * SHADES, 0, SHADES - 1)
    return np.nan_to_num(places, nan=-1).astype(int)
