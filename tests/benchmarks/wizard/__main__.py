"""How the wizard feels: when the leaderboard starts to fill, the longest pause, Cancel, and the explanations' time."""

import argparse
import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from core.workers.pool import Pool
from core.workers.process import SINGLE_THREADED

WARM_UP_SECONDS = 6


def made_up(folder, rows, inputs=8):
    from core.tables.writing import write_table

    random = np.random.default_rng(0)
    x = random.uniform(size=(rows, inputs))
    y = np.sin(3 * x[:, 0] * x[:, 1]) + x[:, 2] ** 2 + 0.5 * x[:, 3] + random.normal(0, 0.02, rows)
    path = folder / f"made-up-{rows}.csv"
    write_table(path, [*(f"input {index}" for index in range(inputs)), "result"], np.column_stack([x, y]).tolist())
    return path


class Watch:
    """Runs the event loop, and keeps its longest pause."""

    def __init__(self):
        self.longest = 0.0

    def until(self, condition, action=lambda: None):
        from PySide6.QtCore import QEventLoop, Qt, QTimer

        loop, timer = QEventLoop(), QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
        started = last = time.perf_counter()

        def tick():
            nonlocal last
            now = time.perf_counter()
            self.longest, last = max(self.longest, now - last), now
            if condition():
                loop.quit()

        timer.timeout.connect(tick)
        timer.start()
        action()
        loop.exec()
        timer.stop()
        return time.perf_counter() - started

    def rest(self, seconds, action=lambda: None):
        end = time.perf_counter() + seconds
        self.until(lambda: time.perf_counter() > end, action)


def measure(path, pool):
    from app.shell.application import SWITCH_SECONDS, application, collect_garbage_in_window_thread
    from app.shell.preloading import PRELOADER
    from app.wizard.workspace import CROSS_VALIDATE, EVALUATE, MODELS
    from tests.screenshots.stage import Stage

    sys.setswitchinterval(SWITCH_SECONDS)
    collect_garbage_in_window_thread(application())
    stage, watch = Stage(pool, path.parent), Watch()
    window, session = stage.window, stage.window.session
    PRELOADER.start(then=pool.warm_up)

    def idle():
        return not session.jobs.busy

    window.open_paths([path])
    workspace = window.show_workspace("surrogate")
    # The user is still on the first two pages while the workers start.
    watch.until(idle)
    watch.rest(WARM_UP_SECONDS)
    watch.longest = 0
    watch.until(idle, lambda: workspace.go_to(MODELS))
    estimate = workspace.current_page.headline.text().rpartition("in ")[2].rstrip(".")
    first = watch.until(lambda: workspace.current_page.leaderboard.models, lambda: workspace.go_to(CROSS_VALIDATE))
    whole = first + watch.until(idle)
    tested = watch.until(lambda: session.study.surrogate.surrogates, lambda: workspace.go_to(EVALUATE))
    explained = watch.until(idle)
    tabs = workspace.current_page.tabs
    for index in range(tabs.count()):
        watch.rest(0.2, lambda index=index: tabs.setCurrentIndex(index))
    longest = watch.longest

    workspace.slot.edit_settings("Start again", seed=1)
    watch.rest(whole / 3)
    started = time.perf_counter()
    session.jobs.cancel("surrogate.fit")
    session.jobs.wait(10)
    print(
        f"{path.name}\n"
        f"  cross-validation {whole:.1f} s (estimated: {estimate})\n"
        f"  first rows after {first:.2f} s: 1/{whole / first:.0f} of it (target: within 1/20)\n"
        f"  final model {tested:.1f} s; SHAP, Sobol and learning curve {explained:.1f} s\n"
        f"  longest pause {1000 * longest:.0f} ms (target: under 100)\n"
        f"  Cancel {time.perf_counter() - started:.2f} s (target: within 1)"
    )
    stage.close()


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.wizard", description=__doc__)
    parser.add_argument("--rows", type=int, help="a made-up table of so many rows, in place of the example")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder, Pool() as pool:
        os.environ.update(SINGLE_THREADED, GRAINFIT_DATA=folder)
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        from app.wizard.workspace import EXAMPLE

        measure(made_up(Path(folder), arguments.rows) if arguments.rows else EXAMPLE, pool)


if __name__ == "__main__":
    main()
