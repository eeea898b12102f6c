"""Telling from its cells that a table is as a command wrote it: every column is accounted for, and nothing is typed."""

import dataclasses
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product, zip_longest
from typing import Any

import numpy as np

from core.contacts.measures import Measures
from core.contacts.tabulation import COUNTS, FITTED
from core.errors import InputError
from core.experiments.design.run_sheet import KINDS, make_run_sheet, sheet_cells
from core.experiments.plan import DesignSettings
from core.models.surrogate import Surrogate
from core.prediction.columns import OUTSIDE, inputs_of, predict_table
from core.tables.cells import fold, unguarded
from core.tables.making import make_table
from core.tables.roles.plan import RUN, STANDARD_ORDER
from core.tables.table import Table
from core.tables.units import split_header

Rows = Iterable[Sequence[Any]]
"""The headers first."""
Cell = float | str | None
Columns = dict[str, list[Cell]]

# A computed number is written with some 16 digits. Nobody types more than these, and Excel saves no more in a CSV file.
MOST_TYPED_DIGITS = 10
# Where a prediction's interval is cut off.
USUAL_LIMITS = (0, 1, 100)
USUAL_SEEDS = range(1000)
FORCE_HEADERS = ["frame", "step", "particle 1", "particle 2", "direction (deg)", "force over mean"]
BIN_HEADERS = ["frame", "step", "from (deg)", "to (deg)", "force over largest bin"]
ROUNDING_OF_FORCES = 1e-4
ROUND_MEASURES = ("frame", "step", "strain", *COUNTS, "coordination_number", "mechanical_coordination")


@dataclass(frozen=True, eq=False)
class Makings:
    """What a command makes its table from. Without it, a column of settings looks like a column of results."""

    design: DesignSettings | None = None
    surrogates: Sequence[Surrogate] = ()
    table: Table | None = None
    """The rows to predict, whose columns are all copied."""


def is_own_table(rows: Rows, makings: Makings) -> bool:
    lines = iter(rows)
    headers = [unguarded(str(header)) for header in next(lines, ())]
    is_untouched = _test_for(headers)
    if is_untouched is None or len(set(headers)) < len(headers):
        return False
    body = list(lines)
    if not body or any(len(row) != len(headers) for row in body):
        return False
    columns = zip(headers, zip(*body, strict=True), strict=True)
    return is_untouched({header: list(map(_cell, cells)) for header, cells in columns}, makings)


def _test_for(headers: list[str]) -> Callable[[Columns, Makings], bool] | None:
    if headers[-1:] == [OUTSIDE]:
        return _is_predictions
    if headers[:1] == [RUN] and STANDARD_ORDER in headers:
        return _is_run_sheet
    if headers[:3] == ["run", "frame", "step"]:
        return _is_measures
    if headers[:4] == ["run", "step", "anisotropy", "direction"]:
        return _is_roses
    with_units = ([*FORCE_HEADERS, f"force ({unit})"] for unit in ("N", "N/m"))
    return _is_forces if headers in (BIN_HEADERS, FORCE_HEADERS, *with_units) else None


def _is_run_sheet(columns: Columns, makings: Makings) -> bool:
    """A setting that was typed over looks like any other, so the sheet must be one that the factors give."""
    filled = {header: cells for header, cells in columns.items() if any(cell is not None for cell in cells)}
    if makings.design is None or columns[RUN] != list(range(1, len(columns[RUN]) + 1)):
        return False
    for settings in dict.fromkeys(_likely_settings(makings.design, columns[STANDARD_ORDER])):
        try:
            headers, rows = sheet_cells(make_run_sheet(settings))
        except InputError:
            continue
        made = dict(zip(headers, zip(*rows, strict=True), strict=True))
        if made.keys() == filled.keys() and all(_are_same(filled[header], made[header]) for header in made):
            return True
    return False


