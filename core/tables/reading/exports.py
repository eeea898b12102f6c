"""What solvers write: logs, and the tables of COMSOL and ANSYS, whose column names need putting right."""

import csv
import re
from dataclasses import replace
from itertools import pairwise

from core.errors import InputError
from core.numbers import counted
from core.tables.limits import check_size
from core.tables.making import with_unique_headers
from core.tables.reading.layout import HEAD_LINES
from core.tables.reading.parsing import Conventions, parse_column
from core.tables.reading.thermo import is_solver_log, thermo_tables
from core.tables.table import ReadOptions, Source, Table
from core.wording import quoted

HEAD_BYTES = 1 << 18
_COMSOL = re.compile(r'^"?% ?(?:Version\W+COMSOL|Model\W.*\.mph)', re.M)
_ANSYS_LEGEND = re.compile(r'^"?#[\s,;"]*P\d+ - .*', re.M)
_ANSYS_HEADER = re.compile(r'^(?!"?#).*?([,;\t])[ "]*P\d+\b.*', re.M)
_COMSOL_ROW = re.compile(r'[\s"]*(?:[-+]?\.?\d|NaN)')


def log_table(text: str, name: str, options: ReadOptions) -> Table | None:
    """The longest thermo table, or the one on the header line that the user gave. None if the text is no log."""
    if not is_solver_log(text[:HEAD_BYTES]):
        return None
    if not (tables := thermo_tables(text)):
        if options.header_row is not None:
            return None
        raise InputError(
            f"{name} is a solver's log, but no run in it printed a thermo table. For any other, give its header line."
        )
    wanted = [table for table in tables if not options.header_row or options.header_row in table.lines]
    if not wanted:
        lines = ", ".join(str(table.lines[0]) for table in tables)
        raise InputError(f"No thermo table starts on line {options.header_row} of {name}. Choose header line {lines}.")
    thermo = max(reversed(wanted), key=lambda table: len(table.values))
    check_size(name, rows=len(thermo.values), columns=len(thermo.headers))
    notes = [
        f"{name} also holds {counted(len(other.values), 'row')} of {quoted(other.headers, 6)}. "
        f"To read them, make {other.lines[0]} the header line."
        for other in tables
        if other is not thermo
    ]
    if len(thermo.lines) > 1:
        notes.insert(0, f"The {len(thermo.lines):,} runs in {name} that have the same columns were appended.")
    if not thermo.finished:
        notes.append(f"A run in {name} did not finish: it failed, was stopped, or is still going.")
    columns = [
        parse_column(header, values.copy(), Conventions("."))
        for header, values in zip(thermo.headers, thermo.values.T, strict=True)
    ]
    detected = ReadOptions(delimiter=" ", decimal=".", header_row=thermo.lines[0])
    return Table(with_unique_headers(columns), (Source(name),), options, detected, notes=tuple(notes))


def with_plain_names(data: bytes, options: ReadOptions) -> tuple[bytes, ReadOptions]:
    """UTF-8 text with an ordinary line of column names in the place of an export's, and the options that read it."""
    head = data[:HEAD_BYTES].decode(errors="ignore")
    found = _comsol_names(head) or _ansys_names(head)
    if not found or options.header_row not in (None, found[0] + 1):
        return data, options
    index, names, delimiter = found
    parts = data.split(b"\n", index + 1)
    parts[index] = delimiter.join('"{}"'.format(name.replace('"', "'")) for name in names).encode()
    return b"\n".join(parts), replace(options, header_row=index + 1, delimiter=options.delimiter or delimiter)


def _comsol_names(head: str) -> tuple[int, list[str], str] | None:
    """The names are the last of the lines that begin with %."""
    lines = head.split("\n", HEAD_LINES)[:HEAD_LINES] if _COMSOL.search(head) else []
    index = max((index for index, line in enumerate(lines) if line.lstrip('"').startswith("%")), default=None)
    if index is None or not (row := next(filter(_COMSOL_ROW.match, lines[index:]), "").rstrip()):
        return None
    line = lines[index].rstrip()
    text = re.sub(r"% *", "", line, count=1)
    if delimiter := next((mark for mark in "\t;," if mark in row), ""):
        width = row.count(delimiter) + 1
        # A comma within a name, as in "Stress (Pa), Point: 1", has a space after it.
        readings = [next(csv.reader([text], delimiter=delimiter)), re.split(r",(?! )", text)]
    else:
        starts = [match.start() for match in re.finditer(r"\S+", row)]
        width = len(starts)
        # A name that fills its column has only one space after it.
        readings = [re.split(r"\s{2,}", text), _cut(line, starts), _cut(text, starts), re.split(r"(?<=\)) +", text)]
    names = next((names for names in readings if len(names) == width), None)
    return (index, [name.strip().removeprefix("% ") for name in names], delimiter or " ") if names else None


def _cut(line: str, starts: list[int]) -> list[str]:
    """Empty unless a word begins at each of the places."""
    if not all(re.fullmatch(r" \S", line[start - 1 : start + 1]) for start in starts[1:]):
        return []
    return [line[start:end] for start, end in pairwise([0, *starts[1:], len(line)])]


def _ansys_names(head: str) -> tuple[int, list[str], str] | None:
    """Workbench calls the columns P1, P2 and so on, and says in a comment what those stand for."""
    legend = _ANSYS_LEGEND.search(head) if "The parameters defined in the project" in head else None
    if not legend or not (header := _ANSYS_HEADER.search(head, legend.end())):
        return None
    _, *parts = re.split(r"\b(P\d+) - ", legend[0])
    meanings = {code: name.strip(' ,;"\t\r') for code, name in zip(parts[::2], parts[1::2], strict=True)}
    codes = [code.strip(' "\r') for code in header[0].split(header[1])]
    return head.count("\n", 0, header.start()), [meanings.get(code, code) for code in codes], header[1]
