"""Sorting files into series: the frames of one kind, in one file or in one file a frame."""

import itertools
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from core.contacts.reading.formats import table
from core.contacts.reading.formats.blocks import Block, Log, number_in_name
from core.contacts.reading.formats.detection import TABLE, Format, is_dump, solver_formats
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

    @property
    def label(self) -> str:
        first, last = self.paths[0].name, self.paths[-1].name
        return first if len(self.paths) == 1 else f"{first} … {last}"

    @property
    def folder(self) -> Path:
        return self.paths[0].parent

    def raw_blocks(self, log: Log) -> Iterator[Block]:
        return (block for path in self.paths for block in self.format.blocks(path, log))

    def blocks(self, reading: Reading, log: Log) -> Iterator[Block]:
        for path in self.paths:
            for block in self.format.blocks(path, log):
                if block.names != self.names and block.rows:
                    raise InputError(
                        f"The columns change at step {block.step:.10g} of {path.name}. Split the files there."
                    )
                block.names = self.names
                if self.format is TABLE and reading.has("frame"):
                    yield from table.split(block, reading.meanings.index("frame"))
                else:
                    yield block


def find_series(paths: Sequence[Path], strict: bool) -> list[Series]:
    """With `strict`, a file that cannot be read is an error. Otherwise it is just not a dump."""
    formats = {path: solver_formats(path) for path in sorted(set(paths), key=_natural)}
    # Exports to VTK and tables are opened only for the first of their kind, as that means reading all of one.
    alike: dict[tuple[Format, Path, str], list[Path]] = defaultdict(list)
    for path, found in formats.items():
        for format_ in found or ([TABLE] if strict or _may_be_table(path) else []):
            alike[format_, path.parent, re.sub(r"\d+", "#", path.name)].append(path)
    series: list[Series] = []
    for (format_, *_), files in alike.items():
        try:
            series += _stepped(format_, files) if format_.states_steps else _numbered(format_, files)
        except InputError:
            if strict or format_.states_steps:
                raise
    return series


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


def _natural(path: Path) -> list[tuple[int, int, str]]:
    return [(0, int(part), "") if part.isdecimal() else (1, 0, part) for part in re.split(r"(\d+)", str(path))]


def _first_block(format_: Format, path: Path) -> Block | None:
    return next(format_.blocks(path, Log()), None)


def _stepped(format_: Format, paths: list[Path]) -> Iterable[Series]:
    """Files that differ only in their step are one series. Those that start at the same step are separate runs."""
    groups: dict[str, list[tuple[float, Path]]] = defaultdict(list)
    names: dict[Path, tuple[str, ...]] = {}
    for path in paths:
        block = _first_block(format_, path)
        step = number_in_name(path) if block is None else block.step
        names[path] = () if block is None else block.names
        groups[_without_step(path.name, step)].append((step, path))
    for members in groups.values():
        ordered = [path for _, path in sorted(members, key=lambda member: member[0])]
        together = len({step for step, _ in members}) == len(members)
        for files in [ordered] if together else [[path] for path in ordered]:
            if columns := max((names[path] for path in files), key=len):
                yield Series(format_, tuple(files), columns, format_.kind)


def _without_step(name: str, step: float) -> str:
    numbers = list(re.finditer(r"\d+", name))
    found = [number for number in numbers if int(number[0]) == step] or numbers
    return name[: found[-1].start()] + "#" + name[found[-1].end() :] if found else name


def _numbered(format_: Format, paths: list[Path]) -> Iterable[Series]:
    """The last number in a name counts the frames, unless the table has its own column for that."""
    for _, group in itertools.groupby(paths, lambda path: _without_step(path.name, -1)):
        files = tuple(group)
        block = _first_block(format_, files[-1])
        assert block is not None
        series = Series(format_, files, block.names, format_.kind or kind_by_name(block.names))
        meanings = meanings_by_name("contacts", block.names)
        if "frame" in meanings and len(set(block.columns[meanings.index("frame")])) > 1:
            yield from (replace(series, paths=(path,)) for path in files)
        else:
            yield series
