"""Taking what was typed along to a table that was read again. An edit that cannot follow is set aside, never lost."""

from dataclasses import replace

import numpy as np

from core.arrays import Ints
from core.numbers import counted
from core.tables.cells import number_text
from core.tables.cleaning.ledger import row_list
from core.tables.editing import same_cells, with_cells, with_kind_guessed_again
from core.tables.following import GONE, follow_rows
from core.tables.making import append_rows, make_table, rows_of, stacked
from core.tables.table import Column, SetAside, Table, find_column


def carry_over(old: Table, new: Table) -> tuple[Table, Ints]:
    """`new` with the rows and cells that were typed into `old`, and (old rows,): where each went, or GONE."""
    restacked = old.options.stack != new.options.stack and set(old.options.stack) <= set(new.headers)
    if restacked and old.edited and not (old.added_rows or (old.options.stack and new.options.stack)):
        if old.options.stack:
            return _unstacked(old, new)
        if set(new.options.stack) <= set(old.headers):
            # An excluded row has become several, so it is reported as changed.
            return carry_over(_stacked(old, new.options.stack), new)[0], np.full(old.row_count, GONE)
    same_files = [source.sha256 for source in old.sources] == [source.sha256 for source in new.sources]
    same_cells_read = same_files and old.detected.sheets == new.detected.sheets and len(old.columns) == len(new.columns)
    if same_cells_read and not set(old.headers) & set(new.headers):
        old = with_headers(old, new.headers)
    in_files = old.row_count - old.added_rows
    # Another decimal mark or encoding changes what cells say, but moves none.
    if in_place := same_cells_read and in_files == new.row_count and old.skipped == new.skipped:
        old, position = with_headers(old, new.headers), np.append(np.arange(in_files), np.full(old.added_rows, GONE))
    else:
        position = follow_rows(old, new)
    new = _with_added_rows(old, new, position)
    return carry_edits(old, new, position, files_may_differ=not in_place), position


def carry_edits(old: Table, new: Table, position: Ints, files_may_differ: bool = True) -> Table:
    """`new` with the edits of `old`. `position` is (old rows,): where each went, or GONE."""
    new = _with_earlier_set_aside(old, new, position)
    for header in old.edited:
        new = _with_edits(old, new, header, position, files_may_differ)
    return _with_note_on_changed_rows(old, new, position) if files_may_differ else new


def _with_note_on_changed_rows(old: Table, new: Table, position: Ints) -> Table:
    """A result that was typed for one setting must not pass to another unnoticed."""
    edited = np.any([np.zeros(old.row_count, bool), *old.edited.values()], axis=0)
    rows, notes = np.flatnonzero(edited & (position != GONE)), []
    for header in (header for header in old.headers if header in new.headers):
        before = rows_of(old.original(header), rows)
        changed = ~same_cells(before, rows_of(new.original(header), position[rows])) & ~before.empty
        if len(moved := position[rows[changed & ~old.edited.get(header, np.zeros_like(edited))[rows]]]):
            where = f"{counted(len(moved), 'row')} with edited cells ({row_list(moved)})"
            notes.append(f"The file has changed '{header}' in {where}. Check that the edits still hold.")
    return replace(new, notes=(*new.notes, *notes))


def _with_added_rows(old: Table, new: Table, position: Ints) -> Table:
    """Rows entered by hand stay, unless the user has meanwhile typed them into the file. Fills in their positions."""
    rows = np.flatnonzero((position == GONE) & (np.arange(old.row_count) >= old.row_count - old.added_rows))
    cells = {h: rows_of(old.original(h), rows).cells() for h in old.headers if h in new.headers}
    if not len(rows) or not cells:
        return new
    position[rows] = new.row_count + np.arange(len(rows))
    return append_rows(new, [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)])


def _with_edits(old: Table, new: Table, header: str, position: Ints, files_may_differ: bool) -> Table:
    rows = np.flatnonzero(old.edited[header])
    placed = (position[rows] != GONE) & (header in new.headers)
    aside = [_set_aside(old, header, row, None) for row in rows[~placed].tolist()]
    if len(rows := rows[placed]):
        typed, now = rows_of(old.column(header), rows), rows_of(new.original(header), position[rows])
        # The file's value is the later one, so it counts until the user says otherwise.
        clash = ~same_cells(rows_of(old.original(header), rows), now) & ~same_cells(typed, now) & files_may_differ
        aside += [_set_aside(old, header, row, int(position[row])) for row in rows[clash].tolist()]
        new = with_cells(new, position[rows[~clash]], rows_of(typed, np.flatnonzero(~clash)))
        if old.column(header).kind != old.original(header).kind and header in new.edited:
            new = with_kind_guessed_again(new, header)
    return replace(new, set_aside=(*new.set_aside, *aside))


