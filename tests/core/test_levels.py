import numpy as np
import pytest

from core.levels import few_levels

RANDOM = np.random.default_rng(0)
DESIGN = np.repeat([10.0, 20, 30, 40, 50], 10)


@pytest.mark.parametrize(
    ("values", "levels"),
    [
        (DESIGN, [10, 20, 30, 40, 50]),
        (np.append(DESIGN, RANDOM.uniform(10, 50, 15)), [10, 20, 30, 40, 50]),
        ([1, 2, np.nan, 1, 2, np.nan], [1, 2]),
        (RANDOM.random(10), []),
        (np.tile(RANDOM.random(40), 2), []),
        (RANDOM.normal(50, 4, 300).round(), []),
        ([3, 3, 3], []),
        ([np.nan, np.nan], []),
    ],
    ids=["design", "with later runs", "gaps", "scattered", "scattered twice", "rounded", "constant", "empty"],
)
def test_the_levels_of_a_design_are_found_and_no_others(values, levels):
    assert list(few_levels(np.array(values, float))) == levels
