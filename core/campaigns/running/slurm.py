"""Runs on a Slurm cluster that shares this computer's disk. Progress is read from the disk; Slurm is seldom asked."""

import contextlib
import math
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from core.campaigns.campaign import MOST_RUNS, Values
from core.campaigns.running import scheduler
from core.campaigns.running.batch import CANCELLED, PREFIX, Batch, job_script, new_name
from core.campaigns.running.records import SECONDS_FOR_FILES_TO_SHOW, read_ending, write_ending
from core.campaigns.running.site import Change
from core.campaigns.store import Store

BATCHES = "slurm"
FIRST_ASK, LONGEST_BETWEEN_ASKS = 5.0, 60.0
"""Seconds. The wait doubles."""
SHORTEST_BETWEEN_LOOKS, LONGEST_BETWEEN_LOOKS = 0.3, 5.0
MOST_TRIES = 3
AT_THE_LIMIT = re.compile(r"MaxSubmit|job submit limit|temporarily unable|temporarily unavailable", re.I)
USUAL_REASONS = ("None", "Dependency", "JobArrayTaskLimit")


@dataclass
class Submission:
    batch: Batch
    queued: set[int]
    running: set[int] = field(default_factory=set)
    array: str = ""
    is_ours: bool = False
    """This session made it."""
    gone_since: float | None = None


def cancel_batches(version: Path, known: Iterable[str] = ()) -> None:
    """Those that the folder names, and those `known` from before it was deleted."""
    names = {*known, *(file.read_text() for file in version.glob("held/*"))}
    batches = sorted(name for name in names if re.fullmatch(rf"{PREFIX}\w+", name))
    # The job script heeds this file, so the runs end even while Slurm does not answer.
    for name in batches:
        with contextlib.suppress(FileNotFoundError):
            (version / BATCHES / name / CANCELLED).touch()
    for name in batches:
        # Tasks that wait go first, or they would start in the place of those that are ended.
        scheduler.cancel_jobs(name, only_waiting=True)
        scheduler.cancel_jobs(name)


