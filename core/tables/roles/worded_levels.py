"""Factors whose cells read as something else: a dose of none, 5 or 10, and a ratio of 70:30 or 50:50."""

import re
from collections.abc import Collection, Mapping
from itertools import compress

import numpy as np

from core.levels import MOST_LEVELS, is_balanced
from core.tables import names
from core.tables.cells import ABSENT, fold, is_word
from core.tables.mixtures import with_absent_parts
from core.tables.patterns import sample_rows
from core.tables.roles.evidence import Sign
from core.tables.roles.plan import run_sheet_plan
from core.tables.roles.sides import Guess
from core.tables.roles.unusable import DAMAGED_SHARE, PERHAPS_ENDING
from core.tables.roles.vocabulary import sounds_like
from core.tables.table import Column, Kind, Table

_RATIO = re.compile(r"\d+(?::\d+)+")
RATIOS = "It holds ratios, or else times of day."


def find_worded_factors(table: Table, given: Collection[str]) -> list[str]:
    """The headers of the numbers and dates that are rather categories, if they turn out to be inputs as `given` are."""
    sheet = run_sheet_plan(table)
    found = [
        column.header
        for column in filter(has_worded_levels, table.columns)
        if column.header in (*given, *sheet.factors)
        or not (column.header in sheet.responses or (column.kind == "number" and _seems_a_result(column, table)))
    ]
    parts = _recipe_parts(table) if found else ()
    return [header for header in found if header not in parts]


def has_worded_levels(column: Column) -> bool:
    if column.kind == "number":
        return bool(column.marker_levels)
    return _may_hold_ratios(column) and len(column.categories[0]) <= min(MOST_LEVELS, column.filled / 2)


def with_word_questions(table: Table, kinds: Mapping[str, Kind], guesses: Mapping[str, Guess]) -> dict[str, Guess]:
    """Only the guesses that change: wherever a level may have been lost or invented, there is a question."""
    changed, lost = {}, {}
    for column in (column for column in table.columns if column.spellings and column.header in guesses):
        header, guess = column.header, guesses[column.header]
        planned = guess.reason in (Sign.PLANNED.reason, "") and not guess.doubtful
        if _may_hold_ratios(column) and guess.role in ("input", "ignored"):
            # 70:30 is no time of day.
            if not (planned and np.isnan(column.numbers[~column.empty]).any()):
                changed[header] = Guess(guess.role, f"{RATIOS} {guess.reason}".strip(), doubtful=True)
        elif guess.reason == PERHAPS_ENDING or (
            guess.role == "input" and column.kind == "category" and any(map(names.names_ending, column.categories[0]))
        ):
            changed[header] = Guess(guess.role, PERHAPS_ENDING, doubtful=True)
        elif column.kind != "number" or guess.role != "input":
            continue
        elif kinds[header] == "category" and column.marker_levels:
            reason = f"'{column.marker_levels[0]}' recurs as its numbers do, so each of them is a level."
            changed[header] = Guess("input", reason, doubtful=not planned)
        elif kinds[header] == "number" and (word := _lost_word(column)):
            lost[header] = word
    for header in lost.keys() - (_recipe_parts(table) if lost else set()):
        reason = f"'{lost[header]}' counts as missing in it. If that stands for 0 or another number, type the number."
        changed[header] = Guess("input", reason, doubtful=True)
    return changed


def _may_hold_ratios(column: Column) -> bool:
    if column.kind != "date" or names.names_moment(column.name) or names.names_duration(column.name):
        return False
    # A clock writes 08:30, and a ratio does not.
    return all(_RATIO.fullmatch(text) and not re.match(r"0\d", text) for text in column.spellings if ":" in text) and (
        2 * sum(":" in text for text in column.spellings) > len(column.spellings)
    )


def _seems_a_result(column: Column, table: Table) -> bool:
    """A rating repeats too, and has a dash or a word where a run gave none."""
    sound = sounds_like(column.name, column.unit)
    last = column is table.columns[-1] and not (sound == "setting" and is_balanced(column.categories[1]))
    return last or sound == "result" or names.names_response(column.name, False)


def _recipe_parts(table: Table) -> set[str]:
    """The columns whose gaps are the absent parts of a recipe, and so count as 0."""
    numeric = [column for column in table.columns if column.kind == "number"]
    if not numeric:
        return set()
    x = np.column_stack([column.numbers[sample_rows(table.row_count)] for column in numeric])
    filled = (np.isnan(x) & ~np.isnan(with_absent_parts(x))).any(axis=0)
    return {column.header for column in compress(numeric, np.ravel(filled).tolist())}


def _lost_word(column: Column) -> str:
    """One that says 'nothing' or recurs as a level does, or any if words fill much of the column."""
    many = len(column.rejected) > DAMAGED_SHARE * column.filled
    texts = (column.spellings[code] for code in np.unique(column.codes[(column.codes >= 0) & np.isnan(column.numbers)]))
    return next((t for t in texts if fold(t) in ABSENT or t in column.marker_levels or (many and is_word(t))), "")
