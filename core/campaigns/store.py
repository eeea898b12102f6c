"""The runs on disk, which are the truth.

NAME.runs/lock
NAME.runs/deck-VERSION/runs.jsonl     each run's values, and which runs are wanted
                      /originals/     the deck as it was
                      /00001/         a run
                      /held/00001     names the keeper or Slurm batch that has the run
                      /read-*.jsonl   results, so that resuming need not read every log again
"""

import contextlib
import json
import os
import shutil
import stat
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from core.atomic import replacing
from core.campaigns.campaign import MOST_RUNS, Values
from core.campaigns.commands import line_buffering
from core.campaigns.decks.deck import Deck, file_digest
from core.campaigns.plan import identity
from core.campaigns.running.disk import disk_is_full, is_deleted, is_full
from core.campaigns.running.lock import take_lock
from core.campaigns.running.records import COMMAND, DESCRIPTION, ENDING, read_ending
from core.errors import InputError
from core.numbers import counted
from core.wording import joined

VERSIONS, INGREDIENTS, ORIGINALS, LOCK = "deck-*", "deck.json", "originals", "lock"


def runs_folder(study: Path) -> Path:
    return study.with_suffix(".runs")


class Journal:
    """Lines of JSON that are only ever added to. A line that a crash cut short is passed over."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def entries(self) -> list[dict[str, Any]]:
        entries = []
        for line in filter(None, self.path.read_text("ascii", "replace").splitlines() if self.path.exists() else ()):
            try:
                entries.append(json.loads(line))
            except ValueError:
                continue
        return [entry for entry in entries if isinstance(entry, dict)]

    def append(self, entries: Iterable[dict[str, Any]]) -> None:
        with self.path.open("a", encoding="ascii") as file:
            file.write("".join(map(_line, entries)))
            file.flush()
            os.fsync(file.fileno())

    def cache(self, entry: dict[str, Any]) -> None:
        """For what can be worked out again, so that neither a crash nor a full disk matters."""
        with contextlib.suppress(OSError), self.path.open("a", encoding="ascii") as file:
            file.write(_line(entry))


def _line(entry: dict[str, Any]) -> str:
    return f"\n{json.dumps(entry)}"


class Store:
    """The runs of one version of a deck. They are numbered from 1."""

    def __init__(self, deck: Deck, root: Path) -> None:
        self.deck, self.root = deck, root.absolute()
        self.folder = self.root / VERSIONS.replace("*", deck.version)
        self.values: dict[int, Values] = {}
        self.wanted: dict[int, None] = {}
        """In the order in which they are to be made."""
        self._numbers: defaultdict[str, list[int]] = defaultdict(list)
        self._journal, self._held = Journal(self.folder / "runs.jsonl"), self.folder / "held"
        if any(source.is_relative_to(self.root.resolve()) for source in deck.sources.values()):
            raise InputError(f"The campaign's files take in {root.name}, where its runs go. List them one by one.")
        self._lock: BinaryIO | None = None
        try:
            self._take_folder()
            self._load()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        if self._lock:
            self._lock.close()

    @property
    def is_gone(self) -> bool:
        """Its folder, or a part that all runs need, has been deleted or moved since it was opened."""
        needed = [self.root / LOCK, self._held, *(self.folder / ORIGINALS / name for name in [*self.deck.sources][:1])]
        return any(map(is_deleted, needed))

    def check_usable(self) -> None:
        if self.is_gone:
            raise InputError(f"{self.root} has been deleted or moved, so the runs were stopped. Results are kept.")
        if is_full(self.folder):
            raise InputError(disk_is_full(self.root))

    def restore(self) -> None:
        """A folder that is gone is made again, with the list of runs."""
        if self.is_gone:
            self._take_folder()
            if not self._journal.path.exists():
                runs = [{"run": number, "values": values} for number, values in self.values.items()]
                self._journal.append([*runs, {"wanted": list(self.wanted), "instead": True}])

    def run_folder(self, number: int) -> Path:
        return self.folder / f"{number:05d}"

    def numbered(self, runs: Sequence[Values]) -> list[int]:
        """A run that is known keeps its number. Values that come twice are two runs."""
        numbers, new, seen, last = [], {}, Counter[str](), max(self.values, default=0)
        for values in runs:
            key = identity(values)
            if seen[key] < len(known := self._numbers.get(key, ())):
                numbers.append(known[seen[key]])
            else:
                numbers.append(last := last + 1)
                new[last] = values
            seen[key] += 1
        if len(self.values) + len(new) > MOST_RUNS:
            raise InputError(f"A campaign has at most {MOST_RUNS:,} runs.")
        self._note([{"run": number, "values": values} for number, values in new.items()])
        for number, values in new.items():
            self._know(number, values)
        return numbers

    def want(self, numbers: Sequence[int], instead: bool) -> None:
        if list(self.wanted) != numbers if instead else any(number not in self.wanted for number in numbers):
            self._note([{"wanted": numbers, "instead": instead}])
            self.wanted = ({} if instead else self.wanted) | dict.fromkeys(numbers)

    def prepare(self, number: int, owner: str, on_slurm: bool = False) -> None:
        """A fresh folder, with nothing of an interrupted attempt."""
        if read_ending(self.run_folder(number)):
            raise InputError(f"Run {number} has been made, but could not be read. Open the campaign again.")
        self.clear(number)
        self.write_run(number, self.run_folder(number), on_slurm)
        (self._held / f"{number:05d}").write_text(owner)

    def write_run(self, number: int, folder: Path, on_slurm: bool) -> None:
        folder.mkdir(parents=True)
        self.deck.write(self.values[number], folder, self.folder / ORIGINALS)
        self.describe(number, folder)
        if on_slurm:
            words = self.deck.command(self.values[number], on_slurm=True)
            (folder / COMMAND).write_bytes("".join(f"{word}\0" for word in line_buffering(words) + words).encode())

    def describe(self, number: int, folder: Path, **more: str) -> None:
        values, deck = self.values[number], self.deck
        description = {"deck": deck.version, "values": values, "fixed": deck.campaign.fixed}
        (folder / DESCRIPTION).write_text(json.dumps(description | {"command": deck.command(values)} | more, indent=1))

    def clear(self, number: int) -> None:
        if self.run_folder(number).exists():
            shutil.rmtree(self.run_folder(number))

    def release(self, number: int) -> None:
        (self._held / f"{number:05d}").unlink(missing_ok=True)

    def owners(self) -> dict[int, str]:
        files = [file for file in self._held.iterdir() if file.name.isdecimal() and int(file.name) in self.values]
        return {int(file.name): file.read_text() for file in files}

    def changes(self) -> list[str]:
        """A sentence for each other version of the deck that has runs."""
        notes = []
        for other in sorted(set(self.root.glob(VERSIONS)) - {self.folder}):
            with contextlib.suppress(OSError, ValueError):
                theirs, ours = json.loads((other / INGREDIENTS).read_bytes()), self.deck.ingredients
                changed = joined([name for name in ours | theirs if ours.get(name) != theirs.get(name)][:6])
                ended = {path.parent.name for path in other.glob(f"*/{ENDING}")}
                if ended:
                    notes.append(
                        f"There is a change in {changed} since {counted(len(ended), 'earlier run')}. "
                        f"They are kept in {other}, and are not in this table."
                    )
                if going := {path.name for path in other.glob("held/*")} - ended:
                    notes.append(
                        f"{counted(len(going), 'run')} of an earlier deck may still be going. Cancel ends them."
                    )
        return notes

    def _note(self, entries: list[dict[str, Any]]) -> None:
        if entries:
            self.restore()
            self.check_usable()
            self._journal.append(entries)

    def _take_folder(self) -> None:
        self._held.mkdir(parents=True, exist_ok=True)
        self.close()
        self._lock = take_lock(self.root / LOCK)
        if not self._lock:
            raise InputError(f"Another copy of Grainfit is using the runs in {self.root}. Let it finish, or close it.")
        self._keep_originals()

    def _keep_originals(self) -> None:
        for name, source in self.deck.sources.items():
            copy = self.folder / ORIGINALS / name
            if not copy.exists() or file_digest(copy) != self.deck.ingredients[name]:
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, copy)
                if file_digest(copy) != self.deck.ingredients[name]:
                    raise InputError(f"{source.name} changed while it was being read. Try again.")
            if (mode := source.stat().st_mode | stat.S_IWUSR) != copy.stat().st_mode and mode & stat.S_IXUSR:
                copy.chmod(mode)
        if not (self.folder / INGREDIENTS).exists():
            with replacing(self.folder / INGREDIENTS) as file:
                file.write(json.dumps(self.deck.ingredients, indent=1).encode())

    def _load(self) -> None:
        for entry in self._journal.entries():
            if "run" in entry:
                self._know(entry["run"], entry["values"])
            else:
                self.wanted = ({} if entry["instead"] else self.wanted) | dict.fromkeys(entry["wanted"])
        # The list may have been lost or cut short. Each folder says what it is.
        for name in sorted(os.listdir(self.folder)):  # noqa: PTH208
            if name.isdecimal() and int(name) not in self.values:
                try:
                    values = json.loads((self.folder / name / DESCRIPTION).read_bytes())["values"]
                except (OSError, ValueError, KeyError, TypeError):
                    (self.folder / name / ENDING).unlink(missing_ok=True)
                    continue
                self._know(int(name), values)
                self._journal.cache({"run": int(name), "values": values})
        self.wanted = {number: None for number in self.wanted if number in self.values}

    def _know(self, number: int, values: Values) -> None:
        self.values[number] = values
        self._numbers[identity(values)].append(number)
