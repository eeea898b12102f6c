"""Telling results from inputs in records that show no plan, such as a plant's.

Nothing proves a role here. A result among the inputs flatters the score, while a missing input only lowers it. So a
column with any mark of a result is left out, and every column without the mark of an input is asked about.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from core.arrays import Floats
from core.tables import names
from core.tables.patterns import ROWS_TO_JUDGE_BY, drift, explained, follows_several, holds_recipe, is_free
from core.tables.roles.guess import Guess, sampled_columns
from core.tables.roles.lots import find_repetition
from core.tables.roles.vocabulary import sounds_like
from core.tables.table import Column, Kind, Table

FEWEST_ROWS_TO_FOLLOW = 40
MOST_COLUMNS_FOLLOWED = 30
MOST_FOLLOWERS = 6
MOST_CAUSES = 4


OF_A_LOT = Guess("input", "It repeats with the lot or recipe.")
UNKNOWN = Guess("input", "The table does not show whether it is set or measured.", doubtful=True)
NAMED = Guess("ignored", "Its name suggests a result.", doubtful=True)
REMEASURED = Guess("ignored", "It scatters between rows made of the same materials, as a result does.", doubtful=True)
FOLLOWS = Guess("ignored", "It follows several inputs, as a result does.", doubtful=True)
AMONG_RESULTS = Guess("ignored", "It stands among results.", doubtful=True)
AFTER_TARGET = Guess("ignored", "It comes after the target, so it may be another result.", doubtful=True)


def guess_in_records(
    table: Table, kinds: dict[str, Kind], columns: Mapping[str, Floats], targets: Sequence[str]
) -> dict[str, Guess]:
    """For the columns of numbers. `columns` are in the table's order, and include the targets."""
    numeric = {header: values for header, values in columns.items() if kinds[header] == "number"}
    targets = [header for header in numeric if header in targets]
    if not targets or len(numeric) < len(targets) + 2:
        return {}
    guesses = _marks(table, kinds, list(columns), targets)
    inputs_first = _inputs_come_first(list(columns), guesses, targets[0])
    order = list(numeric) if inputs_first else list(numeric)[::-1]
    at = min(map(order.index, targets))
    before, after = order[:at], [header for header in order[at:] if header not in targets]
    for header in _misnamed(table, numeric, before, guesses, numeric[order[at]]):
        del guesses[header]
    # A target near the start may have inputs on both sides.
    if inputs_first:
        unmarked = {header: numeric[header] for header in after if header not in guesses}
        causes = _causes(unmarked, [numeric[header] for header in before], numeric[order[at]])
        guesses |= {header: AFTER_TARGET for header in unmarked if header not in causes}
    guesses |= dict.fromkeys(_followers({header: numeric[header] for header in before}, guesses), FOLLOWS)
    guesses |= dict.fromkeys(_enclosed(before[::-1], guesses) + _enclosed(after, guesses), AMONG_RESULTS)
    guesses = {header: guesses.get(header, UNKNOWN) for header in order if header not in targets}
    if len(numeric) == len(columns) and all(guess.role == "ignored" for guess in guesses.values()):
        return guesses | dict.fromkeys(before or after, UNKNOWN)
    return guesses


def _marks(table: Table, kinds: dict[str, Kind], headers: list[str], targets: list[str]) -> dict[str, Guess]:
    """What each column shows wherever it stands. That it belongs to a lot outweighs its name."""
    # Neighbouring rows, since a random sample of a long table would hold few of each lot.
    stretch = np.arange(min(table.row_count, ROWS_TO_JUDGE_BY))
    repetition = find_repetition(sampled_columns(table, kinds, headers, stretch), targets)
    numeric = [table.column(header) for header in headers if kinds[header] == "number"]
    marks = dict.fromkeys(repetition.remeasured, REMEASURED) | guess_by_name(numeric)
    return marks | dict.fromkeys(repetition.copied, OF_A_LOT)


