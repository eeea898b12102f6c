"""Which columns to predict, until the user says."""

from collections.abc import Collection, Mapping

from core.arrays import Floats
from core.levels import has_levels
from core.tables import names
from core.tables.patterns import is_varied
from core.tables.roles.guess import Guess
from core.tables.roles.leaks import find_copies
from core.tables.roles.plan import Plan
from core.tables.roles.vocabulary import sounds_like
from core.tables.table import Table

MOST_GUESSED_TARGETS = 6


def guess_targets(
    table: Table, free: Mapping[str, Floats], named: Collection[str], plan: Plan, settled: Collection[str]
) -> dict[str, Guess]:
    """`free` are the columns of numbers that the user gave no role, and `named` those called y or the like."""
    measured = {h: values for h, values in free.items() if not names.names_scatter(table.column(h).name)} or free
    if found := [header for header in measured if header in named]:
        return dict.fromkeys(found, Guess("target", "Its name marks it as a response."))
    if responses := {header: values for header, values in measured.items() if header in plan.responses}:
        return _among_responses(responses, plan)
    waiting = [column.header for column in table.columns if not column.filled and column.header not in settled]
    if plan.factors and waiting:
        return dict.fromkeys(waiting, Guess("target", "It waits for the results of the planned runs."))
    varied = _varied(measured)
    sounds = {header: sounds_like(table.column(header).name, table.column(header).unit) for header in varied}
    results = [header for header in varied if sounds[header] == "result"]
    if results and (sounds[varied[-1]] or (results[-1] in varied[-3:] and has_levels(measured[varied[-1]]))):
        return {results[-1]: Guess("target", "It is the last column that is named like a result.", len(free) > 2)}
    return dict.fromkeys(varied[-1:], Guess("target", "It comes last, as results usually do.", len(free) > 2))


def _among_responses(responses: Mapping[str, Floats], plan: Plan) -> dict[str, Guess]:
    distinct = list[str]()
    for header in _varied(responses):
        if not any(find_copies({h: responses[h] for h in (first, header)}, first, [header]) for first in distinct):
            distinct.append(header)
        if len(distinct) > MOST_GUESSED_TARGETS:
            return {distinct[0]: Guess("target", "It is the first of many responses.", doubtful=True)}
    reason = "It follows the other columns." if plan.inferred else "It is a response to the planned factors."
    return dict.fromkeys(distinct, Guess("target", reason, plan.inferred and len(responses) > 1))


def _varied(columns: Mapping[str, Floats]) -> list[str]:
    return [header for header, values in columns.items() if is_varied(values)] or list(columns)
