"""The longest pause of the window's event loop in each step of the three examples, and in saving and reopening them."""

import os
import sys
import tempfile
import time
from functools import partial
from itertools import pairwise
from pathlib import Path

from core.workers.process import SINGLE_THREADED

QUIET_SECONDS = 0.4


def measure(name, act, busy):
    """The processor column counts the window's own thread alone, so it holds on a busy machine too."""
    from PySide6.QtCore import QEventLoop, Qt, QTimer

    loop, timer = QEventLoop(), QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    ticks = [(time.perf_counter(), time.thread_time())]
    last_busy = None

    def tick():
        nonlocal last_busy
        ticks.append((time.perf_counter(), time.thread_time()))
        if busy() or last_busy is None or ticks[-1][0] - ticks[-2][0] > 0.05:
            last_busy = ticks[-1][0]
        elif ticks[-1][0] - last_busy > QUIET_SECONDS:
            loop.quit()

    timer.timeout.connect(tick)
    QTimer.singleShot(0, act)
    timer.start()
    loop.exec()
    timer.stop()
    wall, processor = (max(b[clock] - a[clock] for a, b in pairwise(ticks)) for clock in (0, 1))
    print(f"{name:<34}{last_busy - ticks[0][0]:8.2f}{1000 * wall:12.0f}{1000 * processor:16.0f}", flush=True)


def main(folder):
    os.environ.update(SINGLE_THREADED, GRAINFIT_DATA=str(folder))
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

    from app.shell.application import SWITCH_SECONDS, application, collect_garbage_in_window_thread
    from app.shell.preloading import PRELOADER
    from app.shell.session import Origin
    from app.shell.workspaces import WORKSPACES
    from core.workers.pool import Pool
    from tests.screenshots.stage import Stage

    sys.setswitchinterval(SWITCH_SECONDS)
    collect_garbage_in_window_thread(application())
    print(f"{'':<34}{'took, s':>8}{'pause, ms':>12}{'processor, ms':>16}")
    with Pool() as pool:
        stage = Stage(pool, folder)
        window, file = stage.window, folder / "examples.grainfit"
        step = partial(measure, busy=lambda: window.session.jobs.busy)
        measure("Start page", lambda: PRELOADER.start(pool.warm_up), lambda: PRELOADER.busy)
        for name in sys.argv[1:] or WORKSPACES:
            step(f"{name}: example", partial(window.open_example, name))
            workspace = window.show_workspace(name)
            for index in range(workspace.index + 1, len(workspace.steps)):
                step(f"{name}: {workspace.steps[index].title}", partial(workspace.go_to, index))
        window.session.origin = Origin.of(file)
        measure("Save", window.files.save, lambda: window.session.modified)
        study = window.session.study
        measure("Reopen", partial(window.open_paths, [file]), lambda: window.session.study is study)
        print(f"The study is {file.stat().st_size / 1e6:.1f} MB. Target: no pause over 100 ms.")
        stage.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
