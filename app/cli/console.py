"""A command's output and progress."""

import contextlib
import json
import math
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from core.workers.pool import FITTING_MODULES, Pool
from core.workers.tasks import Progress, Runner

SECONDS_BETWEEN_LINES = 1.0


@dataclass(frozen=True)
class TextTable:
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Output:
    data: dict[str, Any]
    """What `--json` prints."""
    text: Sequence[str | TextTable]
    """What a person reads."""

    def show(self, as_json: bool) -> None:
        if as_json:
            print(json.dumps(_plain(self.data)))
            return
        from rich import box
        from rich.console import Console
        from rich.table import Table

        console = Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 200)
        for part in self.text:
            if isinstance(part, str):
                console.print(part, soft_wrap=True)
                continue
            table = Table(*part.headers, box=box.SIMPLE_HEAD)
            for row in part.rows:
                table.add_row(*row)
            console.print(table)


def _plain(value: Any) -> Any:
    """NumPy values as Python's own, and null for what JSON has no number for."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def progress_printer() -> Callable[[Progress], None]:
    """Prints to standard error, a line a second at most."""
    last_line = time.monotonic()

    def show(progress: Progress) -> None:
        nonlocal last_line
        if time.monotonic() - last_line >= SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            print(f"{progress.fraction:4.0%} {progress.message}", file=sys.stderr)

    return show


@contextlib.contextmanager
def workers(warm_modules: Sequence[str] = FITTING_MODULES) -> Iterator[Runner]:
    """A runner on all cores that prints progress. Its processes start at once."""
    with Pool(warm_modules=warm_modules) as pool:
        pool.warm_up()
        yield pool.runner(progress_printer())
