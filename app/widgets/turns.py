"""Spreading the window's work over turns of the event loop."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer


def in_next_turn(owner: QObject, work: Callable[[], object]) -> None:
    """After what is waiting has been painted. `QTimer.singleShot(0)` would come before that, in the same pause."""
    timer = QTimer(owner, singleShot=True)
    timer.timeout.connect(timer.deleteLater)
    timer.timeout.connect(work)
    # On Windows a timer of no length is queued like that too, so it is started from the queue.
    QTimer.singleShot(0, timer, timer.start)
