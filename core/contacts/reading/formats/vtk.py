"""Legacy ASCII VTK, as YADE and LIGGGHTS write it: particles as points, and contacts as lines or points."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from core.arrays import Floats, Ints
from core.contacts.reading.formats.blocks import Block, Log, check_size, number_in_name
from core.contacts.reading.formats.text import chunks
from core.errors import InputError

FIRST_LINE = b"# vtk DataFile"
HEADING = re.compile(rb"^[ \t]*((?!nan\b|inf\b)[A-Za-z_].*)$", re.MULTILINE)


def blocks(path: Path, log: Log) -> Iterator[Block]:
    *_, text = b"".join(chunks(path, log)).split(b"\n", 2)
    try:
        block = as_block(path, _arrays(text))
    except (ValueError, IndexError, KeyError):
        raise unreadable(path) from None
    yield block


def unreadable(path: Path) -> InputError:
    return InputError(
        f"{path.name} is cut off, or holds something other than points and two-point lines. Write it again."
    )


def as_block(path: Path, arrays: dict[str, Floats]) -> Block:
    columns = np.array(list(arrays.values()))
    check_size(path, columns.shape[1])
    return Block(number_in_name(path), tuple(arrays), columns.shape[1], lambda: columns)


def line_columns(points: Floats, ends: Ints, data: dict[str, Floats]) -> dict[str, Floats]:
    """`ends` is (lines, 2), in rows of the points."""
    starts, stops = points[ends.T]
    # YADE's recorder drops the sign of each component, which leaves only the vector's size.
    for name in ("absForceT", "forceN") if "absForceT x" in data else ():
        if f"{name} x" in data:
            data[name] = np.linalg.norm([data.pop(f"{name} {axis}") for axis in "xyz"], axis=0)
    return named("end 1", starts.T) | named("end 2", stops.T) | data


def _arrays(text: bytes) -> dict[str, Floats]:
    """The columns of the lines if there are any, and otherwise those of the points."""
    parts = HEADING.split(text)[1:]
    data: dict[str, dict[str, Floats]] = {"POINT_DATA": {}, "CELL_DATA": {}}
    shapes: dict[str, Floats] = {}
    owner, count, name = "POINT_DATA", 0, ""
    for heading, body in zip(parts[::2], parts[1::2], strict=True):
        keyword, *details = heading.decode(errors="replace").split()
        numbers = np.array(body.split(), float)
        if keyword in ("POINTS", "LINES", "CONNECTIVITY", "POLYGONS"):
            shapes[keyword] = numbers
        elif keyword in data:
            owner, count = keyword, int(details[0])
        elif count:
            if keyword != "LOOKUP_TABLE":
                name = details[0] if keyword in ("SCALARS", "VECTORS", "NORMALS", "TENSORS") else keyword
            if len(numbers):
                data[owner] |= named(name, numbers.reshape(count, -1).T)
    points = shapes["POINTS"].reshape(-1, 3)
    if "POLYGONS" in shapes:
        raise ValueError
    if "LINES" not in shapes:
        return named("", points.T) | data["POINT_DATA"]
    # From version 5 of the format, the ends stand in a section of their own.
    lines = shapes["LINES"]
    ends = lines.reshape(-1, 3)[:, 1:] if len(lines) else shapes.get("CONNECTIVITY", lines).reshape(-1, 2)
    return line_columns(points, ends.astype(int), data["CELL_DATA"])


def named(name: str, columns: Floats) -> dict[str, Floats]:
    suffixes = {1: [""], 3: list("xyz")}.get(len(columns), [str(number + 1) for number in range(len(columns))])
    return {f"{name} {suffix}".strip(): column for suffix, column in zip(suffixes, columns, strict=True)}
