import numpy as np
import pytest

from core.curves.basis import fit_basis
from core.curves.curve import Curve
from core.curves.grid import common_grid
from core.curves.legs import turning_points
from core.errors import InputError


def loop(top, points=30):
    up, down = np.linspace(0, top, points), np.linspace(top, top / 2, points)[1:]
    return Curve(np.append(up, down), np.append(2 * up, 4 * down - 2 * top))


def test_runs_that_share_their_x_keep_it():
    x = np.geomspace(0.01, 10, 25)
    curves = [Curve(x[:end], x[:end] ** 2) for end in (25, 25, 25, 12, 20, 25)]
    grid = common_grid(curves)
    assert np.array_equal(grid.x, x)
    assert np.array_equal(grid.resample(curves[3]), np.append(x[:12] ** 2, [np.nan] * 13), equal_nan=True)
    assert np.array_equal(grid.place(Curve(np.array([x[3], x[4:6].mean(), 11]), x[:3])), [3, 4.5, np.nan], True)


def test_a_run_written_from_its_other_end_is_the_same_curve():
    x = np.linspace(0, 1, 9)
    grid = common_grid([Curve(x, x)] * 4 + [Curve(x[::-1], x[::-1])])
    assert grid.resample(Curve(x[::-1], 3 * x[::-1])) == pytest.approx(3 * x)


def test_unloading_is_kept_apart_from_loading():
    grid = common_grid([loop(4, points) for points in (20, 31, 45, 50)])
    up, down = grid.legs
    values, index = grid.resample(loop(4, 17)), grid.place(loop(4, 17))
    assert values[up] == pytest.approx(2 * grid.x[up]) and values[down] == pytest.approx(4 * grid.x[down] - 8)
    assert (np.diff(index) > 0).all() and np.interp(index, np.arange(len(values)), values) == pytest.approx(
        loop(4, 17).y
    )


@pytest.mark.parametrize("points", [30, 300, 5000])
def test_a_noisy_gauge_does_not_turn_the_path(points):
    noise = np.random.default_rng(points).normal(0, 0.04, 2 * points - 1)
    assert len(turning_points(loop(4, points).x + noise)) == 3


def test_curves_with_nothing_in_common_are_refused():
    with pytest.raises(InputError, match="no stretch of x in common"):
        common_grid([Curve(np.array([n, n + 0.5]), np.ones(2)) for n in range(6)])


def test_the_part_that_a_run_lacks_is_found_from_the_others():
    random, x = np.random.default_rng(0), np.linspace(0, 1, 40)
    truth = 5 + random.normal(size=(30, 2)) @ np.array([x, np.sin(5 * x)])
    values = np.where(x > random.uniform(0.5, 1.5, (30, 1)), np.nan, truth)
    basis = fit_basis(values)
    assert basis.mean + basis.scores @ basis.components == pytest.approx(truth, abs=0.05)
    assert np.array_equal(np.isnan(basis.left_over), np.isnan(values))
    assert len(fit_basis(truth).components) == 2
