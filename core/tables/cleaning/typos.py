"""Values so far from all others that they are probably mistyped, such as 433 among values of 2 to 6."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.tables.choices import Choices
from core.tables.dataset import Dataset
from core.tables.derived import with_derived
from core.tables.mixtures import find_mixtures, with_absent_parts
from core.tables.outcomes import failed_rows
from core.tables.table import Column, Table
from core.wording import joined, quoted

FEWEST_VALUES = 8
MOST_SHARE, MOST_TYPOS = 0.05, 20
VALUES_FOR_TWO = 16
"""From so many values on, two can be typos, or each would hide the other."""
LOST_DIGIT = 3
"""A value that lost a digit is at least this many times smaller than all others. Half the lowest level is a trial."""
GROSS = 2.0
"""A typo lies this many ranges of the other values beyond them."""
TAIL, SURPRISE = 10, 8.0
"""Its step up, in logarithms, is this many times what the steps between so many values below it lead one to expect.
Even a power law's tail gives that in only 3 columns of 1,000."""
WIDER, UPPER_STEPS = 1.5, 0.75
"""It is also this many times the widest in that upper share of the steps, as the next of 1, 10 and 100 is not."""
DECADE = 10
NARROW, SLIP = 3, 2
"""Values within this factor of each other have no tail. One that is SLIP times the highest has gained a digit."""
MOST_NAMED = 5


class Typo(NamedTuple):
    row: int
    text: str
    header: str = ""
    """Empty where nobody can tell which cell of the row is wrong."""


def find_typos(values: Floats, *, are_results: bool = False, true: Sequence[float] = ()) -> Bools:
    """For each value. NaN stands for a missing one. A setting of 0 (a control) and `true` values are no typos."""
    found = _too_high(values) | _too_high(-values)
    found |= _slips(np.where(found | (values == 0), np.nan, values))
    known = np.sort(values[~np.isnan(values) & ~found])
    # A lost digit moves a value only a little way, but in a narrow column it stands out among the reciprocals.
    if len(known) >= FEWEST_VALUES and known[0] > 0 and known[-1] < DECADE * known[_most(len(known))]:
        low = _too_high(1 / np.where(found, np.nan, values))
        found |= low & (LOST_DIGIT * values <= np.nanmin(values[~found & ~low]))
    return found & ~np.isin(values, [*true] if are_results else [*true, 0])


def typo_warnings(table: Table, choices: Choices, targets: tuple[str, ...] | None = None) -> tuple[str, ...]:
    return tuple(typo.text for typo in typos_in(table, choices, targets))


def typos_in(table: Table, choices: Choices, targets: tuple[str, ...] | None = None) -> Iterator[Typo]:
    """For the inputs and these targets, by default all. Rows left out do not count."""
    full, left_out = with_derived(table, choices), choices.excluded(table.row_count) | failed_rows(table, choices)
    named = np.zeros(table.row_count, bool)
    for header in (*choices.inputs, *(choices.targets if targets is None else targets)):
        column = full.column(header)
        values, is_result = np.where(left_out, np.nan, column.numbers), header not in choices.inputs
        true = choices.true_values.get(header, ())
        if choices.kinds[header] == "number" and (typos := find_typos(values, are_results=is_result, true=true)).any():
            named |= typos
            others = f"{np.nanmin(values[~typos]):.4g} to {np.nanmax(values[~typos]):.4g}"
            for row in np.flatnonzero(typos)[:MOST_NAMED].tolist():
                found = f"'{column.name}' is {values[row]:.6g} there, and otherwise {others}"
                meanwhile = " Until then, the models take that cell as empty." * (not is_result)
                advice = f"Correct it, confirm it or exclude the row.{meanwhile}"
                yield Typo(row, f"Row {row + 1} looks mistyped: {found}. {advice}", header)
    numbers = [full.column(header) for header in choices.inputs if choices.kinds[header] == "number"]
    yield from _off_their_total(numbers, np.flatnonzero(~left_out & ~named))


def confirm_value(table: Table, choices: Choices, row: int, header: str) -> Choices:
    """The user's word that this cell is no typo."""
    values = {*choices.true_values.get(header, ()), float(with_derived(table, choices).column(header).numbers[row])}
    return replace(choices, true_values=choices.true_values | {header: tuple(sorted(values))})


def doubt_again(choices: Choices) -> Choices:
    return replace(choices, true_values={})


