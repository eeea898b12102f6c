"""Any table with a row for each contact or particle. A column of steps or times splits it into frames."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from core.contacts.reading.formats import pegs
from core.contacts.reading.formats.blocks import Block, Log, number_in_name
from core.contacts.reading.formats.units import is_length, length_in, to_si
from core.contacts.reading.spellings import kind_by_name, meanings_by_name
from core.errors import InputError
from core.tables.reading.files import read_table

LENGTH = re.compile("[abdp]?[xyz]|[xyzr][12]|radius|diameter|distance|overlap")
POWERS = {"area": "2", "volume": "3"}


def blocks(path: Path, log: Log) -> Iterator[Block]:
    """The whole table as one block, in SI units where it states its own."""
    table = read_table(path)
    log.bytes_read += path.stat().st_size
    for note in table.notes:
        log.note(note)
    names = tuple(column.name for column in table.columns)
    if len(set(names)) < len(names):
        names = table.headers
    if table.detected.header_row == 0:
        names = pegs.names_if_resaved(path, [column.numbers[0] for column in table.columns]) or names
    units = _with_implied_lengths(path, names, [column.unit for column in table.columns])
    columns = np.array([column.numbers * to_si(unit) for column, unit in zip(table.columns, units, strict=True)])
    in_si_units = any(is_length(unit) for unit in units)
    yield Block(number_in_name(path), names, table.row_count, lambda: columns, in_si_units=in_si_units)


def _with_implied_lengths(path: Path, names: tuple[str, ...], units: list[str]) -> list[str]:
    """Beside `x [mm]`, a plain `radius` is in millimetres too."""
    if (kind := kind_by_name(names)) is None:
        return units
    powers = [POWERS.get(one, "" if LENGTH.fullmatch(one) else None) for one in meanings_by_name(kind, names)]
    used = [unit for unit, power in zip(units, powers, strict=True) if unit and power is not None]
    stated = set(filter(None, map(length_in, used))) or set(filter(is_length, units))
    if any(map(length_in, used)) and (others := [unit for unit in used if not length_in(unit)]):
        raise InputError(
            f"{path.name} has lengths in {others[0]} and in {min(stated)}. Give them all in one of the two."
        )
    if len(stated) != 1 or (used and not any(map(length_in, used))):
        return units
    return [unit or ("" if power is None else min(stated) + power) for unit, power in zip(units, powers, strict=True)]
