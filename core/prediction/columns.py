"""Predictions for new rows, in the columns that the window, the commands and the exports share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from core.arrays import Bools, Floats
from core.models.forms import in_chunks
from core.models.surrogate import Surrogate
from core.numbers import counted
from core.prediction.failing import where_runs_fail
from core.tables.cleaning.ledger import row_list
from core.tables.dataset import Variable
from core.tables.matching import input_matrix
from core.tables.mixtures import with_absent_parts
from core.tables.notation import notation_of
from core.tables.table import Table
from core.tables.writing import write_table

OUTSIDE = "outside data"
FEWEST_DIGITS, MOST_DIGITS = 4, 8
Values = Mapping[str, Floats]
"""For each input's header, a value a row. A category is its index."""
WIDTH_DIGITS = 3
"""About so many digits of an interval's width are shown."""


def inputs_of(surrogates: Sequence[Surrogate]) -> tuple[Variable, ...]:
    """Every input that any of the models has, once."""
    return tuple({each.header: each for surrogate in surrogates for each in surrogate.inputs}.values())


def matrix_for(surrogate: Surrogate, values: Values) -> Floats:
    """(rows, inputs), in the model's order and each input's own unit."""
    return np.column_stack([np.asarray(values[each.header], float) for each in surrogate.inputs])


def column_names(target: Variable, among: Sequence[Surrogate]) -> tuple[str, str, str]:
    """Without the unit, unless that is all that tells two of the targets apart."""
    name = target.header if sum(other.target.name == target.name for other in among) > 1 else target.name
    return f"{name} predicted", f"{name} low", f"{name} high"


def predicted_columns(surrogates: Sequence[Surrogate], values: Values) -> dict[str, Any]:
    """Each target's prediction and 90% interval, and whether the row is outside any model's data.

    A row with a gap is outside the data too: the model fills the gap with a usual value, which its interval ignores.
    """
    columns: dict[str, Floats] = {}
    outside = []
    for surrogate in surrogates:
        x = matrix_for(surrogate, values)
        *ends, beyond = in_chunks(partial(_judged, surrogate), x, len(surrogate.inputs)).T
        columns |= zip(column_names(surrogate.target, surrogates), ends, strict=True)
        outside.append(beyond)
    return columns | {OUTSIDE: np.any(outside, axis=0)}


def _judged(surrogate: Surrogate, x: Floats) -> Floats:
    return np.column_stack([*surrogate.interval(x), surrogate.outside(x) | np.isnan(x).any(axis=1)])


def useful_digits(surrogates: Sequence[Surrogate], predicted: Mapping[str, Any]) -> dict[str, int]:
    """For each column of numbers in `predicted_columns`: enough digits to tell an interval's ends apart."""
    digits: dict[str, int] = {}
    for surrogate in surrogates:
        names = column_names(surrogate.target, surrogates)
        value, low, high = (np.asarray(predicted[name]) for name in names)
        ratio = np.median(np.abs(value) / np.maximum(high - low, np.finfo(np.float32).tiny))
        digits |= dict.fromkeys(names, int(np.clip(np.log10(max(ratio, 1)) + WIDTH_DIGITS, FEWEST_DIGITS, MOST_DIGITS)))
    return digits


@dataclass(frozen=True, eq=False)
class PredictedTable:
    table: Table
    columns: dict[str, Any]
    incomplete: Bools
    failing: Bools | np.bool_ = np.False_
    where_runs_fail: str = ""

    @property
    def own_headers(self) -> list[str]:
        """The table's. A column of earlier predictions stays, but gives up its name."""
        taken, headers = {*self.table.headers, *self.columns}, []
        for header in self.table.headers:
            if header in self.columns:
                while header in taken:
                    header = f"earlier {header}"
            headers.append(header)
        return headers

    @property
    def headers(self) -> list[str]:
        return [*self.own_headers, *self.columns]

    def rows(self) -> list[tuple[Any, ...]]:
        own = [column.cells() for column in self.table.columns]
        return list(zip(*own, *(values.tolist() for values in self.columns.values()), strict=True))

    def write(self, path: Path) -> None:
        write_table(path, self.headers, self.rows(), notation_of(self.table))

    def remarks(self) -> list[str]:
        """What the user should know before trusting the rows."""
        far, gaps = self.columns[OUTSIDE] & ~self.incomplete & ~self.failing, self.incomplete
        texts = (
            (far, "Outside the data, where a prediction is a guess"),
            (self.failing, f"{self.where_runs_fail}. Marked as outside the data, since they may fail too"),
            (gaps, "Marked as outside the data, since an empty input was filled with a usual value"),
        )
        marked = [
            f"{text}: {counted(int(rows.sum()), 'row')} ({row_list(np.flatnonzero(rows))})."
            for rows, text in texts
            if rows.any()
        ]
        lines = [each.line - 1 for each in self.table.skipped if each.line > (self.table.detected.header_row or 0)]
        skipped = [f"Lines of the file that are not rows of data were left out: {row_list(lines)}."] if lines else []
        return [*self.table.notes, *skipped, *marked]


def predict_table(surrogates: Sequence[Surrogate], table: Table) -> PredictedTable:
    inputs = inputs_of(surrogates)
    x = input_matrix(table, inputs)
    values = {each.header: column for each, column in zip(inputs, x.T, strict=True)}
    for surrogate in surrogates if np.isnan(x).any() else ():
        mixtures = [relation for relation in surrogate.relations if relation.is_mixture]
        whole = with_absent_parts(matrix_for(surrogate, values), mixtures)
        values |= {each.header: column for each, column in zip(surrogate.inputs, whole.T, strict=True)}
    return PredictedTable(
        table,
        predicted_columns(surrogates, values),
        incomplete=np.isnan(list(values.values())).sum(axis=0) > 0,
        failing=surrogates[0].fails(matrix_for(surrogates[0], values)),
        where_runs_fail=where_runs_fail(surrogates),
    )
