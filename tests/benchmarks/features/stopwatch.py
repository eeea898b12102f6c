"""How long the window takes over an action, and the longest pause of its event loop meanwhile."""

import time
from itertools import pairwise

from PySide6.QtCore import QEventLoop, Qt, QTimer

from tests.benchmarks.features.results import Timing

TICK_MILLISECONDS = 2
DRAWING_SECONDS = 0.005
"""With more processor time than this between two ticks, the window is still at work."""
QUIET_SECONDS = 0.15


def watch(action, busy, quiet=QUIET_SECONDS):
    """Runs the event loop from `action` until `busy` has been false, and nothing has been drawn, for a moment."""
    loop, timer = QEventLoop(), QTimer(interval=TICK_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
    walls, processors = [time.perf_counter()], [time.thread_time()]
    ended, acting = None, True

    def tick():
        nonlocal ended
        walls.append(time.perf_counter())
        processors.append(time.thread_time())
        if acting or ended is None or busy() or processors[-1] - processors[-2] > DRAWING_SECONDS:
            ended = walls[-1]
        elif walls[-1] - ended > quiet:
            loop.quit()

    # The ticks go on inside an action that runs an event loop of its own, as saving does.
    timer.timeout.connect(tick)
    timer.start()
    action()
    acting, ended = False, None
    loop.exec()
    timer.stop()
    pauses = (max(later - earlier for earlier, later in pairwise(clock)) for clock in (walls, processors))
    return Timing(ended - walls[0], *pauses)
