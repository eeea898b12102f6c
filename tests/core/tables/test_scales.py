import numpy as np
import pytest

from core.errors import InputError
from core.tables.building import build_dataset, with_log_scale
from core.tables.making import make_table
from core.tables.mixtures import balanced, find_relations
from core.tables.roles.guessing import guess_choices
from core.tables.scales import looks_logarithmic, to_digits


@pytest.mark.parametrize(
    "levels",
    [
        [1, 10, 100],
        [300, 9490, 300_000],
        [1, 3, 10],
        [0.1, 0.2, 0.5, 1, 2, 5],
        [1, 5, 10, 50, 100],
        [1, 2, 4, 8, 16],
        [1e-6, 1e-3],
        [1, 1.4, 3.16, 7.14, 10],
    ],
)
def test_levels_in_even_ratios_are_logarithmic_even_with_later_runs_between(levels):
    runs = np.tile(levels, 6).astype(float)
    assert looks_logarithmic(runs)
    assert len(levels) == 2 or looks_logarithmic(np.append(runs, levels[-1] * np.array([0.61, 0.63, np.nan])))


@pytest.mark.parametrize(
    "levels",
    [[1, 2, 4], [1, 50, 100], [0, 1, 10, 100], [-1, -10, -100], [1, 10], [5], range(1, 11), [1, 2, 3, 4, 500]],
)
def test_other_levels_are_not(levels):
    assert not looks_logarithmic(np.tile(levels, 6).astype(float))


def test_random_columns_are_told_apart():
    random = np.random.default_rng(0)
    assert np.mean([looks_logarithmic(10 ** random.uniform(2, 5, 30)) for _ in range(200)]) > 0.95
    assert np.mean([looks_logarithmic(random.uniform(1, 1000, 30)) for _ in range(500)]) < 0.005


def test_runs_that_gather_at_an_optimum_do_not_change_the_scale():
    random = np.random.default_rng(0)
    assert looks_logarithmic(np.append(random.permutation(np.geomspace(1, 50, 20)), random.normal(40, 1, 20)))


def test_significant_digits_are_exact():
    assert to_digits(np.array([123456.0, 0.00123456, 999.7]), 3).tolist() == [123000, 0.00123, 1000]


def test_the_user_has_the_last_word_and_a_target_is_never_guessed():
    table = make_table("t", {"k": [1, 10, 100] * 3, "b": [0, 0, 0, 1, 1, 1, 2, 2, 2], "y": np.geomspace(1, 1e4, 9)})
    choices = guess_choices(table, ["y"], ["k", "b"])
    dataset = build_dataset(table, choices, "y")
    assert dataset.logged == (0,) and not dataset.target.log
    assert build_dataset(table, with_log_scale(table, choices, "k", False), "y").logged == ()
    with pytest.raises(InputError, match="'b' goes down to 0"):
        with_log_scale(table, choices, "b", True)


@pytest.mark.parametrize("digits", [4, 15])
def test_an_exact_product_is_found_and_kept(digits):
    a, f, other = np.random.default_rng(0).uniform([2, 10, -1], [6, 30, 1], (40, 3)).T
    x = to_digits(np.column_stack([a, f, other + 5, 0.5 * a * f**2]), digits)
    (relation,) = find_relations(x)
    assert relation.text("afog") == "a × f^2 / g = 2"
    moved = balanced(x * [1.3, 1, 1, 1], [relation], [0], np.ptp(x, axis=0))
    assert moved[:, 0] * moved[:, 1] ** 2 / moved[:, 3] == pytest.approx(2)
    assert moved[:, [0, 2]] == pytest.approx(x[:, [0, 2]] * [1.3, 1])


def test_a_constant_ratio_is_one_relation_and_a_rough_product_none():
    a, b, noise = np.random.default_rng(0).uniform(1, 5, (3, 40))
    assert [each.log for each in find_relations(np.column_stack([a, b, 3 * a]))] == [False]
    assert find_relations(np.column_stack([a, b, a * b * (1 + 0.03 * noise)])) == []
