"""Saving a run's figures: one frame, a movie, or numbered frames."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QSizeF
from PySide6.QtGui import QImage

from app.force_chains.figures import Figures
from app.force_chains.player import seconds_a_frame
from app.plots import export, movie
from app.plots.chart import Chart
from app.plots.scene.sheet import Sheet
from app.plots.theme import Theme
from core.atomic import replacing
from core.contacts.viewpoint import Viewpoint
from core.errors import InputError
from core.workers.tasks import Runner

FIGURE_FORMATS: dict[str, Callable[[Sheet], bytes | QImage]] = {
    ".png": export.image_of,
    ".svg": export.svg_of,
    ".pdf": export.pdf_of,
}
LONGER_SIDE, ROOM_FOR_KEYS, NARROWEST = 460, QSizeF(80, 80), 400
MOVIE_ZOOM = 2
Painter = Callable[[int], QImage]


def sheet_of(chart: Chart) -> Sheet:
    """In the shape of the sample. Sizes are even, as video encoders want them."""
    across, up = (axis.limits[1] - axis.limits[0] if axis.limits else 1.0 for axis in (chart.x, chart.y))
    size = QSizeF(across, up) * (LONGER_SIDE / max(across, up)) + ROOM_FOR_KEYS
    return Sheet(chart, Theme(), QSizeF(max(round(size.width()), NARROWEST), max(round(size.height()), NARROWEST // 2)))


def draw_figure(figures: Figures, index: int, view: Viewpoint | None, suffix: str) -> bytes | QImage:
    """In the main thread. `export.write_picture` may follow in any."""
    check_drawable(figures)
    return FIGURE_FORMATS[suffix.lower()](sheet_of(figures.chains(index, view)))


def check_drawable(figures: Figures) -> None:
    if not figures.has_positions:
        raise InputError(f"The files of {figures.run.name} give no positions, so there are no chains to draw.")


def frame_painter(figures: Figures, view: Viewpoint | None) -> Painter:
    """The function must be called in the main thread. All frames have one threshold, that of the fullest."""
    check_drawable(figures)
    run = figures.run
    if view and figures.is_spatial:
        fullest = next(index for index, frame in enumerate(run.frames) if frame is run.fullest)
        view = replace(view, above=figures.in_space(fullest, view)[1])
    return lambda index: export.image_of(sheet_of(figures.chains(index, view)), MOVIE_ZOOM)


def write_movie(path: Path, paint: Painter, count: int, runner: Runner) -> None:
    with replacing(path) as file:
        for index in range(count):
            runner.report(index / count, f"Drawing frame {index + 1:,} of {count:,}")
            image = paint(index)
            if not index:
                file.write(movie.gif_start(image.width(), image.height()))
            file.write(runner.call(movie.gif_frame, movie.pixels_of(image), seconds_a_frame(count)))
        file.write(movie.END)


def write_frames(folder: Path, paint: Painter, count: int, runner: Runner) -> None:
    for index in range(count):
        runner.report(index / count, f"Drawing frame {index + 1:,} of {count:,}")
        export.write_picture(folder / f"frame_{index + 1:04}.png", paint(index))
