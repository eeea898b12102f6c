"""A table's runs, sorted into those that gave a result, those that failed and those that are still going."""

import math
from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.errors import InputError
from core.models.block_shifts import block_shifts
from core.models.regression.layout import is_level_within
from core.tables.blocks import find_blocking
from core.tables.building import build_dataset, variable_of
from core.tables.choices import Choices
from core.tables.cleaning.typos import find_typos
from core.tables.dataset import Variable
from core.tables.derived import with_derived
from core.tables.outcomes import failed_rows
from core.tables.table import Table


@dataclass(frozen=True, eq=False, kw_only=True)
class History:
    """A line for each row of the table that is not excluded."""

    factors: tuple[Variable, ...]
    responses: tuple[Variable, ...]
    rows: Ints
    x: Floats
    """(runs, factors) in the user's units, with categories as indices and NaN for what is missing or mistyped."""
    y: Floats
    """(runs, responses), NaN where there is no result."""
    failed: Bools
    limits: Floats
    """(responses, 2): what is physically possible."""
    stated_scales: tuple[str, ...]
    """The headers of the factors whose scale, logarithmic or not, is no guess."""
    shifts: Floats | None = None
    """Like `y`: what each run's block added to it. None without blocks."""
    hard: tuple[int, ...] = ()
    """The places of the factors that change only from one whole plot to another."""
    plot_size: int = 1
    """The usual number of runs in a whole plot."""

    @property
    def levelled(self) -> Floats:
        """`y` as it would be in an average block."""
        return self.y if self.shifts is None else self.y - self.shifts

    @property
    def measured(self) -> Bools:
        return np.count_nonzero(~np.isnan(self.y), axis=1) > 0

    @property
    def complete(self) -> Bools:
        """Every factor's value is known."""
        return np.count_nonzero(np.isnan(self.x), axis=1) == 0

    @property
    def going(self) -> Bools:
        """Planned, running, or not typed in yet."""
        return ~self.measured & ~self.failed & self.complete


def history_of(table: Table, choices: Choices) -> History:
    if not (choices.inputs and choices.targets):
        raise InputError("To choose runs, the table needs at least one input and one target.")
    full, rows = with_derived(table, choices), np.flatnonzero(~choices.excluded(table.row_count))
    failed = failed_rows(table, choices)[rows]
    y = np.column_stack([full.column(target).numbers[rows] for target in choices.targets])
    y[failed] = np.nan
    factors = tuple(variable_of(full.column(header), choices) for header in choices.inputs)
    limits = np.tile([-np.inf, np.inf], (y.shape[1], 1))
    shifts = np.zeros((table.row_count, y.shape[1]))
    for index, target in enumerate(choices.targets):
        # A campaign's first runs may have no results yet, or the same one, which no dataset is made of.
        if np.fmax.reduce(y[:, index], initial=-np.inf) > np.fmin.reduce(y[:, index], initial=np.inf):
            dataset = build_dataset(table, choices, target)
            factors, limits[index] = dataset.inputs, dataset.limits
            shifts[dataset.rows, index] = block_shifts(dataset, np.flatnonzero(~dataset.excluded), logged=False).by_row
    x = np.column_stack([full.column(each.header).values(choices.kinds[each.header])[rows] for each in factors])
    for factor, values in zip(factors, x.T, strict=True):
        if not factor.categories:
            values[find_typos(values)] = np.nan
    responses = tuple(variable_of(full.column(target), choices) for target in choices.targets)
    if np.isnan(x).all(axis=0).any():
        raise InputError("The table has no run with settings yet. Plan the first runs as a design.")
    stated = tuple(choices.logs)
    plots = find_blocking(full, choices, rows, x).plots
    hard = tuple(place for place, values in enumerate(x.T) if plots and is_level_within(plots, values))
    return History(
        factors=factors,
        responses=responses,
        rows=rows,
        x=x,
        y=y,
        failed=failed,
        limits=limits,
        stated_scales=stated,
        shifts=shifts[rows] if shifts.any() else None,
        hard=hard,
        plot_size=math.ceil(len(rows) / plots.count) if plots else 1,
    )
