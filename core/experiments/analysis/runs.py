"""The runs of a table that can be analysed, with their blocks."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.errors import InputError
from core.models.regression.layout import Layout
from core.models.regression.selection import workable_layout
from core.numbers import counted
from core.tables.building import build_dataset
from core.tables.choices import Choices
from core.tables.cleaning.typos import find_typos, typo_warnings
from core.tables.dataset import Dataset, Variable
from core.tables.mixtures import find_mixtures
from core.tables.outcomes import failed_rows
from core.tables.table import Table
from core.wording import quoted


@dataclass(frozen=True, eq=False)
class Runs:
    target: Variable
    y: Floats
    rows: Ints
    """Each run's index in the table."""
    layout: Layout
    dataset: Dataset
    """With the runs that were left out."""
    notes: tuple[str, ...]
    """What looks mistyped, and what was left out."""


def usable_runs(table: Table, choices: Choices, target: str) -> Runs:
    dataset = build_dataset(table, choices, target)
    complete = ~dataset.excluded & ~np.isnan(dataset.x).any(axis=1)
    # A setting far from all others would stretch its factor's whole curve, and nobody knows where that run belongs.
    mistyped = np.zeros(len(complete), bool)
    for variable, values in zip(dataset.inputs, dataset.x.T, strict=True):
        if variable.log:
            variable.check_logarithm(values[complete])
        if not variable.categories:
            mistyped |= find_typos(np.where(dataset.excluded, np.nan, values)) & complete
    used = complete & ~mistyped
    x, y, rows = dataset.x[used], dataset.y[used], dataset.rows[used]
    if len(y) < 2 or not np.ptp(y):
        raise InputError(f"'{target}' needs at least two different results, in runs that have every factor's value.")
    varies = np.ptp(x, axis=0) > 0
    if not varies.any():
        raise InputError("No factor changes between the runs that have a result. Choose other inputs, or add runs.")
    variables = [variable for variable, changes in zip(dataset.inputs, varies, strict=True) if changes]
    x = x[:, varies]
    mixtures = find_mixtures(np.where([bool(variable.categories) for variable in variables], np.nan, x))
    blocking = dataset.blocking.of(np.flatnonzero(used))
    layout = workable_layout(variables, x, blocking, [mixture.places for mixture in mixtures], y)

    failed = failed_rows(table, choices)
    excluded = dataset.excluded & ~failed[dataset.rows]
    left_out = {
        "that failed": int(failed.sum()),
        "without a result": int((~np.delete(failed, dataset.rows)).sum()),
        "that you excluded": int(excluded.sum()),
        "with a factor's value missing": int((~dataset.excluded & ~complete).sum()),
        "with a setting that looks mistyped": int(mistyped.sum()),
    }
    notes = [f"Left out: {counted(count, 'run')} {reason}." for reason, count in left_out.items() if count]
    if not varies.all():
        fixed = [variable.name for variable in dataset.inputs if variable not in variables]
        notes.append(f"Left out for never changing: {quoted(fixed)}.")
    return Runs(
        target=dataset.target,
        y=y,
        rows=rows,
        layout=layout,
        dataset=dataset,
        notes=(*typo_warnings(table, choices, (target,)), *notes),
    )
