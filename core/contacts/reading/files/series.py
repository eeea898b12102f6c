"""Sorting files into series: the frames of one kind, in one file or in one file a frame."""

import itertools
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from core.contacts.reading.files.headless import all_pieces, first_piece, stitched
from core.contacts.reading.files.numbering import NUMBER, name_with, natural_order, numbers_in, step_place
from core.contacts.reading.files.processors import are_pieces, joined, missing_piece
from core.contacts.reading.formats.blocks import Block, Log, number_in_name, split
from core.contacts.reading.formats.detection import LAMMPS, TABLE, XML_VTK, Format, is_dump, solver_formats
from core.contacts.reading.meanings import Kind, Reading
from core.contacts.reading.spellings import kind_by_name, meanings_by_name
from core.errors import InputError
from core.tables.reading.files import TABLE_SUFFIXES

# A larger table in a folder is opened only if its header shows that it is wanted.
LARGEST_STRANGER = 20_000_000


@dataclass(frozen=True)
class Series:
    format: Format
    paths: tuple[Path, ...]
    names: tuple[str, ...]
    kind: Kind | None
    """None for a table whose column names do not tell."""
    pieces: tuple["Series", ...] = ()
    """Where each processor wrote its own part of every frame. `paths` holds all their files."""
    headless: tuple[tuple[Path, ...], ...] = ()
    """Or, where only the first processor wrote headers, the files of each frame."""

    @property
    def label(self) -> str:
        first, last = self.paths[0].name, self.paths[-1].name
        return first if len(self.paths) == 1 else f"{first} … {last}"

    @property
    def folder(self) -> Path:
        return self.paths[0].parent

    def raw_blocks(self, log: Log) -> Iterator[Block]:
        if self.headless:
            return stitched(self.headless, log)
        if self.pieces:
            return joined([piece.raw_blocks(log) for piece in self.pieces], log)
        return (block for path in self.paths for block in self.format.blocks(path, log))

    def blocks(self, reading: Reading, log: Log) -> Iterator[Block]:
        for block in self.raw_blocks(log):
            if block.names != self.names and block.rows:
                raise InputError(
                    f"The columns change at step {block.step:.10g} of {self.label}. Split the files there."
                )
            if block.names != self.names:
                block = replace(block, names=self.names, parse=partial(np.empty, (len(self.names), 0)))
            if self.format is TABLE and reading.has("frame"):
                yield from split(block, reading.meanings.index("frame"))
            else:
                yield block


def find_series(paths: Sequence[Path], strict: bool) -> list[Series]:
    """With `strict`, a file that cannot be read is an error. Otherwise it is just not a dump."""
    formats = {path: solver_formats(path) for path in sorted(set(map(first_piece, paths)), key=natural_order)}
    # Exports to VTK and tables are opened only for the first of their kind, as that means reading all of one.
    alike: dict[tuple[Format, Path, str], list[Path]] = defaultdict(list)
    # The pieces of a parallel VTK file would pass for frames.
    indexed = {path.parent for path in paths if path.suffix.lower() in (".pvtp", ".pvtu")}
    for path, found in formats.items():
        if found == [XML_VTK] and indexed.intersection(path.parents[:2]):
            continue
        for format_ in found or ([TABLE] if strict or _may_be_table(path) else []):
            alike[format_, path.parent, NUMBER.sub("#", path.name)].append(path)
    series: list[Series] = []
    for (format_, *_), files in alike.items():
        try:
            series += (
                _with_pieces_joined(list(_stepped(format_, files)))
                if format_.states_steps
                else _numbered(format_, files)
            )
        except InputError:
            if strict or format_.states_steps:
                raise
    return series


def with_other_pieces(chosen: list[Series]) -> list[Series]:
    """A few processors' files must never pass for the whole sample, so the others are fetched from beside them."""
    paths = [path for series in chosen for path in series.paths]
    others = {other for series in chosen if series.format in LAMMPS.values() for other in _renumbered(series)}
    if not (others := others - set(paths)):
        return chosen
    whole = [one for one in find_series([*paths, *others], strict=True) if one.pieces and set(one.paths) & set(paths)]
    covered = {path for series in whole for path in series.paths}
    return whole + [series for series in chosen if series.paths[0] not in covered]


def files_in(folder: Path, depth: int) -> Iterator[Path]:
    for entry in os.scandir(folder):
        if entry.name.startswith((".", "~$")):
            continue
        if entry.is_file():
            yield Path(entry.path)
        elif depth and entry.is_dir():
            yield from files_in(Path(entry.path), depth - 1)


