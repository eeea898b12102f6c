"""Which rows must stay together when models are tested, so that no model is tested on what it has in effect seen."""

from collections.abc import Mapping

import numpy as np

from core.arrays import Floats, Ints
from core.levels import has_levels
from core.numbers import counted
from core.tables.choices import Choices
from core.tables.derived import with_derived
from core.tables.names import names_clock
from core.tables.patterns import first_rows, is_sorted, persistence, present, renumbered, row_labels, sample_rows
from core.tables.roles.plan import run_sheet_plan
from core.tables.roles.unusable import is_clock, is_serial_date
from core.tables.table import Table
from core.wording import quoted

BLOCKS = 10
FEWEST_ROWS_OF_A_LOG = 30
FEWEST_GROUPS = 6
MOST_ROWS_COMPARED = 1000
NEAR = 0.02
"""As a share of each input's range."""


def group_rows(table: Table, choices: Choices, rows: Ints, x: Floats, y: Floats) -> tuple[Ints, str]:
    """The group of each of these rows of the table, whose inputs are `x` and target `y`, and the reason in words."""
    full = with_derived(table, choices)
    named = {header: full.column(header).values(choices.kinds[header])[rows] for header in choices.having("group")}
    clock = _clock(table, choices)
    blocks = False if choices.blocks is None and run_sheet_plan(table).factors else choices.blocks
    return find_groups(x, y, named, None if clock is None else clock[rows], blocks)


def _clock(table: Table, choices: Choices) -> Floats | None:
    """When each row was recorded. A day and a time of day may have a column each."""
    dates = [column.numbers for column in table.columns if choices.kinds[column.header] == "date"]
    days = [values for values in dates if present(values).max(initial=0) > 86_400]
    times = [values for values in dates if present(values).max(initial=0) <= 86_400]
    if days:
        return days[0] + (times[0] if times else 0)
    logged = times or any(
        is_serial_date(column) or (names_clock(column.name) and is_clock(column)) for column in table.columns
    )
    return np.arange(table.row_count, dtype=float) if logged else None


def find_groups(
    x: Floats, y: Floats, named: Mapping[str, Floats], clock: Floats | None, blocks: bool | None
) -> tuple[Ints, str]:
    """Each row's group, and the reason in words. `named` are the user's group columns, and `clock` any time column."""
    settings = row_labels(x)
    reasons = [f"Rows with the same {quoted(named)} stay together."] if named else []
    if (near := _near_copies(x[first_rows(settings)])) is not None:
        settings = near[settings]
        distinct = counted(int(settings.max()) + 1, "setting")
        reasons.append(f"Rows with nearly the same inputs stay together: the {len(y):,} rows hold {distinct}.")
    groups = joined_groups(settings, list(named.values())) if named else settings
    if blocks is not False:
        firsts = first_rows(settings)
        order = firsts if clock is None else firsts[np.argsort(clock[firsts], kind="stable")]
        block, reason = _blocks(x, y, order, dated=clock is not None, forced=bool(blocks))
        if reason:
            # A setting or lot that comes back later joins its first block, or it would chain all blocks into one.
            groups = block[first_rows(groups[order])][groups]
            reasons.append(reason)
    if not reasons and settings.max() + 1 < len(y):
        distinct = counted(int(settings.max()) + 1, "distinct setting")
        reasons.append(f"Rows with identical inputs stay together: the {len(y):,} rows hold {distinct}.")
    return renumbered(groups), " ".join(reasons)


def _near_copies(x: Floats) -> Ints | None:
    """Each row's setting, if the rows are replicates whose inputs were measured: tight clumps that stand far apart."""
    if not 12 <= len(x) <= MOST_ROWS_COMPARED or x.shape[1] < 2:
        return None
    stepped = np.array([has_levels(values) for values in x.T])
    if stepped.all():
        return None
    span = np.fmax.reduce(x) - np.fmin.reduce(x)
    z = np.nan_to_num((x - np.fmin.reduce(x)) / np.where(span > 0, span, 1))[:, ~stepped]
    squares, levels = (z**2).sum(axis=1), row_labels(x[:, stepped])
    distances = np.where(levels[:, None] == levels, squares[:, None] + squares - 2 * z @ z.T, np.inf)
    near = distances < NEAR**2 * z.shape[1]
    pairs, wider = (np.count_nonzero(mask) - len(x) for mask in (near, distances < (3 * NEAR) ** 2 * z.shape[1]))
    if np.mean(near.sum(axis=1) > 1) < 0.75 or pairs < 0.8 * wider:
        return None
    first = near.argmax(axis=1)
    clumps = renumbered(first[first[first]])
    return clumps if clumps.max() + 1 >= FEWEST_GROUPS else None


