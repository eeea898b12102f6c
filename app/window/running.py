"""Runs the window."""

import signal
import sys
from pathlib import Path

from PySide6.QtCore import QTimer

from app.shell.appearance import follow_appearance
from app.shell.application import application, collect_garbage_in_window_thread, lacks_screen
from app.shell.faults import FaultHandler, start_log
from app.shell.preloading import PRELOADER
from app.shell.session import Session
from app.window.main_window import MainWindow
from core.workers.pool import Pool

# How long a working thread may keep the window's thread waiting, each time that Qt calls into Python.
SWITCH_SECONDS = 0.0005


def run_window(file: Path | None) -> int:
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
        PRELOADER.stop()
    window.session.jobs.wait(1)
    return code
