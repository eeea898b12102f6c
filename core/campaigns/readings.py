"""Each run's results are read once, and kept for as long as its ending and the campaign's results stay the same."""

import time
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from core.campaigns.campaign import digest
from core.campaigns.progress import Run
from core.campaigns.reading.results import NO_RESULT, OK, Curve, read_outcome
from core.campaigns.running.records import COMMAND, ENDING, SECONDS_FOR_FILES_TO_SHOW, read_ending
from core.campaigns.store import Journal, Store
from core.version import VERSION


class Readings:
    def __init__(self, store: Store) -> None:
        self._campaign = campaign = store.deck.campaign
        key = digest([asdict(result) for result in campaign.results], campaign.allow_lost_atoms, VERSION)
        self._numbers, self._curves = (Journal(store.folder / f"read-{key}-{k}.jsonl") for k in ("numbers", "curves"))
        self._known = {entry["run"]: entry for entry in self._numbers.entries()}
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
        if entry["status"] == OK:
            return replace(
                run, state="ok", failure="", numbers=entry["numbers"], seconds=entry["seconds"], started=None
            )
        return replace(run, state="failed", failure=entry["status"], numbers={}, seconds=entry["seconds"], started=None)

    def curves(self, runs: list[Run]) -> dict[int, dict[str, Curve]]:
        kept = {entry["run"]: entry for entry in self._curves.entries()}
        found = {}
        for run in runs:
            if (entry := kept.get(run.number)) and entry["stamp"] == self._known[run.number]["stamp"]:
                found[run.number] = {name: Curve(*np.array(points)) for name, points in entry["curves"].items()}
            elif any(result.is_curve for result in self._campaign.results) and (ending := read_ending(run.folder)):
                found[run.number] = read_outcome(self._campaign, run.folder, ending).curves
        return found

    def _read(self, run: Run, stamp: int) -> dict[str, Any] | None:
        if not (ending := read_ending(run.folder)):
            return None
        outcome, mark = read_outcome(self._campaign, run.folder, ending), {"run": run.number, "stamp": stamp}
        if curves := {name: [curve.x.tolist(), curve.y.tolist()] for name, curve in outcome.curves.items()}:
            self._curves.append([mark | {"curves": curves}], durably=False)
        entry = mark | {"status": outcome.status, "numbers": outcome.numbers, "seconds": ending.seconds}
        # A file that is missing may only be slow to show on a shared disk, so the next session looks again.
        is_settled = time.time() - stamp / 1e9 > SECONDS_FOR_FILES_TO_SHOW or not (run.folder / COMMAND).exists()
        if is_settled or not outcome.status.startswith(NO_RESULT):
            self._numbers.append([entry], durably=False)
        self._known[run.number] = entry
        return entry
