"""Which rows are tested, and which are held out in each fold. Groups are never divided."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.benchmark.settings import BenchmarkSettings
from core.errors import InputError
from core.levels import few_levels
from core.models.preprocessing import check_logarithms
from core.numbers import counted
from core.tables.blocks import FEWEST_PLOTS
from core.tables.centre_runs import centre_runs
from core.tables.dataset import Dataset
from core.tables.run_order import swept_inputs
from core.wording import quoted

LEAST_GROUPS = 8
LEAST_GROUPS_FOR_A_TEST = 60
MOST_LEFT_OUT_SINGLY = 22
"""Enough for sixteen corners and their centre runs."""
MOST_PLOTS_SINGLY = 15
MOST_LEVEL_FOLDS = 3
LEAST_HELD_BY_LEVEL = 3
MOST_HELD_BY_LEVELS = 0.45
SHORTEST_SWEEP = 6
"""A longer sweep traces a curve, on which a row has close neighbours."""


@dataclass(frozen=True, eq=False)
class Fold:
    """Positions in the dataset."""

    train: Ints
    held: Ints
    seed: int


@dataclass(frozen=True, eq=False)
class Split:
    train: Ints
    test: Ints
    repeats: tuple[tuple[Fold, ...], ...]
    between: tuple[Fold, ...]
    """Folds that leave out whole interior levels. Empty unless the inputs are set at a few levels."""
    designed: bool
    """Whether most numeric inputs are set at a few levels."""
    notes: tuple[str, ...]


def split_rows(dataset: Dataset, settings: BenchmarkSettings) -> Split:
    _check(dataset, settings)
    random = np.random.default_rng(settings.seed)
    # Drawn over all rows, so that excluding one moves no other across the test split.
    tested, kept = _test_rows(_shuffled_groups(dataset.groups, random), settings.test_share), ~dataset.excluded
    if _count(dataset, kept & ~tested) < max(settings.folds, LEAST_GROUPS) or _count(dataset, kept & tested) < 3:
        tested[:] = False
    train, test = np.flatnonzero(kept & ~tested), np.flatnonzero(kept & tested)

    independent = _count(dataset, kept & ~tested)
    fold_count, repeat_count = (
        min(settings.folds, independent),
        3 if independent < 60 else 2 if independent < 150 else 1,
    )
    centre = centre_runs(dataset.x[train])[0]
    # Two corners left out together can hide an interaction altogether.
    if centre.any() and independent <= MOST_LEFT_OUT_SINGLY and not settings.repeats:
        fold_count, repeat_count = independent, 1
    # Whole plots are few, and without two of them a hard-to-change factor can lose a level.
    if dataset.blocking.plots and independent <= MOST_PLOTS_SINGLY and not settings.repeats:
        fold_count, repeat_count = independent, 1
    repeat_count = settings.repeats or repeat_count
    repeats = []
    for _ in range(repeat_count):
        fold = _shuffled_groups(dataset.groups[train], random) % fold_count
        repeats.append(tuple(_fold(dataset, train, fold == k, random) for k in range(fold_count)))
    # Without its centre runs, every model misses them by the curvature, and the luckiest miss would win.
    held_levels = [] if centre.any() else _held_levels(dataset, train)
    between = tuple(_fold(dataset, train, held, random) for held in held_levels)
    levelled = [len(few_levels(values)) > 0 for values in _numeric_inputs(dataset, train)]
    notes = _notes(dataset, settings, len(test), fold_count, repeat_count, bool(between))
    return Split(train, test, tuple(repeats), between, designed=2 * sum(levelled) > len(levelled), notes=notes)


def _test_rows(place: Ints, share: float) -> Bools:
    """Whole groups, in the order of their places, up to this share of the rows."""
    sizes = np.bincount(place)
    taken, wanted = np.zeros(len(sizes), bool), share * len(place)
    if len(sizes) >= LEAST_GROUPS_FOR_A_TEST:
        # A test that is mostly one group would score one setting.
        largest = max(wanted / 2, np.median(sizes))
        for group, size in enumerate(sizes.tolist()):
            if size <= largest and size < 2 * wanted:
                taken[group], wanted = True, wanted - size
    return taken[place]


def _check(dataset: Dataset, settings: BenchmarkSettings) -> None:
    if settings.folds < 2 or (settings.repeats is not None and settings.repeats < 1):
        raise InputError("Cross-validation needs at least 2 folds and 1 repeat.")
    if not 0 <= settings.test_share <= 0.5:
        raise InputError("The test share must be from 0 to 0.5.")
    if not 0 <= settings.seed < 2**31:
        raise InputError(f"The seed must be a whole number from 0 to {2**31 - 1:,}.")
    kept = ~dataset.excluded
    independent, needed = _count(dataset, kept), max(settings.folds, LEAST_GROUPS)
    in_plots = dataset.blocking.plots and independent >= FEWEST_PLOTS and kept.sum() >= needed
    if independent < needed and not in_plots:
        found = counted(int(kept.sum()), "usable row")
        if independent < kept.sum():
            found += f" but only {counted(independent, 'independent run')}"
        remedy = f"Use at most {independent} folds, or add runs." if independent >= LEAST_GROUPS else "Add more runs."
        raise InputError(
            f"Too few rows: '{dataset.target.header}' has {found}, and {settings.folds} folds need at least {needed}. "
            f"{remedy} {dataset.grouping}".strip()
        )
    check_logarithms(dataset, settings.preprocessing)


def _count(dataset: Dataset, rows: np.ndarray) -> int:
    return len(np.unique(dataset.groups[rows]))


def _shuffled_groups(groups: Ints, random: np.random.Generator) -> Ints:
    """Each row's group's place in a random order."""
    labels, numbers = np.unique(groups, return_inverse=True)
    return random.permutation(len(labels))[numbers]


def _fold(dataset: Dataset, rows: Ints, held: np.ndarray, random: np.random.Generator) -> Fold:
    return Fold(_other_groups(dataset, rows, held), rows[held], int(random.integers(2**31)))


def _numeric_inputs(dataset: Dataset, rows: Ints) -> list[Floats]:
    return [dataset.x[rows, index] for index, variable in enumerate(dataset.inputs) if not variable.categories]


def _held_levels(dataset: Dataset, rows: Ints) -> list[np.ndarray]:
    """An interior level of each input that has one, shared out over a few folds."""
    folds: list[np.ndarray] = []
    for values in _numeric_inputs(dataset, rows):
        middle = _loneliest_level(dataset, rows, values)
        if middle is None or any((middle <= held).all() for held in folds):
            continue
        if len(folds) < MOST_LEVEL_FOLDS:
            folds += [middle] if _leaves_enough(dataset, rows, middle, 0.7) else []
        elif _leaves_enough(dataset, rows, (smallest := min(folds, key=np.sum)) | middle, MOST_HELD_BY_LEVELS):
            smallest |= middle
    return folds


def _loneliest_level(dataset: Dataset, rows: Ints, values: Floats) -> np.ndarray | None:
    """The rows on the interior level farthest from its neighbours: users' points lie mostly in the widest gaps."""
    levels = few_levels(values)
    gaps = np.diff(levels)
    for level in levels[1:-1][np.argsort(-gaps[:-1] * gaps[1:], kind="stable")]:
        if _count(dataset, rows[values == level]) >= LEAST_HELD_BY_LEVEL:
            return values == level
    return None


