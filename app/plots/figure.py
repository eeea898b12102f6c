"""A drawing on paper of a given size, with all its text in one given size."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QSizeF
from PySide6.QtGui import QImage

from app.plots import export
from app.plots.chart import Chart, Drawing
from app.plots.scene.area import Zoom
from app.plots.scene.sheet import CATEGORY_HEIGHT, FRAME_HEIGHT, Sheet
from app.plots.theme import TICK_SIZE, Theme
from app.shell.application import application
from core.errors import InputError

Format = Literal[".pdf", ".svg", ".png"]
MM_A_POINT = export.MM_AN_INCH / 72
SHAPE, SQUARE_SHAPE = 0.62, 0.85
"""Height over width."""
TALLEST_SQUARE, SMALLEST_READABLE = 480, 36
"""In pixels: of a chart with equal axes by default, and of a plotting area."""


@dataclass(frozen=True, kw_only=True)
class Paper:
    width: float
    """In millimetres, as is the height."""
    height: float
    font: float
    """In points."""

    @property
    def mm_a_pixel(self) -> float:
        """A sheet is laid out in pixels, and then scaled as a whole until its text has the font's size."""
        return self.font * MM_A_POINT / TICK_SIZE

    def sheet(self, drawing: Drawing) -> Sheet:
        size = QSizeF(self.width / self.mm_a_pixel, self.height / self.mm_a_pixel)
        return Sheet(drawing, Theme(one_size=True), size, fixed=True)

    def pixels(self, dpi: int) -> tuple[int, int]:
        return round(self.width / export.MM_AN_INCH * dpi), round(self.height / export.MM_AN_INCH * dpi)

    def check_pixels(self, dpi: int) -> None:
        if math.prod(self.pixels(dpi)) > export.MOST_IMAGE_PIXELS:
            most = f"{export.MOST_IMAGE_PIXELS / 1e6:.0f} million"
            raise InputError(f"A picture can have {most} pixels at most. Choose fewer dpi, or PDF.")

    def content(self, sheet: Sheet, suffix: Format, dpi: int) -> bytes | QImage:
        """In the main thread. `export.write_picture` may follow in any."""
        if suffix != ".png":
            return (export.pdf_of if suffix == ".pdf" else export.svg_of)(sheet, self.mm_a_pixel)
        self.check_pixels(dpi)
        return export.image_of(sheet, self.mm_a_pixel / export.MM_AN_INCH * dpi, self.mm_a_pixel)


@dataclass(frozen=True, eq=False)
class FigureFile:
    """All that another process needs to draw it."""

    drawing: Drawing
    zooms: dict[int, Zoom]
    paper: Paper
    suffix: Format
    dpi: int

    def sheet(self) -> Sheet:
        sheet = self.paper.sheet(self.drawing)
        sheet.take_zooms(self.zooms)
        return sheet

    def write(self, path: Path) -> None:
        application()
        export.write_picture(path, self.paper.content(self.sheet(), self.suffix, self.dpi))


def suitable_height(drawing: Drawing, width: float, font: float) -> float:
    """In millimetres, with room for every row of a grid and every name."""
    scale = Paper(width=width, height=0, font=font).mm_a_pixel
    across = width / scale
    if isinstance(drawing, Chart):
        usual = min(SQUARE_SHAPE * across, TALLEST_SQUARE) if drawing.equal or drawing.polar else SHAPE * across
        return scale * max(usual, FRAME_HEIGHT + 30 + (CATEGORY_HEIGHT + 1) * len(drawing.y.categories))
    if drawing.corner:
        return SQUARE_SHAPE * width
    return scale * Sheet(drawing, Theme(one_size=True), QSizeF(across, 0)).size().height()


def crowding(sheet: Sheet) -> str:
    """What is amiss, if anything, on a sheet that has been drawn."""
    cells = sheet.panels.values()
    if any(min(cell.room.width(), cell.room.height()) < SMALLEST_READABLE for cell in cells):
        return "The text leaves little room for the data. Choose a larger size or a smaller font."
    if any(ticks.thinned for cell in cells for ticks in cell.ticks):
        return "There is no room for every name. Choose a larger size or a smaller font."
    return ""
