"""The options that save a run's chains, measured or estimated, as pictures and as files for other programs."""

import argparse
import contextlib
import math
import os
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from app.cli.destinations import check_destinations, check_suffix, writing
from app.shell.receipts import holds_work, keep_receipt
from core.contacts.roses import RoseSettings
from core.contacts.run import Run
from core.contacts.viewpoint import Viewpoint
from core.contacts.writing.folders import make_folder
from core.contacts.writing.table import write_csv
from core.contacts.writing.vtk import write_vtk
from core.errors import InputError
from core.numbers import counted
from core.workers.tasks import Runner

FIGURE_SUFFIXES = (".png", ".svg", ".pdf")
OWN_NAME = re.compile(r"frame_\d+\.png|(particles|contacts)(_\d+\.vtp|\.pvd)")


def add_picture_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("pictures, and files for other programs")
    group.add_argument("--figure", type=Path, metavar="FILE", help="the chains of one frame: .png, .svg or .pdf")
    group.add_argument("--frame", type=int, metavar="N", help="of the figure, from 1 (default: the last)")
    group.add_argument("--movie", type=Path, metavar="GIF", help="the chains of every frame")
    group.add_argument("--movie-frames", type=Path, metavar="FOLDER", help="the same as numbered PNG files")
    group.add_argument("--particles-out", type=Path, metavar="CSV", help="a row a particle of every frame, with ids")
    group.add_argument("--contacts-out", type=Path, metavar="CSV", help="a row a contact of every frame, with ids")
    group.add_argument("--vtk", type=Path, metavar="FOLDER", help="particles.pvd and contacts.pvd, for ParaView")
    group.add_argument("--view", metavar="AZIMUTH,ELEVATION", help="3D: where the eye is, in degrees (default 300,20)")
    group.add_argument("--slice", metavar="AXIS:LOW:HIGH", help="3D: show only this part, such as y:0.4:0.6")
    group.add_argument("--above", type=float, metavar="TIMES", help="3D: show only forces over so many times the mean")
    group.add_argument("--spheres", action="store_true", help="3D: draw particles in place of lines")


def picture_paths(arguments: argparse.Namespace) -> list[Path]:
    return [path for path in (*_files(arguments), arguments.movie_frames, arguments.vtk) if path]


def check_pictures(arguments: argparse.Namespace, others: Iterable[Path | None]) -> None:
    """Before the work. `others` are the files that the command reads, or writes besides."""
    viewpoint_from(arguments)
    if arguments.figure and arguments.figure.suffix.lower() not in FIGURE_SUFFIXES:
        raise InputError(f"--figure cannot write {arguments.figure.name}. End the name in .png, .svg or .pdf.")
    check_suffix("--movie", arguments.movie, ".gif")
    check_suffix("--particles-out", arguments.particles_out, ".csv")
    check_suffix("--contacts-out", arguments.contacts_out, ".csv")
    taken = [path.resolve() for path in others if path]
    check_destinations(_files(arguments), taken)
    taken += [path.resolve() for path in _files(arguments) if path]
    for folder in filter(None, (arguments.movie_frames, arguments.vtk)):
        if folder.is_file() or any(folder.resolve() in (path, path.parent) for path in taken):
            raise InputError(f"{folder} is used for something else. Name a folder of its own.")
        _own_files(folder)
        taken.append(folder.resolve())


