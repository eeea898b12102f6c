"""Starts Qt and runs the window."""

import ctypes
import gc
import os
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication, QIcon
from PySide6.QtWidgets import QApplication

from app.shell.appearance import follow_appearance, wants_dark
from app.widgets.theme import THEME
from core.workers.pool import Pool
from resources import RESOURCES

# How long a working thread may keep the window's thread waiting, each time that Qt calls into Python.
SWITCH_SECONDS = 0.0005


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


def run_window(file: Path | None) -> int:
    from app.shell.faults import FaultHandler, start_log
    from app.shell.preloading import PRELOADER
    from app.shell.session import Session
    from app.shell.window import MainWindow

    if lacks_screen():
        print("grainfit: there is no screen for the window. 'grainfit --help' lists the commands.", file=sys.stderr)
        return 2
    start_log()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.setswitchinterval(SWITCH_SECONDS)
    qt = application(dark=None)
    collect_garbage_in_window_thread(qt)
    qt.styleHints().colorSchemeChanged.connect(lambda: follow_appearance())
    with Pool(background=True) as pool:
        window = MainWindow(Session(pool))
        FaultHandler(window, window.files.autosave).install()
        window.show_as_last_time()

        def after_first_frame() -> None:
            PRELOADER.start(then=pool.warm_up)
            window.files.offer_recovery()
            if file:
                window.open_paths([file])

        QTimer.singleShot(50, window, after_first_frame)
        code = qt.exec()
        PRELOADER.wait()
    window.session.jobs.wait(1)
    return code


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
