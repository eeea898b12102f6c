import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.models import domain_fitting
from core.models.domain_fitting import fit_domain

RANDOM = np.random.default_rng(0)


def outside(x, points, counts=None):
    domain = fit_domain(np.array(x, float), np.array(counts or [0] * len(x[0])))
    return list(domain.remoteness(np.array(points, float)) > 1)


@given(st.integers(0, 1000), st.integers(8, 80), st.integers(1, 12), st.sampled_from([20, 5000]))
def test_no_run_is_outside_its_own_data(seed, rows, inputs, most_rows):
    random = np.random.default_rng(seed)
    x = random.lognormal(size=(rows, inputs)).round(seed % 3) * 10.0 ** random.integers(-6, 6, inputs)
    x[random.random(x.shape) < 0.03] = np.nan
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(domain_fitting, "MOST_DOMAIN_ROWS", most_rows)
        domain = fit_domain(x, np.zeros(inputs, int))
    assert domain.remoteness(np.vstack([x, domain.typical])).max() <= 1


def test_the_whole_box_of_a_factorial_is_inside_and_no_more():
    grid = list(itertools.product([0, 1], [0, 0.01, 0.1, 1], [0, 0.5, 1]))
    assert not any(outside(grid, RANDOM.random((300, 3))))
    assert outside(grid, [[1.01, 0.1, 0.5], [0, -0.01, 0]]) == [True, True]


def test_a_combination_that_no_run_had_is_outside():
    along = RANDOM.random(80)
    assert outside(np.column_stack([along, along + RANDOM.normal(0, 0.03, 80)]), [[0.5, 0.5], [0.3, 0.7]]) == [
        False,
        True,
    ]


def test_the_hole_between_two_clusters_is_outside():
    x = np.vstack([RANDOM.random((60, 2)), 5 + RANDOM.random((60, 2))])
    assert outside(x, [[0.5, 0.5], [3, 3]]) == [False, True]


def test_a_category_with_no_runs_is_outside():
    x = np.column_stack([np.linspace(0, 1, 40), np.arange(40) % 2])
    assert outside(x, [[0.5, 1], [0.5, 2]], [0, 3]) == [False, True]
