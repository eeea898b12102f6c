"""Long work in a thread, with its news delivered in the window's thread."""

import threading
import time
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from app.failures import explain
from core.errors import Cancelled
from core.workers.pool import Pool
from core.workers.tasks import Progress, Runner

Work = Callable[[Runner], Any]


class Job:
    """Exactly one of `done`, `failed` and `cancelled` is called, unless the job is dropped. `ended` comes first."""

    def __init__(
        self,
        done: Callable[[Any], object],
        failed: Callable[[str], object],
        progressed: Callable[[Progress], object] | None = None,
        cancelled: Callable[[Any], object] | None = None,
        ended: Callable[[], object] | None = None,
    ) -> None:
        self.done, self.failed, self.progressed, self.cancelled, self.ended = done, failed, progressed, cancelled, ended
        self.runner = Runner()
        self.started = time.monotonic()
        self.partial: Any = None
        self.unseen: Progress | None = None


class Jobs(QObject):
    """The running jobs, each under a name. Starting one drops the job that had its name."""

    changed = Signal()
    _progressed = Signal(str, object)
    _finished = Signal(str, object, object)

    def __init__(self, pool: Pool, parent: QObject) -> None:
        super().__init__(parent)
        self._pool = pool
        self._running: dict[str, Job] = {}
        self._threads: list[threading.Thread] = []
        self._progressed.connect(self._show_progress, Qt.ConnectionType.QueuedConnection)
        self._finished.connect(self._finish, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._running)

    @property
    def seconds_at_stake(self) -> float:
        """How long the oldest has run."""
        return max((time.monotonic() - job.started for job in self._running.values()), default=0)

    def running(self, name: str) -> bool:
        return name in self._running

    def start(self, name: str, work: Work, job: Job) -> None:
        def report(progress: Progress) -> None:
            job.partial = job.partial if progress.partial is None else progress.partial
            job.unseen = progress
            self._progressed.emit(name, job)

        def run() -> None:
            # The outcome travels in a function, since a signal would turn tuples and dicts into Qt's own types.
            try:
                result = work(job.runner)
                self._finished.emit(name, job, lambda: job.done(result))
            except Cancelled:
                self._finished.emit(name, job, lambda: job.cancelled and job.cancelled(job.partial))
            except Exception as error:
                self._finished.emit(name, job, lambda error=error: _fail(job, error))

        self.drop(name)
        job.runner = self._pool.runner(report)
        self._running[name] = job
        thread = threading.Thread(target=run, name=name, daemon=True)
        self._threads = [*(each for each in self._threads if each.is_alive()), thread]
        thread.start()
        self.changed.emit()

    def cancel(self, name: str) -> None:
        """Stop a job for the user. Its `cancelled` gets the last partial result, or None."""
        if (job := self.drop(name)) and job.cancelled:
            job.cancelled(job.partial)

    def drop(self, name: str) -> Job | None:
        """Stop a job and ignore whatever comes of it."""
        if job := self._running.get(name):
            job.runner.cancel()
            self._end(name)
        return job

    def drop_all(self) -> None:
        for name in list(self._running):
            self.drop(name)

    def wait(self, seconds: float) -> None:
        for thread in self._threads:
            thread.join(seconds)

    def _end(self, name: str) -> None:
        job = self._running.pop(name)
        if job.ended:
            job.ended()
        self.changed.emit()

    def _show_progress(self, name: str, job: Job) -> None:
        # Reports that arrive faster than they are drawn collapse into the latest.
        progress, job.unseen = job.unseen, None
        if progress and job.progressed and self._running.get(name) is job:
            job.progressed(Progress(progress.fraction, progress.message, job.partial))

    def _finish(self, name: str, job: Job, deliver: Callable[[], object]) -> None:
        if self._running.get(name) is job:
            self._end(name)
            deliver()


def _fail(job: Job, error: Exception) -> None:
    message = explain(error)
    job.failed(message or "This stopped with an unexpected error. Help > Show log has the details.")
    if message is None:
        raise error
