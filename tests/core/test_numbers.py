import math

import pytest

from core.numbers import counted, significant, with_unit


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


def test_counted():
    assert (counted(1, "row"), counted(1200, "row")) == ("1 row", "1,200 rows")


def test_only_an_angle_has_no_space_before_its_unit():
    assert [with_unit(27, unit) for unit in ("°", "°C", "")] == ["27.0°", "27.0 °C", "27.0"]
