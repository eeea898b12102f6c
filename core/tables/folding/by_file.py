"""A file a run: the table of runs names the files, or they are opened with it and are named after its runs."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from core.errors import InputError
from core.tables.cells import fold
from core.tables.curve_column import NO_POINTS, CurveColumn
from core.tables.folding.long import unread_points, variable
from core.tables.folding.wide import UNNAMED_X
from core.tables.table import Column, Source, Table, find_column
from core.tables.units import canonical
from core.wording import quoted

FEWEST_FILES = 5
"""Fewer that match no runs were more likely meant to be appended."""
FILE_NAME = re.compile(r"(?i).+\.(csv|tsv|txt|dat|data|xls[xmb]?|ods)")


def file_column(table: Table) -> Column | None:
    """Most of its cells name a file of their own."""
    named = ((c, sum(bool(FILE_NAME.fullmatch(text.strip())) for text in c.spellings)) for c in table.columns)
    return next((column for column, count in named if count > max(column.filled / 2, 1)), None)


def named_files(table: Table, column: Column) -> dict[int, Source]:
    """By row. They must lie in the table's folder or below it: a table from someone else reads nothing elsewhere."""
    if not table.sources[0].path:
        raise InputError(f"'{column.header}' names files. Save the table in their folder, and open it from there.")
    folder, files = Path(table.sources[0].path).parent, {}
    for row in range(table.row_count):
        if FILE_NAME.fullmatch(text := column.text(row).strip()):
            named = PureWindowsPath(text)
            if named.anchor and named.is_relative_to(folder):
                named = named.relative_to(folder)
            if named.anchor or ".." in named.parts:
                raise InputError(
                    f"'{text}' in row {row + 1} is outside the folder of {table.name}. "
                    "Put the runs' files in that folder or below it, and name them from there."
                )
            files[row] = Source(text, str(folder.joinpath(*named.parts)))
    return files


def has_its_files(table: Table, column: Column) -> bool:
    try:
        return any(map(is_there, list(named_files(table, column).values())[:5]))
    except InputError:
        return False


def is_there(source: Source) -> bool:
    return os.path.isfile(source.path)  # noqa: PTH113  (Path.is_file raises on a name that is too long)


def runs_and_their_files(parts: Sequence[Table]) -> tuple[Table, dict[int, Table]] | None:
    """If one of the tables shares no column with the others: it, and the others by the row that each is named after."""
    if len(parts) < 3 or not all(part.sources[0].path for part in parts):
        return None
    headers = [set(map(fold, part.headers)) for part in parts]
    odd = [index for index, own in enumerate(headers) if own.isdisjoint(headers[index - 1] | headers[index - 2])]
    if len(odd) != 1:
        return None
    runs, files = parts[odd[0]], [part for index, part in enumerate(parts) if index != odd[0]]
    paths = [Path(part.sources[0].path) for part in files]
    names = [path.stem for path in paths]
    names = names if len(set(names)) == len(names) else [path.parent.name for path in paths]
    for column in runs.columns:
        rows = {fold(column.text(row)): row for row in range(runs.row_count) if column.text(row)}
        for keys in ([path.name for path in paths], names, [_last_number(name) for name in names]):
            if len(rows) == column.filled and len({fold(key) for key in keys} & rows.keys()) == len(files):
                return runs, {rows[fold(key)]: part for key, part in zip(keys, files, strict=True)}
    if len(files) < FEWEST_FILES:
        return None
    raise InputError(
        f"No column of {runs.name} says which run {paths[0].name} and the other files belong to. "
        "Add a column with each run's file name."
    )


def _last_number(name: str) -> str:
    return "".join(re.findall(r"0*(\d+)", name)[-1:])


def fold_files(table: Table, files: dict[int, Table], along: str) -> Table:
    """`files` are by row. With UNNAMED_X, their first column is the x."""
    first = max(files.values(), key=lambda file: len(file.columns))
    x = first.columns[0] if along == UNNAMED_X and along not in first.headers else find_column(first, along)
    wanted = [column for column in first.columns if column is not x and column.kind == "number"]
    if x.kind != "number" or not wanted:
        raise InputError(f"{first.name} needs two columns of numbers, x and y, but has {quoted(first.headers)}.")
    read = {row: [_same_column(file, each, first) for each in (x, *wanted)] for row, file in files.items()}
    curves = []
    for place, y in enumerate(wanted, 1):
        points = {row: (columns[0].numbers, columns[place].numbers) for row, columns in read.items()}
        rows = [points.get(row, NO_POINTS) for row in range(table.row_count)]
        curves.append(CurveColumn.of(variable(y), variable(x), rows))
    notes = [f"{len(files):,} of the {table.row_count:,} runs have a file of curves along '{x.header}'."]
    notes += [f"{files[row].name}: {note}" for row, columns in read.items() for note in unread_points(columns)][:3]
    return replace(table, curves=tuple(curves), notes=(*table.notes, *notes))


def _same_column(file: Table, column: Column, first: Table) -> Column:
    found = file.column(column.header) if column.header in file.headers else find_column(file, column.name)
    if canonical(found.unit) != canonical(column.unit):
        raise InputError(f"{first.name} has '{column.header}', but {file.name} has '{found.header}'. Use one unit.")
    return found
