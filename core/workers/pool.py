"""A pool of worker processes that jobs share, each of which can be ended and replaced alone."""

import math
import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from multiprocessing.connection import wait
from typing import Any, Self

from core.errors import Cancelled
from core.workers.tasks import Outcome, Progress, Runner, Task, TaskFailed
from core.workers.worker import Crashed, Worker

FITTING_MODULES = (
    "core.benchmark.folds",
    "scipy.optimize",
    "sklearn.ensemble",
    "sklearn.linear_model",
    "lightgbm",
    "xgboost",
    "optuna",
)
POLL_SECONDS = 0.02
# Each process holds its own copy of the libraries and the data.
MOST_WORKERS = 12


def core_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MOST_WORKERS)


class Pool:
    def __init__(
        self, size: int | None = None, warm_modules: Sequence[str] = FITTING_MODULES, background: bool = False
    ) -> None:
        """In the `background`, the processes give way to the window's thread."""
        self.size = size or core_count()
        self._new_worker = partial(Worker, warm_modules, background)
        self._cold_worker = partial(Worker, (), background)
        self._lock = threading.Lock()
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def warm_up(self) -> None:
        """Start the processes, which import the fitting libraries while they have nothing else to do."""
        with self._lock:
            while not self._closed and len(self._idle) + len(self._busy) < self.size:
                self._idle.append(self._new_worker())

    def runner(self, on_progress: Callable[[Progress], None] | None = None) -> "PoolRunner":
        return PoolRunner(self, on_progress)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for worker in self._busy:
                worker.process.kill()
            while self._idle:
                self._idle.pop().end()

    def acquire(self, first_of_job: bool, cold: bool = False) -> Worker | None:
        """A free worker. A job's first is never refused, so that a short job does not wait for a long one.

        A `cold` one is new, and imports only what its tasks need: loading some other library may be what crashes.
        """
        with self._lock:
            if self._closed:
                raise Cancelled
            if len(self._busy) >= self.size and not first_of_job:
                return None
            self._idle = [worker for worker in self._idle if worker.process.is_alive()]
            worker = self._cold_worker() if cold else self._idle.pop() if self._idle else self._new_worker()
            self._busy.add(worker)
            return worker

    def release(self, worker: Worker) -> None:
        with self._lock:
            self._busy.remove(worker)
            if self._closed or worker.connection.closed or len(self._idle) >= self.size:
                worker.end()
            else:
                self._idle.append(worker)


class PoolRunner(Runner):
    def __init__(self, pool: Pool, on_progress: Callable[[Progress], None] | None = None) -> None:
        super().__init__(on_progress)
        self._pool = pool
        self._running: dict[Worker, tuple[Task, float]] = {}

    def run(self, tasks: Iterable[Task], common: tuple[Any, ...] = ()) -> Iterator[Outcome]:
        """A task whose process dies gets one more try, in a new process."""
        waiting = iter(tasks)
        queue = list(islice(waiting, 1))
        retried: list[Task] = []
        outcomes: list[Outcome] = []

        def is_retry(task: Task) -> bool:
            return any(task is each for each in retried)

        try:
            while queue or self._running or outcomes:
                self.check()
                while queue and (worker := self._pool.acquire(not self._running, cold=is_retry(queue[-1]))):
                    task = queue.pop()
                    self._running[worker] = (task, time.monotonic() + (task.timeout or math.inf))
                    worker.start(task, common)
                    queue = queue or list(islice(waiting, 1))
                yield from outcomes
                outcomes = []
                for task, outcome in self._collect():
                    if isinstance(outcome.error, Crashed) and not is_retry(task):
                        retried.append(task)
                        queue.append(task)
                    else:
                        outcomes.append(outcome)
        finally:
            for worker in list(self._running):
                worker.end()
                self._release(worker)

    def cancel(self) -> None:
        super().cancel()
        for worker in list(self._running):
            worker.process.kill()

    def _collect(self) -> Iterator[tuple[Task, Outcome]]:
        ready = wait([worker.connection for worker in self._running], POLL_SECONDS) if self._running else []
        self.check()
        for worker, (task, deadline) in list(self._running.items()):
            if worker.connection in ready:
                outcome = worker.outcome(task)
            elif time.monotonic() > deadline:
                worker.end()
                outcome = Outcome(task.key, error=TaskFailed(f"The work was stopped after {task.timeout:.0f} s."))
            else:
                continue
            self._release(worker)
            yield task, outcome

    def _release(self, worker: Worker) -> None:
        del self._running[worker]
        self._pool.release(worker)
