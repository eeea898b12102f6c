"""Telling that a table holds curves."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.levels import MOST_LEVELS
from core.remembering import once_each
from core.tables import names
from core.tables.folding.by_file import file_column, has_its_files
from core.tables.folding.long import FEWEST_POINTS, find_runs, is_steady
from core.tables.folding.wide import UNNAMED_X, curve_series
from core.tables.patterns import ROWS_TO_JUDGE_BY, first_rows, present, row_labels, sample_rows
from core.tables.roles.plan import run_sheet_plan
from core.tables.table import Column, Table

AXES = {"strain", "displacement", "deformation", "stretch", "travel", "depth", "position", "distance", "cycle"}
AXES |= {"cycles", "taps", "revolutions", "dehnung", "weg", "eps", "epsilon", "ε", "x"}
MANY_POINTS, SOME_POINTS, FEWEST_RUNS = 8, 5, 5
"""A designed factor seldom has MANY_POINTS levels at every setting of the others, nor a time or strain SOME_POINTS."""
MOST_CANDIDATES, MOST_COLUMNS, REPEATED = 6, 60, 0.8
"""A run's input has at most the share REPEATED of distinct values in a sample of the rows."""
ORDERLY, SHARED, SMOOTH = 0.75, 0.5, 1.3
"""The share of steps that keep their direction; of the runs that have a usual x; and von Neumann's ratio, which is 2
for noise."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Sweep:
    """The rows of a long table, as points of curves."""

    along: str
    runs: Ints
    sure: bool
    likelihood: tuple[int, int, bool]
    """Of two ways to read the table, the one with the greater is taken."""


@dataclass(frozen=True, kw_only=True)
class Suggestion:
    along: str
    """For `ReadOptions`."""
    question: str
    sure: bool
    columns: tuple[str, ...] = ()
    """Of a wide table: those that would become curves."""


def suggest_curves(table: Table) -> Suggestion | None:
    if table.curves or table.options.stack or not table.was_read:
        return None
    if (column := file_column(table)) and has_its_files(table, column):
        question = f"Does '{column.header}' name a file of curves for each run?"
        return Suggestion(along=UNNAMED_X, question=question, sure=False)
    if sweep := find_sweep(table):
        question = f"Are these rows the points of {sweep.runs.max() + 1:,} curves along '{sweep.along}'?"
        return Suggestion(along=sweep.along, question=question, sure=sweep.sure)
    series = [each for each in curve_series(table) if each.is_smooth]
    headers = tuple(column.header for each in series for column in each.columns)
    if not series or len(headers) == len(table.columns):
        return None
    # A spectrum or a size distribution that stands before a result is an input.
    last = [column for column in table.columns if column.kind == "number"][-1]
    return Suggestion(
        along=UNNAMED_X if UNNAMED_X not in table.headers else "point",
        question=f"Are the columns from '{headers[0]}' to '{series[0].columns[-1].header}' one curve to predict?",
        sure=len(series[0].x) >= MANY_POINTS and last.header in headers and table.headers[0] not in headers,
        columns=headers,
    )


@once_each
def find_sweep(table: Table) -> Sweep | None:
    if table.curves or run_sheet_plan(table).factors:
        return None
    if len(table.columns) > MOST_COLUMNS and not any(names.names_run(column.name) for column in table.columns):
        return None
    rows = sample_rows(table.row_count)
    levels = {column: len(np.unique(present(column.values(column.kind)[rows]))) for column in table.columns}
    keys = [column for column in table.columns if 1 < levels[column] <= REPEATED * len(rows)]
    numbers = [c for c in table.columns if c.kind == "number" and levels[c] >= FEWEST_POINTS]
    numbers = [column for column in numbers if not names.names_run(column.name)]
    # An x changes from row to row, unless the table was sorted by it, and a y has the most values of all.
    numbers.sort(key=lambda c: (-_sounds_like_x(c), np.mean(np.diff(c.numbers) == 0) > 0.5, levels[c]))
    numbers = numbers[:MOST_CANDIDATES] + [c for c in numbers[MOST_CANDIDATES:] if _is_sorted(c.numbers)][:1]
    factors = [key for key in keys if levels[key] <= MOST_LEVELS]
    numbers = [x for x in numbers if _may_be_x(x, x in keys, [factor for factor in factors if factor is not x])]
    sweeps = (_sweep(table, x, [key for key in keys if key is not x]) for x in numbers if keys)
    return max(filter(None, sweeps), key=lambda sweep: sweep.likelihood, default=None)


def _may_be_x(column: Column, repeats: bool, factors: list[Column]) -> bool:
    """A quick first look, which spares a large ordinary table the search for its runs."""
    steps = np.sign(np.diff(column.numbers))
    if np.mean(steps[1:] * steps[:-1] > 0) > 0.5:
        return True
    if not (repeats or _sounds_like_x(column) or len(steps) < ROWS_TO_JUDGE_BY):
        return False
    settings = row_labels(np.column_stack([np.zeros(len(steps) + 1), *(f.values(f.kind) for f in factors)]))
    return bool(2 * (settings.max() + 1) <= len(settings))


def _is_sorted(values: Floats) -> bool:
    return bool((np.diff(present(values)) >= 0).all())


def _sounds_like_x(column: Column) -> int:
    """A strain is a better x than the clock beside it."""
    if AXES & set(names.words_of(column.name)) and not names.names_input(column.name):
        return 2
    return int(names.names_clock(column.name) or names.names_duration(column.name))


def _sweep(table: Table, along: Column, keys: list[Column]) -> Sweep | None:
    x, named = along.numbers, bool(_sounds_like_x(along))
    runs = find_runs(x, keys)
    count, pairs = int(runs.max()) + 1, row_labels(np.column_stack([runs, x]).astype(float))
    points = float(np.median(np.bincount(runs[first_rows(pairs)])))
    if count < 2 or points < FEWEST_POINTS:
        return None
    steady = [key for key in keys if is_steady(key, runs)]
    numbered = any(names.names_run(key.name) and key.categories[1].max() + 1 == count for key in steady)
    settings = [key for key in steady if key.kind == "number" and not names.names_identifier(key.name)]
    # Inputs that differ in nearly every run were not crossed with x by design.
    scattered = any(len(np.unique(present(key.numbers))) > max(count / 2, points, MANY_POINTS) for key in settings)
    orderly = _is_orderly(x, runs)
    shared = count >= FEWEST_RUNS and pairs.max() + 1 >= SHARED * count * len(np.unique(x))
    # A label that numbers copies of a design has each x several times, in no order.
    numbered = numbered and (orderly or pairs.max() + 1 > ORDERLY * len(x))
    ys = [c.numbers for c in table.columns if c.kind == "number" and c is not along and c not in steady]
    order = np.argsort(runs, kind="stable") if orderly else np.lexsort((x, runs))
    # Beside a result that x acts on, ordinary runs have other inputs, which jump about.
    smooth = 2 * sum(_roughness(y[order], runs[order]) < SMOOTH for y in ys) > len(ys)
    if numbered or scattered:
        found = bool(ys) and (orderly or shared or (named and smooth))
    elif named and sum(len(np.unique(present(key.numbers))) >= points for key in settings) < 2:
        # Otherwise it is one of the factors of a full factorial, and has no more levels than they.
        found = smooth and (orderly or shared) and points >= (SOME_POINTS if count >= FEWEST_RUNS else 2 * MANY_POINTS)
    else:
        found = smooth and (orderly or shared) and points >= MANY_POINTS and count >= FEWEST_RUNS and bool(settings)
    sure = count >= FEWEST_RUNS and points >= MANY_POINTS and (named or (shared and numbered))
    likelihood = _sounds_like_x(along), len(steady), orderly
    return Sweep(along=along.header, runs=runs, sure=bool(sure), likelihood=likelihood) if found else None


def _is_orderly(x: Floats, runs: Ints) -> bool:
    """Each run's rows follow each other, and x mostly keeps its direction."""
    within, steps = np.diff(runs) == 0, np.sign(np.diff(x))
    kept = (steps[1:] * steps[:-1] > 0)[within[1:] & within[:-1]]
    return bool(np.count_nonzero(~within) == runs.max() and len(kept) and kept.mean() >= ORDERLY)


def _roughness(y: Floats, runs: Ints) -> float:
    runs, y = runs[~np.isnan(y)], present(y)
    about_mean = y - (np.bincount(runs, y) / np.maximum(np.bincount(runs), 1))[runs]
    spread = float(about_mean @ about_mean)
    return float((np.diff(y)[np.diff(runs) == 0] ** 2).sum()) / spread if spread else np.inf
