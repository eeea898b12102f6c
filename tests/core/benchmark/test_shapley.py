import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.benchmark import shapley
from core.benchmark.probing import probe
from core.benchmark.shapley import exact_values, sampled_values, shapley_values
from core.models.catalogue import CATALOGUE
from core.tables.dataset import Variable
from tests.core.benchmark.known_model import known_model
from tests.support import make_dataset, quick_surrogate

ONE_OF_EACH_FORM = (
    "Polynomial",
    "Extra trees",
    "AdaBoost",
    "K-nearest neighbours",
    "SVR",
    "MLP",
    "Gaussian process",
    "Blend",
)


def uniform(rows, width, seed=0):
    return np.random.default_rng(seed).uniform(size=(rows, width))


def explain(surrogate, x, seed=0):
    return shapley_values(surrogate, x, np.arange(len(x)), seed)


def tangled(x):
    return np.sin(3 * x[:, 0] * x[:, 1]) * x[:, 2] + np.maximum(x[:, 3], x[:, 0]) ** 2 + x[:, -1]


def test_exact_values_are_those_of_the_shap_package():
    import shap

    x, background = uniform(6, 5), uniform(9, 5, seed=1)
    theirs = shap.KernelExplainer(tangled, background).shap_values(x, nsamples=100, l1_reg=0, silent=True)
    np.testing.assert_allclose(exact_values(tangled, x, background), theirs, atol=1e-10)


def test_sampled_values_are_exact_up_to_pairs():
    def pairs(x):
        return x[:, 0] * x[:, 1] + np.exp(x[:, 2] * x[:, 5]) - 2 * x[:, 3]

    x, background = uniform(10, 6), uniform(3, 6, seed=1)
    sampled = sampled_values(pairs, x, background, np.random.default_rng(0))
    np.testing.assert_allclose(sampled, exact_values(pairs, x, background), atol=1e-12)


def test_sampled_values_come_close_where_three_inputs_interact():
    x, background = uniform(30, 7), uniform(40, 7, seed=1)
    exact = exact_values(tangled, x, background)
    assert (
        abs(sampled_values(tangled, x, background, np.random.default_rng(0)) - exact).mean() < 0.03 * abs(exact).mean()
    )


@given(st.integers(4, 9), st.integers(1, 5), st.integers(0, 99))
def test_both_ways_add_up_to_the_prediction(width, count, seed):
    x, background = uniform(4, width, seed), uniform(count, width, seed + 1)
    random = np.random.default_rng(seed)
    for values in (exact_values(tangled, x, background), sampled_values(tangled, x, background, random)):
        np.testing.assert_allclose(values.sum(axis=1) + tangled(background).mean(), tangled(x), atol=1e-12)


@pytest.mark.parametrize("model", ONE_OF_EACH_FORM)
def test_any_model_adds_up_with_a_category_and_a_gap(model):
    assert model in CATALOGUE
    x = np.column_stack([uniform(36, 2), np.arange(36) % 3])
    y = x[:, 0] + np.array([0, 4, 1])[np.arange(36) % 3]
    x[5, 1] = np.nan
    inputs = (Variable("a", "a"), Variable("b", "b"), Variable("liner", "liner", categories=("oak", "ptfe", "steel")))
    surrogate = quick_surrogate(make_dataset(x, y, inputs=inputs), model, folds=2)
    found = explain(surrogate, x)
    np.testing.assert_allclose(found.base + found.values.sum(axis=1), surrogate.predict(x), atol=1e-6)
    assert found.values.shape == (36, 3)
    assert found.order[0] == 2


@pytest.mark.parametrize("width", [1, 4, 40])
def test_a_linear_model_gives_slope_times_distance_from_the_mean(width):
    x, slopes = uniform(1500, width), np.arange(1, width + 1)
    found = explain(known_model(" + ".join(f"{slope} * x{slope - 1}" for slope in slopes), x), x)
    assert found.exact == (width < 40)
    np.testing.assert_array_equal(found.x, x[found.rows])
    shift = (found.values / slopes - (found.x - x.mean(axis=0)))[0]
    np.testing.assert_allclose(found.values / slopes - shift, found.x - x.mean(axis=0), atol=1e-9)
    # A random background of this size would be off by about 0.29 / sqrt(rows).
    assert np.sqrt(np.mean(shift**2)) < 0.6 * 0.29 / np.sqrt(found.background_rows)


def test_a_slow_model_is_asked_less(monkeypatch):
    x = uniform(5000, 12)
    model = known_model("x0 * x1 + x2", x)
    monkeypatch.setattr(shapley, "SECONDS", 1e-3)
    found = explain(model, x)
    assert (len(found.rows), found.background_rows) == (shapley.FEWEST_ROWS, shapley.FEWEST_BACKGROUND)
    np.testing.assert_allclose(found.base + found.values.sum(axis=1), model.predict(found.x))
    assert not found.values[:, 3:].any()


def test_looking_up_a_factorial_gives_the_models_own_predictions():
    x = np.array(list(itertools.product([0.1, 0.5, np.nan], [1, 2], [3, 5, 9])))
    model = known_model("x0 * x1 + x2 ** 2", x)
    predict, _ = probe(model, x[::-1], 1.0)
    assert predict != model.predict
    np.testing.assert_array_equal(predict(x), model.predict(x))


def test_the_seed_fixes_the_sample():
    x = uniform(900, 3)
    model = known_model("x0 * x1 + x2", x)
    np.testing.assert_array_equal(explain(model, x, 4).values, explain(model, x, 4).values)
    assert set(explain(model, x, 4).rows) != set(explain(model, x, 5).rows)


def test_trends_and_partners():
    x = uniform(300, 4)
    found = explain(known_model("4 * (x0 - 0.5) * x2 - 2 * x1 + 8 * (x3 - 0.5) ** 2", x), x)
    assert found.trend(1) < -0.95 and found.trend(0) > 0.8 and abs(found.trend(3)) < 0.3
    assert [found.partner(index) for index in range(4)] == [2, None, 0, None]
