"""A table that changes: its source gains rows, it is read in another way, or runs are added by hand."""

import hashlib
from collections import defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from core.errors import InputError
from core.numbers import counted
from core.tables.choices import Choices
from core.tables.derived import translate
from core.tables.limits import check_size
from core.tables.making import Cell, joined, make_table, rows_of
from core.tables.patterns import row_labels
from core.tables.reading.files import read_sources, source_bytes
from core.tables.roles.guessing import guess_again
from core.tables.roles.unusable import CONSTANT, EMPTY
from core.tables.table import ReadOptions, Source, Table, find_column
from core.wording import quoted
from core.workers.tasks import Runner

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


def can_reload(table: Table) -> bool:
    return bool(table.sources) and all(source.path for source in table.sources)


def source_changed(table: Table) -> bool:
    """False too if a file is gone, since there is then nothing to reload."""
    try:
        return can_reload(table) and any(
            hashlib.sha256(source_bytes(source)).hexdigest() != source.sha256 for source in table.sources
        )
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
    """Read other sources, or with other options, and keep what the user chose as far as it still applies."""
    new = read_sources(sources, options)
    if table.added_rows:
        new = _with_added_rows(new, table)
    position = _follow_rows(table, new) if choices.exclusions else {}
    exclusions = [
        replace(e, rows=tuple(position[row] for row in e.rows if row in position)) for e in choices.exclusions
    ]
    if lost := sum(
        len(before.rows) - len(after.rows) for before, after in zip(choices.exclusions, exclusions, strict=True)
    ):
        note = f"{counted(lost, 'excluded row')} changed or went, and no longer count as excluded."
        new = replace(new, notes=(*new.notes, note))
    guessed = {column.header: column.kind for column in table.columns}
    carried = replace(
        choices,
        kinds={header: kind for header, kind in choices.kinds.items() if kind != guessed.get(header)},
        exclusions=tuple(exclusion for exclusion in exclusions if exclusion.rows),
        derived=tuple(derived for derived in choices.derived if _can_compute(new, derived.header, derived.formula)),
    )
    return new, guess_again(new, carried)


def append_rows(table: Table, rows: Sequence[Mapping[str, Cell]]) -> Table:
    """Add runs that are in no file. Columns that a row does not name are left empty."""
    check_size(table.name, rows=table.row_count + len(rows))
    named = [{find_column(table, text).header: cell for text, cell in row.items()} for row in rows]
    added = make_table("", {header: [row.get(header) for row in named] for header in table.headers})
    columns = tuple(joined(parts) for parts in zip(table.columns, added.columns, strict=True))
    return replace(table, columns=columns, added_rows=table.added_rows + len(rows))


def _can_compute(table: Table, header: str, formula: str) -> bool:
    try:
        translate(formula, table)
    except InputError:
        return False
    return header not in table.headers


def _with_added_rows(new: Table, old: Table) -> Table:
    """Rows entered by hand stay, unless the user has meanwhile typed them into the file."""
    rows = np.arange(old.row_count - old.added_rows, old.row_count)
    common = [header for header in old.headers if header in new.headers]
    cells = {header: rows_of(old.column(header), rows).cells() for header in common}
    given = [header for header in common if any(cell is not None for cell in cells[header])]
    if not given:
        return new
    before, after = _row_keys(old, new, given)
    missing = np.flatnonzero(~np.isin(before[rows], after))
    return (
        append_rows(new, [{header: cells[header][row] for header in common} for row in missing])
        if len(missing)
        else new
    )


def _follow_rows(old: Table, new: Table) -> dict[int, int]:
    """Where each row went, judged by its content, since rows may have been sorted or inserted."""
    common = [header for header in old.headers if header in new.headers]
    position: dict[int, int] = {}
    # A second look passes over columns with gaps, where a result may have been filled in since.
    complete = [header for header in common if old.column(header).filled == old.row_count]
    for headers in filter(None, (common, complete)):
        before, after = _row_keys(old, new, headers)
        waiting, taken = defaultdict(deque), set(position.values())  # type: ignore[var-annotated]
        for row, key in enumerate(after.tolist()):
            if row not in taken:
                waiting[key].append(row)
        for row, key in enumerate(before.tolist()):
            if row not in position and waiting[key]:
                position[row] = waiting[key].popleft()
    return position


def _row_keys(old: Table, new: Table, headers: Sequence[str]) -> list[np.ndarray]:
    columns = [joined([old.column(header), new.column(header)]) for header in headers]
    return np.split(row_labels(np.column_stack([column.values(column.kind) for column in columns])), [old.row_count])
