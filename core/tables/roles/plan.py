"""Recognising a run sheet of Grainfit's own."""

from typing import NamedTuple

from core.tables.cells import fold
from core.tables.table import Table

RUN, STANDARD_ORDER = "Run", "Std order"
BLOCK, WHOLE_PLOT, CONSTRAINTS = "Block", "Whole plot", "Constraints"


class Plan(NamedTuple):
    factors: tuple[str, ...] = ()
    responses: tuple[str, ...] = ()
    blocks: tuple[str, ...] = ()
    """The columns that number its blocks and its whole plots."""
    constraints: tuple[str, ...] = ()
    """The column that says what its runs had to keep, if it has one."""


def run_sheet_plan(table: Table) -> Plan:
    """In a run sheet of Grainfit's own, the factors stand between the two columns that number the runs."""
    names = [fold(header) for header in table.headers]
    if names[0] != fold(RUN) or fold(STANDARD_ORDER) not in names[2:-1]:
        return Plan()
    divider = names.index(fold(STANDARD_ORDER))
    blocks = tuple(header for header in table.headers if fold(header) in (fold(BLOCK), fold(WHOLE_PLOT)))
    constraints = tuple(header for header in table.headers if fold(header) == fold(CONSTRAINTS))
    factors, responses = (
        tuple(header for header in side if header not in blocks + constraints)
        for side in (table.headers[1:divider], table.headers[divider + 1 :])
    )
    return Plan(factors, responses, blocks, constraints)
