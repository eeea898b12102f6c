import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from core.errors import InputError
from core.tables.building import build_dataset
from core.tables.cleaning.ledger import row_ledger, row_list
from core.tables.cleaning.outliers import exclude, find_outliers, rank_correlations, restore, robust_z, rows_where
from core.tables.cleaning.repeats import find_repeats
from core.tables.cleaning.review import review
from core.tables.roles.guessing import guess_choices
from tests.core.tables.support import dataset_of, factorial, table_of


def test_outliers_agree_with_the_textbook():
    a, b, y = np.random.default_rng(0).standard_t(3, (3, 300))
    dataset = dataset_of(table_of(a=a, b=b, out=y))
    found, (low, high) = find_outliers(dataset), np.percentile(y, [25, 75])
    z = (y - np.median(y)) / stats.median_abs_deviation(y, scale="normal")
    np.testing.assert_allclose(robust_z(y), z, rtol=1e-4)
    assert found.by_z[:, -1].tolist() == (abs(z) > 3.5).tolist() and found.by_z.any()
    assert found.by_iqr[:, -1].tolist() == ((y < low - 1.5 * stats.iqr(y)) | (y > high + 1.5 * stats.iqr(y))).tolist()
    np.testing.assert_allclose(rank_correlations(dataset), stats.spearmanr(np.c_[a, b, y]).statistic, atol=1e-12)


def test_a_level_is_no_outlier_but_a_slip_of_the_finger_is():
    a, b = factorial([0, 1, 2, 3, 1000], [1, 2, 3, 4, 5, 6])
    b[7] = 20
    flags = find_outliers(dataset_of(table_of(a=a, b=b, out=np.sin(np.arange(30))), "out")).by_iqr
    assert np.argwhere(flags).tolist() == [[7, 1]]


def test_copies_and_replicates():
    table = table_of(x=[1, 1, 1, 2, 2, 3], out=[10, 12, 10, 20, 24, 7])
    repeats = find_repeats(dataset_of(table, "out"))
    assert (repeats.copies.tolist(), repeats.replicates.tolist()) == ([2], [0, 1, 3, 4])
    assert repeats.scatter == pytest.approx(np.sqrt((2 + 8) / 2))


@pytest.mark.parametrize(("pairs", "is_a_floor"), [(1, False), (2, False), (3, True)])
def test_the_scatter_of_one_or_two_pairs_is_not_given_as_the_least_error(pairs, is_a_floor):
    x = np.append(np.arange(12.0), np.arange(pairs))
    table = table_of(x=x, out=2 * x + np.sin(np.arange(len(x))))
    (text,) = (f.text for f in review(table, guess_choices(table, ["out"]), "out").findings if "Replicates" in f.text)
    assert ("No model can do better" in text, "too few" in text) == (is_a_floor, not is_a_floor)


def test_a_replicate_with_the_same_rounded_result_is_no_copy():
    runs = {"run": [1, 2, 3, 4, 5, 6], "a": [1, 1, 1, 1, 2, 3], "first": [5, 5, 5, 8, 1, 2]}
    table = table_of(**runs, second=[1.5, 1.5, 2.5, 3.5, 1, 1])
    repeats = find_repeats(build_dataset(table, guess_choices(table, ["first"], ["a"]), "first"))
    assert (repeats.copies.tolist(), repeats.scatter) == ([1], pytest.approx(np.std([5, 5, 8], ddof=1)))


def test_findings_point_at_their_rows():
    table = table_of(density=[2, 0, 3, None, 4, 5], b=[3, 5, -999, 4, 8, 2], out=[1, 3, 2, 5, "failed", 4])
    findings = review(table, guess_choices(table, ["out"], ["density", "b"]), "out").findings
    assert [finding.rows.tolist() for finding in findings] == [[1], [2], [4], [3]]


def test_a_slip_in_another_target_is_found_and_counts_as_hard():
    a = np.linspace(1, 2, 20)
    table = table_of(a=a, first=np.sin(a), second=np.where(np.arange(20) == 7, 9.1, 90 + a))
    found = review(table, guess_choices(table, ["first", "second"]), "first")
    nothing = np.zeros(20, bool)
    assert [(finding.rows.tolist(), finding.subject) for finding in found.outlier_findings(nothing)] == [
        ([7], "'second' is very far from its median")
    ]
    assert found.hard_rows(nothing).tolist() == [7]


def test_rules():
    size, binder = table_of(size=[1.5, 3, None, 4], binder=["PVP", "HPC", "pvp", None]).columns
    assert rows_where(size, "number", "is above", "1,5").tolist() == [1, 3]
    assert rows_where(size, "number", "is missing", "").tolist() == [2]
    assert rows_where(binder, "category", "is not", "hpc").tolist() == [0, 2]
    with pytest.raises(InputError, match="Type a number"):
        rows_where(size, "number", "is", "big")


@given(st.lists(st.tuples(st.booleans(), st.lists(st.integers(0, 9), max_size=4)), max_size=5))
def test_the_ledger_holds_every_row_once(steps):
    table = table_of(x=np.arange(12) / 2, out=[1, None, 4, 2, "failed", 9, 3, 5, 8, 6, 7, 0])
    choices, gone = guess_choices(table, ["out"]), set()
    for back, rows in steps:
        choices = restore(choices, rows) if back else exclude(choices, rows, "why", hard=[2, 3])
        gone = gone - set(rows) if back else gone | set(rows)
    entries, dataset = row_ledger(table, choices, "out"), build_dataset(table, choices, "out")
    assert sorted(np.concatenate([entry.rows for entry in entries])) == list(range(12))
    assert set(entries[-1].rows) == set(dataset.rows[~dataset.excluded]) == set(range(12)) - gone - {1, 4}
    assert set(dataset.rows[dataset.hard]) == gone & {2, 3}


def test_row_lists():
    assert (row_list([6, 0, 1, 2, 9]), row_list([0, 2, 4], 2), row_list([])) == ("1–3, 7, 10", "1, 3, …", "")


def test_rows_that_both_tests_flag_are_named_once():
    a = np.random.default_rng(0).uniform(size=30)
    table = table_of(a=a, out=np.where(np.arange(30) == 7, 4, a))
    (finding,) = review(table, guess_choices(table, ["out"]), "out").outlier_findings(None)
    assert finding.rows.tolist() == [7]
