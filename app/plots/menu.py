"""A chart's menu: copy, edit, export and zoom."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSizeF, Qt
from PySide6.QtGui import QAction, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QMenu, QToolButton

from app.plots import export
from app.plots.chart import Drawing, charts_of
from app.plots.dialog.figure_dialog import FigureDialog
from app.plots.scene.sheet import Sheet, name_of
from app.plots.theme import Theme
from app.widgets import dialogs
from app.widgets.latest import Latest
from core.errors import InputError
from core.tables.writing import clipboard_text, write_table

if TYPE_CHECKING:
    from app.plots.view import ChartView

ZOOM_STEP, WHOLE = 1.5, 1e7


class ChartMenu(QMenu):
    def __init__(self, view: "ChartView") -> None:
        super().__init__(view)
        self._view, zoom = view, view.zoom
        self.saving = Latest(self._tell, self)
        self._add("Copy picture", self.copy_picture, "Ctrl+C")
        self._add("Copy numbers", self.copy_numbers, "Ctrl+Shift+C")
        self.addSeparator()
        self._add("Edit and export…", self.edit)
        self._add("Save numbers as CSV…", self.save_numbers)
        self.addSeparator()
        self._add("Zoom in (or Ctrl and the wheel)", lambda: zoom(1 / ZOOM_STEP), "+")
        self._add("Zoom out", lambda: zoom(ZOOM_STEP), "-")
        self._add("Show all (or double-click)", lambda: zoom(WHOLE), "0")
        self.button = QToolButton(view)
        self.button.setText("…")
        self.button.setToolTip("Copy, edit, export or zoom")
        self.button.setFixedSize(30, 22)
        self.button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.button.clicked.connect(self.drop_down)
        self.button.hide()

    def copy_picture(self) -> None:
        """As on screen, zoom included, but always on white."""
        if self._view.edited and (shown := self._view.sheet):
            sheet = Sheet(self._view.edited, Theme(), QSizeF(shown.size()))
            sheet.take_zooms(shown.zooms())
            QGuiApplication.clipboard().setImage(export.image_of(sheet))

    def copy_numbers(self) -> None:
        if drawing := self._view.drawing:
            QGuiApplication.clipboard().setText(clipboard_text(*export.table_of(drawing)))

    def edit(self, file_name: str = "") -> None:
        view = self._view
        if view.drawing and view.sheet and charts_of(view.drawing):
            name = file_name or _file_name(view.drawing)
            FigureDialog(view, view.drawing, view.sheet.zooms(), view.kept, name).open()

    def save_numbers(self) -> None:
        if (drawing := self._view.drawing) is None:
            return
        if path := dialogs.ask_save(self._view, "Save the numbers", f"{_file_name(drawing)}.csv", "CSV table (*.csv)"):
            self.saving.request(partial(_write_numbers, path, drawing))

    def _tell(self, problem: str) -> None:
        if problem:
            dialogs.tell(self._view, problem, "")

    def _add(self, text: str, act: Callable[[], None], shortcut: str = "") -> None:
        action = QAction(text, self)
        action.setShortcut(QKeySequence(shortcut))
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(lambda: act())
        self.addAction(action)
        self._view.addAction(action)

    def drop_down(self) -> None:
        self.popup(self.button.mapToGlobal(self.button.rect().bottomLeft()))


def _file_name(drawing: Drawing) -> str:
    return " ".join(re.findall(r"\w+", name_of(drawing)))[:60] or "chart"


def _write_numbers(path: Path, drawing: Drawing) -> str:
    """Returns what went wrong, if anything."""
    try:
        write_table(path, *export.table_of(drawing))
    except InputError as error:
        return str(error)
    return ""
