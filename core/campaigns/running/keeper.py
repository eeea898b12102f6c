"""The small process that starts solvers, times them and records how they ended.

If Grainfit is killed, the keeper sees its runs to their end, and the next session finds them. It takes a line of JSON
for each run, and answers with a line when the solver has ended and another when that is on disk. It is cancelled
through a file, which any session can write.
"""

import contextlib
import errno
import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any

import psutil

from core.campaigns.running.disk import disk_is_full, is_deleted, is_full
from core.campaigns.running.lock import take_lock
from core.campaigns.running.records import DESCRIPTION, PRINTED, PRINTED_ERRORS, PROCESS, Ending, write_ending

if sys.platform == "win32":
    from core.campaigns.running import windows_trees as trees
else:
    from core.campaigns.running import trees

CANCEL_SUFFIX = ".cancel"
SECONDS_BETWEEN_LOOKS = 0.1
SECONDS_TO_SHUT_DOWN = 0.5
"""A computer that shuts down ends its processes in any order, and that is no fault of a run's."""
KILLED_FROM = 128
"""Exit codes from here up, and negative ones, mean that something else ended the process."""


class Keeper:
    def __init__(self, lock: Path, environment: dict[str, str]) -> None:
        self._cancel_file, self._environment = lock.with_suffix(CANCEL_SUFFIX), environment
        self.told_to_stop = False

    @property
    def cancelled(self) -> bool:
        return self.told_to_stop or self._cancel_file.exists()

    def keep(self, number: int, folder: str, words: list[str], timeout: float | None) -> None:
        problem, step, home = "", f"{words[0]} could not be run", Path(folder)
        try:
            if not self.cancelled and (ending := self._run(home, words, timeout)):
                step = f"The end of run {number} could not be recorded"
                _answer({"number": number, "recording": True})
                write_ending(home, ending)
        except (OSError, psutil.Error) as error:
            if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
                problem = disk_is_full(home)
            elif not is_deleted(home / DESCRIPTION):
                problem = f"{step}: {getattr(error, 'strerror', None) or error}."
        finally:
            _answer({"number": number, "problem": problem})

    def _run(self, folder: Path, words: list[str], timeout: float | None) -> Ending | None:
        """None if it was cancelled, its folder was deleted, or the computer is shutting down."""
        with (folder / PRINTED).open("wb") as out, (folder / PRINTED_ERRORS).open("wb") as errors:
            tree = trees.Tree(words, folder, stdin=subprocess.DEVNULL, stdout=out, stderr=errors, env=self._environment)
        started, exited = trees.seconds_awake(), threading.Event()
        with contextlib.suppress(OSError, psutil.Error):
            pid = tree.process.pid
            (folder / PROCESS).write_text(json.dumps({"pid": pid, "created": psutil.Process(pid).create_time()}))

        def wait() -> None:
            tree.process.wait()
            exited.set()

        threading.Thread(target=wait).start()
        cancelled = timed_out = was_full = False
        while not (cancelled or timed_out or was_full or exited.wait(SECONDS_BETWEEN_LOOKS)):
            cancelled, was_full = self.cancelled or is_deleted(folder / DESCRIPTION), is_full(folder)
            timed_out = timeout is not None and trees.seconds_awake() - started > timeout
        seconds, was_full = trees.seconds_awake() - started, was_full or is_full(folder)
        # A launcher that was killed leaves its ranks behind.
        if tree.process.returncode != 0:
            tree.end()
        exited.wait()
        tree.close()
        # LAMMPS and most scripts pass over a write that fails, so their output would seem whole with a part missing.
        if was_full:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        code = tree.process.returncode
        if not (cancelled or timed_out or 0 <= code < KILLED_FROM):
            time.sleep(SECONDS_TO_SHUT_DOWN)
        cancelled = cancelled or is_deleted(folder / DESCRIPTION)
        if cancelled or (code and self.told_to_stop) or code in trees.ENDED_BY_THE_SYSTEM:
            return None
        return Ending(code=code, seconds=round(seconds, 3), timed_out_at=timeout if timed_out else None)


def main() -> int:
    trees.prepare_keeper()
    with open(0, "rb", closefd=False) as orders:
        first = json.loads(orders.readline())
        keeper, lock = Keeper(Path(first["lock"]), first["environment"]), take_lock(Path(first["lock"]))
        signal.signal(signal.SIGTERM, lambda *_: setattr(keeper, "told_to_stop", True))
        _answer({})
        for line in orders:
            if line.endswith(b"\n"):
                threading.Thread(target=keeper.keep, kwargs=json.loads(line)).start()
    while threading.active_count() > 1:
        time.sleep(SECONDS_BETWEEN_LOOKS / 10)
    return 0 if lock else 1


def _answer(message: dict[str, Any]) -> None:
    with contextlib.suppress(OSError):
        os.write(1, json.dumps(message).encode() + b"\n")
