"""A campaign's runs at one moment."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

from core.campaigns.campaign import Campaign, Values
from core.campaigns.plan import identity
from core.campaigns.reading.failures import LOST, kind_of
from core.campaigns.reading.results import NO_RESULT, ReadCurve
from core.campaigns.running.records import PRINTED, read_ending

State = Literal["waiting", "queued", "running", "ok", "failed"]
"""A queued run is with Slurm, and a waiting one still with Grainfit."""
Activity = Literal["idle", "running", "pausing", "paused", "cancelling"]
SETTINGS_TO_GIVE_UP = 5
"""The first runs are far apart. If a third of the space crashed, five in a row would do so once in 240 campaigns."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Run:
    number: int
    values: Values
    """Of the factors and seeds."""
    folder: Path
    state: State = "waiting"
    failure: str = ""
    numbers: dict[str, float] = field(default_factory=dict)
    """The results that are numbers, by name."""
    curves: dict[str, ReadCurve] = field(default_factory=dict)
    seconds: float | None = None
    started: float | None = None
    """By `time.monotonic`, while it runs."""

    @property
    def status(self) -> str:
        return self.failure or self.state

    @property
    def has_ended(self) -> bool:
        return self.state in ("ok", "failed")

    @property
    def log(self) -> Path:
        return self.folder / PRINTED


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    runs: tuple[Run, ...]
    """Those that have ended or are wanted, by number. A run that has not changed is the same object as before."""
    activity: Activity
    problem: str
    """Why no more runs are started, if that was not the user's wish."""
    remark: str
    """What Slurm is waiting for."""
    jobs: int | None
    taken_at: float

    @cached_property
    def counts(self) -> Counter[State]:
        return Counter(run.state for run in self.runs)

    @property
    def ended(self) -> int:
        return self.counts["ok"] + self.counts["failed"]

    @cached_property
    def seconds_left(self) -> float | None:
        """None until a run has finished. A failure says little of how long a run takes."""
        times = [run.seconds for run in self.runs if run.state == "ok" and run.seconds is not None]
        if not times:
            return None
        usual, to_start = sum(times) / len(times), self.counts["waiting"] + self.counts["queued"]
        going = [max(0.0, usual - (self.taken_at - run.started)) for run in self.runs if run.started is not None]
        at_once = len(going) or self.jobs or 1
        return max([(sum(going) + to_start * usual) / at_once, usual if to_start else 0.0, *going])


def first_failures(campaign: Campaign, runs: Sequence[Run]) -> list[Run]:
    """The first runs, if all failed alike. They are taken in the plan's order, since failures tend to end first."""
    settings, first = set(), list[Run]()
    for run in runs:
        if run.state != "failed" or kind_of(run.failure) != kind_of(runs[0].failure):
            break
        first.append(run)
        settings.add(identity({p.name: run.values[p.name] for p in campaign.factors or campaign.seeds}))
        if len(settings) == SETTINGS_TO_GIVE_UP:
            return first
    return []


def why_given_up(first: Sequence[Run]) -> str:
    remedy = " Correct the result: the runs need not be made again." if first[0].failure.startswith(NO_RESULT) else ""
    return (
        f"The first {len(first)} runs all failed alike, so no more were started: {first[0].failure.rstrip('.')}. "
        f"See {first[0].folder}.{remedy}"
    )


def may_end_otherwise(campaign: Campaign, run: Run, never_worked: bool) -> bool:
    """A run that now has more time; or a crash of a solver that has never worked, as when its licence was missing."""
    if run.state != "failed" or run.failure.startswith((NO_RESULT, LOST)) or not (ending := read_ending(run.folder)):
        return False
    if ending.timed_out_at is None:
        return never_worked
    return campaign.timeout is None or round(campaign.timeout, 3) > round(ending.timed_out_at, 3)
