"""The main window: its parts, and the ways in which files reach a workspace."""

import contextlib
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, QMimeData, QSize, Qt, QTimer
from PySide6.QtGui import (
    QAction,
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QResizeEvent,
)
from PySide6.QtWidgets import QMainWindow

from app.shell.places import START, Places
from app.shell.preferences import preferences, set_recent
from app.shell.preloading import PRELOADER
from app.shell.routing import EVERYTHING, solver_files, workspace_for
from app.shell.session import Session
from app.shell.side_bar import SideBar
from app.shell.start_page import StartPage
from app.shell.study_files import StudyFiles
from app.shell.toast import Toast
from app.shell.workspaces import WORKSPACES, has_work
from app.widgets.dialogs import ask, ask_folder, ask_open_many, resize_within_screen, tell
from app.widgets.layout import column, panel, row
from app.widgets.messages import Messages
from app.widgets.overrides import called_by_qt
from app.widgets.tab_order import focus_next
from app.widgets.theme import THEME
from app.widgets.workspace import Workspace
from app.window.menus import add_menus
from app.window.solver_work import SolverWork
from app.window.table_picker import TablePicker
from core.atomic import check_reachable
from core.errors import InputError
from core.study.file import SUFFIX
from core.tables.table import Source

USUAL_SIZE, SMALLEST_SIZE = QSize(1440, 880), QSize(880, 440)
SMALLEST_ROOMY_SIZE = QSize(1150, 600)


