"""The thermo tables in the log, or the screen output, of LAMMPS or LIGGGHTS."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from core.arrays import Floats

_MEMORY_LINES = ("Memory usage per processor", "Per MPI rank memory allocation")
_LOG = re.compile(rf"\A\s*(?:LAMMPS \(\d|LIGGGHTS \(Version)|\n(?:{'|'.join(_MEMORY_LINES)}|Loop time of )")
_MULTI_STEP = re.compile(r"-+ Step +(\d+) -+ CPU = *(\S+)")
_MULTI_PAIR = re.compile(r"(?<!\S)(\S+) *= +(\S+)")
_YAML_PUNCTUATION = re.compile(r"^keywords: \[|^  - \[|[',]|\]\s*$")


@dataclass(frozen=True, eq=False)
class Thermo:
    """The runs that print the same columns, one under the other."""

    headers: tuple[str, ...]
    """As printed. They may repeat, since LIGGGHTS cuts names short."""
    values: Floats
    """(rows, headers). A solver that blows up prints NaN or infinity."""
    lines: tuple[int, ...]
    """Where each run's column names stand, from 1."""
    finished: bool
    """False if a run has no closing 'Loop time' line: it failed, was stopped, or is still going."""


@dataclass
class _Run:
    line: int
    headers: list[str]
    rows: list[list[float]] = field(default_factory=list)
    finished: bool = False


def is_solver_log(text: str) -> bool:
    return bool(_LOG.search(text))


def thermo_tables(text: str) -> list[Thermo]:
    """In the order of their first runs. A run's first row is left out if it only repeats the row before it."""
    alike: dict[tuple[str, ...], list[_Run]] = {}
    for run in _runs(text):
        run.rows = [row for row in run.rows if len(row) == len(run.headers)]
        if run.rows:
            alike.setdefault(tuple(run.headers), []).append(run)
    tables = []
    for headers, runs in alike.items():
        rows: list[list[float]] = []
        for run in runs:
            rows += run.rows[1:] if rows[-1:] == run.rows[:1] else run.rows
        tables.append(Thermo(headers, np.array(rows), tuple(r.line for r in runs), all(r.finished for r in runs)))
    return tables


def _runs(text: str) -> Iterator[_Run]:
    """Each run is yielded when the next begins or the text ends."""
    run, names_due, multi, padded = _Run(0, [], finished=True), False, False, False
    known = set[tuple[str, ...]]()
    # What follows the last line end may be a number cut short.
    for number, line in enumerate(re.split(r"\r?\r?\n|\r", text)[:-1], start=1):
        words = (_YAML_PUNCTUATION.sub(" ", line) if line.startswith(("keywords: [", "  - [")) else line).split()
        if not words or line.startswith(("WARNING", "INFO")) or words == ["---"]:
            continue
        if values := _numbers(words):
            if not run.finished and not multi:
                # The solver pads its columns, which tells them from the numbers that a `fix print` puts between.
                has_padding = line != " ".join(words)
                padded = padded if run.rows else has_padding
                run.rows += [values] if has_padding or not padded else []
        elif line.startswith("Loop time of "):
            run.finished = True
        elif line.startswith(_MEMORY_LINES):
            names_due = True
        elif step := _MULTI_STEP.match(line):
            if names_due or run.finished or not multi:
                yield run
                run, names_due, multi = _Run(number, ["Step", "CPU"]), False, True
            run.rows.append(_numbers(list(step.groups())))
        elif multi and not run.finished and not names_due:
            if not _MULTI_PAIR.sub("", line).strip() and (values := _numbers(words[2::3])):
                run.headers += words[::3] if len(run.rows) == 1 else []
                run.rows[-1] += values
        elif names_due or tuple(words) in known or (run.finished and words[0] == "Step"):
            yield run
            run, names_due, multi = _Run(number, words), False, False
            known.add(tuple(words))
    yield run


def _numbers(words: list[str]) -> list[float]:
    """Empty unless every word is one."""
    try:
        return [float(word.removesuffix("(ind)")) for word in words]  # Windows prints -nan(ind)
    except ValueError:
        return []
