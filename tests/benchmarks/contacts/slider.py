"""Frames a second while the slider is dragged in the real window, with both charts painted each time."""

import time

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from app.force_chains.workspace import ROSES
from app.shell.application import application
from core.workers.pool import Pool
from tests.benchmarks.contacts.dumps import EXAMPLE, write_tiled
from tests.screenshots.stage import Stage

MOVES = 40


def drag(stage, folder):
    workspace = stage.window.show_workspace("force-chains")
    workspace.open_paths([folder])
    stage.settle()
    workspace.advance()
    stage.settle()
    slider, shown = workspace.page(ROSES).player.slider, []
    slider.valueChanged.connect(shown.append)
    right, middle = slider.width() - 8, slider.height() // 2
    QTest.mousePress(slider, Qt.MouseButton.LeftButton, pos=QPoint(right, middle))
    start = time.perf_counter(), time.process_time()
    for move in range(1, MOVES + 1):
        QTest.mouseMove(slider, QPoint(right - right * move // MOVES, middle))
        application().processEvents()
    seconds = time.perf_counter() - start[0], time.process_time() - start[1]
    QTest.mouseRelease(slider, Qt.MouseButton.LeftButton)
    return len(stage.window.session.study.contacts.runs[0].fullest.contacts), *(len(shown) / one for one in seconds)


def measure(scratch):
    application()
    with Pool(warm_modules=()) as pool:
        for folder, target in ((EXAMPLE, 30), (write_tiled(scratch / "film", 12, distinct=3), 5)):
            stage = Stage(pool, scratch)
            contacts, rate, unshared = drag(stage, folder)
            print(
                f"Slider, {contacts:,} contacts: {rate:.0f} frames a second "
                f"({unshared:.0f} by processor time; target {target})"
            )
            stage.close()
