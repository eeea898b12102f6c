"""YADE's text export of spheres, whose first line names the columns, as in `#format x_y_z_r`."""

from collections.abc import Iterator
from pathlib import Path

from core.contacts.reading.formats.blocks import Block, Log, check_size, number_in_name
from core.contacts.reading.formats.text import chunks, parse_rows

FIRST_LINE = b"#format "


def blocks(path: Path, log: Log) -> Iterator[Block]:
    first, *lines = b"".join(chunks(path, log)).splitlines()
    rows = [line for line in lines if line.strip() and not line.startswith(b"#")]
    check_size(path, len(rows))
    named = first.removeprefix(FIRST_LINE).decode(errors="replace").strip().removesuffix("_attrs").split("_")
    width = len(rows[0].split()) if rows else len(named)
    names = (*named, *(f"column {number + 1}" for number in range(len(named), width)))
    yield Block(
        number_in_name(path),
        names,
        len(rows),
        lambda: parse_rows(b"\n".join([*rows, b""]), len(rows), len(names), path.name),
    )
