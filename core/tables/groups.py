"""Which rows must stay together when models are tested, so that no model is tested on what it has in effect seen."""

import numpy as np

from core.arrays import Floats, Ints
from core.levels import has_levels
from core.numbers import counted
from core.tables.centre_runs import centre_runs
from core.tables.choices import Choices
from core.tables.derived import with_derived
from core.tables.folding.finding import find_sweep
from core.tables.near_copies import FEWEST_SETTINGS, near_copies
from core.tables.patterns import first_rows, is_sorted, renumbered, row_labels, sample_rows
from core.tables.roles.plan import run_sheet_plan
from core.tables.run_order import FEWEST_ROWS_OF_A_LOG, clock_times, is_log, run_times, standardised, swept_inputs
from core.tables.set_inputs import MOST_LEFT, replicated_inputs
from core.tables.table import Table
from core.wording import quoted

BLOCKS = 10
FEWEST_GROUPS = FEWEST_SETTINGS
IN_BLOCKS = (
    f"The rows are a log in time order, where neighbours are alike, so models are tested on {BLOCKS} whole blocks of "
    "time. The scores are for a stretch of time that the model has not seen."
)
CENTRE_RUNS = (
    "Runs with identical inputs stay together, except the centre runs: they alone show the curvature, so each is "
    "predicted with the help of the others."
)
CARRIED_ON = 0.45
"""A result that stands for two rows or more repeats in about half of them, beyond those that do so by chance."""
FEWEST_CLOUDS, ROWS_A_CLOUD, MOST_CHANCE, UNEVEN_GAPS = 5, 5, 0.3, 1.5
"""Shared results are several, each of several rows, and two rows seldom agree by chance. Their median gap is
UNEVEN_GAPS times the least or more, unlike that of a rating or a rounded number."""
SAME_AS_NEAREST = 0.97
"""In clouds, this share of the rows have the very result of the row nearest to them."""


def group_rows(table: Table, choices: Choices, rows: Ints, x: Floats, y: Floats) -> tuple[Ints, str]:
    """The group of each of `rows`, whose inputs are `x` (rows, inputs) and target `y`, and the reason in words."""
    full = with_derived(table, choices)

    def values_of(headers: list[str]) -> list[Floats]:
        return [full.column(header).values(choices.kinds[header])[rows] for header in headers]

    named = list(choices.having("group"))
    settings, reason = _settings(x, y)
    reasons = [f"Rows with the same {quoted(named)} stay together."] if named else []
    reasons += [reason] if reason else []
    replicates, reason = _beside_readings(x, y, settings)
    reasons = [*reasons[: bool(named)], reason] if reason else reasons
    groups = joined_groups(replicates, values_of(named)) if named else replicates
    sweep = find_sweep(table)
    if sweep and (sweep.sure or sweep.along not in choices.targets) and not set(named) & set(choices.settled):
        by_run = joined_groups(groups, [sweep.runs[rows].astype(float)])
        if by_run.max() < groups.max():
            runs = counted(len(np.unique(sweep.runs[rows])), "curve")
            return by_run, f"The rows are points of {runs} along '{sweep.along}', so each curve stays together."
    if choices.blocks or (choices.blocks is None and not run_sheet_plan(table).factors):
        firsts = first_rows(settings)
        order = firsts[np.argsort(run_times(table, choices)[rows][firsts], kind="stable")]
        dated = clock_times(table, choices) is not None
        labels = [*x.T, *values_of([header for header, kind in choices.kinds.items() if kind == "category"])]
        log = choices.blocks or is_log(x[order], y[order], [values[order] for values in labels], dated)
        block, reason = _blocks(x[order], y[order], log, dated)
        if reason:
            # A setting or lot that comes back later joins its first block, or it would chain all blocks into one.
            groups = block[first_rows(groups[order])][groups]
            reasons.append(reason)
    if not reasons and settings.max() + 1 < len(y):
        distinct = counted(int(settings.max()) + 1, "distinct setting")
        reasons.append(f"Rows with identical inputs stay together: the {len(y):,} rows hold {distinct}.")
    return renumbered(groups), " ".join(reasons)


