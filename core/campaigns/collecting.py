"""Taking in runs that were made elsewhere: on a cluster, for another study, or by hand. Nothing is run."""

import json
import math
import os
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from core.campaigns.campaign import Campaign, Values
from core.campaigns.commands import split_launcher
from core.campaigns.decks.deck import Deck
from core.campaigns.decks.recognising import values_in
from core.campaigns.exporting import RUNS
from core.campaigns.plan import checked
from core.campaigns.reading.output import LOGS, Output
from core.campaigns.running.batch import Batch
from core.campaigns.running.records import DESCRIPTION, ENDING, PRINTED, Ending, read_ending, write_ending
from core.campaigns.session import Session
from core.campaigns.store import ORIGINALS, VERSIONS
from core.errors import InputError
from core.tables.reading.thermo import thermo_tables

LOG_PATTERNS = (*LOGS[2:], "log*", "*.log", "*.out", "out*.txt", "stdout*", "screen*")
LARGEST_COPIED = 100_000_000
"""Bytes. Larger files are dumps, and stay where they are unless a result is read from them."""


@dataclass(frozen=True)
class Collection:
    added: int
    known: int
    """Runs that the campaign already had."""
    passed_over: dict[Path, str]
    """With the reason."""


@dataclass(frozen=True)
class Found:
    folder: Path
    values: Values
    ending: Ending
    log: Path | None


def collect_runs(
    session: Session,
    folders: Sequence[Path],
    given: Mapping[Path, Values] | None = None,
    progress: Callable[[float], None] = lambda _: None,
) -> Collection:
    """Copies in the runs in and under `folders`. `given` has the values for folders that do not show their own."""
    store, given = session.store, {path.resolve(): values for path, values in (given or {}).items()}
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"There is no folder {folder} to collect runs from.")
    places = list(dict.fromkeys([*given, *(path for top in folders for path in _run_folders(top, session))]))
    if not places:
        raise InputError(
            f"There are no runs in {', '.join(map(str, folders))}: no folder has a log or a result's file."
        )
    found, passed_over = [], {}
    for done, folder in enumerate(places):
        try:
            found.append(_recognised(store.deck, folder, given.get(folder, {})))
        except InputError as reason:
            passed_over[folder] = str(reason)
        progress(done / len(places) / 2)
    numbers = _numbers(session, found)
    added = 0
    for done, (number, each) in enumerate(zip(numbers, found, strict=True)):
        with session.borrowing(number) as is_free:
            if is_free:
                store.clear(number)
                _copy(session.campaign, each, store.run_folder(number))
                store.describe(number, store.run_folder(number), collected_from=str(each.folder))
                write_ending(store.run_folder(number), each.ending)
                added += 1
        progress(0.5 + done / len(found) / 2)
    return Collection(added, len(found) - added, passed_over)


def _numbers(session: Session, found: list[Found]) -> list[int]:
    """An exported run keeps its number, which alone tells it from a repeat with the same values."""
    numbers = session.numbered([each.values for each in found])
    for at, each in enumerate(found):
        own = int(each.folder.name) if each.folder.name.isdecimal() and not each.log else numbers[at]
        if own != numbers[at] and session.store.values.get(own) == each.values and own not in numbers:
            numbers[at] = own
    return numbers


def _run_folders(top: Path, session: Session) -> Iterator[Path]:
    campaign, own = session.campaign, session.store.folder.resolve()
    for parent, children, _ in os.walk(top.resolve()):
        folder = Path(parent)
        children[:] = sorted(name for name in children if name != ORIGINALS and folder / name != own)
        if (folder / DESCRIPTION).is_file():
            children.clear()
            yield folder
        elif any(name == RUNS or Path(name).match(VERSIONS) or _log_in(folder / name) for name in children):
            continue  # a folder of runs, perhaps with a scheduler's logs
        elif _log_in(folder) or any(result.file and (folder / result.file).is_file() for result in campaign.results):
            yield folder


def _log_in(folder: Path) -> Path | None:
    for pattern in LOG_PATTERNS:
        if logs := [path for path in folder.glob(pattern) if path.is_file() and path.name != "log.cite"]:
            return max(logs, key=lambda path: path.stat().st_mtime)
    return None


def _recognised(deck: Deck, folder: Path, given: Values) -> Found:
    output, log = Output(folder), None
    if (folder / DESCRIPTION).is_file():
        values, ending = _described(deck, folder), read_ending(folder)
        if folder.name.isdecimal():
            ending = ending or Batch(folder.parent.parent).ending_by_slurm(int(folder.name))
    else:
        log = _log_in(folder)
        text = output.text(log.name) if log else ""
        if not folder.is_dir():
            raise InputError("there is no such folder")
        values, ending = values_in(deck, folder, text, given), None if _was_cut_short(text) else Ending()
    if not ending:
        raise InputError("it has not finished")
    varied = {name: value for name, value in values.items() if name not in deck.campaign.fixed}
    return Found(folder, checked(deck.campaign, varied), ending, log)


def _described(deck: Deck, folder: Path) -> Values:
    try:
        description = json.loads((folder / DESCRIPTION).read_bytes())
        values, version, command = description["values"], description["deck"], description["command"]
        everything = description["fixed"] | values
        is_whole = all(isinstance(value, str) or math.isfinite(value) for value in everything.values()) and "".join(
            command
        )
        if not (is_whole and isinstance(command, list)):
            raise ValueError("not a description")
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError):
        raise InputError(f"its {DESCRIPTION} is damaged") from None
    if version == deck.version:
        return values
    # Other parameters may have been varied then. It is the same run if it has the files that it would get today.
    if not all((folder / name).is_file() for name in deck.sources):
        raise InputError("it was made with other files")
    names = {parameter.name for parameter in deck.campaign.parameters}
    values = values_in(deck, folder, "", {name: everything[name] for name in names & everything.keys()}, exact=True)
    if split_launcher(command)[1] != split_launcher(deck.command(values))[1]:
        raise InputError("it was made with another command")
    return values


def _was_cut_short(log: str) -> bool:
    """With no exit code to go by. A log that ends in an error is a run that failed."""
    if "\nERROR" in log:
        return False
    is_lammps = log.startswith("LAMMPS (")
    return "\nTotal wall time" not in log if is_lammps else not all(table.finished for table in thermo_tables(log))


def _copy(campaign: Campaign, found: Found, folder: Path) -> None:
    needed = {found.folder / name for name in (*LOGS, *(result.file for result in campaign.results))}
    for parent, children, names in os.walk(found.folder):
        children[:] = [name for name in children if not folder.resolve().is_relative_to(Path(parent, name))]
        copy = folder / Path(parent).relative_to(found.folder)
        copy.mkdir(parents=True, exist_ok=True)
        for path in (Path(parent, name) for name in names if name != ENDING):
            if path.is_file() and (path in needed or path.stat().st_size <= LARGEST_COPIED):
                shutil.copyfile(path, copy / path.name)
    if found.log and found.log.name not in LOGS and not (folder / PRINTED).exists():
        shutil.copyfile(found.log, folder / PRINTED)
