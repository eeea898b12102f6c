from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.benchmark.settings import BenchmarkSettings
from core.benchmark.splits import split_rows
from core.errors import InputError
from tests.support import make_dataset


def dataset(settings, replicates=1, seed=0):
    x = np.repeat(np.random.default_rng(seed).random((settings, 2)), replicates, axis=0)
    return make_dataset(x, np.arange(len(x)))


@given(st.integers(10, 200), st.integers(1, 3), st.integers(2, 10), st.integers(0, 99))
def test_each_row_is_held_out_once_and_no_group_is_divided(settings, replicates, folds, seed):
    data = dataset(settings, replicates, seed)
    split = split_rows(data, BenchmarkSettings(folds=folds, seed=seed))
    assert sorted([*split.train, *split.test]) == list(range(len(data.y)))
    assert len(split.test) == (round(0.2 * settings) * replicates if settings >= 60 else 0)
    assert not set(data.groups[split.train]) & set(data.groups[split.test])
    for repeat in split.repeats:
        assert sorted(np.concatenate([fold.held for fold in repeat])) == list(split.train)
        for fold in repeat:
            assert len(fold.held) and not set(data.groups[fold.train]) & set(data.groups[fold.held])


def test_a_level_is_left_out_with_its_groups_and_only_if_it_was_really_run():
    x = np.column_stack([np.repeat([1, 2, 3], 10), [1] * 15 + [2] + [3] * 14, np.arange(30)])
    groups = np.arange(30)
    groups[0] = groups[10]
    (fold,) = split_rows(make_dataset(x, np.arange(30), groups=groups), BenchmarkSettings()).between
    assert list(fold.held) == list(range(10, 20))
    assert list(fold.train) == [*range(1, 10), *range(20, 30)]


def test_the_level_left_out_is_the_one_in_the_widest_gap():
    x = np.column_stack([np.repeat([0.1, 0.5, 0.9, 0.99], 10), np.arange(40)])
    (fold,) = split_rows(make_dataset(x, np.arange(40)), BenchmarkSettings()).between
    assert set(x[fold.held, 0]) == {0.5}


def test_excluding_rows_moves_no_other_across_the_test_split():
    data, excluded = dataset(100), np.arange(100) % 9 == 0
    before, after = (split_rows(each, BenchmarkSettings()) for each in (data, replace(data, excluded=excluded)))
    assert list(after.test) == [row for row in before.test if not excluded[row]]


@pytest.mark.parametrize(
    ("data", "choices", "message"),
    [
        (dataset(5), {}, "5 usable rows, and 5 folds need at least 8"),
        (dataset(9, 4), {"folds": 10}, "36 usable rows but only 9 independent runs.*at most 9 folds"),
        (dataset(30), {"folds": 1}, "at least 2 folds"),
        (dataset(30), {"test_share": 0.9}, "test share"),
        (dataset(30), {"seed": -1}, "seed"),
    ],
)
def test_what_cannot_be_split_is_explained(data, choices, message):
    with pytest.raises(InputError, match=message):
        split_rows(data, BenchmarkSettings(**choices))
