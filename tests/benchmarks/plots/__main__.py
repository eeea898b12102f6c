"""The profiler's frame rate under a real drag, and the time that the report takes.

By default on the packing example, fitted at the standard effort: python -m tests.benchmarks.plots [STUDY]
"""

import os
import sys
import tempfile
import time
from pathlib import Path

from core.workers.process import SINGLE_THREADED
from tests.app.plots.mouse import pixel_of

FRAMES = 200


def example(pool):
    from app.wizard.workspace import EXAMPLE
    from core.study.modelling import Modelling
    from core.study.modelling_steps import run_steps
    from core.study.study import Study
    from core.tables.reading.files import read_table
    from core.tables.roles.guessing import guess_choices

    table = read_table(EXAMPLE)
    return Study(run_steps(Modelling(table, guess_choices(table)), pool.runner()))


def frame_seconds(qt, profiler):
    """From each move of the mouse until its curves are on screen."""
    import numpy as np
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest

    def draw():
        while profiler.work.busy:
            qt.processEvents()
            time.sleep(0.001 * profiler.work.busy)
        qt.processEvents()

    draw()
    view, target = profiler.view, profiler.profile.targets[0]
    x = np.interp(np.sin(np.linspace(0, 12, FRAMES)), (-1, 1), target.curves[0].x[[0, -1]])
    places = [pixel_of(view, each, target.prediction.value).toPoint() for each in x]
    QTest.mousePress(view.viewport(), Qt.MouseButton.LeftButton, pos=places[0])
    seconds = []
    for place in places[1:]:
        started, before = time.perf_counter(), profiler.profile
        QTest.mouseMove(view.viewport(), place)
        draw()
        if profiler.profile is not before:
            seconds.append(time.perf_counter() - started)
    QTest.mouseRelease(view.viewport(), Qt.MouseButton.LeftButton, pos=places[-1])
    return seconds


def main():
    os.environ.update(SINGLE_THREADED)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

    from app.report.document import report_of
    from app.shell.application import application
    from core.study.file import open_study
    from core.workers.pool import Pool
    from tests.screenshots.stage import Stage

    qt = application()
    with Pool() as pool, tempfile.TemporaryDirectory() as folder:
        os.environ["GRAINFIT_DATA"] = folder
        study = open_study(Path(sys.argv[1])) if sys.argv[1:] else example(pool)
        stage = Stage(pool, Path(folder))
        stage.window.session.load(study)
        workspace = stage.window.show_workspace("surrogate")
        workspace.go_to(len(workspace.steps) - 1)
        stage.settle()
        profiler = workspace.current_page.profile.profiler
        started = time.process_time()
        seconds = frame_seconds(qt, profiler)
        processor = (time.process_time() - started) / len(seconds)
        models = ", ".join(each.model for each in profiler.surrogates)
        print(f"Profiler ({models}; {len(profiler.fields)} inputs; {qt.platformName()}), {len(seconds)} frames:")
        print(f"  {len(seconds) / sum(seconds):.0f} frames a second (target 30), slowest {1000 * max(seconds):.0f} ms")
        print(f"  {1000 * processor:.0f} ms of processor time a frame")
        stage.close()
    started = time.perf_counter()
    size = len(report_of(study))
    print(f"Report: {time.perf_counter() - started:.1f} s, {size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
