"""Imports the rest of the program while the user looks at the start page."""

import gc
import importlib
import threading
from collections.abc import Callable

from app.shell.workspaces import WORKSPACES

PAGES = ("app.plots.view", *(place.builder.partition(":")[0] for place in WORKSPACES.values()), "app.report.dialog")
# These would be imported at their first use, in the window's thread.
MODULES = (*PAGES, "numpy.ma", "numpy.random", "app.shell.manual")


class Preloader:
    def __init__(self) -> None:
        self._idle = threading.Event()
        self._idle.set()

    @property
    def busy(self) -> bool:
        return not self._idle.is_set()

    def start(self, then: Callable[[], None]) -> None:
        self._idle.clear()
        threading.Thread(target=self._load, args=(then,), name="preloading", daemon=True).start()

    def wait(self) -> None:
        """Call before importing a page. Two threads that import a cycle of modules can see them half made."""
        self._idle.wait()

    def _load(self, then: Callable[[], None]) -> None:
        try:
            for name in MODULES:
                importlib.import_module(name)
            # Modules stay for good, and looking through them would make each full collection a visible pause.
            gc.freeze()
        finally:
            self._idle.set()
        then()


PRELOADER = Preloader()