def guess_by_name(columns: Sequence[Column]) -> dict[str, Guess]:
    """Only for the columns whose name or unit says something."""
    statistics = Counter(names.quantity_of(column.name) for column in columns if names.names_statistic(column.name))
    has_y = any(column.name.casefold().rstrip("0123456789") == "y" for column in columns)
    marks = {}
    for column in columns:
        sound = sounds_like(column.name, column.unit)
        # A setting has one value. Only what is measured has a scatter, or both a minimum and a maximum.
        measured = names.names_scatter(column.name) or statistics[names.quantity_of(column.name)] > 1
        if sound == "setting" or (has_y and column.name.casefold().rstrip("0123456789") == "x"):
            marks[column.header] = Guess("input")
        elif sound == "result" or measured:
            marks[column.header] = NAMED
    return marks


def _inputs_come_first(order: list[str], guesses: Mapping[str, Guess], target: str) -> bool:
    """As they usually do. Where no column bears the mark of one, only a target near the start speaks against it."""
    at = order.index(target)
    if marked := [
        order.index(header) for header, guess in guesses.items() if header != target and guess.role == "input"
    ]:
        return bool(np.median(marked) < at)
    return 2 * at >= len(order) or at >= max(3, len(order) / 3)


def _causes(after: Mapping[str, Floats], inputs: list[Floats], target: Floats) -> list[str]:
    """The columns that are independent of the inputs, and yet help to explain the target."""
    inputs = inputs[-MOST_COLUMNS_FOLLOWED:]
    likeliest = sorted(after, key=lambda header: -explained(target, [after[header]]))[:MOST_CAUSES]
    free = [header for header in likeliest if is_free(after[header], inputs)]
    unexplained = 1 - explained(target, inputs) if free else 0
    return [header for header in free if 1 - explained(target, [*inputs, after[header]]) < 0.9 * unexplained]


def _misnamed(
    table: Table, columns: Mapping[str, Floats], before: list[str], guesses: Mapping[str, Guess], target: Floats
) -> list[str]:
    """Named like a result, as a throughput or a hardness is, but it acts as an input and has one's place or unit."""
    inputs = [header for header in before if guesses.get(header, UNKNOWN).role == "input"]
    x = [columns[header] for header in inputs[-MOST_COLUMNS_FOLLOWED:]]

    def among_inputs(at: int) -> bool:
        return {*before[max(0, at - 1) : at + 3]} <= {before[at], *inputs}

    return [
        header
        for at, header in enumerate(before)
        if guesses.get(header) == NAMED
        and (sounds_like("", table.column(header).unit) or (among_inputs(at) and header != before[-1]))
        and explained(columns[header], x) < 0.5
        and 1 - explained(target, [*x, columns[header]]) < 0.8 * (1 - explained(target, x))
    ]


def _followers(before: Mapping[str, Floats], guesses: Mapping[str, Guess]) -> list[str]:
    """The columns next to the target that the inputs explain far better than the inputs explain each other."""
    order = [header for header in before if guesses.get(header, UNKNOWN).role == "input"][-MOST_COLUMNS_FOLLOWED:]
    x = [before[header] for header in order]
    if len(x) < 3 or len(x[0]) < FEWEST_ROWS_TO_FOLLOW or holds_recipe(x):
        return []
    # The columns of a log seem to follow each other just because they drift. Their steps do not.
    x = [np.diff(values) for values in x] if drift(x[:2]) else x
    first = len(x)
    while first > max(2, len(x) - MOST_FOLLOWERS) and order[first - 1] not in guesses:
        if explained(x[first - 1], x[: first - 1]) < 0.5:
            break
        first -= 1
    for start in range(first, len(x)):
        inputs = x[:start]
        scatter_of_inputs = 1 - explained(inputs[-1], inputs[:-1])
        if follows_several(x[start], inputs, 0.5) and 1 - explained(x[start], inputs) < 0.4 * scatter_of_inputs:
            return order[start:]
    return []


def _enclosed(outwards: Sequence[str], guesses: Mapping[str, Guess]) -> list[str]:
    """Going away from the target, the unmarked columns in short gaps between results."""
    enclosed, gap = list[str](), list[str]()
    for header in outwards:
        if header not in guesses:
            gap.append(header)
        elif guesses[header].role == "input" or len(gap) > max(1, outwards.index(header) // 3):
            break
        else:
            enclosed, gap = enclosed + gap, []
    return enclosed
