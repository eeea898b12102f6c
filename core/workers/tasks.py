"""What long work is made of, and how it is handed to whoever runs it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from core.errors import Cancelled, InputError

T = TypeVar("T")


@dataclass(frozen=True)
class Task:
    """A call of a module-level function with picklable arguments. `key` stays with the caller."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...] = ()
    key: Any = None
    timeout: float | None = None


class TaskFailed(Exception):
    """A task's process crashed, ran out of time, or could not load a library."""


@dataclass(frozen=True)
class Outcome:
    key: Any
    value: Any = None
    error: Exception | None = None

    def result(self) -> Any:
        if self.error is not None:
            raise self.error
        return self.value

    @property
    def reason(self) -> str:
        """Why the task failed, in one line."""
        if isinstance(self.error, InputError | TaskFailed):
            return str(self.error)
        return f"{type(self.error).__name__}: {self.error}".splitlines()[0]


@dataclass(frozen=True)
class Progress:
    """`partial` is the result so far, worth keeping if the work is cancelled."""

    fraction: float
    message: str = ""
    partial: Any = None


class Runner:
    """Runs one job's tasks, here in the calling thread. `PoolRunner` runs them in processes."""

    def __init__(self, on_progress: Callable[[Progress], None] | None = None) -> None:
        self.on_progress = on_progress
        self.cancelled = False

    def run(self, tasks: Iterable[Task], common: tuple[Any, ...] = ()) -> Iterator[Outcome]:
        """Start the tasks in order and yield their outcomes as they end. Raises `Cancelled`.

        `common` goes before each task's own arguments, and is sent to a process only once. Tasks are drawn from
        `tasks` as they are needed, so a generator can skip those that earlier outcomes made pointless.
        """
        for task in tasks:
            self.check()
            try:
                outcome = Outcome(task.key, task.function(*common, *task.arguments))
            except Exception as error:
                outcome = Outcome(task.key, error=error)
            yield outcome

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        (outcome,) = self.run([Task(function, arguments)])
        return outcome.result()

    def report(self, fraction: float, message: str = "", partial: Any = None) -> None:
        self.check()
        if self.on_progress:
            self.on_progress(Progress(fraction, message, partial))

    def cancel(self) -> None:
        """Stop the job. Safe from any thread."""
        self.cancelled = True

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled
