"""Columns that are neither input nor result, and which of them, if any, groups the rows."""

from collections.abc import Sequence

import numpy as np

from core.arrays import Floats
from core.levels import MOST_LEVELS
from core.tables import names
from core.tables.choices import Role
from core.tables.groups import FEWEST_GROUPS, joined_groups
from core.tables.patterns import is_regular, is_varied, present, row_labels
from core.tables.roles.guess import Guess
from core.tables.roles.unusable import NAMED_IDENTIFIER, why_unusable
from core.tables.table import Column, Kind, Table


def set_aside(table: Table, kinds: dict[str, Kind], settled: dict[str, Role]) -> dict[str, Guess]:
    guesses = {header: Guess(role) for header, role in settled.items() if role == "group"}
    lots = {}
    for column in (column for column in table.columns if settled.get(column.header, "ignored") == "ignored"):
        kind = kinds[column.header]
        if count := _count_lots(column, kind):
            lots[column.header] = count
            guesses[column.header] = Guess("ignored", "It names a lot, sample or run. It could be the group.")
            continue
        if reason := why_unusable(column, kind, table):
            unsure = reason == NAMED_IDENTIFIER and names.names_material(column.name) and not is_varied(column.numbers)
            guesses[column.header] = Guess("ignored", reason, unsure)
    lots = {header: count for header, count in lots.items() if header not in settled}
    if lots and "group" not in settled.values():
        reason = "Rows of one lot, sample or run are alike, so they are kept together when models are tested."
        guesses[max(lots, key=lambda header: lots[header])] = Guess("group", reason, doubtful=True)
    return guesses


def _count_lots(column: Column, kind: Kind) -> int:
    """0 unless it labels lots, samples or runs that have several rows each."""
    if column.unit or kind == "date":
        return 0
    named = names.names_material(column.name) or names.names_run(column.name)
    if not named and (kind != "number" or not _counts_up(present(column.numbers))):
        return 0
    values = present(column.values(kind))
    count = len(np.unique(values))
    return count if FEWEST_GROUPS <= count <= 0.75 * len(values) and (values == values.round()).all() else 0


def _counts_up(values: Floats) -> bool:
    """One by one, as lot numbers do. A factor might too, but from a low number and with equal runs at each."""
    if not len(values) or values[-1] - values[0] < MOST_LEVELS or not np.isin(np.diff(values), (0, 1)).all():
        return False
    return bool(values[0] > 10 * np.ptp(values) or (values[0] == 1 and not is_regular(values)))


def why_no_group(table: Table, kinds: dict[str, Kind], header: str, inputs: Sequence[str]) -> str:
    if not inputs:
        return ""
    settings = row_labels(np.column_stack([table.column(h).values(kinds[h]) for h in inputs]))
    count = joined_groups(settings, [table.column(header).values(kinds[header])]).max() + 1
    if count < FEWEST_GROUPS:
        return "It labels repeats of the same settings, so it cannot set rows apart for testing."
    return NAMED_IDENTIFIER if count > settings.max() and names.names_run(table.column(header).name) else ""
