"""Starts Qt."""

import ctypes
import gc
import os
import sys

from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication, QIcon
from PySide6.QtWidgets import QApplication

from app.shell.appearance import wants_dark
from app.widgets.theme import THEME
from resources import RESOURCES


def lacks_screen() -> bool:
    return sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))


def application(dark: bool | None = False) -> QApplication:
    """The process's one application, with the bundled font and a theme. None stands for the user's choice."""
    existing = QApplication.instance()
    if lacks_screen():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    if sys.platform == "win32" and hasattr(ctypes.WinDLL("ntdll"), "wine_get_version"):
        # Wine 8 aborts when Qt asks it for the desktop's colours.
        QGuiApplication.setDesktopSettingsAware(False)
    qt = existing if isinstance(existing, QApplication) else QApplication(["grainfit"])
    if not qt.styleSheet():
        qt.setApplicationName("Grainfit")
        qt.setStyle("Fusion")
        qt.setWindowIcon(QIcon(str(RESOURCES / "icons" / "grainfit.svg")))
        THEME.apply(wants_dark() if dark is None else dark)
    return qt


def collect_garbage_in_window_thread(qt: QApplication) -> None:
    """Python would collect in whichever thread is running, and Qt crashes if a widget is deleted in another."""

    def collect() -> None:
        due = [generation for generation in range(3) if gc.get_count()[generation] > gc.get_threshold()[generation]]
        if due:
            gc.collect(max(due))

    gc.disable()
    timer = QTimer(qt, interval=500)
    timer.timeout.connect(collect)
    timer.start()
