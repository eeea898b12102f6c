"""The columns that say when or where runs were made: blocks, and the whole plots of a split plot."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Ints
from core.tables.choices import Choices
from core.tables.names import words_of
from core.tables.patterns import renumbered, row_labels
from core.tables.table import Table

FEWEST_PLOTS = 3
"""Two leave nothing from which to tell the scatter between them."""
PLOT_NAMES = {"wholeplot", "wholeplots", "mainplot", "mainplots", "plot", "plots", "wp", "grossparzelle"}


@dataclass(frozen=True, eq=False)
class Block:
    header: str
    name: str
    labels: tuple[str, ...]
    members: Ints
    """For each row, an index into `labels`."""

    def of(self, rows: Ints) -> "Block":
        return replace(self, members=self.members[rows])

    @property
    def count(self) -> int:
        return len(np.unique(self.members))


@dataclass(frozen=True, eq=False)
class Blocking:
    blocks: tuple[Block, ...] = ()
    """Each block shifts its runs."""
    plots: Block | None = None
    """The runs of a whole plot share one setting of what is hard to change, and so share an error."""

    def of(self, rows: Ints) -> "Blocking":
        """For those rows, without a column that is the same in all of them."""
        blocks = (block.of(rows) for block in self.blocks)
        return Blocking(tuple(block for block in blocks if block.count > 1), self.plots and self.plots.of(rows))


def names_whole_plot(name: str) -> bool:
    return "".join(word for word in words_of(name) if word not in ("no", "nr", "number", "id")) in PLOT_NAMES


def find_blocking(full: Table, choices: Choices, rows: Ints, x: Floats) -> Blocking:
    """For these rows of a table with its derived columns, whose inputs are `x` (rows, inputs).

    A block column holds the whole plots if it is called so, or if some input changes only from block to block.
    """
    headers = [*choices.having("block"), *(h for h in choices.having("group") if names_whole_plot(full.column(h).name))]
    blocks = [block for header in headers if (block := _block(full, header, rows)).count > 1]
    found = {block: _within_blocks(block, blocks) for block in blocks if names_whole_plot(block.name)}
    found = found or {block: block for block in blocks if _holds_an_input(block, x)}
    source = max(found, key=lambda block: found[block].count, default=None)
    if source is None or found[source].count < FEWEST_PLOTS:
        return Blocking(tuple(blocks))
    plots = found[source] if found[source].count < len(rows) else None
    return Blocking(tuple(block for block in blocks if block is not source), plots)


def _block(full: Table, header: str, rows: Ints) -> Block:
    """Numbers and dates are only labels here. Runs with an empty cell make one block, or a whole plot each."""
    column = full.column(header)
    labels, indices = column.categories
    if names_whole_plot(column.name):
        empty = np.isnan(indices)
        indices = np.where(empty, len(labels) + empty.cumsum() - 1, indices)
        labels = (*labels, *(f"(row {row + 1})" for row in np.flatnonzero(empty)))
    return Block(header, column.name, (*labels, "(empty)"), np.nan_to_num(indices[rows], nan=len(labels)).astype(int))


def _within_blocks(plots: Block, blocks: list[Block]) -> Block:
    """Plots whose numbers start again in each block are different plots."""
    for block in (block for block in blocks if block is not plots):
        pairs = row_labels(np.column_stack([block.members, plots.members]).astype(float))
        first = np.unique(pairs, return_index=True)[1]
        blocks_met = np.bincount(plots.members[first])
        # The runs within a plot may have a label of their own, which crosses the plots too.
        if np.median(blocks_met[blocks_met > 0]) > 1 and 2 * len(first) <= len(pairs):
            labels = (f"{block.labels[block.members[row]]}: {plots.labels[plots.members[row]]}" for row in first)
            plots = replace(plots, labels=tuple(labels), members=renumbered(pairs))
    return plots


def _holds_an_input(block: Block, x: Floats) -> bool:
    for values in x.T:
        known = ~np.isnan(values)
        members, values = block.members[known], values[known]
        one = np.zeros(len(block.labels))
        one[members] = values
        if len(values) > len(np.unique(members)) and np.ptp(values) and (one[members] == values).all():
            return True
    return False


def groups_of_plots(plots: Block, joined: Ints, fewest: int) -> tuple[Ints, str]:
    """The groups to test models on, and the reason. `joined` holds the plots, and all else that belongs together.

    A split plot repeats its settings from plot to plot, which could chain all plots into one or two groups.
    """
    reason = f"The runs of one '{plots.name}' share an error, so they stay together when models are tested."
    return renumbered(joined if len(np.unique(joined)) >= min(fewest, plots.count) else plots.members), reason
