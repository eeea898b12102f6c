"""One worker process and its pipe."""

import contextlib
import importlib
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import traceback
import warnings
from collections.abc import Sequence
from typing import Any

from core.workers.tasks import Outcome, Task, TaskFailed

# One thread a process: the pool fills the cores, and sums come out the same on any number of them.
SINGLE_THREADED = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
BACKGROUND_NICENESS = 5
LIBRARY_REMEDY = (
    "Install Microsoft's Visual C++ Redistributable (x64), or install Grainfit again."
    if sys.platform == "win32"
    else "Install what it lacks, or install Grainfit again."
)


class Crashed(TaskFailed):
    """The process died before it answered."""


class _PipeEnd:
    """Arrives in the new process as the connection itself, and is that process's from the start.

    On Windows a connection that is passed plainly stays open here until the process fetches it. If that is killed or
    crashes first, the pipe never breaks, and we would wait on it for ever.
    """

    def __init__(self, connection: Any) -> None:
        self._connection = connection

    def __reduce__(self) -> tuple[type, tuple[int]]:
        starting: Any = multiprocessing.context.get_spawning_popen()
        return type(self._connection), (starting.duplicate_for_child(self._connection.fileno()),)


class Worker:
    def __init__(self, warm_modules: Sequence[str], background: bool) -> None:
        os.environ.update(SINGLE_THREADED)
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        arguments = (_PipeEnd(theirs), tuple(warm_modules), background)
        self.process = context.Process(target=_serve, args=arguments, daemon=True)
        self.process.start()
        theirs.close()
        self._common: tuple[Any, ...] | None = None

    def start(self, task: Task, common: tuple[Any, ...]) -> None:
        # Pickling holds up every thread, the window's too. Protocol 5 makes fewer copies of a large array.
        message = pickle.dumps((task.function, task.arguments, None if common is self._common else common), 5)
        # A dead process shows when its outcome is read.
        with contextlib.suppress(ConnectionError):
            self.connection.send_bytes(message)
        self._common = common

    def outcome(self, task: Task) -> Outcome:
        try:
            return Outcome(task.key, *self.connection.recv())
        except (EOFError, OSError):
            self.end()
            return Outcome(task.key, error=Crashed("A worker process crashed or ran out of memory."))

    def end(self) -> None:
        self.process.kill()
        self.process.join()
        self.connection.close()


def _serve(connection: Any, warm_modules: Sequence[str], background: bool) -> None:
    # Windows has no `nice`, and favours the window in front by itself.
    if background and hasattr(os, "nice"):
        os.nice(BACKGROUND_NICENESS)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    warnings.simplefilter("ignore")
    pending = list(warm_modules)
    common: tuple[Any, ...] = ()
    with contextlib.suppress(EOFError, OSError):
        while True:
            while pending and not connection.poll():
                # A library that does not load is the trouble only of the tasks that need it.
                with contextlib.suppress(Exception):
                    importlib.import_module(pending.pop(0))
            function, arguments, new_common = connection.recv()
            common = common if new_common is None else new_common
            try:
                connection.send((function(*common, *arguments), None))
            except Exception as error:
                connection.send((None, _portable(error)))


def _portable(error: Exception) -> Exception:
    """The error with its traceback as a note, in a form that the parent can unpickle without this library."""
    if library := _unloaded_library(error):
        error = TaskFailed(f"The library {library} could not be loaded: {_gist(error)}. {LIBRARY_REMEDY}")
    elif type(error).__module__.split(".")[0] not in ("builtins", "core") or isinstance(error, pickle.PickleError):
        error = RuntimeError(str(error))
    error.add_note(traceback.format_exc())
    return error


def _unloaded_library(error: Exception) -> str | None:
    """The library that was being imported, if any. A missing DLL raises OSError, or the library's own error."""
    frames = (frame for frame, _ in traceback.walk_tb(error.__traceback__))
    modules = [frame.f_globals.get("__name__") for frame in frames if frame.f_code.co_name == "<module>"]
    modules.append(error.name if isinstance(error, ImportError) else None)
    packages = (module.split(".")[0] for module in modules if module)
    return next((name for name in packages if name not in ("app", "core") and not isinstance(error, MemoryError)), None)


def _gist(error: Exception) -> str:
    """XGBoost lists likely causes for every system between what happened and the system's own words."""
    lines = [line.strip() for line in str(error).splitlines() if line.strip()] or [type(error).__name__]
    return " ".join(dict.fromkeys((lines[0], lines[-1]))).rstrip(".")


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
