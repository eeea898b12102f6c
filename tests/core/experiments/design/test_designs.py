import itertools
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import InputError
from core.experiments.design.factors import parse_factors
from core.experiments.design.orthogonal import _parents, arrays_that_fit
from core.experiments.design.run_sheet import KINDS, find_kind, make_run_sheet
from core.experiments.design.templates import VIBRATING_SCREEN
from core.experiments.plan import DesignSettings, FactorRow

DECK = FactorRow("deck", levels="steel; rubber")


def design(kind, counts, *more, **settings):
    rows = [FactorRow(f"f{index}", "", "-1", "1", str(count)) for index, count in enumerate(counts)]
    return make_run_sheet(DesignSettings((*rows, *more), kind=kind, **settings))


def balanced(array, strength=2):
    for columns in itertools.combinations(array.T.tolist(), strength):
        met = Counter(zip(*columns, strict=True))
        if len(set(met.values())) > 1 or len(met) != np.prod([len(set(column)) for column in columns]):
            return False
    return True


def test_every_parent_array_is_balanced_in_pairs():
    assert [len(parent) for parent in _parents() if not balanced(parent)] == []
    assert {4, 8, 9, 12, 16, 18, 25, 27, 32, 36, 49, 50, 54, 64, 81, 125} <= {len(parent) for parent in _parents()}


@pytest.mark.parametrize(
    ("counts", "runs"),
    [
        ([2] * 3, 4),
        ([2] * 7, 8),
        ([4, 2, 2, 2, 2], 8),
        ([3] * 4, 9),
        ([2] * 11, 12),
        ([3, 2, 2, 2, 2], 12),
        ([4] * 5, 16),
        ([2, 4, 2, 4, 4], 16),
        ([2] + [3] * 7, 18),
        ([6, 3, 3], 18),
        ([5] * 6, 25),
        ([3] * 13, 27),
        ([4] * 9 + [2] * 4, 32),
        ([2, 2, 3, 3], 36),
        ([7] * 4, 49),
        ([5] * 7, 50),
        ([10, 5, 5], 50),
        ([8] * 3, 64),
        ([5, 5, 5, 3], 75),
        ([3] * 40, 81),
        ([5] * 12, 125),
        ([5] * 31, 125),
    ],
)
def test_the_smallest_array_that_fits_is_chosen(counts, runs):
    sheet = design("orthogonal", counts)
    assert len(sheet.x) == runs
    assert [len(set(column)) for column in sheet.x.T] == counts
    assert balanced(sheet.x)


@given(st.lists(st.sampled_from([2, 2, 3, 3, 4, 5, 6]), min_size=2, max_size=7))
def test_every_array_on_offer_is_balanced_and_repeats_no_run(counts):
    for array in arrays_that_fit(counts):
        assert balanced(array)
        assert list(array.max(axis=0) + 1) == counts
        assert len(np.unique(array, axis=0)) == len(array)


def test_l9_is_the_textbook_one():
    sheet = design("orthogonal", [3] * 4)
    columns = ["".join(map(str, c)) for c in (sheet.x[np.argsort(sheet.standard_order)].T + 2).astype(int)]
    assert columns == ["111222333", "123123123", "123231312", "123312231"]


@pytest.mark.parametrize(("counts", "runs"), [([2] * 4, 8), ([3] * 4, 27), ([2] * 8, 16), ([5] * 5, 125)])
def test_spare_columns_go_to_keeping_interactions_off_the_factors(counts, runs):
    assert balanced(design("orthogonal", counts, runs=runs).x, strength=3)


def test_awkward_levels_are_met_in_proportion():
    sheet = design("orthogonal", [3, 4, 5, 3])
    assert len(sheet.x) == 25 and "in proportion" in sheet.notes[0]
    for a, b in itertools.combinations(sheet.x.T, 2):
        for i, j in itertools.product(set(a), set(b)):
            assert 25 * np.sum((a == i) & (b == j)) == np.sum(a == i) * np.sum(b == j)


def test_the_vibrating_screen_takes_an_l50_on_the_published_levels():
    sheet = make_run_sheet(VIBRATING_SCREEN)
    assert sheet.sizes == (50, 125) and len(sheet.x) == 50
    assert sorted(set(sheet.x[:, 4])) == [0.2, 0.4, 0.6, 0.8, 1.0]
    assert "too weak to throw" in sheet.notes[-1]
    with pytest.raises(InputError, match="50 or 125 runs, not 25"):
        make_run_sheet(replace(VIBRATING_SCREEN, runs=25))


@pytest.mark.parametrize(
    ("factors", "runs", "resolution"),
    [(3, 4, 3), (4, 8, 4), (7, 8, 3), (5, 16, 5), (8, 16, 4), (6, 32, 5), (7, 32, 4), (8, 64, 5), (11, 128, 5)],
)
def test_fractions_have_the_highest_resolution_that_is_known(factors, runs, resolution):
    sheet = design("fractional", [2] * factors, runs=runs)
    assert sheet.x.shape == (runs, factors) and balanced(sheet.x, resolution - 1)
    assert sheet.title.endswith({3: "resolution III", 4: "resolution IV", 5: "V or higher"}[resolution])


