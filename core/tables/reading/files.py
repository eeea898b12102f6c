"""From files or pasted text to a table."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from core.atomic import why_unreachable
from core.errors import InputError
from core.numbers import counted
from core.tables.cells import fold
from core.tables.choices import Choices
from core.tables.cleaning.ledger import row_list
from core.tables.folding.by_file import (
    file_column,
    fold_files,
    has_its_files,
    is_there,
    named_files,
    runs_and_their_files,
)
from core.tables.folding.long import fold_long
from core.tables.folding.wide import UNNAMED_X, curve_series, fold_wide
from core.tables.limits import check_size
from core.tables.making import appended, stacked
from core.tables.reading.assembling import table_of
from core.tables.reading.delimited import split_text, with_usual_line_ends
from core.tables.reading.encoding import code_page_note, decode
from core.tables.reading.exports import log_table, with_plain_names
from core.tables.reading.workbook import is_workbook, split_workbook
from core.tables.table import ReadOptions, Source, Table, find_column
from core.wording import quoted

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".data", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PASTED = "the pasted text"


def read_table(paths: Path | Sequence[Path], options: ReadOptions | None = None) -> Table:
    """Several files are appended."""
    return read_sources(file_sources([paths] if isinstance(paths, Path) else paths), options or ReadOptions())


def file_sources(paths: Sequence[Path]) -> list[Source]:
    return [Source(path.name, str(path.absolute())) for path in paths]


def pasted_source(text: str) -> Source:
    return Source(PASTED, pasted=text)


def read_sources(sources: Sequence[Source], options: ReadOptions) -> Table:
    read = _read_parts(sources, options)
    parts = [part for _, part in read]
    if apart := runs_and_their_files([replace(part, sources=(source,)) for source, part in read]):
        table = fold_files(*apart, options.along or UNNAMED_X)
        options = replace(options, along=table.curves[0].along.header)
        table = replace(table, options=options, sources=(*table.sources, *(p.sources[0] for p in apart[1].values())))
    else:
        table = appended(parts)
        sheets = tuple(dict.fromkeys(sheet for part in parts for sheet in part.detected.sheets))
        each_once = tuple({id(source): source for source, _ in read}.values())
        table = replace(table, sources=each_once, detected=replace(table.detected, sheets=sheets))
        table = stacked(table, options.stack) if options.stack else table
        table = folded(table, options.along) if options.along else table
    return replace(table, notes=(*hidden_row_notes(table), *table.notes))


def folded(table: Table, along: str) -> Table:
    """With a row a run. `along` is a long table's column, or the x in the runs' files, or names a wide table's x."""
    table = replace(table, options=replace(table.options, along=along))
    is_column = any(fold(along) in (fold(column.header), fold(column.name)) for column in table.columns)
    if (column := file_column(table)) and (not is_column or has_its_files(table, column)):
        named = named_files(table, column)
        files = {row: read_sources([source], ReadOptions()) for row, source in named.items() if is_there(source)}
        if not files:
            raise InputError(f"None of the files in '{column.header}' is in the folder of {table.name}.")
        missing = [source.name for row, source in named.items() if row not in files]
        table = replace(table, notes=(*table.notes, f"Not found: {quoted(missing)}.")) if missing else table
        return replace(fold_files(table, files, along), curve_files=tuple(f.sources[0] for f in files.values()))
    if not (is_column or along.isdecimal()) and (series := curve_series(table)):
        return fold_wide(table, series, along)
    return fold_long(table, find_column(table, along))


def _read_parts(sources: Sequence[Source], options: ReadOptions) -> list[tuple[Source, Table]]:
    """A table for each file or sheet, and its source with the digest."""
    parts = []
    for source in sources:
        data = source_bytes(source)
        # The digest takes a third as long as the parsing, and can have another core.
        with ThreadPoolExecutor(1) as beside:
            digest = beside.submit(hashlib.sha256, data)
            if is_workbook(data):
                grids, sheets = split_workbook(data, source.name, options)
                source = replace(source, sheets=sheets)
                found = [table_of(grid, options) for grid in grids]
            else:
                found = [_read_text(data, source, options)]
        source = replace(source, sha256=digest.result().hexdigest())
        parts += [(source, part) for part in found]
    return parts


def hidden_row_notes(table: Table | None, choices: Choices | None = None) -> list[str]:
    """Names the hidden rows that are not excluded, if there are any."""
    if table is None:
        return []
    excluded = (choices or Choices()).excluded(table.row_count)
    if not (hidden := [row for row in table.hidden_rows if not excluded[row]]):
        return []
    return [
        f"Hidden in the workbook, but read like the others: {counted(len(hidden), 'row')} ({row_list(hidden)}, "
        "counting from the first row of data). Exclude or delete any that should not count."
    ]


def source_bytes(source: Source) -> bytes:
    if not source.path:
        if not source.pasted.strip():
            raise InputError("There is no table to paste. Copy the cells, with their column names, first.")
        return source.pasted.encode(errors="replace")
    path = Path(source.path)
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Choose a table inside it.")
        check_size(source.name, size=path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        if cause := why_unreachable(error, path.absolute()):
            raise InputError(f"{path} cannot be read: {cause}.") from None
        if isinstance(error, FileNotFoundError):
            raise InputError(f"There is no file {path}. It may have been moved or renamed.") from None
        raise InputError(
            f"{path} cannot be read: {error.strerror}. If another program has it open, close it."
        ) from None


def _read_text(data: bytes, source: Source, options: ReadOptions) -> Table:
    if not data or data.isspace():
        raise InputError(f"{source.name} is empty.")
    given = options.encoding if source.path else "utf-8"
    text, encoding = decode(data, source.name, given)
    note = "" if given else code_page_note(text, source.name, encoding)
    if not (table := log_table(text, source.name, options)):
        utf8 = data if encoding == "utf-8" else text.encode(errors="replace")
        del text  # a large file's memory is then used again for its numbers
        utf8, settled = with_plain_names(with_usual_line_ends(utf8), options)
        table = table_of(split_text(utf8, source.name, settled), options)
    notes = (*table.notes, note) if note else table.notes
    return replace(table, detected=replace(table.detected, encoding=encoding), notes=notes)
