"""Flagging unusual rows, and excluding rows when the user says so."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.errors import InputError
from core.levels import on_level
from core.tables.cells import category_key, typed_number
from core.tables.choices import Choices, Exclusion
from core.tables.dataset import Dataset
from core.tables.making import make_table
from core.tables.patterns import present, ranks, sample_rows
from core.tables.scales import on_scale
from core.tables.table import Column, Kind

IQR_FENCE = 1.5
Z_LIMIT = 3.5
"""Iglewicz and Hoaglin's limit for the robust z-score."""
SD_PER_MAD, SD_PER_MEAN_DEVIATION = 1.4826, 1.2533
MOST_FLAGGED, MOST_FLAGGED_SHARE = 3, 0.15
"""A MAD that flags more values than both of these is no measure of their spread."""
LEAST_MISS = 0.2
"""Of the target's mean deviation. A smaller miss is no outlier, however exact the other rows are."""
LEVEL_REACH = 1.5
"""In ranges of the repeated levels: how far beyond them a lone value, such as an axial point, may be planned."""
COMPARISONS = {
    "is above": operator.gt,
    "is below": operator.lt,
    "is": operator.eq,
    "is not": operator.ne,
}
IS_MISSING = "is missing"


@dataclass(frozen=True, eq=False)
class Outliers:
    """Each is (rows, inputs and then the target) of a dataset."""

    by_iqr: Bools
    by_z: Bools


def find_outliers(dataset: Dataset) -> Outliers:
    """Judged on all rows, so that excluding the flagged ones does not flag the next."""
    by_iqr, by_z = (np.zeros((len(dataset.y), len(dataset.inputs) + 1), bool, order="F") for _ in range(2))
    for index, (variable, strided) in enumerate(dataset.columns):
        if variable.categories:
            continue
        values = np.ascontiguousarray(on_scale(strided, True) if variable.log else strided)
        low, high = np.percentile(present(values), [25, 75])
        suspect = ~_is_planned(values) if variable is not dataset.target else True
        by_iqr[:, index] = (
            (high > low)
            & suspect
            & ((values < low - IQR_FENCE * (high - low)) | (values > high + IQR_FENCE * (high - low)))
        )
        by_z[:, index] = suspect & (np.abs(robust_z(values)) > Z_LIMIT)
    return Outliers(by_iqr, by_z)


def robust_z(values: Floats) -> Floats:
    """Each value's distance from the median, in robust standard deviations."""
    deviations = values - np.median(present(values))
    sizes = np.abs(present(deviations))
    spread = SD_PER_MAD * np.median(sizes)
    # Where half of the values are nearly one value, such as none of an additive, the MAD would flag all the others.
    if not spread or np.count_nonzero(sizes > Z_LIMIT * spread) > max(MOST_FLAGGED, MOST_FLAGGED_SHARE * len(sizes)):
        spread = SD_PER_MEAN_DEVIATION * sizes.mean()
    return deviations / (spread or 1)


def find_mispredicted(dataset: Dataset, residuals_of: Callable[[Dataset], Floats]) -> Bools:
    """The rows, excluded or not, that are far from what the others predict."""
    nothing = np.zeros_like(dataset.excluded)
    whole = replace(dataset, excluded=nothing, hard=nothing, limits=(-np.inf, np.inf))
    residuals = residuals_of(whole)
    large = _is_large(residuals, dataset.y)
    if large.sum() < 2:
        return large
    # One faulty row spoils the predictions of its neighbours, so those are judged again without the worst.
    worst = large & (np.abs(residuals) > np.abs(residuals[large]).max() / 2)
    return worst | _is_large(residuals_of(replace(whole, excluded=worst)), dataset.y)


def _is_large(residuals: Floats, y: Floats) -> Bools:
    return (np.abs(robust_z(residuals)) > Z_LIMIT) & (np.abs(residuals) > LEAST_MISS * np.abs(y - np.median(y)).mean())


def _is_planned(values: Floats) -> Bools:
    """On a factor's level. A value that occurs once, far from the other levels, is more likely a slip of the finger."""
    planned = on_level(values)
    levels, counts = np.unique(values[planned], return_counts=True)
    repeated = levels[counts > 1]
    if len(repeated) < 2:
        return planned
    reach = LEVEL_REACH * np.ptp(repeated)
    return planned & (values >= repeated[0] - reach) & (values <= repeated[-1] + reach)


def rank_correlations(dataset: Dataset) -> Floats:
    """Spearman's, as a square over the numeric inputs and then the target. NaN beside a constant column."""
    rows = np.flatnonzero(~dataset.excluded)
    rows = rows[sample_rows(len(rows), 20_000)]
    order = [ranks(values[rows]) for variable, values in dataset.columns if not variable.categories]
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.atleast_2d(np.corrcoef(order))


def most_correlated(correlations: Floats, count: int) -> list[int]:
    """The places of the target, which is last, and of the columns with the strongest tie to any other, in order."""
    ties = np.nan_to_num(np.abs(correlations - np.eye(len(correlations)))).max(axis=1)
    return [*sorted(np.argsort(-ties[:-1], kind="stable")[: count - 1].tolist()), len(ties) - 1]


def rows_where(column: Column, kind: Kind, comparison: str, text: str) -> Ints:
    values = column.values(kind)
    if comparison == IS_MISSING:
        return np.flatnonzero(np.isnan(values))
    if kind in ("number", "date"):
        limit = typed_number(text) if kind == "number" else make_table("", {"": [text]}).columns[0].numbers[0]
        if np.isnan(limit):
            raise InputError(f"Type {'a number' if kind == 'number' else 'a date such as 2025-03-31'} to compare with.")
    elif comparison in ("is", "is not"):
        labels = [category_key(label) for label in column.categories[0]]
        limit = labels.index(category_key(text)) if category_key(text) in labels else -1
    else:
        raise InputError(f"'{column.header}' holds words, which are not above or below anything.")
    return np.flatnonzero(COMPARISONS[comparison](values, limit) & ~np.isnan(values))


def exclude(choices: Choices, rows: Sequence[int] | Ints, reason: str, hard: Sequence[int] | Ints = ()) -> Choices:
    """`hard` lists the table's rows that are hard to predict. Excluding those flatters a score, which is then told."""
    new = np.setdiff1d(np.asarray(rows, int), [row for exclusion in choices.exclusions for row in exclusion.rows])
    is_hard = np.isin(new, hard)
    parts = (Exclusion(tuple(new[is_hard == flag].tolist()), reason, flag) for flag in (False, True))
    return replace(choices, exclusions=(*choices.exclusions, *(part for part in parts if part.rows)))


def restore(choices: Choices, rows: Sequence[int] | Ints) -> Choices:
    back = set(np.asarray(rows).tolist())
    rest = (replace(old, rows=tuple(row for row in old.rows if row not in back)) for old in choices.exclusions)
    return replace(choices, exclusions=tuple(exclusion for exclusion in rest if exclusion.rows))
