"""Where each run stands. A session's thread and its callers share it, under its `guard`."""

import itertools
import threading
from collections.abc import Iterable

from core.campaigns.campaign import Values
from core.campaigns.progress import SETTINGS_TO_GIVE_UP, Run, first_failures
from core.campaigns.store import Store

REPEATS_ALLOWED_FOR = 4
"""A sheet may open with repeats, so its first settings are sought among this many times as many runs."""


class Ledger:
    def __init__(self, store: Store) -> None:
        self.store, self.guard = store, threading.Condition()
        self.runs = {number: self.waiting(number) for number in sorted(store.values)}
        self.held: set[int] = set()
        """With a site, or back from it and not yet read."""
        self.due: dict[int, None] = {}
        """Wanted and free, in order."""

    def waiting(self, number: int) -> Run:
        return Run(number=number, values=self.store.values[number], folder=self.store.run_folder(number))

    def numbered(self, runs: list[Values]) -> list[int]:
        numbers = self.store.numbered(runs)
        self.runs |= {number: self.waiting(number) for number in numbers if number not in self.runs}
        return numbers

    def is_free(self, number: int) -> bool:
        return number not in self.held and not self.runs[number].has_ended

    def queue_up(self, numbers: Iterable[int]) -> None:
        self.due |= dict.fromkeys(filter(self.is_free, numbers))

    def queue_afresh(self) -> None:
        self.due = dict.fromkeys(filter(self.is_free, self.store.wanted))

    def shown(self) -> tuple[Run, ...]:
        wanted = self.store.wanted
        return tuple(run for n, run in self.runs.items() if n in wanted or n in self.held or run.has_ended)

    def hopeless(self) -> list[Run]:
        """The first runs, if they failed alike and no other has worked."""
        campaign = self.store.deck.campaign
        numbers = itertools.islice(self.store.wanted, SETTINGS_TO_GIVE_UP * REPEATS_ALLOWED_FOR * campaign.replicates)
        first = first_failures(campaign, [self.runs[number] for number in numbers])
        return first if first and not any(run.state == "ok" for run in self.runs.values()) else []
