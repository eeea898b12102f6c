"""An open campaign: ask for runs, start, pause or cancel them, and see how they stand."""

import contextlib
import time
from collections.abc import Callable, Container, Iterable, Iterator
from pathlib import Path
from typing import Literal, Self

from core.campaigns.approvals import check_approved
from core.campaigns.campaign import Campaign, Values
from core.campaigns.decks.deck import load_deck
from core.campaigns.dispatcher import Dispatcher, Where
from core.campaigns.ledger import Ledger
from core.campaigns.plan import checked, planned_runs, seeded
from core.campaigns.progress import Activity, Snapshot, may_end_otherwise
from core.campaigns.reading.results import ReadCurve
from core.campaigns.readings import Readings
from core.campaigns.running.local import usual_jobs
from core.campaigns.running.records import ENDING
from core.campaigns.store import Store
from core.errors import InputError


class Session:
    """Opening one runs nothing, but may read many logs, so the window does it in a job. Any thread may call it.

    `folder` holds the runs; see `store.runs_folder`. It is locked until `close`. After a change to the campaign,
    close the session and open another: the new one follows the runs that are still going.
    """

    def __init__(self, campaign: Campaign, folder: Path, progress: Callable[[float], None] = lambda _: None) -> None:
        self.campaign, self.store = campaign, Store(load_deck(campaign), folder)
        self._halt: Literal["pausing", "cancelling"] | None = None
        try:
            self.notes = self.store.changes()
            """On runs of other versions of the deck."""
            self._ledger, self._readings = Ledger(self.store), Readings(self.store)
            self._dispatcher = Dispatcher(self._ledger, self._readings)
            for done, (number, run) in enumerate(self._ledger.runs.items()):
                if number not in self._ledger.held:
                    self._ledger.runs[number] = self._readings.read(run)
                progress(done / len(self._ledger.runs))
            self._ledger.queue_afresh()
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
        runs that were asked for earlier and have not been started. What is asked for is remembered on disk.
        """
        runs = seeded(self.campaign, [checked(self.campaign, setting) for setting in settings])
        with self._ledger.guard:
            numbers = self._ledger.numbered(runs)
            self.store.want(numbers, instead)
            if instead:
                self._ledger.queue_afresh()
            self._ledger.queue_up(numbers)
        self._dispatcher.wake.set()
        return numbers

    def start(
        self, approved: Container[Campaign], on: Where = "local", jobs: int | None = None, keep_going: bool = False
    ) -> None:
        """Also resumes. `jobs` is how many run at once: by default what fills the cores, or what Slurm allows."""
        check_approved(self.campaign, approved)
        if jobs is not None and jobs < 1:
            raise InputError("The number of runs at once must be at least 1.")
        ledger, dispatcher = self._ledger, self._dispatcher
        with ledger.guard:
            self.store.restore()
            never_worked = not keep_going and bool(ledger.hopeless())
            self.retry([n for n in self.store.wanted if may_end_otherwise(self.campaign, ledger.runs[n], never_worked)])
            dispatcher.on, dispatcher.jobs = on, jobs or (usual_jobs(self.campaign) if on == "local" else None)
            self._halt, dispatcher.problem, dispatcher.may_give_up = None, "", not keep_going
            dispatcher.order(dispatcher.consider_giving_up)

    @property
    def orders(self) -> tuple[Where, int | None, bool] | None:
        """`on`, `jobs` and `keep_going` as `start` was given them, while new runs are still being started."""
        dispatcher = self._dispatcher
        with self._ledger.guard:
            is_running = self._activity() == "running"
            return (
                (dispatcher.on, dispatcher.jobs, not dispatcher.may_give_up) if is_running and dispatcher.on else None
            )

    def follow(self) -> None:
        """Watch the runs that an earlier session left going, and start none."""
        with self._ledger.guard:
            self._dispatcher.order(lambda: None)

    def pause(self) -> None:
        """Those that have begun will finish."""
        with self._ledger.guard:
            self._dispatcher.on, self._halt = None, "pausing"
            self._dispatcher.order(self._dispatcher.withdraw)

    def cancel(self) -> None:
        """Ends those that have begun, of any version of the deck. `start` would make them afresh."""
        with self._ledger.guard:
            self._dispatcher.on, self._halt, self._dispatcher.problem = None, "cancelling", ""
            self._dispatcher.order(self._dispatcher.cancel)

    def retry(self, numbers: Iterable[int]) -> None:
        """Ask again for those of these runs that failed."""
        with self._ledger.guard:
            failed = [number for number in numbers if self._ledger.runs[number].state == "failed"]
            for number in failed:
                (self.store.run_folder(number) / ENDING).unlink(missing_ok=True)
                self._ledger.runs[number] = self._ledger.waiting(number)
            self.store.want(failed, instead=False)
            self._ledger.queue_afresh()
        self._dispatcher.wake.set()

    def wait(self, seconds: float | None = None, unfinished: int = 0) -> bool:
        """Whether, in that time, at most so many runs were left to end. Those held back by a halt do not count.

        An optimiser keeps the cores busy with `wait(unfinished=jobs)`, then `add`: one run is always in hand.
        """
        ledger, dispatcher = self._ledger, self._dispatcher

        def is_over() -> bool:
            left = len(ledger.held) + (len(ledger.due) if dispatcher.on else 0)
            return bool(dispatcher.fault) or not dispatcher.thread or (left <= unfinished and not dispatcher.orders)

        with ledger.guard:
            over = ledger.guard.wait_for(is_over, seconds)
        if dispatcher.fault:
            raise dispatcher.fault
        return over

    def snapshot(self) -> Snapshot:
        with self._ledger.guard:
            activity = self._activity()
            return Snapshot(
                runs=self._ledger.shown(),
                activity=activity,
                problem=self._dispatcher.problem,
                remark="" if activity == "idle" else self._dispatcher.sites["slurm"].remark,
                jobs=self._dispatcher.jobs,
                taken_at=time.monotonic(),
            )

    def curves(self) -> dict[int, dict[str, ReadCurve]]:
        """Of the runs that are ok, by number and then by result."""
        return {run.number: run.curves for run in self.snapshot().runs if run.curves}

    def numbered(self, runs: list[Values]) -> list[int]:
        """Without asking for them to be made."""
        with self._ledger.guard:
            return self._ledger.numbered(runs)

    @contextlib.contextmanager
    def borrowing(self, number: int) -> Iterator[bool]:
        """Whether the run has neither begun nor ended. If so, the block may fill its folder, which is then read."""
        ledger = self._ledger
        with ledger.guard:
            if is_free := ledger.is_free(number):
                ledger.held.add(number)
                ledger.due.pop(number, None)
        if not is_free:
            yield False
            return
        run = ledger.waiting(number)
        try:
            yield True
            run = self._readings.read(run)
        finally:
            with ledger.guard:
                ledger.runs[number] = run
                ledger.held.discard(number)
                ledger.queue_up({number} & self.store.wanted.keys())

    def close(self) -> None:
        """Runs that have begun go on, and the next session finds them. To end them, first `cancel` and `wait`."""
        self._dispatcher.close()
        self.store.close()

    def _activity(self) -> Activity:
        dispatcher, due = self._dispatcher, self._ledger.due
        if dispatcher.fault or not dispatcher.thread:
            return "idle"
        if self._ledger.held or dispatcher.orders or (dispatcher.on and due):
            return self._halt or "running"
        return "paused" if self._halt == "pausing" and due else "idle"
