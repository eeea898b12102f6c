from math import inf

import numpy as np
import pytest

from core.tables.physical_limits import guess_limits


@pytest.mark.parametrize(
    ("name", "unit", "largest", "limits"),
    [
        ("swelling", "%", 95, (-inf, inf)),
        ("elongation", "%", 95, (0, inf)),
        ("circulating load", "%", 95, (0, inf)),
        ("moisture", "%", 95, (0, inf)),
        ("relative efficiency", "%", 95, (0, inf)),
        ("recovery time", "", 95, (0, inf)),
        ("yield stress", "", 0.9, (0, inf)),
        ("time lag", "s", 95, (-inf, inf)),
        ("yield", "%", 95, (0, 100)),
        ("fraction of fines", "-", 0.9, (0, 1)),
        ("wear", "", 14, (0, inf)),
        ("Moment", "Nm", 14, (-inf, inf)),
    ],
)
def test_a_name_sets_only_the_limits_that_it_implies(name, unit, largest, limits):
    assert guess_limits(name, unit, np.linspace(largest / 100, largest, 40)) == limits


def test_values_that_pile_up_against_a_limit_show_it_in_any_language():
    hinge = np.maximum(np.linspace(-1, 1, 40), 0.01) ** 2
    assert guess_limits("Verschleiß", "", 14 * hinge) == (0, inf)
    assert guess_limits("Ausbeute", "%", 100 - 40 * hinge) == (0, 100)
    assert guess_limits("Ausbeute", "%", 90 - 40 * hinge) == (0, inf)
    assert guess_limits("Verschleiß", "", 14 * hinge - 0.01) == (-inf, inf)
