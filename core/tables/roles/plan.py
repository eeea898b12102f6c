"""Recognising a run sheet of Grainfit's own."""

from typing import NamedTuple

from core.tables.cells import fold
from core.tables.table import Table

RUN, STANDARD_ORDER = "Run", "Std order"


class Plan(NamedTuple):
    factors: tuple[str, ...] = ()
    responses: tuple[str, ...] = ()


def run_sheet_plan(table: Table) -> Plan:
    """In a run sheet of Grainfit's own, the factors stand between the two columns that number the runs."""
    names = [fold(header) for header in table.headers]
    if names[0] != fold(RUN) or fold(STANDARD_ORDER) not in names[2:-1]:
        return Plan()
    divider = names.index(fold(STANDARD_ORDER))
    return Plan(table.headers[1:divider], table.headers[divider + 1 :])
