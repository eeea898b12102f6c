"""A table that changes: its source gains rows, it is read in another way, or runs are added by hand."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from core.errors import InputError
from core.numbers import counted
from core.tables.carrying import carry_over
from core.tables.choices import Choices
from core.tables.derived import translate
from core.tables.folding.finding import suggest_curves
from core.tables.following import GONE
from core.tables.making import append_rows
from core.tables.reading.files import folded, read_sources, source_bytes
from core.tables.roles.guessing import guess_again
from core.tables.roles.unusable import CONSTANT, EMPTY
from core.tables.roles.worded_levels import has_worded_levels
from core.tables.table import ReadOptions, Source, Table
from core.wording import quoted
from core.workers.tasks import Runner

__all__ = ["append_rows", "can_reload", "load", "read_again", "reload_table", "run_reading", "source_changed"]

T = TypeVar("T")

LARGE_FILE_BYTES = 500_000


def run_reading(function: Callable[..., T], arguments: tuple[Any, ...], sources: Sequence[Source], runner: Runner) -> T:
    """Large files are read in a worker, which can be stopped. Small ones need not wait for a worker to start."""
    paths = [Path(source.path) for source in sources]
    size = sum(path.stat().st_size for path in paths if path.is_file()) + sum(len(source.pasted) for source in sources)
    return runner.call(function, *arguments) if size > LARGE_FILE_BYTES else function(*arguments)


def load(sources: Sequence[Source], options: ReadOptions) -> tuple[Table, Choices]:
    table = read_sources(sources, options)
    return table, guess_again(table, Choices())


def load_finding_curves(sources: Sequence[Source], options: ReadOptions) -> tuple[Table, Choices]:
    """As `load`, but a table that plainly holds curves is read as such."""
    table = read_sources(sources, options)
    if (found := suggest_curves(table)) and found.sure:
        with suppress(InputError):
            table = folded(table, found.along)
    return table, guess_again(table, Choices())


def can_reload(table: Table) -> bool:
    return bool(table.sources) and all(source.path for source in table.sources)


def source_changed(table: Table) -> bool:
    """False too if a file is gone, since there is then nothing to reload."""
    try:
        files = (*table.sources, *table.curve_files)
        return can_reload(table) and any(hashlib.sha256(source_bytes(f)).hexdigest() != f.sha256 for f in files)
    except InputError:
        return False


def reload_table(table: Table, choices: Choices) -> tuple[Table, Choices]:
    """Read the same files again. Every column keeps its role, and a new one is ignored."""
    if not can_reload(table):
        raise InputError("This table was not read from a file, so there is nothing to reload.")
    new, carried = read_again(table, choices, table.sources, replace(table.options, sheets=table.detected.sheets))
    if gone := [h for h, role in choices.roles.items() if role != "ignored" and h not in carried.roles]:
        raise InputError(
            f"{new.name} no longer has {quoted(gone)}. Restore the column, or open the file as a new table."
        )
    if gone := [header for header in choices.curve_targets if header not in carried.curves]:
        raise InputError(f"{new.name} no longer has the curve {quoted(gone)}. Restore it, or open the file anew.")
    # What was empty or constant may now be of use, and was never the user's choice.
    kept = {
        header: role
        for header, role in choices.roles.items()
        if header in carried.roles and choices.reasons.get(header) not in (EMPTY, CONSTANT)
    }
    added = [header for header in new.headers if header not in table.headers]
    reasons = {header: reason for header, reason in carried.reasons.items() if header not in kept}
    reasons |= {header: reason for header, reason in choices.reasons.items() if header in kept}
    reasons |= dict.fromkeys(added, "It is new in the file.")
    return new, replace(
        carried,
        roles=carried.roles | kept | dict.fromkeys(added, "ignored"),
        reasons=reasons,
        doubts=(*(header for header in choices.doubts if header in kept), *added),
    )


def read_again(
    table: Table, choices: Choices, sources: Sequence[Source], options: ReadOptions
) -> tuple[Table, Choices]:
    """Read other sources, or with other options, and keep what the user chose and typed as far as it still applies."""
    new = read_sources([source for source in sources if source.path or source.pasted], options)
    blank = [
        replace(table.original(header), numbers=np.full(new.row_count, np.nan))
        for header in table.computed
        if header in table.headers and header not in new.headers
    ]
    new = replace(new, columns=(*new.columns, *blank), computed=table.computed)
    if not table.was_read and (lacking := [header for header in table.headers if header not in new.headers]):
        raise InputError(f"{new.name} has no column {quoted(lacking)}, which {table.name} has.")
    exclusions = []
    # A campaign's curves are in no file of its table.
    own_curves = () if table.options.along else table.curves
    if table.added_rows or table.originals or table.set_aside or choices.exclusions or own_curves:
        new, position = carry_over(table, new)
        if own_curves:
            came_from = {now: before for before, now in enumerate(position.tolist())}
            rows = [came_from.get(row, GONE) for row in range(new.row_count)]
            new = replace(new, curves=tuple(curve.taken(rows) for curve in own_curves))
        exclusions = [
            replace(e, rows=tuple(row for row in position[list(e.rows)].tolist() if row != GONE))
            for e in choices.exclusions
        ]
    if lost := sum(
        len(before.rows) - len(after.rows) for before, after in zip(choices.exclusions, exclusions, strict=True)
    ):
        note = f"{counted(lost, 'excluded row')} changed or went, and no longer count as excluded."
        new = replace(new, notes=(*new.notes, note))
    # Of a column with worded levels, either kind may be the user's choice.
    guessed = {column.header: column.kind for column in table.columns if not has_worded_levels(column)}
    carried = replace(
        choices,
        kinds={header: kind for header, kind in choices.kinds.items() if kind != guessed.get(header)},
        exclusions=tuple(exclusion for exclusion in exclusions if exclusion.rows),
        derived=tuple(derived for derived in choices.derived if _can_compute(new, derived.header, derived.formula)),
    )
    return new, guess_again(new, carried)


def _can_compute(table: Table, header: str, formula: str) -> bool:
    try:
        translate(formula, table)
    except InputError:
        return False
    return header not in table.headers
