"""The Save button under a run's chains: figures, movies, tables and files for ParaView."""

import itertools
import re
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QMenu, QPushButton

from app.force_chains import pictures
from app.force_chains.figures import Figures
from app.widgets import dialogs
from app.widgets.page import Page
from core.contacts.reading.meanings import Kind
from core.contacts.viewpoint import Viewpoint
from core.contacts.writing.columns import kinds_in
from core.contacts.writing.folders import make_folder
from core.contacts.writing.table import write_csv
from core.contacts.writing.vtk import write_vtk
from core.workers.tasks import Runner

JOB = "contacts.save"
CHECK_SECONDS = 0.1
Shown = tuple[Figures, int, Viewpoint | None]


class SaveButton(QPushButton):
    _wanted = Signal(object)

    def __init__(self, page: Page, shown: Callable[[], Shown], export: Callable[[str], object]) -> None:
        super().__init__("Save")
        self._page, self._shown, self._export = page, shown, export
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._wanted.connect(self._do, Qt.ConnectionType.QueuedConnection)
        menu = QMenu(self)
        self.figure = menu.addAction("Figure of this frame…", self._save_figure)
        self.movie = menu.addAction("Movie (GIF)…", self._save_movie)
        self.frames = menu.addAction("Numbered frames (PNG)…", self._save_frames)
        menu.addSeparator()
        self.particles = menu.addAction("Particles (CSV)…", partial(self._save_table, "particles"))
        self.contacts = menu.addAction("Contacts (CSV)…", partial(self._save_table, "contacts"))
        self.vtk = menu.addAction("For ParaView (VTK)…", self._save_vtk)
        menu.aboutToShow.connect(self._offer)
        self.setMenu(menu)

    def _offer(self) -> None:
        figures = self._shown()[0]
        for action in (self.figure, self.vtk):
            action.setEnabled(figures.has_positions)
        for action in (self.movie, self.frames):
            action.setEnabled(figures.has_positions and len(figures.run.frames) > 1)
        self.particles.setEnabled("particles" in kinds_in(figures.run))

    def _save_figure(self) -> None:
        self._export(self._name(f"frame {self._shown()[1] + 1}"))

    def _save_movie(self) -> None:
        if path := dialogs.ask_save(self, "Save the movie", self._name("chains.gif"), "Animated GIF (*.gif)"):
            self._save(path, self._filming(pictures.write_movie, path))

    def _save_frames(self) -> None:
        if folder := self._new_folder("frames"):
            self._fill(folder, self._filming(pictures.write_frames, folder))

    def _save_table(self, kind: Kind) -> None:
        run = self._shown()[0].run
        if path := dialogs.ask_save(self, f"Save the {kind}", self._name(f"{kind}.csv"), "CSV (*.csv)"):
            self._save(path, partial(write_csv, path, run, kind))

    def _save_vtk(self) -> None:
        if folder := self._new_folder("vtk"):
            self._fill(folder, partial(write_vtk, folder, self._shown()[0].run))

    def _name(self, ending: str) -> str:
        return " ".join([*re.findall(r"[\w-]+", self._shown()[0].run.name[:60]), ending])

    def _new_folder(self, ending: str) -> Path | None:
        """The files get a folder of their own, so that they replace nothing."""
        if not (parent := dialogs.ask_folder(self, f"Where to make the folder '{self._name(ending)}'")):
            return None
        names = (self._name(f"{ending} {number}" if number > 1 else ending) for number in itertools.count(1))
        return next(parent / name for name in names if not (parent / name).exists())

    def _save(self, path: Path, write: Callable[[Runner], None]) -> None:
        # A job is named after its file, so that saving another does not stop it.
        self._page.run_saving(f"{JOB}.{path}", path, write)

    def _fill(self, folder: Path, write: Callable[[Runner], None]) -> None:
        def work(runner: Runner) -> None:
            make_folder(folder)
            write(runner)

        notified = self._page.session.notified
        self._page.run(f"{JOB}.{folder}", work, lambda _: notified.emit(f"Saved in {folder.name}"), "Saving…")

    def _filming(
        self, write: Callable[[Path, pictures.Painter, int, Runner], None], path: Path
    ) -> Callable[[Runner], None]:
        """The job's thread asks the window's thread for each frame, since only that one may draw."""
        figures, _, view = self._shown()
        paint = pictures.frame_painter(figures, view)

        def painted(runner: Runner, index: int) -> QImage:
            future: Future[QImage] = Future()
            self._wanted.emit(partial(_fulfil, future, partial(paint, index)))
            while wait([future], CHECK_SECONDS).not_done:
                runner.check()
            return future.result()

        return lambda runner: write(path, partial(painted, runner), len(figures.run.frames), runner)

    def _do(self, work: Callable[[], None]) -> None:
        work()


def _fulfil(future: Future[QImage], paint: Callable[[], QImage]) -> None:
    try:
        future.set_result(paint())
    except Exception as error:
        future.set_exception(error)
