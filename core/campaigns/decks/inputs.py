"""Finding the files that a run needs."""

import glob
import itertools
import os
import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from core.campaigns.campaign import Campaign, value_text
from core.campaigns.commands import split_command, split_launcher
from core.campaigns.decks.script import PLACEHOLDER, PROGRAM_SUFFIXES, definitions, files_read
from core.errors import InputError

LARGEST_TEXT = 20_000_000
"""Bytes. A larger file is a mesh or a packing, and is copied as it is."""
MOST_FILES = 2_000
DECK_OPTIONS = ("-in", "-i")


@dataclass(frozen=True)
class Input:
    source: Path
    text: str | None
    """None for a file that is copied as it is. Bytes that are not UTF-8 are kept, as surrogates."""


@dataclass(frozen=True)
class Inputs:
    files: dict[str, Input]
    """By path in a run's folder, with forward slashes."""
    moved: dict[str, str]
    """Files from outside the deck's folder come into the run's. These are the words for them, and their new names."""


def find_inputs(campaign: Campaign) -> Inputs:
    """The campaign's files, the deck or script in its command, and all that these include or read."""
    home, inputs = Path(campaign.folder), Inputs({}, {})
    due = deque((word, True) for word in [*_listed(campaign), *_in_command(campaign)])
    known = {p.name: [value_text(v) for v in (p.value, *p.values) if v is not None] for p in campaign.parameters}
    while due:
        word, is_script = due.popleft()
        for spelling in _spellings(word, known, home):
            if (found := _add(inputs, home, spelling, word)) and is_script and found.text:
                for line in definitions(found.text):
                    if line.value is not None or line.style == "index":
                        known.setdefault(line.name, line.text.strip("\"'").split())
                due += dict.fromkeys(files_read(found.text))
    return inputs


def text_of(path: Path) -> str | None:
    if path.stat().st_size > LARGEST_TEXT:
        return None
    data = path.read_bytes()
    if data.startswith((b"\xff\xfe", b"\xfe\xff")) and len(data) % 2 == 0 and "${" in data.decode("utf-16", "replace"):
        raise InputError(f"{path.name} is saved as UTF-16, in which parameters cannot be filled. Save it as UTF-8.")
    return None if b"\0" in data else data.decode(errors="surrogateescape")


def _listed(campaign: Campaign) -> Iterator[str]:
    home = Path(campaign.folder)
    for word in (name.replace("\\", "/") for name in campaign.files):
        is_there = os.path.exists(home / word)  # noqa: PTH110  (this one takes any text)
        paths = [word] if is_there else sorted(glob.glob(word, root_dir=home))  # noqa: PTH207
        if not paths:
            raise InputError(f"There is no file {home / word}, which the campaign lists. It may have been moved.")
        for path in paths:
            inside = itertools.islice((home / path).rglob("*"), MOST_FILES + 1) if (home / path).is_dir() else None
            yield from sorted(f"{path}/{p.relative_to(home / path).as_posix()}" for p in inside) if inside else [path]


def _in_command(campaign: Campaign) -> Iterator[str]:
    """Not every word that names a file: an output may lie there from a run by hand."""
    words = split_launcher(split_command(campaign.command))[1]
    for before, word in itertools.pairwise(["", *words]):
        if before in DECK_OPTIONS:
            yield word
        elif not os.path.isabs(word) and os.path.isfile(path := Path(campaign.folder, word)):  # noqa: PTH113, PTH117
            is_program = word.lower().endswith(PROGRAM_SUFFIXES) if before else text_of(path) is not None
            yield from [word] * is_program


def _spellings(word: str, known: Mapping[str, Sequence[str]], home: Path) -> list[str]:
    """The files that a word can stand for, whatever the variables in it."""
    parts = PLACEHOLDER.split(word)
    choices = [known.get(part) or ["*"] if at % 2 else [part] for at, part in enumerate(parts)]
    found = []
    for spelling in map("".join, itertools.islice(itertools.product(*choices), MOST_FILES)):
        if os.path.isfile(home / spelling):  # noqa: PTH113  (this one takes any text)
            found.append(spelling)
        elif "*" in spelling and re.search(r"\w", spelling):
            matches = glob.glob(glob.escape(spelling).replace("[*]", "*"), root_dir=home)  # noqa: PTH207
            found += sorted(match for match in matches if (home / match).is_file())
    return found


def _add(inputs: Inputs, home: Path, spelling: str, word: str) -> Input | None:
    """None if the file is there already."""
    source = Path(os.path.normpath(home / spelling))
    name = source.relative_to(home).as_posix() if source.is_relative_to(home) else source.name
    if Path(spelling).is_absolute() or ".." in Path(spelling).parts:
        if spelling == word:
            inputs.moved[word] = name
        elif Path(spelling).is_absolute():
            name = f"elsewhere/{source.parent.name}/{source.name}"  # copied only so that a change is noticed
        else:
            raise InputError(
                f"The deck reads {word}, which is outside its folder and is named through a variable. "
                "Move the file into the deck's folder, or write its path out."
            )
    if name in inputs.files:
        if inputs.files[name].source != source:
            raise InputError(f"{source} and {inputs.files[name].source} would share a name in a run. Rename one.")
        return None
    if len(inputs.files) == MOST_FILES:
        raise InputError(f"A run would need more than {MOST_FILES:,} files. List only those that the solver reads.")
    inputs.files[name] = Input(source, text_of(source))
    return inputs.files[name]