def _set_aside(old: Table, header: str, row: int, now_at: int | None) -> SetAside:
    cells = {each: _text(old.original(each), row) for each in old.headers}
    return SetAside(header=header, typed=_text(old.column(header), row), row=now_at, cells=cells)


def _text(column: Column, row: int) -> str:
    """With a decimal point, whatever the file has."""
    written = column.text(row)
    return number_text(column.numbers[row]) if "," in written and not np.isnan(column.numbers[row]) else written


def _with_earlier_set_aside(old: Table, new: Table, position: Ints) -> Table:
    """One whose row has come back, as after a wrong reading option, applies again."""
    found: dict[tuple[str, ...], dict[tuple[str, ...], list[int]]] = {}
    kept, back = [], dict[str, dict[int, str]]()
    taken = set(position.tolist()) if old.set_aside else set()
    for edit in old.set_aside:
        headers = tuple(edit.cells)
        if edit.row is not None:
            row = int(position[edit.row])
            if row == GONE or edit.header not in new.headers:
                kept.append(replace(edit, row=None))
            elif _text(new.column(edit.header), row) != edit.typed:
                kept.append(replace(edit, row=row))
            continue
        if headers not in found:
            found[headers] = _rows_by_texts(new, headers)
        # Only a row that is new here: an equal row that stayed is another run.
        rows = [row for row in found[headers].get(tuple(edit.cells.values()), ()) if row not in taken]
        if rows := [row for row in rows if row not in back.get(edit.header, ())]:
            back.setdefault(edit.header, {})[rows[0]] = edit.typed
        else:
            kept.append(edit)
    for header, typed in back.items():
        cells = make_table("", {header: list(typed.values())}).columns[0]
        new = with_cells(new, np.array(list(typed)), cells)
    return replace(new, set_aside=tuple(kept))


def _rows_by_texts(table: Table, headers: tuple[str, ...]) -> dict[tuple[str, ...], list[int]]:
    rows: dict[tuple[str, ...], list[int]] = {}
    if set(headers) <= set(table.headers):
        columns = [table.column(header) for header in headers]
        for row in range(table.row_count):
            rows.setdefault(tuple(_text(column, row) for column in columns), []).append(row)
    return rows


def with_headers(table: Table, headers: tuple[str, ...]) -> Table:
    names = dict(zip(table.headers, headers, strict=True))
    return replace(
        table,
        columns=tuple(replace(column, header=names[column.header]) for column in table.columns),
        originals=tuple(replace(column, header=names[column.header]) for column in table.originals),
    )


def _stacked(table: Table, replicates: tuple[str, ...]) -> Table:
    result = replace(stacked(table.unedited, replicates), options=replace(table.options, stack=replicates))
    for column in stacked(table, replicates).columns:
        result = with_cells(result, np.arange(result.row_count), column)
    return replace(result, set_aside=tuple(replace(edit, row=None) for edit in table.set_aside))


def _unstacked(old: Table, new: Table) -> tuple[Table, Ints]:
    """A result goes back to its replicate's column. Another cell does so only if all the replicates agree on it."""
    replicates = [find_column(new, text).header for text in old.options.stack]
    count = len(replicates)
    carried = carry_over(old, _stacked(new, old.options.stack))[0]
    aside = [replace(edit, row=None) for edit in carried.set_aside]
    for header, edited in carried.edited.items():
        column, rows = carried.column(header), np.flatnonzero(edited)
        if header in new.headers and header not in replicates:
            others = (rows_of(column, rows - rows % count + place) for place in range(count))
            agreed = np.all([same_cells(rows_of(column, rows), other) for other in others], axis=0)
            aside += [_set_aside(carried, header, row, row // count) for row in rows[~agreed].tolist()]
            new = with_cells(new, rows[agreed] // count, rows_of(column, rows[agreed]))
            continue
        for place, replicate in enumerate(replicates):
            own = rows[rows % count == place]
            new = with_cells(new, own // count, replace(rows_of(column, own), header=replicate))
    return replace(new, set_aside=tuple(aside)), np.full(old.row_count, GONE)
