import math

import pytest

from core.numbers import as_measured, counted, difference, significant, with_interval, with_unit


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.004061, "0.00406"),
        (0.99996, "1.00"),
        (12345.6, "12346"),
        (-2.5, "-2.50"),
        (3e-7, "3.00e-07"),
        (-0.0, "0"),
        (math.nan, ""),
    ],
)
def test_significant(value, text):
    assert significant(value) == text


@pytest.mark.parametrize(
    ("numbers", "text"),
    [
        ((93.9718, 88.21, 99.43, "%"), "94 % (88 to 99)"),
        ((0.58437, 0.5787, 0.5901), "0.584 (0.579 to 0.590)"),
        ((2.34567e8, 1.9123e8, 2.8e8, "Pa"), "2.35e+08 Pa (1.91e+08 to 2.80e+08)"),
        ((4.12345e-4, 1e-6, 8.3e-4), "0.00041 (0 to 0.00083)"),
    ],
)
def test_a_value_has_the_digits_that_its_interval_leaves(numbers, text):
    assert with_interval(*numbers) == text


def test_a_difference_of_per_cents_is_in_points():
    assert {difference(5.8, unit, 2) for unit in ("%", "wt.%", "% m/m", "percent", "Pct")} == {"5.8 points"}
    assert [difference(5.8, unit, 2) for unit in ("%/h", "kg", "")] == ["5.8 %/h", "5.8 kg", "5.8"]
    assert [as_measured(value) for value in (88.2, 88.23456, 123456)] == ["88.2", "88.23", "123500"]


def test_counted():
    assert (counted(1, "row"), counted(1200, "row")) == ("1 row", "1,200 rows")


def test_only_an_angle_has_no_space_before_its_unit():
    assert [with_unit(27, unit) for unit in ("°", "°C", "")] == ["27.0°", "27.0 °C", "27.0"]
