import lightgbm
import numpy as np
import pytest
from scipy.interpolate import RegularGridInterpolator

from core.models.between_levels import wider_bound, without_steps
from core.models.forms import Blend, RampedTrees
from core.models.tree_import import from_lightgbm
from tests.support import full_factorial, make_dataset, quick_surrogate

THREE = (0, 0.5, 1)


def noisy(x, response, noise=0.01, seed=0):
    return response(x) + np.random.default_rng(seed).normal(0, noise, len(x))


def boosted(x, y):
    options = {"min_data_in_leaf": 1, "min_data_in_bin": 1, "verbose": -1, "num_threads": 1}
    return from_lightgbm(lightgbm.train(options, lightgbm.Dataset(x.astype(np.float32), y), 30))


def test_ramped_trees_interpolate_their_own_values_at_the_levels():
    levels = (0, 0.2, 0.7, 1.3), (-5, 0, 40), (0, 1)
    x, random = full_factorial(*levels), np.random.default_rng(0)
    trees = boosted(x, random.normal(size=len(x)))
    asked = np.vstack([x, random.uniform([-1, -9, -1], [2, 50, 2], (500, 3))])
    expected = RegularGridInterpolator(levels, trees(x).reshape(4, 3, 2))(asked.clip(x.min(axis=0), x.max(axis=0)))
    assert without_steps(trees, x)(asked) == pytest.approx(expected, abs=1e-12)


def test_trees_on_scattered_runs_stay_as_they_are():
    x = np.random.default_rng(0).random((40, 2))
    trees = boosted(x, x[:, 0])
    assert without_steps(trees, x) is trees


def test_a_blend_that_leans_on_trees_has_no_steps():
    x = full_factorial(*[np.linspace(0, 1, 4)] * 3)
    surrogate = quick_surrogate(make_dataset(x, noisy(x, lambda x: (x[:, 0] > 0.5) * (x[:, 1] > 0.5))), "Blend")
    form = surrogate.predictor.form
    assert isinstance(form, Blend) and any(isinstance(member, RampedTrees) for member in form.members)
    line = np.column_stack([np.linspace(0, 1, 300), np.ones((300, 2))])
    assert abs(np.diff(surrogate.predict(line))).max() < 0.02


def test_three_levels_do_not_bend_a_gaussian_process_between_them():
    def dome(x):
        return 2 * (x[:, 0] - 0.35) ** 2 * (1 + x[:, 1]) - 3 * (x[:, 2] - 0.6) ** 2

    x, asked = full_factorial(THREE, THREE, THREE), np.random.default_rng(1).random((500, 3))
    surrogate = quick_surrogate(make_dataset(x, noisy(x, dome)), "Gaussian process")
    assert np.std(surrogate.predict(asked) - dome(asked)) < 0.05


@pytest.mark.parametrize("model", ["Linear regression", "Blend"])
def test_intervals_allow_for_the_bend_that_two_levels_cannot_show(model):
    def saturating(x):
        return 1 - np.exp(-2 * x[:, 0]) + 0.5 * x[:, 1] - 0.2 * x[:, 2] + 0.1 * x[:, 3]

    x, asked = full_factorial(*[(0, 1)] * 4), np.random.default_rng(1).random((500, 4))
    surrogate = quick_surrogate(make_dataset(x, noisy(x, saturating)), model)
    _, low, high = surrogate.interval(asked)
    assert np.mean((low <= saturating(asked)) & (saturating(asked) <= high)) > 0.9
    assert np.ptp(surrogate.interval(x), axis=0).max() < 0.15


def test_the_steep_end_of_a_skewed_response_does_not_widen_the_intervals_at_its_flat_end():
    x = full_factorial(THREE, THREE, THREE)
    y = np.exp(noisy(x, lambda x: 2 * x.sum(axis=1)))
    predicted, low, high = quick_surrogate(make_dataset(x, y), "Gaussian process").interval(np.full((1, 3), 0.25))
    assert low < np.exp(1.5) < high and high - low < predicted


@pytest.mark.parametrize("model", ["Linear regression", "Gaussian process"])
def test_two_levels_always_get_a_bound_for_their_gap_but_a_flag_gets_none(model):
    x = np.repeat(full_factorial((10, 20), (10, 20), (10, 20)), 3, axis=0)
    assert wider_bound(quick_surrogate(make_dataset(x, noisy(x, lambda x: x[:, 0] * x[:, 1], 5)), model)) > 5
    x = np.column_stack([np.random.default_rng(0).random(30), np.arange(30) % 2])
    assert wider_bound(quick_surrogate(make_dataset(x, noisy(x, lambda x: x.sum(axis=1))), model)) is None
