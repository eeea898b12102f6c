"""What happens on an unexpected error: the log, a copy of the user's work, and a plain dialog."""

import contextlib
import logging
import platform
import sys
import threading
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from app.failures import explain
from app.shell.preferences import data_folder
from app.widgets.controls import button
from app.widgets.dialogs import ask, resize_within_screen, tell
from app.widgets.layout import column, row
from app.widgets.text import ElidedLabel
from core.version import VERSION

MOST_LOG_BYTES = 1_000_000
# An error in painting comes again with every frame.
SECONDS_BEFORE_REPEATING = 30


def log_file() -> Path:
    return data_folder() / "grainfit.log"


def start_log() -> None:
    """The program runs without a log if it cannot write one."""
    file = log_file()
    with contextlib.suppress(OSError):
        if file.stat().st_size > MOST_LOG_BYTES:
            file.replace(file.with_suffix(".old.log"))
    with contextlib.suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        handlers: list[logging.Handler] = [logging.FileHandler(file, encoding="utf-8"), logging.StreamHandler()]
        handlers[1].setLevel(logging.ERROR)
        logging.basicConfig(handlers=handlers, format="%(asctime)s %(levelname)s %(message)s", force=True)
    logging.captureWarnings(True)
    logging.getLogger(__name__).setLevel(logging.INFO)
    logging.getLogger(__name__).info("Grainfit %s, Python %s, %s", VERSION, platform.python_version(), sys.platform)


def show_log(parent: QWidget) -> None:
    try:
        text = log_file().read_text(encoding="utf-8", errors="replace")
    except OSError:
        text = "Nothing has been logged."
    dialog = QDialog(parent)
    dialog.setWindowTitle("Grainfit log")
    view = QPlainTextEdit(text, readOnly=True, tabChangesFocus=True)
    view.setAccessibleName("Log")
    view.moveCursor(view.textCursor().MoveOperation.End)
    copy = button("Copy", lambda: QGuiApplication.clipboard().setText(text))
    layout = column(view, row(ElidedLabel(str(log_file()), "muted"), None, copy, button("Close", dialog.accept)))
    layout.setContentsMargins(12, 12, 12, 12)
    dialog.setLayout(layout)
    resize_within_screen(dialog, 860, 520)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()


class FaultHandler(QObject):
    _raised = Signal(object)

    def __init__(self, window: QWidget, keep_work: Callable[[], None]) -> None:
        super().__init__(window)
        self._window, self._keep_work = window, keep_work
        self._asking = False
        self._last_seen: dict[str, float] = {}
        self._raised.connect(self._tell_user, Qt.ConnectionType.QueuedConnection)

    def install(self) -> None:
        sys.excepthook = self.handle
        threading.excepthook = lambda fault: self.handle(fault.exc_type, fault.exc_value, fault.exc_traceback)

    def handle(self, kind: type[BaseException], error: BaseException | None, trace: TracebackType | None) -> None:
        error = error or kind()
        place = "".join(traceback.format_tb(trace, limit=-1))
        repeated = time.monotonic() < self._last_seen.get(place, -SECONDS_BEFORE_REPEATING) + SECONDS_BEFORE_REPEATING
        self._last_seen[place] = time.monotonic()
        if explain(error) or not repeated:
            logging.getLogger(__name__).error("Unexpected error", exc_info=error)
            self._raised.emit(error)

    def _tell_user(self, error: BaseException) -> None:
        if self._asking or not self._window.isVisible():
            return
        self._asking = True
        self._keep_work()
        headline = "Grainfit met an unexpected error."
        text = (
            "The last step may not have finished. Your work is still open, and is being kept in a recovery copy. "
            "The log has the details."
        )
        if cause := explain(error):
            tell(self._window, "That did not work.", cause)
        elif ask(self._window, headline, text, "Show log", "Carry on") == "Show log":
            show_log(self._window)
        self._asking = False