def viewpoint_from(arguments: argparse.Namespace) -> Viewpoint:
    usual = Viewpoint()
    angles = _numbers(arguments.view, ",") if arguments.view else (usual.azimuth, usual.elevation)
    if len(angles) != 2 or not math.isfinite(angles[0]) or not -90 <= angles[1] <= 90:
        raise InputError(
            f"--view takes an azimuth and an elevation in degrees, such as 300,20, not '{arguments.view}'."
        )
    axis, _, text = (arguments.slice or "").partition(":")
    ends = _numbers(text, ":") if arguments.slice else usual.slice_range
    if arguments.slice and not (axis in ("x", "y", "z") and len(ends) == 2 and 0 <= ends[0] < ends[1] <= 1):
        raise InputError(
            f"--slice takes an axis and a range within 0 to 1, such as y:0.4:0.6, not '{arguments.slice}'."
        )
    if not 0 <= (arguments.above or 0) < math.inf:
        raise InputError("--above takes a multiple of the mean force, such as 1.5, or 0 for all contacts.")
    return Viewpoint(
        azimuth=angles[0],
        elevation=angles[1],
        slice_axis=axis,
        slice_range=(ends[0], ends[1]),
        above=arguments.above,
        spheres=arguments.spheres,
    )


def write_pictures(
    arguments: argparse.Namespace, run: Run, runner: Runner, settings: RoseSettings | None = None
) -> list[str]:
    """Returns what there is to say of them."""
    if not picture_paths(arguments):
        return []
    if arguments.frame is not None and not 1 <= arguments.frame <= len(run.frames):
        raise InputError(
            f"{run.name} has {counted(len(run.frames), 'frame')}, so --frame {arguments.frame} is not one."
        )
    if arguments.figure or arguments.movie or arguments.movie_frames:
        _draw(arguments, run, runner, settings or RoseSettings())
    for kind, path in (("particles", arguments.particles_out), ("contacts", arguments.contacts_out)):
        if path:
            with writing(path):
                write_csv(path, run, kind, runner)  # type: ignore[arg-type]
    if arguments.vtk:
        with _filling(arguments.vtk):
            write_vtk(arguments.vtk, run, runner)
    thinned = f"The run is large, so its pictures and files have one frame in {run.stride}."
    return [f"Saved {', '.join(map(str, picture_paths(arguments)))}.", *([thinned] if run.stride > 1 else [])]


def _draw(arguments: argparse.Namespace, run: Run, runner: Runner, settings: RoseSettings) -> None:
    from app.force_chains import pictures
    from app.force_chains.figures import Figures
    from app.plots.export import write_picture
    from app.shell.application import application

    if sys.platform != "win32":
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application()
    figures, count = Figures(run, settings), len(run.frames)
    view = viewpoint_from(arguments) if figures.is_spatial and not settings.plane else None
    if view is None and viewpoint_from(arguments) != Viewpoint():
        raise InputError("--view, --slice, --above and --spheres are for a deep 3D sample, drawn without --plane.")
    if path := arguments.figure:
        with writing(path):
            write_picture(path, pictures.draw_figure(figures, (arguments.frame or count) - 1, view, path.suffix))
    if path := arguments.movie:
        with writing(path):
            pictures.write_movie(path, pictures.frame_painter(figures, view), count, runner)
    if path := arguments.movie_frames:
        with _filling(path):
            pictures.write_frames(path, pictures.frame_painter(figures, view), count, runner)


@contextlib.contextmanager
def _filling(folder: Path) -> Iterator[None]:
    """The frames of an earlier, longer run must not be left among the new ones."""
    earlier = _own_files(folder)
    make_folder(folder)
    for path in earlier:
        path.unlink()
    try:
        yield
    finally:
        for path in folder.iterdir():
            keep_receipt(path)


def _own_files(folder: Path) -> list[Path]:
    files = list(folder.iterdir()) if folder.is_dir() else []
    for path in files:
        if not (OWN_NAME.fullmatch(path.name) and path.is_file()) or holds_work(path):
            raise InputError(
                f"{folder} holds {path.name}, which Grainfit would not replace. Name a new or empty folder."
            )
    return files


def _files(arguments: argparse.Namespace) -> list[Path | None]:
    return [arguments.figure, arguments.movie, arguments.particles_out, arguments.contacts_out]


def _numbers(text: str, separator: str) -> tuple[float, ...]:
    try:
        return tuple(map(float, text.split(separator)))
    except ValueError:
        return ()
