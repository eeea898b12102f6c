"""Columns that give the target away, because they were computed from it."""

from collections.abc import Collection, Mapping

import numpy as np

from core.arrays import Floats
from core.levels import is_balanced
from core.tables.patterns import present

LEAK = ", so it would give the answer away."
FEWEST_ROWS = 8
EXACT, ROUNDED = 1e-6, 0.02
"""The share of the variance that an exact relation may leave unexplained, and a rounded one at the very most."""


def find_leaks(
    columns: Mapping[str, Floats], target: str, factors: Collection[str], categories: Collection[str] = ()
) -> dict[str, str]:
    """The reason for each leaking column. `columns` are in the table's order, and include the target.

    A factor was set before the run and cannot leak, however well it predicts.
    """
    suspects = [header for header in columns if header != target and header not in factors]
    # A lone input is what the user wants a model of.
    if len(columns) <= 2 or len(np.unique(present(columns[target]))) < 3 or len(present(columns[target])) < 5:
        return {}
    leaks = find_copies(columns, target, suspects, categories)
    numeric = {header: values for header, values in columns.items() if header not in categories}
    for header in _closure(numeric, target):
        if header in suspects:
            leaks[header] = f"With '{target}' and the columns next to it, it adds up to a constant{LEAK}"
    complete = {header: values for header, values in numeric.items() if header not in leaks}
    for other, header in _exact_pairs(complete, target):
        if header in suspects and other not in leaks:
            leaks[header] = f"With '{other}' it gives '{target}' exactly{LEAK}"
    return leaks


def find_copies(
    columns: Mapping[str, Floats], target: str, suspects: Collection[str], categories: Collection[str] = ()
) -> dict[str, str]:
    """The reason for each suspect that is the target again: on another scale, or sorted into classes."""
    y, order, copies = columns[target], list(columns), {}
    for header in suspects:
        if header not in categories and _is_rescaled(columns[header], y):
            copies[header] = f"It is an exact function of '{target}'{LEAK}"
        elif order.index(header) > order.index(target) and _is_class(columns[header], y):
            copies[header] = f"It sorts '{target}' into classes{LEAK}"
    return copies


def _scales(values: Floats) -> list[Floats]:
    return [values, np.log(values), 1 / values] if values.min() > 0 else [values]


def _is_rescaled(values: Floats, y: Floats) -> bool:
    both = ~np.isnan(values + y)
    values, y = values[both], y[both]
    if len(y) < 5 or np.ptp(y) == 0 or np.ptp(values) == 0 or abs(np.corrcoef(values, y)[0, 1]) < 0.3:
        return False
    distinct = len(np.unique(values))
    # No measurement keeps so many rows in perfect order, whatever the function. The first rows settle most columns.
    if distinct >= 25 and _keeps_order(values[:25], y[:25]) and _keeps_order(values, y):
        return True
    scales = _scales(values)
    unexplained = 1 - np.max(np.asarray(np.corrcoef(scales, _scales(y)))[: len(scales), len(scales) :] ** 2)
    if distinct < 3 or unexplained > ROUNDED:
        return False
    # A copy may have been rounded, and so may the target.
    rounding = (_step(values) / values.std()) ** 2 / 12 + (_step(y) / y.std()) ** 2 / 12
    return bool(unexplained < EXACT or (len(y) >= FEWEST_ROWS and unexplained < 1.5 * rounding))


def _step(values: Floats) -> float:
    """The last decimal place that the values use."""
    steps = (10.0**-places for places in range(9))
    return next((step for step in steps if np.allclose(values / step, np.round(values / step), 0, 1e-4)), 0.0)


def _keeps_order(values: Floats, y: Floats) -> bool:
    return any((np.diff(signed[np.lexsort((signed, y))]) >= 0).all() for signed in (values, -values))


def _is_class(values: Floats, y: Floats) -> bool:
    both = ~np.isnan(values + y)
    values, y = values[both], y[both]
    counts = np.unique(values, return_counts=True)[1]
    if len(counts) < 2 or len(y) - counts.max() < 3 or len(y) < max(12, 3 * len(counts)):
        return False
    changes = np.count_nonzero(np.diff(values[np.lexsort((values, y))]))
    return changes == len(counts) - 1 and not (is_balanced(values) and np.ptp(counts) == 0)


def _closure(columns: Mapping[str, Floats], target: str) -> list[str]:
    """Neighbours that add up to 1 or 100 with the target, as sieve fractions do."""
    order, at = list(columns), list(columns).index(target)
    windows = [
        (start, end) for start in range(max(0, at - 20), at + 1) for end in range(at + 1, min(len(order), at + 20) + 1)
    ]
    x = np.column_stack(list(columns.values()))[~np.isnan(columns[target])]
    sums = np.hstack([np.zeros((len(x), 1)), np.cumsum(np.nan_to_num(x), axis=1)])
    spread = np.nanstd(columns[target])
    for start, end in sorted(windows, key=lambda window: window[1] - window[0]):
        total = sums[:, end] - sums[:, start]
        whole = 100 if total[0] > 10 else 1
        if end - start > 2 and np.quantile(np.abs(total - whole), 0.9) < min(0.1 * spread, 0.005 * whole):
            return order[start:end]
    return []


def _exact_pairs(columns: Mapping[str, Floats], target: str) -> list[tuple[str, str]]:
    """(other, column) where the column is a sum, difference, product or ratio of the other and the target."""
    known = ~np.isnan(columns[target])
    usable = {h: v[known] for h, v in columns.items() if not np.isnan(v[known]).any() and np.ptp(v[known]) > 0}
    if len(np.unique(usable[target])) < FEWEST_ROWS:
        return []
    pairs = []
    for scaled in (usable, {header: np.log(values) for header, values in usable.items() if values.min() > 0}):
        others = [header for header in scaled if header != target]
        if target not in scaled or len(others) < 2:
            continue
        correlation = np.asarray(np.corrcoef([scaled[target], *(scaled[header] for header in others)]))
        with_y, between = correlation[0, 1:], correlation[1:, 1:]
        share = with_y[:, None] ** 2 + with_y**2 - 2 * np.outer(with_y, with_y) * between
        exact = (1 - between**2 > 1e-6) & (1 - between**2 - share < EXACT * (1 - between**2))
        # The ingredients are less alike than either is like the result. So y = a b, with a and b free, is no leak.
        exact &= np.abs(with_y[:, None]) < np.minimum(np.abs(between), np.abs(with_y))
        pairs += [(others[first], others[second]) for first, second in zip(*np.nonzero(exact), strict=True)]
    return pairs
