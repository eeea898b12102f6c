"""From a table and the user's choices to the numbers that a model is fitted to."""

import re
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from core.arrays import Floats, Ints
from core.errors import InputError
from core.tables.blocks import Blocking, find_blocking, groups_of_plots
from core.tables.choices import Choices
from core.tables.dataset import Dataset, Variable
from core.tables.derived import translate, with_derived
from core.tables.groups import FEWEST_GROUPS, group_rows, joined_groups
from core.tables.limits import MAX_INPUTS
from core.tables.mixtures import with_absent_parts
from core.tables.outcomes import failed_rows
from core.tables.patterns import row_labels
from core.tables.physical_limits import guess_limits
from core.tables.reading.parsing import MAX_CATEGORIES
from core.tables.roles.unusable import is_damaged, why_unusable
from core.tables.run_order import run_times
from core.tables.scales import looks_logarithmic
from core.tables.table import Column, Table

_KEPT_TOGETHER: WeakKeyDictionary[Table, dict[str, tuple[Choices, tuple[Ints, str, Blocking]]]] = WeakKeyDictionary()
"""Each target's groups under the latest choices. Every step builds its dataset, and most of that time goes on these."""


def variable_of(column: Column, choices: Choices) -> Variable:
    categories = () if choices.kinds[column.header] in ("number", "date") else column.categories[0]
    formula = next((derived.formula for derived in choices.derived if derived.header == column.header), "")
    unit = choices.units.get(column.header, column.unit)
    log, true_values = has_log_scale(column, choices), choices.true_values.get(column.header, ())
    return Variable(column.header, column.name, unit, categories, formula, log=log, true_values=true_values)


def has_log_scale(column: Column, choices: Choices) -> bool:
    if choices.roles.get(column.header) != "input" or choices.kinds[column.header] != "number":
        return False
    stated = choices.logs.get(column.header)
    return looks_logarithmic(column.numbers) if stated is None else stated


def with_log_scale(table: Table, choices: Choices, header: str, log: bool) -> Choices:
    """The user's word on an input's scale."""
    column = with_derived(table, choices).column(header)
    if log and choices.kinds[header] != "number":
        raise InputError(f"'{header}' does not hold numbers, so it cannot have a log scale.")
    if log:
        variable_of(column, choices).check_logarithm(column.numbers[~choices.excluded(table.row_count)])
    return replace(choices, logs=choices.logs | {header: log})


def build_dataset(table: Table, choices: Choices, target: str) -> Dataset:
    full = with_derived(table, choices)
    response = full.column(target)
    rows = np.flatnonzero(~np.isnan(response.numbers))
    y = response.numbers[rows]
    excluded, hard = (choices.excluded(table.row_count, only_hard)[rows] for only_hard in (False, True))
    excluded |= failed_rows(table, choices)[rows]
    _check_target(response, choices, y[~excluded])
    inputs, x, derived = input_values(table, choices, target, rows)
    known = _KEPT_TOGETHER.setdefault(table, {})
    if not (found := known.get(target)) or found[0] is not choices:
        found = known[target] = choices, kept_together(table, choices, rows, x, y)
    groups, grouping, blocking = found[1]
    variable = variable_of(response, choices)
    limits = _limits(variable, y[~excluded], choices)
    if not limits[0] <= y[~excluded].min() <= y[~excluded].max() <= limits[1]:
        raise InputError(
            f"'{target}' has values outside its limits, {limits[0]:g} to {limits[1]:g}. "
            "Change the limits, or exclude those rows."
        )
    return Dataset(
        inputs=inputs,
        target=variable,
        x=np.ascontiguousarray(x),
        y=y,
        rows=rows,
        groups=groups,
        excluded=excluded,
        hard=hard,
        grouping=grouping,
        limits=limits,
        derived=derived,
        times=run_times(table, choices)[rows],
        other_values=_other_values(table, choices, target),
        blocking=blocking,
    )


def kept_together(table: Table, choices: Choices, rows: Ints, x: Floats, y: Floats) -> tuple[Ints, str, Blocking]:
    """`Dataset.groups`, `grouping` and `blocking`."""
    full = with_derived(table, choices)
    groups, grouping = group_rows(table, choices, rows, x, y)
    blocking = find_blocking(full, choices, rows, x)
    if plots := blocking.plots:
        named = [full.column(header).values(choices.kinds[header])[rows] for header in choices.having("group")]
        joined = joined_groups(groups, [plots.members.astype(float)])
        groups, grouping = groups_of_plots(plots, joined, FEWEST_GROUPS)
        groups = joined_groups(groups, named)
    return groups, grouping, blocking


