"""Imports the rest of the program while the user looks at the start page."""

import gc
import importlib
import pkgutil
import threading
from collections.abc import Callable, Iterator

from app.shell.workspaces import WORKSPACES

PAGES = ("app.plots.view", *(place.builder.partition(":")[0] for place in WORKSPACES.values()), "app.report.dialog")
# These would be imported at their first use, in the window's thread.
MODULES = (*PAGES, "numpy.ma", "numpy.random", "app.shell.manual")
LATER_PACKAGES = ("app.screening", "app.plan", "app.calibration", "app.force_chains", "app.campaign")
"""Nothing waits for these, so a file that is opened at once is not held up by pages that it may never need."""


class Preloader:
    def __init__(self) -> None:
        self._ready, self._stopping = threading.Event(), threading.Event()
        self._ready.set()
        self._thread: threading.Thread | None = None

    @property
    def busy(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def start(self, then: Callable[[], None]) -> None:
        self._ready.clear()
        self._thread = threading.Thread(target=self._load, args=(then,), name="preloading", daemon=True)
        self._thread.start()

    def wait(self) -> None:
        """Call before importing a page. Two threads that import a library's cycle of modules can see them half made."""
        self._ready.wait()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread:
            self._thread.join()

    def _load(self, then: Callable[[], None]) -> None:
        try:
            for name in MODULES:
                importlib.import_module(name)
            # Modules stay for good, and looking through them would make each full collection a visible pause.
            gc.freeze()
        finally:
            self._ready.set()
        then()
        for name in later_modules():
            if self._stopping.is_set():
                return
            importlib.import_module(name)


def later_modules() -> Iterator[str]:
    for package in LATER_PACKAGES:
        for found in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}."):
            yield found.name


PRELOADER = Preloader()
