"""Telling inputs from results by the evidence of each column and by its place, and asking wherever those are silent."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from core.arrays import Floats
from core.tables import names
from core.tables.choices import Role
from core.tables.roles.dependence import acts_on, chance, explained, is_function
from core.tables.roles.evidence import Sign, find_factors, weigh, without_exact_responses
from core.tables.roles.marks import Sample, find_copied, find_planned, find_sums
from core.tables.roles.plan import Plan
from core.tables.roles.unusable import counts_rows

CERTAIN, OUT_OF_PLACE, SURE, OWN = 30.0, 3.0, 3.9, 2.5
"""Log odds: of the user's word, and against a column on the wrong side of the table. No question is asked at SURE (50
to 1), if OWN of that is the column's own evidence and not its place."""
TURNED = 1.5
"""The votes, each weighted by its place from -1 to 1, above which the inputs are taken to come last."""
RARER = 1.2
"""The log odds against each further column's being a result. Most tables have few."""
LEAK = ", so it would give the answer away."
NAMED_RESPONSE = "It is marked as a response, which is not known before a run."
COUNTER = "It seems only to number the rows."


@dataclass(frozen=True)
class Guess:
    role: Role
    reason: str = ""
    doubtful: bool = False


def tell_sides(
    columns: Sequence[Sample], sheet: Plan, targets: Collection[str], chosen: Collection[str] = ()
) -> dict[str, Guess]:
    """Each column is an input, or is ignored as a result. The user gave `targets`, and the inputs in `chosen`."""
    if not columns:
        return {}
    given = [c for c in columns if c.header in (*sheet.factors, *chosen) and c.header not in targets]
    letters = {c.column.name.casefold() for c in columns}
    named = [c for c in columns if names.names_response(c.column.name, {"x", "y"} <= letters) and not c.category]
    named = [c for c in columns if (c in named or c.header in sheet.responses) and c not in given]
    given += [c for c in columns if named and names.names_input(c.column.name) and c.header not in targets]
    results = [c for c in columns if c in named or c.header in targets]
    counters = [c for c in columns[:-1] if not c.column.unit and counts_rows(c.column.numbers) and columns[2:]]
    counters = [c for c in counters if c not in (*given, *results)]
    sums = find_sums(columns)
    planned = without_exact_responses([c for c in find_planned(columns, bool(sums)) if c not in counters])
    lots = find_copied(columns)
    # In a log, what repeats is the laboratory's results.
    of_inputs = [] if {*lots} & {*results} or sum(c.drifts for c in {*columns} - {*lots}) > 2 * len(lots) else lots
    marked = [*(planned if planned[1:] else of_inputs), *given]
    order = _inputs_first([column for column in columns if column not in counters], marked, results)
    mixtures = [[c for c in order if c in parts] for parts in sums if not {*parts} & {*results, *counters, order[-1]}]
    factors = [column for column in given if column.header in sheet.factors]
    factors = factors or find_factors(order, [column for column in planned if column not in results], mixtures)
    leaks = {}
    for y, column in product(results if columns[2:] else (), (c for c in order if c not in results and c not in given)):
        # A setting with a strong effect sorts the result into classes too, but stands before it.
        suspect = column not in factors and (not column.stepped or order.index(column) > order.index(y))
        if any({column, y} <= {*parts} for parts in sums) or (suspect and is_function(column, y)):
            leaks[column] = f"It is a function of '{y.header}', or adds up to a constant with it{LEAK}"
    signs = weigh([c for c in order if c not in leaks], [c for c in factors if c not in leaks], results, lots)
    own = {c: sum(sign.weight for sign in signs.get(c, ())) for c in order}
    own |= dict.fromkeys([*results, *leaks], -CERTAIN) | dict.fromkeys(given, CERTAIN)
    odds = dict(zip(order, _with_place(np.array([own[column] for column in order])), strict=True))
    inputs, guesses = [column for column in order if odds[column] > 0], {}
    for column in order:
        side = 1 if column in inputs else -1
        why = max(signs.get(column, ()), key=lambda sign: side * sign.weight, default=None)
        placed = f"Only its place suggests that it was {'set' if side > 0 else 'measured'}."
        reason = why.reason if why and side * why.weight > 0 else "" if column in given else placed
        sure = side * odds[column] >= SURE and side * own[column] >= OWN
        # It was judged by the inputs before it, and may yet follow those behind.
        if sure and side > 0 and column not in given and why not in (Sign.PLANNED, Sign.COPIED):
            sure = explained(column, inputs) <= chance(column)
        role: Role = "input" if side > 0 else "ignored"
        guesses[column] = Guess(role, leaks.get(column, reason), not sure and len(columns) > 2)
    if any(guess.doubtful for guess in guesses.values()):
        # Where the picture is not whole, it takes more than a plausible spread of values.
        firm = {Sign.PLANNED, Sign.COPIED, Sign.SETTING, Sign.UNPLANNED, Sign.STATISTIC, Sign.RESULT}
        weak = [c for c in order if abs(own[c]) < CERTAIN and not firm & {*signs[c]} and not c.category]
        guesses |= {column: replace(guesses[column], doubtful=True) for column in weak}
    for column in counters:
        acts = column.sound == "setting" or acts_on(results[0] if results else order[-1], column, inputs)
        guesses[column] = Guess("input" if acts else "ignored", COUNTER, doubtful=True)
    guesses |= dict.fromkeys(named, Guess("ignored", NAMED_RESPONSE))
    return {column.header: guesses[column] for column in columns}


def _inputs_first(columns: list[Sample], planned: Collection[Sample], results: Collection[Sample]) -> list[Sample]:
    """As they usually are. The table is turned round if the evidence says clearly that they come last."""
    sounds = [{"setting": 1, "": 0, "result": -1}[c.sound] for c in columns]
    votes = np.array([-4 if c in results else 3 * (c in planned and not c.category) for c in columns]) + sounds
    return columns[::-1] if votes @ np.linspace(-1, 1, len(columns)) > TURNED else columns


def _with_place(own: Floats) -> Floats:
    """The log odds of being an input, over every cut of the table into inputs and results. Few results are likelier."""
    before = np.arange(len(own)) < np.arange(1, max(2, len(own)))[:, None]
    prior = np.where(before, OUT_OF_PLACE, -OUT_OF_PLACE)
    as_input, as_result = (own + prior) / 2, -(own + prior) / 2
    either = np.logaddexp(as_input, as_result)
    cuts = either.sum(axis=1, keepdims=True) - RARER * (~before).sum(axis=1, keepdims=True) - either
    return np.logaddexp.reduce(cuts + as_input) - np.logaddexp.reduce(cuts + as_result)
