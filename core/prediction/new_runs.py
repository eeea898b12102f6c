"""Which rows of a table are runs that a model has not seen, with their measured results."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.errors import InputError
from core.models.surrogate import Surrogate
from core.prediction.known_error import HeldOut
from core.tables.cells import category_key
from core.tables.choices import Choices
from core.tables.dataset import Variable
from core.tables.derived import with_derived
from core.tables.matching import has_columns, input_matrix
from core.tables.mixtures import with_absent_parts
from core.tables.outcomes import failed_rows
from core.tables.patterns import is_sorted
from core.tables.run_order import clock_times, run_times
from core.tables.table import Table

FEWEST_SORTED = 8
"""Fewer results may rise or fall throughout by chance."""


@dataclass(frozen=True, eq=False)
class FrozenModel:
    """A model as it was fitted, with what tells its own runs from new ones."""

    surrogate: Surrogate
    results: Floats
    """Of the runs that it was fitted to, in the table's order."""
    places: Ints
    """Of those runs, among the table's rows that had a result."""
    held_out: HeldOut


@dataclass(frozen=True, eq=False)
class Runs:
    """Rows with a result, in the order in which they were run."""

    name: str
    rows: Ints
    x: Floats
    """(runs, inputs). NaN for a gap, or for a category that the model does not know."""
    y: Floats
    in_order: bool = True

    def only(self, which: Bools) -> "Runs":
        return replace(self, rows=self.rows[which], x=self.x[which], y=self.y[which])


def measured_runs(model: Surrogate, table: Table, choices: Choices | None = None) -> Runs:
    """`choices` are given for the study's own table. A cell that holds no number, such as 'failed', is no result."""
    full = with_derived(table, choices) if choices else table
    numbers = replace(full, columns=tuple(replace(c, spellings=(), codes=c.codes[:0]) for c in full.columns))
    try:
        y = input_matrix(numbers, [model.target])[:, 0]
    except InputError:
        if has_columns(full, [model.target.name]):
            raise
        y = np.full(table.row_count, np.nan)
    x = np.column_stack([_values(full, numbers, each) for each in model.inputs])
    x = with_absent_parts(x, [relation for relation in model.relations if relation.is_mixture])
    kinds = Choices(kinds={column.header: column.kind for column in table.columns})
    times = run_times(table, choices) if choices else clock_times(table, kinds)
    rows = np.flatnonzero(~np.isnan(y))
    if times is not None and not np.isnan(times).all():
        # A row without a date stays behind the row above it.
        dated = np.maximum.accumulate(np.where(np.isnan(times), np.argmin(np.isnan(times)), np.arange(len(times))))
        rows = rows[np.argsort(times[dated][rows], kind="stable")]
    # Sorted by result, the errors would climb whatever the process does.
    by_result = len(np.unique(y[rows])) >= FEWEST_SORTED and is_sorted(y[rows])
    if by_result:
        rows = np.random.default_rng(0).permutation(rows)
    return Runs(table.name, rows, x[rows], y[rows], in_order=not by_result)


def _values(table: Table, numbers: Table, variable: Variable) -> Floats:
    if not variable.categories:
        return input_matrix(numbers, [variable])[:, 0]
    known = set(map(category_key, variable.categories))
    named = (c for c in table.columns if has_columns(replace(table, columns=(c,)), [variable.header]))
    unseen = [label for column in named for label in column.categories[0] if category_key(label) not in known]
    values = input_matrix(table, [replace(variable, categories=(*variable.categories, *unseen))])[:, 0]
    return np.where(values < len(variable.categories), values, np.nan)


def new_in_own_table(frozen: FrozenModel, table: Table, choices: Choices) -> Runs:
    """A run whose result or setting was corrected is still that run. Excluded and failed runs do not count."""
    runs = measured_runs(frozen.surrogate, table, choices)
    left_out = (choices.excluded(table.row_count) | failed_rows(table, choices))[runs.rows]
    fitted, keys = _fitted_keys(frozen), _keys(frozen, runs.x, runs.y)
    unmatched, new = Counter(fitted), np.zeros(len(keys), bool)
    for run in np.argsort(left_out, kind="stable").tolist():
        new[run] = unmatched[keys[run]] <= 0
        unmatched[keys[run]] -= 1
    was_there = dict(zip(frozen.places.tolist(), fitted, strict=True))
    places = np.argsort(np.argsort(runs.rows))
    for run in np.flatnonzero(new).tolist():
        if (old := was_there.get(int(places[run]))) and unmatched[old] > 0:
            new[run] = old[0] != keys[run][0] and old[1] != keys[run][1]
    return runs.only(new & ~left_out)


def new_in_others(frozen: FrozenModel, own: Runs, tables: Sequence[Table], row_a_point: bool = False) -> list[Runs]:
    """Of each table, the runs that neither the study's `own` nor an earlier table has. A file may grow.

    With `row_a_point`, as in a table of curves, rows that are alike are one run.
    """
    known, found = Counter(_keys(frozen, own.x, own.y)), []
    for table in tables:
        runs = measured_runs(frozen.surrogate, table)
        here, new = Counter[Key](), np.zeros(len(runs.y), bool)
        for run, key in enumerate(_keys(frozen, runs.x, runs.y)):
            here[key] += 1
            new[run] = here[key] > known[key] and not (row_a_point and here[key] > 1)
        known |= here
        found.append(runs.only(new))
    return found


Key = tuple[bytes, bytes]


def _fitted_keys(frozen: FrozenModel) -> list[Key]:
    return _keys(frozen, frozen.surrogate.domain.x, frozen.results)


def _keys(frozen: FrozenModel, x: Floats, y: Floats) -> list[Key]:
    """Settings and result to seven digits, as files round them. Of a very large table a model keeps no settings."""
    domain = frozen.surrogate.domain
    with np.errstate(over="ignore"):
        results = (y + 0.0).astype(np.float32)
        settings = (np.where(np.isnan(x), domain.typical, x) + 0.0).astype(np.float32)
    if len(domain.x) < len(frozen.results):
        return [(result.tobytes(), result.tobytes()) for result in results]
    return [(row.tobytes(), result.tobytes()) for row, result in zip(settings, results, strict=True)]
