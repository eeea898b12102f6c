"""Guessing what each column is for."""

from collections.abc import Sequence

from core.tables.choices import Choices, Role
from core.tables.table import Table, find_column


def guess_choices(table: Table, targets: Sequence[str] = (), inputs: Sequence[str] = ()) -> Choices:
    counts = {column.header: len(column.categories[0]) for column in table.columns}
    responses = [header for header in table.headers[-2:] if counts[header] > table.row_count / 3] or [table.headers[-1]]
    chosen = [find_column(table, text).header for text in targets] or responses
    given = [find_column(table, text).header for text in inputs] or [h for h in table.headers if h not in responses]
    roles: dict[str, Role] = {
        header: "target" if header in chosen else "input" if header in given else "ignored" for header in table.headers
    }
    return Choices(roles, {column.header: column.kind for column in table.columns})
