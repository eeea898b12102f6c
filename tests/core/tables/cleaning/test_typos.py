import numpy as np
import pytest

from core.tables.cleaning.typos import find_typos

RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("low", "high", "typos"),
    [(2, 6, [433]), (2, 6, [43.3]), (600, 1200, [112.4]), (0.1, 0.9, [45]), (10, 30, [-250]), (-5, 5, [412, 330])],
)
def test_a_slipped_point_or_sign_is_found(low, high, typos):
    values = np.append(np.linspace(low, high, 38), [np.nan, *typos])
    assert values[find_typos(values)].tolist() == typos


def test_a_slip_among_levels_is_found_but_not_a_far_level():
    assert find_typos(np.array([10, 20, 30] * 4 + [300.0]))[-1]
    for levels in ([1, 10, 100] * 4 + [1000], [0] * 12 + [5], [10, 20] * 20 + [500, 500], [-1, 1] * 4 + [0, -2, 2]):
        assert not find_typos(np.array(levels, float)).any()


@pytest.mark.parametrize(
    "draw",
    [
        lambda n: RANDOM.uniform(0, 1, n),
        lambda n: RANDOM.normal(50, 5, n),
        lambda n: 10 ** RANDOM.uniform(2, 6, n),
        lambda n: RANDOM.lognormal(0, 1.5, n),
        lambda n: RANDOM.exponential(3, n),
    ],
)
def test_long_tails_and_wide_scales_are_hardly_ever_taken_for_typos(draw):
    assert np.mean([find_typos(draw(size)).any() for size in [12, 20, 40, 200] * 100]) <= 0.01


def test_two_typos_in_a_small_table_do_not_hide_each_other():
    speeds = np.repeat([600.0, 900, 1200], 9)
    speeds[[10, 20]] = 9000, 12000
    assert np.flatnonzero(find_typos(speeds)).tolist() == [10, 20]


def test_one_run_at_half_the_lowest_level_is_meant():
    assert not find_typos(np.array([8.0, 10, 12] * 3 + [4])).any()


def test_a_control_at_zero_is_a_true_setting_but_a_doubtful_result():
    values = np.array([10.0, 12, 14] * 4 + [0])
    assert not find_typos(values).any() and find_typos(values, are_results=True)[-1]


@pytest.mark.parametrize(
    ("values", "typos"),
    [
        ([2, 4, 6] * 9, [-6]),
        ([63.8, 52.9, 74.9, 65.4, 74.6, 87.4, 77.2], [7.1]),
        ([600, 900, 1200] * 8, [12000, 12000]),
        (np.random.default_rng(1).uniform(600, 1200, 29), [2900]),
    ],
)
def test_a_slip_stands_out_in_a_narrow_column(values, typos):
    values = np.append(values, typos).astype(float)
    assert values[find_typos(values)].tolist() == typos
