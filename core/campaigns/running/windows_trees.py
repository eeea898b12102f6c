"""A solver with all the processes that it starts, on Windows: a job object. `trees` has the same names."""

import ctypes
import subprocess
import sys
import threading
from ctypes import wintypes
from pathlib import Path
from typing import Any

import psutil

assert sys.platform == "win32"

CREATE_SUSPENDED = 0x4
EXTENDED_LIMIT_INFORMATION = 9
KILL_ON_JOB_CLOSE = 0x2000
SET_QUOTA_AND_TERMINATE = 0x0100 | 0x0001
NO_ERROR_DIALOGS = 0x0001 | 0x0002

kernel = ctypes.WinDLL("kernel32", use_last_error=True)
kernel.CreateJobObjectW.restype = kernel.OpenProcess.restype = wintypes.HANDLE
kernel.SetInformationJobObject.argtypes = (wintypes.HANDLE, ctypes.c_int, wintypes.LPVOID, wintypes.DWORD)
kernel.AssignProcessToJobObject.argtypes = (wintypes.HANDLE, wintypes.HANDLE)
kernel.TerminateJobObject.argtypes = (wintypes.HANDLE, wintypes.UINT)
kernel.CloseHandle.argtypes = (wintypes.HANDLE,)


class Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION"""

    _fields_ = (
        ("user_times", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("working_set_sizes", ctypes.c_size_t * 2),
        ("active_processes", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("priority_and_scheduling_class", wintypes.DWORD * 2),
        ("io_counters", ctypes.c_uint64 * 6),
        ("memory", ctypes.c_size_t * 4),
    )


def prepare_keeper() -> None:
    """Solvers inherit both: a frozen build's folder of DLLs, and whether a crash waits for a click."""
    kernel.SetDllDirectoryW(None)
    kernel.SetErrorMode(NO_ERROR_DIALOGS)


class Tree:
    def __init__(self, words: list[str], folder: Path, **streams_and_environment: Any) -> None:
        self._guard, self._job = threading.Lock(), _checked(kernel.CreateJobObjectW(None, None))
        limits = Limits(flags=KILL_ON_JOB_CLOSE)
        size = ctypes.sizeof(limits)
        _checked(kernel.SetInformationJobObject(self._job, EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), size))
        # It starts suspended, so that it has no children before it is in the job.
        flags = CREATE_SUSPENDED | subprocess.CREATE_NO_WINDOW
        self.process = subprocess.Popen(words, cwd=folder, creationflags=flags, **streams_and_environment)
        handle = kernel.OpenProcess(SET_QUOTA_AND_TERMINATE, False, self.process.pid)
        try:
            _checked(kernel.AssignProcessToJobObject(self._job, handle))
            psutil.Process(self.process.pid).resume()
        except BaseException:
            self.process.kill()
            raise
        finally:
            kernel.CloseHandle(handle)

    def end(self) -> None:
        with self._guard:
            if self._job:
                kernel.TerminateJobObject(self._job, 1)

    def close(self) -> None:
        """This ends whatever is still in the job."""
        with self._guard:
            kernel.CloseHandle(self._job)
            self._job = None


def end_abandoned(pid: int, created: float) -> None:
    """There are none: a job's processes end with the keeper that holds it."""


def _checked(answer: Any) -> Any:
    if not answer:
        raise ctypes.WinError(ctypes.get_last_error())
    return answer
