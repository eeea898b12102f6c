"""A chart's menu: copy, save and zoom."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSizeF, Qt
from PySide6.QtGui import QAction, QGuiApplication, QImage, QKeySequence
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from app.plots import export
from app.plots.chart import Drawing
from app.plots.scene.sheet import Sheet, name_of
from app.plots.theme import Theme
from app.widgets import dialogs
from app.widgets.latest import Latest
from core.atomic import replacing
from core.errors import InputError
from core.tables.writing import clipboard_text, write_table

FILTERS = {".png": "PNG picture (*.png)", ".svg": "SVG drawing (*.svg)", ".csv": "CSV table (*.csv)"}
ZOOM_STEP, WHOLE = 1.5, 1e7


class ChartMenu(QMenu):
    def __init__(
        self, view: QWidget, shown: Callable[[], tuple[Drawing | None, Sheet | None]], zoom: Callable[[float], None]
    ) -> None:
        super().__init__(view)
        self._view, self._shown = view, shown
        self.saving = Latest(self._tell, self)
        self._add("Copy picture", self.copy_picture, "Ctrl+C")
        self._add("Copy numbers", self.copy_numbers, "Ctrl+Shift+C")
        self.addSeparator()
        self._add("Save as PNG…", lambda: self.save(".png"))
        self._add("Save as SVG…", lambda: self.save(".svg"))
        self._add("Save as CSV…", lambda: self.save(".csv"))
        self.addSeparator()
        self._add("Zoom in (or Ctrl and the wheel)", lambda: zoom(1 / ZOOM_STEP), "+")
        self._add("Zoom out", lambda: zoom(ZOOM_STEP), "-")
        self._add("Show all (or double-click)", lambda: zoom(WHOLE), "0")
        self.button = QToolButton(view)
        self.button.setText("…")
        self.button.setToolTip("Copy, save or zoom")
        self.button.setFixedSize(30, 22)
        self.button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.button.clicked.connect(self.drop_down)
        self.button.hide()

    def copy_picture(self) -> None:
        if sheet := self._paper_sheet():
            QGuiApplication.clipboard().setImage(export.image_of(sheet))

    def copy_numbers(self) -> None:
        if drawing := self._shown()[0]:
            QGuiApplication.clipboard().setText(clipboard_text(*export.table_of(drawing)))

    def save(self, suffix: str) -> None:
        drawing, sheet = self._shown()[0], self._paper_sheet()
        if drawing is None or sheet is None:
            return
        name = " ".join(re.findall(r"\w+", name_of(drawing)))[:60] or "chart"
        if not (path := dialogs.ask_save(self._view, "Save the chart", name + suffix, FILTERS[suffix])):
            return
        content = drawing if suffix == ".csv" else export.image_of(sheet) if suffix == ".png" else export.svg_of(sheet)
        self.saving.request(partial(_write, path, content))

    def _tell(self, problem: str) -> None:
        if problem:
            dialogs.tell(self._view, problem, "")

    def _paper_sheet(self) -> Sheet | None:
        """As on screen, zoom included, but always on white."""
        drawing, shown = self._shown()
        if drawing is None or shown is None:
            return None
        sheet = Sheet(drawing, Theme(), QSizeF(shown.size()))
        sheet.copy_zoom(shown)
        return sheet

    def _add(self, text: str, act: Callable[[], None], shortcut: str = "") -> None:
        action = QAction(text, self)
        action.setShortcut(QKeySequence(shortcut))
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(lambda: act())
        self.addAction(action)
        self._view.addAction(action)

    def drop_down(self) -> None:
        self.popup(self.button.mapToGlobal(self.button.rect().bottomLeft()))


def _write(path: Path, content: Drawing | QImage | bytes) -> str:
    """Returns what went wrong, if anything."""
    try:
        if isinstance(content, QImage | bytes):
            with replacing(path) as file:
                file.write(export.png_of(content) if isinstance(content, QImage) else content)
        else:
            write_table(path, *export.table_of(content))
    except InputError as error:
        return str(error)
    return ""
