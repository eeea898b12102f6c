"""Columns that label several rows each: the blocks of a designed trial, and the lots of records."""

from collections.abc import Mapping, Sequence

import numpy as np

from core.levels import MOST_LEVELS
from core.tables import names
from core.tables.groups import FEWEST_GROUPS, joined_groups
from core.tables.patterns import present, row_labels
from core.tables.roles.evidence import Sign
from core.tables.roles.sides import Guess
from core.tables.roles.unusable import HIGH_START, is_whole
from core.tables.table import Column, Kind, Table

BLOCK = "It says when or where a run was made. Effects allow for it, and it is no setting."
GROUP = "Rows of one lot, sample or run are alike, so they are kept together when models are tested."
MOST_DISTINCT = 0.75
"""Of the rows. A column with more values names single rows, not groups of them."""


def is_label(column: Column, kind: Kind, in_run_sheet: bool) -> bool:
    """A `Day` of 1, 2, 3 is one, and a `Day` of 7, 14, 28 is an age."""
    if kind == "date":
        return 1 < len(np.unique(present(column.numbers))) <= min(MOST_LEVELS, column.filled / 2)
    named = names.names_nuisance(column.name) or names.names_run(column.name)
    values = (
        present(column.values(kind)) if kind == "number" or named or names.names_block(column.name) else np.empty(0)
    )
    levels = np.unique(values) if not column.unit and is_whole(values) else values[:0]
    if not 1 < len(levels) <= MOST_DISTINCT * len(values):
        return False
    if names.names_block(column.name):
        return kind != "number" or bool(np.median(np.diff(levels)) == 1)
    serial = len(levels) > MOST_LEVELS and np.isin(np.diff(values), (0, 1)).all()
    # A factor may count up too, but from a low number and with equal runs at each.
    return not in_run_sheet and (
        named or bool(serial and (levels[0] > HIGH_START * len(levels) or len(values) % len(levels)))
    )


def guess_labels(
    table: Table, kinds: dict[str, Kind], headers: Sequence[str], inputs: Mapping[str, Guess], has_group: bool
) -> dict[str, Guess]:
    if not headers:
        return {}
    trial = 2 * sum(not guess.doubtful and guess.reason != Sign.COPIED.reason for guess in inputs.values()) > len(
        inputs
    )
    designed = 2 * sum(guess.reason == Sign.PLANNED.reason for guess in inputs.values()) > len(inputs)
    x = [table.column(header).values(kinds[header]) for header in inputs]
    settings = row_labels(np.column_stack(x or [np.arange(table.row_count, dtype=float)]))
    guesses, lots = {}, {}
    for header in headers:
        name, values = table.column(header).name, table.column(header).values(kinds[header])
        apart = joined_groups(settings, [values]).max() + 1
        count = len(np.unique(present(values)))
        # A label that only numbers the settings would take up every effect.
        of_settings = row_labels(np.column_stack([settings.astype(float), values])).max() < count
        nuisance = names.names_nuisance(name) and (designed or (trial and count < FEWEST_GROUPS))
        dated = kinds[header] == "date"
        if not of_settings and (nuisance or (trial and names.names_block(name)) or (designed and dated)):
            guesses[header] = Guess("block", BLOCK, doubtful=not (dated or names.names_block(name)))
        elif dated:
            continue
        elif kinds[header] == "category" and count < FEWEST_GROUPS and not names.names_run(name):
            guesses[header] = Guess("input", "It may only say when or where a run was made.", doubtful=True)
        else:
            unsure = count < FEWEST_GROUPS and not names.names_run(name)
            guesses[header] = Guess("ignored", "It labels rows, as a lot, a day or a run does.", unsure)
            if apart >= FEWEST_GROUPS and not of_settings and not has_group:
                lots[header] = count
    return guesses | ({max(lots, key=lambda header: lots[header]): Guess("group", GROUP, True)} if lots else {})
