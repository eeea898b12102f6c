"""A solver with all the processes that it starts, on Windows: a job object. `trees` has the same names."""

import contextlib
import ctypes
import subprocess
import sys
import time
from ctypes import wintypes
from pathlib import Path
from typing import Any

import psutil

assert sys.platform == "win32"

CREATE_SUSPENDED = 0x4
BASIC_ACCOUNTING_INFORMATION, EXTENDED_LIMIT_INFORMATION = 1, 9
KILL_ON_JOB_CLOSE = 0x2000
SET_QUOTA_AND_TERMINATE = 0x0100 | 0x0001
NO_ERROR_DIALOGS = 0x0001 | 0x0002
STAY_AWAKE = 0x80000000 | 0x1
"""ES_CONTINUOUS | ES_SYSTEM_REQUIRED"""
TICKS_A_SECOND = 10_000_000
SECONDS_TO_END = 10.0
"""A process that waits for a lost network drive may never end."""
ENDED_BY_THE_SYSTEM: tuple[int, ...] = (0x40010004, 0xC000013A, 0xC000026B)
"""Exit codes at a logout or a restart: DBG_TERMINATE_PROCESS, STATUS_CONTROL_C_EXIT, STATUS_DLL_INIT_FAILED_LOGOFF."""

kernel = ctypes.WinDLL("kernel32", use_last_error=True)
kernel.CreateJobObjectW.restype = kernel.OpenProcess.restype = wintypes.HANDLE
kernel.SetInformationJobObject.argtypes = (wintypes.HANDLE, ctypes.c_int, wintypes.LPVOID, wintypes.DWORD)
kernel.QueryInformationJobObject.argtypes = (*kernel.SetInformationJobObject.argtypes, wintypes.LPVOID)
kernel.AssignProcessToJobObject.argtypes = (wintypes.HANDLE, wintypes.HANDLE)
kernel.TerminateJobObject.argtypes = (wintypes.HANDLE, wintypes.UINT)
kernel.CloseHandle.argtypes = (wintypes.HANDLE,)
kernel.SetThreadExecutionState.argtypes = (wintypes.DWORD,)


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


class Accounts(ctypes.Structure):
    """JOBOBJECT_BASIC_ACCOUNTING_INFORMATION"""

    _fields_ = (
        ("times", ctypes.c_int64 * 4),
        ("page_faults", wintypes.DWORD),
        ("total_processes", wintypes.DWORD),
        ("active_processes", wintypes.DWORD),
        ("terminated_processes", wintypes.DWORD),
    )


def prepare_keeper() -> None:
    """Solvers inherit both: a frozen build's folder of DLLs, and whether a crash waits for a click."""
    kernel.SetDllDirectoryW(None)
    kernel.SetErrorMode(NO_ERROR_DIALOGS)


def seconds_awake() -> float:
    """`time.monotonic` goes on while Windows sleeps, and would time out every run of a laptop that was shut."""
    ticks = ctypes.c_uint64()
    kernel.QueryUnbiasedInterruptTime(ctypes.byref(ticks))
    return ticks.value / TICKS_A_SECOND


class Tree:
    def __init__(self, words: list[str], folder: Path, **streams_and_environment: Any) -> None:
        self._job = _checked(kernel.CreateJobObjectW(None, None))
        limits = Limits(flags=KILL_ON_JOB_CLOSE)
        size = ctypes.sizeof(limits)
        _checked(kernel.SetInformationJobObject(self._job, EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), size))
        # Windows gives a batch file to cmd, which would split an unquoted path at the & of a folder named R&D.
        line = f'"{words[0]}" {subprocess.list2cmdline(words[1:])}'
        # It starts suspended, so that it has no children before it is in the job.
        flags = CREATE_SUSPENDED | subprocess.CREATE_NO_WINDOW
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(kernel.CloseHandle, self._job)
            self.process = subprocess.Popen(line, cwd=folder, creationflags=flags, **streams_and_environment)
            on_failure.callback(self.process.kill)
            handle = _checked(kernel.OpenProcess(SET_QUOTA_AND_TERMINATE, False, self.process.pid))
            try:
                _checked(kernel.AssignProcessToJobObject(self._job, handle))
            finally:
                kernel.CloseHandle(handle)
            psutil.Process(self.process.pid).resume()
            on_failure.pop_all()
        # However busy it is, Windows sleeps when no key is pressed. This holds until the run's thread ends.
        kernel.SetThreadExecutionState(STAY_AWAKE)

    def end(self) -> None:
        kernel.TerminateJobObject(self._job, 1)

    def close(self) -> None:
        """Ends the solver's helpers, and waits for them: while one has a file open, the folder cannot be cleared."""
        self.end()
        deadline = time.monotonic() + SECONDS_TO_END
        while self._active_processes() and time.monotonic() < deadline:
            time.sleep(0.01)
        kernel.CloseHandle(self._job)

    def _active_processes(self) -> int:
        counts = Accounts()
        size = ctypes.sizeof(counts)
        kernel.QueryInformationJobObject(self._job, BASIC_ACCOUNTING_INFORMATION, ctypes.byref(counts), size, None)
        return int(counts.active_processes)


def end_abandoned(pid: int, created: float) -> None:
    """There are none: a job's processes end with the keeper that holds it."""


def _checked(answer: Any) -> Any:
    if not answer:
        raise ctypes.WinError(ctypes.get_last_error())
    return answer