def input_values(
    table: Table, choices: Choices, target: str, rows: Ints
) -> tuple[tuple[Variable, ...], Floats, tuple[str, ...]]:
    """The inputs, their values in `rows` as (rows, inputs), and `Dataset.derived`."""
    full, (headers, derived) = with_derived(table, choices), _inputs(table, choices, target)
    inputs = tuple(variable_of(full.column(header), choices) for header in headers)
    x: Floats = np.empty((len(rows), len(inputs)), order="F")
    if len(rows):
        for index, variable in enumerate(inputs):
            x[:, index] = full.column(variable.header).values(choices.kinds[variable.header])[rows]
            _check_input(variable, x[:, index], target)
        x[:] = with_absent_parts(x)
    return inputs, x, derived


def _other_values(table: Table, choices: Choices, target: str) -> Ints | None:
    others = [
        column.numbers
        for column in table.columns
        if column.header != target
        and choices.roles[column.header] in ("target", "ignored")
        and choices.kinds[column.header] == "number"
        and not why_unusable(column, "number", table)
    ]
    return row_labels(np.array(others).T) if others else None


def _limits(target: Variable, values: Floats, choices: Choices) -> tuple[float, float]:
    return choices.limits.get(target.header) or guess_limits(target.name, target.unit, values)


def _check_target(column: Column, choices: Choices, values: Floats) -> None:
    header = column.header
    if choices.kinds[header] != "number":
        example = column.text(int(column.empty.argmin()))
        raise InputError(
            f"The target '{header}' holds {'dates' if choices.kinds[header] == 'date' else 'text'}, such as "
            f"'{example}'. Grainfit predicts numbers: choose a column of numbers."
        )
    if is_damaged(column):
        row = column.rejected[0]
        raise InputError(
            f"{len(column.rejected):,} cells of the target '{header}' are not numbers, such as '{column.text(row)}' in "
            f"row {row + 1}. Repair them in the file, or empty them."
        )
    if np.isnan(column.numbers).all():
        raise InputError(f"The target '{header}' has no values yet. Fill in the results, or choose another target.")
    if len(values) < 2:
        left = "Only one row has" if len(values) else "No row that is not excluded has"
        raise InputError(f"{left} a value of '{header}'. A model needs more rows.")
    if values.min() == values.max():
        raise InputError(f"The target '{header}' is constant: it is {values[0]:g} in every row. Choose another target.")


def _check_input(variable: Variable, values: Floats, target: str) -> None:
    if np.isnan(values).all():
        raise InputError(f"The input '{variable.header}' has no value in any row that has '{target}'. Ignore it.")
    if len(variable.categories) > MAX_CATEGORIES:
        raise InputError(
            f"The input '{variable.header}' has {len(variable.categories):,} categories, and the limit is "
            f"{MAX_CATEGORIES}. Ignore it, or make it the group."
        )


def _inputs(table: Table, choices: Choices, target: str) -> tuple[list[str], tuple[str, ...]]:
    """The inputs that can be moved freely, and the formulae of those that follow from them."""
    headers = [header for header in choices.inputs if header != target]
    if not headers:
        raise InputError(f"There is no input to predict '{target}' from. Make at least one column an input.")
    if len(headers) > MAX_INPUTS:
        raise InputError(f"There are {len(headers):,} inputs, and Grainfit's limit is {MAX_INPUTS}. Ignore some.")
    followers = {}
    for derived in (derived for derived in choices.derived if derived.header in headers):
        expression, sources = translate(derived.formula, table)
        if target in sources:
            raise InputError(
                f"The input '{derived.header}' is computed from the target '{target}', so it would give the answer "
                "away. Ignore it, or remove it."
            )
        if all(choices.kinds[source] == "number" for source in (derived.header, *sources)) and set(sources) <= set(
            headers
        ):
            followers[derived.header] = expression, sources
    free = [header for header in headers if header not in followers]
    return free, tuple(_renamed(expression, sources, free) for expression, sources in followers.values())


def _renamed(expression: str, sources: tuple[str, ...], inputs: list[str]) -> str:
    return re.sub(r"\bx(\d+)", lambda match: f"x{inputs.index(sources[int(match[1])])}", expression)
