from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

from core.models import gaussian_process as process
from core.models.forms import bend, unbend
from core.models.marginal_likelihood import Hyperparameters, negative_log_likelihood
from core.models.model import Sample
from core.models.sparse_quadratic import fit_sparse_quadratic

RANDOM = np.random.default_rng(0)
X = RANDOM.random((400, 2))
Y = np.sin(5 * X[:, 0]) + X[:, 1] + RANDOM.normal(0, 0.05, 400)


def reference(trial, warps, x, y):
    """scikit-learn's process with the same hyperparameters, in the warped space."""
    uncertainty = trial.uncertainty
    kernel = ConstantKernel(uncertainty.signal**2) * (
        Matern(np.sqrt(5) / uncertainty.scales, nu=2.5) + WhiteKernel(uncertainty.noise)
    )
    model = GaussianProcessRegressor(kernel, alpha=0, optimizer=None)
    return model.fit(warps.features(x), warps.bent_target(y) - warps.inner.offset)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("size", [6, 8])
def test_the_gradient_matches_finite_differences(seed, size):
    random = np.random.default_rng(seed)
    vector, factors, y = random.normal(size=size), random.uniform(1, 3, 30), (Y[:30] - Y.min()) / np.ptp(Y)

    def cost(at):
        return negative_log_likelihood(Hyperparameters(at, np.array([[1.0], [4.0]])), X[:30], y, factors)

    assert cost(vector)[1] == pytest.approx(approx_fprime(vector, lambda at: cost(at)[0], 1e-7), abs=1e-4)


def test_mean_doubt_and_leave_out_match_scikit_learn():
    x, y, groups = X[:60], Y[:60], np.arange(60) // 2
    sample = Sample(x, y, groups)
    trial = process.fit_member(sample)
    form = trial.form
    mean, deviation = reference(trial, form, x, y).predict(form.features(X[60:]), return_std=True)
    assert form(X[60:]) == pytest.approx(form.target(mean + form.inner.offset), abs=1e-6)
    assert trial.uncertainty._deviation(X[60:]) == pytest.approx(deviation, rel=1e-5)
    train, held = sample.folds(5)[0]
    left_out = reference(trial, form, x[train], y[train]).predict(form.features(x[held])) + form.inner.offset
    assert trial.held_out[held] == pytest.approx(form.target(left_out), abs=1e-6)


def test_the_sparse_process_is_as_good_as_the_exact_one(monkeypatch):
    sample = Sample(X[:300], Y[:300], np.arange(300))
    exact = process.fit_process(sample).finish()
    monkeypatch.setattr(process, "MOST_EXACT_ROWS", 100)
    monkeypatch.setitem(process.SPARSE_CENTRES, "standard", 80)
    sparse = process.fit_process(sample).finish()
    assert len(sparse.inner.centres) == 80
    assert np.std(sparse(X[300:]) - Y[300:]) < 1.1 * np.std(exact(X[300:]) - Y[300:])


def test_a_skewed_target_with_a_floor_is_warped():
    y = 3.9 + np.exp(2.5 * Y)
    form = process.fit_member(replace(Sample(X[:80], y[:80], np.arange(80)), seed=1)).form
    assert form.target_strength > 3
    assert form(X).min() > 3.5


def error(fit, x, y, truth):
    asked = np.random.default_rng(1).random((500, x.shape[1]))
    return np.sqrt(np.mean((fit(Sample(x, y, np.arange(len(y))))(asked) - truth(asked)) ** 2))


def member(**choices):
    return lambda sample: process.fit_member(sample, **choices).form


def averaged(sample):
    return process.fit_process(sample).finish()


def test_curves_learn_a_sum_of_effects_from_fewer_runs():
    def truth(x):
        return np.sin(5 * x + np.arange(5)).sum(axis=1)

    x = np.random.default_rng(2).random((45, 5))
    plain, curved, mean = (error(fit, x, truth(x), truth) for fit in (member(), member(curves=True), averaged))
    assert max(curved, mean) < 0.4 * plain


def test_the_stored_curves_are_those_that_were_fitted():
    x = np.random.default_rng(2).random((40, 3))
    y = np.sin(5 * x).sum(axis=1)
    assert member(curves=True)(Sample(x, y, np.arange(40)))(x) == pytest.approx(y, abs=0.02)


def test_heavy_tails_keep_stray_runs_from_bending_the_fit():
    def truth(x):
        return np.sin(5 * x[:, 0]) + x[:, 1]

    y = Y[:60] + np.isin(np.arange(60), [3, 17, 41]) * 0.8
    assert error(member(heavy_tails=True), X[:60], y, truth) < 0.7 * error(member(), X[:60], y, truth)


def test_few_runs_with_many_idle_inputs_are_not_overfitted():
    def truth(x):
        return 4 * x[:, 0] * x[:, 1] + x[:, 2]

    errors = []
    for random in map(np.random.default_rng, range(4)):
        x = random.random((30, 20))
        y = truth(x) + random.normal(0, 0.3, 30)
        errors.append([error(fit, x, y, truth) for fit in (member(), averaged)])
    single, mean = np.mean(errors, axis=0)
    assert mean < 0.8 * single


def test_a_sparse_quadratic_finds_its_terms():
    random = np.random.default_rng(0)
    x = random.random((30, 12))
    y = 2 * x[:, 3] + 4 * x[:, 3] * x[:, 7] + random.normal(0, 0.05, 30)
    form, held_out = fit_sparse_quadratic(x, y)
    assert form.factors[abs(form.weights) > 0.2].tolist() == [[-1, 3], [-1, 7], [3, 7]]
    assert np.std(form(x) - y) < np.std(held_out - y) < 0.07


@pytest.mark.parametrize("y", [np.zeros(8), np.arange(8.0) > 6, X[:8, 0]])
def test_constant_stepped_and_exact_results_are_fitted(y):
    x = np.column_stack([X[:8], np.ones(8)])
    assert np.isfinite(averaged(Sample(x, y.astype(float), np.arange(8)))(x)).all()


@given(st.floats(0, 1), st.floats(0.001, 6), st.sampled_from([-1, 1]))
def test_unbend_undoes_bend(unit, size, sign):
    assert unbend(bend(np.array(unit), size * sign), size * sign) == pytest.approx(unit, abs=1e-9)
