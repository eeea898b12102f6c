"""EDEM's text export: one line a quantity, with one cell for each particle or contact."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from core.arrays import Floats
from core.contacts.reading.formats.blocks import Block, Log, check_size
from core.contacts.reading.formats.text import Scanner
from core.contacts.reading.formats.units import is_length, to_si
from core.contacts.reading.meanings import Kind
from core.errors import InputError

FIRST_LINE = b"QUERY DESCRIPTIONS"
QUERY = re.compile(r"(Q\d+) : (.*?)(?::,(.*))?")
SUMMARY = re.compile(r"(total|average|minimum|maximum|number of)\b", re.IGNORECASE)


def blocks(kind: Kind, path: Path, log: Log) -> Iterator[Block]:
    """One export can hold both kinds, which are read apart."""
    lines = _lines(path, log)
    queries = _queries(lines, kind)
    names = tuple(name for name, _ in queries.values())
    factors = np.array([to_si(unit) for _, unit in queries.values()])
    in_si_units = any(is_length(unit) for _, unit in queries.values())
    time = 0.0
    cells: dict[str, str] = {}
    for line in lines if queries else ():
        if line.startswith("TIME:"):
            time, cells = float(_numbers(path, line.partition(",")[2])[0]), {}
        elif (match := QUERY.fullmatch(line)) and match[1] in queries:
            cells[match[1]] = "" if match[3] in (None, "no data") else match[3]
            if len(cells) < len(queries):
                continue
            counts = {text.count(",") + bool(text) for text in cells.values()}
            if len(counts) > 1:
                log.note(f"In {path.name}, frames whose queries differ in length are left out: {{count}}.")
            else:
                check_size(path, max(counts))
                parse = partial(_parse, path, [cells[query] for query in queries], factors)
                yield Block(time, names, counts.pop(), parse, in_si_units=in_si_units)
            cells = {}
    if cells:
        log.cut_off(path)


def _lines(path: Path, log: Log) -> Iterator[str]:
    scanner = Scanner(path, log)
    while line := scanner.line():
        yield line.decode(errors="replace").strip().rstrip(",")


def _queries(lines: Iterator[str], kind: Kind) -> dict[str, tuple[str, str]]:
    """The name and unit of each query that gives a value for every particle, or for every contact."""
    queries, query, name = {}, "", ""
    for line in lines:
        if line.startswith("EXTRACTED DATA"):
            break
        if match := QUERY.fullmatch(line):
            query, name = match[1], match[2]
            if not SUMMARY.match(name) and ("contact" in name.lower()) == (kind == "contacts"):
                queries[query] = name, ""
        elif line.startswith("UNITS:") and query in queries:
            queries[query] = name, line.partition(",")[2]
    return queries


def _parse(path: Path, lines: list[str], factors: Floats) -> Floats:
    return np.array([_numbers(path, line) if line else [] for line in lines]) * factors[:, None]


def _numbers(path: Path, cells: str) -> Floats:
    try:
        return np.array(cells.split(","), float)
    except ValueError as error:
        raise InputError(f"{path.name} has a cell that is no number ({error}). Export it again with commas.") from None
