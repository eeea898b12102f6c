"""The thread that hands runs to a site and reads those that come back. It holds the ledger's guard only for moments."""

import itertools
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from core.campaigns.ledger import Ledger
from core.campaigns.progress import Run, why_given_up
from core.campaigns.reading.failures import is_from_outside
from core.campaigns.readings import Readings
from core.campaigns.running.batch import PREFIX
from core.campaigns.running.local import LocalSite, cancel_keepers
from core.campaigns.running.records import ENDING, read_ending
from core.campaigns.running.site import Site
from core.campaigns.running.slurm import SlurmSite, cancel_batches
from core.campaigns.store import VERSIONS
from core.errors import InputError

Where = Literal["local", "slurm"]
SECONDS_A_TURN = 0.1
"""The longest that the thread sleeps, or reads results, before it looks at its orders again."""


class Dispatcher:
    def __init__(self, ledger: Ledger, readings: Readings) -> None:
        self._ledger, self._store, self._readings = ledger, ledger.store, readings
        self.wake = threading.Event()
        self.sites: dict[Where, Site] = {
            "local": LocalSite(self._store, self.wake.set),
            "slurm": SlurmSite(self._store, lambda: self._closing),
        }
        self.on: Where | None = None
        """Where new runs are started. None holds them back."""
        self.jobs: int | None = None
        self.may_give_up, self.problem = True, ""
        self.fault: BaseException | None = None
        self.thread: threading.Thread | None = None
        self.orders: deque[Callable[[], None]] = deque()
        self._unread: deque[int] = deque()
        self._tried_again: set[int] = set()
        self._closing = False
        self._adopt()

    def order(self, order: Callable[[], None]) -> None:
        """The thread carries it out, and starts with the first."""
        self.orders.append(order)
        self.wake.set()
        if not self.thread:
            self.thread = threading.Thread(target=self._work, name="campaign", daemon=True)
            self.thread.start()

    def close(self) -> None:
        self._closing = True
        self.wake.set()
        if self.thread:
            self.thread.join()
        for site in self.sites.values():
            site.close()

    def withdraw(self) -> None:
        for site in self.sites.values():
            site.withdraw()

    def cancel(self) -> None:
        try:
            for site in self.sites.values():
                site.cancel()
            for version in set(self._store.root.glob(VERSIONS)) - {self._store.folder}:
                cancel_keepers(version)
                cancel_batches(version)
        except InputError as problem:
            self._stop(f"The runs may not have been cancelled. {problem}")

    def consider_giving_up(self) -> None:
        with self._ledger.guard:
            if self.may_give_up and self.on and (failed := self._ledger.hopeless()):
                self._stop(why_given_up(failed))

    def _adopt(self) -> None:
        by_owner, runs = defaultdict(list), self._ledger.runs
        for number, owner in self._store.owners().items():
            if read_ending(self._store.run_folder(number)):
                self._take_back(runs[number])
            else:
                by_owner[owner].append(number)
        for owner, numbers in by_owner.items():
            on_slurm = owner.startswith(PREFIX)
            self.sites["slurm" if on_slurm else "local"].adopt(owner or "nobody", numbers)
            self._ledger.held.update(numbers)
            runs |= {number: replace(runs[number], state="queued" if on_slurm else "running") for number in numbers}

    def _work(self) -> None:
        while not self._closing or self.orders:
            self.wake.clear()
            try:
                self._take_turn()
            except (InputError, OSError) as problem:
                self._stop(_said(problem))
                time.sleep(SECONDS_A_TURN)
            except BaseException as fault:
                self.fault, self.on, self.problem = fault, None, f"Grainfit met a fault of its own: {fault!r}"
                return
            finally:
                with self._ledger.guard:
                    self._ledger.guard.notify_all()
            self.wake.wait(0 if self._unread else SECONDS_A_TURN)

    def _take_turn(self) -> None:
        while self.orders:
            try:
                self.orders[0]()
            finally:
                self.orders.popleft()
        self._note_changes()
        # A free core gets its next run before the last one's results are read.
        self._start_runs()
        self._read_runs()

    def _note_changes(self) -> None:
        ledger = self._ledger
        for site in self.sites.values():
            for change in site.changes():
                with ledger.guard:
                    ledger.held.add(change.number)
                    ledger.due.pop(change.number, None)
                    if change.kind == "left":
                        self._unread.append(change.number)
                    else:
                        run, started = (
                            ledger.runs[change.number],
                            time.monotonic() if change.kind == "running" else None,
                        )
                        ledger.runs[change.number] = replace(run, state=change.kind, started=started)
                if change.problem:
                    self._stop(change.problem)

    def _start_runs(self) -> None:
        ledger, on, jobs = self._ledger, self.on, self.jobs
        if not on or not ledger.due or self._closing or not (room := self.sites[on].room(jobs)):
            return
        with ledger.guard:
            # An order that came meanwhile goes first.
            numbers = [] if self.orders else list(itertools.islice(ledger.due, room))
            ledger.held.update(numbers)
        try:
            if numbers:
                self.sites[on].start({number: self._store.values[number] for number in numbers}, jobs)
        except (InputError, OSError) as problem:
            self._stop(_said(problem))
        self._note_changes()
        with ledger.guard:
            ledger.held -= {n for n in numbers if ledger.runs[n].state == "waiting" and n not in self._unread}
        self.wake.set()

    def _read_runs(self) -> None:
        ledger, deadline = self._ledger, time.monotonic() + SECONDS_A_TURN
        given_back = False
        while self._unread and time.monotonic() < deadline:
            run = ledger.waiting(self._unread.popleft())
            try:
                run = self._take_back(run)
            except OSError as error:
                self._stop(_said(error))
            with ledger.guard:
                ledger.runs[run.number] = run
                ledger.held.discard(run.number)
                if run.state == "failed":
                    self.consider_giving_up()
                elif not run.has_ended and run.number in self._store.wanted:
                    ledger.due[run.number], given_back = None, True
        if given_back:
            with ledger.guard:
                ledger.due = {number: None for number in self._store.wanted if number in ledger.due}

    def _take_back(self, waiting: Run) -> Run:
        """A failure keeps proposals away from its settings, so one that came from outside must first happen twice."""
        run = self._readings.read(waiting)
        if is_from_outside(run.failure) and run.number not in self._tried_again:
            self._tried_again.add(run.number)
            (run.folder / ENDING).unlink(missing_ok=True)
            run = waiting
        self._store.release(run.number)
        return run

    def _stop(self, problem: str) -> None:
        with self._ledger.guard:
            self.problem = self.problem or problem
            if self.on:
                self.on = None
                self.orders.append(self.withdraw)


def _said(error: InputError | OSError) -> str:
    if isinstance(error, InputError):
        return str(error)
    return f"The runs cannot go on: {error.strerror or error}{f' ({error.filename})' if error.filename else ''}."
