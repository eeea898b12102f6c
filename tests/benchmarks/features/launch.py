"""Starts the real program, and takes over once its window is drawn."""

import os


def launch(data_folder, then):
    """Calls `then(window)` in the event loop. With no screen, the window is drawn off screen."""
    os.environ["GRAINFIT_DATA"] = str(data_folder)

    from PySide6.QtCore import QTimer
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QMainWindow

    from app.cli.dispatch import dispatch
    from app.shell.application import application

    def take_over():
        (window,) = (each for each in qt.topLevelWidgets() if isinstance(each, QMainWindow))
        QTest.qWaitForWindowExposed(window)
        qt.processEvents()
        try:
            then(window)
        finally:
            qt.exit()

    qt = application()
    QTimer.singleShot(0, take_over)
    dispatch([])
