"""A solver with all the processes that it starts, on Linux and macOS. `windows_trees` has the same names."""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import psutil

assert sys.platform != "win32"

SECONDS_TO_TIDY_UP = 2.0
"""Asked to stop, mpirun removes its shared memory. What is left after this long is killed."""
PR_SET_CHILD_SUBREAPER = 36
ENDED_BY_THE_SYSTEM: tuple[int, ...] = ()
"""No exit code tells of a shutdown. The keeper gets SIGTERM."""

seconds_awake = time.monotonic


def prepare_keeper() -> None:
    if sys.platform == "linux":
        # A process that leaves its parent then becomes the keeper's child, and can still be found.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


class Tree:
    def __init__(self, words: list[str], folder: Path, **streams_and_environment: Any) -> None:
        self._folder = folder.resolve()
        self.process = subprocess.Popen(words, cwd=folder, start_new_session=True, **streams_and_environment)

    def end(self) -> None:
        strays = []
        for child in psutil.Process().children():
            with contextlib.suppress(psutil.Error):
                strays += [child] if Path(child.cwd()).is_relative_to(self._folder) else []
        end_session(self.process.pid, strays)

    def close(self) -> None:
        """After the solver itself has ended: its helpers must not go on writing."""
        with contextlib.suppress(ProcessLookupError, PermissionError, ChildProcessError):
            os.killpg(self.process.pid, signal.SIGKILL)
            while True:
                os.waitpid(-self.process.pid, 0)


def end_session(leader: int, others: list[psutil.Process]) -> None:
    """MPI ranks have process groups of their own, so the session and all its descendants are sought."""
    members = set(others)
    for how in (signal.SIGTERM, signal.SIGKILL, signal.SIGKILL):
        for process in psutil.process_iter():
            with contextlib.suppress(OSError):
                members |= {process} if os.getsid(process.pid) == leader else set()
        for process in list(filter(_is_alive, members)):
            with contextlib.suppress(psutil.Error):
                members.update(process.children(recursive=True))
        if not (alive := list(filter(_is_alive, members))):
            break
        for process in alive:
            with contextlib.suppress(psutil.Error):
                process.send_signal(how)
        deadline = time.monotonic() + SECONDS_TO_TIDY_UP
        while any(map(_is_alive, alive)) and time.monotonic() < deadline:
            time.sleep(0.02)
    for process in members:
        if process.pid != leader:
            with contextlib.suppress(ChildProcessError):
                os.waitpid(process.pid, os.WNOHANG)


def end_abandoned(pid: int, created: float) -> None:
    """A solver whose keeper was killed. Its number may since have gone to another process."""
    with contextlib.suppress(psutil.Error):
        if abs(psutil.Process(pid).create_time() - created) < SECONDS_TO_TIDY_UP:
            end_session(pid, [])


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