class MainWindow(QMainWindow):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.banner = Messages()
        self.banner.setContentsMargins(20, 8, 20, 8)
        self.files = StudyFiles(session, self.banner)
        self.start_page = StartPage(self.choose_files, self.choose_folder, self.paste)
        self.places = Places(session, self.start_page)
        report, manual = (
            QAction("Report", self, toolTip="Save a PDF report (Ctrl+P)"),
            QAction("Help", self, toolTip="The manual (F1)"),
        )
        report.triggered.connect(self.save_report)
        manual.triggered.connect(self.show_manual)
        self.side_bar = SideBar(self.places.switches, {"report": report, "help": manual})
        for name in WORKSPACES:
            self.side_bar.buttons[name].pressed.connect(partial(self.places.prepare, name))
        content = column(self.banner, self.places)
        layout = row(self.side_bar, content)
        for box in (content, layout):
            box.setSpacing(0)
        self.setCentralWidget(panel(layout))
        self.toast = Toast(self)
        self.solver = SolverWork(session, self.files, self.banner, lambda: self.place)
        self.tables = TablePicker(session)
        add_menus(self)
        self.menuBar().setCornerWidget(self.tables)
        self.setAcceptDrops(True)
        self.setMinimumSize(SMALLEST_SIZE)
        self.start_page.example_chosen.connect(self.open_example)
        self.start_page.study_chosen.connect(self.open_recent)
        self.files.saved.connect(self._show_title)
        self.files.saved.connect(self.start_page.list_recent)
        session.changed.connect(self._show_title)
        session.notified.connect(self.toast.remark)
        session.place_requested.connect(self.places.show_workspace)
        session.table_chosen.connect(self._add_table)
        session.reading_failed.connect(self._open_on_load_step)
        self.start_page.goal_chosen.connect(self.show_workspace)
        session.report_requested.connect(self.save_report)
        self._show_title()
        self.places.show_start_page()

    @property
    def place(self) -> str:
        return self.places.name

    def show_as_last_time(self) -> None:
        geometry = preferences().value("geometry")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            resize_within_screen(self, USUAL_SIZE.width(), USUAL_SIZE.height())
            if self.size() != USUAL_SIZE:
                self.setWindowState(Qt.WindowState.WindowMaximized)
        self.show()

    def show_workspace(self, name: str) -> Workspace:
        return self.places.show_workspace(name)

    def step(self, direction: int) -> None:
        if workspace := self.places.workspace:
            (workspace.next_button if direction > 0 else workspace.back_button).click()

    def choose_files(self) -> None:
        self.open_paths(ask_open_many(self, "Open a table, a study, a deck or dumps", EVERYTHING))

    def choose_folder(self) -> None:
        if folder := ask_folder(self, "Open a folder of dumps"):
            self.open_paths([folder])

    def open_recent(self, path: Path) -> None:
        # A study on a drive that is away for now stays in the list.
        with contextlib.suppress(InputError):
            check_reachable(path)
            set_recent(path, listed=path.exists())
        self.open_paths([path])
        self.start_page.list_recent()

    def open_paths(self, paths: Sequence[Path]) -> None:
        try:
            for path in paths:
                check_reachable(path)
        except InputError as error:
            tell(self, "The file was not opened.", str(error))
            return
        if missing := [path for path in paths if not path.exists()]:
            tell(
                self,
                f"{missing[0].name} was not found.",
                f"It may have been moved or deleted from {missing[0].parent}.",
            )
        elif any(path.suffix.lower() == SUFFIX for path in paths) and len(paths) > 1:
            tell(self, "A study opens on its own.", "Choose one study, or else tables or dumps.")
        elif paths and paths[0].suffix.lower() == SUFFIX:
            self.files.open(paths[0])
        elif decks := solver_files(paths):
            self.solver.open([path.absolute() for path in decks])
        elif paths:
            workspace: Any = self.places.workspace
            name = workspace_for(paths, self.place)
            if name == "calibration" and workspace and workspace.takes_paths(paths):
                return
            if self._make_room(name, paths[0].stem):
                self.show_workspace(name).open_paths([path.absolute() for path in paths])

    def open_example(self, name: str) -> None:
        if not has_work(self.session.study, name) or self.files.new():
            self.show_workspace(name).open_example()

    def paste(self) -> None:
        content = QGuiApplication.clipboard().mimeData()
        name = "surrogate" if self.place == START else self.place
        workspace: Any = self.places.workspace
        if paths := _paths_in(content):
            self.open_paths(paths)
        elif not QGuiApplication.clipboard().text().strip():
            self.toast.remark("There is no table to paste. Copy the cells in Excel first, with their headers.")
        elif not (name == "calibration" and workspace and workspace.takes_paste()) and self._make_room(name, "pasted"):
            self.show_workspace(name).paste()

    def save_report(self) -> None:
        PRELOADER.wait()
        from app.report.dialog import save_report

        save_report(self.session, self)

    @cached_property
    def manual(self) -> Any:
        PRELOADER.wait()
        from app.shell.manual import Manual

        return Manual(self)

    def show_manual(self) -> None:
        page = "campaigns" if self.place == "plan" and self.session.planning.solving else self.place
        self.manual.open_page("contents" if page == START else page)

    @called_by_qt
    def resizeEvent(self, _: QResizeEvent) -> None:
        THEME.set_compact(self.size().boundedTo(SMALLEST_ROOMY_SIZE) != SMALLEST_ROOMY_SIZE)

    @called_by_qt
    def focusNextPrevChild(self, forwards: bool) -> bool:
        return focus_next(self, forwards) or super().focusNextPrevChild(forwards)

    @called_by_qt
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            QTimer.singleShot(0, self, self.paste)
        elif event.matches(QKeySequence.StandardKey.Cancel) and self.places.workspace:
            self.places.workspace.cancel()
        else:
            super().keyPressEvent(event)

    @called_by_qt
    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _paths_in(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    @called_by_qt
    def dropEvent(self, event: QDropEvent) -> None:
        paths = _paths_in(event.mimeData())
        # The file manager waits until this returns, and opening may ask a question.
        QTimer.singleShot(0, self, lambda: self.open_paths(paths))
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    @called_by_qt
    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.files.may_discard())
        if event.isAccepted():
            preferences().setValue("geometry", self.saveGeometry())
            self.session.jobs.drop_all()
            self.solver.close()
            self.files.close()

    def _add_table(self, path: Path) -> None:
        self.session.edit_study("Add a table", self.session.study.with_new_table(path.stem))
        self.show_workspace(self.place).open_paths([path])

    def _open_on_load_step(self, sources: Sequence[Source]) -> None:
        workspace: Any = self.show_workspace("surrogate")
        workspace.open_sources(sources)

    def _make_room(self, place: str, name: str) -> bool:
        """Whether a new table may be loaded. It must not slip into a study that is about another one."""
        if (table := self.session.modelling.table) is None or place == "force-chains":
            return True
        text = "Start a new study with the new table, add it to this study, or put it in the place of this one?"
        answers = "New study", "Add it", "Replace the table", "Cancel"
        answer = ask(self, f"This study already holds {table.name}.", text, *answers)
        if answer == "Add it":
            self.session.edit_study("Add a table", self.session.study.with_new_table(name))
        return self.files.new() if answer == "New study" else answer != "Cancel"

    def _show_title(self) -> None:
        self.setWindowTitle(f"{self.session.name.replace('[*]', '[*][*]')}[*] – Grainfit")
        self.setWindowModified(self.session.modified)


def _paths_in(content: QMimeData | None) -> list[Path]:
    return [Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()] if content else []