def _settings(x: Floats, y: Floats) -> tuple[Ints, str]:
    """Each row's setting, and a reason unless the settings are simply the distinct rows."""
    settings = row_labels(x)
    firsts = first_rows(settings)
    # A measurement that rows share tells them apart more surely than their distance does.
    if (near := near_copies(x[firsts])) is not None and _shared_results(x[firsts], y[firsts], in_time=False) is None:
        distinct = counted(int(near.max()) + 1, "setting")
        return near[settings], f"Rows with nearly the same inputs stay together: the {len(y):,} rows hold {distinct}."
    apart = row_labels(np.column_stack([settings, np.where(centre_runs(x)[0], y, 0)]))
    return apart, CENTRE_RUNS if apart.max() > settings.max() else ""


def _beside_readings(x: Floats, y: Floats, settings: Ints) -> tuple[Ints, str]:
    """The settings without the inputs that are only readings, and a reason. Without any, `settings` as they are."""
    if not (inputs := replicated_inputs(x, y)):
        return settings, ""
    joined = _settings(x[:, inputs], y)[0]
    if not FEWEST_GROUPS <= joined.max() + 1 <= MOST_LEFT * (settings.max() + 1):
        return settings, ""
    return joined, (
        f"Rows that repeat a setting in {len(inputs)} of the {x.shape[1]} inputs, with much the same result, stay "
        f"together: the {len(y):,} rows hold {counted(int(joined.max()) + 1, 'setting')}."
    )


def _blocks(x: Floats, y: Floats, log: bool, dated: bool) -> tuple[Ints, str]:
    """Each row's block, and the reason. That is empty where the rows, which are in order, stand alone."""
    count = len(y)
    results = _shared_results(x, y, dated or log)
    if log and (results is None or results.max() >= 2 * BLOCKS):
        starts = np.arange(count) if results is None else first_rows(results)[results]
        return starts * BLOCKS // count, IN_BLOCKS
    if results is None:
        return np.arange(count), ""
    return results, (
        f"Rows that are alike share one measurement of the target, so the {count:,} rows hold only "
        f"{counted(int(results.max()) + 1, 'independent result')}. Each stays together when models are tested."
    )


def _shared_results(x: Floats, y: Floats, in_time: bool) -> Ints | None:
    """Each row's result, where a plant's rows carry one laboratory value until the next, in that order or shuffled."""
    rows = sample_rows(len(y))
    measured = x[:, [not has_levels(values) for values in x[rows].T]]
    # A design in standard order also has runs of one rounded response.
    if len(y) < FEWEST_ROWS_OF_A_LOG or not measured.size or len(swept_inputs(x)[0]):
        return None
    shares = np.unique(y, return_counts=True)[1] / len(y)
    by_chance = float(shares @ shares)
    sorted_by_hand = not in_time and any(map(is_sorted, (y, *measured.T)))
    if np.mean(y[1:] == y[:-1]) > CARRIED_ON + by_chance / 2 and not sorted_by_hand:
        return np.append(0, np.cumsum(y[1:] != y[:-1]))
    return renumbered(y) if measured.shape[1] > 1 and _in_clouds(measured[rows], y[rows], by_chance) else None


def _in_clouds(x: Floats, y: Floats, by_chance: float) -> bool:
    """A few scattered values of the target, each the same for a tight cloud of rows."""
    values = np.unique(y)
    gaps = np.diff(values)
    few = FEWEST_CLOUDS <= len(values) <= len(y) / ROWS_A_CLOUD
    if not few or by_chance > MOST_CHANCE or np.median(gaps) < UNEVEN_GAPS * gaps.min():
        return False
    z, asked = standardised(x), sample_rows(len(y), 200)
    distances = (z**2).sum(axis=1) - 2 * z[asked] @ z.T
    distances[np.arange(len(asked)), asked] = np.inf
    return bool(np.mean(y[distances.argmin(axis=1)] == y[asked]) > SAME_AS_NEAREST)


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
