"""MercuryDPM's `.fstat` (contacts) and `.data` (particles). Their columns are fixed, so they are named here."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from core.arrays import Floats
from core.contacts.frames import Cell
from core.contacts.reading.formats.blocks import Block, Log, check_size
from core.contacts.reading.formats.text import Scanner, parse_rows, whole_rows
from core.errors import InputError

NUMBER = rb"[ \t]+(?:[-+.\deE]+|-?nan|-?inf)"
FSTAT_START = re.compile(rb"#(%b){1,2}\s*#(%b){6}\s*#" % (NUMBER, NUMBER))
DATA_START = re.compile(rb"\d+((%b){5}|(%b){7})[ \t\r]*\n" % (NUMBER, NUMBER))
FSTAT_NAMES = (
    *("time", "i", "j", "contact point x", "contact point y", "contact point z", "overlap", "tangential overlap"),
    *("normal force", "tangential force", "normal x", "normal y", "normal z", "tangent x", "tangent y", "tangent z"),
)
DATA_NAMES = {
    2: ("x", "y", "vx", "vy", "radius", "angle", "omega z", "info"),
    3: (*"xyz", "vx", "vy", "vz", "radius", "angle 1", "angle 2", "angle 3", "omega x", "omega y", "omega z", "info"),
}


def is_fstat(head: bytes) -> bool:
    return bool(FSTAT_START.match(head))


def is_data(path: Path, head: bytes) -> bool:
    """Any table of six or eight numbers starts like this, so the name must agree."""
    return ".data" in path.name.lower() and bool(DATA_START.match(head))


def fstat_blocks(path: Path, log: Log) -> Iterator[Block]:
    scanner = Scanner(path, log)
    while (first := scanner.line()).strip():
        header, body = [first, scanner.line(), scanner.line()], scanner.until(b"#")
        rows = body.rstrip().count(b"\n") + bool(body.strip())
        if len(header[2].split()) < 3 or whole_rows(body, len(FSTAT_NAMES)) < rows:
            log.cut_off(path)
            return
        (time, *_), corners, (smallest, largest, *_) = (
            _header(path, line, least=least) for line, least in zip(header, (1, 6, 2), strict=True)
        )
        check_size(path, rows)
        radius = smallest if smallest == largest else np.nan
        parse = partial(_parse_fstat, body, rows, radius, f"Time {time:g} of {path.name}")
        yield Block(time, (*FSTAT_NAMES, "radius 1", "radius 2"), rows, parse, _cell(corners[:3], corners[3:6]))


def data_blocks(path: Path, log: Log) -> Iterator[Block]:
    scanner = Scanner(path, log)
    while (line := scanner.line()).strip():
        if not line.endswith(b"\n"):
            log.cut_off(path)
            return
        count, time, *corners = _header(path, line, least=6)
        dimensions, rows = 2 if len(corners) == 4 else 3, int(count)
        check_size(path, rows)
        body = scanner.lines(rows)
        if whole_rows(body, len(DATA_NAMES[dimensions])) < rows:
            log.cut_off(path)
            return
        parse = partial(_parse_data, body, rows, dimensions, f"Time {time:g} of {path.name}")
        yield Block(time, DATA_NAMES[dimensions], rows, parse, _cell(corners[:dimensions], corners[dimensions:6]))


def _header(path: Path, line: bytes, least: int) -> list[float]:
    try:
        numbers = [float(word) for word in line.lstrip(b"#").split()]
    except ValueError:
        numbers = []
    if len(numbers) < least:
        shown = line.decode(errors="replace").strip()[:60]
        raise InputError(f"{path.name} has a damaged frame header: '{shown}'. Mend or remove that frame.")
    return numbers


def _cell(low: list[float], high: list[float]) -> Cell:
    """The files do not say which axes are periodic."""
    low, high = [*low, 0.0][:3], [*high, 1.0][:3]
    return Cell(np.array(low), np.diag(np.subtract(high, low)), np.zeros(3, bool))


def _parse_fstat(body: bytes, rows: int, radius: float, where: str) -> Floats:
    """Adds the radii, which the header gives away where all are equal."""
    columns = parse_rows(body, rows, len(FSTAT_NAMES), where)
    # At a wall the normal and the tangent are written reversed.
    columns[FSTAT_NAMES.index("normal x") :, columns[FSTAT_NAMES.index("j")] < 0] *= -1
    return np.vstack([columns, np.full((2, columns.shape[1]), radius)])


def _parse_data(body: bytes, rows: int, dimensions: int, where: str) -> Floats:
    columns = parse_rows(body, rows, len(DATA_NAMES[dimensions]), where)
    if dimensions == 2:
        columns[DATA_NAMES[2].index("omega z")] *= -1
    return columns
