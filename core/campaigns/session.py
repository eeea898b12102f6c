"""An open campaign: its runs on disk, and the thread that makes more."""

import itertools
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Container, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Literal, Self

from core.campaigns.approvals import check_approved
from core.campaigns.campaign import Campaign, Values
from core.campaigns.decks.deck import load_deck
from core.campaigns.plan import checked, planned_runs, seeded
from core.campaigns.progress import (
    SETTINGS_TO_GIVE_UP,
    Activity,
    Run,
    Snapshot,
    first_failures,
    may_end_otherwise,
    why_given_up,
)
from core.campaigns.reading.results import Curve
from core.campaigns.readings import Readings
from core.campaigns.running.batch import PREFIX
from core.campaigns.running.local import LocalSite, cancel_keepers, usual_jobs
from core.campaigns.running.records import ENDING, read_ending
from core.campaigns.running.site import Site
from core.campaigns.running.slurm import SlurmSite, cancel_batches
from core.campaigns.store import VERSIONS, Store
from core.errors import InputError

Where = Literal["local", "slurm"]
SECONDS_A_TURN = 0.1
"""The longest that the thread sleeps, or reads results, before it looks at its orders again."""


class Session:
    """Opening one runs nothing, but may read many logs, so the window does it in a job. Any thread may call it.

    `folder` holds the runs; see `store.runs_folder`. It is locked until `close`. After a change to the campaign,
    close the session and open another: the new one follows the runs that are still going.
    """

    def __init__(self, campaign: Campaign, folder: Path, progress: Callable[[float], None] = lambda _: None) -> None:
        self.campaign, self.store = campaign, Store(load_deck(campaign), folder)
        self._guard, self._wake = threading.Condition(), threading.Event()
        self._sites: dict[Where, Site] = {
            "local": LocalSite(self.store, self._wake.set),
            "slurm": SlurmSite(self.store),
        }
        self._runs: dict[int, Run] = {}
        self._held: set[int] = set()
        """By a site, or not yet read."""
        self._due: dict[int, None] = {}
        self._unread: deque[int] = deque()
        self._orders: deque[Callable[[], None]] = deque()
        self._thread: threading.Thread | None = None
        self._on: Where | None = None
        """Where new runs are started. None holds them back."""
        self._jobs: int | None = None
        self._halt: Literal["pausing", "cancelling"] | None = None
        self._problem, self._may_give_up, self._closing = "", True, False
        self._fault: BaseException | None = None
        try:
            self.notes = self.store.changes()
            self._readings = Readings(self.store)
            self._adopt()
            self.refresh(progress)
        except BaseException:
            self.store.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def plan(self, count: int) -> list[int]:
        """Ask for the first `count` runs of a plan that spans the ranges, in the place of what was asked for."""
        return self.add(planned_runs(self.campaign, count, self.store.root), instead=True)

    def add(self, settings: Iterable[Values], instead: bool = False) -> list[int]:
        """Ask for runs, at any time, and get their numbers. One that was already made is not made again.

        A setting has a value for each factor. Without seeds, it is run once for each replicate. `instead` drops the
        runs that were asked for earlier and have not begun.
        """
        runs = seeded(self.campaign, [checked(self.campaign, setting) for setting in settings])
        with self._guard:
            numbers = self.number(runs)
            self.store.want(numbers, instead)
            self._queue_up(self.store.wanted if instead else numbers, instead)
        self._wake.set()
        return numbers

    def start(
        self, approved: Container[Campaign], on: Where = "local", jobs: int | None = None, keep_going: bool = False
    ) -> None:
        """Also resumes. `jobs` is how many run at once: by default what fills the cores, or what Slurm allows."""
        check_approved(self.campaign, approved)
        if jobs is not None and jobs < 1:
            raise InputError("The number of runs at once must be at least 1.")
        with self._guard:
            self._retry_what_may_be_mended(keep_going)
            self._on, self._jobs = on, jobs or (usual_jobs(self.campaign) if on == "local" else None)
            self._halt, self._problem, self._may_give_up = None, "", not keep_going
            self._order(self._consider_giving_up)

    def follow(self) -> None:
        """Watch the runs that an earlier session left going, and start none."""
        with self._guard:
            self._order(lambda: None)

    def pause(self) -> None:
        """Those that have begun will finish."""
        with self._guard:
            self._on, self._halt = None, "pausing"
            self._order(self._withdraw)

    def cancel(self) -> None:
        """Ends those that have begun, of any version of the deck. `start` would make them afresh."""
        with self._guard:
            self._on, self._halt, self._problem = None, "cancelling", ""
            self._order(self._cancel)

    def retry(self, numbers: Iterable[int]) -> None:
        """Make those of these runs again that failed."""
        with self._guard:
            failed = [number for number in numbers if self._runs[number].state == "failed"]
            for number in failed:
                (self.store.run_folder(number) / ENDING).unlink(missing_ok=True)
                self._runs[number] = self._waiting(number)
            self.store.want(failed, instead=False)
            self._queue_up(self.store.wanted, instead=True)
        self._wake.set()

    def wait(self, seconds: float | None = None, unfinished: int = 0) -> bool:
        """Whether, in that time, at most so many runs were left to end. Those held back by a halt do not count.

        An optimiser keeps the cores busy with `wait(unfinished=jobs)`, then `add`: one run is always in hand.
        """

        def is_over() -> bool:
            left = len(self._held) + (len(self._due) if self._on else 0)
            return bool(self._fault) or not self._thread or (left <= unfinished and not self._orders)

        with self._guard:
            over = self._guard.wait_for(is_over, seconds)
        if self._fault:
            raise self._fault
        return over

    def snapshot(self) -> Snapshot:
        with self._guard:
            wanted, held, busy = self.store.wanted, self._held, bool(self._held or self._orders)
            runs = tuple(run for n, run in self._runs.items() if n in wanted or n in held or run.has_ended)
            activity: Activity
            if self._halt:
                activity = self._halt if busy else "paused" if self._halt == "pausing" and self._due else "idle"
            else:
                activity = "running" if self._thread and (busy or (self._on and self._due)) else "idle"
            remark = self._sites["slurm"].remark if activity != "idle" else ""
            now = time.monotonic()
            return Snapshot(
                runs=runs, activity=activity, problem=self._problem, remark=remark, jobs=self._jobs, taken_at=now
            )

    def curves(self) -> dict[int, dict[str, Curve]]:
        """Of the runs that are ok, by number and then by result."""
        return self._readings.curves([run for run in self.snapshot().runs if run.state == "ok"])

    def number(self, runs: list[Values]) -> list[int]:
        """Without asking for them to be made."""
        with self._guard:
            numbers = self.store.numbered(runs)
            self._runs |= {number: self._waiting(number) for number in numbers if number not in self._runs}
            return numbers

    def reserved(self, numbers: Iterable[int]) -> list[int]:
        """Those of these runs that have neither begun nor ended. They are held back until `refresh`."""
        with self._guard:
            free = [number for number in numbers if self._is_free(number)]
            for number in free:
                self._due.pop(number, None)
            return free

    def refresh(self, progress: Callable[[float], None] = lambda _: None) -> None:
        """Read the disk again, for the runs that are not going."""
        numbers = sorted(self.store.values)
        for done, number in enumerate(numbers):
            with self._guard:
                run = self._runs.get(number) or self._waiting(number)
                self._runs[number] = run if number in self._held else self._readings.read(run)
            progress(done / len(numbers))
        with self._guard:
            self._runs = dict(sorted(self._runs.items()))
            self._queue_up(self.store.wanted, instead=True)

    def close(self) -> None:
        """Runs that have begun go on, and the next session finds them. To end them, first `cancel` and `wait`."""
        self._closing = True
        self._wake.set()
        if self._thread:
            self._thread.join()
        for site in self._sites.values():
            site.close()
        self.store.close()

    def _waiting(self, number: int) -> Run:
        return Run(number=number, values=self.store.values[number], folder=self.store.run_folder(number))

    def _is_free(self, number: int) -> bool:
        return number not in self._held and not (number in self._runs and self._runs[number].has_ended)

    def _queue_up(self, numbers: Iterable[int], instead: bool) -> None:
        self._due = ({} if instead else self._due) | dict.fromkeys(filter(self._is_free, numbers))

    def _adopt(self) -> None:
        by_owner = defaultdict(list)
        for number, owner in self.store.owners().items():
            if read_ending(self.store.run_folder(number)):
                self.store.release(number)
            else:
                by_owner[owner].append(number)
        for owner, numbers in by_owner.items():
            on_slurm = owner.startswith(PREFIX)
            self._sites["slurm" if on_slurm else "local"].adopt(owner or "nobody", numbers)
            self._held.update(numbers)
            self._runs |= {n: replace(self._waiting(n), state="queued" if on_slurm else "running") for n in numbers}

    def _retry_what_may_be_mended(self, keep_going: bool) -> None:
        runs = [self._runs[number] for number in self.store.wanted]
        never_worked = not keep_going and bool(self._hopeless(runs))
        self.retry([run.number for run in runs if may_end_otherwise(self.campaign, run, never_worked)])

    def _hopeless(self, runs: list[Run]) -> list[Run]:
        first = first_failures(self.campaign, runs)
        return first if first and not any(run.state == "ok" for run in self._runs.values()) else []

    def _order(self, order: Callable[[], None]) -> None:
        self._orders.append(order)
        self._wake.set()
        if not self._thread:
            self._thread = threading.Thread(target=self._work, name="campaign", daemon=True)
            self._thread.start()

    # All that follows is the thread's. It holds the guard only for moments, so that a snapshot never waits.

    def _work(self) -> None:
        while not self._closing or self._orders:
            self._wake.clear()
            try:
                self._take_turn()
            except (InputError, OSError) as problem:
                self._stop(str(problem) if isinstance(problem, InputError) else _said(problem))
                time.sleep(SECONDS_A_TURN)
            except BaseException as fault:
                self._fault, self._on, self._problem = fault, None, f"Grainfit met a fault of its own: {fault!r}"
                return
            finally:
                with self._guard:
                    self._guard.notify_all()
            self._wake.wait(0 if self._unread else SECONDS_A_TURN)

    def _take_turn(self) -> None:
        while self._orders:
            try:
                self._orders[0]()
            finally:
                self._note_changes()
                self._orders.popleft()
        self._note_changes()
        try:
            self._start_runs()
        finally:
            self._note_changes()
            self._read_runs()

    def _note_changes(self) -> None:
        for change in [change for site in self._sites.values() for change in site.changes()]:
            with self._guard:
                self._held.add(change.number)
                self._due.pop(change.number, None)
                if change.kind == "left":
                    self._unread.append(change.number)
                else:
                    started = time.monotonic() if change.kind == "running" else None
                    self._runs[change.number] = replace(self._runs[change.number], state=change.kind, started=started)
            if change.problem:
                self._stop(change.problem)

    def _start_runs(self) -> None:
        on, jobs = self._on, self._jobs
        if not on or not self._due or self._closing or not (room := self._sites[on].room(jobs)):
            return
        with self._guard:
            runs = {number: self.store.values[number] for number in itertools.islice(self._due, room)}
            self._held.update(runs)
        try:
            if runs:
                self._sites[on].start(runs, jobs)
        finally:
            self._note_changes()
            with self._guard:
                self._held -= {n for n in runs if self._runs[n].state == "waiting" and n not in self._unread}
        self._wake.set()

    def _read_runs(self) -> None:
        deadline, given_back = time.monotonic() + SECONDS_A_TURN, False
        while self._unread and time.monotonic() < deadline:
            run = self._waiting(self._unread.popleft())
            try:
                run = self._readings.read(run)
                self.store.release(run.number)
            except OSError as error:
                self._stop(_said(error))
            with self._guard:
                self._runs[run.number] = run
                self._held.discard(run.number)
                if run.state == "failed":
                    self._consider_giving_up()
                elif not run.has_ended and run.number in self.store.wanted:
                    self._due[run.number], given_back = None, True
        if given_back:
            with self._guard:
                self._due = {number: None for number in self.store.wanted if number in self._due}

    def _consider_giving_up(self) -> None:
        with self._guard:
            if self._may_give_up and self._on:
                first = itertools.islice(self.store.wanted, SETTINGS_TO_GIVE_UP * 2 * self.campaign.replicates)
                if failed := self._hopeless([self._runs[number] for number in first]):
                    self._stop(why_given_up(failed))

    def _stop(self, problem: str) -> None:
        with self._guard:
            self._problem = self._problem or problem
            if self._on:
                self._on = None
                self._orders.append(self._withdraw)

    def _withdraw(self) -> None:
        for site in self._sites.values():
            site.withdraw()

    def _cancel(self) -> None:
        try:
            for site in self._sites.values():
                site.cancel()
            for version in set(self.store.root.glob(VERSIONS)) - {self.store.folder}:
                cancel_keepers(version)
                cancel_batches(version)
        except InputError as problem:
            self._stop(f"The runs were not cancelled. {problem}")


def _said(error: OSError) -> str:
    return f"The runs cannot go on: {error.strerror or error}{f' ({error.filename})' if error.filename else ''}."