def _may_be_table(path: Path) -> bool:
    return path.suffix.lower() in TABLE_SUFFIXES and (path.stat().st_size < LARGEST_STRANGER or is_dump(path))


def _first_block(format_: Format, path: Path) -> Block | None:
    return next(format_.blocks(path, Log()), None)


def _stepped(format_: Format, paths: list[Path]) -> Iterable[Series]:
    """Files that differ only in their step are one series. Those that start at the same step are separate runs."""
    steps: dict[Path, float] = {}
    names: dict[Path, tuple[str, ...]] = {}
    for path in paths:
        block = _first_block(format_, path)
        steps[path] = number_in_name(path) if block is None else block.step
        names[path] = () if block is None else block.names
    groups: dict[str, list[tuple[float, Path]]] = defaultdict(list)
    place = step_place(steps)
    for path, step in steps.items():
        groups[name_with(path, place, "#")].append((step, path))
    for members in groups.values():
        ordered = [path for _, path in sorted(members, key=lambda member: member[0])]
        together = len({step for step, _ in members}) == len(members)
        for files in [ordered] if together else [[path] for path in ordered]:
            if columns := max((names[path] for path in files), key=len):
                yield _with_headless(Series(format_, tuple(files), columns, format_.kind))


def _with_headless(series: Series) -> Series:
    frames = tuple(map(all_pieces, series.paths)) if series.format is LAMMPS["contacts"] else ()
    if not any(path.stat().st_size for pieces in frames for path in pieces[1:]):
        return series
    return replace(series, paths=tuple(itertools.chain(*frames)), headless=frames)


def _with_pieces_joined(alike: list[Series]) -> list[Series]:
    """Tries each number in the names as that of the processor."""
    if len(alike) < 2 or alike[0].format not in LAMMPS.values():
        return alike
    for place in range(len(numbers_in(alike[0].paths[0]))):
        groups: dict[tuple[str, int], list[Series]] = defaultdict(list)
        for series in alike:
            groups[name_with(series.paths[0], place, "%"), len(series.pieces)].append(series)
        alike = [series for group in groups.values() for series in _as_one(group, place)]
    return alike


def _as_one(group: list[Series], place: int) -> list[Series]:
    if len(group) < 2 or group[0].pieces:
        return group
    numbers = {numbers_in(series.paths[0])[place] for series in group}
    verdict = are_pieces([series.raw_blocks(Log()) for series in group])
    first, last = group[0].paths[0], group[-1].paths[0]
    if verdict is None and 0 in numbers:
        raise InputError(
            f"{first.name} to {last.name} may be separate runs, or one file a processor, and their ids do not show "
            "which. Give each run a folder of its own, or write the dump again without % in its name."
        )
    if not verdict:
        return group
    if max(numbers) >= len(numbers):
        raise missing_piece(first, last, numbers)
    return [replace(group[0], paths=tuple(path for series in group for path in series.paths), pieces=tuple(group))]


def _renumbered(series: Series) -> Iterator[Path]:
    """The files beside these that differ in one number, which is not that of the step."""
    first = series.paths[0]
    for place, number in enumerate(numbers_in(first)):
        nearest = [first.with_name(name_with(first, place, str(other))) for other in {0, 1, number + 1} - {number}]
        if any(path.is_file() and _start_together(series.format, first, path) for path in nearest):
            names = {name_with(path, place, "%") for path in series.paths}
            beside = (path for path in files_in(series.folder, 0) if len(numbers_in(path)) > place)
            yield from (path for path in beside if name_with(path, place, "%") in names)


def _start_together(format_: Format, path: Path, other: Path) -> bool:
    one, two = (_first_block(format_, each) if format_ in solver_formats(each) else None for each in (path, other))
    return one is not None and two is not None and one.step == two.step


def _numbered(format_: Format, paths: list[Path]) -> Iterable[Series]:
    """The last number in a name counts the frames, unless the table has its own column for that."""
    for _, group in itertools.groupby(paths, lambda path: name_with(path, -1, "#")):
        files = tuple(group)
        try:
            block = _first_block(format_, files[-1])
        except InputError:
            # A last file that a crash cut off must not hide the series. It is named when it is read.
            block = _first_block(format_, files[max(len(files) - 2, 0)])
        assert block is not None
        series = Series(format_, files, block.names, format_.kind or kind_by_name(block.names))
        meanings = meanings_by_name("contacts", block.names)
        if "frame" in meanings and len(set(block.columns[meanings.index("frame")])) > 1:
            yield from (replace(series, paths=(path,)) for path in files)
        else:
            yield series
