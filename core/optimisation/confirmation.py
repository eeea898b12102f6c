"""A real run at proposed settings, against what was predicted for it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats
from core.errors import InputError
from core.models.surrogate import Surrogate
from core.optimisation.request import Goal
from core.optimisation.results import Proposals, forecast
from core.tables.cells import category_key
from core.tables.matching import input_matrix
from core.tables.table import Table
from core.wording import quoted

MOST_LOADED = 500
BEYOND_CHANCE = 3
"""In margins of the 90% interval: about five standard deviations."""
SAME_DIGITS = 12
"""Numbers that agree in so many digits are the same. Excel keeps 15."""


@dataclass(frozen=True, eq=False)
class Confirmation:
    expected: Proposals
    """The one setting, as predicted before the run. A later refit does not change it."""
    measured: Floats
    """For each response, NaN if it was not measured."""

    @property
    def error(self) -> Floats:
        return self.measured - self.expected.predicted[0]

    @property
    def within(self) -> Bools:
        return (self.expected.low[0] <= self.measured) & (self.measured <= self.expected.high[0])

    @property
    def missed(self) -> Bools:
        return ~self.within & ~np.isnan(self.measured)

    @property
    def is_far_off(self) -> bool:
        predicted, low, high = self.expected.predicted[0], self.expected.low[0], self.expected.high[0]
        return bool((np.abs(self.error) > BEYOND_CHANCE * np.maximum(high - predicted, predicted - low)).any())

    def unmet(self, goals: Sequence[Goal]) -> list[Goal]:
        """The goals whose response was not measured, or was beyond its tolerance or its limits."""
        row = self.as_row()
        return [goal for goal in goals if goal.matters and not goal.allows(float(row.get(goal.response, np.nan)))]

    def as_row(self) -> dict[str, float | str]:
        row = {header: value for header, (value,) in self.expected.settings().items()}
        results = zip(self.expected.responses, self.measured.tolist(), strict=True)
        return row | {response.header: value for response, value in results if not np.isnan(value)}


def confirm(surrogates: Sequence[Surrogate], x: Floats, measured: Floats) -> Confirmation:
    """`x` is one setting, and `measured` has a value or NaN for each model's response, all in their own units."""
    if np.isnan(measured).all():
        raise InputError("Type what you measured, for one response at least.")
    for surrogate, value in zip(surrogates, measured, strict=True):
        low, high = surrogate.predictor.decoder.limits
        if value < low or value > high:
            limit = f"below {low:g}" if value < low else f"above {high:g}"
            raise InputError(f"'{surrogate.target.label}' cannot be {limit}, but is given as {value:g}. Correct it.")
    return Confirmation(forecast(surrogates, x[None]), measured)


def confirmations_in(
    table: Table, surrogates: Sequence[Surrogate], known: Sequence[Confirmation]
) -> list[Confirmation]:
    """The rows that have a result and are not `known` already, so that a sheet can be loaded again as it fills."""
    responses = [surrogate.target for surrogate in surrogates]
    x = input_matrix(table, surrogates[0].inputs)
    y = input_matrix(table, responses)
    rows = np.flatnonzero(~np.isnan(y).all(axis=1))
    if not len(rows):
        raise InputError(f"{table.name} has no results yet. Fill in {quoted(each.header for each in responses)}.")
    if len(rows) > MOST_LOADED:
        raise InputError(f"{table.name} has more than {MOST_LOADED} runs. Add it to the table of trials instead.")
    if len(gaps := rows[np.isnan(x[rows]).any(axis=1)]):
        raise InputError(f"Row {gaps[0] + 1} of {table.name} has a result, but not every setting. Fill them in.")
    seen = {_content(run) for run in known}
    runs = [run for row in rows if _content(run := confirm(surrogates, x[row], y[row])) not in seen]
    if not runs:
        raise InputError(f"Every run in {table.name} has been entered already.")
    return runs


def in_table(runs: Sequence[Confirmation], table: Table) -> list[bool]:
    """Whether each run has a row of its own, added here or typed into the file."""
    free, found = np.ones(table.row_count, bool), []
    for run in runs:
        cells = run.as_row()
        rows = np.flatnonzero(free & (set(cells) <= set(table.headers)))
        for header, value in reversed(cells.items()):
            if len(rows) and isinstance(value, str):
                texts = map(table.column(header).text, rows.tolist())
                rows = rows[[category_key(text) == category_key(value) for text in texts]]
            elif len(rows):
                rows = rows[np.isclose(table.column(header).numbers[rows], value, rtol=10.0**-SAME_DIGITS, atol=0)]
        free[rows[:1]] = False
        found.append(bool(len(rows)))
    return found


def _content(run: Confirmation) -> tuple[str, ...]:
    return tuple(f"{value:.{SAME_DIGITS}g}" for value in (*run.expected.x[0], *run.measured))