def _likely_settings(design: DesignSettings, order: list[Cell]) -> Iterator[DesignSettings]:
    """The options may have changed since the sheet was made. Its standard order tells its size and its seed."""
    size = len(set(order))
    if design.kind == "optimal":
        yield design
    # An optimal design takes a search, and its standard order does not tell its seed.
    kinds = [kind for kind in (design.kind, *KINDS) if kind != "optimal"]
    for seed in dict.fromkeys([design.seed, *USUAL_SEEDS]):
        if (np.random.default_rng(seed).permutation(len(order)) % size + 1).tolist() == order:
            same = replace(design, responses=(), replicates=len(order) // size, seed=seed)
            for kind, runs, constraints in product(kinds, [size, None], [design.constraints, ()]):
                yield replace(same, kind=kind, runs=runs, constraints=constraints)


def _are_same(cells: list[Cell], originals: Sequence[Any]) -> bool:
    return all(
        math.isclose(cell, original, rel_tol=10.0 ** (1 - MOST_TYPED_DIGITS))
        if isinstance(cell, float) and isinstance(original, float)
        else cell == original
        for cell, original in zip_longest(cells, map(_cell, originals))
    )


def _is_predictions(columns: Columns, makings: Makings) -> bool:
    if not set(columns.pop(OUTSIDE)) <= {"True", "False"}:
        return False
    predicted: Columns = {}
    while len(columns) >= 3 and (name := list(columns)[-1]).endswith(" high"):
        names = [f"{name.removesuffix('high')}{end}" for end in ("predicted", "low", "high")]
        if list(columns)[-3:] != names:
            break
        predicted |= {name: columns.pop(name) for name in names}
    if not predicted or not all(_is_number(cell) for cells in predicted.values() for cell in cells):
        return False
    if not all(_is_input_or_copy(header, cells, makings) for header, cells in columns.items()):
        return False
    numbers = np.array(list(predicted.values()), float)
    if (same := _same_as_today(columns, list(predicted), numbers, makings)).mean() >= 0.5:
        return bool(same.all())
    value, low, high = numbers[0::3], numbers[1::3], numbers[2::3]
    is_computed = all(_is_computed(cell) or cell in USUAL_LIMITS for cell in numbers.ravel().tolist())
    return is_computed and bool(((low <= value) & (value <= high)).all())


def _is_input_or_copy(header: str, cells: list[Cell], makings: Makings) -> bool:
    inputs = {fold(variable.name) for variable in inputs_of(makings.surrogates)}
    if fold(split_header(header)[0]) in inputs:
        return True
    table = makings.table
    source = table.column(header).cells() if table and header in table.headers else []
    return all(cell is None or cell == _cell(original) for cell, original in zip_longest(cells, source))


def _same_as_today(inputs: Columns, names: list[str], numbers: np.ndarray, makings: Makings) -> np.ndarray:
    """Whether the models at hand give each prediction. Intervals are left out: those of a search are wider."""
    try:
        today = predict_table(makings.surrogates, make_table("", inputs)).columns
        same = np.isclose([today[name] for name in names[0::3]], numbers[0::3], rtol=1e-9, atol=0)
    except (InputError, KeyError, ValueError):
        return np.zeros(1, bool)
    ends = zip(*(numbers[k::3].ravel().tolist() for k in range(3)), strict=True)
    sound = [all(_is_computed(end) or end in (*USUAL_LIMITS, value) for end in pair) for value, *pair in ends]
    return same.ravel() & sound


def _is_measures(columns: Columns, _: Makings) -> bool:
    known = {field.name for field in dataclasses.fields(Measures)} | {*FITTED, "mean_stress", "stress_ratio"}
    del columns["run"]
    rounded = [cell for header in ROUND_MEASURES for cell in columns.pop(header, ())]
    return (
        not any(isinstance(cell, str) for cell in rounded)
        and all(header in known or re.fullmatch("(stress|fabric)_[xyz]{2}", header) for header in columns)
        and all(not cell or _is_computed(cell) for cells in columns.values() for cell in cells)
    )


def _is_roses(columns: Columns, _: Makings) -> bool:
    headers, cells = list(columns)[4:], list(columns.values())
    fitted, bins = ([cell for column in part for cell in column if cell] for part in (cells[2:4], cells[4:]))
    middles = [f"{180 * (number + 0.5) / len(headers):g} deg" for number in range(len(headers))]
    are_counts = all(isinstance(cell, float) and cell.is_integer() for cell in bins)
    return headers == middles and all(map(_is_computed, fitted if are_counts else fitted + bins))


def _is_forces(columns: Columns, _: Makings) -> bool:
    """They are rounded, but in each frame they are scaled: to a mean of 1, or into 0 to 1."""
    if not all(_is_number(cell) for cells in columns.values() for cell in cells):
        return False
    numbers = np.array(list(columns.values()), float)
    for frame in np.split(numbers, np.flatnonzero(np.diff(numbers[0])) + 1, axis=1):
        if len(frame) == len(BIN_HEADERS):
            is_scaled = 0 <= frame[-1].min() <= frame[-1].max() <= 1
        else:
            relative, last = frame[len(FORCE_HEADERS) - 1], frame[-1]
            is_scaled = abs(relative.sum() - len(relative)) <= 2 * ROUNDING_OF_FORCES * np.sqrt(len(relative))
            is_scaled &= np.allclose(last / (last.mean() or 1), relative, rtol=1e-3, atol=1e-3)
        if not is_scaled:
            return False
    return True


def _cell(cell: Any) -> Cell:
    if cell is None or cell == "":
        return None
    try:
        return float(str(cell).replace(",", "."))
    except ValueError:
        return unguarded(str(cell))


def _is_number(cell: Cell) -> bool:
    return isinstance(cell, float)


def _is_computed(cell: Cell) -> bool:
    return isinstance(cell, float) and float(f"{cell:.{MOST_TYPED_DIGITS}g}") != cell
