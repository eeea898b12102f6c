import itertools
import tracemalloc

import numpy as np
from scipy.stats import qmc

from core.benchmark.sobol import sobol_indices
from tests.core.benchmark.known_model import known_model


def even(rows, width):
    return qmc.LatinHypercube(width, rng=0).random(rows)


def test_ishigami():
    a, b = 7, 0.1
    alone = np.array([(1 + b * np.pi**4 / 5) ** 2 / 2, a**2 / 8, 0])
    together = 8 * b**2 * np.pi**8 / 225
    variance = alone.sum() + together
    model = known_model(f"sin(x0) + {a} * sin(x1) ** 2 + {b} * x2 ** 4 * sin(x0)", np.pi * (2 * even(1000, 3) - 1))
    found = sobol_indices(model, 0)
    np.testing.assert_allclose(found.first, alone / variance, atol=0.01)
    np.testing.assert_allclose(found.total, (alone + together * np.array([1, 0, 1])) / variance, atol=0.01)
    assert not found.correlated


def test_on_a_factorial_they_are_the_anova_contributions():
    x = np.array(list(itertools.product([0, 0.1, 1], [1, 2, 7, 8], [0, 1])))
    model = known_model("10 * x0 + x1 + 6 * x0 * x2", x)
    y = model.predict(x).reshape(3, 4, 2)
    main = [y.mean(axis=others).var() / y.var() for others in ((1, 2), (0, 2), (0, 1))]
    np.testing.assert_allclose(sobol_indices(model, 0).first, main, atol=0.01)


def test_one_input_has_it_all_and_a_flat_model_has_none():
    x = even(50, 1)
    np.testing.assert_allclose(sobol_indices(known_model("x0 ** 2", x), 0).total, [1], atol=0.01)
    assert sobol_indices(known_model("0 * x0", x), 0).total.tolist() == [0]


def test_many_inputs_take_little_memory():
    model = known_model("x0 + 2 * x99", even(300, 100))
    tracemalloc.start()
    found = sobol_indices(model, 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_allclose(found.total, [0.2, *[0] * 98, 0.8], atol=0.01)
    assert peak < 20 * found.points * 100 * 8


def test_a_mixture_is_marked_as_correlated():
    parts = even(60, 5)
    assert sobol_indices(known_model("x0", parts / parts.sum(axis=1, keepdims=True)), 0).correlated
