"""Columns that label several rows each: the blocks of a designed trial, and the lots of records."""

from collections.abc import Mapping, Sequence

import numpy as np

from core.arrays import Floats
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
WHOLE_COPY = 0.7
"""A replicate with this share of the settings is a copy of the design that lost a few runs."""
MOST_DISTINCT = 0.75
"""Of the rows. A column with more values names single rows, not groups of them."""


def is_label(column: Column, kind: Kind, in_run_sheet: bool) -> bool:
    """A `Day` of 1, 2, 3 is one, and a `Day` of 7, 14, 28 is an age."""
    if kind == "date":
        return 1 < len(np.unique(present(column.numbers))) <= min(MOST_LEVELS, column.filled / 2)
    named = names.names_nuisance(column.name) or names.names_run(column.name)
    counted = any(says(column.name) for says in (names.names_block, names.names_replicate, names.names_supply))
    values = present(column.values(kind)) if kind == "number" or named or counted else np.empty(0)
    levels = np.unique(values) if not column.unit and is_whole(values) else values[:0]
    if not 1 < len(levels) <= MOST_DISTINCT * len(values):
        return False
    if counted and (names.names_block(column.name) or not in_run_sheet):
        lot_numbers = names.names_supply(column.name) and levels[0] > HIGH_START * np.ptp(levels)
        return kind != "number" or bool(np.median(np.diff(levels)) == 1 or lot_numbers)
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
    planned = [values for values, guess in zip(x, inputs.values(), strict=True) if guess.reason == Sign.PLANNED.reason]
    settings = row_labels(np.column_stack(x or [np.arange(table.row_count, dtype=float)]))
    guesses, lots = {}, {}
    for header in headers:
        name, values = table.column(header).name, table.column(header).values(kinds[header])
        apart = joined_groups(settings, [values]).max() + 1
        count = len(np.unique(present(values)))
        # A label that only numbers the settings would take up every effect.
        of_settings = row_labels(np.column_stack([settings.astype(float), values])).max() < count
        if names.names_replicate(name):
            whole = trial and not of_settings and _holds_copies(values, planned or x)
            guesses[header] = Guess("block", BLOCK) if whole else Guess("ignored", "It numbers the replicates.")
            continue
        nuisance = names.names_nuisance(name) or names.names_supply(name)
        nuisance = nuisance and (designed or (trial and count < FEWEST_GROUPS))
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


def _holds_copies(labels: Floats, factors: Sequence[Floats]) -> bool:
    """Each label has a copy of the design, unlike numbers that only count the repeats of its centre."""
    if not factors:
        return False
    settings, known = row_labels(np.column_stack(factors)), ~np.isnan(labels)
    pairs = np.unique(np.column_stack([labels, settings])[known], axis=0)
    return bool(np.unique(pairs[:, 0], return_counts=True)[1].min() >= WHOLE_COPY * (settings.max() + 1))
