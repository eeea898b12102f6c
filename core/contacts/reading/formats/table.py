"""Any table with a row for each contact or particle. A column of steps or times splits it into frames."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from core.contacts.reading.blocks import Block, Log, number_in_name
from core.contacts.reading.formats.units import LENGTHS, TO_SI
from core.errors import InputError
from core.tables.reading import read_table


def blocks(path: Path, log: Log) -> Iterator[Block]:
    """The whole table as one block, in SI units where it states its own."""
    table = read_table(path)
    log.bytes_read += path.stat().st_size
    columns = np.array([column.numbers * TO_SI.get(column.unit, 1.0) for column in table.columns])
    names = tuple(column.name for column in table.columns)
    if len(set(names)) < len(names):
        names = table.headers
    in_si_units = any(column.unit in LENGTHS for column in table.columns)
    yield Block(number_in_name(path), names, table.row_count, lambda: columns, in_si_units=in_si_units)


def split(block: Block, column: int) -> Iterator[Block]:
    steps = block.columns[column]
    if np.isnan(steps).any():
        raise InputError(
            f"Row {np.isnan(steps).argmax() + 1} has no number in '{block.names[column]}', so its frame is unknown. "
            "Fill it in."
        )
    order = np.argsort(steps, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(steps[order])) + 1):
        parse = partial(block.columns.take, rows, axis=1)
        yield Block(float(steps[rows[0]]), block.names, len(rows), parse, in_si_units=block.in_si_units)
