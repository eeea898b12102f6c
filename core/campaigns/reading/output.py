"""A run's folder as texts and tables, each read once."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from core.campaigns.running.records import PRINTED, PRINTED_ERRORS
from core.errors import InputError
from core.tables.limits import check_size
from core.tables.making import make_table, rows_of, with_unique_headers
from core.tables.reading.encoding import decode
from core.tables.reading.exports import HEAD_BYTES
from core.tables.reading.files import pasted_source, read_sources, read_table
from core.tables.reading.thermo import is_solver_log, thermo_tables
from core.tables.table import ReadOptions, Source, Table

LOGS = (PRINTED, PRINTED_ERRORS, "log.lammps", "log.liggghts")
"""What a solver printed. Told `-screen none`, it writes only its log."""
VECTOR_HEAD = re.compile(r"#.*\n# ?Time[sS]tep Number-of-(?:rows|chunks|bins).*\n# ?(.*)\n")
"""`fix ave/time` in mode vector, `ave/chunk` and `ave/histo` write a block of rows at each time."""


class Output:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._texts: dict[str, str] = {}
        self._tables: dict[str, list[Table]] = {}

    def text(self, name: str) -> str:
        """Empty if there is no such file."""
        if name not in self._texts:
            path, data = self.folder / name, b""
            if path.is_file():
                check_size(name, size=path.stat().st_size)
                data = path.read_bytes()
            try:
                text = data.decode() if data.isascii() else decode(data, name, None)[0]
            except InputError:
                text = data.decode(errors="replace")
            self._texts[name] = text.replace("\r\n", "\n")
        return self._texts[name]

    def names(self, file: str) -> tuple[str, ...]:
        """Where to look for a result, in order."""
        if file and not (self.folder / file).is_file():
            raise InputError(f"the run wrote no {file}")
        return (file,) if file else LOGS

    def tables(self, name: str) -> list[Table]:
        """A table file has one. A log has one for each stage: a change of columns, or a reset of the step."""
        if name not in self._tables:
            self._tables[name] = list(self._read_tables(name))
        return self._tables[name]

    def _read_tables(self, name: str) -> Iterator[Table]:
        text = self.text(name)
        if is_solver_log(text[:HEAD_BYTES]):
            yield from _stages(text, name)
        elif head := VECTOR_HEAD.match(text):
            yield _last_block(head[1], text[head.end() :].splitlines(), name)
        elif name not in LOGS:
            yield read_table(self.folder / name)


def _stages(text: str, name: str) -> Iterator[Table]:
    for thermo in sorted(thermo_tables(text), key=lambda thermo: thermo.lines[-1]):
        steps = thermo.values[:, thermo.headers.index("Step")] if "Step" in thermo.headers else np.zeros(1)
        check_size(name, columns=len(thermo.headers))
        pairs = zip(thermo.headers, thermo.values.T, strict=True)
        columns = with_unique_headers([make_table(name, {header: cells}).columns[0] for header, cells in pairs])
        for rows in np.split(np.arange(len(thermo.values)), np.flatnonzero(steps[1:] < steps[:-1]) + 1):
            yield Table(tuple(rows_of(column, rows) for column in columns), (Source(name),))


def _last_block(header: str, lines: list[str], name: str) -> Table:
    at, rows = 0, list[str]()
    while at < len(lines) and len(words := lines[at].split()) > 1 and words[1].isdecimal():
        rows = lines[at + 1 : at + 1 + int(words[1])]
        at += 1 + int(words[1])
    if not rows or at != len(lines):
        raise InputError(f"{name} does not end with a whole block of rows")
    table = read_sources([pasted_source("\n".join([header, *rows]))], ReadOptions(delimiter=" ", decimal="."))
    return Table(table.columns, (Source(name),))
