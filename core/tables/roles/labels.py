"""Columns that are neither input nor result, and which of them, if any, groups the rows."""

from collections.abc import Sequence

import numpy as np

from core.tables import names
from core.tables.choices import Role
from core.tables.groups import FEWEST_GROUPS, joined_groups
from core.tables.patterns import is_varied, present, row_labels
from core.tables.roles.guess import Guess
from core.tables.roles.unusable import NAMED_IDENTIFIER, why_unusable
from core.tables.table import Kind, Table


def set_aside(table: Table, kinds: dict[str, Kind], settled: dict[str, Role]) -> dict[str, Guess]:
    guesses = {header: Guess(role) for header, role in settled.items() if role == "group"}
    lots = {}
    for column in (column for column in table.columns if settled.get(column.header, "ignored") == "ignored"):
        kind = kinds[column.header]
        if (names.names_material(column.name) or names.names_run(column.name)) and not column.unit and kind != "date":
            values = present(column.values(kind))
            count = len(np.unique(values))
            if FEWEST_GROUPS <= count <= 0.75 * len(values) and (values == values.round()).all():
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


def why_no_group(table: Table, kinds: dict[str, Kind], header: str, inputs: Sequence[str]) -> str:
    if not inputs:
        return ""
    settings = row_labels(np.column_stack([table.column(h).values(kinds[h]) for h in inputs]))
    count = joined_groups(settings, [table.column(header).values(kinds[header])]).max() + 1
    if count < FEWEST_GROUPS:
        return "It labels repeats of the same settings, so it cannot set rows apart for testing."
    return NAMED_IDENTIFIER if count > settings.max() and names.names_run(table.column(header).name) else ""