def confirmed_values(choices: Choices) -> str:
    """A sentence for the ledger, or nothing."""
    cells = (f"{value:.6g} in '{header}'" for header, values in choices.true_values.items() for value in values)
    return f"Far from the other values, but confirmed as true: {joined(cells)}." if choices.true_values else ""


def _off_their_total(inputs: list[Column], rows: Ints) -> Iterator[Typo]:
    """Nobody can tell which part is wrong, so the models take them all as they stand."""
    if len(inputs) < 2 or not len(rows):
        return
    x = with_absent_parts(np.column_stack([column.numbers[rows] for column in inputs]))
    for mixture in find_mixtures(x):
        parts, gaps = quoted([inputs[place].name for place in mixture.places], MOST_NAMED), mixture.gaps(x)
        for place in np.flatnonzero(np.abs(gaps) > mixture.rounding)[:MOST_NAMED].tolist():
            found = f"{parts} add up to {mixture.total + gaps[place]:.4g} there, and otherwise to {mixture.total:.6g}"
            row = int(rows[place])
            yield Typo(row, f"Row {row + 1} looks mistyped: {found}. Correct it, or exclude the row.")


def without_mistyped_inputs(dataset: Dataset) -> Dataset:
    """Those cells count as empty, so that they bend neither the model nor the data's edge. Their rows stay."""
    x = dataset.x
    for place, variable in enumerate(dataset.inputs):
        values = np.where(dataset.excluded, np.nan, x[:, place])
        if not variable.categories and (typos := find_typos(values, true=variable.true_values)).any():
            x = x.copy()
            x[typos, place] = np.nan
    return replace(dataset, x=x)


def _most(count: int) -> int:
    return int(np.clip(round(MOST_SHARE * count), 1 + (count >= VALUES_FOR_TWO), MOST_TYPOS))


def _slips(values: Floats) -> Bools:
    """Values far outside a narrow column: a digit gained or lost, or a stray minus. Twins must be a slipped point."""
    known = np.sort(values[~np.isnan(values)])
    if len(known) < FEWEST_VALUES or (middle := known[len(known) // 2]) <= 0:
        return np.zeros(len(values), bool)
    usual = known[(known > middle / NARROW) & (known < middle * NARROW)]
    low, high = usual[0], usual[-1]
    suspects = (values < low) | (values > high)
    if low == high or high > NARROW * low or suspects.sum() > _most(len(known)):
        return np.zeros(len(values), bool)

    def fits(mended: Floats) -> Bools:
        return (mended >= low) & (mended <= high)

    shifted = fits(values / DECADE) | fits(values * DECADE)
    gained = (values >= SLIP * high) & (values - high > GROSS * (high - low))
    lost = shifted & (values * LOST_DIGIT <= low) & (values < low * (low / high) ** GROSS)
    typed_once = np.isin(values, [value for value in values[suspects] if (values == value).sum() == 1])
    return (gained | lost | fits(-values)) & (typed_once | shifted)


def _too_high(values: Floats) -> Bools:
    falling = np.sort(values[~np.isnan(values)])[::-1]
    if len(falling) >= FEWEST_VALUES:
        most = _most(len(falling))
        # Not from the very lowest value, which may be a typo too.
        floor = falling[-1 - most]
        for count in range(most, 0, -1):
            suspects, rest = falling[:count], falling[count:]
            # A value that was typed twice is meant, and so is the only other value of a column.
            meant = len(np.unique(suspects)) < count or rest[0] == floor
            if (
                not meant
                and suspects[-1] - rest[0] > GROSS * (rest[0] - floor)
                and _is_a_leap(suspects[-1], rest, floor)
            ):
                return values >= suspects[-1]
    return np.zeros(len(values), bool)


def _is_a_leap(value: float, falling: Floats, floor: float) -> bool:
    """Unlike the next value of a long tail, or the next of levels such as 1, 10 and 100."""
    sizes = np.append(value, falling) - min(floor, 0)
    leap, *steps = -np.diff(np.log(sizes[sizes > 0]))
    tail = np.array(steps[: min(TAIL, len(falling) // 2)] or [0.0])
    widest = max(steps[: int(UPPER_STEPS * len(falling))], default=0)
    # Where the highest of the others is a repeated level, there is no tail.
    expected = np.mean(tail * np.arange(2, len(tail) + 2)) if falling[0] > falling[2] else 0
    return bool(leap > SURPRISE * expected and leap > WIDER * widest)