class SlurmSite:
    def __init__(self, store: Store, is_closing: Callable[[], bool]) -> None:
        self._store, self._is_closing, self.remark = store, is_closing, ""
        self._submissions: dict[str, Submission] = {}
        self._changes: list[Change] = []
        self._tries = Counter[int]()
        self._largest = 0
        self._ask_at = self._look_at = self._submit_at = 0.0
        self._between_asks, self._between_looks = FIRST_ASK, SHORTEST_BETWEEN_LOOKS

    def adopt(self, owner: str, numbers: Sequence[int]) -> None:
        self._submissions[owner] = Submission(Batch(self._store.folder / BATCHES / owner), set(numbers))
        self._changes += [Change(number, "queued") for number in numbers]

    def room(self, jobs: int | None) -> int:
        if not self._largest:
            self._largest = min(scheduler.largest_array(), self._store.deck.campaign.slurm.array_size or MOST_RUNS)
        return self._largest if time.monotonic() >= self._submit_at else 0

    def start(self, runs: dict[int, Values], jobs: int | None) -> None:
        self._store.check_usable()
        name, earlier = new_name(), list(self._submissions.values())
        batch = Batch(self._store.folder / BATCHES / name)
        script = job_script(self._store.deck.campaign, name, len(runs), jobs)
        batch.write(script, [f"../../{self._store.run_folder(number).name}" for number in runs])
        for number in runs:
            self._store.prepare(number, name, on_slurm=True)
        self.adopt(name, list(runs))
        submission = self._submissions[name]
        # An array limits only its own tasks.
        crowded = jobs and len(runs) + sum(len(each.queued) + len(each.running) for each in earlier) > jobs
        after = [each.array for each in earlier if crowded and each.array and each.gone_since is None]
        try:
            submission.array, submission.is_ours = scheduler.submit(batch.folder, after, self._is_closing), True
        except scheduler.NoAnswer:
            # After a time-out the array may exist all the same, so the runs are taken back properly.
            self._take_back(submission)
            self._submit_at = time.monotonic() + LONGEST_BETWEEN_ASKS
            self.remark = "Slurm does not answer. Keep Grainfit open, and the rest will follow."
        except scheduler.Refused as refusal:
            self._take_back(submission)
            if not AT_THE_LIMIT.search(str(refusal)) or (not earlier and len(runs) == 1):
                raise
            self._largest = max(1, len(runs) // 2) if not earlier else self._largest
            self._submit_at = time.monotonic() + (LONGEST_BETWEEN_ASKS if earlier else 1)
            self.remark = "Slurm takes no more jobs for now. Keep Grainfit open, and the rest will follow."
        else:
            self.remark = ""
            self._ask_soon(FIRST_ASK)

    def changes(self) -> list[Change]:
        now = time.monotonic()
        if self._submissions and now >= self._ask_at:
            self._ask()
        if now >= self._look_at:
            for name, submission in list(self._submissions.items()):
                self._look(submission)
                if not submission.queued and not submission.running:
                    del self._submissions[name]
                    # One that Slurm refused has made no room for another.
                    self._submit_at = 0 if submission.array else self._submit_at
            longer = min(1.2 * self._between_looks, LONGEST_BETWEEN_LOOKS)
            self._between_looks = SHORTEST_BETWEEN_LOOKS if self._changes else longer
            self._look_at = time.monotonic() + self._between_looks
        changes, self._changes = self._changes, []
        return changes

    def withdraw(self) -> None:
        for name, submission in self._submissions.items():
            if submission.queued:
                self._take_back(submission)
                with contextlib.suppress(scheduler.Refused):  # the tasks would find nothing to do
                    scheduler.cancel_jobs(name, only_waiting=True)

    def cancel(self) -> None:
        for submission in self._submissions.values():
            self._take_back(submission)
        cancel_batches(self._store.folder, self._submissions)
        self._ask_soon(1)

    def close(self) -> None:
        """Slurm needs no watching."""

    def _ask_soon(self, seconds: float) -> None:
        self._between_asks, self._between_looks = seconds, SHORTEST_BETWEEN_LOOKS
        now = time.monotonic()
        self._ask_at, self._look_at = min(now + seconds, self._ask_at if self._ask_at > now else math.inf), 0

    def _ask(self) -> None:
        self._between_asks = min(2 * self._between_asks, LONGEST_BETWEEN_ASKS)
        self._ask_at, self._look_at = time.monotonic() + self._between_asks, 0
        try:
            jobs = [job for job in scheduler.queue(self._is_closing) if job.name in self._submissions]
        except scheduler.Refused as refusal:
            self.remark = f"{refusal} Its runs are still followed on the disk."
            return
        reasons = [job.reason for job in jobs if job.state == "PENDING" and job.reason not in USUAL_REASONS]
        if reasons and all(job.state == "PENDING" for job in jobs):
            self.remark = f"Slurm has the runs waiting: {reasons[0]}."
        elif time.monotonic() >= self._submit_at:
            self.remark = ""
        arrays = {job.name: job.array for job in jobs}
        for name, submission in self._submissions.items():
            for number in submission.running:
                folder = self._store.run_folder(number)
                if (ending := submission.batch.ending_by_slurm(number)) and not read_ending(folder):
                    write_ending(folder, ending)
            submission.array = arrays.get(name, submission.array)
            submission.gone_since = None if name in arrays else submission.gone_since or time.monotonic()

    def _look(self, submission: Submission) -> None:
        batch = submission.batch
        if submission.gone_since is not None and submission.queued and self._store.is_gone:
            self._take_back(submission)
        elif submission.gone_since is not None and submission.queued:
            problem = (
                "Slurm's jobs ended before they had made their runs. They were cancelled, or could not start. "
                f"{batch.last_lines()} Their logs are in {batch.folder}."
            )
            self._take_back(submission, " ".join(problem.split()) if submission.is_ours else "")
        if submission.queued:
            self._begun(submission, submission.queued & batch.taken())
        for number in sorted(submission.running):
            if read_ending(self._store.run_folder(number)):
                self._leave(submission, number)
            elif submission.gone_since is not None:
                self._settle(submission, number, time.monotonic() - submission.gone_since)

    def _settle(self, submission: Submission, number: int, gone_for: float) -> None:
        """A run whose job has ended without it."""
        batch, problem = submission.batch, ""
        words, we_cancelled = batch.last_words(number), (batch.folder / CANCELLED).exists()
        if ending := batch.ending_by_slurm(number):
            write_ending(self._store.run_folder(number), ending)
        elif not (words or we_cancelled or gone_for > SECONDS_FOR_FILES_TO_SHOW or not batch.is_claimed(number)):
            return
        elif submission.is_ours and not we_cancelled:
            self._tries[number] += 1
            if words and "DUE TO" not in words:
                problem = f"Slurm's job {submission.array} was cancelled from outside Grainfit."
            elif self._tries[number] >= MOST_TRIES:
                problem = (
                    f"Slurm ended run {number} {MOST_TRIES} times before it finished. See the logs in {batch.folder}."
                )
        self._leave(submission, number, problem)

    def _take_back(self, submission: Submission, problem: str = "") -> None:
        for number in sorted(submission.queued, reverse=True):
            if submission.batch.take_back(number):
                self._leave(submission, number, problem)
        self._begun(submission, set(submission.queued))

    def _begun(self, submission: Submission, numbers: set[int]) -> None:
        submission.queued -= numbers
        submission.running |= numbers
        self._changes += [Change(number, "running") for number in sorted(numbers)]

    def _leave(self, submission: Submission, number: int, problem: str = "") -> None:
        submission.queued.discard(number)
        submission.running.discard(number)
        self._changes.append(Change(number, "left", problem))
