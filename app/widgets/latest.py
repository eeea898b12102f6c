"""Keeping up with a drag, however long each frame's numbers take."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any

from PySide6.QtCore import QObject, QThreadPool, QTimer

PATIENCE_SECONDS = 0.04
POLL_MILLISECONDS = 10


class Latest(QObject):
    """Does one piece of work at a time in a thread. Of those asked for meanwhile, only the last is done.

    A quick result is delivered before the window is next drawn, and a slow one does not hold the window up.
    """

    def __init__(self, deliver: Callable[[Any], None], parent: QObject) -> None:
        super().__init__(parent)
        self._deliver = deliver
        self._wanted: Callable[[], object] | None = None
        self._running: Future[object] | None = None
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._advance)

    @property
    def busy(self) -> bool:
        return bool(self._wanted or self._running)

    def request(self, work: Callable[[], object]) -> None:
        self._wanted = work
        self._timer.start(0)

    def drop(self) -> None:
        self._wanted = self._running = None

    def _advance(self) -> None:
        if self._wanted and not self._running:
            self._running, self._wanted = _start(self._wanted), None
            wait([self._running], PATIENCE_SECONDS)
        if self._running and self._running.done():
            finished, self._running = self._running, None
            self._deliver(finished.result())
        if self.busy:
            self._timer.start(POLL_MILLISECONDS if self._running else 0)


def _start(work: Callable[[], object]) -> Future[object]:
    future: Future[object] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    QThreadPool.globalInstance().start(run)
    return future