def quadratic(x):
    pairs = itertools.combinations_with_replacement(x.T, 2)
    return np.column_stack([np.ones(len(x)), x, *(a * b for a, b in pairs)])


@pytest.mark.parametrize(
    ("kind", "factors", "runs"),
    [
        ("central-composite", 2, 11),
        ("central-composite", 5, 29),
        ("rotatable-composite", 3, 17),
        ("box-behnken", 3, 15),
        ("box-behnken", 7, 59),
    ],
)
def test_response_surface_designs_determine_a_quadratic(kind, factors, runs):
    x = design(kind, [3] * factors).x
    assert len(x) == runs and np.abs(x).max() == 1
    assert np.linalg.matrix_rank(quadratic(x)) == quadratic(x).shape[1]


def test_the_rotatable_design_meets_the_moment_condition():
    x = design("rotatable-composite", [3] * 3).x
    assert np.sum(x[:, 0] ** 4) == pytest.approx(3 * np.sum(x[:, 0] ** 2 * x[:, 1] ** 2), rel=0.01)


def test_a_response_surface_design_is_repeated_for_each_category():
    x = design("box-behnken", [3] * 3, DECK).x
    steel, rubber = (sorted(x[x[:, 3] == deck, :3].tolist()) for deck in (0, 1))
    assert steel == rubber and len(steel) == 15


@pytest.mark.parametrize(("kind", "runs"), [("latin-hypercube", 20), ("sobol", 32)])
def test_space_filling_designs_have_a_run_in_every_slice(kind, runs):
    x = design(kind, [3] * 3, DECK, runs=runs).x
    for column in x[:, :3].T:
        assert np.abs((np.sort(column) + 1) / 2 * runs - np.arange(runs) - 0.5).max() <= 0.51
    assert x[:, 3].sum() == runs / 2


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_keeps_to_the_ranges_and_the_seed(kind):
    rows = (
        FactorRow("a", "", "1e-9", "3.7e-9"),
        FactorRow("b", "", "1000.0001", "1000.0004"),
        FactorRow("c", "", "-5", "1e7"),
    )
    first, again, other = (make_run_sheet(DesignSettings(rows, kind=kind, seed=s, replicates=2)) for s in (1, 1, 2))
    assert (first.x >= [1e-9, 1000.0001, -5]).all() and (first.x <= [3.7e-9, 1000.0004, 1e7]).all()
    assert all(len(set(column)) > 1 for column in first.x.T)
    assert np.array_equal(first.x, again.x) and not np.array_equal(first.x, other.x)
    assert set(Counter(first.standard_order).values()) == {2}


@pytest.mark.parametrize(
    "text", ["0.5; 1; 2.5", "2.5 1 0.5", "0.5,1,2.5", "0,5; 1; 2,5", "0,5 1 2,5", "0,5, 1, 2,5", "0.5|1|2.5"]
)
def test_levels_are_read_however_they_are_separated(text):
    (factor,) = parse_factors([FactorRow("gap", levels=text)])
    assert factor.levels.tolist() == [0.5, 1, 2.5]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (FactorRow("a", "", "5", "2"), "must be below"),
        (FactorRow("a", "", "x", "2"), "not a number"),
        (FactorRow("a", "", "1", "inf"), "not a number"),
        (FactorRow("a", "", "1", "2,000"), "thousands"),
        (FactorRow("a", "", "1", "2", "1"), "how many"),
        (FactorRow("a", "", "1", "2", "1;3"), "outside"),
        (FactorRow("a", levels="4"), "low and a high"),
        (FactorRow("a", levels="Steel; steel"), "twice"),
        (FactorRow("a", levels="steel.; steel"), "twice"),
        (FactorRow("a", levels="1; 2; 3x"), "numbers and names"),
        (FactorRow("", "", "1", "2"), "needs a name"),
        (FactorRow("run", "", "1", "2"), "two columns"),
        (FactorRow("a", "", "1", "1.000000000000001", "50"), "too close"),
    ],
)
def test_a_bad_factor_is_named(row, cause):
    with pytest.raises(InputError, match=cause):
        make_run_sheet(DesignSettings((row,)))


@given(
    st.lists(st.builds(FactorRow, *[st.text("0123,.; -ae²", max_size=5)] * 5), max_size=3), st.sampled_from(list(KINDS))
)
def test_any_typing_gives_a_sheet_or_a_message(rows, kind):
    try:
        assert np.isfinite(make_run_sheet(DesignSettings(tuple(rows), kind=kind)).x).all()
    except InputError as error:
        assert str(error).endswith(".")


@pytest.mark.parametrize(
    ("kind", "settings"), [("full", {}), ("sobol", {"runs": 10**9}), ("orthogonal", {"replicates": 10**6})]
)
def test_a_huge_sheet_is_refused(kind, settings):
    with pytest.raises(InputError, match="at most 20,000"):
        design(kind, [3] * 40, **settings)


def test_kinds_are_found_by_their_usual_names():
    names = ["L27", "Full factorial", "CCD", "box_behnken", "lhs"]
    expected = [("orthogonal", 27), ("full", None), ("central-composite", None), ("box-behnken", None)]
    assert list(map(find_kind, names)) == [*expected, ("latin-hypercube", None)]
