"""Starts Qt and runs the window."""

import ctypes
import sys
from pathlib import Path

from PySide6.QtGui import QGuiApplication, QIcon
from PySide6.QtWidgets import QApplication

from app.shell.session import Session
from app.shell.window import MainWindow
from app.widgets.theme import THEME
from core.workers.pool import Pool
from resources import RESOURCES


def application() -> QApplication:
    """The process's one application, with the bundled font and the light theme."""
    existing = QApplication.instance()
    if sys.platform == "win32" and hasattr(ctypes.WinDLL("ntdll"), "wine_get_version"):
        # Wine 8 aborts when Qt asks it for the desktop's colours.
        QGuiApplication.setDesktopSettingsAware(False)
    qt = existing if isinstance(existing, QApplication) else QApplication(["grainfit"])
    if not qt.styleSheet():
        qt.setApplicationName("Grainfit")
        qt.setStyle("Fusion")
        qt.setWindowIcon(QIcon(str(RESOURCES / "icons" / "grainfit.svg")))
        THEME.apply(dark=False)
    return qt


def run_window(file: Path | None) -> int:
    qt = application()
    with Pool() as pool:
        window = MainWindow(Session(pool))
        window.show()
        if file:
            window.show_workspace("surrogate").open_paths([file])
        return qt.exec()
