"""Runs on this computer, through a keeper."""

import contextlib
import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import threading
from collections import Counter, deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import psutil

from core.campaigns.campaign import Campaign, Values
from core.campaigns.commands import line_buffering, ranks_of, split_command, split_launcher
from core.campaigns.running import keeper
from core.campaigns.running.disk import is_deleted
from core.campaigns.running.environment import solver_environment
from core.campaigns.running.lock import is_locked
from core.campaigns.running.records import PROCESS, read_ending
from core.campaigns.running.site import Change
from core.campaigns.store import Store
from core.errors import InputError

KEEPER_OPTION = "--keep-solvers"
"""With this, a frozen build is the keeper."""
KEEPERS = "keepers"
MOST_TRIES = 3
SPECIAL_TO_CMD = re.compile(r'[&|<>^%!"()\r\n]')


def usual_jobs(campaign: Campaign) -> int:
    """As many runs as fill the real cores."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(allowed, psutil.cpu_count(logical=False) or allowed) // ranks_of(split_command(campaign.command)))


def cancel_keepers(version: Path) -> None:
    for lock in version.glob(f"{KEEPERS}/*.lock"):
        lock.with_suffix(keeper.CANCEL_SUFFIX).touch()


class LocalSite:
    remark = ""

    def __init__(self, store: Store, wake: Callable[[], None]) -> None:
        self._store, self._wake = store, wake
        self._environment = solver_environment()
        self._keeper: subprocess.Popen[bytes] | None = None
        self._name = ""
        self._held: dict[int, str] = {}
        """Each run's keeper."""
        self._recording: set[int] = set()
        self._changes: deque[Change] = deque()
        self._programs: dict[str, str] = {}
        self._tries = Counter[int]()

    def adopt(self, owner: str, numbers: Sequence[int]) -> None:
        self._held |= dict.fromkeys(numbers, owner)
        self._changes += [Change(number, "running") for number in numbers]

    def room(self, jobs: int | None) -> int:
        """A core need not wait while the last run's files are flushed to the disk."""
        jobs = jobs or 1
        return max(0, jobs + min(jobs, len(self._recording)) - len(self._held))

    def start(self, runs: dict[int, Values], jobs: int | None) -> None:
        for number, values in runs.items():
            folder = self._store.run_folder(number)
            words = self._located(self._store.deck.command(values), folder)
            self._tries[number] += 1
            if self._tries[number] > MOST_TRIES:
                raise InputError(f"Something outside Grainfit has stopped run {number} {MOST_TRIES} times.")
            self._store.check_usable()
            # Without its lock, a keeper could be neither found nor cancelled.
            if self._keeper and is_deleted(self._lock(self._name)):
                self.close()
            if not self._keeper:
                self._start_keeper()
            self._store.prepare(number, self._name)
            self.adopt(self._name, [number])
            timeout = self._store.deck.campaign.timeout
            self._send({"number": number, "folder": str(folder), "words": words, "timeout": timeout})

    def changes(self) -> list[Change]:
        if self._keeper and self._keeper.poll() is not None:
            self.close()
        for name in set(self._held.values()) - {self._name}:
            self._follow(name)
        changes = []
        while self._changes:
            change = self._changes.popleft()
            if change.number in self._held:
                changes.append(change)
                if change.kind == "left":
                    del self._held[change.number]
                    self._recording.discard(change.number)
                    if read_ending(self._store.run_folder(change.number)):
                        del self._tries[change.number]
        return changes

    def withdraw(self) -> None:
        """None waits here. The user has stepped in, so tries are counted afresh."""
        self._tries.clear()

    def cancel(self) -> None:
        cancel_keepers(self._store.folder)
        self.withdraw()
        self.close()

    def close(self) -> None:
        if self._keeper and self._keeper.stdin:
            with contextlib.suppress(OSError):
                self._keeper.stdin.close()
            if not self._held:
                self._keeper.wait()
                self._forget(self._name)
        self._keeper, self._name = None, ""

    def _lock(self, name: str) -> Path:
        return self._store.folder / KEEPERS / f"{name}.lock"

    def _forget(self, name: str) -> None:
        for path in (self._lock(name), self._lock(name).with_suffix(keeper.CANCEL_SUFFIX)):
            with contextlib.suppress(OSError):
                path.unlink()

    def _follow(self, name: str) -> None:
        """A keeper that can only be watched through the disk."""
        is_alive = self._lock(name).exists() and is_locked(self._lock(name))
        for number in [number for number, owner in self._held.items() if owner == name]:
            folder = self._store.run_folder(number)
            if (ending := read_ending(folder)) or not is_alive:
                if not ending:
                    with contextlib.suppress(OSError, ValueError):
                        keeper.trees.end_abandoned(**json.loads((folder / PROCESS).read_bytes()))
                self._changes.append(Change(number, "left"))
        if not is_alive:
            self._forget(name)

    def _located(self, words: list[str], folder: Path) -> list[str]:
        """With full paths, since Windows would look for a program beside Grainfit and not in the run's folder."""
        launcher, (program, *rest) = split_launcher(words)
        program = str(folder / program) if program.startswith("./") else self._found(program)
        if sys.platform == "linux" and not launcher and line_buffering(words) and shutil.which("stdbuf"):
            launcher = line_buffering(words)
        located = [*map(self._found, launcher[:1]), *launcher[1:], program, *rest]
        # Only the full path tells: `solve` may be solve.bat.
        for path, given in ((located[0], located[1:]), (program, rest)):
            if path.lower().endswith((".bat", ".cmd")) and (word := next(filter(SPECIAL_TO_CMD.search, given), None)):
                raise InputError(
                    f"Windows would take a sign in '{word}' for a command, as {Path(path).name} is a batch file."
                )
        return located

    def _found(self, program: str) -> str:
        if program not in self._programs:
            if not (path := shutil.which(program, path=self._environment.get("PATH"))):
                raise InputError(
                    f"There is no program '{program}' that this computer can run. Install it, or give its full path in "
                    "the command, in quotes if it has spaces."
                )
            self._programs[program] = str(Path(path).absolute())
        return self._programs[program]

    def _start_keeper(self) -> None:
        name = f"keeper-{secrets.token_hex(6)}"
        self._lock(name).parent.mkdir(exist_ok=True)
        code = f"import sys; sys.path.insert(0, sys.argv[1]); import {keeper.__name__} as k; sys.exit(k.main())"
        root = Path(keeper.__file__).parents[keeper.__name__.count(".")]
        words = [KEEPER_OPTION] if getattr(sys, "frozen", False) else ["-P", "-c", code, str(root)]
        apart: dict[str, Any] = {"start_new_session": True}
        if sys.platform == "win32":
            apart = {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
        process = subprocess.Popen(
            [sys.executable, *words],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYINSTALLER_RESET_ENVIRONMENT": "1"},
            **apart,
        )
        self._keeper, self._name = process, name
        self._send({"lock": str(self._lock(name)), "environment": self._environment})
        # It gets no run before it holds its lock, by which a later session knows that it is alive.
        if not (process.stdout and process.stdout.readline()):
            self.close()
            raise InputError("Grainfit could not start the process that runs solvers. Install Grainfit again.")
        threading.Thread(target=self._listen, args=(process, name), name="keeper's answers", daemon=True).start()

    def _send(self, message: dict[str, Any]) -> None:
        assert self._keeper and self._keeper.stdin
        # A dead keeper shows in `changes`.
        with contextlib.suppress(OSError):
            self._keeper.stdin.write(json.dumps(message).encode() + b"\n")
            self._keeper.stdin.flush()

    def _listen(self, process: "subprocess.Popen[bytes]", name: str) -> None:
        assert process.stdout
        with process.stdout:
            for answer in map(json.loads, process.stdout):
                if self._held.get(answer["number"]) != name:
                    continue
                if "recording" in answer:
                    self._recording.add(answer["number"])
                else:
                    self._changes.append(Change(answer["number"], "left", answer["problem"]))
                self._wake()
        process.wait()
        self._wake()
