"""A stretch of a job's progress, and the tasks that fill it."""

from collections.abc import Iterable, Sized
from dataclasses import dataclass, replace
from typing import Any

from core.workers.tasks import Runner, Task


@dataclass(frozen=True)
class Stage:
    runner: Runner
    message: str
    start: float = 0.0
    end: float = 1.0

    def part(self, start: float, end: float) -> "Stage":
        return replace(self, start=self._at(start), end=self._at(end))

    def map(self, tasks: Iterable[Task], count: int = 0, common: tuple[Any, ...] = ()) -> list[Any]:
        """The tasks' results, in the tasks' order. A generator needs its `count`."""
        results: list[Any] = [None] * (len(tasks) if isinstance(tasks, Sized) else count)
        self.runner.report(self.start, self.message)
        numbered = (replace(task, key=number) for number, task in enumerate(tasks))
        for done, outcome in enumerate(self.runner.run(numbered, common), 1):
            results[outcome.key] = outcome.result()
            self.runner.report(self._at(done / len(results)), self.message)
        return results

    def _at(self, fraction: float) -> float:
        return self.start + fraction * (self.end - self.start)