def _leaves_enough(dataset: Dataset, rows: Ints, held: np.ndarray, most_held: float) -> bool:
    return bool(held.mean() <= most_held) and _count(dataset, _other_groups(dataset, rows, held)) >= 6


def _other_groups(dataset: Dataset, rows: Ints, held: np.ndarray) -> Ints:
    return rows[~np.isin(dataset.groups[rows], dataset.groups[rows[held]])]


def _divides_sweeps(dataset: Dataset, swept: Ints) -> bool:
    on_one_sweep = ~np.diff(np.delete(dataset.x, swept, axis=1), axis=0).any(axis=1)
    return bool(np.diff(dataset.groups)[on_one_sweep].any())


def _notes(
    dataset: Dataset, settings: BenchmarkSettings, tested: int, folds: int, repeats: int, between: bool
) -> tuple[str, ...]:
    checking = f"{folds}-fold cross-validation" + (f", repeated {repeats} times" if repeats > 1 else "")
    if tested:
        notes = [
            f"{counted(tested, 'row')} were set aside to test the final model. The rest rank the models by {checking}."
        ]
    else:
        why = (
            "There are too few independent runs to spare a test set" if settings.test_share else "There is no test set"
        )
        notes = [
            f"{why}, so all rows rank the models by {checking}. "
            "The winner's score is corrected for being the best of many."
        ]
    if dataset.grouping:
        notes.append(dataset.grouping)
    if blocks := [block.name for block in dataset.blocking.blocks]:
        notes.append(
            f"Shifts between the blocks of {quoted(blocks)} are learnt inside each fold, and count in no score. "
            "Predictions are for an average block."
        )
    swept, length = swept_inputs(dataset.x)
    if SHORTEST_SWEEP <= length <= len(dataset.y) / LEAST_GROUPS and _divides_sweeps(dataset, swept):
        notes.append(
            f"The rows are sweeps of {quoted([dataset.inputs[index].name for index in swept])}. The scores are for new "
            "points on those sweeps. To score whole new sweeps, number them in a column, and make it the group."
        )
    if between:
        notes.append(
            "Inputs were set at a few levels, so the leading models were also checked on levels left out whole."
        )
    return tuple(notes)