def _blocks(x: Floats, y: Floats, order: Ints, dated: bool, forced: bool) -> tuple[Ints, str]:
    """The block of each row in `order`, and a reason if the table is a log."""
    y, count = y[order], len(order)
    if count < FEWEST_ROWS_OF_A_LOG and not forced:
        return order, ""
    rows = order[sample_rows(count)]
    measured = [index for index in range(x.shape[1]) if not has_levels(x[rows, index])]
    # A design in standard order also has slow columns and runs of one rounded response.
    if not forced and not measured:
        return order, ""
    stretch = order[max(0, count // 2 - 2500) :][:5000]
    drifts = [persistence(x[stretch, index]) for index in measured if not is_sorted(x[stretch, index])]
    drift = float(np.median(drifts)) if len(drifts) > (0 if dated else 1) else 0.0
    in_order_of_y = is_sorted(y) and not dated and drift < 0.9
    runs = np.append(0, np.cumsum(y[1:] != y[:-1]))
    shares = np.unique(y, return_counts=True)[1] / count
    by_chance = float(shares @ shares)
    repeated = 1 - runs[-1] / max(1, count - 1)
    one_sweep = any(is_sorted(x[order, index]) for index in measured) and not dated and drift < 0.5
    held = repeated > 0.45 + by_chance / 2 and not in_order_of_y and not one_sweep
    follows = persistence(y[max(0, count // 2 - 2500) :][:5000])
    drifting = not in_order_of_y and (
        min(drift, follows) > 0.7 or (follows > max(0.25, 3 / count**0.5) and (drift > 0.9 or (dated and drift > 0.25)))
    )
    if held and (runs[-1] < 2 * BLOCKS or not (drifting or forced)):
        return runs, (
            f"Neighbouring rows share one measurement of the target, so the {count:,} rows hold only "
            f"{counted(int(runs[-1]) + 1, 'independent result')}. Each stays together when models are tested."
        )
    if drifting or forced:
        starts = first_rows(runs)[runs] if held else np.arange(count)
        return starts * BLOCKS // count, (
            f"The rows are a log in time order, where neighbours are alike, so models are tested on {BLOCKS} whole "
            "blocks of time."
        )
    if len(measured) > 1 and _shares_results(x[rows][:, measured], y[sample_rows(count)], by_chance):
        results = renumbered(y)
        return results, (
            f"Rows that are alike share one measurement of the target, so the {count:,} rows hold only "
            f"{counted(int(results.max()) + 1, 'independent result')}. Each stays together when models are tested."
        )
    return order, ""


def _shares_results(x: Floats, y: Floats, by_chance: float) -> bool:
    """A shuffled log: a few scattered values of the target, each the same for a tight cloud of rows."""
    values = np.unique(y)
    gaps = np.diff(values)
    if not 5 <= len(values) <= len(y) / 5 or by_chance > 0.3 or np.median(gaps) < 1.5 * gaps.min():
        return False
    z = np.nan_to_num((x - np.nanmean(x, axis=0)) / np.nanstd(x, axis=0))
    asked = sample_rows(len(y), 200)
    distances = (z**2).sum(axis=1) - 2 * z[asked] @ z.T
    distances[np.arange(len(asked)), asked] = np.inf
    return bool(np.mean(y[distances.argmin(axis=1)] == y[asked]) > 0.97)


def joined_groups(groups: Ints, columns: list[Floats]) -> Ints:
    """Rows are together if they share a group or a value of any column, directly or through other rows."""
    keys = [groups, *(np.unique(values, return_inverse=True, equal_nan=False)[1] for values in columns)]
    labels = np.arange(len(groups))
    while True:
        before = labels
        for key in keys:
            lowest = np.full(key.max() + 1, len(groups))
            np.minimum.at(lowest, key, labels)
            labels = lowest[key]
            labels = labels[labels]
        if (labels == before).all():
            return renumbered(labels)
