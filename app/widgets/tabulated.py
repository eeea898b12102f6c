"""Tables of results in the window."""

from functools import partial

from app.widgets.table import Column
from core.tabulation import Tabulation


def columns_of(result: Tabulation) -> list[Column]:
    return [
        Column(header, [line[index] for line in result.rows], text=partial(result.text, column=index))
        for index, header in enumerate(result.headers)
    ]
