"""Each run's results are read once, and kept for as long as its ending and the campaign's results stay the same."""

import time
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from core.campaigns.campaign import digest
from core.campaigns.progress import Run
from core.campaigns.reading.results import NO_RESULT, OK, ReadCurve, read_outcome
from core.campaigns.running.records import COMMAND, ENDING, SECONDS_FOR_FILES_TO_SHOW, read_ending
from core.campaigns.store import Journal, Store
from core.version import VERSION


class Readings:
    def __init__(self, store: Store) -> None:
        self._campaign = campaign = store.deck.campaign
        key = digest([asdict(result) for result in campaign.results], campaign.allow_lost_atoms, VERSION)
        self._numbers, self._curves = (Journal(store.folder / f"read-{key}-{k}.jsonl") for k in ("numbers", "curves"))
        self._known = {entry["run"]: entry for entry in self._numbers.entries()}
        self._known_curves = {
            (entry["run"], entry["stamp"]): {
                name: ReadCurve(np.array(x), np.array(y), tuple(headers))
                for name, (x, y, headers) in entry["read"].items()
            }
            for entry in self._curves.entries()
            if "read" in entry
        }
        for other in set(store.folder.glob("read-*.jsonl")) - {self._numbers.path, self._curves.path}:
            other.unlink()

    def read(self, run: Run) -> Run:
        """The run as the disk has it: ended, or else waiting."""
        try:
            stamp = (run.folder / ENDING).stat().st_mtime_ns
        except (FileNotFoundError, NotADirectoryError):
            stamp = None
        entry = self._known.get(run.number)
        if stamp is None or not (entry := entry if entry and entry["stamp"] == stamp else self._read(run, stamp)):
            return Run(number=run.number, values=run.values, folder=run.folder)
        ended = replace(run, numbers={}, curves={}, seconds=entry["seconds"], started=None)
        if entry["status"] == OK:
            return replace(ended, state="ok", failure="", numbers=entry["numbers"], curves=self._curves_of(run, stamp))
        return replace(ended, state="failed", failure=entry["status"])

    def _curves_of(self, run: Run, stamp: int) -> dict[str, ReadCurve]:
        """They are not written durably, so after a crash they may have to be read again."""
        if (run.number, stamp) not in self._known_curves and any(each.is_curve for each in self._campaign.results):
            self._read(run, stamp)
        return self._known_curves.get((run.number, stamp), {})

    def _read(self, run: Run, stamp: int) -> dict[str, Any] | None:
        if not (ending := read_ending(run.folder)):
            return None
        outcome, mark = read_outcome(self._campaign, run.folder, ending), {"run": run.number, "stamp": stamp}
        if curves := {name: [c.x.tolist(), c.y.tolist(), c.headers] for name, c in outcome.curves.items()}:
            self._curves.cache(mark | {"read": curves})
            self._known_curves[run.number, stamp] = outcome.curves
        entry = mark | {"status": outcome.status, "numbers": outcome.numbers, "seconds": ending.seconds}
        # A file that is missing may only be slow to show on a shared disk, so the next session looks again.
        is_settled = time.time() - stamp / 1e9 > SECONDS_FOR_FILES_TO_SHOW or not (run.folder / COMMAND).exists()
        if is_settled or not outcome.status.startswith(NO_RESULT):
            self._numbers.cache(entry)
        self._known[run.number] = entry
        return entry
